"""`bpc` as the Python API and `evaluate` call it."""

from pathlib import Path

import saslm
from saslm import Document
from tests.bpc.test_bpc_models import pieces_model


def test_the_api_takes_a_corpus_and_a_window_past_the_default(tmp_path):
    (tmp_path / "train.txt").write_text("ab" * 500, encoding="utf-8")
    model, text = pieces_model("long", "ab", window=9000), [Document("d", "ab" * 50)]
    result = saslm.bits_per_character(model, text, train_corpus=tmp_path / "train.txt", window=8000)
    assert result.items[0]["window"] == 8000 and result.summary["standings"][0]["baseline"].endswith("-gram")


def test_an_evaluation_measured_with_another_window_does_not_verify(
    run, tiny_checkpoint, tmp_path, monkeypatch
):
    items = Path(__file__).parents[1] / "golden" / "inputs" / "choices.jsonl"
    own = ["--items", items, "--language", "urdu", "--no-written"]
    run("evaluate", "--checkpoint", tiny_checkpoint, *own, "--limit", 1, "--out", tmp_path)
    monkeypatch.setattr("saslm.bpc.measure.MAX_DEFAULT_WINDOW", 8)
    assert "bpc" in run("evaluate", "--verify", tmp_path, status=1).stdout
