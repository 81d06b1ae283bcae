"""An evaluation, which leads with its scorecard, and the check of one."""

from pathlib import Path

from saslm.files.result import Result
from saslm.report.content import Block, Listing, Note, Part, Report, Table
from saslm.stats.wording import counted
from saslm.text.display import one_line

NEXT_STEPS = {
    "report.html": "Open {} for the plots, the limits and every miss.",
    "review.html": "Send {} to someone who reads the language, then run `saslm review collect`.",
}


def part(manifest: Result, *, report: Report | None, out: Path) -> Part:
    blocks: list[Block] = [*map(Note, manifest.summary["reading"]), *(opening(report) if report else ())]
    made = [step["file"] for step in manifest.items if step["status"] == "done"]
    blocks += [
        Note(f"{step['status'].upper()} {step['file']}: {one_line(step['cause'], 600)}")
        for step in manifest.items
        if step["status"] != "done"
    ]
    advice = [text.format(out / file) for file, text in NEXT_STEPS.items() if file in made]
    return Part("Evaluation", "", [*blocks, Note(" ".join(advice))])


def opening(report: Report) -> list[Block]:
    """A report's first screen."""
    found = [Note(f"{topic.title}: {note.text}", note.alarm) for topic, note in report.beside_the_scorecard]
    return [*filter(None, [report.scorecard]), *found, *map(Note, report.skipped)]


def verification_part(result: Result) -> Part:
    summary = result.summary
    rows = [
        [
            entry["file"],
            entry["verdict"],
            f"{entry['values']:,}",
            f"{entry['different']:,}",
            entry["note"] or "",
        ]
        for entry in result.items
    ]
    blocks: list[Block] = [Table("Files", ["file", "verdict", "values", "different", ""], rows, (0, 1, 4))]
    then, now = (summary["releases"][key] for key in ("stored", "now"))
    by_then, by_now = ("", "") if then == now else (f" by {one_line(then, 30)}", f" by {now}")
    for entry in result.items:
        lines = [
            f"  {one_line(each['place'])}: stored {one_line(repr(each['stored']), 60)}{by_then}, "
            f"now {one_line(repr(each['now']), 60)}{by_now}"
            for each in entry["examples"]
        ]
        blocks += [Listing([one_line(entry["file"]), *lines])] if lines else []
    if changes := [f"- {one_line(line, 400)}" for line in summary["changes"]]:
        blocks.append(Listing(["What differs between the two runs", *changes]))
    finding = _finding(result, one_line(then, 30), now)
    return Part("Verification", finding, [*blocks, Note(finding)])


def _finding(result: Result, then: str, now: str) -> str:
    summary = result.summary
    values, corrected = (sum(entry[key] for entry in result.items) for key in ("values", "corrected"))
    differing = (
        f"{counted(len(summary['differing']), 'file')} of {len(result.items)} did not come out as stored"
    )
    if not summary["agrees"] and then == now:
        same = "" if summary["changes"] else " The models, inputs, settings and versions are the same."
        return f"Not reproduced: {differing}.{same}"
    if not summary["agrees"]:
        return (
            f"With saslm {now}, {differing} by saslm {then}. Unless a file is missing or was changed "
            f"after the run, the cause may be the release: verify with saslm {then} to tell."
        )
    if corrected:
        return (
            f"{values - corrected:,} values agree, among them all that the model gave. The other "
            f"{corrected:,} are not confirmed: saslm {now} works them out by other rules than saslm {then}."
        )
    return f"All {values:,} values agree."
