"""Running a model in its weights' own precision, though a training loop has put it under autocast."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import MethodType
from typing import Any

import torch

_DEVICES = ("cpu", "cuda", "mps", "xpu")


@contextmanager
def without_autocast(module: torch.nn.Module) -> Iterator[None]:
    """Within this, the module gives the numbers that its saved checkpoint would."""
    with ExitStack() as stack:
        for device in filter(torch.is_autocast_enabled, _DEVICES):
            stack.enter_context(torch.autocast(device, enabled=False))
        for part in module.modules():
            if forward := _uncast_forward(part):
                stack.callback(vars(part).__setitem__, "forward", part.forward)
                vars(part)["forward"] = forward
        yield


def has_autocast(module: torch.nn.Module) -> bool:
    return any(map(torch.is_autocast_enabled, _DEVICES)) or any(map(_uncast_forward, module.modules()))


def _uncast_forward(part: torch.nn.Module) -> Any:
    """The `forward` that accelerate wrapped in autocast, if it did.

    Its `_original_forward` will not do, since a Trainer that evaluates and then trains wraps it twice.
    """
    own, found = vars(part).get("forward"), None
    link = getattr(own, "__func__", own)
    while inner := getattr(link, "__wrapped__", None):
        if getattr(getattr(link, "__code__", None), "co_name", "") == "decorate_autocast":
            found = inner
        link = inner
    return MethodType(found, part) if found and isinstance(own, MethodType) else found
