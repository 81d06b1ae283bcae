"""The manual's examples run, and its links and flags are real."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from saslm.cli import main
from tests import nanogpt
from tests.models import save_tiny
from tests.project import forked
from tests.release.public import flags

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OTHER_PROGRAMS_FLAGS = {
    *("--nproc-per-node", "--nnodes", "--tasks", "--model_args", "--include_path", "--log_samples"),
    *("--output_path", "--strict", "--help", "--ready", "--write"),
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("model"), window=1024)


@pytest.fixture(scope="module")
def shell():
    """Runs a block with bash in a folder."""
    with forked.programs() as programs:

        def run_block(code, folder):
            environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
            command = ["bash", "-eo", "pipefail", "-c", code]
            return subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600
            )

        yield run_block


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples_run(page, shell, checkpoint, tmp_path):
    """A page's blocks run in order, in an empty folder. One that opens with a file name is saved."""
    shutil.copytree(checkpoint, tmp_path / "my-model")
    shutil.copy(nanogpt.__file__, tmp_path / "model.py")
    nanogpt.save_run(tmp_path)
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"# (\w+\.py)\n", code):
            (tmp_path / named[1]).write_text(code, "utf-8")
            continue
        if language == "python":
            (tmp_path / "example.py").write_text(code, "utf-8")
        ran = shell(code if language == "sh" else "python example.py", tmp_path)
        assert ran.returncode == 0, f"{code}\n{ran.stdout}\n{ran.stderr}"


def test_an_example_that_fails_is_noticed(shell, tmp_path):
    (tmp_path / "example.py").write_text("assert input() == 'right'")
    assert shell("echo right | python example.py", tmp_path).returncode == 0
    assert shell("echo wrong | python example.py", tmp_path).returncode == 1
    ran = shell("saslm grade absent.jsonl; echo went on", tmp_path)
    assert (ran.returncode, ran.stdout) == (2, "") and "absent.jsonl" in ran.stderr


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_flag_named_exists():
    known = {flag for own in flags(main).values() for flag in own} | OTHER_PROGRAMS_FLAGS
    named = {
        page.name: re.findall(r"(?<![\w=-])--[a-z][a-z0-9_-]+", page.read_text("utf-8")) for page in PAGES
    }
    assert [(page, flag) for page in named for flag in named[page] if flag not in known] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
