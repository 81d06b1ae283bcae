"""Does each task measure the model? Every task against the cheats and against checkpoints of training runs.

    python benchmarks/validity.py [--write] [TASK or TABLE...]

It prints the tables of the built tasks, and with --write puts them in RESULTS.md. Items are built once, and
each model's result on each set is kept in saslm's cache folder, so only what has changed is scored again.
The first run takes about an hour of one core, most of it training and DistilGPT-2.
"""

import gzip
import json
import re
import sys
import tarfile
from collections import Counter
from functools import cache
from itertools import compress
from pathlib import Path
from statistics import fmean, variance
from unittest.mock import patch

from common import DATA, MODELS, read_jsonl, shared_run
from scipy.stats import spearmanr
from training import DCS_CHECKPOINTS, dcs_corpus, dcs_runs

import saslm
from saslm.baselines.corpus import fit_ngram
from saslm.cloze.items import read_choice_items
from saslm.files.bundled import starter_path
from saslm.files.cache import cache_folder
from saslm.files.output import write_json, write_jsonl
from saslm.files.result import digest
from saslm.metre.scan import scan_metre
from saslm.metre.weights import marked_weights, plain_weights
from saslm.scoring.cheats import Cheats
from saslm.scoring.rules import best_options, credit
from saslm.scoring.score import score_items
from saslm.stats.paired import ALPHA, paired_proportions
from saslm.tasks.registry import scoring_of
from saslm.text.schemes import to_slp1

FOLDER = cache_folder("validity")
PAGE = Path(__file__).with_name("RESULTS.md")
BUILT = ("agreement", "sandhi", "sandhi-join", "compound", "metre", "completion", "metre-name")
URDU_SOURCES = {
    "urdu-metre": "metre.jsonl",
    "urdu-reading": "readings_context.jsonl",
    "urdu-register": "register.jsonl",
    "urdu-script": "roman.jsonl",
}
ITEMS, MANY_ENDINGS, WRITTEN = 400, 2000, 100
COPY, DISTILGPT2, XLM_R = "saslm.baselines:copy", "distilbert/distilgpt2", "FacebookAI/xlm-roberta-base"
# DistilGPT-2 spends two tokens on a Devanagari letter, so it reads whole verses in IAST, as they were built.
READ_AS_BUILT = ("metre", "completion", "metre-name")
CHEATS = Cheats()


def built(task, limit=ITEMS, name=None):
    """Delete the items in the cache folder to build them again. Results are kept by the items' content."""
    path = FOLDER / "items" / f"{name or task}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if task in BUILT:
            saslm.build_items(task, held_out_works(), limit=limit).save(path)
        else:
            write_jsonl(path, urdu_items(task))
    return read_jsonl(path)


def held_out_works():
    folder = FOLDER / "held-out"
    if not folder.exists():
        with tarfile.open(DATA / "dcs" / "held-out.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return folder


def urdu_items(task):
    source = DATA / "urdu" / URDU_SOURCES[task]
    if task == "urdu-metre":  # Some of its lines are only in Roman.
        lines = [row for row in read_jsonl(source) if "urdu" in row]
        source = FOLDER / "urdu-lines.jsonl"
        write_jsonl(source, ({key: row[key] for key in ("id", "poem", "urdu", "metre")} for row in lines))
    return saslm.build_items(task, source, limit=ITEMS).rows


@cache
def loaded(checkpoint):
    return saslm.load_model(checkpoint, add_start_token=checkpoint.startswith(str(MODELS)))


def scored(checkpoint, rows, scheme="devanagari"):
    """Each item's credit under each rule, its document, and the verdict that `saslm score` gives."""
    checkpoint, scoring = str(checkpoint), scoring_of(rows[0]["task"])
    asked = [[row.get(key) for key in ("context", "delimiter", "options", "document")] for row in rows]
    path = (
        FOLDER
        / "results"
        / f"{digest([checkpoint, scheme, asked, scoring.rule, scoring.forms[0].name], 16)}.json"
    )
    if not path.exists():
        print(f"scoring {checkpoint} on {len(rows)} {rows[0]['task']} items", file=sys.stderr, flush=True)
        items, model = read_choice_items(rows), loaded(checkpoint)
        result = score_items(model, items, scoring_of=scoring_of, cheats=CHEATS, model_scheme=scheme)
        headline, total = result.summary["headlines"][0], result.summary["total"]
        path.parent.mkdir(parents=True, exist_ok=True)
        found = {"rule": total["rule"], "verdict": headline["verdict"]}
        found["chance"] = total["baselines"]["chance"]["value"]
        found["value"] = headline["estimate"]["value"]
        found["by_rule"] = {rule: each["value"] for rule, each in total["accuracy"].items()}
        found["credits"] = [entry["credit"][entry["rule"]] for entry in result.items]
        found["documents"] = [entry["document"] for entry in result.items]
        write_json(path, found)
    return json.loads(path.read_text())


@cache
def five_gram():
    return Cheats(fit_ngram([dcs_corpus()], order=5))


def ngram_accuracy(rows, rule):
    return fmean(five_gram().credits(item, rule)["ngram"] for item in read_choice_items(rows))


def cell(result):
    return f"{100 * result['value']:.1f}" + "\\*" * (result["verdict"] == "beats")


def change(first, last):
    found = paired_proportions(first["credits"], last["credits"], first["documents"])
    verdict = "not shown" if found.p >= ALPHA else "higher" if found.difference > 0 else "lower"
    return f"{100 * found.difference:+.1f} ({100 * found.low:+.1f} to {100 * found.high:+.1f}), {verdict}"


def intraclass_correlation(first, last):
    """Of the two models' differences on two items of one document."""
    changes = [after - before for before, after in zip(first["credits"], last["credits"], strict=True)]
    mean, groups = fmean(changes), {}
    for document, value in zip(first["documents"], changes, strict=True):
        groups.setdefault(document, []).append(value - mean)
    products = sum(sum(group) ** 2 - sum(value**2 for value in group) for group in groups.values())
    return products / sum(len(group) * (len(group) - 1) for group in groups.values()) / variance(changes)


def sanskrit_rows(name, rows):
    """One line of each of the Sanskrit tables."""
    runs = [{step: scored(folder, rows) for step, folder in run.items()} for run in dcs_runs().values()]
    first, *between, last = (scored(folder, rows) for folder in shared_run("sanskrit").values())
    copying = scored(COPY, rows)
    english = scored(DISTILGPT2, rows, None if name in READ_AS_BUILT else "devanagari")
    ngram, steps = ngram_accuracy(rows, last["rule"]), list(runs[0])
    values = [[run[step]["value"] for run in runs] for step in steps]
    correlation = fmean(spearmanr(steps, column).statistic for column in zip(*values, strict=True))
    # Two seeds say little about the spread at one step, so it is pooled over the later half of the steps.
    spread = fmean(map(variance, values[len(steps) // 2 :])) ** 0.5
    gain = fmean(values[-1]) - max(copying["value"], english["value"], last["chance"])
    cheats = [f"{100 * last['chance']:.0f}", cell(copying), cell(english), f"{100 * ngram:.1f}"]
    training = [f"{correlation:.2f}", f"{100 * gain:+.1f}", f"{100 * spread:.1f}", f"{gain / spread:.1f}"]
    training.append(f"{100 * (fmean(values[-1]) - ngram):+.1f}")
    by_rule = [
        f"{100 * first['by_rule'][rule]:.0f} to {100 * value:.0f}" for rule, value in last["by_rule"].items()
    ]
    alike = intraclass_correlation(runs[0][steps[-1]], runs[1][steps[-1]])
    return {
        "main": [len(rows), *cheats, *(f"{100 * fmean(each):.1f}" for each in values), *training],
        "shared": [*map(cell, (first, *between, last)), change(first, last), f"{alike:.3f}"],
        "rules": [last["rule"], *by_rule],
    }


def starter_row(task):
    rows = read_jsonl(starter_path(task))
    models = (COPY, DISTILGPT2, max(shared_run("sanskrit").items())[1])
    results = [scored(model, rows) for model in models]
    return [len(rows), f"{100 * results[0]['chance']:.0f}", *map(cell, results)]


def written_row(step, checkpoint):
    """What a checkpoint writes at temperature 1: free samples, and the endings of held-out slokas."""
    model = loaded(str(checkpoint))
    slokas = [row for row in built("completion") if row["metre"] == "anustubh"][:WRITTEN]
    free = saslm.predict(model, samples=WRITTEN, temperature=1, max_new_tokens=64)
    ends = saslm.predict(model, slokas, temperature=1, max_new_tokens=32)
    words = DATA / "grammar" / "treebank" / "dcs-form-frequency.tsv"
    verse = saslm.grade(free.items, lexicon=words).summary["tasks"]["composition"]["measures"]
    ending = saslm.grade(ends.items).summary["tasks"]["completion"]
    scans = ending["measures"]["scans"]
    shares = (verse["free"], verse["half"], verse["known_words"], scans, ending["accuracy"])
    cells = (f"{100 * s['value']:.0f} ({100 * s['low']:.0f}-{100 * s['high']:.0f})" for s in shares)
    return [step, *cells, f"{100 * scans['baseline']['accuracy']:.0f}"]


def urdu_rows(task):
    lines = []
    for source, rows in (("built", built(task)), ("starter", read_jsonl(starter_path(task)))):
        copying, *run = (scored(model, rows, None) for model in (COPY, *shared_run("urdu").values()))
        masked = cell(scored(XLM_R, rows, None)) if source == "starter" else "-"
        cheats = [f"{100 * copying['chance']:.0f}", cell(copying), f"{100 * blind_accuracy(rows):.1f}"]
        lines.append(
            [f"`{task}`", source, len(rows), *cheats, *map(cell, run), change(run[0], run[-1]), masked]
        )
    return lines


def blind_accuracy(rows):
    """The Urdu run's last checkpoint, shown the options alone."""
    bare = [row | {"context": "", "delimiter": ""} for row in rows]
    return scored(max(shared_run("urdu").items())[1], bare, None)["value"]


def weights(slp1_texts):
    return [plain_weights(marked, pause=True) for marked in marked_weights(slp1_texts)]


def with_each_option(row):
    return [to_slp1(row["context"] + row.get("delimiter", " ") + each, "iast") for each in row["options"]]


@cache
def openings():
    """How often a line of the training text opens with words of these weights, in every tenth line."""
    with gzip.open(DATA / "dcs" / "train.jsonl.gz", "rt", encoding="utf-8") as chapters:
        lines = [line for chapter in chapters for line in json.loads(chapter)["text"].split("\n")][::10]
    split = [line.split() for line in to_slp1("\n".join(lines), "iast").replace("@", "").split("\n")]
    return Counter(weights([" ".join(words[: end + 1]) for words in split for end in range(len(words))]))


def by_weights_alone(row):
    counts = [openings()[each] for each in weights(with_each_option(row))]
    return credit(best_options(counts), row["options"].index(row["answer"]))


def has_same_weights(row):
    return len(set(weights(with_each_option(row)))) == 1


def every_option_scans(row):
    return all(scan_metre(text, scheme="slp1").valid for text in with_each_option(row))


def metre_rows():
    """Does the rise stay where the metre cannot tell the options apart?"""
    with patch("saslm.tasks.agreement.task.scans_alike", return_value=True):
        unruled = built("agreement", None, "agreement-any-weights")
    endings = built("completion", MANY_ENDINGS, "completion-many")
    parts = (
        ("agreement", "as built", built("agreement", None, "agreement-all"), bool),
        ("agreement", "with the rule off", unruled, bool),
        ("agreement", "of those, same weights", unruled, has_same_weights),
        ("agreement", "of those, other weights", unruled, lambda row: not has_same_weights(row)),
        ("completion", "as built", endings, bool),
        ("completion", "of those, every option scans", endings, every_option_scans),
        ("completion", "of those, same weights", endings, has_same_weights),
    )
    return [[f"`{task}`", name, *part_row(rows, is_kept)] for task, name, rows, is_kept in parts]


def part_row(rows, is_kept):
    kept = [is_kept(row) for row in rows]
    copying, *run = (part(scored(model, rows), kept) for model in (COPY, *shared_run("sanskrit").values()))
    rows, rule = list(compress(rows, kept)), copying["rule"]
    cheats = [fmean(copying["credits"]), ngram_accuracy(rows, rule), fmean(map(by_weights_alone, rows))]
    figures = [*cheats, *(fmean(result["credits"]) for result in run)]
    return [f"{len(rows):,}", *(f"{100 * each:.1f}" for each in figures), change(run[0], run[-1])]


def part(result, kept):
    return {"rule": result["rule"]} | {
        key: list(compress(result[key], kept)) for key in ("credits", "documents")
    }


def tables(wanted):
    """Each table's lines, by its name."""
    lines = {}
    for name in filter(wanted, BUILT):
        for table, cells in sanskrit_rows(name, built(name)).items():
            lines.setdefault(table, []).append([f"`{name}`", *cells])
    if wanted("starter"):
        lines["starter"] = [[f"`{name}`", *starter_row(name)] for name in BUILT]
    if wanted("written"):
        lines["written"] = [written_row(*each) for each in shared_run("sanskrit").items()]
    if wanted("weights"):
        lines["weights"] = metre_rows()
    if wanted("urdu"):
        lines["urdu"] = [line for task in URDU_SOURCES for line in urdu_rows(task)]
    return lines


def headers():
    runs = (DCS_CHECKPOINTS, *map(shared_run, ("sanskrit", "urdu")))
    own, shared, urdu = ([f"Step {step}" for step in run] for run in runs)
    summary = ["Rank correlation", "Gain", "Seed spread", "Gain / spread", "Over the 5-gram"]
    return {
        "main": ["Task", "n", "Chance", "Copy", "DistilGPT-2", "5-gram", *own, *summary],
        "shared": ["Task", *shared, "Last less first (95% interval)", "Intraclass correlation"],
        "rules": ["Task", "Its rule", "sum", "byte", "pmi"],
        "starter": ["Task", "n", "Chance", "Copy", "DistilGPT-2", shared[-1]],
        "written": [
            *("Step", "Whole verse scans", "First half scans", "Known words"),
            *("Completion scans", "Completion exact", "Scans with a stock ending"),
        ],
        "weights": ["Task", "Items", "n", "Copy", "5-gram", "Weights alone", *shared, "Last less first"],
        "urdu": [
            "Task",
            "Items",
            "n",
            "Chance",
            "Copy",
            "No context",
            *urdu,
            "Last less first",
            "XLM-R base",
        ],
    }


def main():
    named = [word for word in sys.argv[1:] if word != "--write"]
    texts = {}
    for table, lines in tables(lambda name: not named or name in named).items():
        heading = headers()[table]
        texts[table] = "".join(
            f"| {' | '.join(map(str, line))} |\n" for line in (heading, ["---"] * len(heading), *lines)
        )
        print(texts[table])
    # A task's name gives only its own line of a table.
    if "--write" in sys.argv and set(named).isdisjoint(BUILT):
        page = PAGE.read_text("utf-8")
        for table, text in texts.items():
            marker = f"<!-- {table} -->\n"
            page = re.sub(rf"{marker}(?:\n(?:\|.*\n)+)?", lambda _, new=f"{marker}\n{text}": new, page)
        PAGE.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
