"""Items from the 13 volumes: how many, how fast, how damaged, and whether they measure training.

With the argument `models` it scores the small Sri Aurobindo run, on chapters held out from it.
"""

import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import regex
from common import DATA, MODELS, timed

import saslm
from saslm.files.corpus import read_documents
from saslm.files.output import write_jsonl
from saslm.stats.wording import percent, percent_range

VOLUMES = DATA / "cloze" / "aurobindo"
WHOLE = {"held_out": 1, "max_share": 1}
STEPS = (30, 200, 700, 2191)
SAMPLE = 600

# These are not the builder's own rules for damage, which no item could fail.
DAMAGE = {
    "a loose accent": r"[¯˙´˜ˆ¨ı]|(?<!\p{L})\p{M}|\p{Ll} ?\.\p{Ll}{2}",
    "a note number": r"\p{Ll}[.,;:”’)]?\d",
    "a date": r"\b\d\d? \p{Lu}\p{Ll}+ \d{4}",
    "a heading or a divider": r"\b(?:Chapter|Section|Part) (?:[IVXL]+|One|Two|Three)\b|\*",
    "a broken word": r"\p{L}- \p{L}",
    "a stray character": r"[\p{Cc}\p{Co}\ufffd]",
}


def count_items():
    for name, options in (("--no-balance, all", WHOLE | {"balance": False}), ("the defaults", {})):
        made, seconds = timed(lambda options=options: saslm.build_items("cloze", VOLUMES, **options))
        largest = max(Counter(row["document"] for row in made.rows).values())
        print(f"{name}: {len(made.rows):,} items in {seconds:.0f} s, {made.card.families}")
        print(f"  the largest document gives {percent(largest / len(made.rows))}")
        for kind, pattern in DAMAGE.items():
            print(f"  {kind}: {sum(bool(regex.search(pattern, row['context'])) for row in made.rows)}")


def score_checkpoints(folder):
    unseen = (each for each in read_documents([VOLUMES]) if zlib.crc32(each.id.encode()) % 4 == 0)
    write_jsonl(folder / "unseen.jsonl", [{"id": each.id, "text": each.prose} for each in unseen])
    models = {"copy": saslm.load_model("saslm.baselines:copy")}
    for step in STEPS:
        checkpoint = MODELS / "aurobindo" / f"checkpoint-{step}"
        models[f"step {step}"] = saslm.load_model(str(checkpoint), add_start_token=True)
    for task, options in (
        ("cloze", {}),
        ("style", {"kind": "continuation"}),
        ("style", {"kind": "exchange"}),
    ):
        rows = saslm.build_items(task, folder / "unseen.jsonl", limit=SAMPLE, **WHOLE, **options).rows
        print(f"\n{task} {options.get('kind', '')}: {len(rows)} items")
        for name, model in models.items():
            show(name, saslm.score(model, rows).summary)
    print("\nThe starter items")
    for name, model in models.items():
        for headline in saslm.score(model).summary["headlines"]:
            if headline["family"] is None:
                accuracy = percent(headline["estimate"]["value"])
                print(f"  {name:10}{headline['task']:6}{accuracy} {headline['verdict']}")


def show(name, summary):
    total, headline = summary["total"], summary["headlines"][0]
    figures = {**total["accuracy"], "pairs": total["pair_score"]}
    cells = (f"{rule} {percent(e['value'])} ({percent_range(e)})" for rule, e in figures.items() if e)
    print(
        f"  {name:10}",
        *cells,
        f"chance {percent(total['baselines']['chance']['value'])}",
        headline["verdict"],
        sep="  ",
        flush=True,
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["models"]:
        with tempfile.TemporaryDirectory() as scratch:
            score_checkpoints(Path(scratch))
    else:
        count_items()
