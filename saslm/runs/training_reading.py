"""How a model reads while it is being trained, when it may know nothing yet.

Its languages name the metrics, so they are decided once. Its script and start token are looked for at each
measurement, until its bits show them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import regex

from saslm.files.result import digest
from saslm.lm.model import LanguageModel
from saslm.lm.reading import Reading
from saslm.runs.evaluate.inputs import Inputs
from saslm.runs.evaluate.plan import Plan
from saslm.runs.evaluate.steps import with_reading
from saslm.runs.reading import find_reading, schemes_of

# A model is being trained on a language that has this share of the rows.
LEAST_SHARE_OF_ROWS = 0.2

_ARABIC, _LETTER = regex.compile(r"\p{Arabic}"), regex.compile(r"\p{Letter}")


@dataclass
class Decided:
    """What earlier measurements of one model found. `readings` are by `options_key`.

    `trained_on` and `trained_scheme` are those of its training text, where some of that was seen.
    """

    languages: tuple[str, ...] = ()
    readings: dict[str, Reading] = field(default_factory=dict)
    trained_on: tuple[str, ...] = ()
    trained_scheme: str | None = None

    def note_training_text(self, rows: Sequence[str]) -> None:
        """Note whether the rows are Sanskrit or Urdu. Other text may be anything, and says nothing."""
        urdu = [row for row in rows if 2 * len(_ARABIC.findall(row)) > len(_LETTER.findall(row))]
        sanskrit = [row for row in rows if schemes_of([(row, None)])]
        shares = {"sanskrit": sanskrit, "urdu": urdu}.items()
        self.trained_on = tuple(name for name, own in shares if len(own) > LEAST_SHARE_OF_ROWS * len(rows))
        schemes = schemes_of((row, None) for row in sanskrit) if "sanskrit" in self.trained_on else ()
        self.trained_scheme = min(schemes) if len(schemes) == 1 else None


def options_key(plan: Plan, inputs: Inputs) -> str:
    """A digest of the options that bear on a reading."""
    flags = (plan.languages, plan.model_scheme, plan.model.start_token, plan.model.add_start_token)
    return digest([flags, sorted(plan.tasks), sorted(inputs.schemes)])


def reading_now(plan: Plan, inputs: Inputs, model: LanguageModel, decided: Decided) -> Reading:
    """How to read the model at this step."""
    earlier = decided.readings.get(options_key(plan, inputs))
    if earlier and _is_settled(earlier, inputs, decided):
        return earlier
    languages = plan.languages or decided.languages
    if not languages and decided.trained_on:
        languages = (*decided.trained_on, *find_reading(model, schemes=inputs.schemes).reads)
    reading = with_reading(replace(plan, languages=languages), inputs, model).reading()
    if reading.is_scheme_given or (reading.basis == "bits" and reading.found_scheme):
        return reading
    guess = decided.trained_scheme or reading.scheme or (earlier.scheme if earlier else None)
    return replace(reading, scheme=guess)


def _is_settled(reading: Reading, inputs: Inputs, decided: Decided) -> bool:
    if reading.basis != "bits":
        return reading.basis == "tokenizer"
    if reading.is_scheme_given or not ("sanskrit" in reading.languages or inputs.schemes):
        return True
    return "sanskrit" in reading.reads and decided.trained_scheme in (None, reading.scheme)
