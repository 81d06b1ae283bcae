"""How is this word read in this sentence? Urdu script writes is and us alike."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import regex

from saslm.errors import InputError
from saslm.files.fields import as_list, is_blank
from saslm.items.item import Item
from saslm.stats.figure import Cheat
from saslm.stats.groups import grouped
from saslm.tasks.answers.reply import affirmed, find_answer, shorten, unquote, unreadable
from saslm.tasks.cheats import earning
from saslm.tasks.task import Builder, BuildRequest, Built, Grade, Task, Wording
from saslm.tasks.urdu.scoring import SCORING
from saslm.tasks.urdu.sources import FIELD_OPTION, Record, read_source
from saslm.text.urdu import normalise_urdu, strip_vowel_marks
from saslm.urdu.homographs import homographs, marked_reading, nearest_readings, plain_roman

FEWEST_WORDS, MOST_WORDS = 3, 60

_FEW_WORDS = 2
_ROMAN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}]*(?:[.;'’ʿ][\p{Latin}\p{M}]+)*")
_URDU_WORD = regex.compile(r"[\p{L}\p{M}]+")
_IZAFAT = re.compile(r"-(?:y?e|i)\b")
_GLOSS = re.compile(r"\([^()]*\)|,? (?:meaning|which means|that means|from)\b.*| [-–—] .*")
_QUOTED = re.compile(r"(?<!\w)[\"“‘'/]([^\s\"“”‘’'/]+?)[.,]?[\"”’'/](?!\w)")
_ANNOUNCED = re.compile(
    r"\b(?:(?:read|pronounced|said)(?: as)?|(?:reading|pronunciation|it|here) is"
    r"|(?:reading|pronunciation|roman(?: urdu)?):) (\S+?),?"
    r"(?: here| in this \w+)?$",
    re.I,
)
_TWO_ANSWERS = re.compile(r"\b(?:or|not|either|ya)\b|\w ?/ ?\w", re.I)


def grade(item: Item, prediction: Any) -> Grade:
    right, readings = _right_reading(item), _readings(item)
    spellings: dict[tuple[str, ...], str] = {}

    def meant(written: str) -> tuple[str, ...]:
        nearest = tuple(nearest_readings(written, readings))
        spellings.setdefault(nearest, written)
        return nearest

    nearest = find_answer(
        prediction,
        lambda text: meant(alone) if (alone := _alone(text, _word(item), readings)) else None,
        lambda statement: map(meant, _offered(statement, readings)),
    )
    if nearest is None:
        return unreadable(prediction, "one word in Roman letters")
    got = shorten(spellings[nearest])
    if len(nearest) > 1:
        return Grade("unscored", f"'{got}' could be {' or '.join(nearest)}")
    word = f"word='{_word(item)}' " if _word(item) else ""
    return Grade("correct" if nearest == (right,) else "wrong", f"{word}want='{right}' got='{got}'")


def _alone(text: str, word: str, readings: Sequence[str]) -> str | None:
    """A text that is one Roman word, or the word itself with a vowel mark as an Urdu reader would give it."""
    if strip_vowel_marks(marked := normalise_urdu(text)) == word:
        return marked_reading(marked, readings)
    bare = _GLOSS.sub("", _IZAFAT.sub("", text)).strip()
    words = _ROMAN_WORD.findall(bare or text)
    return words[0] if len(words) == 1 and affirmed(bare) == bare else None


def _offered(statement: str, readings: Sequence[str]) -> list[str]:
    """What a sentence offers as the reading. 'is' and 'us' are English too, so prose must mark them."""
    bare = affirmed(unquote(_GLOSS.sub("", _IZAFAT.sub("", statement))))
    if _TWO_ANSWERS.search(bare):
        return []
    if marked := _QUOTED.findall(bare) or _ANNOUNCED.findall(bare):
        return [word for each in marked for word in _ROMAN_WORD.findall(each)]
    # A word stands out too by its diacritics, or by being one of very few in Roman letters.
    words = _ROMAN_WORD.findall(bare) or _ROMAN_WORD.findall(affirmed(statement))
    return [
        word
        for word in words
        if (len(words) <= _FEW_WORDS or not word.isascii()) and nearest_readings(word, readings)
    ]


def _right_reading(item: Item) -> str:
    answer = item.row.get("reading") if item.answer is None else item.answer
    if not isinstance(answer, str) or not plain_roman(answer):
        raise InputError("the row has no reading in Roman letters", 'Add one, as in "answer": "us".')
    listed = _listed(item)
    nearest = nearest_readings(answer, listed) if len(listed) > 1 else []
    return nearest[0] if len(nearest) == 1 else answer.strip()


def _listed(item: Item) -> list[str]:
    """The readings that the row lists, or else those that the word is known to have."""
    listed = as_list(item.row.get("readings")) or item.options
    return [str(reading) for reading in listed or homographs().get(_word(item), ())]


def _readings(item: Item) -> list[str]:
    return list(dict.fromkeys([*_listed(item), _right_reading(item)]))


def _word(item: Item) -> str:
    return strip_vowel_marks(normalise_urdu(str(item.row.get("word") or ""))).strip()


def cheats(items: Sequence[Item]) -> list[Cheat]:
    """Each word's commonest reading. With one item for a word that is the answer itself, so it guesses."""
    credits: dict[int, float] = {}
    for same in grouped(items, lambda item: _word(item) or tuple(sorted(_readings(item)))).values():
        [(reading, _)] = Counter(map(_right_reading, same)).most_common(1)
        chance = 1 / max(2, len(_readings(same[0])))
        credits |= {id(item): _right_reading(item) == reading if len(same) > 1 else chance for item in same}
    return [earning("each word's commonest reading", (credits[id(item)] for item in items))]


def _question(item: Item) -> str:
    words, index = item.input.split(), str(item.row.get("index"))
    if index.isdecimal() and int(index) < len(words):
        words[int(index)] = f"[{words[int(index)]}]"
    choices = item.options or _listed(item)
    return f"{' '.join(words)}\nWord: {_word(item)}" + (f" ({' or '.join(choices)})" if choices else "")


@dataclass(frozen=True)
class Occurrence:
    record: Record
    index: int
    word: str
    reading: str
    readings: tuple[str, ...]
    label_source: str


def build(request: BuildRequest, field: Sequence[str] = ()) -> Built:
    source, random = read_source(request, field), Random(request.seed)
    found: dict[tuple[str, int], Occurrence] = {}
    for done, record in enumerate(source.records):
        request.progress(done, len(source.records))
        if not FEWEST_WORDS <= len(record.urdu.split()) <= MOST_WORDS:
            source.skipped[f"not a sentence of {FEWEST_WORDS} to {MOST_WORDS} words"] += 1
            continue
        occurrences = list(_labelled(record) if record.text("reading") else _inferred(record))
        source.skipped["no homograph with a label, a vowel mark or an aligned Roman word"] += not occurrences
        for each in occurrences:
            source.skipped["repeated"] += found.setdefault((record.urdu, each.index), each) is not each
    by_word = grouped(found.values(), lambda each: each.word).values()
    rounds = [one for same in by_word for one in _rounds(same, random)]
    source.skipped["left out so that a word's readings are equally common"] = len(found) - sum(
        map(len, rounds)
    )
    random.shuffle(rounds)
    rows: list[dict[str, Any]] = []
    for one in rounds:
        if request.limit is None or len(rows) + len(one) <= request.limit:
            options = random.sample([each.reading for each in one], len(one))
            rows += [_row(each, options) for each in one]
    random.shuffle(rows)
    return source.built(rows, facts={"spellings": len({row["word"] for row in rows})}, limits=_BUILD_LIMITS)


def _labelled(record: Record) -> Iterator[Occurrence]:
    words = ["".join(_URDU_WORD.findall(word)) for word in strip_vowel_marks(record.urdu).split()]
    word, index = strip_vowel_marks(normalise_urdu(record.text("word"))), record.text("index")
    places = [at for at, each in enumerate(words) if index in ("", str(at)) and word in ("", each)]
    if len(places) == 1:
        word = words[places[0]]
        choices = () if is_blank(record.fields.get("choices")) else as_list(record.fields["choices"])
        readings = tuple(map(str, choices)) or homographs().get(word, ())
        yield Occurrence(record, places[0], word, record.text("reading"), readings, "the row's label")


def _inferred(record: Record) -> Iterator[Occurrence]:
    marked = ["".join(_URDU_WORD.findall(word)) for word in record.urdu.split()]
    roman = _ROMAN_WORD.findall(_IZAFAT.sub("", record.text("roman")))
    for index, written in enumerate(marked):
        word = strip_vowel_marks(written)
        if not (readings := homographs().get(word)):
            continue
        if reading := marked_reading(written, readings):
            yield Occurrence(record, index, word, reading, readings, "a vowel mark")
        elif len(roman) == len(marked) and len(nearest := nearest_readings(roman[index], readings)) == 1:
            yield Occurrence(record, index, word, nearest[0], readings, "the Roman text")


def _rounds(same_word: Sequence[Occurrence], random: Random) -> list[tuple[Occurrence, ...]]:
    """Groups with one sentence for each reading. A reading so rare that it would cost items is left out."""
    shuffled = random.sample(same_word, len(same_word))
    groups = sorted(grouped(shuffled, lambda each: each.reading).values(), key=len, reverse=True)
    count = max(range(2, len(groups) + 1), key=lambda count: count * len(groups[count - 1]), default=0)
    return list(zip(*groups[:count], strict=False))


def _row(found: Occurrence, options: Sequence[str]) -> dict[str, Any]:
    words = strip_vowel_marks(found.record.urdu).split()
    return {
        "id": f"urdu-reading/{found.record.id}/{found.index}",
        "document": found.record.document,
        "input": " ".join(words),
        "word": found.word,
        "index": found.index,
        "answer": found.reading,
        "readings": list(dict.fromkeys([*found.readings, *sorted(options)])),
        "label_source": found.label_source,
        "context": f"{' '.join(words)}\n{' '.join(words[found.index : found.index + 2])}\nRoman Urdu:",
        "options": list(options),
    }


_BUILD_LIMITS = (
    "A reading taken from casual Roman Urdu can be wrong, since people write mein for both meñ and maiñ.",
    "For `saslm score` the options are Roman, which a model trained on Urdu script alone cannot know.",
)

TASK = Task(
    name="urdu-reading",
    language="urdu",
    scoring=SCORING,
    wording=Wording(
        instruction=lambda item: (
            "How is this word read in this Urdu sentence? Give the reading only, in Roman letters."
        ),
        question=_question,
        answer=_right_reading,
        closed=True,
        max_new_tokens=24,
        sanskrit_fields=(),
    ),
    grade=grade,
    cheats=cheats,
    rules="urdu-roman-2",
    limits=(
        "urdu-reading: any usual romanisation counts, and one that fits two readings (kia) is unscored. Some "
        "sentences allow either reading: is and us often differ only in what the writer had in mind.",
    ),
    builder=Builder(
        build,
        help="A word with two readings, in a sentence that settles which.\n\n"
        "INPUT is Urdu text with vowel marks on such words; or a table with 'urdu' and 'roman'; or "
        "a table with 'urdu', 'word' (or 'index', from 0) and 'reading'. Each word's readings are made "
        "equally common.",
        options=(FIELD_OPTION,),
    ),
)
