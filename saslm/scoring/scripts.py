"""An item's Sanskrit in the script that a model reads."""

from dataclasses import replace
from os.path import commonprefix

from saslm.items.item import ChoiceItem


def in_model_scheme(item: ChoiceItem, model_scheme: str) -> ChoiceItem:
    """The item with its Sanskrit in the script that the model reads."""
    from saslm.text.schemes import detect_scheme, to_model_scheme

    text = " ".join([item.context, *item.options])
    scheme = item.scheme or (None if text.isascii() else detect_scheme(text))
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
