"""Closed and full standard streams, and what the command line says of skipped input."""

import os
import subprocess
import sys

import pytest

SASLM = f"'{sys.executable}' -m saslm"


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"ulimit -f 1; PYTHONUNBUFFERED=1 {SASLM} grade --demo --json - > result.json", "too large"),
        (f"{SASLM} grade - <&-", "standard input: it is closed"),
        (f"{SASLM} grade --demo >&-", "standard output is closed"),
    ],
    ids=["full", "no input", "no output"],
)
def test_a_stream_that_fails_gives_one_line_and_exit_2(tmp_path, script, cause):
    ran = subprocess.run(script, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert cause in ran.stderr


def test_a_skipped_file_is_named_once(run, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "one.txt").write_text("The boats came in before the rain.")
    (tmp_path / "texts" / "two.odt").write_bytes(b"PK\x03\x04")
    shown = run("bpc", "--checkpoint", "saslm.baselines:copy", tmp_path / "texts").stderr
    assert shown.count("Warning: left out") == shown.count("two.odt") == 1
