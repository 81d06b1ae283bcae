"""The three rules that turn log-probabilities into a pick."""

import math
from collections.abc import Sequence

from saslm.errors import InputError

RULES = {
    "sum": "log P(option | context)",
    "byte": "the sum over the option's UTF-8 bytes",
    "pmi": "the sum, less log P(option | null context)",
}
DEFAULT_RULE = "pmi"

DECIMALS = 6  # of the scores that a result keeps
# Scores this close differ by rounding alone.
TIE_NATS = 1e-5

_PER_TOKEN_WORDS = ("mean", "token", "avg", "average", "perplexity", "ppl")


def named_rule(value: object) -> str | None:
    """The rule that a row's `rule` field names. The field may mean something else, such as a sutra."""
    name = value.strip().lower() if isinstance(value, str) else None
    return name if name in RULES else None


def check_rule(name: str) -> str:
    rule, remedy = name.strip().lower(), f"Use one of: {', '.join(RULES)}."
    if rule in RULES:
        return rule
    if any(word in rule for word in _PER_TOKEN_WORDS):
        raise InputError(
            "the mean per token is refused: a rare word's later subwords are nearly certain, so that rule "
            "measures tokenization, not knowledge (surface-form competition, Holtzman et al. 2021)",
            remedy,
        )
    raise InputError(f"unknown rule {name!r}", remedy)


def rule_scores(
    logprob: Sequence[float], null_logprob: Sequence[float], byte_counts: Sequence[int], *, has_context: bool
) -> dict[str, list[float]]:
    """Each option's score under each rule. With no context PMI has nothing to measure, and is `sum`."""
    pmi = [given - null for given, null in zip(logprob, null_logprob, strict=True)]
    return {
        "sum": list(logprob),
        "byte": [given / count for given, count in zip(logprob, byte_counts, strict=True)],
        "pmi": pmi if has_context else list(logprob),
    }


def best_options(scores: Sequence[float]) -> list[int]:
    """The index of the highest score, or all of them where they tie."""
    top = max(scores)
    return [index for index, score in enumerate(scores) if score >= top - TIE_NATS]


def credit(picked: Sequence[int], gold: int) -> float:
    """The item's credit, from 0 to 1. Options that tie share it, so their order cannot matter."""
    return 1 / len(picked) if gold in picked else 0.0


def log_loss_nats(scores: Sequence[float], gold: int) -> float:
    """-log of the answer's share, when the scores are made into probabilities among the options."""
    top = max(scores)
    return top - scores[gold] + math.log(math.fsum(math.exp(score - top) for score in scores))
