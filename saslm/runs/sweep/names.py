"""What a checkpoint's name says: how far training had got, and of which run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from saslm.comparison.sweep import Counted

# What trainers call each count. Of a name that has several, the first here is used.
_UNITS: dict[Counted, str] = {
    "step": "(?:global[-_]?)?steps?|iter(?:ation)?s?|it|updates?|ba",
    "token": "tokens?|toks?",
    "word": "words?",
    "epoch": "epochs?|ep",
}
_CHECKPOINT = "checkpoints?|che?ckpt|chkpt?|chck|ckpt?|snapshot"
SUBFOLDERS = ("checkpoints", "ckpts")  # in which a run may keep its checkpoints
FINAL = {"final", "last", "latest", "main"}
_FILLERS = {"best", "model", "weights", "state", "dict", "pytorch", "hf", "at"}
# A number after one of these tells runs apart, and after one of the next it tells nothing.
_SETTINGS = "seed|run|fold|trial|exp|experiment|version|v|lr|bs|batch|layers?|dim|width|depth|size|vocab"
_FIGURES = "(?:(?:val|train|eval)[-_]?)?(?:loss|acc|ppl|bpc|bleu)|rank"

_SIZES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
_NUMBER = r"(\d+(?:\.\d+)?)([kmbt](?![a-z]))?"
_UNIT = "|".join(_UNITS.values())
_COUNT = re.compile(
    rf"(?<![a-z])({_UNIT})[-_=]?{_NUMBER}|(?<![a-z\d.]){_NUMBER}(?:({_UNIT})|[-_]({_UNIT})(?![-_=]?\d))(?![a-z])"
)
_OF_CHECKPOINT = re.compile(rf"(?:^(?=[\d.]+[kmbt]?$)|(?<![a-z])(?:{_CHECKPOINT})[-_=.]?){_NUMBER}")
# Not a date, and not a model's size, as in pythia-70m.
_LAST_NUMBER = re.compile(r"[-_=](0*\d{1,7})(k)?$")
_SETTING = re.compile(rf"(?<![a-z])(?:({_SETTINGS})|{_FIGURES})[-_=]?(\d+(?:\.\d+)?(?:e-?\d+)?)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_SUFFIX = re.compile(r"(?:\.(?:pt|pth|tar|ckpt|gguf|bin|safetensors|pkl|npz|json|txt))+$")
_NAMES_CHECKPOINT = re.compile(rf"(?<![a-z])(?:{_CHECKPOINT}|{_UNITS['step']}|{_UNITS['epoch']})[-_=]?\d")


@dataclass(frozen=True)
class Name:
    """`counts` are by unit, and under None is a number whose unit is not named.

    `series` is what the names of one run share: `gpt` in `gpt-step-500`. `is_guess` marks a number that only
    ends the name, and so may be no count at all.
    """

    counts: Mapping[Counted | None, int | float]
    series: str = ""
    is_final: bool = False
    is_guess: bool = False
    is_in_millions: bool = False


def read_name(name: str) -> Name:
    text = _SUFFIX.sub("", "/".join(part for part in name.lower().split("/") if part not in SUBFOLDERS))
    text = _THOUSANDS.sub("", text)
    settings = [f"{word}-{value}" for word, value in _SETTING.findall(text) if word]
    text = _SETTING.sub("", text).strip("-_=. ")
    counts: dict[Counted | None, int | float] = {}
    starts = [len(text)]
    for found in _COUNT.finditer(text):
        word = found[1] or found[6] or found[7]
        unit = next(unit for unit, words in _UNITS.items() if re.fullmatch(words, word))
        counts[unit] = _number(found[2] or found[4], found[3] or found[5])
        starts.append(found.start())
    named = None if counts else _OF_CHECKPOINT.search(text)
    if bare := None if counts else named or _LAST_NUMBER.search(text):
        counts[None] = _number(bare[1], bare[2])
        starts.append(bare.start())
    words = re.findall(r"[^-_=./ ]+", text[: min(starts)])
    own = [word for word in words if word not in FINAL | _FILLERS and not re.fullmatch(_CHECKPOINT, word)]
    return Name(
        counts,
        "-".join([*own, *settings]),
        is_final=not counts and "best" not in words and bool(FINAL.intersection(words) or not own),
        is_guess=bool(bare and not named),
        is_in_millions=bool(bare and bare[2] in ("m", "b", "t")),
    )


def names_a_checkpoint(name: str) -> bool:
    """Whether the name alone shows a checkpoint, as `checkpoint-200` and `epoch_3` do."""
    return bool(_NAMES_CHECKPOINT.search(name.lower()))


def unit_in(name: str) -> Counted | None:
    """What a folder's name, such as `words-seen`, says that its checkpoints count."""
    units: tuple[Counted, ...] = ("word", "token")
    return next((unit for unit in units if re.search(rf"(?<![a-z]){unit}s(?![a-z])", name.lower())), None)


def _number(digits: str, size: str | None) -> int | float:
    value = Decimal(digits) * _SIZES[size or ""]
    return int(value) if value == int(value) else float(value)
