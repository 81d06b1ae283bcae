"""What is found of each model's reading, with the costs behind it and the time that it takes.

Give more checkpoints as arguments. The target is the right language and script for each, in about a second.
"""

import sys
import time

from common import MODELS

import saslm
from saslm.lm.reading import LANGUAGES, in_words
from saslm.runs.probe import bits_with_and_without_start, samples_for, with_bits
from saslm.runs.reading import find_reading

PUBLISHED = (
    *("distilbert/distilgpt2", "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M", "google/flan-t5-small"),
    *(
        "google-bert/bert-base-uncased",
        "google-bert/bert-base-multilingual-cased",
        "FacebookAI/xlm-roberta-base",
    ),
)
USUAL_SCHEMES = (None, "devanagari", "iast", "hk", "slp1", "itrans")


def costs(model):
    """The least cost in each language, and the bits without the start token over those with it."""
    samples = with_bits(model, [each for each in samples_for(model) if each.scheme in USUAL_SCHEMES])
    least = [min((s.cost for s in samples if s.language == name), default=float("inf")) for name in LANGUAGES]
    after_start, bare = bits_with_and_without_start(model, min(samples, key=lambda each: each.cost))
    return " ".join(f"{value:8.2f}" for value in (*least, bare / after_start))


if __name__ == "__main__":
    shared = sorted(MODELS.glob("*/checkpoint-*"), key=lambda path: (path.parent, len(path.name), path))
    print(f"{'seconds':>8} {'Sanskrit':>8} {'Urdu':>8} {'English':>8} {'no start':>8}")
    for name in map(str, (*shared, *PUBLISHED, *sys.argv[1:])):
        model = saslm.load_model(name)
        start = time.perf_counter()
        reading = find_reading(model)
        seconds = time.perf_counter() - start
        figures = costs(model) if model.kind == "causal" else " " * 35
        print(f"{seconds:8.2f} {figures}  {in_words('/'.join(name.split('/')[-2:]), reading)}")
