"""Which files of a folder are read, and what no reader takes for text."""

import gzip
import json

import pytest

from saslm import InputError, InputWarning, contamination, score
from saslm.files.corpus import corpus_files, read_documents, training_files, treebank_files
from saslm.files.decode import read_text, refuse_lfs_pointer
from saslm.files.pdf import page_texts
from saslm.files.rows import read_rows
from tests.pdfs import write_pdf

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 9041\n"
LINE = "The boats came in before the rain, and the nets were hung along the harbour wall to dry."
TREEBANK = "# text = rāmo gacchati\n" + "".join(
    f"{n}\t{form}" + "\t_" * 8 + "\n" for n, form in ((1, "rāmaḥ"), (2, "gacchati"))
)


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv", "a.parquet", "a.pdf", "a.txt.gz", "a.png"])
def test_a_git_lfs_pointer_is_refused_by_every_reader(tmp_path, name):
    (tmp_path / "real.txt").write_text(LINE)
    (path := tmp_path / name).write_text(POINTER)
    for read in (read_text, read_rows, page_texts, refuse_lfs_pointer):
        with pytest.raises(InputError, match="Git LFS"):
            read(path)
    for given in (path, tmp_path):
        with pytest.raises(InputError, match=f"{name}: .*Git LFS"):
            list(read_documents([given]))
        with pytest.raises(InputError, match=f"{name}: .*Git LFS"):
            contamination([{"text": LINE}], given)


def test_a_text_about_git_lfs_is_read(tmp_path):
    (tmp_path / "notes.txt").write_text(f"A pointer:\n{POINTER}")
    assert read_text(tmp_path / "notes.txt").endswith("size 9041\n")


def test_a_folder_is_read_by_what_its_files_hold(tmp_path):
    (tmp_path / "a.sa").write_text("one")
    (tmp_path / "b.shard-1").write_bytes(gzip.compress(b'{"text": "two"}\n{"text": "three"}\n'))
    write_pdf(tmp_path / "c.download", [["four"]])
    (tmp_path / "d.dep").write_text(TREEBANK, "utf-8")
    (tmp_path / "e.png").write_bytes(b"\x89PNG\r\n")
    (tmp_path / ".hidden").write_text("no")
    texts = [document.text for document in read_documents(training_files([tmp_path]))]
    assert texts == ["one", "two", "three", "four", "rāmo gacchati"]
    assert contamination([{"text": LINE}], tmp_path).summary["corpus"]["files"] == 4
    with pytest.warns(InputWarning, match="c.download"):
        assert [name for _, name in treebank_files([tmp_path])] == ["d"]


def test_an_archive_is_refused_as_training_text_and_named_otherwise(run, tmp_path):
    (tmp_path / "a.txt").write_text(LINE)
    (tmp_path / "b.zip").write_bytes(b"PK\x03\x04")
    with pytest.warns(InputWarning, match=r"b\.zip"):
        assert [name for _, name in corpus_files([tmp_path])] == ["a"]
    measure = ("bpc", "--checkpoint", "saslm.baselines:copy", tmp_path / "a.txt")
    assert (
        "b.zip: the encoding is not UTF-8, or this is not text"
        in run(*measure, "--train-corpus", tmp_path, status=2).stderr
    )


@pytest.mark.parametrize(
    "table", [",text\n0,one\n1,two\n", ";text\n0;one\n1;two\n", ",,text\na,0,one\nb,1,two\n"]
)
def test_the_index_that_pandas_writes_is_not_text(tmp_path, table):
    (tmp_path / "table.csv").write_text(table)
    assert [document.text for document in read_documents([tmp_path])] == ["one", "two"]


def test_an_object_whose_keys_name_the_tasks_gives_each_row_its_key(tmp_path):
    row = {"context": "The nets hang on the", "options": ["wall", "rain"], "answer": "wall"}
    (tmp_path / "set.json").write_text(
        json.dumps({"version": 2, "nets": [row, row], "boats": [row]}, indent=1)
    )
    items = score("saslm.baselines:copy", tmp_path / "set.json").items
    assert [(item["id"], item["task"]) for item in items] == [(1, "nets"), (2, "nets"), (3, "boats")]
    (tmp_path / "set.json").write_text(json.dumps({"train": [row], "test": [row]}))
    with pytest.raises(InputError, match="2 lists of rows"):
        score("saslm.baselines:copy", tmp_path / "set.json")
