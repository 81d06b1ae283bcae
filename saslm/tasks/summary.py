"""The names that `comparison` reads a stored `grade` result by."""

from saslm.tasks.records import cluster_of
from saslm.tasks.stored import by_model, read_grades

__all__ = ["by_model", "cluster_of", "read_grades"]
