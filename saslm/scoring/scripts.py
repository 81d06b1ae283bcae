"""An item in the script that a model reads, and with the punctuation that it knows."""

import re
from collections.abc import Mapping
from dataclasses import replace
from os.path import commonprefix
from pathlib import Path

from saslm.files.bundled import FIXTURES
from saslm.items.item import ChoiceItem
from saslm.lm.tokenizer import TextTokenizer

_STOPS, _PAUSES = "।॥|.۔?؟", ",،;:"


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


def unknown_marks(tokenizer: TextTokenizer) -> dict[str, str]:
    """Each mark of punctuation that the tokenizer lacks, and what stands for it.

    A text with no dandas ends its lines instead. With nothing there, one option could be another's opening.
    """
    line_end = "\n" if tokenizer.represents("\n") and tokenizer.encode("\n") else ""
    return {
        mark: line_end if mark in _STOPS else "" for mark in tokenizer.lacking_characters([_STOPS + _PAUSES])
    }


def without_marks(item: ChoiceItem, marks: Mapping[str, str]) -> ChoiceItem:
    """One of saslm's own items without these marks, on which none turns. A user's item is left as it is."""
    if not marks or not ("set" in item.other_fields or Path(item.path).is_relative_to(FIXTURES)):
        return item
    pattern = re.compile(rf" *([{re.escape(''.join(marks))}])+(\s*)")

    def plain(text: str) -> str:
        return pattern.sub(lambda found: marks[found[1]] or found[2], text)

    options = tuple(map(plain, item.options))
    if len(set(options)) < len(options) or not all(map(str.strip, options)):
        return item
    return replace(item, context=plain(item.context).rstrip(), options=options, after=plain(item.after))
