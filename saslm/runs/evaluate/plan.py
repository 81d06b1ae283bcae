"""What `evaluate` is asked to do. A manifest keeps it, so that it can be done again."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from saslm.bpc.scripts import paired_schemes
from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.shapes import ShapeError, converted
from saslm.lm.reading import LANGUAGES, Reading
from saslm.lm.spec import ModelSpec
from saslm.scoring.rules import check_rule
from saslm.version import VERSION

BITS = "bpc"  # as --task names it


@dataclass(frozen=True)
class Plan:
    """With no `items` or `texts`, the bundled ones of the `languages` stand in. `limit` is per task.

    `tasks` chooses among the tasks, and is empty for all. Without `written`, the model writes nothing.
    `languages`, `model_scheme` and `baseline_scheme` are as the user gave them. `readings` has, by role, what
    is used: it is filled in once that model is loaded.
    """

    model: ModelSpec
    baseline: ModelSpec | None = None
    items: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    train_corpus: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    limit: int | None = None
    rule: str | None = None
    seed: int = 0
    scheme: str | None = None
    model_scheme: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    batch_size: int | None = None
    tasks: tuple[str, ...] = ()
    written: bool = True
    lexicon: tuple[str, ...] = ()
    baseline_scheme: str | None = None
    readings: Mapping[str, Reading] = field(default_factory=dict)

    @property
    def files(self) -> list[str | Path]:
        """All that is read, and so must not be written over."""
        of_models = [file for spec in self.models.values() for file in spec.files()]
        return [*self.items, *self.texts, *self.train_corpus, *self.lexicon, *of_models]

    @property
    def models(self) -> dict[str, ModelSpec]:
        """Each model's spec, by role."""
        return {"model": self.model} | ({"baseline": self.baseline} if self.baseline else {})

    def reading(self, role: str = "model") -> Reading:
        """How this model is read. Until that is found, as the flags say and in every language."""
        scheme = self.model_scheme if role == "model" else self.baseline_scheme
        start = bool(self.models[role].add_start_token)
        return self.readings.get(role) or Reading(self.languages or LANGUAGES, scheme, start, bool(scheme))

    def of(self, role: str) -> "Plan":
        """The plan with the model of this role as its only one."""
        return replace(self, model=self.models[role], baseline=None, readings={"model": self.reading(role)})

    def as_settings(self) -> dict[str, Any]:
        """The plan for a result, with the languages, script and start token that are used."""
        reading = self.reading()
        used = {
            "languages": reading.languages,
            "model_scheme": reading.scheme,
            "add_start_token": reading.add_start_token,
        }
        settings: dict[str, Any] = json.loads(json.dumps(asdict(self) | used, default=str))
        return settings


def given_plan(model: ModelSpec, baseline: ModelSpec | None, given: Mapping[str, Any]) -> Plan:
    """The plan that the user's options ask for. `model_scheme` is one for both models, or one for each."""
    languages = tuple(map(str.lower, given.get("languages", ())))
    if unknown := set(languages).difference(LANGUAGES):
        raise InputError(f"unknown language {min(unknown)!r}", f"Use one of: {', '.join(LANGUAGES)}.")
    if too_low := [
        name for name in ("limit", "batch_size") if (size := given.get(name)) is not None and size < 1
    ]:
        raise InputError(f"{too_low[0]} is {given[too_low[0]]}", "Give at least 1.")
    schemes = paired_schemes(given.get("model_scheme"), 2 if baseline else 1)
    tidied = {
        "languages": languages,
        "model_scheme": schemes[0],
        "baseline_scheme": schemes[-1] if baseline else None,
        "tasks": tuple(name.strip() for names in given.get("tasks", ()) for name in names.split(",")),
        "rule": check_rule(rule) if (rule := given.get("rule")) else None,
    }
    return Plan(model, baseline, **{**given, **tidied})


def baseline_of(
    model: ModelSpec, checkpoint: str | None, tokenizer: str | None, arguments: Mapping[str, str]
) -> ModelSpec | None:
    """The baseline's spec, with those of the model's flags that can hold for both."""
    if not checkpoint:
        if tokenizer or arguments:
            raise InputError("--baseline-tokenizer and --baseline-arg need --baseline", "Name it.")
        return None
    shares_tokens = checkpoint == model.checkpoint or (tokenizer and tokenizer == model.tokenizer)
    return replace(
        model,
        checkpoint=checkpoint,
        tokenizer=tokenizer or (model.tokenizer if shares_tokens else None),
        revision=None,
        model_args=arguments,
        start_token=model.start_token if shares_tokens else None,
    )


def stored_plan(settings: Mapping[str, Any], path: AnyPath) -> Plan:
    """The plan in a manifest's settings. One that saslm could not have written is refused."""
    try:
        plan = converted(settings, Plan, "settings")
    except ShapeError as error:
        raise error.at(path) from None
    languages = {*plan.languages, *plan.reading().languages}
    if unknown := settings.keys() - plan.as_settings().keys() or languages.difference(LANGUAGES):
        cause = f"its settings name {min(unknown)!r}, which saslm {VERSION} does not know"
        raise InputError(cause, "Verify it with the release that made it.", path=path)
    return plan
