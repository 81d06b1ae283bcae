"""What `evaluate` is asked to do. A manifest keeps it, so that it can be done again."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.shapes import ShapeError, converted
from saslm.lm.reading import LANGUAGES, Reading
from saslm.lm.spec import ModelSpec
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
