"""For a task with several kinds of question: each kind's own accuracy."""

from dataclasses import replace

from saslm.tasks.task import Grade


def under_kind(kind: str, verdict: Grade) -> Grade:
    """The verdict, counted also in the measure that has the kind's name."""
    if not verdict.counted:
        return verdict
    return replace(verdict, measures={kind: (int(verdict.outcome == "correct"), 1)})
