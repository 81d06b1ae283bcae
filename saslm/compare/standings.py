"""Each model's figure on each task beside its best cheat, in one shape for `score`, `grade` and `bpc`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, cast

from saslm.bpc.ranking import XZ_SHOWS_LITTLE, beats_only_xz
from saslm.bpc.stored import read_bpc
from saslm.cloze.records import Headline, Summary, Verdict
from saslm.cloze.stored import read_scores
from saslm.files.result import Result, digest
from saslm.stats.intervals import StoredEstimate
from saslm.tasks.registry import known_task, scoring_of
from saslm.tasks.summary import MeasureSummary, TaskSummary, read_grades

Kind = Literal["bits", "likelihood", "written"]

NGRAM = "n-gram"
NO_SIGNAL = "It has not been shown to rise with training in small base models."
LOSES_TEXT = "The tokenizer lost part of the text, so this figure is too low, and is not ranked."

_CHEATS = {"copy": "copying", "copy_other_rule": "copying", "ngram": NGRAM}


@dataclass(frozen=True)
class Standing:
    """`cheats` has the best one first. `verdict` is against that one, and None where there is none.

    `test` tells apart results of one task that are not on the same items or text.
    """

    model: str | None
    kind: Kind
    task: str
    measure: str
    estimate: StoredEstimate
    cheats: Mapping[str, float] = field(default_factory=dict)
    verdict: Verdict | None = None
    caveat: str = ""
    family: str | None = None
    label: str = ""
    test: str = ""
    lower_is_better: bool = False
    weak_cheat: bool = False  # beating it shows little

    @property
    def best_cheat(self) -> float | None:
        return next(iter(self.cheats.values()), None)


def standings(result: Result, *, recount: bool = True) -> list[Standing]:
    """Empty for any other command's result. Raises `ShapeError` for a result that cannot be read.

    A result that this release has just made, or whose hash it has checked, needs no `recount`.
    """
    if result.command == "score":
        summary = read_scores(result, scoring_of).summary if recount else cast(Summary, result.summary)
        return list(_likelihood(result, summary))
    reader = {"grade": _written, "bpc": _bits}.get(result.command)
    return list(reader(result)) if reader else []


def _likelihood(result: Result, summary: Summary) -> Iterator[Standing]:
    for headline in summary["headlines"]:
        task = known_task(headline["task"])
        if headline["family"] is None or (task and task.by_family):
            yield Standing(
                model=result.settings.get("model"),
                kind="likelihood",
                task=headline["task"],
                measure=headline["measure"],
                estimate=headline["estimate"],
                cheats=_cheats(headline, summary),
                verdict=None if headline["withheld"] else headline["verdict"],
                caveat=_with_reason(headline["withheld"], headline["caveat"]),
                family=headline["family"],
                label=headline["measure"].replace("_", " "),
                test=_test(result.items, headline["task"]),
            )


def _with_reason(withheld: str | None, caveat: str) -> str:
    return f"No verdict: {withheld}. {caveat}".strip() if withheld else caveat


def _cheats(headline: Headline, summary: Summary) -> dict[str, float]:
    """The best, and then those that do not depend on the model."""
    family, is_paired = headline["family"], headline["measure"] == "pair_score"
    group = summary["families"][family] if family else summary["tasks"][headline["task"]]
    others = group["pair_baselines"] if is_paired else group["baselines"]
    found = [
        (headline["baseline"], headline["baseline_value"]),
        *((name, others[name]["value"]) for name in ("copy", "ngram") if name in others),
        ("chance", headline["chance"]),
    ]
    cheats: dict[str, float] = {}
    for name, value in found:
        cheats.setdefault(_CHEATS.get(name, name.replace("_", " ")), value)
    return cheats


def _written(result: Result) -> Iterator[Standing]:
    """A task's accuracy, and those of its graded measures that move while the accuracy is still 0."""
    grades = read_grades(result)
    model = result.settings.get("model")
    for name, task in grades.summary["tasks"].items():
        figures: list[tuple[str, str, StoredEstimate, TaskSummary | MeasureSummary]] = [
            (measure, own["label"], own, own)
            for measure, own in task["measures"].items()
            if own["rises_with_training"] or not task["accuracy"]
        ]
        if task["accuracy"]:
            figures.insert(0, ("written_accuracy", "accuracy", task["accuracy"], task))
        for measure, label, estimate, own in figures:
            cheat, beats = own["baseline"], own["beats_baseline"]
            yield Standing(
                model=model if isinstance(model, str) else None,
                kind="written",
                task=name,
                measure=measure,
                estimate=estimate,
                cheats={cheat["name"]: cheat["accuracy"]} if cheat else {},
                verdict=None if beats is None else "beats" if beats else "not shown",
                caveat="" if own["rises_with_training"] else NO_SIGNAL,
                label=label,
                test=_test(grades.entries, name),
                lower_is_better=bool(own.get("lower_is_better")),
            )


def _bits(result: Result) -> Iterator[Standing]:
    found = read_bpc(result)
    if found.settings["use"] != "models":
        return
    verdicts: dict[str, Verdict] = {"won": "beats", "lost": "worse", "undecided": "not shown"}
    whole = found.summary["whole_lines"]
    for each in found.summary["standings"]:
        baselines = (whole if whole and each["on_whole_lines"] else found.summary)["baselines"]
        caveat = XZ_SHOWS_LITTLE if beats_only_xz(each) else ""
        if each["on_whole_lines"]:
            caveat = f"It is measured only on the lines that the tokenizer gives back whole. {caveat}".strip()
        yield Standing(
            model=each["name"],
            kind="bits",
            task="bpc",
            measure="bpc",
            estimate=each["estimate"],
            cheats={own["name"]: own["bpc"] for own in sorted(baselines, key=lambda own: own["bpc"])},
            verdict=verdicts.get(each["outcome"]),
            caveat=LOSES_TEXT if each["outcome"] == "unranked" and baselines else caveat,
            label="bits per character",
            test=found.settings.get("text", ""),
            lower_is_better=True,
            weak_cheat=each["baseline"] == "xz",
        )


def _test(entries: Sequence[Mapping[str, object]], task: str) -> str:
    return digest(sorted(str(entry.get("id")) for entry in entries if entry.get("task", task) == task))
