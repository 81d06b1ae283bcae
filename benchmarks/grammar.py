"""The grammar sets' crossed scores on models that know nothing, on a training run, and on XLM-R.

python benchmarks/grammar.py [sanskrit] [urdu] [--random N] [--masked-pairs N]

Targets on the level `grammar`: the 7-gram at 50.0; the copy model and random weights within 3 points of 50,
and within 6 on each point; a point called learned in at most 5% of random models; and the same verdicts with
and without the corpus. Expected of the last checkpoints: 60 or more in Sanskrit, and 70 or more in Urdu.
"""

import argparse

import torch
import transformers
from common import DATA, read_jsonl, shared_run

import saslm
from saslm.data.resolve import resolve

MASKED = "FacebookAI/xlm-roberta-base"
# The Urdu run's own text may not be passed on. Any corpus must give 50.0.
CORPORA = {"sanskrit": DATA / "dcs" / "train.jsonl.gz", "urdu": DATA / "urdu" / "poets.jsonl"}


def headlines(result):
    """Each level's and each point's headline, by level and family."""
    return {(each["level"], each["family"]): each for each in result.summary["headlines"]}


def cheat_scores(result, cheat):
    groups = {
        key: result.summary["families"][key[1]] if key[1] else result.summary["levels"][key[0]]
        for key in headlines(result)
    }
    return {key: f"{100 * group['crossed_baselines'][cheat]['value']:.1f}" for key, group in groups.items()}


def scores(result, interval=False):
    """Each score in %, in bold where it is called learned."""

    def cell(headline):
        found = {name: 100 * headline["estimate"][name] for name in ("value", "low", "high")}
        value = f"**{found['value']:.1f}**" if headline["verdict"] == "beats" else f"{found['value']:.1f}"
        return f"{value} ({found['low']:.0f}-{found['high']:.0f})" if interval else value

    return {key: cell(headline) for key, headline in headlines(result).items()}


def random_models(checkpoint, rows, count):
    """The headlines of untrained models that have this checkpoint's shape and tokenizer."""
    config = transformers.AutoConfig.from_pretrained(checkpoint)
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    for seed in range(count):
        torch.manual_seed(seed)
        module = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float32)
        yield headlines(saslm.score(module, rows, tokenizer=tokenizer))


def measure(language, random_count, masked_pairs):
    rows = read_jsonl(resolve(f"data:{language}-grammar"))
    grammar = [row for row in rows if row["level"] == "grammar"]
    run = list(shared_run(language).values())
    results = [saslm.score(checkpoint, rows) for checkpoint in run]
    with_corpus = saslm.score(run[-1], rows, train_corpus=CORPORA[language])
    untrained = list(random_models(run[-1], grammar, random_count))
    ranges = {key: [100 * each[key]["estimate"]["value"] for each in untrained] for key in untrained[0]}
    columns = {
        "Copy": cheat_scores(results[-1], "copy"),
        "7-gram": cheat_scores(with_corpus, "ngram"),
        "Random weights": {key: f"{min(values):.0f}-{max(values):.0f}" for key, values in ranges.items()},
        **{path.name: scores(result, path == run[-1]) for path, result in zip(run, results, strict=True)},
    }
    if masked_pairs:
        points = len({row["family"] for row in grammar})
        columns["XLM-R"] = scores(saslm.score(MASKED, grammar[: 2 * points * masked_pairs]))
    print(f"\n{rows[0]['set']}, {len(rows):,} items\n\n| Point | {' | '.join(columns)} |")
    order = [(level, None) for level in ("grammar", "sounds")]
    order += dict.fromkeys((row["level"], row["family"]) for row in rows)
    for key in sorted((key for key in order if key in columns["Copy"]), key=lambda key: key[0]):
        cells = [column.get(key, "") for column in columns.values()]
        print(f"| {key[1] or f'**{key[0]}**'} | {' | '.join(cells)} |")
    claimed = sum(any(each["verdict"] == "beats" for each in model.values()) for model in untrained)
    worst = [
        max(abs(value - 50) for key in ranges if bool(key[1]) == is_point for value in ranges[key])
        for is_point in (False, True)
    ]
    print(f"Random models with anything called learned: {claimed} of {random_count}")
    print(f"Their furthest from 50: {worst[0]:.1f} on the level, and {worst[1]:.1f} on a point")
    without, with_it = (
        {key: each["verdict"] for key, each in headlines(result).items() if key[0] == "grammar"}
        for result in (results[-1], with_corpus)
    )
    print(f"The verdicts on grammar are the same with the corpus: {without == with_it}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("languages", nargs="*", default=list(CORPORA))
    parser.add_argument("--random", type=int, default=40, help="how many untrained models")
    parser.add_argument("--masked-pairs", type=int, default=20, help="pairs of each point for XLM-R")
    arguments = parser.parse_args()
    for name in arguments.languages:
        measure(name, arguments.random, arguments.masked_pairs)
