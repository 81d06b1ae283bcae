"""What `evaluate` has a model write freely, with models whose every possible text is given beforehand."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import saslm
from saslm.lm.load import wrap_model
from saslm.lm.reading import Reading
from saslm.report.views.writing import is_free_writing, writings
from saslm.runs.openings import writing_freely
from saslm.runs.predict_jobs import Asking
from saslm.stats.intervals import wilson
from saslm.text.schemes import transliterate
from tests.user import run

SLOKA = "विद्या ददाति विनयं विनयाद्याति पात्रताम् ।\nपात्रत्वाद्धनमाप्नोति धनाद्धर्मं ततः सुखम् ॥"
OTHER = "उद्यमेन हि सिध्यन्ति कार्याणि न मनोरथैः ।\nन हि सुप्तस्य सिंहस्य प्रविशन्ति मुखे मृगाः ॥"
BROKEN = SLOKA.replace("ततः सुखम्", "सुखं सुखं च")
PROSE = "बालकः प्रातः विद्यालयं गच्छति ।\nतत्र सः गुरुं नमस्कृत्य मित्रैः सह उपविश्य पाठं पठति लिखति च ॥"
COUPLET = "دل ناداں تجھے ہوا کیا ہے\nآخر اس درد کی دوا کیا ہے"
UNEVEN_FEET = "حکومت نے سڑکوں کی مرمت\nشروع کرنے کا اعلان کر دیا"
URDU_PROSE = "آج شہر میں بارش ہوئی۔\nلوگ اپنے گھروں میں رہے۔"
TEXTS = {
    "verse": [SLOKA, OTHER, BROKEN],
    "hk": [transliterate(text, "devanagari", "hk") for text in (SLOKA, OTHER, BROKEN)],
    "prose": [PROSE],
    "noise": ["ुःन्मथ्र । ।", "", "ेष"],
    "couplets": [COUPLET, UNEVEN_FEET],
    "urdu-prose": [URDU_PROSE],
}


class Letters:
    """Token 0 opens and ends a text."""

    def __init__(self, text, start=True):
        self.letters = ["", *sorted(set(text))]
        self.vocab_size, self.bos_id = len(self.letters), 0 if start else None
        self.eos_id = self.bos_id

    def encode(self, text):
        return [self.letters.index(letter) for letter in text]

    def decode(self, ids):
        return "".join(self.letters[at] for at in ids)


class Reciter(torch.nn.Module):
    """Writes one of its texts: each letter that goes on with one is as likely as another."""

    def __init__(self, texts, size):
        super().__init__()
        self.next = np.zeros((sum(map(len, texts)) + len(texts) + 1, size), dtype=int)
        for number, ids in enumerate(texts):
            state = 0
            for at, token in enumerate([*ids, 0], sum(len(each) + 1 for each in texts[:number]) + 1):
                self.next[state, token] = state = self.next[state, token] or at
        self.logits = torch.nn.Parameter(torch.tensor(np.where(self.next > 0, 0.0, -40.0)).float())

    def forward(self, ids):
        states = np.zeros(ids.shape, dtype=int)
        for at, tokens in enumerate(ids.cpu().numpy().T[1:], 1):
            states[:, at] = self.next[states[:, at - 1], tokens]
        return self.logits[states]


def reciter(kind):
    letters = Letters("".join(TEXTS[kind]) + "ab ")
    return Reciter(list(map(letters.encode, TEXTS[kind])), letters.vocab_size), letters, 256


@pytest.fixture
def evaluate(tmp_path):
    """Evaluate a reciter on an item and a text of the user's own, into tmp_path / "out"."""
    (tmp_path / "items.jsonl").write_text(json.dumps({"context": "a", "options": ["a", "b"], "answer": "a"}))
    (tmp_path / "text.txt").write_text("ab ba ab")

    def evaluated(kind, *flags, language="sanskrit"):
        model = ("--checkpoint", f"{__name__}:reciter", "--model-arg", f"kind={kind}")
        own = ("--items", tmp_path / "items.jsonl", "--text", tmp_path / "text.txt")
        run("evaluate", *model, *own, "--language", language, "--out", tmp_path / "out", *flags)
        return tmp_path / "out"

    return evaluated


def writing(folder):
    result = saslm.read_result(folder / "samples.json")
    assert is_free_writing(result)
    [found] = writings([result])
    return found


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def share(count, n):
    low, high = wilson(count / n, n)
    return f"{count / n:.0%} of its verses scan ({100 * low:.0f}-{100 * high:.0f}; n = {n})"


def test_every_sample_is_kept_and_a_verse_is_credited_once(evaluate):
    out = evaluate("verse")
    found = writing(out)
    assert found.samples == [row["raw"] for row in rows(out / "samples.jsonl")]
    assert len(found.samples) == 40 and set(found.samples) == {SLOKA, OTHER, BROKEN}
    scanning = 40 - found.samples.count(BROKEN)
    assert found.form == f"{share(2, 40)}, not counting {scanning - 2} written a second time."
    graded = saslm.grade(out / "samples.jsonl").summary
    assert graded["tasks"]["composition"]["correct"] == scanning
    assert not any(figure["cheats"] for figure in graded["figures"])


def test_romanised_verse_scans_and_a_copy_earns_nothing(evaluate, tmp_path):
    (tmp_path / "corpus.txt").write_text(f"{PROSE}\n{OTHER}\n", "utf-8")
    found = writing(
        evaluate("hk", "--model-scheme", "hk", "--limit", 10, "--train-corpus", tmp_path / "corpus.txt")
    )
    copies = found.samples.count(TEXTS["hk"][1])
    assert found.form.startswith(f"{share(1, 10)}, not counting {copies} copied from the training text")


def test_urdu_couplets_are_scanned_and_looked_for(evaluate, tmp_path):
    found = writing(evaluate("couplets", "--limit", 10, language="urdu"))
    assert set(found.samples) == {COUPLET, UNEVEN_FEET} and found.form.startswith(share(1, 10))
    (tmp_path / "corpus.txt").write_text(f"{URDU_PROSE}\n{COUPLET}\n", "utf-8")
    out = evaluate("couplets", "--limit", 10, "--train-corpus", tmp_path / "corpus.txt", language="urdu")
    copies = found.samples.count(COUPLET)
    assert writing(out).form == f"{share(0, 10)}, not counting {copies} copied from the training text."


def test_one_urdu_line_is_no_couplet():
    said = [COUPLET, COUPLET.split("\n")[0], f"{COUPLET}\nحکومت نے"]
    graded = saslm.grade([{"task": "urdu-metre", "free": True, "prediction": text} for text in said])
    assert [entry["outcome"] for entry in graded.items] == ["correct", "wrong", "correct"]


@pytest.mark.parametrize(
    ("kind", "language"), [("prose", "sanskrit"), ("noise", "sanskrit"), ("urdu-prose", "urdu")]
)
def test_prose_and_noise_get_no_share(evaluate, kind, language):
    found = writing(evaluate(kind, "--limit", 10, language=language))
    assert (found.language, found.form, set(found.samples)) == (language, "", set(TEXTS[kind]))


def test_the_sheet_mixes_two_models_and_the_run_resumes_and_verifies(evaluate):
    flags = ("--limit", 4, "--baseline", f"{__name__}:reciter", "--baseline-arg", "kind=prose")
    out = evaluate("verse", *flags)
    key = saslm.read_result(out / "review.key.json").items
    assert sorted(entry["text"] for entry in key) == sorted([*writing(out).samples, *[PROSE] * 4])
    assert len({entry["model"] for entry in key}) == 2 and len({entry["instruction"] for entry in key}) == 1
    before = {name: (out / name).read_bytes() for name in ("samples.jsonl", "samples.json")}
    (out / "samples.jsonl").write_bytes(before["samples.jsonl"].splitlines(keepends=True)[0])
    evaluate("verse", *flags)
    assert before == {name: (out / name).read_bytes() for name in before}
    run("evaluate", "--verify", out, "--trust-remote-code")


@pytest.mark.parametrize("flags", [("--no-written",), ("--task", "bpc")])
def test_with_nothing_written_there_is_no_sheet_and_no_word_of_one(evaluate, flags):
    out = evaluate("verse", *flags)
    steps = [step["file"] for step in saslm.read_result(out / "manifest.json").items]
    assert not [
        name
        for name in (*steps, *map(str, out.iterdir()))
        if Path(name).name.startswith(("samples", "review"))
    ]


@pytest.mark.parametrize(
    ("letters", "start", "scheme", "reads", "opening"),
    [
        (SLOKA, True, "devanagari", ["sanskrit"], ""),
        (SLOKA, False, "devanagari", ["sanskrit"], "॥\n"),
        ("ab |\n", False, "hk", ["sanskrit"], "||\n"),
        ("ab\n", False, "hk", ["sanskrit"], "\n"),
        ("ab ", False, "hk", ["sanskrit"], " "),
        ("athślokāḥ |\n", True, "iast", ["sanskrit", "english"], "atha ślokāḥ |\n"),
    ],
)
def test_a_model_is_given_the_least_that_starts_a_verse(letters, start, scheme, reads, opening):
    tokenizer = Letters(letters, start)
    model = wrap_model(Reciter([], tokenizer.vocab_size), tokenizer, window=64)
    reading = replace(Reading(), found=tuple(reads), basis="bits")
    assert writing_freely(model, reading, ["sanskrit"], Asking(model_scheme=scheme)).openings == {
        "sanskrit": opening
    }
