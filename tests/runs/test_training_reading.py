"""A model that starts from random weights, with a tokenizer that shows nothing, is given no flags."""

from functools import cache

import pytest
import torch
from transformers import Trainer, TrainingArguments

import saslm
from saslm.files.bundled import FIXTURES
from saslm.text.schemes import transliterate
from tests.runs.small import Bytes

OPTIONS = {"tasks": "bpc", "limit": 2}
EVERY_LANGUAGE = ["bpc-english", "bpc-sanskrit", "bpc-urdu"]


class Bigrams(torch.nn.Module):
    window = 128

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.table = torch.nn.Parameter(torch.randn(257, 257) / 100)

    def forward(self, input_ids, labels=None):
        logits = torch.nn.functional.embedding(input_ids, self.table)
        if labels is None:
            return logits
        return {"loss": torch.nn.functional.cross_entropy(logits[:, :-1].transpose(1, 2), labels[:, 1:])}


@cache
def rows_of(language, scheme=None):
    text = (FIXTURES / "text" / f"{language}.txt").read_text("utf-8").replace("\n", " ")
    ids = Bytes().encode(transliterate(text, "devanagari", scheme) if scheme else text)
    rows = [[Bytes.bos_id, *ids[at : at + 100]] for at in range(0, len(ids) - 100, 100)]
    return [{"input_ids": row, "labels": row} for row in rows]


class Unseen(torch.utils.data.Dataset):
    """A class of the user's own, whose rows follow from how many were read before."""

    def __init__(self, rows):
        self.rows, self.read = rows, 0

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, at):
        self.read += 1
        return self.rows[self.read % len(self.rows)]


def train(folder, rows, module=None, resume=None, steps=20, **options):
    """The model, and what was logged at each step."""
    arguments = TrainingArguments(
        folder, max_steps=steps, save_steps=10, learning_rate=0.5, report_to="none", use_cpu=True
    )
    callback = saslm.MetricsCallback(tokenizer=Bytes(), **OPTIONS | options)
    trainer = Trainer(module or Bigrams(), arguments, train_dataset=rows, callbacks=[callback])
    trainer.train(resume_from_checkpoint=resume)
    logged = [entry for entry in trainer.state.log_history if any("bpc" in name for name in entry)]
    return trainer.model, logged


def names(found):
    own = (name.removeprefix("eval_") for name in found if "bpc" in name)
    return sorted(name for name in own if "_" not in name and "/" not in name)


def said(caplog):
    return [record.getMessage() for record in caplog.records if record.name == "saslm"]


def in_script(module, scheme):
    return saslm.metrics(module, Bytes(), language="sanskrit", model_scheme=scheme, **OPTIONS)["bpc"]


def test_the_script_is_found_later_under_the_same_names_and_a_resumed_run_keeps_them(tmp_path, caplog):
    module, logged = train(tmp_path, Unseen(rows_of("sanskrit", "hk")))
    assert [names(entry) for entry in logged] == [EVERY_LANGUAGE] * 2
    first, later = said(caplog)
    assert "does not yet read" in first and "Sanskrit, in Harvard-Kyoto" in later
    assert logged[-1]["eval_bpc-sanskrit"] == in_script(module, "hk") < in_script(module, "devanagari") / 2
    _, resumed = train(tmp_path, Unseen(rows_of("sanskrit", "hk")), resume=True, steps=21)
    assert [(entry["step"], names(entry)) for entry in resumed] == [(n, EVERY_LANGUAGE) for n in (10, 20, 21)]


def test_a_loop_of_the_users_own_keeps_its_names_too(tmp_path, caplog):
    trained, _ = train(tmp_path, rows_of("sanskrit", "iast"), language="english")
    caplog.clear()
    module = Bigrams()
    before = saslm.metrics(module, Bytes(), **OPTIONS)
    module.load_state_dict(trained.state_dict())
    after, again = (saslm.metrics(module, Bytes(), **OPTIONS) for _ in range(2))
    assert before.keys() == after.keys() and after == again and names(after) == EVERY_LANGUAGE
    assert len(said(caplog)) == 2 and after["bpc-sanskrit"] == in_script(module, "iast")
    # A model that is first seen when it has learned gets its own language alone.
    (fresh := Bigrams()).load_state_dict(trained.state_dict())
    assert saslm.metrics(fresh, Bytes(), **OPTIONS)["bpc"] == after["bpc-sanskrit"]


def test_the_training_text_names_the_language_and_script_from_the_start(tmp_path, caplog):
    module, (logged,) = train(tmp_path / "a", rows_of("sanskrit", "iast"), steps=1)
    assert "It is measured on Sanskrit. Sanskrit is shown to it in IAST." in said(caplog)[0]
    assert logged["eval_bpc"] == in_script(module, "iast")
    module, (logged,) = train(tmp_path / "b", rows_of("urdu"), steps=1)
    assert logged["eval_bpc"] == saslm.metrics(module, Bytes(), language="urdu", **OPTIONS)["bpc"]


def test_an_english_model_that_is_tuned_on_sanskrit_is_measured_on_both(tmp_path):
    module, _ = train(tmp_path / "a", rows_of("english"), language="english")
    _, logged = train(tmp_path / "b", rows_of("sanskrit"), module, steps=1)
    assert names(logged[0]) == ["bpc-english", "bpc-sanskrit"]


def test_flags_win_and_a_users_own_dataset_is_not_read(tmp_path):
    rows = Unseen(rows_of("sanskrit", "hk"))
    module, logged = train(tmp_path, rows, steps=10, language="sanskrit", model_scheme="iast")
    assert logged[0]["eval_bpc"] == in_script(module, "iast") != pytest.approx(in_script(module, "hk"))
    assert rows.read <= 8 * 11  # The Trainer reads one batch ahead.
