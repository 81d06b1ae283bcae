"""A checkpoint's or a file's name is text, whatever it holds."""

import json
import os
import re
import sys

import pytest

from saslm.files.result import file_digest
from tests.models import save_tiny

# Hitopadesa
VERSES = """विद्या ददाति विनयं विनयाद्याति पात्रताम् । पात्रत्वाद्धनमाप्नोति धनाद्धर्मं ततः सुखम् ॥
उद्यमेन हि सिध्यन्ति कार्याणि न मनोरथैः । न हि सुप्तस्य सिंहस्य प्रविशन्ति मुखे मृगाः ॥
"""


@pytest.mark.parametrize("command", ["evaluate", "sweep"])
def test_a_line_end_or_an_escape_in_a_name_stays_text(run, tmp_path, command):
    model = save_tiny(tmp_path / "run" / "a\nForged\x1b[2J-1")
    source = ("--checkpoint", model) if command == "evaluate" else (model.parent,)
    shown = run(command, *source, "--out", tmp_path / "out", "--limit", 2, "--task", "agreement")
    pages = [(tmp_path / "out" / name).read_text() for name in ("report.html", "scorecard.md")]
    for text in (shown.stdout, shown.stderr, *pages):
        assert "Forged" in text and not re.search("\x1b|\nForged", text)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_utf_8_builds_items_that_match_their_card(run, tmp_path):
    verses = tmp_path / os.fsdecode(b"caf\xe9.txt")
    verses.write_text(VERSES)
    run("build", "completion", verses, "--out", items := tmp_path / "items.jsonl")
    assert json.loads((tmp_path / "items.card.json").read_text())["items_sha256"] == file_digest(items)
