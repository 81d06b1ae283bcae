"""Finding the Sanskrit or Urdu among a reply's talk: a word or its parts, a verse, a line of Urdu."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any

import regex
from rapidfuzz.distance import Levenshtein

from saslm.tasks.answers import phrases
from saslm.tasks.answers.reply import affirmed, not_retracted, statements, unquote, unwrap, without_glosses
from saslm.text.brahmic import TAMIL_SIGN
from saslm.text.sanskrit import comparison_key
from saslm.text.urdu import has_urdu, same_urdu

MOST_PHRASE_WORDS, MOST_LABEL_WORDS = 20, 7
# A split or a join keeps about this share of the question's letters, at the least.
SHARED_LETTERS = 0.6
PADA_SYLLABLES = 8

_NATIVE_LETTERS = "\u0600-\u06ff\u0900-\u0dff\ua8e0-\ua8ff\ufb50-\ufdff\ufe70-\ufefc"
_NATIVE = regex.compile(f"[{_NATIVE_LETTERS}]")
_NATIVE_RUN = regex.compile(
    f"[{_NATIVE_LETTERS}]"
    f"(?:[{_NATIVE_LETTERS}\u1cd0-\u1cff\u200b-\u200d\u00a0\u00ad \t+,'’|·‐‑–—-]|{TAMIL_SIGN})*"
)
_LATIN_WORD = regex.compile(r"\p{Latin}{2}")
_LETTER = regex.compile(r"\p{L}")
_VOWEL = regex.compile("[aAiIuUfFxXeEoO]")
_QUOTE_MARKS = regex.compile(r"[\"“”«»\[\]]")
_QUOTED = regex.compile(r"[\"“”«]([^\"“”«»]+)[\"“”»]")
_COLON_AS_VISARGA = regex.compile("(?<=[\u0904-\u0939\u093e-\u094c]):")
_LEAD_IN = regex.compile(r"(.*)(?::|\b(?:is|are|as|into|gives|becomes|be)(?= ))\s")
_LIST_MARK = regex.compile(r"^\s*(?:[-•]|\(?[1-9a-d][.)])\s+")
_FIRST_LIST_MARK = regex.compile(r"^\s*(?:[-•]|[12][.)])\s+")
_LATIN_THEN_DASH = regex.compile(r"^([A-Za-z ]+) [-–—](?= )")
_BRACKETS = regex.compile(r"\([^()]*\)")

_AND = regex.compile(r" (?:and|plus|और) ")
_QUOTES_BETWEEN_PARTS = regex.compile(r"['’](,| and| [+]) ['‘]")
_LISTED_WORD = regex.compile(r"[ \t]{0,8}(?:[-•]|[1-9][.)]) +([^\s+:=-]+(?::$)?)(?: *[-–—=:]? [^+]*)?")
_BETWEEN_ANSWERS = regex.compile(r"(?<![+]) (?:or|या|अथवा) (?![+])|[=→⇒/;()]|->|(?<=[+][^+]{1,40}) [-–—] ")
_PART_SEPARATORS = regex.compile(r"[\s+,·|।॥‐‑–—-]+")
_ONLY_PARTS = regex.compile(r"[\w +']+")
_CHAIN = regex.compile(r"[^\s+]+(?:\s*\+\s*[^\s+]+)*")  # a word, or words with + between them


Parts = tuple[Hashable, ...]


@dataclass(frozen=True)
class _Question:
    """What was asked. An answer that splits or joins it has nearly the same letters."""

    text: str
    key: Callable[[str], Hashable]

    def parts(self, span: str) -> Parts:
        return tuple(map(self.key, split_parts(span)))

    def letters(self, span: str) -> str:
        return "".join(map(str, self.parts(span)))

    def is_repeated_by(self, span: str) -> bool:
        return self.parts(span) == self.parts(self.text)

    def resembles(self, span: str) -> bool:
        pair = self.letters(span), self.letters(self.text)
        return Levenshtein.normalized_similarity(*pair, weights=(1, 1, 2)) >= SHARED_LETTERS

    def is_all_of(self, text: str) -> bool:
        """Whether a text has the question's letters and no more, though its words be those of talk (या)."""
        if not _ONLY_PARTS.fullmatch(text) or phrases.DENIAL.search(text) or phrases.HINDI.search(text):
            return False
        extra = len(self.letters(text)) - len(self.letters(self.text))
        return extra < len(split_parts(text)) and self.resembles(text)


def split_parts(text: str) -> list[str]:
    """The parts of "a + b", "a-b", "a, b" or "a b"."""
    parts = (unquote(part) for part in _PART_SEPARATORS.split(text))
    return [part for part in parts if _LETTER.search(part)]


def read_span(prediction: Any, key: Callable[[str], Hashable] = str, question: str = "") -> str | None:
    """The one short answer in a reply; None if it has none, or two that differ.

    `key` gives each part the form in which spellings are compared. A repeat of the `question` is not a second
    answer ("विद्यार्थी = विद्या + अर्थी"), and nor is a phrase that has few of its letters.
    """
    text, asked = unwrap(prediction), _Question(question, key)
    if asked.is_all_of(text):
        return text
    found: dict[Parts, str] = {}
    for statement in statements(_lists_joined(text)):
        for span in _spans(affirmed(statement), asked):
            found.setdefault(asked.parts(span), span)
    # Each test keeps the likelier spans, unless none passes it.
    tests: tuple[Callable[[str], object], ...] = (
        lambda span: not asked.is_repeated_by(span),
        asked.resembles,
        lambda span: not _is_piece_of_another(asked.parts(span), found),
        _NATIVE.search,
    )
    for test in tests:
        found = {parts: span for parts, span in found.items() if test(span)} or found
    return found.popitem()[1] if len(found) == 1 else None


def read_parts(prediction: Any, key: Callable[[str], Hashable] = str, question: str = "") -> list[str] | None:
    """The parts in a reply, which may be a JSON list. See `read_span`."""
    span = read_span(prediction, key, question)
    return split_parts(span) if span else None


def _is_piece_of_another(parts: Parts, others: Iterable[Parts]) -> bool:
    own = set(parts)
    return any(own < set(other) for other in others)


def _lists_joined(text: str) -> str:
    """A list with one word to a line, and perhaps its meaning, as the parts of one answer."""
    lines = []
    for is_listed, group in groupby(text.split("\n"), lambda line: bool(_LISTED_WORD.fullmatch(line))):
        own = list(group)
        if is_listed and len(own) > 1:
            lines.append(" + ".join(_LISTED_WORD.sub(r"\1", line) for line in own))
        else:
            lines += [_LIST_MARK.sub("", line) for line in own]
    return "\n".join(lines)


def _spans(statement: str, asked: _Question) -> Iterator[str]:
    """Each stretch of Sanskrit in a statement."""
    text = _QUOTES_BETWEEN_PARTS.sub(r"\1 ", without_glosses(statement))
    text = _AND.sub(" + ", _QUOTE_MARKS.sub("", text))
    text = text.replace(f"{asked.text}: ", f"{asked.text} = ") if asked.text else text
    for piece in _BETWEEN_ANSWERS.split(_with_visarga(text))[:MOST_PHRASE_WORDS]:
        is_in_talk = bool(phrases.ENGLISH.search(piece) or phrases.HINDI.search(piece))
        native = [run for stretch in _NATIVE_RUN.findall(piece) for run in phrases.HINDI.split(stretch)]
        for run in (native or _roman_runs(piece, asked))[:MOST_PHRASE_WORDS]:
            if _LETTER.search(phrase := unquote(run.strip(" \t+,-.।"))):
                yield from _narrowed(phrase, is_in_talk, asked)


def _roman_runs(piece: str, asked: _Question) -> list[str]:
    """Plain letters among English are more English, unless they have a + or resemble the question."""
    text = _without_lead_in(piece)
    runs: list[str] = [] if _is_heading(text) else phrases.ENGLISH.split(text)
    if not phrases.ENGLISH.search(piece if asked.text else text):
        return runs
    return [
        run
        for run in runs
        if not run.isascii() or "+" in run or (asked.text and any(map(asked.resembles, (run, *run.split()))))
    ]


def _narrowed(phrase: str, is_in_talk: bool, asked: _Question) -> list[str]:
    """The run of a phrase's words that is nearest to the question's letters, leaving aside a repeat of it."""
    chains: list[str] = _CHAIN.findall(phrase)
    if not asked.text or not 1 < len(chains) <= MOST_PHRASE_WORDS:
        return [phrase]
    wanted, letters = asked.letters(asked.text), list(map(asked.letters, chains))
    repeats = list(map(asked.is_repeated_by, chains))
    runs = [
        slice(*ends) for ends in combinations(range(len(chains) + 1), 2) if not any(repeats[slice(*ends)])
    ]
    if not runs:
        return [phrase]
    # Sandhi takes letters out of a split, so a letter too many costs less than one too few.
    best = min(runs, key=lambda run: Levenshtein.distance(wanted, "".join(letters[run]), weights=(1, 3, 4)))
    rest = [*chains[: best.start], *chains[best.stop :]]
    # With no talk about, a word too many is a part of the answer.
    if not (is_in_talk or any(repeats) or any(map(phrases.SANSKRIT_TALK.fullmatch, rest))):
        return [phrase]
    others = [chain for chain in rest if "+" in chain]
    return [unquote(span.strip(",")) for span in (" ".join(chains[best]), *others)]


def read_verse(prediction: Any, opening: str = "") -> str | None:
    """The first run of lines that are not talk, a title, or only a repeat of the verse's `opening`."""
    is_lines = isinstance(prediction, list) and all(isinstance(line, str) for line in prediction)
    # The token limit may fall inside a character.
    text = not_retracted(unwrap("\n".join(prediction) if is_lines else prediction)).rstrip("\ufffd ")
    is_native = bool(_NATIVE.search(text))
    lines = [_verse_line(line, is_native) for line in _without_titles(text, bool(opening)).split("\n")]
    runs = [
        "\n".join(filter(None, group))
        for is_talk, group in groupby(lines, lambda line: line is None)
        if not is_talk
    ]
    runs = list(filter(None, runs)) or _quoted_verse(text)
    if opening and len(runs) > 1:
        runs = [run for run in runs if comparison_key(run) not in comparison_key(opening)] or runs
    return runs[0] if runs else None


def _verse_line(line: str, is_native: bool) -> str | None:
    """A line's verse, without a lead-in or a gloss. None for talk, and empty for a line with no letters."""
    line = _LIST_MARK.sub("", _QUOTE_MARKS.sub("", line)).strip()
    if not _LETTER.search(line):
        return ""
    if ":" in line or _is_talk(line, is_native):
        if phrases.DENIAL.search(line):
            return None
        line = _with_visarga(without_glosses(_without_lead_in(line)))
    return line if line and not _is_talk(line, is_native) and not _is_heading(line) else None


def _is_talk(line: str, is_native: bool) -> bool:
    return bool(
        _LATIN_WORD.search(line) or phrases.HINDI.search(line) if is_native else phrases.ENGLISH.search(line)
    )


def _without_titles(text: str, is_completion: bool) -> str:
    """Without the short paragraphs of one line above the verse. A completion may itself be one pada."""
    paragraphs = regex.split(r"\n[ \t]*\n\s*", text)
    while len(paragraphs) > 1 and "\n" not in (first := paragraphs[0].strip()):
        syllables = _syllables(without_glosses(first))
        is_short = syllables < PADA_SYLLABLES or (
            syllables < 2 * PADA_SYLLABLES and "\n" in paragraphs[1] and not is_completion
        )
        is_talk = (
            phrases.HEADING.search(first) or phrases.GREETING.match(first) or phrases.ENGLISH.search(first)
        )
        if not (is_short or (is_talk and _verse_line(first, bool(_NATIVE.search(text))) in (None, first))):
            break
        paragraphs.pop(0)
    text = "\n\n".join(paragraphs)
    first, *others = paragraphs[0].split("\n")
    is_title = len(others) > 1 and 0 < _syllables(first) < PADA_SYLLABLES and not _is_talk(first, True)
    return text.partition("\n")[2] if is_title else text


def _syllables(text: str) -> int:
    return len(_VOWEL.findall(comparison_key(text)))


def _quoted_verse(text: str) -> list[str]:
    """The stretches of at least a pada inside sentences of talk."""
    runs = [run.strip(" ,-") for each in statements(text) for run in _NATIVE_RUN.findall(affirmed(each))]
    runs = runs if phrases.DENIAL.search(text) else [*_QUOTED.findall(text), *runs]
    return [
        run
        for run in runs
        if not _is_talk(run, False) and not phrases.HINDI.search(run) and _syllables(run) >= PADA_SYLLABLES
    ]


def read_urdu_lines(prediction: Any, question: str = "") -> list[str]:
    """The lines of Urdu in a reply, without talk, labels, glosses or a repeat of the `question`."""
    alone: list[str] = []
    talk: list[str] = []
    quoted: list[str] = []
    for line in regex.split(r"\n|→|←|->", not_retracted(unwrap(prediction))):
        line = _BRACKETS.sub(lambda found: "" if _is_gloss(found[0], question) else found[0], line)
        line = line if _LIST_MARK.match(question) else _FIRST_LIST_MARK.sub("", line)
        if _LATIN_WORD.search(question):
            line = line.replace(question.strip(), "")
        label, _, rest = _LATIN_THEN_DASH.sub(r"\1:", line).partition(":")
        if has_urdu(rest) and _is_urdu_label(label, question):
            line = "" if _LATIN_WORD.search(label) and phrases.DENIAL.search(label) else rest
        line = unquote(line.strip(" \t=-–—"))
        if not has_urdu(line):
            continue
        if _is_english(line, question):
            quoted += [unquote(run) for run in _NATIVE_RUN.findall(affirmed(line))]
        else:
            is_talk = line.endswith(":") or phrases.GREETING.match(line) or phrases.URDU_LEAD_IN.search(line)
            (talk if is_talk else alone).append(line)
            # A whole sentence may itself quote a word, and speak of it.
            quoted += _QUOTED.findall(affirmed(line)) if is_talk and len(question.split()) == 1 else []
    longest = max(map(len, quoted), default=0)
    lines = alone or [run for run in quoted if 2 * len(run) > longest] or talk
    return _without_repeats(lines, question)


def _is_gloss(brackets: str, question: str) -> bool:
    """Brackets that the question has too are a part of the answer."""
    is_roman = _LATIN_WORD.search(brackets) and not has_urdu(brackets)
    return brackets not in question and bool(is_roman or (question and "(" not in question))


def _is_urdu_label(words: str, question: str) -> bool:
    """A colon may also stand inside the answer, and then the question has it too."""
    is_named = len(words.split()) <= MOST_LABEL_WORDS and phrases.URDU_LABEL.search(words)
    is_label = has_urdu(question) or is_named or phrases.URDU_LEAD_IN.search(words)
    return not has_urdu(words) or bool(is_label and ":" not in question)


def _is_english(line: str, question: str) -> bool:
    """An English word that the question has too may be part of the answer."""
    return any(word.lower() not in question.lower().split() for word in phrases.ENGLISH.findall(line))


def _without_repeats(lines: Sequence[str], question: str) -> list[str]:
    distinct = list(dict.fromkeys(lines))
    return [line for line in distinct if not same_urdu(line, unquote(question))] or distinct


def _without_lead_in(text: str) -> str:
    """What follows "The parts are" or "Split:". A colon after Sanskrit is a visarga, and stays."""
    found = _LEAD_IN.match(text)
    return (text[found.end() :] if found and _introduces(found[1], text) else text).strip()


def _introduces(words: str, line: str) -> bool:
    is_other_script = _NATIVE.search(line) and not _NATIVE.search(words)
    is_talk = any(kind.search(words) for kind in (phrases.ENGLISH, phrases.HINDI, phrases.HEADING))
    return bool(is_other_script or is_talk or words.strip() == "It")


def _is_heading(line: str) -> bool:
    if line.endswith((" -", "–", "—")):
        return _syllables(line) < PADA_SYLLABLES or bool(phrases.HEADING.search(line))
    return line.endswith(":") and (line[-2:-1] not in "aāiīuūeo" or _introduces(line[:-1], line))


def _with_visarga(line: str) -> str:
    """The line without a heading such as सन्धिविच्छेद:, and with each other colon in Devanagari a visarga."""
    before, colon, after = line.partition(":")
    is_heading = colon and _NATIVE.search(before) and "+" not in before and _introduces(before, line)
    return str(_COLON_AS_VISARGA.sub("ः", after if is_heading else line))
