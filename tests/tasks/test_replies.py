"""Right replies are credited however they are wrapped, and what is not an answer never is."""

import json
import time
from pathlib import Path

import pytest

from saslm import grade
from tests.tasks.replies import CASES, NON_ANSWERS, WRAPPINGS

FURTHER = Path(__file__).with_name("replies.jsonl").read_text(encoding="utf-8").splitlines()
IDS = [f"{number}-{item['task']}" for number, (item, _, _) in enumerate(CASES)]


def credited(item, replies):
    entries = grade([item | {"prediction": reply} for reply in replies]).items
    return [entry["prediction"] for entry in entries if entry["outcome"] == "correct"]


@pytest.mark.parametrize(("item", "right", "others"), CASES, ids=IDS)
def test_right_replies_are_credited(item, right, others):
    replies = [*right, *(wrapping.replace("@", right[0]) for wrapping in WRAPPINGS)]
    found = credited(item, replies)
    assert [reply[-200:] for reply in replies if reply not in found] == []


@pytest.mark.parametrize(("item", "right", "others"), CASES, ids=IDS)
def test_other_replies_are_not(item, right, others):
    one_line = right[0].replace("\n", " ")
    assert credited(item, [*others, *(reply.replace("@", one_line) for reply in NON_ANSWERS)]) == []


@pytest.mark.parametrize("line", range(len(FURTHER)))
def test_further_replies(line):
    case = json.loads(FURTHER[line])
    assert credited(case["item"], case["right"] + case["others"]) == case["right"]


def test_the_shared_replies(shared_cases):
    rows = list(map(json.loads, (shared_cases / "replies.jsonl").read_text(encoding="utf-8").splitlines()))
    wanted = [row.pop("want") == "correct" for row in rows]
    entries = zip(grade(rows).items, wanted, strict=True)
    misread = [entry for entry, is_right in entries if (entry["outcome"] == "correct") != is_right]
    assert [(entry["task"], entry["prediction"]) for entry in misread] == []


@pytest.mark.parametrize(
    "piece", [" ", "\n", "a ", "क ", "(", "{", "|", "*", ":", ". ", "<", "a+", "ب ", "not "]
)
def test_a_model_that_repeats_itself_does_not_stall_the_grader(piece):
    start = time.process_time()
    rows = [item | {"prediction": f"x{piece * (19_000 // len(piece))}x"} for item, _, _ in CASES]
    assert "correct" not in [entry["outcome"] for entry in grade(rows).items]
    assert time.process_time() - start < 20
