"""The counts by which `evaluate` tells a writer of verse from one of prose, and judges Urdu by couplets."""

import gzip
import json
from random import Random

from common import DATA, read_jsonl

import saslm
from saslm.bpc.text import bundled_pieces
from saslm.stats.groups import grouped
from saslm.tasks.free import is_laid_out
from saslm.tasks.urdu.metre import TASK

PAIRS, WORDS_IN_LINE = 200, 8


def laid_out_by_work():
    with gzip.open(DATA / "dcs" / "train.jsonl.gz", "rt", encoding="utf-8") as rows:
        works = grouped(map(json.loads, rows), lambda chapter: chapter["work"])
    for work, chapters in works.items():
        lines = [line for chapter in chapters for line in chapter["text"].split("\n")]
        pairs = ["\n".join(lines[at : at + 2]) for at in range(0, len(lines) - 1, 2)]
        drawn = Random(0).sample(pairs, min(PAIRS, len(pairs)))
        rows = ({"prediction": text, "model_scheme": "iast", "cut": False} for text in drawn)
        yield sum(is_laid_out(row, "sanskrit") for row in rows) / len(drawn), work


def credited(texts):
    rows = [{"task": TASK.name, "kind": "write", "free": True, "prediction": text} for text in texts]
    return f"{sum(entry['outcome'] == 'correct' for entry in saslm.grade(rows).items)} of {len(rows)}"


print("Pairs of lines that are laid out as verse:")
for share, work in sorted(laid_out_by_work()):
    print(f"  {share:.0%} {work}")
poems = Random(0).sample(read_jsonl(DATA / "urdu" / "poets.jsonl"), PAIRS)
print("Real couplets that scan:", credited("\n".join(poem["text"].split("\n")[:2]) for poem in poems))
words = " ".join(piece.text for piece in bundled_pieces("urdu")).split()
starts = Random(0).sample(range(len(words) - 2 * WORDS_IN_LINE), PAIRS)
lines = [
    [" ".join(words[at : at + WORDS_IN_LINE]) for at in (start, start + WORDS_IN_LINE)] for start in starts
]
print("Pairs of lines of prose that scan:", credited(map("\n".join, lines)))
alone = sum(saslm.scan_urdu(first).items[0]["valid"] for first, _ in lines)
print(f"Their first lines alone: {alone} of {PAIRS}")
