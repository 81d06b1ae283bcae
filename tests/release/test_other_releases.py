"""Another release's runs are verified by today's code, and are never continued by it."""

import json
import shutil
from pathlib import Path

import pytest

from saslm import __version__, read_result
from saslm.files.result import file_digest
from tests.release.stored_files import MODEL

STORED = Path(__file__).with_name("stored")
RELEASES = {"0.1.0": "format-1", "0.2.0": "format-1-release-0.2"}
INPUTS = "--items items.jsonl --text verses.txt"
EVALUATE = f"evaluate {MODEL} {INPUTS} --limit 1 --out evaluation"
SWEEP = f"sweep tests.models:uniform_bytes {INPUTS} --out sweep"
PREDICT = f"predict {MODEL} --items items.jsonl --max-new-tokens 4 --out predictions.jsonl"
VERIFY = f"evaluate --verify evaluation {MODEL}"
MANIFEST = Path("evaluation/manifest.json")

only_with_sweeps = pytest.mark.parametrize("release", ["0.2.0"], indirect=True)


@pytest.fixture(params=RELEASES)
def release(request, tmp_path, monkeypatch):
    """Works in a copy of the release's files. Their pages are not kept, so the manifest lists none."""
    monkeypatch.chdir(shutil.copytree(STORED / RELEASES[request.param], tmp_path / "stored"))
    edit(MANIFEST, lambda it: it.update(items=[step for step in it["items"] if ".html" not in step["file"]]))
    return request.param


def edit(path, change):
    stored = json.loads(Path(path).read_text("utf-8"))
    change(stored)
    Path(path).write_text(json.dumps(stored) + "\n")


def as_if_made_so(file, change):
    """Change a result, and its hash in the manifest."""
    edit(path := Path("evaluation", file), change)
    edit(
        MANIFEST,
        lambda it: next(s for s in it["items"] if s["file"] == file).update(sha256=file_digest(path)),
    )


def contents():
    return {path: file_digest(path) for path in Path().rglob("*") if path.is_file()}


def accuracy(result):
    return result["summary"]["tasks"]["completion"]["accuracy"]


def test_an_untouched_evaluation_agrees(run, release):
    summary = json.loads(run(*VERIFY.split(), "--json", "-").stdout)["summary"]
    assert (summary["agrees"], summary["releases"]) == (True, {"stored": release, "now": __version__})


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("score.json", lambda it: it["items"][0].update(logprob=[-1.0, -2.0])),
        ("score.json", lambda it: accuracy(it)["pmi"].update(value=1.0)),
        ("bpc.json", lambda it: it["items"][0].update(bpc=1.0)),
        ("grade.json", lambda it: accuracy(it).update(value=1.0)),
        ("predictions.jsonl", lambda it: it.update(raw="1.0")),
    ],
)
def test_a_different_measurement_fails_and_names_both_releases(run, release, file, change):
    as_if_made_so(file, change)
    shown = " ".join(run(*VERIFY.split(), status=1).stdout.split())
    assert f"by {release}, now" in shown and f"by {__version__}" in shown
    assert "not reproduced" not in shown.lower()


def test_what_follows_another_rule_is_shown_and_does_not_fail(run, release):
    def graded_otherwise(result):
        result["items"][0]["outcome"] = "correct"
        accuracy(result)["value"] = 1.0

    as_if_made_so("grade.json", graded_otherwise)
    shown = " ".join(run(*VERIFY.split(), "--json", "check.json").stdout.split())
    assert f"stored 1.0 by {release}, now 0.0 by {__version__}" in shown and "are not confirmed" in shown
    assert read_result("check.json").items[-1]["verdict"] == "corrected"


def test_an_edited_file_fails_wherever_the_edit_is(run, release):
    edit("evaluation/score.json", lambda it: accuracy(it)["pmi"].update(low=0.4))
    assert "it was changed after the run" in run(*VERIFY.split(), status=1).stdout


def test_a_missing_file_fails(run, release):
    Path("evaluation/bpc.json").unlink()
    assert json.loads(run(*VERIFY.split(), "--json", "-", status=1).stdout)["summary"]["differing"] == [
        "bpc.json"
    ]


@pytest.mark.parametrize(("setting", "name"), [("items", "items"), ("texts", "text")])
def test_changed_bundled_inputs_are_named_before_a_model_loads(run, release, setting, name):
    edit(MANIFEST, lambda it: it["settings"].update({setting: [], "languages": ["english"]}))
    refused = " ".join(run(*VERIFY.split(), status=2).stderr.split())
    assert f"the bundled {name}" in refused and f"Verify it with saslm {release}" in refused
    assert "Loading" not in refused


def is_refused_until_restarted(run, command, release):
    before = contents()
    refused = " ".join(run(*command.split(), status=2).stderr.split())
    assert f"saslm {release}" in refused and "--restart" in refused
    assert contents() == before
    run(*command.split(), "--restart")
    return contents() != before


@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)  # 0.1 had another default rule.
def test_a_finished_evaluation_is_made_anew_by_its_own_command_alone(run, release):
    before = contents()
    assert "limit was 1, now 2" in run(*EVALUATE.split(), "--limit", 2, status=2).stderr
    assert contents() == before
    run(*EVALUATE.split())
    assert read_result("evaluation/score.json").signature.endswith(__version__)


def test_finished_predictions_are_left_as_they_are(run, release):
    before = contents()
    run(*PREDICT.split())
    assert contents() == before


def test_a_half_finished_evaluation_is_not_continued(run, release):
    edit(MANIFEST, lambda it: it["summary"].update(finished=False))
    assert is_refused_until_restarted(run, EVALUATE, release)
    assert read_result(MANIFEST).summary["versions"]["saslm"] == __version__


def test_predictions_are_not_continued(run, release):
    rows = Path("predictions.jsonl")
    rows.write_bytes(rows.read_bytes().splitlines(keepends=True)[0])
    assert is_refused_until_restarted(run, PREDICT, release)


def test_a_judges_replies_are_continued_by_their_own_release_alone(run, release):
    judge = f"judge answers.jsonl {MODEL} --cases 8 --max-new-tokens 1 --out replies.jsonl"
    run(*judge.split())
    whole = (replies := Path("replies.jsonl")).read_bytes()
    replies.write_bytes(half := b"".join(whole.splitlines(keepends=True)[:10]))
    run(*judge.split())
    assert replies.read_bytes() == whole
    replies.write_bytes(half.replace(__version__.encode(), release.encode()))
    assert is_refused_until_restarted(run, judge, release)


@only_with_sweeps
def test_a_half_finished_sweep_is_not_continued(run, release):
    Path("sweep/sweep.json").unlink()
    assert is_refused_until_restarted(run, SWEEP, release)


@only_with_sweeps
def test_a_finished_sweep_is_scored_again(run, release):
    run(*SWEEP.split())
    assert {read_result(path).signature.rpartition(":")[2] for path in Path("sweep").rglob("*.json")} == {
        __version__
    }
