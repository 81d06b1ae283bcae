"""Which of two sentences did the author write?"""

from pathlib import Path

import click

from saslm.cloze.ontology import read_ontology
from saslm.scoring.measures import Scoring
from saslm.tasks.answers.choice import CHOICE_LIMIT, choice_cheats, choice_wording, grade_choice
from saslm.tasks.prose.build_style import KINDS, build_style
from saslm.tasks.prose.building import HELD_OUT, PROSE_OPTIONS, as_built, read_held_out
from saslm.tasks.prose.excerpts import MAX_SHARE
from saslm.tasks.task import Builder, BuildRequest, Built, Task

_LIMITS = {
    "continuation": "Pronouns and connectives settle some items, with no knowledge of the subject.",
    "exchange": "An exchange may leave the sense as it was, or spoil the grammar, which even "
    "a barely trained model notices.",
    "shuffle": "Every model tells a sentence from its shuffle, so `saslm score` calls these items saturated.",
}


def _build(
    request: BuildRequest,
    kind: str = KINDS[0],
    ontology: Path | None = None,
    max_share: float = MAX_SHARE,
    field: str | None = None,
) -> Built:
    families = read_ontology(ontology)
    corpus = read_held_out(request, field)
    made = build_style(
        corpus,
        families,
        kind=kind,
        seed=request.seed,
        max_share=max_share,
        limit=request.limit,
        progress=request.progress,
    )
    return as_built(request, corpus, made, [_LIMITS[kind]], {"kind": kind})


TASK = Task(
    name="style",
    language="english",
    scored_only=True,
    # By `sum` the more fluent sentence wins both items of a pair, so only `pmi` can see the passage.
    scoring=Scoring(
        rule="pmi",
        caveat="This task was not shown to rise with training in a model of a million parameters.",
    ),
    wording=choice_wording("Choose the sentence that the author wrote."),
    grade=grade_choice,
    cheats=choice_cheats,
    limits=(CHOICE_LIMIT,),
    builder=Builder(
        _build,
        writes_training_text=True,
        help="A real sentence against a false one of the same length.\n\n"
        "INPUT is text, Markdown, JSON Lines or PDF files, or folders of them.",
        options=(
            click.Option(
                ["--kind"],
                type=click.Choice(KINDS),
                default=KINDS[0],
                show_default=True,
                help="The false one: a sentence from elsewhere, the real one with two terms of a family "
                "exchanged, or a shuffle of its words.",
            ),
            *PROSE_OPTIONS,
        ),
        held_out=HELD_OUT,
    ),
)
