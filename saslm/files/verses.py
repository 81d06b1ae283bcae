"""Verses from a file: rows with a `text`, an edition, or plain text. It serves any script, Urdu's too."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from os import PathLike
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.edition import Edition, Passage, parse_edition, read_contents
from saslm.files.fields import Id, all_spellings, as_id, is_blank, renamer, unprinted
from saslm.files.markup.passage import Kind
from saslm.files.rows import Row, RowSource, parse_rows, read_rows
from saslm.files.sheets import holds_rows
from saslm.text.apparatus import GAP, is_speaker_line

MAX_VERSE_CHARS = 50_000  # the longest dandaka of the handbooks, 999 syllables to a pada, needs about 13,000
SPLITS = ("auto", "dandas", "lines", "blank-lines")

_SPELLINGS = {
    "text": ("verse", "sloka", "shloka", "slok", "sanskrit", "urdu", "input", "content", "line"),
    "id": ("verse_id", "ref", "key"),
    "scheme": (),
}
_NO_FIELDS: Mapping[str, Any] = MappingProxyType({})

_MOST_LINES_IN_VERSE = 8
_USUAL_LINES_IN_VERSE = (4, 2, 1, 3, 6)
_MOST_CHARS_IN_HALF = 200
_SAMPLE_PARAGRAPHS = 200
# A double danda with any number, tag or bracketed remark that follows it, or a number between single dandas.
# The pattern begins with one set of characters and then looks back, which searches a book five times as fast.
_VERSE_END = re.compile(
    r"""([॥।|/.] (?:
        (?: (?<=॥) | (?<=।)। | (?<=\|)\| | (?<=/)/ | (?<=\.)(?<!\.\.)\.(?![.\]a-zA-Z]) )
        (?: [^\n\d/|।॥]{0,14} \d [^\s/|।॥]{0,24} [ \t]* (?: [/|।॥]{1,2} | (?<=\.\.) | \.\. | $ ) )?
        (?: [ \t]* [(\[] [^\n/|।॥]{1,200} [)\]] [ \t]* $ )?
      | (?<=[|।]) [ \t]* \d[\d.]* [ \t]* [|।]+
    ))""",
    re.MULTILINE | re.VERBOSE,
)
_LOST_SYLLABLES = re.compile(r"(?<![\d.])\.\.(?: \.\.){2,}|(?<=[^\W\d] )\.\. \.\.(?= [^\W\d]|[ \t]*[/|])")
_LETTER = re.compile(r"[^\W\d_]")
_SINGLE_DANDAS = ("/", "|", "।")
_INNER_DANDA = re.compile(r"[/|।][ \t]*[^\W\d_]")
_HALF_END = re.compile(r"[/|।](?<![/|।\d].)\s*[^\W\d_]")  # a single danda, with more text after it
_PRINTED_NUMBER = re.compile(r"(?<=[॥।|/.]) ([^\n/|।॥]*\d[^\n/|।॥]*) ॥\Z")
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class Verse(NamedTuple):
    """`id` is the row's own, or else the line where the verse begins. `fields` is the row, if there is one.

    In an edition `id` is the edition's number, and `kind` is what its markup says, if it says.
    A row that cannot be read keeps its place, with an `error` and no text.
    """

    id: Id
    text: str
    line: int
    fields: Mapping[str, Any] = _NO_FIELDS
    error: str | None = None
    kind: Kind | None = None


class Book(NamedTuple):
    """`split` says how the verses were found: `rows`, `verse groups`, `double dandas`, `blank lines`, `lines`
    or `whole`. An edition may state its `scheme`, and `left_out` counts its notes, variants and the like.
    """

    verses: list[Verse]
    split: str
    path: str
    scheme: str | None = None
    left_out: Mapping[str, int] = _NO_FIELDS

    @property
    def marks_verse(self) -> bool:
        """Whether the markup or the dandas set its verses apart from any prose."""
        return self.split in ("verse groups", "double dandas")

    @property
    def is_plain(self) -> bool:
        """Whether it is plain text, with one scheme throughout, and not rows, which each have their own."""
        return self.split != "rows"


class VerseTest(Protocol):
    """Whether these lines are one verse, which only a scanner can tell. With `whole`, all of one."""

    def __call__(self, text: str, /, *, whole: bool = False) -> bool: ...


def has_verse_end(text: str) -> bool:
    return _VERSE_END.search(text) is not None


def has_halves(text: str) -> bool:
    """Whether a line break or a danda divides it."""
    return "\n" in text or _INNER_DANDA.search(_VERSE_END.sub("", text)) is not None


def check_size(text: str) -> None:
    if len(text) > MAX_VERSE_CHARS:
        raise InputError(
            f"{len(text):,} characters is over the limit of {MAX_VERSE_CHARS:,} for one verse",
            "Give a longer text with --file, with blank lines or double dandas between its verses.",
        )


def read_verses(
    source: RowSource,
    *,
    fields: Mapping[str, str] | None = None,
    split: str = "auto",
    is_one_verse: VerseTest | None = None,
) -> Book:
    """The verses of a file (`-` is standard input), or of rows in memory. `fields` is from `--field`.

    TEI is split by its markup. Other text is split at double dandas and blank lines, and where it has
    neither, one verse to a line. Where the layout leaves a doubt, `is_one_verse` is asked, if given.
    """
    if not isinstance(source, str | PathLike):
        return _from_rows(read_rows(source), [], fields)
    return parse_verses(read_contents(source), source, fields=fields, split=split, is_one_verse=is_one_verse)


def parse_verses(
    text: Edition | str,
    path: AnyPath,
    *,
    fields: Mapping[str, str] | None = None,
    split: str = "auto",
    is_one_verse: VerseTest | None = None,
) -> Book:
    """As `read_verses`, for what `read_contents` has read already."""
    name = "standard input" if path == "-" else str(path)
    if split not in SPLITS:
        raise InputError(f"unknown way to split a text: {split!r}", f"Use one of: {', '.join(SPLITS)}.")
    columns = all_spellings(_SPELLINGS, fields)
    if isinstance(text, str):
        text = parse_edition(text, path) or text
    if isinstance(text, Edition):
        book = _from_edition(text, name, split, is_one_verse)
        book = book._replace(scheme=text.scheme, left_out=text.left_out)
    elif holds_rows(text, name, columns):
        broken: list[InputError] = []
        rows = parse_rows(text, path, columns=columns, skipped=broken)
        book = _from_rows(rows, broken, fields)
    else:
        book = _from_plain(_COMMENT.sub("", text) if "#" in text else text, name, split, is_one_verse)
    if not book.verses:
        raise InputError("there is no verse in it", "Give a text with at least one.", path=name)
    return book


def _from_edition(edition: Edition, name: str, split: str, is_one_verse: VerseTest | None) -> Book:
    passages = [each for each in edition.passages if _LETTER.search(each.text) or GAP in each.text]
    if split != "auto" or not edition.marks_verse:
        how, verses = _as_plain(passages, split, is_one_verse)
        return Book(_with_unique_ids(verses), how, name)
    hides_verse = is_one_verse and _has_verse_in_paragraphs(passages, is_one_verse)
    verses = []
    for kind, run in groupby(passages, lambda passage: passage.kind):
        if kind == "verse":
            groups = _with_half_groups_joined(list(run), is_one_verse)
            verses += [verse for group in groups for verse in _verses_in_group(group, is_one_verse)]
        elif hides_verse and any(map(_is_closed, paragraphs := list(run))):
            verses += _as_plain(paragraphs, split, is_one_verse)[1]
        else:
            verses += map(_as_marked, paragraphs if hides_verse else run)
    return Book(_with_unique_ids(verses), "verse groups", name)


def _with_half_groups_joined(groups: list[Passage], is_one_verse: VerseTest | None) -> list[Passage]:
    """The groups, with two that each hold one half of a verse made one."""
    joined: list[Passage] = []
    for group in groups:
        if is_one_verse and joined and len(joined[-1].lines) == len(group.lines) == 1 and _is_closed(group):
            half, whole = joined[-1], replace(joined[-1], lines=joined[-1].lines + group.lines)
            if not (_is_closed(half) or has_halves(half.text)) and is_one_verse(whole.text, whole=True):
                joined[-1] = whole
                continue
        joined.append(group)
    return joined


def _as_marked(passage: Passage) -> Verse:
    return Verse(passage.id or passage.line, passage.text, passage.line, kind=passage.kind)


def _is_closed(passage: Passage) -> bool:
    return has_verse_end(passage.text)


def _as_plain(passages: list[Passage], split: str, is_one_verse: VerseTest | None) -> tuple[str, list[Verse]]:
    """Passages whose markup does not say what is verse, split as plain text with their numbers put back."""
    printed = [line for passage in passages for line in _printed_lines(passage)]
    how, pieces = _split_plain("\n".join(text for _, text in printed), split, is_one_verse)
    verses = []
    for first, text in pieces:
        line, number = printed[first - 1][0], _PRINTED_NUMBER.search(text, max(0, len(text) - 200))
        verses.append(Verse(number[1], text[: number.start()], line) if number else Verse(line, text, line))
    return how, verses


def _has_verse_in_paragraphs(passages: list[Passage], is_one_verse: VerseTest) -> bool:
    """Whether the edition sets verses as paragraphs by habit, and not by a slip or two."""
    groups = sum(passage.kind == "verse" for passage in passages)
    closed = [passage for passage in passages if passage.kind == "prose" and _is_closed(passage)]
    step = len(closed) // _SAMPLE_PARAGRAPHS + 1
    found = 0
    for at in range(0, len(closed), step):
        text = closed[at].text[:MAX_VERSE_CHARS]
        pieces = _split_plain(text, "auto", None)[1]
        found += step * sum(
            len(piece) <= 2 * _MOST_CHARS_IN_HALF and is_one_verse(piece, whole=True) for _, piece in pieces
        )
    return found >= min(groups, max(3, groups / 10))


def _verses_in_group(group: Passage, is_one_verse: VerseTest | None) -> list[Verse]:
    """A verse group as one verse, unless it holds several, as one that is put round a whole hymn does."""
    text = group.text
    ends = [end[0] for end in _VERSE_END.finditer(text) if _LETTER.search(text, end.end())]
    if len(group.lines) < 4 and not ends:
        return [_as_marked(group)]
    if ends:
        lines = [*group.lines[:-1], f"{group.lines[-1]} {group.id} ॥" if group.id else group.lines[-1]]
        verses = _as_plain([replace(group, id=None, lines=tuple(lines))], "auto", is_one_verse)[1]
    elif is_one_verse and not is_one_verse(text, whole=True):
        runs = _runs_that_scan(list(enumerate(group.lines, group.line)), is_one_verse)
        verses = [Verse(line, verse, line) for line, verse in runs]
    else:
        return [_as_marked(group)]
    # A refrain, a lead-in or a half may end in a double danda too.
    whole = sum(is_one_verse(verse.text, whole=True) for verse in verses[:20]) if is_one_verse else 0
    if len(verses) < 2 or (
        whole < 2 and len(group.lines) <= _MOST_LINES_IN_VERSE and not _is_numbered("".join(ends))
    ):
        return [_as_marked(group)]
    return [verse._replace(kind="verse") for verse in verses]


def _runs_that_scan(lines: "Pieces", is_one_verse: VerseTest) -> "Pieces":
    """Lines with no double danda among them, cut into verses. Those between two verses are kept together."""
    verses: Pieces = []
    start = at = 0
    while at < len(lines):
        runs = (lines[at : at + count] for count in (2, 4, 1))
        if run := next((run for run in runs if is_one_verse(_joined(run)[1], whole=True)), None):
            verses += [_joined(part) for part in (lines[start:at], run) if part]
            start = at + len(run)
        at = max(start, at + 1)
    return [*verses, _joined(lines[start:])] if start < len(lines) else verses


def _printed_lines(passage: Passage) -> "Pieces":
    """The passage's lines and then a blank one, unless an unnumbered double danda may end half a verse."""
    lines = list(enumerate(passage.lines, passage.line))
    number, last = lines.pop()
    if passage.id:
        return [*lines, (number, f"{last} {passage.id} ॥"), (number, "")]
    return [*lines, (number, last)] + [(number, "")] * (not has_verse_end(last))


def _with_unique_ids(verses: list[Verse]) -> list[Verse]:
    """The verses, with `~2`, `~3` and so on after a repeated id. A verse keeps its id before prose does."""
    seen: Counter[Id] = Counter()
    for at in sorted(range(len(verses)), key=lambda at: verses[at].kind == "prose"):
        name = verses[at].id
        seen[name] += 1
        if seen[name] > 1:
            verses[at] = verses[at]._replace(id=f"{name}~{seen[name]}")
    return verses


def _from_plain(text: str, name: str, split: str, is_one_verse: VerseTest | None) -> Book:
    how, pieces = _split_plain(text, split, is_one_verse)
    if len({line for line, _ in pieces}) < len(pieces):  # Verses share a line, so it cannot be their id.
        return Book([Verse(number, verse, line) for number, (line, verse) in enumerate(pieces, 1)], how, name)
    return Book([Verse(line, verse, line) for line, verse in pieces], how, name)


def _from_rows(rows: list[Row], broken: list[InputError], fields: Mapping[str, str] | None) -> Book:
    rename = renamer(_SPELLINGS, fields)
    verses = [Verse(e.line or 0, "", e.line or 0, error=f"{e.cause}. {e.remedy}") for e in broken]
    has_text = False
    for row in rows:
        try:
            named = rename(row.fields)
            text = unprinted(named.get("text"))
        except InputError as error:
            raise error.at(row.path, row.line) from None
        row_id = as_id(named.get("id"), row.number)
        has_text = has_text or ("text" in named and not isinstance(text, dict))
        if isinstance(text, list) and all(isinstance(line, str) for line in text):
            text = "\n".join(text)
        if isinstance(text, str) and not is_blank(text):
            verses.append(Verse(row_id, text, row.line, named))
        else:
            verses.append(
                Verse(row_id, "", row.line, named, "this row has no text. Put the verse in `text`.")
            )
    if not has_text:
        held = rows[0].fields.items()
        names = [
            name
            for key, v in held
            for name in ([f"{key}.{each}" for each in v] if isinstance(v, dict) else [key])
        ]
        found = ", ".join(map(repr, names[:8]))
        raise rows[0].error(f"no row has a `text` (this one has {found})", "Name it with --field text=NAME.")
    return Book(sorted(verses, key=lambda verse: verse.line), "rows", rows[0].path)


Pieces = list[tuple[int, str]]
"""Texts, each after the number of its first line."""


def _split_plain(text: str, split: str, is_one_verse: VerseTest | None) -> tuple[str, Pieces]:
    if split == "lines":
        return "lines", _lines(1, text)
    if split == "blank-lines":
        return "blank lines", [_joined(block) for block in _blocks(_lines(1, text))]
    text = _LOST_SYLLABLES.sub(GAP, text) if ".. .." in text else text
    parts = _VERSE_END.split(text)
    if len(parts) > 1:
        pieces = list(_at_double_dandas(parts, is_one_verse))
        return "double dandas", _with_halves_paired(_with_speakers(pieces), is_one_verse)
    lines = _lines(1, text)
    blocks = _blocks(lines)
    if len(blocks) > 1:
        return "blank lines", _with_speakers([verse for block in blocks for verse in _verses_of(block)])
    if 1 < len(lines) <= _MOST_LINES_IN_VERSE and is_one_verse and is_one_verse(text):
        return "whole", [_joined(lines)]
    return "lines", _with_speakers(lines)


def _at_double_dandas(parts: list[str], is_one_verse: VerseTest | None) -> Iterator[tuple[int, str]]:
    bodies, ends = parts[::2], [*parts[1::2], ""]
    # Some files have a blank line after every line, and there it ends nothing.
    spaced = 2 * sum(["\n\n" in body.strip() for body in bodies if "\n\n" in body]) >= len(bodies) - 1
    line = 1
    for body, end in zip(bodies, ends, strict=True):
        verse = body.lstrip()
        line += body.count("\n")
        if "\n" not in verse:
            if verse[:1].isalpha() or _LETTER.search(verse):
                yield line, verse + end
        else:
            lines = _lines(line - verse.count("\n"), verse + end)
            blocks = _blocks(lines)
            for block in [lines] if spaced and len(blocks) == len(lines) else blocks:
                start = _start_of_verse(block, is_one_verse) if end and block[-1] == lines[-1] else 0
                yield from (
                    [*_verses_of(block[:start]), _joined(block[start:])] if start else _verses_of(block)
                )


def _start_of_verse(block: Pieces, is_one_verse: VerseTest | None) -> int:
    """How many lines of prose stand before the verse that ends the block, with no blank line after them."""
    if not is_one_verse or len(block) < (2 if _HALF_END.search(block[-1][1]) else 3):
        return 0
    counts = [
        count
        for count in (len(block), *_USUAL_LINES_IN_VERSE)
        if count <= min(len(block), _MOST_LINES_IN_VERSE)
    ]
    found = (count for count in counts if is_one_verse(_joined(block[-count:])[1], whole=True))
    return len(block) - next(found, len(block))


def _with_halves_paired(pieces: Pieces, is_one_verse: VerseTest | None) -> Pieces:
    """The pieces, with half-verses joined into verses.

    Wikisource ends each half-verse with a double danda, and a web page may leave a blank line after it.
    """
    verses: Pieces = []
    run: Pieces = []
    for piece in pieces:
        text = piece[1]
        if _HALF_END.search(text) or len(text) > _MOST_CHARS_IN_HALF or text.count("\n") > 1:
            if run:
                verses += _paired(run, is_one_verse)
                run = []
            verses.append(piece)
        elif not _is_numbered(text):
            run.append(piece)
        else:
            # A lone numbered half may be the third of a verse whose second has a double danda too.
            if not run and verses and is_one_verse and not _is_numbered(verses[-1][1]):
                run = [verses.pop()]
            verses += _paired([*run, piece], is_one_verse)
            run = []
    return verses + _paired(run, is_one_verse)


def _is_numbered(text: str) -> bool:
    return any(map(str.isdigit, "".join(_VERSE_END.findall(text))))


def _paired(run: Pieces, is_one_verse: VerseTest | None) -> Pieces:
    """The parts of verses, joined from the last one back. Only the last may have a number."""
    if len(run) < 2:
        return run
    verses: Pieces = []
    end = len(run)
    while end:
        count = _parts_in_verse(run[max(0, end - _MOST_LINES_IN_VERSE) : end], is_one_verse)
        verses.append(_joined(run[end - count : end]))
        end -= count
    return verses[::-1]


def _parts_in_verse(parts: Pieces, is_one_verse: VerseTest | None) -> int:
    """How many parts, at the end of these, make one verse."""
    if len(parts) < 2 or not has_verse_end(parts[-1][1]):
        return 1
    (line, before), (last_line, last) = parts[-2:]
    is_numbered, is_closed = _is_numbered(last), has_verse_end(before)
    is_next_line = last_line <= line + before.count("\n") + 1
    if is_closed and not is_next_line and not is_numbered:
        return 1
    if is_one_verse:
        if is_one_verse(last, whole=True):
            return 1
        may_be_three = len(parts) == 3 and is_numbered and has_verse_end(parts[0][1])
        for count in (3, 2) if may_be_three else (2, 4):
            if count <= len(parts) and is_one_verse(_joined(parts[-count:])[1], whole=True):
                return count
        if is_closed and is_one_verse(before, whole=True):
            return 1
    return 2 if is_closed and is_next_line and is_numbered else 1


def _lines(first: int, text: str) -> Pieces:
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), first) if line.strip()]


def _blocks(lines: Pieces) -> list[Pieces]:
    """The runs of lines that have no blank line between them."""
    blocks: list[Pieces] = []
    for number, line in lines:
        if not blocks or blocks[-1][-1][0] != number - 1:
            blocks.append([])
        blocks[-1].append((number, line))
    return blocks


def _verses_of(block: Pieces) -> Pieces:
    """One verse, unless the block is too long for one, or its last line has both halves of a verse."""
    if not any(_LETTER.search(line) for _, line in block):
        return []
    stands_alone = len(block) > 1 and _INNER_DANDA.search(_VERSE_END.sub("", block[-1][1]))
    if len(block) > _MOST_LINES_IN_VERSE or (stands_alone and not block[-2][1].endswith(_SINGLE_DANDAS)):
        return block
    return [_joined(block)]


def _joined(lines: Pieces) -> tuple[int, str]:
    return lines[0][0], "\n".join(line for _, line in lines)


def _with_speakers(pieces: Pieces) -> Pieces:
    """Each speaker's line joined to the verse that follows it."""
    speakers = {at for at, (_, text) in enumerate(pieces[:-1]) if len(text) < 32 and is_speaker_line(text)}
    speakers -= {at - 1 for at in speakers}
    if not speakers:
        return pieces
    return [
        _joined(pieces[at - 1 : at + 1]) if at - 1 in speakers else piece
        for at, piece in enumerate(pieces)
        if at not in speakers
    ]
