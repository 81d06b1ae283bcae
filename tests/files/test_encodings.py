"""UTF-8 and marked UTF-16 read, XML and HTML may declare another encoding, and the rest is refused."""

import bz2
import gzip
import lzma

import pyarrow
import pytest

import saslm
from saslm.files.corpus import read_documents
from saslm.files.decode import read_text

VERSE = "धर्मक्षेत्रे कुरुक्षेत्रे समवेता युयुत्सवः मामकाः पाण्डवाश्चैव किमकुर्वत संजय"  # Bhagavadgita 1.1
LINE = "The café’s owner said that nobody there had ever read the whole of it"
URDU = "دل ناداں کا درد " * 9
PACKERS = [
    gzip.compress,
    bz2.compress,
    lzma.compress,
    lambda data: pyarrow.compress(data, "zstd", asbytes=True),
]


def xml(declared, text):
    return f'<?xml version="1.0" encoding="{declared}"?>\n<TEI><text><body><p>{text}</p></body></text></TEI>'


def html(declared, text):
    meta = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}">' if declared else ""
    return f"<html><head><title>{text}</title>{meta}</head><body><p>{text}</p></body></html>"


@pytest.mark.parametrize(
    ("form", "declared", "saved", "text"),
    [
        (xml, "windows-1252", "cp1252", LINE),
        (xml, "windows-1256", "cp1256", URDU.strip()),
        (xml, "ISO-8859-1", "utf-8", VERSE),
        (xml, "UTF-8", "utf-16", VERSE),
        (html, "windows-1256", "cp1256", URDU.strip()),
        (html, "iso-8859-1", "cp1252", LINE),
        (html, None, "utf-8", VERSE),
    ],
)
def test_markup_is_read_in_its_encoding(tmp_path, form, declared, saved, text):
    (book := tmp_path / "book").write_bytes(form(declared, text).encode(saved))
    assert [document.text for document in read_documents([tmp_path])] == [text]
    absent = "nothing like this sentence is anywhere in the book that was searched"
    found = saslm.contamination([{"input": text}, {"input": absent}], [book]).items
    assert [entry["clean"] for entry in found] == [False, True]


@pytest.mark.parametrize(
    "data",
    [
        VERSE.encode("utf-16-le"),
        VERSE.replace(" ", "").encode("utf-16-be"),
        LINE.encode("utf-16-le"),
        URDU.encode("utf-16-le"),
        VERSE.encode("utf-32"),
        html(None, URDU).encode("cp1256"),
        html("no-such-encoding", URDU).encode("cp1256"),
        b"{\\rtf1 \\u2343?\\u2352?}",
    ],
    ids=range(8),
)
def test_anything_else_is_refused_and_nothing_is_called_clean(tmp_path, data):
    (tmp_path / "a.txt").write_text("some other words")
    (tmp_path / "b.txt").write_bytes(data)
    with pytest.raises(
        saslm.InputError, match=r"b.txt, line 1: the encoding is not UTF-8.* Save it as UTF-8"
    ):
        list(read_documents([tmp_path / "b.txt"]))
    assert not saslm.contamination([{"input": VERSE}], [tmp_path]).items[0]["clean"]


@pytest.mark.parametrize("pack", PACKERS)
def test_packing_is_known_by_content_and_a_cut_file_is_refused(tmp_path, pack):
    file = tmp_path / "text.gz"
    for data in (VERSE.encode(), pack(VERSE.encode())):
        file.write_bytes(data)
        assert read_text(file) == VERSE
    file.write_bytes(data[:-9])
    with pytest.raises(saslm.InputError, match="damaged"):
        read_text(file)
