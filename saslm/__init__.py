"""Is this small language model any good at Sanskrit, Urdu or Sri Aurobindo's philosophy?

The names in `__all__` are the public API. Each is imported when first used, so `import saslm` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from saslm.version import VERSION as __version__

if TYPE_CHECKING:
    from saslm.api import (
        bits_per_character,
        build_items,
        compare_tokenizers,
        contamination,
        grade,
        load_model,
        predict,
        read_lexicon,
        score,
    )
    from saslm.bpc.logged import bpc_from_loss
    from saslm.comparison.compare import compare
    from saslm.errors import InputError
    from saslm.files.corpus import Document
    from saslm.files.folders import InputWarning
    from saslm.files.result import Result, read_result
    from saslm.metre.scan import scan_metre
    from saslm.report.write import write_report
    from saslm.runs.callback import MetricsCallback
    from saslm.runs.functions import evaluate, sweep
    from saslm.runs.training import metrics
    from saslm.sandhi.join import check as check_sandhi
    from saslm.sandhi.join import join as join_sandhi
    from saslm.sandhi.split import split as split_sandhi
    from saslm.tasks.custom import task
    from saslm.urdu.book import scan_urdu

_MODULES = {
    "Document": "files.corpus",
    "InputError": "errors",
    "InputWarning": "files.folders",
    "MetricsCallback": "runs.callback",
    "Result": "files.result",
    "bits_per_character": "api",
    "bpc_from_loss": "bpc.logged",
    "build_items": "api",
    "check_sandhi": "sandhi.join",
    "compare": "comparison.compare",
    "compare_tokenizers": "api",
    "contamination": "api",
    "evaluate": "runs.functions",
    "grade": "api",
    "join_sandhi": "sandhi.join",
    "load_model": "api",
    "metrics": "runs.training",
    "predict": "api",
    "read_lexicon": "api",
    "read_result": "files.result",
    "scan_metre": "metre.scan",
    "scan_urdu": "urdu.book",
    "score": "api",
    "split_sandhi": "sandhi.split",
    "sweep": "runs.functions",
    "task": "tasks.custom",
    "write_report": "report.write",
}

__all__ = [
    "Document",
    "InputError",
    "InputWarning",
    "MetricsCallback",
    "Result",
    "__version__",
    "bits_per_character",
    "bpc_from_loss",
    "build_items",
    "check_sandhi",
    "compare",
    "compare_tokenizers",
    "contamination",
    "evaluate",
    "grade",
    "join_sandhi",
    "load_model",
    "metrics",
    "predict",
    "read_lexicon",
    "read_result",
    "scan_metre",
    "scan_urdu",
    "score",
    "split_sandhi",
    "sweep",
    "task",
    "write_report",
]


def __dir__() -> list[str]:
    return list(__all__)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'saslm' has no attribute {name!r}")
    return getattr(import_module(f"saslm.{_MODULES[name]}"), name.removesuffix("_sandhi"))
