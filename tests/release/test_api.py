"""The Python API, as a training loop calls it."""

import pytest
import torch

import saslm
from tests import nanogpt
from tests.models import byte_tokenizer, tiny_gpt2

ITEMS = [
    {
        "task": "sandhi-join",
        "input": "ca eva",
        "context": "ca eva:",
        "options": ["caiva", "ceva"],
        "answer": "caiva",
    }
]
TEXT = [saslm.Document("one", "रामः वनं गच्छति")]
CALLS = {
    "score": lambda model, **options: saslm.score(model, ITEMS, **options),
    "bpc": lambda model, **options: saslm.bits_per_character(model, TEXT, **options),
    "predict": lambda model, **options: saslm.predict(model, ITEMS, max_new_tokens=4, **options),
}


def own_class():
    return nanogpt.GPT(nanogpt.GPTConfig(block_size=512, vocab_size=257))


def with_lora():
    import peft

    return peft.get_peft_model(tiny_gpt2(), peft.LoraConfig(task_type="CAUSAL_LM", fan_in_fan_out=True))


@pytest.mark.parametrize("build", [tiny_gpt2, own_class, with_lora])
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_model_in_training_is_left_as_it_was(call, build):
    module, tokenizer = build().train(), byte_tokenizer()
    weights = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    learning = [parameter.requires_grad for parameter in module.parameters()]
    generator, threads = torch.get_rng_state(), torch.get_num_threads()
    assert call(module, tokenizer=tokenizer) == call(module, tokenizer=tokenizer)
    assert all(part.training for part in module.modules())
    assert all(torch.equal(tensor, weights[name]) for name, tensor in module.state_dict().items())
    assert [parameter.requires_grad for parameter in module.parameters()] == learning
    assert torch.equal(torch.get_rng_state(), generator)
    assert (torch.is_grad_enabled(), torch.get_num_threads()) == (True, threads)


def test_a_name_a_loaded_model_and_a_module_agree(tiny_checkpoint):
    loaded = saslm.load_model(tiny_checkpoint)
    in_memory = saslm.score(tiny_gpt2().to(loaded.device), ITEMS, tokenizer=byte_tokenizer())
    assert saslm.score(tiny_checkpoint, ITEMS).items == saslm.score(loaded, ITEMS).items == in_memory.items


def test_the_signature_follows_the_weights_as_they_are_trained():
    module, tokenizer = tiny_gpt2(), byte_tokenizer()
    before = saslm.score(module, ITEMS, tokenizer=tokenizer)
    with torch.no_grad():
        module.transformer.ln_f.bias += 1
    assert saslm.score(module, ITEMS, tokenizer=tokenizer).signature != before.signature


def test_a_module_needs_its_tokenizer():
    with pytest.raises(saslm.InputError, match="tokenizer="):
        saslm.score(tiny_gpt2(), ITEMS)
