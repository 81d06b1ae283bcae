"""However a command is ended, it says so in one clear line."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

SASLM = [sys.executable, "-m", "saslm"]
VERSE = "धर्मक्षेत्रे कुरुक्षेत्रे समवेता युयुत्सवः"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and devices")


def saslm(*arguments, env=None, stdout=subprocess.PIPE, **options):
    environment = os.environ | (env or {})
    ran = subprocess.run(
        [*SASLM, *map(str, arguments)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=environment,
        timeout=200,
        **options,
    )
    assert b"Traceback" not in ran.stderr and b"Exception ignored" not in ran.stderr, ran.stderr.decode()
    return ran


def test_ctrl_c(tmp_path):
    os.mkfifo(tmp_path / "slow.jsonl")
    process = subprocess.Popen(
        [*SASLM, "grade", "slow.jsonl", "--json", "out.json"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with (tmp_path / "slow.jsonl").open("w"):  # This waits until the command is reading.
        process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[1].startswith(b"Interrupted.")
    assert process.returncode == 130
    assert [file.name for file in tmp_path.iterdir()] == ["slow.jsonl"]


def test_no_room_for_a_file(run, tmp_path):
    row = {"task": "sandhi-join", "input": "ca eva", "prediction": "caiva"}
    run("grade", "-", "--json", tmp_path / "out.json", stdin=json.dumps(row))
    old = (tmp_path / "out.json").read_bytes()
    ran = saslm(
        *("grade", "--demo", "--json", tmp_path / "out.json"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert ran.returncode == 2 and b"out.json: cannot be written" in ran.stderr
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"out.json": old}


def test_no_room_for_standard_output():
    with Path("/dev/full").open("wb") as full:
        ran = saslm("scan-metre", VERSE, stdout=full)
    assert (ran.returncode, ran.stderr) == (2, b"Error: No space left on device.\n")


@pytest.mark.parametrize("arguments", [["grade", "--demo"], ["scan-metre", VERSE, "--json", "-"], ["--help"]])
def test_a_closed_pipe(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    ran = saslm(*arguments, stdout=writing)
    os.close(writing)
    assert ran.returncode != 0 and ran.stderr.count(b"\n") <= 1


def test_a_terminal_that_is_not_utf8():
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    ran = saslm("scan-metre", VERSE, env=ascii_only)
    assert ran.returncode == 0 and b"GGGGLGGG" in ran.stdout and b"not UTF-8" in ran.stderr
    assert json.loads(saslm("grade", "--demo", "--json", "-", env=ascii_only).stdout)["command"] == "grade"
    assert saslm("grade", "--help", env={"PYTHONIOENCODING": "latin-1"}).returncode == 0


def test_no_network(tmp_path):
    with socket.socket() as deaf:  # Bound but not listening, so every connection is refused.
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        empty_cache = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
        ran = saslm("score", "--checkpoint", "openai-community/gpt2", env=hub | empty_cache)
    _loading, message = ran.stderr.splitlines()
    assert ran.returncode == 2 and b"the network" in message


def test_a_models_control_characters_never_reach_the_terminal(run):
    hostile = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e\r"
    rows = [
        {"task": task, "input": VERSE, "answer": "a", "prediction": hostile + "b"}
        for task in ("completion", "sandhi")
    ]
    shown = run("grade", "-", stdin="\n".join(map(json.dumps, rows))).output
    assert "\\x1b" in shown and not set(shown) & set("\x1b\x07\x9b\u202e\r")
