"""Running a model in its weights' own precision, though a training loop has set autocast or TF32."""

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


@contextmanager
def without_tf32() -> Iterator[None]:
    """Within this, float32 is multiplied as float32.

    Most training scripts let a GPU round it to TF32, and cuDNN does so unasked in an LSTM or a convolution.
    """
    backends: Any = torch.backends
    operations = (backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn, backends.mkldnn.matmul)
    rounded = [(each, was) for each in operations if (was := each.fp32_precision) not in ("none", "ieee")]
    for operation, _ in rounded:
        operation.fp32_precision = "ieee"
    try:
        yield
    finally:
        for operation, was in rounded:
            operation.fp32_precision = "none"  # One that only followed PyTorch's general setting does again.
            if operation.fp32_precision != was:
                operation.fp32_precision = was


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
