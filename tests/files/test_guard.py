"""Nothing that a person made is replaced, by any command or function, and running again works."""

import csv
import errno
import json
import os
import shutil
import sys
from pathlib import Path

import click
import pytest

import saslm
from saslm import InputError
from saslm.cli import main
from saslm.commands.outputs import FOLDER, Output
from saslm.files.bundled import FIXTURES
from saslm.files.guard import ROWS, check_outputs
from saslm.files.result import RESULT

STORED = Path(__file__).parents[1] / "release" / "stored"
DEMO = FIXTURES / "demo-predictions.jsonl"
VERSES = FIXTURES / "text" / "demo.jsonl"
LOSS = ("bpc", "--loss", 2, "--tokens", 10, "--chars", 20)

# The options that name a path and only read it. Every other one must be an `Output`.
READ = "--items --train-corpus --lexicon --ontology --prompt --ratings --predictions --file --text --verify"
READ_BY = {("review", "collect"): ["--key"]}

STRANGERS = {
    "notes": b"# My model\n\nNotes.\n",
    "rows": '{"id": 1, "text": "रामः", "prediction": "x"}\n'.encode(),
    "settings": b'{"format": 1, "layers": 2}',
    "binary": bytes(range(256)),
    "cut short": b'{"id": 1, "text": "no end',
    "key": (STORED / "format-1" / "review.key.json").read_bytes(),
    "ratings": (STORED / "format-1" / "ratings.csv").read_bytes(),
    "saved ratings": (STORED / "format-1" / "ratings.json").read_bytes(),
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(run):
    def check(name, *arguments):
        before = files()
        assert name in run(*arguments, status=2).stderr
        assert files() == before

    return check


def commands(command=main, words=()):
    if not isinstance(command, click.Group):
        yield words, command
        return
    context = click.Context(command)
    for name in command.list_commands(context):
        yield from commands(command.get_command(context, name), (*words, name))


def test_every_option_that_names_a_path_is_guarded_or_known_to_be_read():
    unguarded = [
        (*words, option.opts[0])
        for words, command in commands()
        for option in command.params
        if isinstance(option, click.Option) and not isinstance(option.type, Output)
        if option.metavar in ("PATH", "FILE", "DIR")
        or option.type.name in ("path", "file", "directory", "filename")
        or option.opts[0].startswith(("--out", "--json", "--save", "--write", "--plot"))
        if option.opts[0] not in (*READ.split(), *READ_BY.get(words, ()))
    ]
    assert unguarded == []


def test_no_output_option_of_any_command_replaces_a_strangers_file(refused, tmp_path_factory):
    source = tmp_path_factory.mktemp("inputs") / "absent.jsonl"
    tried = 0
    for words, command in commands():
        for option in command.params:
            if not isinstance(option.type, Output) or option.metavar == "DIR":
                continue
            needed = ["--checkpoint", "absent"] if words[0] in ("predict", "judge") else []
            for other in command.params:
                if other.required and other is not option:
                    value = "new.jsonl" if isinstance(other.type, Output) else source
                    needed += [value] if isinstance(other, click.Argument) else [other.opts[0], value]
            for kind, data in STRANGERS.items():
                # These are told from the command's own output only once the inputs are read: see below.
                is_late = option.type.holds is ROWS and data.startswith(b"{") and kind != "cut short"
                if not is_late and (kind, option.name) != ("key", "key"):
                    Path("mine.dat").write_bytes(data)
                    refused("mine.dat", *words, *needed, option.opts[0], "mine.dat")
                    tried += 1
    assert tried > 300


def test_the_folders_are_those_whose_functions_check_them():
    folders = {words for words, command in commands() for option in command.params if option.type is FOLDER}
    assert folders == {("evaluate",), ("sweep",), ("export",)}


@pytest.mark.parametrize("release", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_the_files_of_earlier_releases_are_replaced_by_their_kind_alone(run, refused, release):
    shutil.copytree(release, ".", dirs_exist_ok=True)
    for name in ("predictions.jsonl", "items.card.json", "review.key.json", "evaluation/manifest.json"):
        refused(name, *LOSS, "--json", name)
    for name in ("score.json", "grade.json", "twins.json", "verify.json", "review.json"):
        run(*LOSS, "--json", name)
    Path("copy").mkdir()
    run(*LOSS, "--json", shutil.copy("evaluation/manifest.json", "copy"))
    old_key = Path("review.key.json").read_bytes()
    run("review", "make", DEMO, "--out", "review.csv")
    assert [path.read_bytes() for path in Path().glob("review.s*.key.json")] == [old_key]
    run("build", "completion", "verses.txt", "--out", "items.jsonl", "--seed", 5)


def test_empty_files_and_devices_are_written(run):
    Path("empty.json").touch()
    run(*LOSS, "--json", "empty.json")
    run(*LOSS, "--json", os.devnull)
    run("build", "completion", VERSES, "--out", os.devnull)
    assert saslm.read_result("empty.json").command == "bpc"


def test_an_input_of_the_same_kind_is_kept(run, refused, monkeypatch):
    for name in ("a.json", "b.json"):
        run("grade", "--demo", "--json", name)
    Path("link.json").hardlink_to("a.json")
    refused("link.json", "compare", "a.json", "b.json", "--json", "link.json")
    refused("a.json", "compare", "--group", "x=a.json", "--group", "y=b.json", "--json", "a.json")
    Path("tasks.py").touch()
    refused("tasks.py", "grade", "--demo", "--task-file", "tasks.py", "--json", "tasks.py")
    with Path("a.json").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        with pytest.raises(InputError, match="overwrite an input"):
            check_outputs([("a.json", RESULT)], ["-"])


def test_the_public_functions_refuse_too():
    result, built = saslm.bpc_from_loss([2.0], [10], 20), saslm.build_items("completion", VERSES)
    Path("README.md").write_text("# Mine\n")
    for write in (
        result.save,
        built.save,
        lambda path: saslm.write_report(result, path),
        lambda path: saslm.predict("absent", samples=1, out=path),
    ):
        with pytest.raises(InputError, match=r"README\.md"):
            write("README.md")
    assert files() == {Path("README.md"): b"# Mine\n"}


@pytest.mark.parametrize("name", ["report.md", "report.html"])
def test_a_report_replaces_a_report_until_somebody_edits_it(run, refused, name):
    run(*LOSS, "--json", "a.json")
    run("report", "a.json", "--out", name)
    run("report", "a.json", "--out", name, "--title", "Second")
    text = Path(name).read_text("utf-8")
    for edited in (text.replace("Second", "My own words"), text + "A note.\n"):
        Path(name).write_text(edited, "utf-8")
        refused(name, "report", "a.json", "--out", name)
    Path(name).write_text(text.rpartition("<!-- saslm")[0], "utf-8")  # As 0.2 wrote it.
    run("report", "a.json", "--out", name)


def test_a_report_and_a_sheet_do_not_replace_each_other(run, refused):
    run(*LOSS, "--json", "a.json")
    run("report", "a.json")
    run("review", "make", DEMO)
    refused("review.html", "report", "a.json", "--out", "review.html")
    refused("report.html", "review", "make", DEMO, "--out", "report.html")


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "jpg"])
def test_a_plot_replaces_only_our_plot(run, refused, suffix):
    from matplotlib.figure import Figure

    run(*LOSS, "--plot", f"ours.{suffix}")
    run(*LOSS, "--loss", 3, "--tokens", 5, "--plot", f"ours.{suffix}")
    run(*LOSS, "--plot", f"ours.{suffix}")
    Figure(figsize=(10, 5)).savefig(f"theirs.{suffix}", dpi=150)
    refused("theirs", *LOSS, "--plot", f"theirs.{suffix}")


def fill_in(column, value, name="review.csv", source="review.csv", **dialect):
    with Path(source).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows if column == "faithful" else rows[-1:]:
        row[column] = value
    with Path(name).open("w", encoding=dialect.pop("encoding", "utf-8-sig"), newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("column", ["grammatical", "comment", "reviewer", "note", "answer"])
@pytest.mark.parametrize("dialect", [{}, {"delimiter": ";"}, {"delimiter": "\t", "encoding": "utf-16"}])
def test_a_sheet_that_somebody_wrote_in_is_kept(run, refused, column, dialect):
    run("review", "make", DEMO, "--out", "review.csv")
    fill_in(column, "yes", **dialect)
    refused("review.csv", "review", "make", DEMO, "--out", "review.csv")


@pytest.mark.parametrize("sheet", ["review.csv", "review.html"])
def test_an_untouched_sheet_is_made_again_and_each_key_is_kept(run, refused, sheet):
    for limit in (2, 3, 2, 3):
        run("review", "make", DEMO, "--out", sheet, "--limit", limit, "--json", "made.json")
    assert len(list(Path().glob("review.s*.key.json"))) == 2
    refused("review.key.json", "review", "make", DEMO, "--out", "b.csv", "--json", "review.key.json")


def test_settled_rows_are_written_again_until_a_rating_is_changed_by_hand(run, refused):
    row = {"task": "translation", "input": "रामः गच्छति", "answer": "Rama goes", "prediction": "Rama walks"}
    Path("p.jsonl").write_text(json.dumps(row))
    run("review", "make", "p.jsonl", "--out", "review.csv")
    fill_in("faithful", "no", "alice.csv")
    fill_in("faithful", "no", "bob.csv")
    run("review", "collect", "alice.csv", "--out", "settled.jsonl")
    run("review", "collect", "alice.csv", "bob.csv", "--out", "settled.jsonl", "--predictions", "p.jsonl")
    refused("alice.csv", "review", "collect", "--json", "alice.csv", "bob.csv")
    refused("p.jsonl", "review", "collect", "alice.csv", "--out", "p.jsonl")
    settled = json.loads(Path("settled.jsonl").read_text("utf-8"))
    assert settled["rating"] == "wrong"
    Path("settled.jsonl").write_text(json.dumps(settled | {"rating": "correct"}))
    refused("settled.jsonl", "review", "collect", "alice.csv", "--out", "settled.jsonl")


def test_saved_sets_and_clean_items_are_written_again_until_they_are_edited(run, refused):
    get = ("data", "get", "sanskrit-grammar", "--out")
    search = ("contamination", VERSES, "--items", "set.jsonl", "--workers", 1, "--out")
    for command, name in ((get, "set.jsonl"), (search, "clean.jsonl")):
        run(*command, name)
        run(*command, name)
        first, *rest = Path(name).read_text("utf-8").splitlines(keepends=True)
        edited = json.dumps(json.loads(first) | {"note": "mine"}) + "\n" + "".join(rest)
        for text in (edited, STRANGERS["rows"].decode()):
            Path("edited.jsonl").write_text(text, "utf-8")
            refused("edited.jsonl", *command, "edited.jsonl")


BUILD = ("build", "completion", VERSES, "--out")


@pytest.mark.parametrize("name", ["items.jsonl", "items.train.txt"])
def test_a_build_keeps_what_was_edited(run, refused, name):
    run(*BUILD, "items.jsonl", "--held-out", 0.5)
    run(*BUILD, "items.jsonl", "--held-out", 0.3)
    with Path(name).open("a") as file:
        file.write("mine\n")
    for share in (0.5, 1):
        refused(name, *BUILD, "items.jsonl", "--held-out", share)


def test_a_build_leaves_a_users_training_files_alone(run, refused):
    for name in ("items.train.txt", "items.train.jsonl"):
        Path(name).write_text("mine\n")
    refused("items.train.txt", *BUILD, "items.jsonl", "--held-out", 0.5)
    run(*BUILD, "items.jsonl", "--held-out", 1)
    run(*BUILD, "items.jsonl", "--held-out", 1)
    assert Path("items.train.txt").read_text() == Path("items.train.jsonl").read_text() == "mine\n"


def test_two_sets_of_items_never_share_a_card(run, refused):
    run(*BUILD, "gita.completion", "--held-out", 0.5)
    for ending in ("card.json", "train.txt"):  # As 0.2 named them.
        Path(f"gita.completion.{ending}").rename(f"gita.{ending}")
    refused("gita.card.json", *BUILD, "gita.jsonl")
    run(*BUILD, "gita.completion", "--held-out", 1)
    run(*BUILD, "gita.other", "--held-out", 1, "--limit", 2)
    names = {"gita.completion", "gita.completion.card.json", "gita.other", "gita.other.card.json"}
    assert set(map(str, files())) == names


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((*BUILD, "items.jsonl", "--held-out", 0.5), ("--seed", 3)),
        ((*BUILD, "items.jsonl", "--held-out", 0.5), ("--held-out", 1)),
        (("review", "make", DEMO, "--out", "review.csv"), ("--limit", 2)),
    ],
)
def test_files_that_belong_together_change_together(run, monkeypatch, first, second, step, failure):
    run(*first)
    before, real, calls = files(), getattr(Path, step), []

    def fail_once(path, argument):
        calls.append(path)
        if len(calls) == turn:
            raise failure
        return real(path, argument)

    monkeypatch.setattr(Path, step, fail_once)
    for turn in range(1, 3 if step == "write_bytes" else 6):  # noqa: B007
        calls.clear()
        run(*first, *second, status=2 if isinstance(failure, OSError) else 130)
        assert files() == before


@pytest.mark.parametrize("change", [{"rating": "correct"}, {"my note": "odd"}])
def test_restart_keeps_predictions_that_somebody_added_to(change):
    from saslm.files.store import open_store

    row = json.loads((STORED / "format-1" / "predictions.jsonl").read_text("utf-8").splitlines()[0])
    Path("p.jsonl").write_text(json.dumps(row | change))
    with pytest.raises(InputError, match="would be lost"), open_store("p.jsonl", "run", restart=True):
        pass
