"""A sweep of four checkpoints against four runs of lm-eval, as whole processes, and memory over forty."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import DATA, MODELS, timed
from safetensors.numpy import load_file, save_file

ITEMS = 918
RUN = MODELS / "aurobindo"


def process(*arguments):
    """Its peak memory in MiB."""
    child = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return usage.ru_maxrss / 1024


def sweep(run, items, out, *more):
    return process("saslm", "sweep", run, "--items", items, "--task", "cloze", "--out", out, *more)


def lm_eval(checkpoint, tasks):
    model = ["--model_args", f"pretrained={checkpoint},dtype=float32", "--device", "cpu", "--batch_size", 16]
    return process("lm_eval", *model, "--include_path", tasks, "--tasks", "sweep")


with TemporaryDirectory() as scratch:
    folder = Path(scratch)
    items = folder / "items.jsonl"
    everything = ["--held-out", 1, "--max-share", 1, "--no-balance", "--limit", ITEMS]
    volumes = sorted((DATA / "cloze" / "aurobindo").glob("2[1-5]*.pdf"))
    process("saslm", "build", "cloze", *volumes, *everything, "--out", items)
    process("saslm", "export", "--items", items, "--name", "sweep", "--out", folder / "tasks")
    checkpoints = sorted(RUN.glob("checkpoint-*"))
    process("saslm", "score", "--checkpoint", checkpoints[0], "--limit", 1)  # Warms the disk's cache.
    _, one = timed(lambda: process("saslm", "score", "--checkpoint", checkpoints[0], "--items", items))
    peak, ours = timed(lambda: sweep(RUN, items, folder / "four"))
    _, again = timed(lambda: sweep(RUN, items, folder / "four"))
    _, theirs = timed(lambda: [lm_eval(checkpoint, folder / "tasks") for checkpoint in checkpoints])
    print(f"{ITEMS} items. score on one checkpoint: {one:.1f} s.")
    print(f"sweep: {ours:.1f} s, and {again:.1f} s with nothing new.")
    print(f"lm-eval: {theirs:.1f} s, {theirs / ours:.1f}x.")
    (folder / "long").mkdir()
    for step in range(40):
        copy = folder / "long" / f"checkpoint-{step}"
        copy.mkdir()
        for file in checkpoints[step % 4].glob("*.json"):
            (copy / file.name).symlink_to(file)
        # Equal weights would count once.
        weights = load_file(checkpoints[step % 4] / "model.safetensors")
        scaled = {name: value * (1 + step / 1000) for name, value in weights.items()}
        save_file(scaled, copy / "model.safetensors", {"format": "pt"})
    long_peak, seconds = timed(lambda: sweep(folder / "long", items, folder / "forty"))
    print(f"Peak memory: {peak:,.0f} MiB for 4 checkpoints, {long_peak:,.0f} MiB for 40 ({seconds:.0f} s).")
