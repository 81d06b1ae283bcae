"""The default path against its limit and against lm-eval: `score`, `sweep` and `metrics` on a tiny model.

The limit is a program that only imports torch and transformers, loads each checkpoint, and runs the model on
the very batches that saslm ran, the probe's too. Each time is the least of three, taken in turns.
Give `peer` to time lm-eval as well.
"""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import MODELS, shared_run, timed
from safetensors.numpy import load_file, save_file

RUN = MODELS / "sanskrit"
CHECKPOINTS = list(shared_run(RUN.name).values())
TURNS, LONG_RUN = 3, 40

RECORD = """
import pickle, sys, torch
from saslm.cli import main
fed = []
def keep(part, arguments):
    if isinstance(part, torch.nn.Embedding):
        fed.append(arguments[0].numpy())
torch.nn.modules.module.register_module_forward_pre_hook(keep)
main(sys.argv[2:], standalone_mode=False)
pickle.dump(fed, open(sys.argv[1], "wb"))
"""
LIMIT = """
import pickle, sys, torch, transformers
fed = pickle.load(open(sys.argv[1], "rb"))
models = [transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32") for name in sys.argv[2:]]
with torch.inference_mode():
    for ids in fed:
        models[-1](torch.from_numpy(ids), use_cache=False)
"""


def process(*arguments, **environment):
    """Its peak memory in MiB."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, *map(str, arguments)], env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return usage.ru_maxrss / 1024


def least(**works):
    turns = [{name: timed(work)[1] for name, work in works.items()} for _ in range(TURNS)]
    return {name: min(turn[name] for turn in turns) for name in works}


def row(name, ours, limit):
    print(f"| {name} | {ours:.2f} s | {limit:.2f} s | {ours / limit:.2f} |", flush=True)


def long_run(folder):
    for step in range(LONG_RUN):
        (copy := folder / f"checkpoint-{step}").mkdir(parents=True)
        for file in CHECKPOINTS[step % 4].glob("*.json"):
            if file.name != "trainer_state.json":
                shutil.copy(file, copy)
        # Equal weights would count once.
        weights = load_file(CHECKPOINTS[step % 4] / "model.safetensors")
        scaled = {name: value * (1 + step / 1000) for name, value in weights.items()}
        save_file(scaled, copy / "model.safetensors", {"format": "pt"})
    return folder


def commands(scratch):
    def saslm(*arguments, **environment):
        shutil.rmtree(scratch / "out", ignore_errors=True)
        return process("-m", "saslm", *arguments, **environment)

    def limit(arguments, checkpoints):
        shutil.rmtree(scratch / "out", ignore_errors=True)
        process("-c", RECORD, fed := scratch / f"{arguments[0]}-{len(checkpoints)}.pickle", *arguments)
        return partial(process, "-c", LIMIT, fed, *checkpoints)

    def cold(arguments):
        with TemporaryDirectory() as empty:
            saslm(*arguments, SASLM_CACHE=empty)

    score = ["score", "--checkpoint", CHECKPOINTS[-1], "--json", scratch / "score.json"]
    bare = limit(score, CHECKPOINTS[-1:])
    took = least(ours=partial(saslm, *score), cold=partial(cold, score), limit=bare)
    row("`score`", took["ours"], took["limit"])
    row("`score`, the first time, when the set is generated", took["cold"], took["limit"])
    evaluate = ["evaluate", "--checkpoint", CHECKPOINTS[-1], "--out", scratch / "out"]
    row(
        "`evaluate`", *least(ours=partial(saslm, *evaluate), limit=limit(evaluate, CHECKPOINTS[-1:])).values()
    )
    sweep = ["sweep", RUN, "--out", scratch / "out"]
    four = least(ours=partial(saslm, *sweep), limit=limit(sweep, CHECKPOINTS))
    row("`sweep` of four checkpoints", *four.values())
    sweep[1] = long_run(scratch / "long")
    _, bare_forty = timed(limit(sweep, list(sweep[1].iterdir())))
    peak, forty = timed(partial(saslm, *sweep))
    further = ((forty - four["ours"]) / (LONG_RUN - 4), (bare_forty - four["limit"]) / (LONG_RUN - 4))
    row(f"each further checkpoint of {LONG_RUN}, in one run (peak {peak:,.0f} MiB)", *further)


def in_a_loop():
    import torch
    import transformers

    import saslm

    model = transformers.AutoModelForCausalLM.from_pretrained(CHECKPOINTS[-1], dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(CHECKPOINTS[-1])
    for limit in (None, 1080):
        measure, fed = partial(saslm.metrics, model, tokenizer, limit=limit), []
        measure()
        with model.get_input_embeddings().register_forward_pre_hook(
            lambda _, ids, fed=fed: fed.append(ids[0])
        ):
            found = measure()

        def bare(fed=fed):
            with torch.inference_mode():
                for ids in fed:
                    model(ids, use_cache=False)

        ends = (100 * found[f"sanskrit-grammar/grammar/crossed_score{end}"] for end in ("", "_low", "_high"))
        name = "`metrics` again, limit={}; grammar {:.1f} ({:.1f}-{:.1f})".format(limit, *ends)
        row(name, *least(ours=measure, limit=bare).values())


def peer(scratch):
    export = ["export", "--items", "data:sanskrit-grammar", "--name", "grammar", "--out", scratch / "tasks"]
    process("-m", "saslm", *export)
    model = ["--model_args", f"pretrained={CHECKPOINTS[-1]},dtype=float32", "--device", "cpu"]
    tasks = ["--include_path", scratch / "tasks", "--tasks", "grammar"]
    took = least(
        **{
            f"{size}": partial(process, "-m", "lm_eval", *model, *tasks, "--batch_size", size)
            for size in (16, 64)
        }
    )
    print(f"lm-eval on one checkpoint, at its better batch size: {min(took.values()):.1f} s")


with TemporaryDirectory() as folder:
    print("| Work | saslm | Limit | Ratio |\n|---|---|---|---|")
    commands(Path(folder))
    in_a_loop()
    if "peer" in sys.argv:
        peer(Path(folder))
