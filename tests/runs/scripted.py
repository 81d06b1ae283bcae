"""A real Trainer, around a model whose bits per character at each step are given beforehand."""

import json
import math
import sys
from pathlib import Path

import torch
from transformers import EarlyStoppingCallback, Trainer, TrainerCallback, TrainingArguments

import saslm
from tests.runs.small import Bytes

NAN, NO_MEMORY = math.nan, -1
OPTIONS = {
    "tokenizer": Bytes(),
    "items": [{"context": "the soul", "options": ["grows", "sinks at last"], "answer": 0, "rule": "sum"}],
    "texts": [saslm.Document("one", "the soul grows slowly")],
    "language": "english",
}
BEST = {"eval_strategy": "steps", "eval_steps": 1, "load_best_model_at_end": True}
BEST |= {"metric_for_best_model": "eval_bpc", "greater_is_better": False}


class Scripted(torch.nn.Module):
    """Gives each ASCII letter `bits` bits. Its loss has nothing to do with that, and falls at every step."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.register_buffer("bits", torch.tensor(12.0))

    def forward(self, input_ids, labels=None):
        if self.bits == NO_MEMORY and labels is None:
            raise torch.OutOfMemoryError
        chances = (2**-self.bits).repeat(257)
        chances[128:] = (1 - chances[:128].sum()) / 129
        return {"loss": self.weight.sum(), "logits": chances.log().expand(*input_ids.shape, 257)}


class Script(TrainerCallback):
    """Sets the model's bits, and notes what a logger hears."""

    def __init__(self, bits):
        self.bits, self.heard = bits, []

    def on_optimizer_step(self, args, state, control, model, **others):
        model.bits.fill_(self.bits[state.global_step])

    def on_log(self, args, state, control, logs, **others):
        if "eval_bpc" in logs:
            self.heard.append((state.global_step, round(logs["eval_bpc"], 3)))

    def on_train_end(self, args, state, control, **others):
        self.heard.append("closed")


def scripted(folder, bits, callbacks=(), sets=None, **arguments):
    """The Trainer, and the list of what its logger hears. An epoch is two steps."""
    rows, script = [{"input_ids": [1, 2], "labels": [1, 2]}] * 16, Script(bits)
    arguments = {"max_steps": len(bits), "save_steps": 1, "report_to": "none", "use_cpu": True} | arguments
    trainer = Trainer(
        Scripted(),
        TrainingArguments(str(folder), disable_tqdm=True, **arguments),
        train_dataset=rows,
        eval_dataset=dict.fromkeys(sets, rows) if sets else rows,
        callbacks=[script, *callbacks],
    )
    return trainer, script.heard


def outcome(trainer):
    """The last step, the best checkpoint, and the bits of the model that is left in memory."""
    best = trainer.state.best_model_checkpoint
    return [trainer.state.global_step, best and Path(best).name, float(trainer.model.bits)]


if __name__ == "__main__":  # One of several ranks.
    folder, bits = Path(sys.argv[1]), [10, NO_MEMORY, 8, 9, 9, 7.5]
    trainer, heard = scripted(folder, bits, [EarlyStoppingCallback(2)], ddp_backend="gloo", **BEST)
    trainer.add_callback(saslm.MetricsCallback(trainer, **OPTIONS))
    trainer.train()
    found = {"outcome": outcome(trainer), "heard": heard}
    trainer, _ = scripted(folder, bits, ddp_backend="gloo")
    trainer.model.bits.fill_(NAN)
    trainer.add_callback(saslm.MetricsCallback(trainer, **OPTIONS))
    try:
        trainer.train()
    except saslm.InputError:
        found["refused"] = True
    (folder / f"rank-{trainer.args.process_index}.json").write_text(json.dumps(found))
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()
