"""The metrics of `saslm.metrics`, through a transformers Trainer's own loggers."""

import inspect
import math
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from accelerate.utils import broadcast_object_list
from transformers import DefaultFlowCallback, Trainer, TrainerCallback
from transformers.integrations import is_deepspeed_zero3_enabled

from saslm.errors import InputError
from saslm.files.folders import warn_of_input
from saslm.files.shapes import ShapeError, converted
from saslm.lm.hub import first_line
from saslm.lm.tokenizer import wrap_tokenizer
from saslm.runs.training import Benchmark, Measurement, past_of
from saslm.runs.training_reading import Decided

PREFIX = "eval_"
_BESIDE = ("_low", "_high", "_cheat")
# What was decided goes into each checkpoint's trainer_state.json under this name, for a resumed run.
_STATE = "saslm"
_SAMPLED_ROWS, _SAMPLED_TOKENS = 32, 256


class MetricsCallback(TrainerCallback):  # type: ignore[misc]
    """Measure the model whenever the Trainer saves, or `every` so many steps, and when training ends.

    If `metric_for_best_model` is one of these metrics, each evaluation has it too. The other options are
    those of `saslm.metrics`. What is wrong with them is refused before the first step, and a measurement
    that fails after it is only a warning.
    """

    def __init__(
        self, trainer: Any = None, *, tokenizer: Any = None, every: int | None = None, **options: Any
    ) -> None:
        if every is not None and (type(every) is not int or every < 0):
            raise InputError(f"every={every!r} is no number of steps", "Give a whole number, such as 500.")
        self._trainer: Any = None
        self._tokenizer, self._every = tokenizer, every
        self._benchmark = Benchmark(**options)
        self._last: tuple[int, Measurement | None] | None = None  # with its step; None if it failed
        self._logged_step: int | None = None
        self._watched: str | None = None  # `metric_for_best_model`, while it is ours
        self._has_failed = False
        if trainer is not None:
            self._attach(trainer)

    def on_train_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self._attach(_calling_trainer() or self._trainer)
        self._go_first()
        self._recall(state)
        found = self._on_first_rank()
        if isinstance(found, InputError):
            raise found
        self._last, self._has_failed = (state.global_step, found), False
        self._logged_step = state.global_step or None  # A resumed run has that step's already.
        self._watched = self._checked_choice(args, found)

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        is_due = state.global_step % self._every == 0 if self._every else control.should_save
        if is_due or control.should_training_stop:
            self._log(state, control)

    def on_epoch_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        if control.should_training_stop or (control.should_save and not self._every):
            self._log(state, control)

    def on_evaluate(self, args: Any, state: Any, control: Any, *, metrics: Any, **others: Any) -> None:
        if self._last is None:  # The user called `evaluate`, perhaps on the best model of an earlier step.
            self._add_outside_training(args, metrics)
            return
        # Under the strategy "best", whether this step is saved is decided only after this.
        if self._watched or (args.save_strategy == "best" and not self._every):
            self._log(state, control)
        if self._watched and self._watched not in metrics and self._is_first_set(metrics):
            found = self._last[1].values if self._last[1] else {}
            metrics[self._watched] = found.get(self._watched.removeprefix(PREFIX), math.nan)
            if math.isnan(metrics[self._watched]):
                self._spare_patience()

    def on_save(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        if not self._every:  # A later callback asked for this save.
            self._log(state, control)

    def on_train_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        # The model in memory may by now be an earlier one, which this step must not be credited with.
        if not args.load_best_model_at_end:
            self._log(state, control)
        self._last = None

    def _attach(self, trainer: Any) -> None:
        self._trainer = trainer
        self._tokenizer = trainer.processing_class if self._tokenizer is None else self._tokenizer
        if self._tokenizer is None:
            raise InputError("the Trainer has no tokenizer", "Pass tokenizer=... too.")
        is_split = any(type(weight).__name__ == "DTensor" for weight in trainer.model.parameters())
        if is_split or trainer.is_fsdp_enabled or is_deepspeed_zero3_enabled():
            cause = "the weights are split among the ranks, and the first must measure alone"
            raise InputError(cause, "Run `saslm sweep` on the saved checkpoints instead.")
        self._benchmark.check(trainer.model, self._tokenizer)

    def _go_first(self) -> None:
        """Move to just after the Trainer's own flow, and so before early stopping and the loggers."""
        handler = self._trainer.callback_handler
        rest = [callback for callback in handler.callbacks if callback is not self]
        flows = [at for at, callback in enumerate(rest, 1) if isinstance(callback, DefaultFlowCallback)]
        place = min(flows, default=0)
        handler.callbacks = [*rest[:place], self, *rest[place:]]  # A new list: the old one is being walked.

    def _recall(self, state: Any) -> None:
        """Take up what a resumed run had decided, or else look at what the model is to be trained on."""
        past = past_of(self._trainer.model)
        try:
            past.decided = converted(state.stateful_callbacks[_STATE], Decided, _STATE)
        except (KeyError, ShapeError):
            past.decided.note_training_text(self._training_rows())

    def _training_rows(self) -> list[str]:
        """Some rows from all over the training set, if it is a list or a plain `datasets.Dataset`.

        To read any other might use it up, or draw on its own random numbers.
        """
        rows, decode = self._trainer.train_dataset, wrap_tokenizer(self._tokenizer).decode
        with suppress(Exception):  # Rows may be of any shape until they are collated.
            if isinstance(rows, list | tuple) or rows.format["type"] != "custom":
                places = range(0, len(rows), max(1, len(rows) // _SAMPLED_ROWS))
                return [decode([*map(int, rows[at]["input_ids"][:_SAMPLED_TOKENS])]) for at in places]
        return []

    def _checked_choice(self, args: Any, found: Measurement) -> str | None:
        """`metric_for_best_model` with its prefix, if it is one of these metrics."""
        name = (args.metric_for_best_model or "").removeprefix(PREFIX)
        if name not in found.values:
            if _looks_like_ours(name) and not self._has_other_metrics():
                whole = [each for each in found.values if each.count("/") < 2 and not each.endswith(_BESIDE)]
                cause = f"metric_for_best_model is {name!r}, which is not measured"
                raise InputError(cause, f"Name the language, or choose among {', '.join(whole)}.")
            return None
        # The Trainer takes more for better of any name that does not end in "loss".
        if name in found.lower_is_better and args.greater_is_better:
            args.greater_is_better = False
            self._warn(f"The lower {name} is the better, so greater_is_better was set to False.")
        return PREFIX + name

    def _has_other_metrics(self) -> bool:
        trainer = self._trainer
        ours = sum(isinstance(each, MetricsCallback) for each in trainer.callback_handler.callbacks)
        return bool(trainer.compute_metrics) or isinstance(trainer.eval_dataset, dict) or ours > 1

    def _is_first_set(self, metrics: dict[str, float]) -> bool:
        """Several evaluation sets each have a turn, and early stopping would count every one."""
        sets = self._trainer.eval_dataset
        later = list(sets)[1:] if isinstance(sets, dict) else []
        return not any(f"{PREFIX}{name}_runtime" in metrics for name in later)

    def _spare_patience(self) -> None:
        """NaN is never the best, but early stopping would count it as a step that did not improve."""
        for callback in self._trainer.callback_handler.callbacks:
            if hasattr(callback, "early_stopping_patience_counter"):
                callback.early_stopping_patience_counter -= 1

    def _add_outside_training(self, args: Any, metrics: dict[str, float]) -> None:
        name = (args.metric_for_best_model or "").removeprefix(PREFIX)
        if _looks_like_ours(name) and f"{PREFIX}runtime" in metrics:
            self._attach(_calling_trainer() or self._trainer)
            if (found := self._measured("outside training")) and name in found.values:
                metrics.setdefault(PREFIX + name, found.values[name])

    def _log(self, state: Any, control: Any) -> None:
        """Log this step's metrics, once. Every rank does, as a Trainer's `log` may gather from them all."""
        if (step := state.global_step) == self._logged_step:
            return
        if not self._last or self._last[0] != step:
            self._last = step, self._measured(f"at step {step:,}")
        self._logged_step = step
        if found := self._last[1]:
            is_due = control.should_log  # Logging clears this, and the step's own loss would be lost.
            self._trainer.log({PREFIX + name: value for name, value in found.values.items()})
            control.should_log = is_due

    def _measured(self, when: str) -> Measurement | None:
        if not isinstance(found := self._on_first_rank(), InputError):
            return found
        if not self._has_failed:
            self._has_failed = True
            self._warn(
                f"saslm could not measure the model {when}: {found.cause.rstrip('.')}. Training goes on. "
                "A step that cannot be measured has none of saslm's metrics, and this is said only once."
            )
        return None

    def _on_first_rank(self) -> Measurement | InputError:
        """The first rank's measurement, or why there is none, on every rank."""
        outcome: Any = None
        if self._trainer.is_world_process_zero():
            try:
                outcome = self._benchmark.measure(self._trainer.model, self._tokenizer)
                self._trainer.state.stateful_callbacks[_STATE] = asdict(past_of(self._trainer.model).decided)
            except InputError as error:
                outcome = error.cause, error.remedy
            except Exception as error:  # A model may fail in any way, and the other ranks are waiting.
                outcome = first_line(error), ""
        (outcome,) = broadcast_object_list([outcome])
        return outcome if isinstance(outcome, Measurement) else InputError(*outcome)

    def _warn(self, message: str) -> None:
        if self._trainer.is_world_process_zero():
            warn_of_input(message)


def _looks_like_ours(name: str) -> bool:
    return name.startswith("bpc") or "/" in name


def _calling_trainer() -> Any:
    """The Trainer that is calling a callback. It hands over its parts, but not itself, nor its `log`."""
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), Trainer):
        frame = frame.f_back
    return frame and frame.f_locals["self"]
