"""Flat metrics of a model in memory, for the logger of a training loop."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from saslm.comparison.figures import figures_of_files
from saslm.errors import InputError
from saslm.lm.load import wrap_model
from saslm.lm.reading import LANGUAGES
from saslm.lm.spec import ModelSpec
from saslm.progress import no_progress
from saslm.runs.evaluate.inputs import Inputs, read_inputs, with_bundled
from saslm.runs.evaluate.plan import Plan
from saslm.runs.evaluate.steps import measure_text, score_choices, why_no_bits


@dataclass(frozen=True)
class Benchmark:
    """What is read and worked out once, however often the model is measured."""

    plan: Plan
    inputs: Inputs

    def metrics(self, module: Any, tokenizer: Any) -> dict[str, float]:
        plan, inputs = self.plan, self.inputs
        model = wrap_model(
            module, tokenizer, start_token=plan.model.start_token, add_start_token=plan.model.add_start_token
        )
        results = {"score": score_choices(plan, inputs, model, no_progress)} if inputs.choices else {}
        for name in inputs.texts:
            if not why_no_bits(plan, inputs, model, name):
                results[name] = measure_text(plan, inputs, model, name, no_progress)
        flat: dict[str, float] = {}
        for figure in figures_of_files(results):
            measure, stored, cheat = figure.measure.name, figure.estimate.as_dict(), figure.best_cheat
            # `bpc` and `bpc-urdu` name their measure already.
            parts = [
                figure.task,
                figure.family,
                None if figure.task.partition("-")[0] == measure else measure,
            ]
            key = "/".join(filter(None, parts))
            flat[key] = figure.value
            beside = {"low": stored["low"], "high": stored["high"], "cheat": cheat.value if cheat else None}
            if not figure.family:
                flat |= {f"{key}_{part}": value for part, value in beside.items() if value is not None}
        return flat


def benchmark(
    *,
    items: Any = (),
    texts: Any = (),
    language: str | None = None,
    tasks: str | Iterable[str] = (),
    train_corpus: Any = (),
    limit: int | None = None,
    start_token: str | None = None,
    add_start_token: bool = False,
    model_scheme: str | None = None,
    batch_size: int | None = None,
) -> Benchmark:
    if language not in (None, *LANGUAGES):
        raise InputError(f"unknown language {language!r}", f"Use one of: {', '.join(LANGUAGES)}.")
    sources = _listed(items)
    plan = Plan(
        ModelSpec("", start_token=start_token, add_start_token=add_start_token),
        # A list of dicts is one source.
        items=sources if all(map(_is_path, sources)) else (sources,),
        texts=_listed(texts),
        train_corpus=_listed(train_corpus),
        languages=(language,) if language else LANGUAGES,
        tasks=_listed(tasks),
        written=False,
        limit=limit,
        model_scheme=model_scheme,
        batch_size=batch_size,
    )
    return Benchmark(plan, with_bundled(plan, read_inputs(plan)))


def metrics(model: Any, tokenizer: Any, **options: Any) -> dict[str, float]:
    """The likelihood tasks and bits per character of a model in memory, as `{name: number}`.

    The options are `items`, `texts`, `language`, `tasks`, `train_corpus`, `limit`, `start_token`,
    `add_start_token`, `model_scheme` and `batch_size`, and mean what `saslm sweep`'s flags do.
    """
    return benchmark(**options).metrics(model, tokenizer)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _listed(given: Any) -> tuple[Any, ...]:
    return (given,) if _is_path(given) else tuple(given or ())
