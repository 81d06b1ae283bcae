"""Models that need only torch, so that a rank starts without importing transformers."""

import os

import torch

from tests.nanogpt import GPT, GPTConfig


class Bytes:
    vocab_size, bos_id = 257, 256

    def encode(self, text):
        return list(text.encode())

    def decode(self, ids):
        return bytes(n for n in ids if n != self.bos_id).decode(errors="replace")


def seeded():
    torch.manual_seed(0)
    return GPT(GPTConfig(block_size=512, vocab_size=Bytes.vocab_size)), Bytes(), 512


def dying():
    """The second rank dies in the middle of its share."""
    module, tokenizer, window = seeded()
    if os.environ["RANK"] == "1":
        module.register_forward_hook(lambda _, ids, __: os._exit(9) if ids[0].shape[1] > 8 else None)
    return module, tokenizer, window
