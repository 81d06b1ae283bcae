"""The fast path against the slow, obvious one, on GPT-2. test_families.py has the other architectures."""

import random

import pytest
import torch
import transformers

from saslm import InputError
from saslm.lm.batches import run_batches
from saslm.lm.fast.trees import Request, grow_trees
from saslm.lm.likelihood import sequence_logprobs
from saslm.lm.load import wrap_model
from tests.models import byte_tokenizer, plain_logprob, tiny_gpt2


def random_requests(seed, contexts=5):
    draw = random.Random(seed)

    def tokens(most, among):
        return tuple(draw.randrange(among) for _ in range(draw.randint(1, most)))

    # So few kinds of token make continuations that begin alike, or repeat.
    heads = [tokens(40, 256) for _ in range(contexts)]
    return [Request(head, tokens(5, 3)) for head in heads for _ in range(4)]


def assert_matches_plain(module, requests, **options):
    found = sequence_logprobs(wrap_model(module, byte_tokenizer()), requests, **options)
    assert found == pytest.approx([plain_logprob(module, *request) for request in requests], abs=1e-4)


@pytest.mark.parametrize("batch_size", [None, 1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_batch_size_and_order_change_nothing(seed, batch_size):
    requests = random_requests(seed)
    random.Random(seed).shuffle(requests)
    assert_matches_plain(tiny_gpt2(), requests, batch_size=batch_size)


@pytest.mark.parametrize("packed", [True, False])
def test_layers_wide_enough_for_onednn_score_the_same(monkeypatch, packed):
    monkeypatch.setattr("saslm.lm.likelihood.packing_helps_large_batches", lambda: packed)
    torch.manual_seed(0)
    config = transformers.GPT2Config(vocab_size=257, n_embd=256, n_layer=1, n_head=4)
    assert_matches_plain(transformers.GPT2LMHeadModel(config).eval(), random_requests(1))


def test_a_model_in_training_is_left_as_it_was():
    module = tiny_gpt2().train()
    module.transformer.h[0].eval()
    modes = [part.training for part in module.modules()]
    model, requests = wrap_model(module, byte_tokenizer()), random_requests(0)
    assert sequence_logprobs(model, requests) == sequence_logprobs(model, requests)  # No dropout.
    assert [part.training for part in module.modules()] == modes
    assert not any("forward" in vars(part) or part._forward_pre_hooks for part in module.modules())


def test_half_precision_logits_are_summed_in_full_precision():
    module = tiny_gpt2().to(torch.bfloat16)
    request = Request((1, 2, 3), tuple(range(40)))
    (found,) = sequence_logprobs(wrap_model(module, byte_tokenizer()), [request])
    assert found != float(torch.tensor(found).bfloat16())
    assert found == pytest.approx(plain_logprob(module, *request), abs=0.3)


def test_a_context_and_a_shared_beginning_are_fed_once():
    (tree,) = grow_trees([Request((7, 8), tail) for tail in [(1, 2, 3), (1, 4, 5), (1, 2, 3), (6,)]], 100)
    assert sorted(zip(tree.positions, tree.tokens, strict=True)) == [(0, 7), (1, 8), (2, 1), (3, 2), (3, 4)]


def test_running_out_of_memory_halves_the_batch():
    tried = []

    def work(batch):
        tried.append(len(batch))
        if len(batch) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return [-job for job in batch]

    found = dict(run_batches(range(8), work, length=lambda job: 10, max_tokens=80))
    assert found == {job: -job for job in range(8)}
    assert tried == [8, 4, 2, 2, 2, 2]


def test_running_out_of_memory_on_one_sequence_is_a_message():
    def work(batch):
        raise RuntimeError("DefaultCPUAllocator: can't allocate memory")

    with pytest.raises(InputError, match="out of memory on a single sequence"):
        list(run_batches([1, 2], work, length=lambda job: 10, max_tokens=80))
