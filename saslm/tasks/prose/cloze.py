"""Which option goes on from the passage? Also the task of any row that has options and names no task."""

from dataclasses import replace
from pathlib import Path

import click

from saslm.cloze.ontology import read_ontology
from saslm.cloze.pair_score import BY_PAIRS
from saslm.lm.spec import ModelSpec
from saslm.tasks.answers.choice import CHOICE_LIMIT, choice_cheats, choice_wording, grade_choice
from saslm.tasks.prose.build_cloze import build_cloze
from saslm.tasks.prose.building import HELD_OUT, PROSE_OPTIONS, as_built, read_held_out
from saslm.tasks.prose.excerpts import MAX_SHARE
from saslm.tasks.task import Builder, BuildRequest, Built, Task

_UNBALANCED = (
    "The answers are not balanced, so a model can score well by knowing only which terms are common."
)


def _build(
    request: BuildRequest,
    ontology: Path | None = None,
    max_share: float = MAX_SHARE,
    field: str | None = None,
    balance: bool = True,
    calibrate: str | None = None,
    tokenizer: str | None = None,
    device: str = "auto",
) -> Built:
    families = read_ontology(ontology)
    corpus = read_held_out(request, field)
    made = build_cloze(
        corpus,
        families,
        seed=request.seed,
        max_share=max_share,
        limit=request.limit,
        balance=balance,
        progress=request.progress,
    )
    built = as_built(request, corpus, made, [] if balance else [_UNBALANCED], {})
    if calibrate is None or not built.rows:
        return built
    return _calibrated(built, ModelSpec(str(calibrate), tokenizer, device=device), request)


def _calibrated(built: Built, spec: ModelSpec, request: BuildRequest) -> Built:
    from saslm.lm.load import load_model
    from saslm.tasks.prose.calibrate import UNFAIR, calibrate

    model = load_model(spec)
    rows = calibrate(built.rows, model, request.progress)
    facts = {
        "calibrated_with": model.name,
        "mean_difficulty": sum(row["difficulty"] for row in rows) / len(rows),
        "decided_by_the_last_words": sum(row["last_words_decide"] for row in rows),
    }
    return replace(
        built, rows=rows, facts={**built.facts, **facts}, limits=[UNFAIR.format(model.name), *built.limits]
    )


TASK = Task(
    name="cloze",
    language="english",
    scored_only=True,
    scoring=BY_PAIRS,
    wording=choice_wording("Choose the option that fits best."),
    grade=grade_choice,
    cheats=choice_cheats,
    limits=(CHOICE_LIMIT,),
    builder=Builder(
        _build,
        writes_training_text=True,
        help="A passage, the term that comes next, and others of its family.\n\n"
        "INPUT is text, Markdown, JSON Lines or PDF files, or folders of them.",
        options=(
            *PROSE_OPTIONS,
            click.Option(
                ["--balance/--no-balance"],
                default=True,
                help="Make each option right as often as the others beside it.  [default: on]",
            ),
            click.Option(
                ["--calibrate"],
                metavar="CHECKPOINT",
                help="Record each item's difficulty for this model, and whether its last words decide it.",
            ),
            click.Option(["--tokenizer"], metavar="NAME", help="A separate tokenizer for --calibrate."),
            click.Option(["--device"], default="auto", help="For --calibrate: cpu, cuda, cuda:N or mps."),
        ),
        held_out=HELD_OUT,
    ),
)
