"""A user's own class with nanoGPT's conventions: without targets it gives only the last position's logits."""

import pickle
import string
from dataclasses import asdict, dataclass

import torch


@dataclass
class GPTConfig:
    block_size: int
    vocab_size: int
    n_embd: int = 16


class GPT(torch.nn.Module):
    def __init__(self, config):
        super().__init__()
        self.config = config
        self.tokens = torch.nn.Embedding(config.vocab_size, config.n_embd)
        self.places = torch.nn.Embedding(config.block_size, config.n_embd)
        self.mix = torch.nn.Linear(config.n_embd, 3 * config.n_embd)
        self.head = torch.nn.Linear(config.n_embd, config.vocab_size)

    def forward(self, idx, targets=None):
        hidden = self.tokens(idx) + self.places(torch.arange(idx.shape[1], device=idx.device))
        parts = self.mix(hidden).chunk(3, -1)
        hidden = hidden + torch.nn.functional.scaled_dot_product_attention(*parts, is_causal=True)
        if targets is None:
            return self.head(hidden[:, [-1]]), None
        logits = self.head(hidden)
        return logits, torch.nn.functional.cross_entropy(logits.view(-1, logits.shape[-1]), targets.view(-1))


def save_run(folder):
    """The files that training a character-level model leaves."""
    itos = dict(enumerate(string.printable))
    meta = {"vocab_size": len(itos), "itos": itos, "stoi": {letter: index for index, letter in itos.items()}}
    (folder / "meta.pkl").write_bytes(pickle.dumps(meta))
    config = GPTConfig(block_size=128, vocab_size=len(itos))
    torch.manual_seed(0)
    weights = {f"_orig_mod.{name}": value for name, value in GPT(config).state_dict().items()}
    (folder / "out").mkdir()
    torch.save({"model": weights, "model_args": asdict(config)}, folder / "out" / "ckpt.pt")
