"""Finding the answer in a model's reply. Its wrapping changes nothing, and a doubtful one is never guessed.

Every task goes the same way, and none of it knows the right answer:

1. `unwrap` takes off the thinking, the markup, a label such as "Answer:" and any explanation.
2. A reply that refuses or hedges has no answer, and neither has a question, a clause that denies, or what
   is taken back.
3. `find_answer` takes the surest statements that give an answer. If they give two, there is none,
   unless the reply ends by concluding on one.

Each reader takes the prediction as the file gave it and returns None for "cannot be read".
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import regex

from saslm.metre.catalogue import find_metre
from saslm.tasks.answers import phrases
from saslm.tasks.answers.wrapping import answer_sections, plain, spoken
from saslm.tasks.task import Grade

Answer = TypeVar("Answer", bound=Hashable)

# No answer to any task is near this long. Past it the model is rambling, and reading it would only cost time.
MAX_ANSWER_CHARS = 20_000
MOST_STATEMENTS = 60
SHORT_STATEMENT_WORDS = 6
HEDGE = phrases.HEDGE

_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "«": "»", "„": "“", "[": "]", "(": ")", "$": "$"}
_FULL_STOPS = ".!।॥۔ \t\n"
_GLOSS = regex.compile(r"\((?!(?:or|या|یا) )[^()\n]*\)")
# The point of a list's mark, as in "B. Supermind", ends no sentence.
_SENTENCE_END = regex.compile(
    r"(?<=[!?؟।॥۔])[ \t]+|(?<!^[ \t(]{0,4}(?:\w|\d\d|الف)\.|i\.e\.)(?<=\.)[ \t]+|\n", regex.M
)
_REASON = regex.compile(r"(?:,? (?:because|since|क्योंकि|کیونکہ)|, (?:as|i\.e\.?)) .*?(?=, so |$)")
_CONCLUDED = regex.compile(
    r"(?:[,;] (?:so|hence|therefore|thus)|^(?:that|which) leaves),? ([^,;]+)$", regex.I
)
_CLAUSE_START = regex.compile(r"(?=[,;،] | [-–—] |—| (?:but|while|whereas|बल्कि|بلکہ) )")

_is_yes = regex.compile(f"(?:{phrases.YES})(?: (?:{phrases.YES})){{0,2}}", regex.I).fullmatch
_is_no = regex.compile(phrases.NO, regex.I).fullmatch
_SUBJECT = (
    r"(?:it|this|that|(?:the|this|your) (?:\w+ ){0,2}(?:verse|line|text|input|[sś]h?loka|misra|met(?:re|er)))"
)
_AS_GIVEN = "as (?:written|given|it stands)"
_BREAK = regex.compile(
    rf"[.,;:!।॥۔،/|()\"“”–—=]| - |\b(?:or|and|but|actually|because|so|therefore|hence|या|یا)\b"
    rf"|(?<=^\w+) (?={_SUBJECT}\b|यह|یہ|अयं|एषः|एष )"
    r"|(?<!\bnot |n['’]t )\b(?:say|think|believe|conclude|confirm)(?: that)? "
)
_CLAIM = regex.compile(
    rf"(?:(?:{_AS_GIVEN} )?{_SUBJECT}(?: {_AS_GIVEN})?(?:['’]s| is| does| do)?|does)?"
    r"(?P<no> ?not|n['’]t)? ?(?:(?:indeed|an?|\w+ly) )*"
    r"(?:valid|correct|metrical|scans?|follows?|fits?|conforms? to|adheres? to|match(?:es)?|in(?= )"
    r"|(?P<against>invalid|incorrect|unmetrical|broken|breaks|violates|fails|out of))\b(?P<what>.*)"
)
_YES_OR_NO = regex.compile(r"\b(?:yes|true)(?: or |/)(?:no|false)\b")
_METRE_WORD = regex.compile(r"\b(?:met(?:re|er)|verse|bahr|scan)\b|^ *(?:\w+ly)?$")
_PART_OF_VERSE = regex.compile(r"[^:]{0,20}(?:p[aā]da|syllable|quarter|foot|count|line \d)[^:]{0,20}:")


def as_text(prediction: Any) -> str:
    """A prediction of any JSON type as text; empty for what has no reading as text."""
    if isinstance(prediction, bool | int | float | str):
        return str(prediction)
    if isinstance(prediction, list) and all(isinstance(part, str) for part in prediction):
        return " ".join(prediction)
    return ""


def unwrap(prediction: Any) -> str:
    """The part of a reply that holds its answer, as plain text without quotes or a full stop."""
    text = spoken(as_text(prediction))
    if len(text) > MAX_ANSWER_CHARS:
        return ""
    return "\n".join(dict.fromkeys(map(unquote, answer_sections(plain(text)))))


def unquote(text: str) -> str:
    """The text without a full stop, and without quotes or brackets that enclose all of it."""
    text = text.rstrip(_FULL_STOPS).strip()
    while len(text) > 1 and _QUOTES.get(text[0]) == text[-1]:
        inner = text[1:-1]
        if text[-1] in inner and text[0] != "'":  # an apostrophe inside may be an avagraha
            break
        text = inner.rstrip(_FULL_STOPS).strip()
    return text


def without_glosses(text: str) -> str:
    """The text without what stands in brackets, unless that offers another answer."""
    return " ".join(_GLOSS.sub(" ", text).split())


def not_retracted(text: str) -> str:
    """What follows the last "wait, no" or the like. At the very start, it has nothing to take back."""
    ends = [found.end() for found in phrases.RETRACTION.finditer(text) if found.start()]
    return text[ends[-1] :].lstrip(",.:;!—– \n") if ends else text


def statements(text: str) -> list[str]:
    """The sentences of an unwrapped reply, without questions and conditions.

    It has none if it refuses or hedges. Doubt counts where the answer stands: in the first sentence, or in
    a short one after it.
    """
    sentences = [
        sentence for piece in _SENTENCE_END.split(not_retracted(text)) if (sentence := piece.strip())
    ]
    told: list[str] = []
    for before, sentence in zip(["", *sentences], sentences[:MOST_STATEMENTS], strict=False):
        is_reply_to_itself = bool(told) and before.endswith(("?", "؟"))
        is_talk = phrases.GREETING.fullmatch(unquote(sentence)) or (
            told and phrases.PLEASANTRY.match(sentence)
        )
        is_open = sentence.endswith(("?", "؟")) or (phrases.CONDITION.match(sentence) and ":" not in sentence)
        if not (is_open or is_reply_to_itself or is_talk):
            told.append(sentence)
    decisive = told[:1] + [later for later in told[1:] if len(later.split()) <= SHORT_STATEMENT_WORDS]
    return [] if any(HEDGE.search(each) or phrases.REFUSAL.search(each) for each in decisive) else told


def affirmed(statement: str) -> str:
    """A statement without its reasons, and its clauses that deny, as "it is not A" and "anything but B"."""
    clauses = _CLAUSE_START.split(phrases.EXCEPTION.split(_REASON.sub("", statement))[0])
    return "".join(clause for clause in clauses if not phrases.DENIAL.search(clause)).strip(",;، ")


def find_answer(
    prediction: Any, exact: Callable[[str], Answer | None], within: Callable[[str], Iterable[Answer | None]]
) -> Answer | None:
    """The one short answer in a reply.

    `exact` reads a text that is nothing but an answer, and `within` finds those that a statement gives, with
    None for one that is not allowed. Bare answers and conclusions count first, then the first
    statement, then the rest.
    """
    text = unwrap(prediction)
    if not text or (found := exact(text)) is not None:
        return found if text else None
    told = statements(text)
    bare = [(each, exact(unquote(without_glosses(each)) or unquote(each))) for each in told]
    surest: set[Answer | None] = {answer for _, answer in bare if answer is not None}
    if len(bare) > 1:
        concluding = (each for each, answer in bare if answer is None and phrases.CONCLUSION.match(each))
        surest |= {answer for each in concluding for answer in within(each)}
    # "Or upajati" adds to an answer, and does not replace it.
    if any(phrases.ALTERNATIVE.match(each) for each in told):
        surest |= {answer for each in told for answer in within(each)}
    elif not surest:
        steps = ({answer for each in step for answer in within(each)} for step in (told[:1], told[1:]))
        surest = next(filter(None, steps), set())
        if told and (last := _CONCLUDED.search(told[-1])):
            concluded = set(within(last[1])) or {exact(unquote(last[1]))} - {None}
            surest = surest | concluded if len(surest) == 1 else concluded
    return surest.pop() if len(surest) == 1 else None


def read_boolean(prediction: Any) -> bool | None:
    """Yes or no. None for a hedge, for both, and for neither."""
    if isinstance(prediction, bool | int | float):
        return bool(prediction) if prediction in (0, 1) else None
    return find_answer(prediction, _yes_or_no, _votes)


def _yes_or_no(text: str) -> bool | None:
    word = text.strip(" \t'‘’\"").removesuffix(".0")
    return True if _is_yes(word) else False if _is_no(word) else None


def _votes(statement: str) -> set[bool]:
    """What its clauses say: yes, no, or that the verse does or does not scan."""
    text = _YES_OR_NO.sub("", without_glosses(statement.lower()))
    if _PART_OF_VERSE.match(text):
        return set()
    clauses = [clause.strip(" \t'‘’") for clause in _BREAK.split(text)]
    # Beside words, a lone 1 or n is the mark of a list or of a syllable.
    votes = {_vote(clause) for clause in clauses if len(clause) > 1 or not clause.isascii()}
    if votes <= {None} and (phrases.SOUND.search(text) or phrases.UNSOUND.search(text)):
        # A denial in another clause may be of a fault: "it scans, with no break".
        if of_metre := list(filter(phrases.SOUND.search, clauses)):
            return {not phrases.UNSOUND.search(clause) for clause in of_metre}
        return set() if phrases.NEGATION.search(text) else {False}
    return {vote for vote in votes if vote is not None}


def _vote(clause: str) -> bool | None:
    if (word := _yes_or_no(clause)) is not None:
        return word
    claim = _CLAIM.fullmatch(clause)
    if claim and (_METRE_WORD.search(claim["what"]) or any(map(find_metre, claim["what"].split()[:4]))):
        return bool(claim["no"]) == bool(claim["against"])
    return None


def shorten(text: str, most_chars: int = 120) -> str:
    """Text on one line and of a size that suits a detail."""
    line = " ".join(text[: most_chars * 4].split())
    return line if len(line) <= most_chars else f"{line[: most_chars - 1]}…"


def unreadable(prediction: Any, wanted: str) -> Grade:
    """The verdict on an answer that cannot be read as `wanted`. It stays in n."""
    text = shorten(str(prediction) if prediction is not None else "")
    return Grade("unscored", f"cannot read '{text}' as {wanted}" if text else "the answer is empty")
