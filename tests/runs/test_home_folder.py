"""Every command, given full paths under a home folder, writes files that do not name that folder."""

import json
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from saslm import read_result
from saslm.files.private import with_home, without_home
from tests.golden.cases import HERE
from tests.models import save_tiny
from tests.review.sheets import GOOD, fill, saved
from tests.servers import completion, mock_server

USER = "meera (r+d)"
LOADER = """
def load(path):
    from transformers import AutoModelForCausalLM, AutoTokenizer
    return AutoModelForCausalLM.from_pretrained(path), AutoTokenizer.from_pretrained(path)
"""
MODEL = "--checkpoint {H}/run/checkpoint-1"
BY_FUNCTION = "--checkpoint {H}/loader.py:load --model-arg path={H}/run/checkpoint-2"
PLAN = "--items {H}/choices.jsonl --items {H}/few.jsonl --text {H}/verses.txt --limit 2"
BESIDE = "--baseline {R}/run/checkpoint-2 --train-corpus {H}/training"
EVALUATE = f"evaluate {MODEL} {PLAN} {BESIDE} --out {{H}}/results"
PREDICT = f"predict {MODEL} --items {{H}}/good.jsonl --limit 2 --max-new-tokens 2 --out {{H}}/p.jsonl"
SWEEP = f"sweep {{H}}/run {{O}}/other {PLAN} --out {{H}}/swept"
# {H} is the home folder as HOME spells it, {R} is where that link leads, and {O} lies outside it.
WITH_A_RESULT = [
    f"score {MODEL} --items {{H}}/choices.jsonl --train-corpus {{H}}/corpus",
    f"score {BY_FUNCTION} --items {{R}}/choices.jsonl",
    "score --checkpoint {H}/run/checkpoint-1 --items data:sanskrit-grammar --limit 2",
    f"bpc {{H}}/corpus {MODEL} --checkpoint {{R}}/run/checkpoint-2",
    "bpc {H}/long.txt --tokenizer {H}/run/checkpoint-1 --tokenizer codepoint --steps 1 --save {H}/twins",
    PREDICT,
    "predict --endpoint {S} --model {H}/served --items {H}/good.jsonl --limit 2 --out {H}/served.jsonl",
    "grade {H}/p.jsonl --train-corpus {H}/training --lexicon {H}/verses.txt",
    "grade {H}/served.jsonl",
    "compare {H}/0.json {R}/1.json",
    "contamination --items {H}/good.jsonl {H}/corpus {R}/good.jsonl --workers 1",
    "review make {H}/p.jsonl {H}/good.jsonl {H}/corpus/../poor.jsonl --out {H}/sheet.csv",
    "review collect {H}/ratings.csv --out {H}/settled.jsonl",
    "judge {H}/p.jsonl --endpoint {S} --model {H}/served --cases 8 --out {H}/judged.jsonl",
    "scan-metre --file {H}/verses.txt",
    "sandhi split caiva --lexicon {H}/verses.txt",
]
OTHERS = [
    "build completion {H}/corpus --out {H}/built.jsonl",
    "export --items {H}/choices.jsonl --out {H}/task",
    EVALUATE,
    f"evaluate {BY_FUNCTION} {PLAN} --no-written --out {{R}}/by-function",
    SWEEP,
    "evaluate --verify {H}/results --json {H}/verified.json",
]


@pytest.fixture(scope="module")
def saslm(run, tmp_path_factory):
    """Runs a command with HOME set to a link, from a folder outside it."""
    outside = tmp_path_factory.mktemp("outside")
    real, link = outside / "disk" / USER, outside / f"{USER}-link"
    shutil.copytree(HERE / "inputs", real)
    link.symlink_to(real)
    for step in (1, 2):
        save_tiny(real / f"run/checkpoint-{step}", seed=step)
    save_tiny(outside / "other", seed=3)
    (real / "run/checkpoint-3").mkdir()  # Half-written, so that a failure's cause is stored.
    (real / "loader.py").write_text(LOADER)
    (real / "corpus").mkdir()
    shutil.copy(real / "verses.txt", real / "corpus")
    # With enough verse to hold some out, the word check need not split all the bundled verses.
    (real / "training").mkdir()
    sound = (real / "verses.txt").read_bytes().splitlines(keepends=True)[:2]
    (real / "training/verses.txt").write_bytes(b"".join(sound) * 100)
    rows = map(json.loads, (real / "good.jsonl").read_bytes().splitlines())
    saved(real / "few.jsonl", [row for row in rows if row["task"] in ("cloze", "completion", "translation")])
    (real / "long.txt").write_text("".join(f"The river rose {n * n} times.\n\n" for n in range(900)))
    with (
        pytest.MonkeyPatch.context() as patch,
        chdir(tmp_path_factory.mktemp("elsewhere")),
        mock_server(lambda request: completion("A", model=f"{real}/served")) as server,
    ):
        patch.setenv("HOME", str(link))
        patch.setenv("SASLM_CACHE", str(link / ".cache"))
        patch.setattr("sys.dont_write_bytecode", True)

        def invoke(command, status=0):
            words = (word.format(H=link, R=real, O=outside, S=server.url) for word in shlex.split(command))
            return run(*words, status=status)

        yield invoke


def test_no_file_names_the_home_folder(saslm):
    home = Path.home()
    for number, command in enumerate(WITH_A_RESULT):
        if command.startswith("review collect"):
            fill(home / "sheet.csv", home / "ratings.csv", lambda row: GOOD)
        saslm(f"{command} --json {{H}}/{number}.json")
        for page in ("html", "md"):
            saslm(f"report {{H}}/{number}.json --out {{H}}/{number}.{page}")
    for command in OTHERS:
        saslm(command)
    files = [path for path in home.rglob("*") if path.is_file()]
    assert len(files) > 100
    named = [path.relative_to(home) for path in files if b"meera" in path.read_bytes()]
    assert not named + [path for path in files if "meera" in str(path.relative_to(home))]


def test_runs_are_verified_and_resumed_with_no_flags(saslm):
    for command in (EVALUATE, OTHERS[3], SWEEP, PREDICT):
        saslm(command)
    saslm("evaluate --verify {H}/results")
    saslm("evaluate --verify {H}/by-function --trust-remote-code")
    assert "Already scored: 3 of 4" in saslm(SWEEP).stderr


def test_a_run_that_holds_full_paths_is_verified_and_reported_without_them(saslm):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", "/")
        saslm(EVALUATE.replace("/results", "/old"))
    assert "meera" in (Path.home() / "old/score.json").read_text()
    saslm("evaluate --verify {H}/old")
    saslm("report {H}/old/score.json {H}/old/grade.json --out {H}/old.html")
    assert "meera" not in (Path.home() / "old.html").read_text()


def test_a_model_s_own_text_is_left_as_it_is(saslm, tmp_path):
    text = f"See {Path.home()}/notes"
    row = {"task": "translation", "input": text, "answer": text, "prediction": text}
    saslm(f"grade {saved(tmp_path / 'p.jsonl', [row])} --json {tmp_path / 'r.json'}")
    [entry] = read_result(tmp_path / "r.json").items
    assert [entry[name] for name in ("input", "answer", "prediction")] == [text] * 3


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("/users/ann/m", "~/m"),
        ("m.py:load a=/users/ann/x,/users/ann/y", "m.py:load a=~/x,~/y"),
        (
            "/users/anna/m /users/ann.old/m /mnt/users/ann/m",
            "/users/anna/m /users/ann.old/m /mnt/users/ann/m",
        ),
    ],
)
def test_only_the_whole_folder_is_replaced(monkeypatch, text, stored):
    monkeypatch.setenv("HOME", "/users/ann/")
    assert (without_home(text), with_home(stored)) == (stored, text)
