"""Which of two forms of a word agrees with what went before?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import click

from saslm.errors import InputError
from saslm.files.corpus import treebank_files
from saslm.files.decode import read_text
from saslm.files.split import Split, split_documents
from saslm.files.treebank import TREEBANK_SUFFIXES, Sentence, is_treebank
from saslm.sandhi.lexicon import Lexicon
from saslm.sandhi.spelling import fold_nasals
from saslm.scoring.measures import Scoring
from saslm.tasks.agreement.in_verse import VerseFinder, scans_alike
from saslm.tasks.agreement.inflection import Cell, Form, Inflections, read_form
from saslm.tasks.agreement.joined import Gap, gap_for
from saslm.tasks.agreement.pairs import Site, Wrong, find_sites, with_guessed_links
from saslm.tasks.agreement.urdu import urdu_pairs
from saslm.tasks.answers.choice import CHOICE_LIMIT, choice_cheats, choice_wording, grade_choice
from saslm.tasks.balance import ALWAYS_KEPT
from saslm.tasks.sampling import in_turns
from saslm.tasks.shortcuts import UNBALANCED, OptionScores, Shortcuts, Variant, choose, rhyme_letters, variant
from saslm.tasks.task import Builder, BuildRequest, Built, Task
from saslm.tasks.treebanks import sentences_in
from saslm.text.schemes import detect_scheme, from_slp1
from saslm.text.urdu import has_urdu

MADE_PER_ATTESTED = 0.15
LEXICON_SHORTCUT = "the commoner form in the lexicon"
NO_DEPENDENCIES_LIMIT = (
    "Where the treebank has no dependencies, the pairs (`link: guessed`) are an adjective beside a noun with "
    "the same tags, or a nominative before the sentence's one verb. A few will not belong together."
)


class Line(NamedTuple):
    """A sentence with its forms in SLP1. `guessed` says that its links are not the treebank's."""

    sentence: Sentence
    forms: list[Form]
    scheme: str
    work: str
    guessed: bool


class Pair(NamedTuple):
    line: Line
    site: Site
    wrong: Wrong
    text: Gap


def build(request: BuildRequest, lexicon: Path | None = None) -> Built:
    files = treebank_files(request.inputs)
    treebanks = [(_read(path, name), name) for path, name in files]
    sentences = [sentence for treebank, _ in treebanks for sentence in treebank]
    split = split_documents((sentence.document for sentence in sentences), request.held_out, request.seed)
    in_urdu = sum(any(has_urdu(word.form) for word in sentence.words) for sentence in sentences)
    if 2 * in_urdu > len(sentences):
        return replace(urdu_pairs(sentences, split, request), sources=[path for path, _ in files])
    lines = [line for treebank, name in treebanks for line in _lines(treebank, name, request.scheme)]
    known, counts = Inflections(form for line in lines for form in line.forms), _read_lexicon(lexicon)
    shortcuts = Shortcuts([" ".join(form.text for form in line.forms) for line in lines])
    random = Random(request.seed)
    skipped: Counter[str] = Counter()

    def candidates() -> Iterator[list[Variant[Pair]]]:
        places = _metre_aside(_sites(lines, split, known, request, random, skipped), lines, skipped)
        for line, site in _mostly_attested(places, skipped):
            gaps = ((wrong, gap_for(site, line.forms, wrong, known)) for wrong in site.wrong)
            pairs = [Pair(line, site, wrong, gap) for wrong, gap in gaps if gap]
            if pairs:
                yield [variant(pair, _pair_scores(pair, shortcuts, known, counts)) for pair in pairs]
            else:
                skipped["once joined, the two forms cannot be ranked fairly"] += 1

    chosen = choose(candidates(), request.limit)
    skipped[UNBALANCED] += chosen.left_out
    positions = random.sample([index % 2 for index in range(len(chosen.items))], len(chosen.items))
    ids: Counter[str] = Counter()
    rows = [_row(pair, position, ids) for pair, position in zip(chosen.items, positions, strict=True)]
    facts = {"wrong_forms_from": dict(Counter(row["wrong_form_from"] for row in rows))}
    limits = [*_BUILD_LIMITS, *[NO_DEPENDENCIES_LIMIT] * any(pair.line.guessed for pair in chosen.items)]
    return Built(rows, [path for path, _ in files], split, skipped, facts, chosen.cheats, limits)


def _sites(
    lines: Sequence[Line],
    split: Split,
    known: Inflections,
    request: BuildRequest,
    random: Random,
    skipped: Counter[str],
) -> Iterator[tuple[Line, Site]]:
    """Each place in the held-out documents once, the works taking turns."""

    def words(line: Line) -> tuple[str, ...]:
        return tuple(form.text for form in line.forms)

    trained_on = {words(line) for line in lines if line.sentence.document in split.training}
    held_out = [line for line in lines if line.sentence.document in split.held_out]
    ordered = in_turns(held_out, random, lambda line: line.work, lambda line: line.sentence.document)
    seen: set[tuple[str, ...]] = set()
    for done, line in enumerate(ordered):
        request.progress(done, len(ordered))
        for site in find_sites(line.sentence, line.forms, known, skipped):
            opening = words(line)[: site.target + 1]
            if words(line) in trained_on or opening in seen:
                skipped["a repeat" if opening in seen else "also in a training document"] += 1
            else:
                seen.add(opening)
                yield line, site


def _metre_aside(
    places: Iterable[tuple[Line, Site]], lines: Sequence[Line], skipped: Counter[str]
) -> Iterator[tuple[Line, Site]]:
    """The places, those in verse with only the wrong forms that fit the line as the right one does."""
    finder = VerseFinder((line.sentence, line.scheme) for line in lines)
    for line, site in places:
        alike = [wrong for wrong in site.wrong if scans_alike(site, line.forms, wrong)]
        if alike == site.wrong or not finder.is_verse(line.sentence, line.scheme):
            yield line, site
        elif alike:
            yield line, site._replace(wrong=alike)
        else:
            skipped["the metre would give the right form away"] += 1


def _mostly_attested(
    places: Iterable[tuple[Line, Site]], skipped: Counter[str]
) -> Iterator[tuple[Line, Site]]:
    """The places, of which few use a form that the treebank lacks, since its rarity gives it away."""
    attested = made = 0
    for line, site in places:
        if found := [wrong for wrong in site.wrong if wrong.source == "treebank"]:
            attested += 1
            yield line, site._replace(wrong=found)
        elif made < max(ALWAYS_KEPT, attested * MADE_PER_ATTESTED):
            made += 1
            yield line, site
        else:
            skipped["the treebank has no other form of the lemma"] += 1


def _read(path: Path, name: str) -> list[Sentence]:
    text = read_text("-" if str(path) == "-" else path)
    if not is_treebank(text) and path.suffix not in TREEBANK_SUFFIXES:
        raise InputError("this is not CoNLL-U", "Agreement pairs are built from a treebank.", path=path)
    return sentences_in(text, path, name)


def _lines(sentences: Sequence[Sentence], name: str, scheme: str | None) -> Iterator[Line]:
    scheme = scheme or detect_scheme(" ".join(word.form for sentence in sentences for word in sentence.words))
    for sentence in sentences:
        forms = [read_form(word, scheme) for word in sentence.words]
        guessed = all(word.head is None for word in sentence.words)
        linked = with_guessed_links(sentence, forms) if guessed else sentence
        yield Line(linked, forms, scheme, sentence.work or name, guessed)


def _read_lexicon(path: Path | None) -> Lexicon | None:
    from saslm.sandhi.lexicon_file import read_lexicon

    return read_lexicon(path) if path else None


def _pair_scores(
    pair: Pair, shortcuts: Shortcuts, known: Inflections, lexicon: Lexicon | None
) -> list[OptionScores]:
    controller = pair.line.forms[pair.site.controller].text

    def option_scores(option: str, form: str, cell: Cell) -> OptionScores:
        return [
            ("the commoner form", known.counts[form]),
            ("the commoner ending", known.cell_counts[cell]),
            *([(LEXICON_SHORTCUT, -lexicon.nats.get(fold_nasals(form), inf))] if lexicon else []),
            ("rhyme", rhyme_letters(controller, form)),
            *shortcuts.option_scores(pair.text.context, option),
        ]

    right, wrong = pair.site.right, pair.wrong
    return [
        option_scores(pair.text.right, right.text, right.cell),
        option_scores(pair.text.wrong, wrong.text, wrong.cell),
    ]


def _row(pair: Pair, position: int, ids: Counter[str]) -> dict[str, Any]:
    site, scheme, words = pair.site, pair.line.scheme, pair.site.sentence.words
    name = f"agreement/{site.sentence.id}/{site.target + 1}"
    ids[name] += 1
    options = [from_slp1(pair.text.wrong, scheme)]
    options.insert(position, from_slp1(pair.text.right, scheme))
    return {
        "id": name if ids[name] == 1 else f"{name}~{ids[name]}",
        "family": f"{site.kind} {pair.wrong.feature}",
        "document": site.sentence.document,
        "scheme": scheme,
        "context": from_slp1(pair.text.context, scheme),
        "options": options,
        "answer": options[position],
        "lemma": words[site.target].lemma,
        "feature": pair.wrong.feature,
        "controller": words[site.controller].form,
        "sentence": site.sentence.id,
        "wrong_form_from": pair.wrong.source,
        "link": "guessed" if pair.line.guessed else "treebank",
    }


_BUILD_LIMITS = (
    "The text is the treebank's words joined by saslm's rules of sandhi, so it may differ from the edition.",
    "Most agreement in Sanskrit rhymes. Those pairs are left out, since copying answers them, so these are "
    "harder than running text.",
    "In verse the two forms scan alike. Verse whose sentences are not lines, as in UD Vedic, is often taken "
    "for prose, and its metre may then help a model.",
    "Forms are balanced on their counts in this input. Pass --lexicon with your training corpus to balance "
    "them on that too.",
)

_IN_SANSKRIT = choice_wording("Choose the form that agrees with the Sanskrit words before it.")
_IN_URDU = choice_wording("Choose the form that agrees with the Urdu words before it.")

TASK = Task(
    name="agreement",
    language="sanskrit",
    wording=replace(
        _IN_SANSKRIT,
        instruction=lambda item: (
            _IN_URDU if item.row.get("language") == "urdu" else _IN_SANSKRIT
        ).instruction(item),
    ),
    grade=grade_choice,
    cheats=choice_cheats,
    scoring=Scoring(rule="sum"),
    limits=(
        "agreement: the wrong form agrees with no word before it. Word order is free, so it could still "
        "begin another phrase, and even a perfect reader may fall short of 100%.",
        CHOICE_LIMIT,
    ),
    builder=Builder(
        build,
        help="Minimal pairs: a subject with its verb, an adjective with its noun.\n\n"
        "INPUT is Sanskrit or Urdu CoNLL-U with features. The two forms differ in one of "
        "person, number, gender and case. The one that rhymes, or is commoner or shorter, is right half the "
        "time.",
        options=(
            click.Option(
                ["--lexicon"],
                type=click.Path(exists=True, path_type=Path),
                metavar="FILE",
                help="Also balance the pairs on these counts: a table, or your training corpus.",
            ),
        ),
    ),
)
