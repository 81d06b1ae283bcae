"""The shape of a small transformer, and how it trains. The defaults are those that all twins share.

Importing this does not load torch.
"""

from dataclasses import dataclass

WINDOW, MAX_WINDOW = 128, 4096
STEP_TOKENS = 1024
# Like tokenizers differ by less than two seeds of one do.
SEEDS = 3

MIN_STEPS, MAX_STEPS = 100, 800
PASSES = 50


@dataclass(frozen=True)
class Shape:
    """`hidden` is the width inside a layer's MLP, and `spread` the deviation of the first weights."""

    layers: int = 2
    width: int = 96
    heads: int = 3
    hidden: int = 192
    spread: float = 0.04


@dataclass(frozen=True)
class Schedule:
    """AdamW at `rate`, after a warm-up, falling in a line to 0 over the last `decay_share` of the steps.

    With a `muon_rate`, Muon trains the layers' matrices. `bfloat16` is the precision of the forward pass.
    """

    rate: float = 4e-3
    muon_rate: float | None = None
    warmup_steps: int = 20
    decay_share: float = 0.0
    weight_decay: float = 0.3
    dropout: float = 0.1
    bfloat16: bool = False


@dataclass(frozen=True)
class Plan:
    """A window that would begin within `opening_share` of a window from a passage's opening begins there."""

    steps: int
    window: int = WINDOW
    batch_tokens: int = STEP_TOKENS
    opening_share: float = 1 / 8
    shape: Shape = Shape()
    schedule: Schedule = Schedule()

    @property
    def batch(self) -> int:
        return max(1, self.batch_tokens // self.window)

    @property
    def step_tokens(self) -> int:
        return self.batch * self.window

    def rate_share(self, step: int) -> float:
        """The share of the full learning rate at a step, counted from 1."""
        rising = min(1.0, step / self.schedule.warmup_steps)
        falling_steps = self.schedule.decay_share * self.steps
        return min(rising, (self.steps - step + 1) / falling_steps) if falling_steps else rising


def default_steps(training_chars: int) -> int:
    """Enough steps to read a small text many times over; on a large one, under a minute's worth."""
    return min(MAX_STEPS, max(MIN_STEPS, PASSES * training_chars // STEP_TOKENS))
