"""The words of the set, and their forms by vidyut's derivations. All forms are in SLP1, before a pause."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from saslm.tasks.grammar.pairs import Redraw
from saslm.text.schemes import to_slp1

# Our names, and vidyut's.
CASES = {
    "nominative": "Prathama",
    "accusative": "Dvitiya",
    "instrumental": "Trtiya",
    "dative": "Caturthi",
    "ablative": "Panchami",
    "genitive": "Sasthi",
    "locative": "Saptami",
}
NUMBERS = {"singular": "Eka", "dual": "Dvi", "plural": "Bahu"}
GENDERS = {"masculine": "Pum", "feminine": "Stri", "neuter": "Napumsaka"}
PERSONS = {"first": "Uttama", "second": "Madhyama", "third": "Prathama"}
TENSES = {
    "present": "Lat",
    "future": "Lrt",
    "optative": "VidhiLin",
    "perfect": "Lit",
    "periphrastic future": "Lut",
}
_PADAS = {"active": "Parasmaipada", "middle": "Atmanepada"}
_PARTICIPLE_ENDINGS = {"masculine": ("an", "antam"), "feminine": ("antI", "antIm")}


class Cell(NamedTuple):
    """A place in a nominal paradigm."""

    gender: str
    case: str
    number: str


@dataclass(frozen=True)
class Noun:
    stem: str
    gender: str

    def cell(self, case: str, number: str = "singular") -> Cell:
        return Cell(self.gender, case, number)

    def form(self, case: str, number: str = "singular") -> str:
        return decline(self.stem, self.cell(case, number))


@dataclass(frozen=True)
class Verb:
    """`root` is as the Dhatupatha teaches it.

    `passive` says that its passive cannot be read as that of its causative, which would take an object.
    """

    lemma: str
    root: str
    gana: str
    voice: str = "active"
    preverb: str = ""
    passive: bool = False

    def form(self, tense: str = "present", person: str = "third", number: str = "singular") -> str:
        return _only(conjugations(self, tense, person, number, self.voice))

    def passive_form(self, number: str, tense: str = "present") -> str:
        return _only(conjugations(self, tense, "third", number, "passive"))

    def past_participle(self, active: bool = False) -> str:
        """The stem in -ta, or the `active` one in -tavat."""
        stem = _only(_past_participles(self))
        if not active and f"{stem[:-1]}A" in conjugations(
            self, "periphrastic future", "third", "singular", self.voice
        ):
            raise Redraw  # The feminine yātā is also "he will go".
        return stem + "vat" * active

    def present_participle(self, gender: str, case: str) -> str:
        """The nominative or accusative singular. Only an active stem in -a has one that is made so simply."""
        stem = self.form(number="plural").removesuffix("anti")
        if self.form() != stem + "ati":
            raise Redraw
        return stem + _PARTICIPLE_ENDINGS[gender][case == "accusative"]


@cache
def nouns(*groups: str, gender: str | None = None) -> tuple[Noun, ...]:
    """The nouns of these groups, such as `sage` and `king`, or of all."""
    return tuple(
        Noun(stem, row["gender"])
        for row in table("nouns")
        if (not groups or row["group"] in groups) and gender in (None, row["gender"])
        for stem in to_slp1(row["stems"], "iast").split()
    )


@cache
def verbs() -> dict[str, Verb]:
    """The verbs, by lemma."""
    return {
        row["lemma"]: Verb(
            row["lemma"], row["root"], row["class"], row["voice"], row["preverb"], bool(row["passive"])
        )
        for row in table("verbs")
    }


@cache
def table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def decline(stem: str, cell: Cell) -> str:
    """Where the rules allow two forms, either is right, and this is always the same one."""
    return declensions(stem, cell)[0]


@cache
def declensions(stem: str, cell: Cell) -> tuple[str, ...]:
    """vidyut 0.4 errs in a few cells. The first three cases below go round those."""
    vidyut = _vidyut()
    if cell[:2] == ("neuter", "accusative"):  # It would give vāriṇi for the plural vārīṇi.
        return declensions(stem, cell._replace(case="nominative"))
    if (stem, *cell) == ("idam", "neuter", "nominative", "plural"):
        return ("imAni",)
    if stem.endswith(("vat", "mat")) and stem != "balavat" and cell.gender != "feminine":
        # It would give śrīmat the endings of śrī.
        return tuple(form.replace("balav", stem[:-2]) for form in declensions("balavat", cell))
    if cell.gender == "feminine" and stem.endswith(("in", "vat", "mat")):
        stem = decline(stem, Cell("neuter", "nominative", "dual"))  # The feminine stem has this shape.
    if stem == "balavat":
        base = vidyut.Pratipadika.taddhitanta(vidyut.Pratipadika.basic("bala"), vidyut.Taddhita.matup)
    elif cell.gender == "feminine" and stem[-1] in "AI":
        base = vidyut.Pratipadika.nyap(stem)
    else:
        base = vidyut.Pratipadika.basic(stem)
    return _derive(
        vidyut.Pada.Subanta(
            base,
            getattr(vidyut.Linga, GENDERS[cell.gender]),
            getattr(vidyut.Vibhakti, CASES[cell.case]),
            getattr(vidyut.Vacana, NUMBERS[cell.number]),
        )
    )


@cache
def conjugations(verb: Verb, tense: str, person: str, number: str, voice: str) -> tuple[str, ...]:
    vidyut = _vidyut()
    return _derive(
        vidyut.Pada.Tinanta(
            _root(verb),
            vidyut.Prayoga.Karmani if voice == "passive" else vidyut.Prayoga.Kartari,
            getattr(vidyut.Lakara, TENSES[tense]),
            getattr(vidyut.Purusha, PERSONS[person]),
            getattr(vidyut.Vacana, NUMBERS[number]),
            dhatu_pada=None if voice == "passive" else getattr(vidyut.DhatuPada, _PADAS[voice]),
        )
    )


@cache
def _past_participles(verb: Verb) -> tuple[str, ...]:
    vidyut = _vidyut()
    return _derive(vidyut.Pratipadika.krdanta(_root(verb), vidyut.Krt.kta))


def _root(verb: Verb) -> Any:
    vidyut = _vidyut()
    return vidyut.Dhatu.mula(verb.root, getattr(vidyut.Gana, verb.gana), prefixes=verb.preverb.split())


def _only(forms: tuple[str, ...]) -> str:
    """Of a verb's optional forms some are hardly ever written, so such a cell is not used."""
    if len(forms) != 1:
        raise Redraw
    return forms[0]


def _derive(word: Any) -> tuple[str, ...]:
    # 8.4.56 allows a voiced stop before a pause too, but it is not written.
    return tuple(sorted({made.text for made in _grammar().derive(word) if made.text[-1] not in "gqdb"}))


@cache
def _grammar() -> Any:
    return _vidyut().Vyakarana(log_steps=False)


def _vidyut() -> Any:
    """Untyped, because the package's type stubs describe an older release."""
    return import_module("vidyut.prakriya")
