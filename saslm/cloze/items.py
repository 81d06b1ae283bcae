"""Choice items as `score` wants them: with a family from the ontology."""

from collections.abc import Mapping
from dataclasses import replace

from saslm.cloze.ontology import Ontology, families_by_term, read_ontology
from saslm.files.bundled import starter_path
from saslm.files.rows import RowSource
from saslm.items.item import ChoiceItem
from saslm.items.reader import read_choices

STARTER_TASKS = ("cloze", "style")


def read_choice_items(
    source: RowSource | None = None,
    *,
    fields: Mapping[str, str] | None = None,
    ontology: Ontology | None = None,
    scheme: str | None = None,
) -> list[ChoiceItem]:
    """Every item of a file or of mappings in memory, checked. With no source, the starter set.

    `fields` maps a field to its name in this file. The `ontology` gives a family to rows that name none.
    """
    family_of = families_by_term(ontology or read_ontology())
    sources = [starter_path(task) for task in STARTER_TASKS] if source is None else [source]
    items = [item for each in sources for item in read_choices(each, fields=fields, scheme=scheme)]
    return [item if item.family else replace(item, family=_family(item, family_of)) for item in items]


def _family(item: ChoiceItem, family_of: Mapping[str, str]) -> str | None:
    families = {family_of.get(option) for option in item.options}
    return families.pop() if len(families) == 1 else None
