"""Text in which a tag on every line says where it belongs, as in GRETIL's epics: `06,023.001a`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from saslm.files.markup.passage import Edition, Line, Passage, to_passage, unmarked_passages

# The verse's number, and then a letter or a number for the pada that opens the line. Prose has a capital, and
# a speaker has none. A passage that the editors rejected has a * or an @, and a number of its own.
_VERSE = r"\d[\d,.]{1,20}\d"
_PART = r"(?P<part>[a-zA-Z]?)(?:(?P<rejected>[*@][^\s_]{1,12})_\S{1,8})?"
_SIGLUM = r"[A-Za-z]{1,12}_"
_FORMS = (
    re.compile(rf"(?=[\d,.]{{5}})(?P<verse>{_VERSE}){_PART}\s+(?P<text>[^\t]+)"),
    re.compile(rf"(?P<verse>{_SIGLUM}{_VERSE})(?:[/-](?P<pada>\d)|{_PART})\s+(?P<text>[^\t]+)"),
    re.compile(rf"(?P<text>.{{1,2000}}?)\s{_SIGLUM}(?P<verse>{_VERSE}){_PART}(?: \[=[^\]]{{1,40}}\])?"),
)
_SAMPLE_LINES, _FEWEST_LINES = 1000, 4


def read_tagged(lines: Sequence[Line]) -> Edition | None:
    """The verses that the tags make of the lines, or None if most lines have no pada's tag.

    Lines with no tag are kept, as those of any plain text, but for comments that open with %.
    """
    written = [text for _, line in lines if (text := line.strip())]
    sample = written[:: len(written) // _SAMPLE_LINES + 1]
    form = next((form for form in _FORMS if _is_usual(form, sample)), None)
    if form is None:
        return None
    left_out: Counter[str] = Counter()
    tags: list[tuple[Line, re.Match[str] | None]] = []
    follows_tag = False
    for number, line in lines:
        if (text := line.strip()).startswith("%"):
            left_out["notes"] += 1
            continue
        tag = form.fullmatch(text)
        if text or not follows_tag:  # A blank line between two lines of one verse ends nothing.
            tags.append(((number, line), tag))
        follows_tag = tag is not None
    passages: list[Passage] = []
    for name, run in groupby(tags, lambda each: _passage_name(each[1])):
        own = list(run)
        if texts := [(number, " ".join(tag["text"].split())) for (number, _), tag in own if tag]:
            is_verse = any(tag and (_is_of_pada(tag) or tag["rejected"]) for _, tag in own)
            passages.append(to_passage("verse" if is_verse else "prose", texts, name))
        else:
            passages += unmarked_passages([line for line, _ in own], left_out)
    return Edition("tagged lines", passages, dict(left_out))


def _passage_name(tag: re.Match[str] | None) -> str | None:
    return tag["verse"] + (tag["rejected"] or "") if tag else None


def _is_of_pada(tag: re.Match[str]) -> bool:
    return bool(tag.groupdict().get("pada")) or (tag["part"] or "").islower()


def _is_usual(form: re.Pattern[str], sample: list[str]) -> bool:
    tags = list(filter(None, map(form.fullmatch, sample)))
    return sum(map(_is_of_pada, tags)) >= max(_FEWEST_LINES, len(tags) / 4) and 2 * len(tags) > len(sample)
