"""What the benchmarks share."""

import json
import os
import sys
import time
from pathlib import Path

DATA = Path(os.environ.get("SASLM_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
if not DATA.is_dir():
    sys.exit("The benchmarks need the evaluation data: set SASLM_DATA to its folder.")
MODELS = DATA.parent / "models"


def shared_run(name):
    """A training run's checkpoints by step, in order."""
    folders = (MODELS / name).glob("checkpoint-*")
    return dict(sorted((int(folder.name.rpartition("-")[2]), folder) for folder in folders))


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def timed(work):
    """What `work()` returns, and the seconds that it took."""
    start = time.perf_counter()
    value = work()
    return value, time.perf_counter() - start
