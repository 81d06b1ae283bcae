"""The command with a local model: prompts, examples, samples, and what may be resumed."""

import json
from dataclasses import replace

import pytest

from saslm import grade, predict
from saslm.files.output import write_jsonl
from saslm.lm.load import wrap_model
from saslm.runs.shots import Examples
from saslm.tasks.answers.known import by_rule, is_label, known_answer
from saslm.tasks.reading import read_items
from saslm.tasks.registry import all_tasks, find_task
from tests.models import byte_tokenizer, save_tiny, tiny_gpt2
from tests.predict.test_generate import Reciter
from tests.user import result_of

SPLITS = {
    "विद्यार्थी": "विद्या + अर्थी",
    "सूर्योदयः": "सूर्य + उदयः",
    "महेशः": "महा + ईशः",
    "इत्यादि": "इति + आदि",
    "सज्जनः": "सत् + जनः",
}
ROWS = [{"task": "sandhi", "input": joined, "answer": split} for joined, split in SPLITS.items()]
GITA = ("कर्मण्येवाधिकारस्ते", "मा फलेषु कदाचन", "मा कर्मफलहेतुर्भूः", "मा ते सङ्गोऽस्त्वकर्मणि")  # Bhagavad Gita 2.47


@pytest.fixture(scope="module")
def model():
    return wrap_model(tiny_gpt2(window=2048), byte_tokenizer())


@pytest.fixture
def command(run, tmp_path, tiny_checkpoint):
    write_jsonl(tmp_path / "items.jsonl", ROWS)

    def invoke(*flags, status=0, checkpoint=tiny_checkpoint, out="out.jsonl"):
        files = ("--items", tmp_path / "items.jsonl", "--out", tmp_path / out)
        return run(
            "predict", "--checkpoint", checkpoint, *files, "--max-new-tokens", 6, *flags, status=status
        )

    return invoke


def reciting(text):
    return Reciter(text), byte_tokenizer(), 512


def recited(folder, rows, template, *flags, text=""):
    """The rows that `predict --prompt` gives for a model that answers a `>` with the text."""
    write_jsonl(folder / "items.jsonl", rows)
    (folder / "prompt.txt").write_text(template)
    model = ("--checkpoint", f"{__name__}:reciting", "--model-arg", f"text={text}")
    files = (
        "--items",
        folder / "items.jsonl",
        "--prompt",
        folder / "prompt.txt",
        "--out",
        folder / "out.jsonl",
    )
    return result_of("predict", *model, *files, "--restart", *flags).items


def prompts(model, rows):
    return [row["prompt"] for row in predict(model, rows, max_new_tokens=1).items]


def test_the_file_is_ready_for_grade(tmp_path):
    rows = [row | {"note": "kept", "rating": "correct"} for row in ROWS]
    row = recited(tmp_path, rows, "{input}>", text=" महा + ईशः\nmore")[2]
    assert (row["prompt"], row["raw"], row["prediction"]) == ("महेशः>", " महा + ईशः\n", "महा + ईशः")
    assert row["note"] == "kept" and "rating" not in row
    assert [entry["outcome"] == "correct" for entry in grade(tmp_path / "out.jsonl").items] == [0, 0, 1, 0, 0]


def test_a_model_reads_and_answers_in_its_own_script(tmp_path):
    [row] = recited(tmp_path, ROWS[2:3], "{input}>", "--model-scheme", "slp1", text="mahA + ISaH")
    assert (row["prompt"], row["input"]) == ("maheSaH>", "महेशः")
    assert grade([row]).items[0]["outcome"] == "correct"


def test_a_plain_prompt_has_examples_but_never_the_items_own_answer(model):
    for prompt, (joined, split) in zip(prompts(model, ROWS * 2), [*SPLITS.items()] * 2, strict=True):
        assert prompt.endswith(f"Question: {joined}\nAnswer:")
        assert (prompt.count("Question:"), prompt.count(joined), prompt.count(split)) == (4, 1, 0)


def test_completion_is_the_bare_opening(model):
    assert prompts(model, [{"task": "completion", "input": GITA[0], "answer": GITA[1]}]) == [GITA[0]]


@pytest.mark.parametrize(
    "other",
    [
        {"input": GITA[2], "answer": GITA[3], "document": "2.47"},
        {"input": GITA[1], "answer": GITA[2]},
        {"input": "अन्यः कश्चित् श्लोकः", "answer": f"{GITA[1]} इति स्मृतम्"},
        {"input": "karmaṇy evādhikāras te", "answer": "anyat kiñcit"},
        {"input": "anyaH kaScit", "answer": "mA Palezu kadAcana", "scheme": "slp1"},
    ],
)
def test_no_example_shares_a_line_or_a_verse_with_the_item(other):
    rows = [
        {"input": GITA[0], "answer": GITA[1], "document": "2.47"},
        other,
        {"input": "रामः वनं", "answer": "गच्छति"},
    ]
    asked, near, unrelated = pool = read_items(rows, task="completion")
    chosen = Examples("completion", pool, seed=0).choose(asked, 100)
    assert chosen[0] is unrelated
    assert near not in chosen and asked not in chosen
    assert not any("फलेषु" in f"{item.input}{item.answer}" for item in chosen)


def test_examples_of_a_yes_or_no_task_are_balanced_whatever_the_items_answer():
    pool = read_items(find_task("metre").starter)
    examples = Examples("metre", pool, seed=0)
    shown = {tuple(map(known_answer, examples.choose(item, 4))) for item in pool}
    assert {answers.count("yes") for answers in shown} == {2}


@pytest.mark.parametrize("task", ["sandhi", "sandhi-join", "compound", "urdu-metre", "urdu-register"])
def test_copying_a_written_example_never_earns_credit(task):
    pool = read_items(find_task(task).starter)
    examples = Examples(task, pool, seed=0)
    for item in pool:
        answers = list(map(known_answer, examples.choose(item, 3)))
        assert len(answers) == 3
        shown = replace(item, row=item.row | {"prompt": "\n".join(answers)})
        assert all(is_label(item, answer) or by_rule(shown, answer) != "correct" for answer in answers)


def test_examples_with_the_items_own_instruction_come_first(model):
    [prompt] = prompts(model, [{"task": "translation", "input": "अश्वः धावति", "answer": "The horse runs."}])
    assert (prompt.count("Question:"), prompt.count("into English"), prompt.count("into Hindi")) == (4, 1, 0)


def test_a_request_for_a_verse_is_shown_verses_in_its_metre_and_a_copy_earns_nothing(model):
    asked = {"task": "composition", "metre": "anustubh", "input": "Write about rain."}
    [row] = predict(model, [asked], shots=1, max_new_tokens=1).items
    verse = row["prompt"].split("Answer:")[1].split("Question:")[0]
    copied, written = grade([row | {"prediction": verse}, asked | {"prediction": verse}]).items
    assert (copied["outcome"], written["outcome"]) == ("wrong", "correct")


def test_examples_from_the_starter_set_come_in_the_items_script(model):
    [prompt] = prompts(model, [{"task": "sandhi", "input": "maheśaḥ", "answer": "mahā īśaḥ"}])
    assert prompt.count("Question:") == 4
    assert not any("\u0900" <= letter <= "\u097f" for letter in prompt)


def test_examples_give_way_to_the_window():
    result = predict(wrap_model(tiny_gpt2(window=250), byte_tokenizer()), ROWS, shots=3, max_new_tokens=20)
    assert {row["shots"] for row in result.items} == {1}
    assert not any(row.get("context_cut") for row in result.items)
    assert "fewer worked examples" in result.summary["warnings"][0]


def test_a_prompt_file_replaces_the_wording_and_an_items_braces_stay_text(tmp_path):
    rows = [{"task": "translation", "input": "{answer}", "answer": "secret"}]
    assert recited(tmp_path, rows, "Say {input} in English:")[0]["prompt"] == "Say {answer} in English:"
    assert recited(tmp_path, rows, "Render it.")[0]["prompt"] == "Render it.\n\nQuestion: {answer}\nAnswer:"


@pytest.mark.parametrize("task", [task for task in all_tasks() if task.starter], ids=lambda task: task.name)
def test_every_starter_set_is_answered_and_graded(model, task):
    rows = predict(model, task.starter, max_new_tokens=2, shots=1, limit=3).items
    assert [(row["status"], row["task"]) for row in rows] == [("ok", task.name)] * 3
    assert len(grade(rows).items) == 3


def test_free_samples_are_seeded_and_need_no_items(run, tiny_checkpoint):
    def sample(*flags):
        shown = run("predict", "--checkpoint", tiny_checkpoint, "--max-new-tokens", 12, "--samples", *flags)
        return [json.loads(line) for line in shown.stdout.splitlines()]

    rows = sample(4, "--temperature", 0.8)
    assert len({row["raw"] for row in rows}) == 4
    assert sample(2, "--temperature", 0.8, "--batch-size", 1) == [row | {"asked": 2} for row in rows[:2]]
    assert sample(1, "--temperature", 0.8, "--seed", 1)[0]["raw"] != rows[0]["raw"]
    assert grade(rows).summary["tasks"]["composition"]["n"] == 4


def test_samples_of_one_item_are_one_document(model):
    rows = predict(model, ROWS[:2], samples=2, max_new_tokens=3).items
    assert [(row["id"], row["document"]) for row in rows] == [
        *(("1/1", "item 1"), ("1/2", "item 1"), ("2/1", "item 2"), ("2/2", "item 2"))
    ]


def test_an_interrupted_run_resumes_to_the_same_bytes(model, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    asking = {"max_new_tokens": 8, "batch_size": 2}
    with pytest.raises(KeyboardInterrupt):
        predict(model, ROWS, out=tmp_path / "resumed", **asking, progress=interrupt)
    assert len((tmp_path / "resumed").read_bytes().splitlines()) == 3
    counts = []
    resumed = predict(
        model, ROWS, out=tmp_path / "resumed", **asking, progress=lambda done, _: counts.append(done)
    )
    assert counts == [3, 4, 5]
    assert resumed.to_json() == predict(model, ROWS, out=tmp_path / "whole", **asking).to_json()
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_changed_model_prompt_or_item_is_never_mixed_in(command, tmp_path):
    checkpoint = save_tiny(tmp_path / "model")
    command("--limit", 2, checkpoint=checkpoint)
    command(checkpoint=checkpoint)
    before = (tmp_path / "out.jsonl").read_bytes()
    assert "shots was unset, now 1" in command("--shots", 1, checkpoint=checkpoint, status=2).stderr
    write_jsonl(tmp_path / "items.jsonl", [*ROWS[:4], ROWS[4] | {"answer": "सद् + जनः"}])
    assert "words differently" in command(checkpoint=checkpoint, status=2).stderr
    save_tiny(checkpoint, seed=1)
    assert "weights was" in command(checkpoint=checkpoint, status=2).stderr
    assert (tmp_path / "out.jsonl").read_bytes() == before
    command("--restart", checkpoint=checkpoint)
    assert not set(before.splitlines()) & set((tmp_path / "out.jsonl").read_bytes().splitlines())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my notes\n", "not a row that saslm saved"),
        ('{"task": "sandhi"}', "not a row that saslm saved"),
        ("{my notes", "not a row that saslm saved"),
        ('{"run": "", "request_hash": "", "format": 2}\n', "newer"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone(command, tmp_path, text, message):
    (tmp_path / "out.jsonl").write_text(text)
    assert message in command(status=2).stderr
    assert (tmp_path / "out.jsonl").read_text() == text


def test_bad_usage_is_refused_before_the_model_loads(command, run, tmp_path):
    (tmp_path / "prompt.txt").write_text("{input} is {answer}")
    unloadable = {"checkpoint": "no_such_module:model", "status": 2}
    assert "give the answer away" in command("--prompt", tmp_path / "prompt.txt", **unloadable).stderr
    (tmp_path / "prompt.txt").write_text("{input} is {correct_option}")
    assert "give the answer away" in command("--prompt", tmp_path / "prompt.txt", **unloadable).stderr
    assert "overwrite an input" in command(out="items.jsonl", **unloadable).stderr
    assert "every sample is the same" in command("--samples", 2, "--temperature", 0, **unloadable).stderr
    assert "temperature is nan" in command("--temperature", "nan", **unloadable).stderr
    assert "nothing to answer" in run("predict", "--checkpoint", "no_such_module:model", status=2).stderr
    assert "either --checkpoint" in run("predict", "--samples", 1, status=2).stderr
