"""The sound verses of a user's text, as the verse tasks' builders take them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

import click

from saslm.errors import InputError
from saslm.files.corpus import corpus_files
from saslm.files.edition import read_contents
from saslm.files.fields import is_blank
from saslm.files.split import Split, split_documents
from saslm.files.treebank import is_treebank
from saslm.files.verses import Book, Verse, parse_verses
from saslm.metre.book import is_one_verse
from saslm.metre.catalogue import find_metre, resolve_metre
from saslm.metre.scan import Scan, scan_metre
from saslm.tasks.sampling import in_turns
from saslm.tasks.task import BuildRequest
from saslm.tasks.treebanks import sentences_in
from saslm.text.apparatus import strip_tags
from saslm.text.sanskrit import slp1_key
from saslm.text.schemes import detect_scheme, from_slp1, hides_length, resolve_scheme, to_slp1
from saslm.text.tables import DIACRITIC_SCHEMES, VOWELS

INPUT_HELP = (
    "INPUT is files or folders of verses, in any form that `saslm scan-metre --file` reads, or CoNLL-U from "
    "the Digital Corpus of Sanskrit."
)
VERSE_OPTIONS = (
    click.Option(["--metre"], multiple=True, metavar="NAME", help="Use only this metre; may be repeated."),
    click.Option(["--field"], multiple=True, metavar="text=NAME", help="The column that holds the verse."),
)

_WORD_AND_GAP = re.compile(r"([^\s./;,!?]+)([\s./;,!?]*)")
# Pada marks, emphasis and brackets, and the dashes that a verse's number leaves.
_PRINTERS_MARK = re.compile(r"""[$&%*()\[\]{}<>"“”]|(?<![^\s./])[-–—]+(?![^\s./])""")
_DANDAS = re.compile(r"([./])(\s*[./])?")
_NOT_VOWELS = bytes(code for code in range(128) if chr(code) not in VOWELS)


@dataclass(frozen=True, slots=True)
class SoundVerse:
    """A whole verse that scans, without its number and speaker.

    `words` and the `gaps` after them (spaces, line ends, dandas) are in SLP1.
    """

    id: str
    document: str
    metre: str
    scan: Scan
    words: tuple[str, ...]
    gaps: tuple[str, ...]
    source: Verse
    work: str  # what the row or the treebank names, or else the file

    def fields(self, task: str) -> dict[str, Any]:
        """What every item made from this verse opens with."""
        opening = {"id": f"{task}/{self.id}", "family": self.metre, "document": self.document}
        carried = {name: self.source.fields.get(name) for name in ("work", "origin", "source", "licence")}
        return (
            opening | {"scheme": self.scan.scheme} | {name: value for name, value in carried.items() if value}
        )

    def slp1(self, words: Sequence[str] | None = None, start: int = 0, end: int | None = None) -> str:
        """These words, or the verse's own, between the verse's gaps."""
        return "".join(list(map(str.__add__, words or self.words, self.gaps))[start:end]).strip()

    def written(self, words: Sequence[str] | None = None, start: int = 0, end: int | None = None) -> str:
        """As `slp1`, in the verse's own script."""
        pairs = list(zip(words or self.words, self.gaps, strict=True))[start:end]
        scheme = self.scan.scheme
        if scheme not in DIACRITIC_SCHEMES:
            return from_slp1(self.slp1(words, start, end), scheme)
        # Editions differ (ṁ or ṃ, ē or e), and a model should meet the spelling of the user's own.
        typed = [word for word, _ in _WORD_AND_GAP.findall(self.source.text.lower().replace("|", " "))]
        spelling = dict(zip(to_slp1(" ".join(typed), scheme).split(" "), typed, strict=False))
        danda = "।" if "।" in self.source.text else "|" if "|" in self.source.text else "."
        spelt = ((spelling.get(word) or from_slp1(word, scheme), gap) for word, gap in pairs)
        return "".join(word + gap.replace(".", danda) for word, gap in spelt).replace("।।", "॥").strip()


@dataclass(frozen=True)
class Verses:
    sound: list[SoundVerse]
    files: list[Path]
    split: Split
    skipped: Counter[str]


def evenly(verses: Sequence[SoundVerse], random: Random) -> list[SoundVerse]:
    """The verses in an order in which the works, and their documents, take turns."""
    return in_turns(verses, random, lambda verse: verse.work, lambda verse: verse.document)


def syllable_count(slp1: str) -> int:
    return len(slp1.encode("ascii", "ignore").translate(None, _NOT_VOWELS))


def read_sound_verses(request: BuildRequest, metres: Sequence[str] = (), field: Sequence[str] = ()) -> Verses:
    """The held-out verses that scan, each once, and a count of the others by reason."""
    wanted = set(map(resolve_metre, metres))
    files = corpus_files(request.inputs)
    found = list(_all_verses(files, request.scheme, dict(name.partition("=")[::2] for name in field)))
    split = split_documents((document for _, document, *_ in found), request.held_out, request.seed)
    skipped: Counter[str] = Counter()
    held_out, trained_on = [], set()
    for done, (name, document, work, verse, scheme) in enumerate(found):
        request.progress(done, len(found))
        scan = _scan(verse, scheme)
        if document in split.training:
            trained_on |= _halves(scan) if scan else set()
        elif scan is None:
            skipped["it cannot be read as Sanskrit"] += 1
        elif reason := _flaw(verse, scan, wanted):
            skipped[reason] += 1
        else:
            words, gaps = _words_and_gaps(scan.slp1)
            held_out.append(SoundVerse(name, document, str(scan.metre), scan, words, gaps, verse, work))
    sound: dict[str, SoundVerse] = {}
    for each in held_out:
        if trained_on and not trained_on.isdisjoint(_halves(each.scan)):
            skipped["half of it or more is also in a training document"] += 1
        elif sound.setdefault(slp1_key(each.scan.slp1), each) is not each:
            skipped["it repeats an earlier verse"] += 1
    return Verses(list(sound.values()), [path for path, _ in files], split, skipped)


def _all_verses(
    files: Sequence[tuple[Path, str]], scheme: str | None, fields: dict[str, str]
) -> Iterator[tuple[str, str, str, Verse, str | None]]:
    """Each verse's unique name, its document and work, itself and its scheme (None to detect it).

    A document is what the row says; or else the file, where there are several; or else the verse.
    """
    seen: Counter[str] = Counter()
    for path, file in files:
        source = "-" if str(path) == "-" else path
        text = read_contents(source)
        # A DCS chapter may have a heading and no words.
        if isinstance(text, str) and (is_treebank(text) or path.suffix == ".conllu"):
            book = Book(list(_treebank_verses(text, path, file)), "sentences", str(path))
        else:
            book = parse_verses(
                text, source, fields=fields, is_one_verse=partial(is_one_verse, scheme=scheme)
            )
        common = scheme or book.scheme or (_book_scheme(book) if book.is_plain else None)
        for verse in (verse for verse in book.verses if verse.kind != "prose"):
            name = f"{file}:{verse.id}" if is_blank(verse.fields.get("id")) else str(verse.id)
            seen[name] += 1
            name = name if seen[name] == 1 else f"{name}~{seen[name]}"
            stated = verse.fields.get("document")
            document = str(stated) if not is_blank(stated) else file if len(files) > 1 else name
            # A scheme that is passed on is believed, so a guess is not where the spelling hides length.
            is_doubtful = not (scheme or book.scheme) and hides_length(verse.text)
            yield (
                name,
                document,
                str(verse.fields.get("work") or file),
                verse,
                None if is_doubtful else common,
            )


def _treebank_verses(text: str, path: Path, name: str) -> Iterator[Verse]:
    """A treebank's verses as editions print them. The DCS has a half-verse to a sentence, and no dandas."""
    sentences = sentences_in(text, path, name)
    for _, group in groupby(sentences, lambda each: (each.document, each.verse or each.id)):
        lines = list(group)
        first, text = lines[0], " |\n".join(line.text for line in lines) + " ||"
        yield Verse(first.id, text, 0, {"id": first.id, "document": first.document, "work": first.work})


def _book_scheme(book: Book) -> str:
    sample = book.verses[:: len(book.verses) // 200 + 1]
    return detect_scheme(strip_tags("\n".join(verse.text[:1000] for verse in sample))[0])


def _scan(verse: Verse, scheme: str | None) -> Scan | None:
    stated = verse.fields.get("scheme")
    try:
        if scheme is None and verse.text.isascii() and not is_blank(stated):
            scheme = resolve_scheme(str(stated))
        return None if verse.error else scan_metre(verse.text, scheme=scheme)
    except InputError:
        return None


def _flaw(verse: Verse, scan: Scan, wanted: set[str]) -> str | None:
    if scan.reason:
        return "its spelling does not mark the vowels' lengths"
    if scan.metre is None or scan.is_vedic:
        return "it is in no metre" if scan.metre is None else "it is Vedic"
    if wanted and scan.metre not in wanted:
        return "it is in another metre than --metre"
    if not scan.complete:
        return "it is not one whole verse (put a double danda or a blank line after each)"
    label = find_metre(str(verse.fields.get("metre") or scan.metre))
    if label and label != scan.metre and not scan_metre(scan.slp1, metre=label, scheme="slp1").valid:
        return "it has a fault in the metre that its row names"
    return None if scan.valid else "it has a metrical fault"


def _halves(scan: Scan) -> set[str]:
    """A key for each pair of padas, whatever the lines: its syllables without the consonants round them."""
    syllables = re.findall(f"[^{VOWELS}]*[{VOWELS}]", slp1_key(scan.slp1))
    keys, start = set(), 0
    for index in range(0, len(scan.padas), 2):
        end = start + sum(len(pada.weights) for pada in scan.padas[index : index + 2])
        keys.add("".join(syllables[start + 1 : end]))
        start = end
    return keys


def _words_and_gaps(slp1: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    pairs = _WORD_AND_GAP.findall(_PRINTERS_MARK.sub("", slp1))
    return tuple(word for word, _ in pairs), tuple(_tidy(gap) for _, gap in pairs)


def _tidy(gap: str) -> str:
    """A gap without the blank lines and doubled dandas that stood round a verse's number."""
    if gap == " ":
        return gap
    dandas = _DANDAS.search(gap)
    mark = dandas[1] * (2 if dandas[2] else 1) if dandas else gap.strip()[:1]
    space_before = " " if mark and gap[0] == " " else ""
    return space_before + mark + ("\n" if "\n" in gap else " ")
