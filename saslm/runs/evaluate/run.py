"""Everything that applies to one model, in one folder. One failed step does not lose the others."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from saslm.comparison.clean import CLEAN_ITEMS
from saslm.comparison.compare import compare
from saslm.decontamination.contamination import contamination
from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.output import changing, write_text
from saslm.files.result import Result
from saslm.files.store import another_release
from saslm.items.pairs import whole_pairs
from saslm.lm.load import check_spec
from saslm.lm.reading import in_words
from saslm.lm.spec import ModelSpec
from saslm.progress import Progress
from saslm.report.assemble import assemble
from saslm.report.content import Report
from saslm.report.folder import sheet_and_ratings
from saslm.report.names import short_name, short_names
from saslm.report.review_sheet import make_review
from saslm.report.write import PAGES
from saslm.review.sample import SAMPLE_SIZE
from saslm.runs.evaluate.contents import check_contents
from saslm.runs.evaluate.inputs import Inputs, read_inputs, rows_to_search_for, with_bundled
from saslm.runs.evaluate.manifest import (
    FAILED,
    SKIPPED,
    START_AFRESH,
    Folder,
    has_manifest,
    held,
    output_files,
    read_manifest,
    release_of,
)
from saslm.runs.evaluate.plan import Plan
from saslm.runs.evaluate.steps import BASELINE, Host, Run, grade_answers, measure, with_reading
from saslm.runs.evaluate.writing import SAMPLES, USUAL_SAMPLES, write_freely
from saslm.runs.reading import as_read
from saslm.scoring.score import items_digest, score_result
from saslm.stats.wording import counted
from saslm.tasks.registry import find_task, scoring_of
from saslm.version import VERSION

CLEAN = "-clean"


@dataclass(frozen=True)
class Evaluation:
    """`report` is None if it could not be made."""

    manifest: Result
    report: Report | None


def evaluate(
    plan: Plan, out: AnyPath, host: Host, *, restart: bool = False, inputs: Inputs | None = None
) -> Evaluation:
    """Run the plan into the folder `out`, going on from where it stopped before."""
    for spec in plan.models.values():
        check_spec(spec)
    check_outside_the_texts(plan, Path(out))
    with held(Path(out)):
        _check_folder(Path(out), plan, restart)
        run = _begun(plan, inputs or read_inputs(plan, host.announce), Path(out), host, restart)
        inputs = run.inputs
        if plan.baseline:
            gc.collect()  # One model must leave memory before the next is loaded.
            _measure_baseline(run, plan.baseline, host)
        if inputs.train_corpus and (inputs.choices or inputs.questions):
            _check_contamination(run)
        for name in [name for name in run.results if BASELINE + name in run.results and name != SAMPLES]:
            run.result(f"compare-{name}", partial(_compare, run.results[BASELINE + name], run.results[name]))
        for name, result in run.results.items():
            if name.startswith("compare-bpc"):  # Where layout decides, the screen must show both orders.
                run.folder.warnings += [each["sentence"] for each in result.items if each["p_holm"] is None]
        return _finish(run)


def check_steps(manifest: Result) -> None:
    """Raise if any step of an evaluation failed."""
    if failed := [step for step in manifest.items if step["status"] == FAILED]:
        files = ", ".join(step["file"] for step in failed)
        cause = f"{counted(len(failed), 'step')} failed ({files}), and the others are saved"
        raise InputError(cause, f"Mend the cause, and run it again. The first: {failed[0]['cause']}")


def check_outside_the_texts(plan: Plan, out: Path) -> None:
    for source in (*plan.texts, *plan.train_corpus, *plan.lexicon):
        if out.resolve().is_relative_to(Path(source).resolve()):
            cause = f"--out is inside {source}, so the results would be read as text"
            raise InputError(cause, "Choose a folder outside it.", path=out)


def _check_folder(out: Path, plan: Plan, restart: bool) -> None:
    check_contents(out, plan.files, restart=restart)
    present = [path for path in output_files(out) if path.stat().st_size]
    if present and not (restart or has_manifest(out)):
        raise InputError("this file is not from `saslm evaluate`", START_AFRESH, path=present[0])
    if present and not restart and (release := release_of(earlier := read_manifest(out))) != VERSION:
        if not earlier.summary["finished"]:
            raise another_release("evaluation", release).at(out)
        check_contents(out, plan.files, restart=True)  # It is made anew, and its predictions too.


def _begun(plan: Plan, given: Inputs, out: Path, host: Host, restart: bool) -> Run:
    """The run, with the model measured. The folder is checked again once its languages choose the items."""
    Folder(out, plan, given.hashes, restart=restart)
    with host.stage(f"Loading {short_name(plan.model.checkpoint)}"):
        model = host.load(plan.model)
        plan = with_reading(plan, given, model)
    inputs = with_bundled(plan, given)
    run = Run(plan, inputs, Folder(out, plan, inputs.hashes, restart=restart), host.stage)
    measure(run, model := as_read(model, plan.reading()))
    write_freely(run, model)
    return run


def _measure_baseline(run: Run, spec: ModelSpec, host: Host) -> None:
    try:
        with run.stage(f"Loading {short_name(spec.checkpoint)}"):
            model = host.load(spec)
            if model.name == run.folder.models["model"]["model"]:  # It may differ in its flags alone.
                model = replace(model, name=f"{model.name} as baseline")
            run.plan = run.folder.plan = with_reading(run.plan, run.inputs, model, "baseline")
    except InputError as error:
        run.folder.record(BASELINE, FAILED, str(error).replace("--tokenizer", "--baseline-tokenizer"))
        return
    inputs = _in_shared_languages(run)
    if inputs.choices or inputs.questions or inputs.texts:
        measure(
            replace(run, inputs=inputs), model := as_read(model, run.plan.reading("baseline")), "baseline"
        )
        write_freely(run, model, "baseline")
    else:
        run.folder.admit("baseline", model)
        cause = "it reads none of the model's languages. Give --language to compare them all the same"
        run.folder.record(BASELINE, SKIPPED, cause)


def _in_shared_languages(run: Run) -> Inputs:
    """The inputs, without what is bundled in a language that the baseline is not measured on."""
    plan, inputs = run.plan, run.inputs
    shared, languages = plan.reading("baseline").languages, plan.reading().languages
    if not plan.items:
        inputs = replace(
            inputs,
            choices=[item for item in inputs.choices if find_task(item.task).language in shared],
            questions=[item for item in inputs.questions if find_task(item.task).language in shared],
        )
    if not plan.texts:
        texts = zip(inputs.texts.items(), languages, strict=False)
        inputs = replace(inputs, texts=dict(text for text, language in texts if language in shared))
    return inputs


def _check_contamination(run: Run) -> None:
    """Search once, then give each model's scores on the items whose questions are shown to be clean."""
    rows = rows_to_search_for(run.inputs, run.answered[""].items if "" in run.answered else [])
    run.result(
        "contamination", lambda progress: contamination(rows, run.inputs.train_corpus, progress=progress)
    )
    if "contamination" not in run.results:
        return
    search = run.results["contamination"]
    questions = {str(entry["id"]): entry.get("in_question", entry) for entry in search.items}
    clean = {name for name, question in questions.items() if question and question["clean"]}
    clean_choices = [item for item in run.inputs.choices if str(item.id) in clean]
    clean -= {str(item.id) for item in clean_choices} - {str(item.id) for item in whole_pairs(clean_choices)}
    for name in [name for name in run.results if name.removeprefix(BASELINE) in ("score", "grade")]:
        if not search.summary["complete"]:
            _withhold_clean(run, name, "part of the corpus could not be searched")
        elif clean.isdisjoint(str(entry["id"]) for entry in run.results[name].items):
            _withhold_clean(run, name, "every item is contaminated, or too short to look for")
        else:
            run.result(name + CLEAN, partial(_on_clean_items, run, name, clean))


def _withhold_clean(run: Run, name: str, cause: str) -> None:
    """Record why there are no scores on clean items, and remove those that an earlier search gave."""
    with changing() as changes:
        for stale in (name, f"compare-{name.removeprefix(BASELINE)}"):
            changes.remove(run.folder.path / f"{stale}{CLEAN}.json")
    run.folder.record(f"{name}{CLEAN}.json", SKIPPED, cause)


def _on_clean_items(run: Run, name: str, ids: set[str], progress: Progress) -> Result:
    whole = run.results[name]
    if whole.command == "grade":
        rows = run.answered[name.removesuffix("grade")].items
        rows = [row for row in rows if str(row["id"]) in ids]
        # With the whole run's count, the rows that were left out would pass for missing answers.
        clean = grade_answers(run.inputs, [row | {"asked": len(rows)} for row in rows], progress)
    else:
        entries = {str(entry["id"]): entry for entry in whole.items if str(entry["id"]) in ids}
        items = [item for item in run.inputs.choices if str(item.id) in entries]
        clean = score_result(
            items, list(entries.values()), whole.settings | {"items_hash": items_digest(items)}, scoring_of
        )
    clean.settings["subset"] = CLEAN_ITEMS
    return clean


def _compare(baseline: Result, result: Result, progress: Progress) -> Result:
    difference = compare([baseline, result])
    if "subset" in result.settings:
        difference.settings["subset"] = result.settings["subset"]
    return difference


def _finish(run: Run) -> Evaluation:
    """The finished evaluation. Its pages are those that `saslm report` would draw from its folder."""
    _make_sheet(run)
    reading = {"reading": _how_they_read(run)}
    reports: list[Report] = []

    def page(render: Callable[[Report], str], path: Path, progress: Progress) -> None:
        if not reports:
            others = [*run.results.values(), *sheet_and_ratings(run.folder.path)]
            reports.append(assemble([run.folder.manifest(reading), *others]))
        write_text(path, render(reports[0]))

    for file, render in PAGES.items():
        run.attempt(file, partial(page, render))
    findings = [
        {"topic": topic, "text": " ".join(finding.text.split())}
        for made in reports
        for topic, finding in made.findings.items()
    ]
    return Evaluation(run.folder.save(reading | {"findings": findings}), reports[0] if reports else None)


def _make_sheet(run: Run) -> None:
    """Write the review sheet, if there is anything to rate: the free samples, or else open answers."""
    answers = list(run.samples.values()) or [result.items for result in run.answered.values()]
    # A person's time goes on what the model wrote itself, and not on a yes or a letter.
    rated = (
        row for rows in answers for row in rows if run.samples or not find_task(row["task"]).wording.closed
    )
    if tasks := sorted({row["task"] for row in rated}):
        limit = USUAL_SAMPLES if run.samples else SAMPLE_SIZE
        sheet = partial(make_review, seed=run.plan.seed, only=tasks, limit=limit)
        run.attempt("review.html", lambda path, progress: sheet(answers, path))


def _how_they_read(run: Run) -> list[str]:
    """A sentence or two on each model that was loaded."""
    models, schemes = run.folder.models, (run.inputs.item_schemes, run.inputs.text_schemes)
    names = short_names([model["model"] for model in models.values()])
    said = (
        in_words(name, run.plan.reading(role), *schemes, tokenizer_folder=model.get("tokenizer_folder"))
        for name, (role, model) in zip(names, models.items(), strict=True)
    )
    return list(filter(None, said))
