"""Does a GPU give the CPU's numbers? `evaluate` runs with no flags, and again with `--device cpu`.

It needs a GPU, and takes the last checkpoint of each of the three runs.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from common import read_jsonl, shared_run

from saslm.files.result import read_result

RUNS = ("sanskrit", "urdu", "aurobindo")


def evaluated(folder, run, flags):
    """Each option's log-probability, the verdicts, the bits per character and the free samples."""
    *_, checkpoint = shared_run(run).values()
    command = ["evaluate", "--checkpoint", checkpoint, "--out", folder, *flags]
    subprocess.run([sys.executable, "-m", "saslm", *command], check=True, stdout=subprocess.DEVNULL)
    score = read_result(folder / "score.json")
    return {
        "device": score.settings["device"],
        "nats": [value for entry in score.items for value in entry["logprob"]],
        "verdicts": [each["verdict"] for each in score.summary["headlines"]],
        "bpc": read_result(folder / "bpc.json").items[0]["bpc"],
        "samples": [row["prediction"] for path in folder.glob("samples.jsonl") for row in read_jsonl(path)],
    }


def show(run, gpu, cpu):
    if gpu["device"] == "cpu":
        sys.exit("PyTorch finds no GPU here.")
    pairs = {name: list(zip(gpu[name], cpu[name], strict=True)) for name in ("nats", "verdicts", "samples")}
    furthest = max(abs(one - other) for one, other in pairs.pop("nats"))
    same = (f"{sum(one == other for one, other in each)} of {len(each)}" for each in pairs.values())
    print(f"| {run} | {furthest:.1e} | {abs(gpu['bpc'] - cpu['bpc']):.1e} | {' | '.join(same)} |")


with TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
    jobs = {
        (run, bool(flags)): pool.submit(evaluated, Path(scratch, f"{run}{len(flags)}"), run, flags)
        for run, flags in product(RUNS, ([], ["--device", "cpu"]))
    }
    print("| Run | Furthest option, in nats | Bits per character | Same verdicts | Same samples |")
    for run in RUNS:
        show(run, jobs[run, False].result(), jobs[run, True].result())
