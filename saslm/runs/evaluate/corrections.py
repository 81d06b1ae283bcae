"""Results that an earlier release got wrong, so that verifying can name why a stored number differs."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Correction:
    """`files` and `places` are patterns. `is_certain` says that the difference is none of the model's doing.

    A correction that is not certain is named as a likely cause, and the file still counts as differing.
    """

    release: str
    files: str
    places: str
    cause: str
    is_certain: bool = False

    def explains(self, place: str) -> bool:
        return re.search(self.places, place) is not None


# The first that fits a value is the one that is named.
CORRECTIONS = (
    *(
        Correction(
            release,
            "-clean",
            "",
            "The clean items no longer include those that are too short to look for.",
            is_certain=True,  # It is a part of another file, which is checked on its own.
        )
        for release in ("0.1", "0.2")
    ),
    Correction(
        "0.1",
        "compare",
        "",
        "compare now rests a cloze verdict on the pair score, tests graded measures, and pools no tasks.",
        is_certain=True,  # It is worked out from the other files, which are checked on their own.
    ),
    Correction(
        "0.1",
        "score",
        r"^summary.*\.against_best_baseline\.",
        "score now counts the copy model among the baselines, so the best baseline and its test may differ.",
        is_certain=True,
    ),
    Correction(
        "0.1",
        "grade",
        r"^summary.*\.baseline\.accuracy$",
        "grade now counts one stock verse, given for every item, among the baselines.",
        is_certain=True,
    ),
    Correction(
        "0.1",
        "grade",
        "",
        "grade now finds the answer in more replies and refuses more non-answers, and it knows more metres.",
    ),
    Correction(
        "0.1",
        "score|bpc|predictions",
        "",
        "0.1 misread some spellings, and got wrong numbers from merged adapters, sliding windows and "
        "longrope. Other models and texts are not affected.",
    ),
    Correction(
        "0.1",
        "contamination",
        "",
        "contamination now reads nested JSON, HTML, editions, and right-to-left PDFs.",
    ),
)


def corrections_since(release: str, file: str) -> list[Correction]:
    return [
        fix for fix in CORRECTIONS if release.startswith(f"{fix.release}.") and re.search(fix.files, file)
    ]
