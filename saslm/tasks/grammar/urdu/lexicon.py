"""The words of the set, in groups that fit the same frames. Every noun is regular, and has one gender."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Noun:
    """A word of the lexicon. One with no gender is never declined or agreed with."""

    word: str
    gender: str

    @property
    def ending(self) -> str:
        return {"ا": "-ā", "ہ": "-ā", "ی": "-ī"}.get(self.word[-1], "other")

    @property
    def forms(self) -> dict[str, str]:
        """The noun in each cell on which writers agree. A plural spelt like the singular is left out."""
        word, cells = self.word, {"": self.word}
        if (self.gender, self.ending) == ("masculine", "-ā"):
            # A final he is often written where -e is said, so its plain spelling is never surely wrong.
            if word.endswith("ہ"):
                return cells
            stem = word[:-1]
            return cells | {"oblique": stem + "ے", "plural": stem + "ے", "obliques": stem + "وں"}
        cells["oblique"] = word
        if word[-1] in "اہوؤ":
            return cells
        if self.gender == "feminine":
            cells["plural"] = word + ("اں" if self.ending == "-ī" else "یں")
        return cells | {"obliques": word + "وں"}


@cache
def nouns(*groups: str, gender: str | None = None) -> tuple[Noun, ...]:
    rows = [row for row in table("words") if row["group"] in groups and gender in (None, row["gender"])]
    return tuple(Noun(word, row["gender"]) for row in rows for word in row["words"].split(", "))


@cache
def table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
