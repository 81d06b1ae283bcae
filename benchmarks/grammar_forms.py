"""Do the grammar sets' forms match those of annotated corpora? DCS for Sanskrit, and UD for Urdu.

Every form that the Sanskrit lexicon can supply is compared with each word that has its lemma and features.
"""

import re
import tarfile
from collections import Counter
from contextlib import suppress
from itertools import product

from common import DATA

from saslm.files.treebank import is_treebank, parse_treebank
from saslm.tasks.grammar.pairs import Redraw
from saslm.tasks.grammar.sanskrit import lexicon
from saslm.tasks.grammar.sanskrit.scenes import scenes, words
from saslm.tasks.grammar.urdu import lexicon as urdu
from saslm.text.schemes import from_slp1, to_slp1

TENSES = {
    "present": ("Pres", "Ind"),
    "future": ("Fut", "Ind"),
    "optative": ("Pres", "Opt"),
    "perfect": ("Past", "Ind"),
}
NUMBERS = dict(zip(lexicon.NUMBERS, ("Sing", "Dual", "Plur"), strict=True))
GENDERS = dict(zip(lexicon.GENDERS, ("Masc", "Fem", "Neut"), strict=True))


def our_sanskrit_forms():
    forms = {}
    stems = [(noun.stem, [noun.gender]) for noun in lexicon.nouns()]
    stems += [(scene.patient.stem, [scene.patient.gender]) for scene in scenes() if scene.patient]
    stems += [(stem, GENDERS) for row in lexicon.table("states") for stem in words(row["adjectives"])]
    stems += [(stem, GENDERS) for stem in ("tad", "etad", "idam", "yad")]
    for stem, genders in stems:
        lemma = re.sub("(?<=[vm])at$", "ant", from_slp1(stem, "iast"))
        for cell in map(lexicon.Cell._make, product(genders, lexicon.CASES, NUMBERS)):
            key = (lemma, GENDERS[cell.gender], cell.case[:3].title(), NUMBERS[cell.number])
            forms[key] = lexicon.decline(stem, cell)
    for verb, number in product(lexicon.verbs().values(), NUMBERS):
        for tense, (digit, person) in product(TENSES, enumerate(lexicon.PERSONS, 1)):
            if person == "third" or tense != "perfect":
                with suppress(Redraw):
                    key = (verb.lemma, *TENSES[tense], str(digit), NUMBERS[number], None)
                    forms[key] = verb.form(tense, person, number)
        if verb.passive:
            with suppress(Redraw):
                forms[verb.lemma, "Pres", "Ind", "3", NUMBERS[number], "Pass"] = verb.passive_form(number)
    for verb in {scene.verb for scene in scenes()}:
        for gender in ("masculine", "feminine"):
            with suppress(Redraw):
                cell = lexicon.Cell(gender, "nominative", "singular")
                forms[verb.lemma, "Past", GENDERS[gender], "Nom"] = lexicon.decline(
                    verb.past_participle(), cell
                )
            for case in ("nominative", "accusative"):
                with suppress(Redraw):
                    forms[verb.lemma, "Pres", GENDERS[gender], case[:3].title()] = verb.present_participle(
                        gender, case
                    )
    return forms


def dcs_words():
    with tarfile.open(DATA / "dcs" / "held-out.tar.xz") as archive:
        for member in archive:
            text = archive.extractfile(member).read().decode() if member.isfile() else ""
            if is_treebank(text):
                yield from (word for s in parse_treebank(text, member.name, "dcs") for word in s.words)


def sounds(slp1):
    """DCS spells a nasal in two ways, and leaves some words as sandhi made them."""
    slp1 = re.sub("[MNYRnm](?=[kKgGcCjJwWqQtTdDpPbB])|M$", "m", slp1).replace("'", "a")
    slp1 = {"sa": "saH", "eza": "ezaH"}.get(slp1, slp1)
    return re.sub("o$", "aH", re.sub("[srSz]$", "H", re.sub("d$", "t", slp1)))


def sanskrit():
    ours, tally, wrong = our_sanskrit_forms(), Counter(), Counter()
    cells = {}
    for word in dcs_words():
        get = word.features.get
        if get("Person"):
            key = (word.lemma, get("Tense"), get("Mood"), get("Person"), get("Number"), get("Voice"))
        elif get("VerbForm") == "Part" and get("Number") == "Sing" and not get("Voice"):
            key = (word.lemma, get("Tense", "Past"), get("Gender"), get("Case"))
        else:
            key = (word.lemma, get("Gender"), get("Case"), get("Number"))
        if key not in ours or not word.form or get("Formation"):  # Formation marks an aorist, or āṃ cakāra.
            continue
        same = sounds(to_slp1(word.form, "iast")) == sounds(ours[key])
        tally["verbs" if get("Person") else "nominals", same] += 1
        cells[key] = cells.get(key, False) or same
        wrong[word.form, from_slp1(ours[key], "iast")] += not same
    for kinds in (["nominals"], ["verbs"], ["nominals", "verbs"]):
        right, total = (sum(tally[k, s] for k in kinds for s in some) for some in ([True], [True, False]))
        print(f"Sanskrit {' and '.join(kinds)}: {right:,} of {total:,} words match ({right / total:.1%})")
    print(f"Our form is attested in {sum(cells.values()):,} of the {len(cells):,} attested cells")
    print("Commonest differences:", ", ".join(f"{a}/{b} {n}" for (a, b), n in wrong.most_common(20)))
    print("Never as ours:", ", ".join(from_slp1(ours[key], "iast") for key in cells if not cells[key]))


def urdu_genders():
    path = DATA / "benchmarks" / "ur_udtb-ud-test.conllu"
    groups = {row["group"] for row in urdu.table("words") if row["gender"]}
    ours = {noun.word: GENDERS[noun.gender] for noun in urdu.nouns(*groups)}
    tokens = [word for s in parse_treebank(path.read_text(encoding="utf-8"), path, "ud") for word in s.words]
    found = [(w.lemma, w.features["Gender"]) for w in tokens if w.lemma in ours and "Gender" in w.features]
    differ = Counter(lemma for lemma, gender in found if gender != ours[lemma])
    print(f"Urdu: {len(found) - differ.total()} of {len(found)} nouns have our gender; {dict(differ)} differ")


if __name__ == "__main__":
    sanskrit()
    urdu_genders()
