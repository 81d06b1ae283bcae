"""Joined forms with their parts, for the builders: from treebanks, tables and unjoined words."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import click

from saslm.errors import InputError
from saslm.files.corpus import corpus_files
from saslm.files.edition import read_plain_text
from saslm.files.split import Split, split_documents
from saslm.files.treebank import TREEBANK_SUFFIXES, Sentence, is_treebank
from saslm.sandhi import questions, spelling
from saslm.sandhi.join import BENGALI, Form, check_slp1, join_slp1
from saslm.tasks.task import BuildRequest
from saslm.tasks.treebanks import sentences_in
from saslm.text.schemes import detect_scheme, to_slp1

SANDHI_INPUT_HELP = (
    "INPUT is CoNLL-U with multiword tokens; a table (JSON Lines, CSV or TSV) with the columns 'joined' and "
    "'parts'; or text whose words are written without sandhi, or as 'a + b', one to a line."
)
SOURCE_OPTIONS = (
    click.Option(
        ["--unjoined"],
        is_flag=True,
        help="The words of a treebank or text are written without sandhi: join them by the rules.",
    ),
    click.Option(
        ["--field"], multiple=True, metavar="FIELD=NAME", help="The name that a column has in your file."
    ),
)
_WHAT_TO_GIVE = (
    "Give CoNLL-U with multiword tokens, or a table of splits. If a treebank's words are "
    "written without sandhi, --unjoined joins them by the rules."
)
# Unjoined words show none of this, and ordinary text shows it in most lines.
_SHOWS_SANDHI = re.compile(r"'|[SzcjyvM] [aAiIuUfeEoOcC]|[Sz] |(?<!\bah)(?<!\bB)(?<!\baT)o |[^ ][^ ]s t")
MOST_LINES_WITH_SANDHI = 0.25
# A gap that sandhi would have changed. Ordinary text has none, even where its lines show no sandhi.
_LACKS_SANDHI = re.compile(
    r"H [^kKpPSzs./]|m [^aAiIuUfeEoO./]|[iIuUfaA] [aAiIuUfeEoO]|[kwtp] [^kKpPtTs./]|n [cCjJlStaAiu]|"
    r"[dgb] [kKcCtTpPSs]|s [^tT]|[eo] [aAiu]|[aiu] C"
)
_PAUSE = re.compile(r"[।॥|,;!?\d]+|\.(?:\s|$)")


class Candidate(NamedTuple):
    """As the source spells them. With no `joined`, the rules supply it, and `within` must hold it."""

    id: str
    document: str
    scheme: str
    joined: str | None
    parts: Sequence[str]
    within: str | None = None
    work: str = ""


class Joining(NamedTuple):
    """Parts that do give the joined form, in SLP1, and the way in which they give it."""

    id: str
    document: str
    scheme: str
    joined: str
    parts: list[str]
    form: Form
    attested: bool
    work: str  # what the treebank names, or else the file


# What a task takes from a sentence: for each, its first word's number, `joined`, `parts` and `within`.
Finder = Callable[[Sentence, bool], Iterator[tuple[int, str | None, list[str], str | None]]]


@dataclass
class Joinings:
    files: list[Path]
    split: Split
    words: Counter[str] = field(default_factory=Counter)  # every word of the input, by `word_key`
    usable: list[Joining] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def read_joinings(
    request: BuildRequest, find: Finder, unjoined: bool, fields: Sequence[str], *, from_text: bool = True
) -> Joinings:
    """Each distinct joining of the held-out documents. What does not rejoin is dropped and counted."""
    files = corpus_files(request.inputs)
    names = dict(name.partition("=")[::2] for name in fields)
    skipped: Counter[str] = Counter()
    candidates: list[Candidate] = []
    barren: list[InputError] = []
    words: Counter[str] = Counter()
    for path, name in files:
        text = read_plain_text(path)
        if is_treebank(text) or path.suffix in TREEBANK_SUFFIXES:
            sentences = sentences_in(text, path, name)
            forms = " ".join(word.form for sentence in sentences for word in sentence.words)
            scheme = request.scheme or detect_scheme(forms)
            words.update(map(word_key, to_slp1(forms, scheme).split()))
            found = list(_from_treebank(sentences, find, unjoined, scheme))
            empty = "the treebank has no joined forms that this task can use"
        elif questions.is_plain_text(text, path, names) and "+" not in text:
            found = list(_from_text(text, path, name, request.scheme, unjoined)) if from_text else []
            empty = "no line has two unjoined words" if from_text else "the text marks no members with +"
        else:
            rows = questions.parse_questions(text, path, ["parts"], names)
            found, empty = (
                list(_from_table(rows, name, request.scheme, skipped)),
                "no row has usable parts",
            )
        if not found:
            barren.append(InputError(empty, _WHAT_TO_GIVE, path=path))
            skipped[f"a whole file: {empty}"] += 1
        candidates += [each._replace(work=each.work or name) for each in found]
    if not candidates:
        raise barren[0]
    split = split_documents((found.document for found in candidates), request.held_out, request.seed)
    made = Joinings([path for path, _ in files], split, words, skipped=skipped)
    _keep_distinct(made, candidates, request)
    return made


def _keep_distinct(made: Joinings, candidates: Sequence[Candidate], request: BuildRequest) -> None:
    readings: list[Joining] = []
    parts: Counter[str] = Counter()
    for done, candidate in enumerate(candidates):
        found = _joining(candidate)
        if isinstance(found, Joining):
            readings.append(found)
            parts.update(map(word_key, found.parts))
        elif candidate.document in made.split.held_out:
            made.skipped[found] += 1
        if done % 500 == 0:
            request.progress(done, len(candidates))
    made.words |= parts  # A treebank's words have been counted already.
    trained_on = {_key(found) for found in readings if found.document in made.split.training}
    seen: set[tuple[str, ...]] = set()
    ids: Counter[str] = Counter()
    for found in readings:
        if found.document not in made.split.held_out:
            continue
        key = _key(found)
        if key in trained_on or key in seen:
            made.skipped["also in a training document" if key in trained_on else "a repeat"] += 1
            continue
        seen.add(key)
        ids[found.id] += 1
        made.usable.append(found if ids[found.id] == 1 else found._replace(id=f"{found.id}~{ids[found.id]}"))


def word_key(word: str) -> str:
    """A word in SLP1 as it is looked up among known ones."""
    return spelling.fold_nasals(spelling.pausal(word))


def _key(joining: Joining) -> tuple[str, ...]:
    return tuple(spelling.sound_key(spelling.pausal(part)) for part in joining.parts)


def _joining(candidate: Candidate) -> Joining | str:
    """The joining, or why there is none."""
    scheme = candidate.scheme
    if not all(candidate.parts) or candidate.joined == "":
        return "a form is missing"
    try:
        parts = spelling.read_parts(candidate.parts, scheme)
        joined = candidate.joined and spelling.read_text(candidate.joined, scheme)
        within = candidate.within and spelling.read_text(candidate.within, scheme)
    except InputError:
        return f"not readable as Sanskrit in {scheme}"
    if len(parts) < 2 or not all(
        part.replace("~", "").isalpha() and spelling.has_vowel(part) for part in parts
    ):
        return "the parts are not two or more single words"
    parts[-1] = re.sub("M$", "m", parts[-1])
    written = joined or within
    form = check_slp1(written, parts, b_is_v=scheme == BENGALI) if written else None
    if written and form:
        joined = written[:-1] + parts[-1][-1]
    else:
        form = join_slp1(parts)[0]
        # A word's first sound and its last two may have changed beside its neighbours.
        if written and spelling.sound_key(form.text)[1:-2] not in spelling.sound_key(written):
            return "the gold split does not rejoin"
        if joined:
            return "the gold split does not rejoin at an edge, where a neighbour may have changed it"
        joined = form.text
    return Joining(
        candidate.id, candidate.document, scheme, joined, parts, form, bool(written), candidate.work
    )


def _from_treebank(
    sentences: Sequence[Sentence], find: Finder, unjoined: bool, scheme: str
) -> Iterator[Candidate]:
    for sentence in sentences:
        for number, joined, parts, within in find(sentence, unjoined):
            yield Candidate(
                f"{sentence.id}/{number}", sentence.document, scheme, joined, parts, within, sentence.work
            )


def tokens_and_pairs(sentence: Sentence, unjoined: bool) -> Iterator[tuple[int, str | None, list[str], None]]:
    """The multiword tokens or, where the words are unjoined, each two neighbours."""
    for token in sentence.tokens:
        yield (
            token.first,
            token.form,
            [word.form for word in sentence.words[token.first - 1 : token.last]],
            None,
        )
    if unjoined and not sentence.tokens:
        for first, second in pairwise(sentence.words):
            if not first.in_compound and not second.in_compound and "PUNCT" not in (first.upos, second.upos):
                yield first.number, None, [first.form, second.form], None


def _from_table(
    rows: Sequence[questions.Question], name: str, scheme: str | None, skipped: Counter[str]
) -> Iterator[Candidate]:
    schemes = questions.Schemes(rows, scheme)
    for row in rows:
        try:
            parts = questions.parts_of(row)
            joined = questions.joined_of(row) if row.joined else None
        except InputError as error:
            skipped[error.cause] += 1
            continue
        row_id = f"{name}/{row.id}"
        yield Candidate(row_id, row.document or row_id, schemes.of("".join(parts), row), joined, parts)


def _from_text(text: str, path: Path, name: str, scheme: str | None, unjoined: bool) -> Iterator[Candidate]:
    scheme = scheme or detect_scheme(text)
    lines = [
        (at, line) for at, line in enumerate(text.split("\n"), 1) if len(line.split()) > 1 and line[0] != "#"
    ]
    sounds = [(at, to_slp1(line, scheme)) for at, line in lines]
    joined = [at for at, line in sounds if _SHOWS_SANDHI.search(line)]
    if not any(_LACKS_SANDHI.search(line) for _, line in sounds):
        joined = [at for at, _ in lines]
    if not unjoined and len(joined) > MOST_LINES_WITH_SANDHI * len(lines):
        raise InputError(
            f"the text already has sandhi, in {len(joined):,} of {len(lines):,} lines",
            "Give a treebank, a table of splits, or words without sandhi (--unjoined says these are).",
            path=path,
            line=joined[0],
        )
    passed_over = set() if unjoined else set(joined)
    for at, line in lines:
        if at not in passed_over:
            pairs = [pair for stretch in _PAUSE.split(line) for pair in pairwise(stretch.split())]
            for number, pair in enumerate(pairs, 1):
                yield Candidate(f"{name}/{at}/{number}", name, scheme, None, pair)
