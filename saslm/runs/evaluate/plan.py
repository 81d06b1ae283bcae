"""What `evaluate` is asked to do. A manifest keeps it, so that it can be done again."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.shapes import ShapeError, converted
from saslm.lm.spec import ModelSpec
from saslm.version import VERSION

LANGUAGES = ("sanskrit", "urdu", "english")
BITS = "bpc"  # as --task names it


@dataclass(frozen=True)
class Plan:
    """With no `items` or `texts`, the bundled ones of the `languages` stand in. `limit` is per task.

    `tasks` chooses among the tasks, and is empty for all. Without `written`, the model writes nothing.
    """

    model: ModelSpec
    baseline: ModelSpec | None = None
    items: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    train_corpus: tuple[str, ...] = ()
    languages: tuple[str, ...] = LANGUAGES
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

    @property
    def files(self) -> list[str | Path]:
        """All that is read, and so must not be written over."""
        of_models = [file for spec in self.models.values() for file in spec.files()]
        return [*self.items, *self.texts, *self.train_corpus, *self.lexicon, *of_models]

    @property
    def models(self) -> dict[str, ModelSpec]:
        """Each model's spec, by role."""
        return {"model": self.model} | ({"baseline": self.baseline} if self.baseline else {})

    def as_settings(self) -> dict[str, Any]:
        return {
            key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()
        }


def stored_plan(settings: Mapping[str, Any], path: AnyPath) -> Plan:
    """The plan in a manifest's settings. One that saslm could not have written is refused."""
    try:
        plan = converted(settings, Plan, "settings")
    except ShapeError as error:
        raise error.at(path) from None
    if unknown := settings.keys() - asdict(plan).keys() or set(plan.languages).difference(LANGUAGES):
        cause = f"its settings name {min(unknown)!r}, which saslm {VERSION} does not know"
        raise InputError(cause, "Verify it with the release that made it.", path=path)
    return plan
