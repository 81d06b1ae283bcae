"""Text in which a tag on every line says where it belongs, as in GRETIL's epics: `06,023.001a`."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from saslm.files.markup.passage import Edition, Line, to_passage

# The verse's number, and then a letter for the pada that opens the line. Prose has a capital, a speaker has
# none, and a line that the editors rejected has a * or an @.
_PLACE = r"(?P<verse>\d[\d,.]{3,20}\d)(?P<part>[a-zA-Z]?)(?P<rejected>[*@]\S{1,20})?"
_FORMS = (
    re.compile(rf"{_PLACE}\s+(?P<text>[^\t]*)"),
    re.compile(rf"(?P<text>.{{0,2000}}?)\s[A-Za-z]{{1,12}}_{_PLACE}(?: \[=[^\]]{{1,40}}\])?"),
)
_SAMPLE_LINES, _FEWEST_LINES = 1000, 4


def read_tagged(lines: Iterable[Line]) -> Edition | None:
    """The verses that the tags make of the lines, or None if most lines have no pada's tag."""
    written = [(number, text) for number, line in lines if (text := line.strip())]
    sample = [text for _, text in written[:: len(written) // _SAMPLE_LINES + 1]]
    form = next((form for form in _FORMS if _is_usual(form, sample)), None)
    if form is None:
        return None
    tags = [(number, form.fullmatch(text)) for number, text in written]
    left_out = Counter("variants" if tag else "notes" for _, tag in tags if not tag or tag["rejected"])
    kept = [(number, tag) for number, tag in tags if tag and not tag["rejected"] and tag["text"].strip()]
    passages = []
    for verse, run in groupby(kept, lambda line: line[1]["verse"]):
        own = list(run)
        is_verse = any(tag["part"].islower() for _, tag in own)
        texts = [(number, " ".join(tag["text"].split())) for number, tag in own]
        passages.append(to_passage("verse" if is_verse else "prose", texts, verse))
    return Edition("tagged lines", passages, dict(left_out))


def _is_usual(form: re.Pattern[str], sample: list[str]) -> bool:
    tags = list(filter(None, map(form.fullmatch, sample)))
    of_padas = sum(tag["part"].islower() for tag in tags)
    return of_padas >= max(_FEWEST_LINES, len(tags) / 4) and 2 * len(tags) > len(sample)
