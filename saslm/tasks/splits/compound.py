"""Give the members of a compound (samasa)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

import click

from saslm.files.treebank import Sentence
from saslm.items.item import Item
from saslm.sandhi.spelling import close_up, fold_nasals
from saslm.scoring.measures import Scoring
from saslm.stats.figure import Cheat, Measure
from saslm.tasks.answers.reply import shorten, unreadable
from saslm.tasks.cheats import on_sample
from saslm.tasks.shortcuts import Shortcuts
from saslm.tasks.splits.items import Draft, built_from, evenly, item_row
from saslm.tasks.splits.parts import (
    BASELINE_ITEMS,
    Words,
    blind_cut,
    cutting_cheat,
    gold_splits,
    joined_input,
    read_answer,
    rejoined,
    same_split,
    worked_split,
)
from saslm.tasks.splits.sources import SOURCE_OPTIONS, Joining, read_joinings, word_key
from saslm.tasks.splits.wrong import LikeWords
from saslm.tasks.task import Builder, BuildRequest, Built, Grade, Task, Wording, set_apart
from saslm.text.tables import VOWELS

# Under a limit, compounds come first whose last member the input uses this often, so a model can know it.
USES_OF_A_KNOWN_WORD = 3
# In letters of SLP1: from one stem to the next (-as, and a changed first sound), and after the last (-AByAm).
MOST_LETTERS_BETWEEN, LONGEST_ENDING = 4, 6

# The Digital Corpus of Sanskrit sets suffixes such as -tva and -vat apart, as if they were members.
_SUFFIX = re.compile(
    "tv(?:a|am|ena|Aya|At|asya|e)|tA[mH]?|ta(?:yA|H|s)|tAy(?:AH|Am|E)|[vm](?:at|An|antam|atA|ataH|atI|antaH)"
    "|(?:maya|tara|tama)[Hm]?|mayI|Sa[sH]"
).fullmatch
# What of a member may differ inside a compound: its ending, or a first sound that sandhi changes.
_ENDING = re.compile(f"[{VOWELS}]+[nNtdsrmMH]*$|.$")
_OPEN_TO_SANDHI = f"{VOWELS}SCh"
_LOOSELY = str.maketrans("AIUFRzwWqQb", "aiufnstTdDv")


def grade(item: Item, prediction: Any) -> Grade:
    whole, stated = joined_input(item, "compound"), gold_splits(item, "members")
    if not stated:
        return set_apart("no answer", "the row has no answer")
    compound, golds = whole.slp1[0], [gold for gold in stated if _spells(whole, gold)]
    if not golds:
        return set_apart(
            "contradicts rules", f"the answer '{shorten(str(stated[0]))}' does not make the compound"
        )
    given = read_answer(prediction, item)
    if given is None:
        missed = {"boundary_f1": (0, len(golds[0].slp1) - 1)}
        return replace(unreadable(prediction, "the members of a compound"), measures=missed)
    got = f"got='{shorten(str(given))}'"
    if any(same_split(given.slp1, gold.slp1) for gold in golds):
        both = 2 * (len(given.slp1) - 1)
        return Grade("correct", got, measures={"boundary_f1": (both, both)})
    counts, gold = max(((_f1_counts(compound, given.slp1, gold.slp1), gold) for gold in golds), key=_f1)
    found = f"{counts[0] // 2} of {len(gold.slp1) - 1} boundaries found, {len(given.slp1) - 1} given"
    return Grade("wrong", f"want='{shorten(str(gold))}' {got}  ({found})", measures={"boundary_f1": counts})


def _spells(compound: Words, members: Words) -> bool:
    """Whether the members make the compound, by sandhi or as the stems that a dictionary cites (rājan)."""
    if rejoined(compound, members):
        return True
    sounds, end = fold_nasals(close_up(compound.slp1[0])).translate(_LOOSELY), 0
    for number, member in enumerate(members.slp1):
        stem = _ENDING.sub("", member)[bool(number) and member[0] in _OPEN_TO_SANDHI :]
        stem = fold_nasals(stem + "a")[:-1].translate(_LOOSELY)
        start = sounds.find(stem, end, end + len(stem) + MOST_LETTERS_BETWEEN * bool(number))
        if start < 0:
            return False
        end = start + len(stem)
    return len(sounds) - end <= LONGEST_ENDING


def _f1(scored: tuple[tuple[int, int], Words]) -> float:
    return scored[0][0] / max(1, scored[0][1])


def _f1_counts(compound: str, given: Sequence[str], gold: Sequence[str]) -> tuple[int, int]:
    """2 TP, and 2 TP + FP + FN."""
    return 2 * len(boundaries(compound, given) & boundaries(compound, gold)), len(given) + len(gold) - 2


def boundaries(compound: str, members: Sequence[str]) -> set[int]:
    """Where in the compound each later member begins, all in SLP1.

    Sandhi may change a member's first sound, so the place is found by its second. A member that cannot be
    aligned with the compound has none.
    """
    from rapidfuzz.distance import Indel

    sounds, letters = fold_nasals(close_up(compound)), fold_nasals("".join(members))
    blocks = Indel.opcodes(letters, sounds).as_matching_blocks()
    places = set()
    for start, member in zip(accumulate(map(len, members)), members[1:], strict=False):
        for offset in (1, 0)[len(member) < 2 :]:
            block = next((block for block in blocks if 0 <= start + offset - block.a < block.size), None)
            if block is not None:
                places.add(block.b + start - block.a)
                break
    return places


def _f1_of_cutting(items: Sequence[Item]) -> Cheat:
    counts = []
    for item in items:
        compound = joined_input(item, "compound").slp1[0]
        counts.append(_f1_counts(compound, blind_cut(compound), gold_splits(item, "members")[0].slp1))
    hits, total = map(sum, zip(*counts, strict=True))
    return Cheat("cut in the middle", hits / max(1, total), counts)


BOUNDARY_F1 = Measure(
    "boundary_f1", "boundary F1", cheat=lambda items: [on_sample(items, BASELINE_ITEMS, _f1_of_cutting)]
)


def compounds_in(
    sentence: Sentence, unjoined: bool
) -> Iterator[tuple[int, str | None, list[str], str | None]]:
    """Each run of members with the inflected word that ends it, and the token in which they are written."""
    start = 0
    for end, word in enumerate(sentence.words):
        if word.in_compound:
            continue
        members, start = sentence.words[start : end + 1], end + 1
        if len(members) < 2 or "Case" not in word.features:
            continue
        first, forms = members[0].number, [member.form for member in members]
        token = next((t for t in sentence.tokens if t.first <= first and word.number <= t.last), None)
        if token or unjoined:
            yield first, None, forms, token.form if token else None


def build(
    request: BuildRequest, unjoined: bool = False, field: Sequence[str] = (), lexicon: Path | None = None
) -> Built:
    found = read_joinings(request, compounds_in, unjoined, field, from_text=False)
    compounds = [each for each in found.usable if not _has_affix(each.parts) and " " not in each.joined]
    left_out = len(found.usable) - len(compounds)
    found.skipped["a member is only an affix, or the members stand apart"] = left_out
    counts = found.words
    if lexicon:
        from saslm.sandhi.lexicon_file import read_lexicon

        counts = counts | Counter(list(read_lexicon(lexicon).nats))
    like = LikeWords({word: n for word, n in counts.items() if word.isalpha() and not _is_affix(word)})
    ordered = evenly(compounds, Random(request.seed))
    ordered.sort(key=lambda joining: found.words[word_key(joining.parts[-1])] < USES_OF_A_KNOWN_WORD)
    drafts = (_draft(joining, like) for joining in ordered)
    shortcuts = Shortcuts([" ".join(joining.parts) for joining in compounds])
    return built_from(drafts, found, request, shortcuts, _OPTIONS_LIMIT)


def _draft(joining: Joining, like: LikeWords) -> Draft:
    count, members = len(joining.parts), " ".join(joining.parts)
    family = f"{count} members" if count < 4 else "4 or more members"
    return Draft(
        item_row("compound", joining, family, joining.joined, members), members, like.wrong_splits(joining)
    )


def _is_affix(word: str) -> bool:
    return len(word) < 2 or word == "an" or bool(_SUFFIX(word))


def _has_affix(members: Sequence[str]) -> bool:
    return any(member in ("a", "an") for member in members) or any(map(_SUFFIX, members[1:]))


_OPTIONS_LIMIT = (
    "For `saslm score`, the wrong option has a rare real word of like spelling for the last member. That "
    "tests knowledge of the members as words, not of where they divide: a table of word counts does well."
)

TASK = Task(
    name="compound",
    language="sanskrit",
    wording=Wording(
        instruction=lambda item: (
            "Split this Sanskrit compound. Give only its members, with + between them, and keep the last "
            "one's ending."
        ),
        answer=lambda item: worked_split(item, "members"),
        max_new_tokens=128,
    ),
    grade=grade,
    cheats=lambda items: [cutting_cheat(items, "compound", "members")],
    measures=(BOUNDARY_F1,),
    scoring=Scoring(rule="sum", tests_vocabulary=True),
    limits=(
        "compound: the members are held to the row's answer, and sources differ on how far to divide. "
        "Boundary F1 credits a cut in the right place, however its members are spelt. The compound's type "
        "is not tested.",
    ),
    builder=Builder(
        build,
        help="A compound and its members.\n\n"
        "INPUT is CoNLL-U whose members have Case=Cpd or Compound=Yes, or a table (JSON Lines, CSV or TSV) "
        "with the columns 'compound' and 'members'.",
        options=(
            *SOURCE_OPTIONS,
            click.Option(
                ["--lexicon"],
                type=click.Path(exists=True, path_type=Path),
                metavar="FILE",
                help="More real words to make wrong options from: a list, or a table of counts.",
            ),
        ),
    ),
)
