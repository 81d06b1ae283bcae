"""`grade` decides by the one rule: two-sided, against every cheat, corrected for all of a model's figures."""

import pytest

from saslm import grade
from saslm.stats.figure import decided, from_stored
from saslm.tasks.stored import by_model, read_grades

TASKS = ("cloze", "style", "agreement", "sanskrit-grammar", "urdu-grammar", "exact-match")


def rows(right, count, options=4, task="cloze", **more):
    """Each option is the answer as often as the others, and the first `right` rows have it."""
    names = ["one", "two", "three", "four"][:options]
    return [
        {
            "id": f"{task}-{n}",
            "task": task,
            "input": f"question {n}",
            "options": names,
            "answer": names[n % options],
            "prediction": names[(n + (n >= right)) % options],
            **more,
        }
        for n in range(count)
    ]


def verdicts(summary):
    return [figure.verdict for figure in decided(list(map(from_stored, summary["figures"])))]


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        (rows(1, 1), "cannot tell"),
        (rows(5, 5), "cannot tell"),
        (rows(0, 8), "cannot tell"),
        (rows(0, 40, options=2), "below"),
        (rows(30, 40), "beats"),
        (
            [{"task": "sandhi", "input": "yadyapi", "answer": "yadi api", "prediction": "yadi api"}] * 20,
            "cannot tell",
        ),
    ],
)
def test_the_verdict(given, verdict):
    summary = grade(given).summary
    [task] = summary["tasks"].values()
    assert (verdicts(summary), task["beats_baseline"]) == ([verdict], verdict == "beats")


def test_repeats_add_nothing_to_a_test():
    once, often = (grade(rows(12, 20) * times).summary["figures"][0] for times in (1, 10))
    assert (often["n"], often["cheats"]) == (200, once["cheats"])
    assert [cheat["name"] for cheat in once["cheats"]] == ["a random option", "always option A"]


def test_one_correction_covers_all_tasks():
    """It wins 13 items from "always option A" and loses 4, so McNemar's p is 0.049."""
    lucky = rows(17, 32)
    lucky[16]["prediction"], lucky[17]["prediction"] = "two", "two"
    alone = grade(lucky).summary
    assert alone["figures"][0]["cheats"][1]["p"] == pytest.approx(0.04904, abs=1e-5)
    assert verdicts(alone) == ["beats"]
    others = [row for task in TASKS[1:] for row in rows(8, 32, task=task)]
    assert verdicts(grade(lucky + others).summary) == ["cannot tell"] * 6


def test_each_model_has_its_figures():
    result = grade(rows(30, 40, model="big") + rows(10, 40, model="small"))
    assert [(each["model"], each["value"]) for each in result.summary["figures"]] == [
        ("big", 0.75),
        ("small", 0.25),
    ]
    assert read_grades(result).summary == result.summary
    assert [verdicts(read_grades(one).summary) for one in by_model(result)] == [["beats"], ["cannot tell"]]


def test_a_result_with_no_figures_is_held_against_its_baseline():
    result = grade(rows(30, 40))
    del result.summary["figures"]
    summary = read_grades(result).summary
    assert [(cheat["name"], cheat["value"]) for cheat in summary["figures"][0]["cheats"]] == [
        ("a random option", 0.25)
    ]
    assert verdicts(summary) == ["beats"]


def test_figures_that_disagree_with_their_task_are_not_believed():
    result = grade(rows(10, 40))
    result.summary["figures"] = grade(rows(40, 40)).summary["figures"]
    summary = read_grades(result).summary
    assert (summary["figures"][0]["value"], verdicts(summary)) == (0.25, ["cannot tell"])


def test_a_side_measure_is_a_detail_unless_it_is_all_that_a_task_has():
    compound = {
        "task": "compound",
        "input": "rājapuruṣaḥ",
        "answer": "rāja puruṣaḥ",
        "prediction": "rāja + puruṣaḥ",
    }
    translation = {"task": "translation", "input": "gaccha", "answer": "Go now.", "prediction": "Go away."}
    figures = grade([compound, translation]).summary["figures"]
    assert [(figure["measure"], figure["is_detail"]) for figure in figures] == [
        ("written_accuracy", False),
        ("boundary_f1", True),
        ("chrf", False),
        ("corpus_chrf", False),
    ]
