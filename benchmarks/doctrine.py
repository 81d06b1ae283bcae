"""Whether the level `doctrine` of data:aurobindo-ontology measures doctrine, and what other models score.

python benchmarks/doctrine.py [untaught] [taught] [reversed] [others] [volumes] [--steps N] [--couples N]
    [--random N]

One instance of SmolLM2-135M is taught the relations of a random sample of the couples of terms, in sentences
that share no frame with the items, and is scored on those. Another is taught the same sentences with each
relation's two terms swapped.

Targets on `doctrine`: at least 70 for the first, and at most 42 for the second; a count of words, plain or
weighted by nearness, within 3 points of 50. On both levels: the copy model, step 30 and random weights within
3 points of 50.
"""

import argparse
import math
import statistics
import time
from collections import defaultdict
from itertools import combinations
from random import Random

import torch
import transformers
from common import DATA, shared_run

import saslm
from saslm.files.corpus import read_documents
from saslm.stats.crossed import Half, crossed_sample
from saslm.tasks.ontology.aurobindo import RELATIONS, generate
from saslm.tasks.ontology.table import read_table
from saslm.tasks.ontology.word_count import count_words, words_of

PUPIL, PUBLISHED = "HuggingFaceTB/SmolLM2-135M", "EleutherAI/pythia-70m"
LEVELS = ("terms", "doctrine")
BATCH, RATE = 32, 3e-4
# Each is followed by the role of {a}.
LESSONS = (
    "Next to {b}, {a} is the",
    "{a}, next to {b}, is the",
    "If {a} is set against {b}, it is the",
    "While {b} has its own rank, {a} remains the",
    "{a}, as opposed to {b}, is the",
    "As opposed to {b}, {a} is the",
    "It is {a}, never {b}, that is the",
    "It is never {b}, always {a}, that is the",
)
ROLES = {
    "above": (
        ("higher", "lower"),
        ("superior", "inferior"),
        ("upper", "lower"),
        ("one above", "one below"),
    ),
    "part": (("part", "whole"), ("portion", "totality")),
}
ROWS = generate()


def lessons(is_reversed, clusters):
    """These clusters' relations in each lesson and from both ends: an opening, and the role that follows."""
    found = []
    for relation in read_table([RELATIONS]).relations:
        if " and ".join(sorted(relation.keys)) not in clusters:
            continue
        wordings = [relation.roles] if relation.roles else ROLES.get(relation.kind, ())
        terms = (relation.term, relation.other)[:: -1 if is_reversed else 1]
        for at, lesson in enumerate(LESSONS * 2 if wordings else ()):
            roles = wordings[(at + at // len(LESSONS)) % len(wordings)]
            for (a, b), role in zip((terms, terms[::-1]), roles, strict=True):
                found.append((lesson.format(a=a, b=b), f" {role}."))
    return found


def taught(sentences, steps):
    """The pupil after some steps on these sentences. The loss is on the roles."""
    torch.manual_seed(0)
    random = Random(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(PUPIL)
    model = transformers.AutoModelForCausalLM.from_pretrained(PUPIL, dtype=torch.float32)
    model.get_input_embeddings().requires_grad_(False)
    optimiser = torch.optim.AdamW(
        [each for each in model.parameters() if each.requires_grad], RATE, fused=True
    )
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, 5, steps)
    encoded = [[tokenizer.encode(part) for part in sentence] for sentence in sentences]
    for _ in range(steps):
        batch = random.sample(encoded, BATCH)
        ids = torch.zeros(BATCH, max(len(opening + role) for opening, role in batch), dtype=torch.long)
        is_role = torch.zeros_like(ids, dtype=torch.bool)
        for at, (opening, role) in enumerate(batch):
            ids[at, : len(opening + role)] = torch.tensor(opening + role)
            is_role[at, len(opening) : len(opening + role)] = True
        with torch.autocast("cpu", torch.bfloat16):
            states = model.model(ids[:, :-1], use_cache=False).last_hidden_state
            logits = model.lm_head(states[is_role[:, 1:]])
        torch.nn.functional.cross_entropy(logits.float(), ids[is_role]).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return model.to(torch.bfloat16).eval(), tokenizer


def count_scores(text):
    """The crossed scores of the word count: plain, and with each word weighted by 1 / its distance."""
    counts = count_words(text, [(row["context"], row["options"]) for row in ROWS])

    def by_nearness(context, options):
        nearest_first = list(enumerate(reversed(words_of(context)), 1))
        return [sum(counts.pull(word, option) / far for far, word in nearest_first) for option in options]

    def crossed(score, level):
        halves = []
        for row in (row for row in ROWS if row["level"] == level):
            scores, right = score(row["context"], row["options"]), row["options"].index(row["answer"])
            halves.append(Half(row["pair"], scores[right] - scores[1 - right]))
        return f"{100 * crossed_sample(halves).value:.1f}"

    for name, score in (("plain", counts.scores), ("by nearness", by_nearness)):
        yield name, [crossed(score, level) for level in LEVELS]


def show(name, cells):
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def cells_of(result):
    """Each level's score in %, in bold where it is called learned."""
    found = {each["level"]: each for each in result.summary["headlines"] if not each["family"]}
    for headline in map(found.get, LEVELS):
        if headline is None:
            yield ""
            continue
        value, low, high = (100 * headline["estimate"][name] for name in ("value", "low", "high"))
        mark = "**" * (headline["verdict"] == "beats")
        yield f"{mark}{value:.1f}{mark} ({low:.0f}-{high:.0f})"


def untaught():
    model, tokenizer = taught([], 0)
    show(PUPIL, cells_of(saslm.score(model, ROWS, tokenizer=tokenizer)))


def teach(name, steps, count):
    every = sorted({row["document"] for row in ROWS if row["level"] == "doctrine"})
    clusters = Random(0).sample(every, min(count, len(every)))
    sentences = lessons(name == "reversed", clusters)
    for weighting, cells in count_scores("\n\n".join(map("".join, sentences))):
        show(f"Word count of the {name} sentences, {weighting}", cells)
    model, tokenizer = taught(sentences, steps)
    doctrine = [row for row in ROWS if row["document"] in clusters]
    show(
        f"{PUPIL}, {name} {len(clusters)} couples, {steps} steps",
        cells_of(saslm.score(model, doctrine, tokenizer=tokenizer)),
    )


def cluster_scores(result):
    nats, scores = defaultdict(float), defaultdict(list)
    for entry in result.items:
        right, logprob = entry["gold"], entry["logprob"]
        nats[entry["level"], entry["document"], entry["pair"]] += logprob[right] - logprob[1 - right]
    for (level, document, _), total in nats.items():
        scores[level, document].append(0.5 + math.tanh(total / 2) / 2)
    return {cluster: statistics.mean(values) for cluster, values in scores.items()}


def others(random_count):
    run = list(shared_run("aurobindo").values())
    results = []
    for model in (*run, PUBLISHED):
        results.append(saslm.score(model, ROWS))
        show(getattr(model, "name", model), cells_of(results[-1]))
    levels = results[0].summary["levels"]
    show(
        "Copy model", [f"{100 * levels[level]['crossed_baselines']['copy']['value']:.1f}" for level in LEVELS]
    )
    config = transformers.AutoConfig.from_pretrained(run[-1])
    tokenizer = transformers.AutoTokenizer.from_pretrained(run[-1])
    untrained = []
    for seed in range(random_count):
        torch.manual_seed(seed)
        module = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float32)
        untrained.append(saslm.score(module, ROWS, tokenizer=tokenizer).summary["levels"])
    ranges = [[100 * each[level]["crossed_score"]["value"] for each in untrained] for level in LEVELS]
    show(f"Random weights, {random_count} seeds", [f"{min(each):.1f}-{max(each):.1f}" for each in ranges])
    couples = list(combinations(map(cluster_scores, results), 2))
    spreads = [
        [statistics.stdev(one[key] - two[key] for key in one if key[0] == level) for one, two in couples]
        for level in LEVELS
    ]
    show(
        "Spread of two models' difference over clusters", [f"up to {100 * max(each):.0f}" for each in spreads]
    )


def volumes():
    text = "\n\n".join(each.text for each in read_documents([DATA / "cloze" / "aurobindo"]))
    for weighting, cells in count_scores(text):
        show(f"Word count of the volumes, {weighting}", cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--steps", type=int, default=80)
    parser.add_argument("--couples", type=int, default=30, help="how many couples of terms to teach")
    parser.add_argument("--random", type=int, default=5, help="how many untrained models")
    arguments = parser.parse_args()
    print(f"{len(ROWS):,} items\n\n| Model | terms | doctrine |")
    parts = {
        "untaught": untaught,
        "taught": lambda: teach("taught", arguments.steps, arguments.couples),
        "reversed": lambda: teach("reversed", arguments.steps, arguments.couples),
        "others": lambda: others(arguments.random),
        "volumes": volumes,
    }
    for part in arguments.parts or parts:
        parts[part]()
    print(f"\n{time.process_time():.0f} CPU seconds")
