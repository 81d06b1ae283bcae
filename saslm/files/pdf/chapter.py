"""One chapter of a PDF book."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Chapter:
    page: int  # where it begins, from 1
    text: str  # every line
    prose: str  # the running text alone
