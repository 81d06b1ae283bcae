"""Two real processes under torchrun, on loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from saslm.lm.shards import launched_place

CHECKOUT = Path(__file__).parents[2]
SMALL = "tests.runs.small:seeded"
# Five, so that two ranks get uneven shares.
ROWS = [
    {"id": n, "task": "sandhi-join", "input": f"{word} eva", "answer": "?", "text": f"{word} " * 90 * (n + 1)}
    | {"context": f"{word} eva is", "options": ["caiva", word], "correct_option": 0}
    for n, word in enumerate(["ca", "tatra", "na", "rāma", "yathā"])
]


def torchrun(*arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        2,
        "--master-addr",
        "127.0.0.1",
        "--master-port",
        port,
    ]
    command = [sys.executable, *map(str, [*launcher, "-m", "saslm", *arguments])]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.run(command, capture_output=True, text=True, cwd=CHECKOUT, env=environment, timeout=240)


@pytest.fixture
def items(tmp_path):
    (tmp_path / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    return tmp_path / "items.jsonl"


def alone_and_shared(run, *arguments):
    shared = torchrun(*arguments, "--json", "-")
    assert shared.returncode == 0, shared.stderr
    return json.loads(run(*arguments, "--json", "-").stdout), json.loads(shared.stdout)


def test_score(run, tiny_checkpoint, items):
    alone, shared = alone_and_shared(run, "score", "--checkpoint", tiny_checkpoint, "--items", items)
    assert [entry["id"] for entry in shared["items"]] == [0, 1, 2, 3, 4]
    assert shared["signature"] == alone["signature"]
    for one, two in zip(alone["items"], shared["items"], strict=True):
        assert two["logprob"] + two["null_logprob"] == pytest.approx(
            one["logprob"] + one["null_logprob"], abs=1e-3
        )


def test_bpc(run, items):
    results = alone_and_shared(run, "bpc", items, "--checkpoint", SMALL)
    alone, shared = (
        [(text["id"], text["bits"]) for text in found["items"][0]["documents"]] for found in results
    )
    assert shared == [(name, pytest.approx(bits, abs=1e-3)) for name, bits in alone]


def test_predict(run, items, tmp_path):
    arguments = ["predict", "--checkpoint", SMALL, "--items", items, "--out"]
    shared = torchrun(*arguments, tmp_path / "shared.jsonl")
    assert shared.returncode == 0, shared.stderr
    run(*arguments, tmp_path / "alone.jsonl")
    assert (tmp_path / "shared.jsonl").read_bytes() == (tmp_path / "alone.jsonl").read_bytes()
    assert len({json.loads(line)["raw"] for line in (tmp_path / "alone.jsonl").read_bytes().splitlines()}) > 1


def test_a_rank_that_dies_ends_the_run_and_leaves_no_file(items, tmp_path):
    ran = torchrun(
        "score", "--checkpoint", "tests.runs.small:dying", "--items", items, "--json", tmp_path / "out.json"
    )
    assert ran.returncode != 0
    assert "exitcode: 9" in ran.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["items.jsonl"]


@pytest.mark.parametrize("rank", ["0", "1"])
def test_a_subprocess_of_a_training_job_runs_alone(run, tiny_checkpoint, items, monkeypatch, rank):
    inherited = {"RANK": rank, "WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "TORCHELASTIC_RUN_ID": "job"}
    for name, value in inherited.items():
        monkeypatch.setenv(name, value)
    assert launched_place() == (0, 1)
    assert "Signature" in run("score", "--checkpoint", tiny_checkpoint, "--items", items).stdout
    assert "caiva" in run("sandhi", "join", "ca", "eva").stdout
    monkeypatch.setenv("SASLM_SHARE", "1")
    assert launched_place() == (int(rank), 2)
