import bz2
import gzip
import json
import lzma
import unicodedata
from array import array
from dataclasses import replace
from random import Random
from urllib.parse import quote

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saslm import InputError, contamination
from saslm.files import stream
from saslm.text.overlap import PassageIndex, to_passage
from saslm.text.schemes import SCHEMES, transliterate
from saslm.text.skeleton import skeleton
from tests.pdfs import write_pdf
from tests.user import part

# Bhagavadgita 1.1 and 2.47, Hitopadesa, and a couplet of Ghalib's.
VERSE = "धर्मक्षेत्रे कुरुक्षेत्रे समवेता युयुत्सवः । मामकाः पाण्डवाश्चैव किमकुर्वत सञ्जय ॥"
ROMAN = "Dharma-kṣetre kuru-kṣetre samavetā yuyutsavaḥ /\nmāmakāḥ pāṇḍavāś caiva kim akurvata saṃjaya // 1.1"
OTHER = "कर्मण्येवाधिकारस्ते मा फलेषु कदाचन । मा कर्मफलहेतुर्भूर्मा ते सङ्गोऽस्त्वकर्मणि ॥"
OPENING, REST = "विद्या ददाति विनयं", "विनयाद्याति पात्रताम्"
COUPLET = "دل ناداں تجھے ہوا کیا ہے\nآخر اس درد کی دوا کیا ہے"
PROSE = (
    "The lamp in the corner of the old library burned through the night while a student copied the "
    "commentary line by line, and by morning the whole of the third chapter lay finished on her desk."
)


def filler(lines, seed=0):
    random = Random(seed)
    return "".join(
        " ".join("".join(random.choices("aeioukgtdnprsvy", k=5)) for _ in range(9)) + "\n"
        for _ in range(lines)
    )


@pytest.fixture
def search(tmp_path):
    def entries(rows, corpus, name="corpus.txt", **options):
        (tmp_path / name).write_bytes(corpus if isinstance(corpus, bytes) else corpus.encode())
        rows = [{"text": row} if isinstance(row, str) else row for row in rows]
        return contamination(rows, tmp_path / name, **options).items

    return entries


def test_a_devanagari_verse_is_found_in_an_iast_corpus_with_its_place(search):
    found, absent = search([VERSE, OTHER], filler(6) + ROMAN + "\n" + filler(3, 1))
    assert (found["contaminated"], found["overlap"], found["status"], found["line"]) == (
        True,
        1,
        "verbatim",
        7,
    )
    assert found["file"].endswith("corpus.txt")
    assert (absent["contaminated"], absent["overlap"], absent["file"]) == (False, 0, None)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_any_script_finds_any_other(search, scheme):
    written = transliterate(OTHER, "devanagari", scheme)
    assert search([OTHER], written)[0]["overlap"] > 0.95
    assert search([written], OTHER)[0]["overlap"] > 0.95


def test_spacing_case_and_normal_form_change_nothing(search):
    corpus = unicodedata.normalize("NFD", ROMAN).upper().replace(" ", "") + PROSE.upper().replace(" ", " ,\n")
    assert [entry["overlap"] for entry in search([VERSE, PROSE], corpus)] == [1, 1]


def test_urdu_is_found_however_it_was_typed(search):
    typed = COUPLET.translate(str.maketrans("کیہ", "كيه")).replace("دل", "دِلِ").replace("درد", "د\u200cرد،")
    whole, line, absent = search(
        [COUPLET, COUPLET.split("\n")[0], "ہزاروں خواہشیں ایسی کہ ہر خواہش پہ دم نکلے"], typed
    )
    assert (whole["overlap"], line["contaminated"], absent["contaminated"]) == (1, True, False)


def test_a_changed_word_is_near_verbatim_and_half_a_verse_is_only_overlap(search):
    half = VERSE.split("।")[0] + OTHER.split("।")[1]
    edited = PROSE.replace("student", "monk").replace("third", "last")
    near, prose, partial = search([VERSE.replace("समवेता", "समागता"), edited, half], ROMAN + PROSE)
    assert near["status"] == prose["status"] == "near-verbatim"
    assert 0.8 < near["overlap"] < 1
    assert not partial["contaminated"]
    assert partial["overlap"] == pytest.approx(0.5, abs=0.1)
    assert search([half], ROMAN, threshold=0.4)[0]["contaminated"]


def test_a_long_unbroken_run_counts_however_long_the_item(search):
    (entry,) = search([f"{PROSE} {PROSE[::-1]} {filler(3)}"], f"{PROSE} {PROSE[::-1][:60]}")
    assert entry["contaminated"]
    assert entry["overlap"] < 0.5


def test_short_items_and_stock_phrases_are_not_contaminated(search):
    formula = "tasya tad vacanaṃ śrutvā rāghavasya mahātmanaḥ"
    corpus = "".join(f"{filler(2, seed)}{formula}\n{filler(1, -seed)[::-1]}{ROMAN}\n" for seed in range(1, 8))
    entries = search(
        ["सञ्जय उवाच", "on the other hand it is", {"input": OTHER, "answer": formula}, VERSE],
        corpus + "sañjaya uvāca, on the other hand it is",
    )
    assert [entry["status"] for entry in entries] == ["too short", "too short", "stock phrase", "verbatim"]
    assert [entry["contaminated"] for entry in entries] == [False, False, False, True]


def test_copies_of_one_page_do_not_make_a_half_verse_a_stock_phrase(search):
    assert search([f"{OPENING} {REST}"], f"{filler(2)}{OPENING} {REST}\n" * 9)[0]["status"] == "verbatim"


def test_each_kind_of_item_is_looked_for_by_its_own_text(search):
    context, last = PROSE.rsplit(" ", 1)
    rows = [
        {"task": " Completion.", "input": OPENING, "answer": REST},
        {"context": context, "options": ["floor.", last], "answer": last},
        {"task": "style", "options": [PROSE[::-1], PROSE], "correct_option": 1},
        {"task": "translation", "input": OTHER, "references": ["A short one.", PROSE]},
        {"task": "metre", "input": VERSE, "answer": True},
        {"task": "composition", "input": PROSE, "prediction": OTHER},
        {"task": "Completion", "input": VERSE.split("।")[0], "answer": OTHER},
    ]
    entries = search(rows, f"{ROMAN}\n{OPENING} {REST}\n{PROSE}")
    assert [entry["contaminated"] for entry in entries] == [True] * 5 + [False] * 2
    assert [entry["field"] for entry in entries[:2]] == ["input+answer", "context+answer"]


def test_a_recited_prediction_is_told_from_a_leaked_question(tmp_path):
    (tmp_path / "train.txt").write_text(ROMAN, "utf-8")
    rows = [
        {"task": "composition", "input": "war", "prediction": VERSE},
        {"task": "composition", "input": "duty", "prediction": OTHER},
        {"task": "translation", "input": VERSE, "prediction": PROSE},
        {"task": "composition", "input": "rain", "prediction": None, "status": "failed"},
    ]
    result = contamination(rows, tmp_path)
    assert [entry["in_prediction"]["contaminated"] for entry in result.items[:3]] == [True, False, False]
    assert (result.summary["contaminated"], result.summary["predictions"]["contaminated"]) == (2, 1)


TEXT = f"one\ntwo\n{VERSE}\n"
ROWS = "".join(json.dumps({"id": 1, "messages": [{"content": text}]}) + "\n" for text in ("a\nb", "c", VERSE))


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(TEXT.encode()),
        bz2.compress(TEXT.encode(), 1),
        lzma.compress(TEXT.encode()),
        TEXT.encode("utf-16"),
        f"\ufeff{TEXT}".encode("utf-16-be"),
        b"scraped\0" + TEXT.encode(),
        gzip.compress(TEXT.encode("utf-16")),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        b"caf\xe9 " + TEXT.encode(),
        ROWS.encode(),
        gzip.compress(ROWS.encode()),
        json.dumps(["a", VERSE], indent=1).encode(),
    ],
    ids=range(13),
)
def test_a_corpus_is_read_however_it_was_saved(search, data):
    (entry,) = search([VERSE], data, "shard-0001.data")
    assert (entry["overlap"], entry["line"]) == (1, 3)


def test_a_pdf_gives_the_page_even_for_a_passage_that_runs_over_it(search, tmp_path):
    pages = [["A Book", *filler(5, page).splitlines(), str(page + 1)] for page in range(4)]
    pages[1].insert(-1, PROSE[:95])
    pages[2].insert(1, PROSE[95:])
    (entry,) = search([PROSE], write_pdf(tmp_path / "made.pdf", pages).read_bytes(), "book.pdf")
    assert (entry["overlap"], entry["page"]) == (1, 2)


@pytest.mark.parametrize("joiner", ["\n", " ", ""])
def test_a_verse_is_found_wherever_a_block_ends(search, monkeypatch, joiner):
    monkeypatch.setattr(stream, "BLOCK_BYTES", 8192)
    for lines in range(146, 156):
        corpus = filler(lines) + VERSE.replace(" ", "\n") + "\n" + filler(300, 1)
        (entry,) = search([VERSE], corpus.replace("\n", joiner).replace(" ", joiner and " "), workers=1)
        assert (entry["overlap"], entry["line"]) == (1, lines + 1 if joiner == "\n" else 1)


def test_any_number_of_workers_gives_the_same_bytes(tmp_path):
    (tmp_path / "big.txt").write_text(filler(1000) * 230 + ROMAN + "\n" + filler(1000) * 30 + ROMAN, "utf-8")
    one, two = (contamination([{"text": VERSE}], tmp_path, workers=workers) for workers in (1, 2))
    assert one.to_json() == two.to_json()
    assert two.items[0]["line"] == 230_001


@given(st.integers(0, 10**6), st.integers(20, 400))
def test_the_index_agrees_with_a_plain_substring_search(seed, size):
    text = filler(30, seed)
    start = Random(seed).randrange(len(text) - size)
    excerpts = [text[start : start + size], filler(8, seed + 1)[:size]]
    found = PassageIndex([to_passage(excerpt, "iast") for excerpt in excerpts], 0.7).search(["", text])
    for number, excerpt in enumerate(excerpts):
        if len(skeleton(excerpt)) >= 12:
            assert (number in found and found[number].longest_run == 1) == (
                skeleton(excerpt) in skeleton(text)
            )


@given(
    st.binary(max_size=60), st.sampled_from([b"", b'{"a', b"\x1f\x8b", b"%PDF-", b"\xff\xfe", b'["\\ud800'])
)
def test_any_bytes_give_a_result_or_a_message(tmp_path_factory, noise, start):
    path = tmp_path_factory.getbasetemp() / "noise"
    path.write_bytes(start + noise)
    try:
        assert not contamination([{"text": VERSE}], path).items[0]["contaminated"]
    except InputError as error:
        assert "noise" in str(error)


def test_the_command_writes_the_clean_items_and_check_exits_1(run, tmp_path):
    rows = [{"id": "a", "verse": VERSE}, {"id": "b", "verse": OTHER, "note": 1}, {"verse": PROSE}]
    items, corpus, clean = tmp_path / "items.jsonl", tmp_path / "train", tmp_path / "clean.jsonl"
    items.write_text("".join(json.dumps(row) + "\n" for row in rows))
    corpus.mkdir()
    (corpus / "gita.xml").write_text(f"\n{ROMAN}", "utf-8")
    shown = run("contamination", "--items", items, corpus, "--out", clean, "--check", status=1)
    assert "gita.xml:2" in shown.stdout
    assert "Contaminated: 1 of 3 items" in shown.stdout
    assert list(map(json.loads, clean.read_text("utf-8").splitlines())) == [rows[1], {"id": 3, **rows[2]}]
    run("contamination", "--items", clean, corpus, "--check")
    assert "overwrite" in run("contamination", "--items", items, corpus, "--out", items, status=2).stderr
    piped = run("contamination", "--items", items, "-", "--json", "-", stdin=ROMAN)
    assert json.loads(piped.stdout)["summary"]["contaminated"] == 1


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b" \n\n",
        b"\x89PNG\0",
        gzip.compress(b"", mtime=0),
        gzip.compress(b"text" * 99, mtime=0)[:-9],
    ],
)
def test_an_empty_or_unreadable_corpus_is_an_error_and_never_clean(tmp_path, content):
    if content is not None:
        (tmp_path / "train.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"empty|cannot be read"):
        contamination([{"text": VERSE}], tmp_path)


def test_a_row_with_no_known_text_is_refused_with_the_remedy(search):
    with pytest.raises(InputError, match="--field input=NAME"):
        search([{"sloka": VERSE}], ROMAN)
    assert search([{"sloka": VERSE}], ROMAN, fields={"input": "sloka"})[0]["contaminated"]


ENTITIES = VERSE.encode("ascii", "xmlcharrefreplace").decode()
DISGUISES = {
    "JSON within JSON": json.dumps({"payload": json.dumps({"inner": json.dumps(VERSE.replace(" ", "\n"))})}),
    "JSON within CSV": '7,"' + json.dumps(VERSE).replace('"', '""') + '"',
    "a JSON key": json.dumps({VERSE: 3}),
    "entities": f"<p>{ENTITIES}</p>",
    "entities twice, in JSON": json.dumps({"html": ENTITIES.replace("&", "&amp;")}),
    "a tag round each word": "".join(f'<span class="word sanskrit">{word}</span>' for word in VERSE.split()),
    "an attribute": f'<meta name="description" content="{VERSE}">',
    "percent-encoding": quote(VERSE),
    "Python's bytes": repr(VERSE.encode()),
    "read as Latin-1": VERSE.encode().decode("latin-1"),
}


@pytest.mark.parametrize("form", DISGUISES)
def test_a_verse_is_found_under_escapes_and_tags(search, form):
    found, absent = search([VERSE, OTHER], f'{{"a": 1}}\n\n{DISGUISES[form]}\n')
    assert (found["status"], found["line"], absent["contaminated"]) == ("verbatim", 3, False)


def test_a_verse_is_found_between_its_variants_and_a_note_is_searched_too(search):
    words = "".join(f"<app><lem>{word}</lem><rdg>anyathā paṭhyate</rdg></app> " for word in VERSE.split())
    entries = search([VERSE, OTHER], f"<TEI>\n<lg><l>{words}</l></lg>\n<note>{OTHER}</note></TEI>", "a.xml")
    assert [(entry["status"], entry["line"]) for entry in entries] == [("verbatim", 2), ("verbatim", 3)]


def test_parquet_and_zstd_are_searched(search, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a\nb", VERSE]}), tmp_path / "made")
    assert search([VERSE], (tmp_path / "made").read_bytes())[0]["line"] == 2
    assert search([VERSE], pyarrow.compress(TEXT.encode(), "zstd", asbytes=True))[0]["line"] == 3


def test_a_parquet_corpus_shows_progress_and_is_refused_only_if_no_text_could_pack_so(tmp_path, monkeypatch):
    draw, size = Random(0), 1 << 20
    for name in ("decode", "parquet"):
        monkeypatch.setattr(f"saslm.files.{name}.MAX_FILE_BYTES", size)
    for name, texts in {
        "real": [draw.randbytes(500).hex() for _ in range(4000)],
        "packed": ["a" * 1000] * 4000,
    }.items():
        pyarrow.parquet.write_table(
            pyarrow.table({"text": texts}), tmp_path / name, compression="zstd", write_statistics=False
        )
    shares = [block.stored_bytes for block in stream.read_blocks(tmp_path / "real", 100)]
    assert sum(shares) == (tmp_path / "real").stat().st_size > size
    assert sum(map(bool, shares)) > 2
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        next(stream.read_blocks(tmp_path / "packed", 100))


@pytest.mark.parametrize(
    "data",
    [
        COUPLET.replace("ی", "ي").encode("cp1256"),
        array("H", Random(0).choices(range(50_000), k=4000)).tobytes(),
        array("H", Random(0).choices(range(65), k=4000)).tobytes(),
        array("I", Random(0).choices(range(8000), k=4000)).tobytes(),
        Random(0).randbytes(4000),
        rb"{\rtf1 \u2343?\u2352?}",
    ],
    ids=["code page", "token ids", "character ids", "wide token ids", "noise", "RTF"],
)
def test_what_cannot_be_read_is_never_called_clean(search, run, tmp_path, data):
    with pytest.raises(InputError, match=r"not text|binary file"):
        search([COUPLET], data)
    (tmp_path / "other.txt").write_text(PROSE)
    result = contamination([{"text": COUPLET}], tmp_path)
    assert not result.summary["complete"]
    assert part(result).alarm
    assert "none of 1 item found, but part of the text could not be read" in part(result).finding


def test_a_line_break_in_an_id_forges_no_line(run, tmp_path):
    (tmp_path / "items.jsonl").write_text(json.dumps({"id": "a\nContaminated: 0 of 1", "text": VERSE}))
    shown = run("contamination", "--items", tmp_path / "items.jsonl", "-", stdin=ROMAN).stdout
    assert "FOUND a\\nContaminated: 0 of 1" in shown
    assert "\nContaminated: 0" not in shown


def test_the_view_counts_from_the_entries(tmp_path):
    (tmp_path / "train.txt").write_text(ROMAN, "utf-8")
    result = contamination([{"text": VERSE}, {"text": OTHER}], tmp_path)
    assert "holds 1 of 2 items" in part(result).finding
    assert "holds none of 1 item" in part(replace(result, items=result.items[1:])).finding
    assert "as the file has them" in part(replace(result, items=[{"id": 1}])).finding


def test_urdu_copied_backwards_out_of_a_pdf_is_found(search):
    drawn = "\n".join(line.replace("ا", "\ufe8e")[::-1] for line in COUPLET.split("\n"))
    assert search([COUPLET], drawn)[0]["status"] == "verbatim"


def test_the_ligature_of_allah_is_its_letters():
    assert skeleton("یا ا\ufdf2 رحم") == skeleton("یا \ufdf2 رحم") == skeleton("یا اللہ رحم")
