"""The grammar sets on models that know nothing, and on a training run: accuracy for each phenomenon.

python benchmarks/grammar.py [--set NAME] [--limit N] [--ready] [MODEL...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import DATA, MODELS, read_jsonl, timed

import saslm
from saslm.data.resolve import resolve
from saslm.stats.paired import paired_proportions

parser = argparse.ArgumentParser()
parser.add_argument("models", nargs="*")
parser.add_argument("--set", default="sanskrit-grammar")
parser.add_argument("--limit", type=int)
parser.add_argument("--ready", action="store_true", help="only time the command, with an empty cache")
arguments = parser.parse_args()

if arguments.ready:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "saslm",
            "data",
            "get",
            arguments.set,
            "--out",
            f"{folder}/set.jsonl",
        ]
        _, seconds = timed(
            lambda: subprocess.run(command, env=os.environ | {"SASLM_CACHE": folder}, check=True)
        )
    sys.exit(print(f"ready in {seconds:.1f} s"))

rows = read_jsonl(resolve(f"data:{arguments.set}"))[: arguments.limit]
corpus = DATA / "dcs" / "train.jsonl.gz"
run = [MODELS / "sanskrit" / f"checkpoint-{step}" for step in (30, 200, 1000, 4731)]
columns, entries = {}, {}
for name in arguments.models or ["saslm.baselines:copy", "saslm.baselines:ngram", *run]:
    model_args = {"corpus": str(corpus), "order": "5"} if name == "saslm.baselines:ngram" else None
    model = saslm.load_model(name, model_args=model_args, add_start_token=Path(name) in run)
    result = saslm.score(model, rows)
    headlines, entries[name] = result.summary["headlines"], result.items
    columns[Path(name).name] = {headline["family"] or "all": headline["estimate"] for headline in headlines}

print(rows[0]["set"], len(rows), "items")
print("| Phenomenon |", " | ".join(columns), "| 95% interval of the last |")
for family in [*dict.fromkeys(row["family"] for row in rows), "all"]:
    figures = [column[family] for column in columns.values()]
    cells = " | ".join(f"{figure['value'] * 100:.1f}" for figure in figures)
    print(f"| {family} | {cells} | {figures[-1]['low'] * 100:.0f}-{figures[-1]['high'] * 100:.0f} |")

if "saslm.baselines:ngram" in entries:
    print("The last model less the 5-gram, in points, with a 95% interval clustered by contrast:")
    for family in dict.fromkeys(row["family"] for row in rows):
        counted, last = (
            [entry for entry in entries[model] if entry["family"] == family]
            for model in ("saslm.baselines:ngram", name)
        )
        credits = ([entry["credit"]["sum"] for entry in some] for some in (counted, last))
        found = paired_proportions(*credits, [entry["document"] for entry in last]).as_dict()
        print(family, *(f"{found[key] * 100:+.1f}" for key in ("difference", "low", "high")))
