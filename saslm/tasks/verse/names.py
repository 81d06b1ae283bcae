"""Metres' names in Sanskrit, as options that a model which reads only Sanskrit can rank."""

from collections.abc import Sequence
from itertools import combinations
from random import Random
from typing import Any

from saslm.metre.catalogue import find_metre
from saslm.stats.figure import Cheat
from saslm.tasks.sampling import OPTION_COUNT
from saslm.tasks.shortcuts import Shortcuts, Variant, choose, option_fields, variant
from saslm.tasks.verse.scansion import MIXTURES
from saslm.tasks.verse.source import SoundVerse
from saslm.text.schemes import from_slp1

# In SLP1. The catalogue has no diacritics, so a rare metre that is missing here keeps its plain letters.
_NAMES = """
    anuzwup indravajrA upendravajrA upajAtiH vaMSasTam indravaMSA vaMSamAlA trizwup pramARikA SAlinI
    raTodDatA svAgatA doDakam drutavilambitam pramitAkzarA towakam BujaNgaprayAtam sragviRI vESvadevI
    praharziRI rucirA maYjuBAziRI mattamayUram vasantatilakA mAlinI mandAkrAntA SiKariRI hariRI pfTvI
    narkuwakam SArdUlavikrIqitam sragDarA viyoginI puzpitAgrA mAlaBAriRI aparavaktram udgatA AryA gItiH
    upagItiH AryAgItiH udgItiH vEtAlIyam OpacCandasikam pAdAkulakam
"""
CUE = "asya vfttam"  # "Its metre is"
MOST_RIVALS = 6

# Handbooks call a verse by the mixture or the class that it belongs to as readily as by its own name.
WIDER_NAMES = {
    **{name: (mixture,) for name, mixture in MIXTURES.items()},
    "vamsamala": ("upajati",),
    **dict.fromkeys(("viyogini", "aparavaktra"), ("vaitaliya",)),
    **dict.fromkeys(("malabharini", "puspitagra"), ("aupacchandasika",)),
}


def sanskrit_names() -> dict[str | None, str]:
    """Each metre's name in SLP1, by the catalogue's name for it."""
    return {find_metre(from_slp1(name, "iast")): name for name in _NAMES.split()}


def name_options(verses: Sequence[SoundVerse], random: Random) -> tuple[list[dict[str, Any]], list[Cheat]]:
    """Each verse's fields for `saslm score`, and what the shortcuts score on them. No verse is left out."""
    known, shortcuts = sanskrit_names(), Shortcuts([verse.slp1() for verse in verses])
    names = {metre: known.get(metre, metre) for metre in sorted({verse.metre for verse in verses})}

    def variants(verse: SoundVerse) -> list[Variant[Sequence[str]]]:
        others = [metre for metre in names if metre != verse.metre]
        others = [metre for metre in others if metre not in WIDER_NAMES.get(verse.metre, ())] or others
        rivals = random.sample(others, min(len(others), MOST_RIVALS))
        context = f"{verse.slp1()}\n{CUE}"
        all_scores = {
            metre: shortcuts.option_scores(context, names[metre]) for metre in (verse.metre, *rivals)
        }
        return [
            variant(wrong, [all_scores[metre] for metre in (verse.metre, *wrong)])
            for wrong in combinations(rivals, min(len(rivals), OPTION_COUNT - 1))
        ]

    chosen = choose(map(variants, verses), None, always_kept=len(verses))
    fields = []
    for verse, wrong in zip(verses, chosen.items, strict=True):
        cue, right, *rivals = (
            from_slp1(text, verse.scan.scheme)
            for text in (CUE, *(names[each] for each in (verse.metre, *wrong)))
        )
        fields.append(option_fields(f"{verse.written()}\n{cue}", right, rivals, random))
    return fields, chosen.cheats
