"""An item in the script that a model reads, and in the letters that it has."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os.path import commonprefix

from saslm.files.bundled import FIXTURES
from saslm.items.item import ChoiceItem
from saslm.lm.respelling import Respelling


def in_model_scheme(item: ChoiceItem, model_scheme: str) -> ChoiceItem:
    """The item with its Sanskrit in the script that the model reads. It must have been `with_schemes`."""
    from saslm.text.schemes import to_model_scheme

    scheme = item.scheme
    context = to_model_scheme(item.context, model_scheme, scheme)
    if context and not any(item.joins):
        # Inside a word the two sides shape each other: rām + asya is रामस्य, not राम् + अस्य.
        wholes = [to_model_scheme(item.context + option, model_scheme, scheme) for option in item.options]
        context = commonprefix([context, *(whole[:-1] for whole in wholes)])  # noqa: RUF071
        options = tuple(whole[len(context) :] for whole in wholes)
    elif {option.lower() for option in item.options} <= {"yes", "no", "true", "false"}:
        options = item.options
    else:
        options = tuple(to_model_scheme(option, model_scheme, scheme) for option in item.options)
    if len(set(options)) < len(options) or not all(options):
        raise item.error(f"two options are the same in {model_scheme}", "Check --scheme, or leave it out.")
    after = to_model_scheme(item.after, model_scheme, scheme) if item.after else ""
    return replace(item, context=context, options=options, after=after)


def with_schemes(items: Sequence[ChoiceItem]) -> list[ChoiceItem]:
    """The items, each with the scheme of its Sanskrit. One that has none keeps none."""
    from saslm.text.mixed import sanskrit_in

    found = sanskrit_in([(" ".join([item.context, *item.options]), item.scheme) for item in items])
    return [replace(item, scheme=its.scheme if its else None) for item, its in zip(items, found, strict=True)]


def respelt(item: ChoiceItem, respelling: Respelling) -> ChoiceItem:
    """One of saslm's own items in the letters that a tokenizer has. A user's item is left as it is."""
    if not ("set" in item.other_fields or item.path.startswith(str(FIXTURES))):
        return item
    spelt = partial(respelling, is_english=item.scheme is None)
    options, joins = tuple(map(spelt, item.options)), tuple(map(spelt, item.joins))
    if len(set(options)) < len(options) or not all(map(str.strip, options)):
        return item
    context = spelt(item.context)
    if (ending := context[len(context.rstrip()) :]) and context.strip():  # A closing danda became a line end.
        joins = (ending,) * len(joins)
    return replace(item, context=context.rstrip(), options=options, joins=joins, after=spelt(item.after))
