"""Tiny models, whose scores are cheap to compute or can be worked out on paper."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

START = "<s>"
BYTES = 256


def byte_tokenizer(*, adds_start=False, **declared):
    """One token for each byte, and the start token after them."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({symbol: index for index, symbol in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([START])
    if adds_start:
        tokenizer.post_processor = processors.TemplateProcessing(
            f"{START} $A", special_tokens=[(START, BYTES)]
        )
    declared = declared or {"bos_token": START, "eos_token": START}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **declared)


def tiny_gpt2(seed=0, window=512, vocabulary=BYTES + 1):
    torch.manual_seed(seed)
    config = transformers.GPT2Config(
        vocab_size=vocabulary,
        n_positions=window,
        n_embd=32,
        n_layer=2,
        n_head=2,
        initializer_range=0.2,
        bos_token_id=vocabulary - 1,
        eos_token_id=vocabulary - 1,
    )
    return transformers.GPT2LMHeadModel(config).eval()


def tiny_llama(tied=False):
    """With a tokenizer that has two merges, since transformers 5.17 cannot read a GGUF file with fewer."""
    symbols = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "an", "qq"]
    merges = [("a", "n"), ("q", "q")]
    bare = Tokenizer(models.BPE({symbol: index for index, symbol in enumerate(symbols)}, merges))
    bare.pre_tokenizer, bare.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=bare, bos_token=START, eos_token=START)
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=512,
        initializer_range=0.2,
        tie_word_embeddings=tied,
    )
    return transformers.LlamaForCausalLM(config).eval(), tokenizer


def save_tiny(folder, **options):
    tiny_gpt2(**options).save_pretrained(folder)
    byte_tokenizer().save_pretrained(folder)
    return folder


class UniformBytes(torch.nn.Module):
    """Gives each byte the probability 1/256, and keeps what it was fed."""

    def __init__(self):
        super().__init__()
        self.fed = []

    def forward(self, ids):
        self.fed += ids.tolist()
        logits = torch.zeros(*ids.shape, BYTES + 1)
        logits[..., BYTES] = -torch.inf
        return logits


def uniform_bytes(window=512):
    """For `--checkpoint tests.models:uniform_bytes`."""
    return UniformBytes(), byte_tokenizer(), int(window)


def plain_logprob(module, context, continuation):
    """The oracle of every fast path: one sequence, one pass, all the logits."""
    with torch.no_grad():
        output = module(
            torch.tensor([[*context, *continuation[:-1]]], device=getattr(module, "device", None))
        )
    table = getattr(output, "logits", output)[0, len(context) - 1 :].double().log_softmax(-1)
    return sum(float(table[place, token]) for place, token in enumerate(continuation))
