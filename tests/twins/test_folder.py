"""Saved twins keep the text that they were measured on, and nothing of the user's is replaced."""

import shutil
from pathlib import Path

import pytest

from saslm import Document, InputError
from saslm.twins import folder
from saslm.twins.folder import Twin, check_folder, save_twins

FIRST, SECOND = [Document("1", "रामः")], [Document("2", "सीता")]


@pytest.fixture(autouse=True)
def plain_checkpoints(monkeypatch):
    def save(path, weights, tokenizer, name):
        path.mkdir()
        (path / "model.safetensors").write_text(weights)  # None fails, as a full disk would.

    monkeypatch.setattr(folder, "save_twin", save)


def twin(name, weights="1"):
    return Twin(name, 0, weights, None, name)


def files(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_another_split_must_replace_every_twin(tmp_path):
    save_twins(tmp_path, [twin("byte")], FIRST)
    save_twins(tmp_path, [twin("grapheme")], FIRST)
    before = files(tmp_path)
    with pytest.raises(InputError, match=r"\(byte\) were measured on another split"):
        save_twins(tmp_path, [twin("grapheme")], SECOND)
    assert files(tmp_path) == before
    save_twins(tmp_path, [twin("byte", "2"), twin("grapheme")], SECOND)
    assert (tmp_path / "byte" / "model.safetensors").read_text() == "2"
    assert "सीता" in (tmp_path / "held-out.jsonl").read_text("utf-8")


@pytest.mark.parametrize("name", ["byte/notes.txt", "byte/model.safetensors", "held-out.jsonl"])
def test_what_was_added_or_changed_is_kept(tmp_path, name):
    save_twins(tmp_path, [twin("byte")], FIRST)
    (tmp_path / name).write_text('{"id": "1", "text": "mine"}\n')
    with pytest.raises(InputError, match=name):
        check_folder(tmp_path, [("byte", 0)], FIRST)


def test_the_held_out_text_is_not_replaced_when_it_is_the_input(tmp_path):
    save_twins(tmp_path, [twin("byte")], FIRST)
    with pytest.raises(InputError, match="overwrite an input"):
        check_folder(tmp_path, [("byte", 0)], SECOND, tmp_path / "held-out.jsonl")


def test_a_failure_leaves_the_earlier_twins_whole(tmp_path):
    save_twins(tmp_path, [twin("byte"), twin("grapheme")], FIRST)
    before = files(tmp_path)
    with pytest.raises(InputError, match="cannot be written"):
        save_twins(tmp_path, [twin("byte", "2"), twin("grapheme", None)], SECOND)
    assert files(tmp_path) == before


@pytest.mark.parametrize("release", ["format-1", "format-1-release-0.2"])
def test_the_twins_of_earlier_releases_are_replaced(tmp_path, release):
    shutil.copytree(Path(__file__).parents[1] / "release/stored" / release / "twins", tmp_path / "twins")
    with pytest.raises(InputError, match="another split"):
        save_twins(tmp_path / "twins", [twin("byte")], FIRST)
    save_twins(tmp_path / "twins", [twin("codepoint")], FIRST)
    assert (tmp_path / "twins/codepoint/model.safetensors").read_text() == "1"
