"""Where the inputs that ship with the package lie."""

from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"


def starter_path(task: str) -> Path:
    return FIXTURES / "starter" / f"{task}.jsonl"
