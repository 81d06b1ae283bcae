import errno
import json
import os

import pytest

from saslm import InputError, Result, read_result
from saslm.files.guard import ROWS, check_outputs
from saslm.files.output import replacing

RESULT = Result("score", "version:0", {"rule": "pmi"}, {"n": 1}, [{"id": "रामः\u2028"}], ["a limit"])


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    path = tmp_path / "out.json"
    path.write_text("old")
    with pytest.raises((InputError, KeyboardInterrupt)), replacing(path) as draft:
        draft.write_text("half")
        raise failure
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out.json": "old"}


def test_no_name_of_an_input_can_be_written_over(tmp_path):
    source = tmp_path / "items.jsonl"
    source.touch()
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for output, given in [("soft", source), ("hard", source), ("items.jsonl", tmp_path)]:
        with pytest.raises(InputError, match="overwrite an input"):
            check_outputs([(tmp_path / output, ROWS)], [given])


def test_an_output_that_cannot_be_written_is_refused_beforehand(tmp_path):
    for outputs, message in [
        ([tmp_path], "is a folder"),
        ([tmp_path / "no" / "out"], "does not exist"),
        ([tmp_path / "out"] * 2, "two outputs"),
    ]:
        with pytest.raises(InputError, match=message):
            check_outputs([(output, ROWS) for output in outputs])


def test_a_result_comes_back_as_it_was_saved(tmp_path):
    RESULT.save(tmp_path / "result.json")
    assert read_result(tmp_path / "result.json") == RESULT


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "Upgrade saslm"), ({"items": None}, "not a result file")]
)
def test_a_newer_or_foreign_file_is_refused(tmp_path, change, message):
    (tmp_path / "result.json").write_text(json.dumps(json.loads(RESULT.to_json()) | change))
    with pytest.raises(InputError, match=message):
        read_result(tmp_path / "result.json")
