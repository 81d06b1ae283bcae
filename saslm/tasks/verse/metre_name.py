"""Name the metre of a verse, in any spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Any

from saslm.errors import InputError
from saslm.items.item import Item
from saslm.metre import vedic
from saslm.metre.catalogue import catalogue, find_metre
from saslm.metre.fit import Rules
from saslm.metre.identify import check
from saslm.metre.scan import Scan
from saslm.metre.weights import marked_weights
from saslm.scoring.measures import Scoring
from saslm.stats.figure import Cheat
from saslm.stats.groups import grouped
from saslm.tasks.answers.reply import (
    affirmed,
    as_text,
    find_answer,
    shorten,
    unreadable,
    unwrap,
    without_glosses,
)
from saslm.tasks.cheats import earning
from saslm.tasks.task import Builder, BuildRequest, Built, Grade, Task, Wording, set_apart
from saslm.tasks.verse import scansion
from saslm.tasks.verse.names import WIDER_NAMES, name_options
from saslm.tasks.verse.source import INPUT_HELP, VERSE_OPTIONS, SoundVerse, evenly, read_sound_verses

NO_METRE = "none"

_MOST_WORDS = 200
_SHORTEST_RARE_NAME = 7  # In a sentence, a shorter one (matta, kanya, sri) is likelier an ordinary word.
_SAYS_NONE = re.compile(
    r"(?:it is |this is )?(?:none|null|prose|no met(?:re|er)|not (?:a )?verse|गद्यम्)$", re.I
)
_WORD = re.compile(r"[^\s.,;:!?()\[\]\"“”‘’'/।॥|]+")
_IN_THE_METRE = re.compile("(?<=...)-?(?:वृत्त|च्?छन्द|छन्द|vṛtt|chand)\\S{1,4}$")  # शिखरिणीवृत्ते
# Sloka is also the word for any verse. It names the metre only where the sentence says so.
_SLOKA = r"(?:[sś]h?lok\w*|श्लोक\S*)"
_SLOKA_AS_METRE = re.compile(
    rf"\b(?:is|in)(?: an?)? {_SLOKA}(?=\W*$|,)|: {_SLOKA}|{_SLOKA} (?:met|chh?and|छन्द|छंद)", re.I
)


def grade(item: Item, prediction: Any) -> Grade:
    given = _given_names(item)
    scan = scansion.scan_input(item, None) if item.input.strip() or not given else None
    if scan and (apart := _not_checkable(item, given, scan)):
        return apart
    found = None if scan is None else scan.metre or NO_METRE
    truth = given[0] if given else str(found)
    right = {name for metre in given or [truth] for name in _names_for(metre)}
    if scan and scan.metre and scan.valid:
        right |= _names_for(scan.metre)
    said = read_name(prediction) or (plain if (plain := _plain(unwrap(prediction))) in given else None)
    facts = {"truth": truth, **(scansion.scan_facts(scan) if scan and said not in right else {})}
    if said is None:
        return Grade("unscored", unreadable(prediction, "one metre").detail, facts=facts)
    detail = f"want='{shorten(truth)}' got='{shorten(said)}'"
    return Grade("correct" if said in right else "wrong", detail, facts=facts)


def read_name(prediction: Any) -> str | None:
    """The one metre that a reply names, as the catalogue spells it."""
    return find_answer(prediction, _exactly, _mentioned)


def _exactly(text: str) -> str | None:
    if _SAYS_NONE.match(text):
        return NO_METRE
    return None if "\n" in text else _find(text)


def _find(name: str) -> str | None:
    """The metre of this name, even as Hindi spells it, less an a (Shardul) or with one more (अनुष्टुप)."""
    spellings = dict.fromkeys((name, name.replace(" ", "a"), name if name.isascii() else f"{name}्"))
    return next(filter(None, map(find_metre, spellings)), None) or vedic.find_metre(name)


def _mentioned(statement: str) -> set[str]:
    text = affirmed(statement)
    if not _SLOKA_AS_METRE.search(text):
        text = re.sub(_SLOKA, "", text, flags=re.I)
    names = _named_in(without_glosses(text)) or _named_in(text)
    # "An upajati of indravajra and upendravajra" is one answer.
    return names - {name for name in names if scansion.MIXTURES.get(name) in names and " or " not in text}


def _named_in(text: str) -> set[str]:
    words = _WORD.findall(text)[:_MOST_WORDS]
    names, at = set(), 0
    while at < len(words):
        # A long name is often written as two words.
        parted = at + 1 < len(words) and _name_in_prose(words[at] + words[at + 1])
        names.add(parted or _name_in_prose(words[at]))
        at += 2 if parted else 1
    return {name for name in names if name}


@lru_cache(maxsize=1 << 14)
def _name_in_prose(word: str) -> str | None:
    name = (_find(word) or _find(_IN_THE_METRE.sub("", word))) if len(word) > 3 else None
    return (
        name if name and (name in scansion.well_known_metres() or len(name) >= _SHORTEST_RARE_NAME) else None
    )


def _given_names(item: Item) -> list[str]:
    """The names in the row's `answer`, or else its `metre`. One that the catalogue lacks stays as written."""
    answer = item.row.get("metre") if item.answer is None else item.answer
    if answer is None:
        return []
    texts = [as_text(name).strip() for name in (answer if isinstance(answer, list) else [answer])]
    return [
        NO_METRE if _SAYS_NONE.match(text) else find_metre(text) or vedic.find_metre(text) or _plain(text)
        for text in texts
        if text
    ]


def _plain(name: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name.lower()))


@lru_cache(maxsize=1024)
def _names_for(name: str) -> frozenset[str]:
    """The names that are right for a verse in this metre. Some metres differ only in their caesura."""
    notation = catalogue()[name].notation if name in catalogue() else ()
    twins = (other.name for other in catalogue().values() if notation and other.notation == notation)
    return frozenset((name, *twins, *WIDER_NAMES.get(name, ())))


def _not_checkable(item: Item, given: Sequence[str], scan: Scan) -> Grade | None:
    """The verdict on a row whose metre is not known, or is not the one that its answer names."""
    if scan.reason:
        return set_apart("unmarked length", scansion.UNMARKED)
    if not given and scan.metre and not scan.valid:
        detail = f"the row has no answer, and its verse is not valid: {scan.metre} is only the nearest metre"
        return set_apart("no answer", detail, facts=scansion.scan_facts(scan))
    if not given or any(_may_be_in(name, item, scan) for name in given):
        return None
    found = f"{'is' if scan.valid else 'is nearest to'} {scan.metre}" if scan.metre else "has no metre"
    detail = f"the answer is {shorten(given[0])}, but the verse {found}"
    return set_apart("contradicts rules", detail, facts=scansion.scan_facts(scan))


def _may_be_in(name: str, item: Item, scan: Scan) -> bool:
    """Whether the rules allow the name. A faulty verse may have any that explains it better than prose."""
    if name in _names_for(scan.metre or NO_METRE):
        return True
    if name not in catalogue() and name not in vedic.METRES:
        return not scan.valid
    if scansion.scan_input(item, name).valid:
        return True
    if scan.valid or not scan.padas:
        return False
    if name not in catalogue():
        return vedic.judge(scan.slp1, None, strict=False).metre == name
    return check(marked_weights([scan.slp1])[0], name, Rules()).evidence_bits > 0


def _truth(item: Item) -> str:
    given = _given_names(item)
    return given[0] if given else scansion.scan_input(item, None).metre or NO_METRE


def cheats(items: Sequence[Item]) -> list[Cheat]:
    """Always giving the name that is right for most verses."""
    truths = list(map(_truth, items))
    names = {truth: sorted(_names_for(truth)) for truth in set(truths)}
    [(name, _)] = Counter(name for truth in truths for name in names[truth]).most_common(1)
    return [earning(f"always {name}", (name in names[truth] for truth in truths))]


def build(request: BuildRequest, metre: Sequence[str] = (), field: Sequence[str] = ()) -> Built:
    verses, random = read_sound_verses(request, metre, field), Random(request.seed)
    by_metre = {
        name: evenly(same, random) for name, same in grouped(verses.sound, lambda verse: verse.metre).items()
    }
    if len(by_metre) == 1:
        raise InputError(
            f"every sound verse is in {verses.sound[0].metre}, so naming the metre would test nothing",
            "Add verses in other metres.",
        )
    chosen = _balanced(sorted(by_metre.values(), key=lambda same: (-len(same), same[0].metre)), request.limit)
    spare = sum(len(by_metre[name]) for name in {verse.metre for verse in chosen}) - len(chosen)
    verses.skipped["its metre has its share of the items already"] += spare
    verses.skipped["its metre has too few verses for an equal share"] += (
        len(verses.sound) - len(chosen) - spare
    )
    random.shuffle(chosen)
    options, shortcuts = name_options(chosen, random)
    rows = [
        {**verse.fields("metre-name"), "input": verse.written(), "answer": verse.metre, **fields}
        for verse, fields in zip(chosen, options, strict=True)
    ]
    return Built(rows, verses.files, verses.split, verses.skipped, cheats=shortcuts, limits=[_OPTIONS_LIMIT])


def _balanced(commonest_first: Sequence[Sequence[SoundVerse]], limit: int | None) -> list[SoundVerse]:
    """As many verses of each metre. One stray verse in a rare metre must not cut every share to one."""

    def share(metres: int) -> int:
        available = len(commonest_first[metres - 1])
        return min(available, -(-limit // metres)) if limit else available

    def worth(metres: int) -> int:
        return min(share(metres) * metres, limit or share(metres) * metres) * metres

    metres = max(range(2, min(len(commonest_first), limit or len(commonest_first)) + 1), key=worth, default=0)
    turns = range(share(metres)) if metres else ()
    return [same[turn] for turn in turns for same in commonest_first[:metres]][:limit]


_OPTIONS_LIMIT = (
    "A verse's length alone narrows its metre to one or two, so this task is easier than scanning. "
    "`saslm score` ranks up to four names, in Sanskrit."
)

TASK = Task(
    name="metre-name",
    language="sanskrit",
    wording=Wording(
        instruction=lambda item: "Name the metre of this Sanskrit verse. Give the name only.",
        answer=_truth,
        closed=True,
        max_new_tokens=48,
        sanskrit_fields=("input",),
    ),
    grade=grade,
    cheats=cheats,
    rules=scansion.RULE_SET,
    scoring=Scoring(
        rule="pmi",
        caveat="This task did not rise with training in small models, whose text does not name its metres.",
    ),
    limits=(
        scansion.LIMITS[0],
        "metre-name: the name of a mixture or a class (upajati for indravajra) counts as right. A name that "
        "the catalogue lacks is unscored.",
    ),
    builder=Builder(
        build,
        help=f"Verses whose metre is to be named, as many of each.\n\n{INPUT_HELP}",
        options=VERSE_OPTIONS,
    ),
)
