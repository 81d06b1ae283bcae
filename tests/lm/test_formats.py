"""Adapters, nanoGPT's files, GGUF, 4-bit weights, and classes and tokenizers of the user's own."""

import json
import math
import pickle
import string
from types import SimpleNamespace

import pytest
import torch
import transformers

import saslm
from saslm import InputError, load_model
from saslm.lm.fast.trees import Request
from saslm.lm.likelihood import sequence_logprobs
from saslm.lm.load import wrap_model
from saslm.lm.requests import encode_choice
from saslm.lm.tokenizer import lacking_warning, load_tokenizer, wrap_tokenizer
from tests.models import UniformBytes, byte_tokenizer, plain_logprob, tiny_gpt2, tiny_llama

pytestmark = pytest.mark.filterwarnings("ignore:::peft")

REQUESTS = [Request((5, 6, 7), (8, 9, 3)), Request((5, 6, 7), (2, 1))]


def load(checkpoint, **options):
    return load_model(str(checkpoint), device="cpu", **options)


def assert_scores_as(model, module):
    expected = [plain_logprob(module, *request) for request in REQUESTS]
    assert sequence_logprobs(model, REQUESTS) == pytest.approx(expected, abs=2e-4)


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    for part in tiny_llama(tied=True):
        part.save_pretrained(folder)
    return folder


def save_lora(base, folder, targets=("q_proj",), **loading):
    import peft

    torch.manual_seed(1)
    config = peft.LoraConfig(task_type="CAUSAL_LM", target_modules=list(targets), init_lora_weights=False)
    adapted = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(base, **loading), config)
    adapted.save_pretrained(folder)
    return adapted.eval()


def rename_adapter_weights(folder, old, new):
    from safetensors.torch import load_file, save_file

    path = folder / "adapter_model.safetensors"
    save_file({name.replace(old, new): value.clone() for name, value in load_file(path).items()}, path)


@pytest.mark.parametrize("target", ["lm_head", "embed_tokens", "v_proj"])
def test_an_adapter_scores_as_peft_runs_it_even_on_tied_weights(llama, tmp_path, target):
    adapted = save_lora(llama, tmp_path, [target])
    assert_scores_as(load(tmp_path), adapted)


def test_an_adapter_made_on_a_multimodal_class_is_applied_and_a_stray_one_refused(llama, tmp_path):
    adapted = save_lora(llama, tmp_path)
    rename_adapter_weights(tmp_path, ".layers.", ".language_model.layers.")
    assert_scores_as(load(tmp_path), adapted)
    rename_adapter_weights(tmp_path, "language_model", "decoder")
    with pytest.raises(InputError, match="do not match its base model"):
        load(tmp_path)


def test_an_adapters_base_revision_is_honoured(llama, tmp_path, monkeypatch):
    save_lora(llama, tmp_path)
    path, asked = tmp_path / "adapter_config.json", []
    path.write_text(json.dumps(json.loads(path.read_text()) | {"revision": "step-9"}))
    real = transformers.AutoModelForCausalLM.from_pretrained
    monkeypatch.setattr(
        transformers.AutoModelForCausalLM,
        "from_pretrained",
        lambda **given: asked.append(given) or real(**given),
    )
    load(tmp_path)
    assert [given["revision"] for given in asked] == ["step-9"]


def test_4bit_weights_score_as_bitsandbytes_runs_them_with_an_adapter_too(llama, tmp_path):
    pytest.importorskip("bitsandbytes")
    config = transformers.BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    adapted = save_lora(llama, tmp_path, quantization_config=config, device_map="cpu")
    expected = [plain_logprob(adapted, *request) for request in REQUESTS]
    assert sequence_logprobs(load(tmp_path, load_in_4bit=True), REQUESTS) == pytest.approx(expected, abs=1e-3)
    assert load(llama, load_in_4bit=True).weights_hash != load(llama).weights_hash


@pytest.mark.parametrize(
    ("module", "name", "options"), [("hub", "model.gguf", {}), ("pretrained", "", {"load_in_4bit": True})]
)
def test_an_absent_extra_is_named(llama, monkeypatch, module, name, options):
    monkeypatch.setattr(f"saslm.lm.{module}.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"saslm\[(gguf|4bit)\]"):
        load(llama / name, **options)


def test_a_gguf_file_scores_and_tokenizes_as_the_model_that_it_was_made_from(tmp_path):
    pytest.importorskip("gguf")
    from tests.gguf_files import save_gguf

    module, tokenizer = tiny_llama()
    model = load(save_gguf(tmp_path / "tiny.gguf", module, tokenizer))
    assert_scores_as(model, module)
    assert model.tokenizer.encode("vanam रामः") == tokenizer.encode("vanam रामः")
    assert model.tokenizer.represents("vanam रामः")


def nanogpt_logits(weights, ids, heads=2):
    """nanoGPT's one-layer forward pass, from its weights by name."""
    functional = torch.nn.functional

    def layer(kind, name, hidden):
        own = weights[f"transformer.{name}.weight"], weights.get(f"transformer.{name}.bias")
        return kind(hidden, (16,), *own) if kind is functional.layer_norm else kind(hidden, *own)

    hidden = weights["transformer.wte.weight"][ids] + weights["transformer.wpe.weight"][: ids.shape[1]]
    mixed = layer(functional.linear, "h.0.attn.c_attn", layer(functional.layer_norm, "h.0.ln_1", hidden))
    parts = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in mixed.chunk(3, -1))
    attended = functional.scaled_dot_product_attention(*parts, is_causal=True).transpose(1, 2).flatten(2)
    hidden = hidden + layer(functional.linear, "h.0.attn.c_proj", attended)
    wide = layer(functional.linear, "h.0.mlp.c_fc", layer(functional.layer_norm, "h.0.ln_2", hidden))
    hidden = hidden + layer(functional.linear, "h.0.mlp.c_proj", functional.gelu(wide))
    return layer(functional.layer_norm, "ln_f", hidden) @ weights["lm_head.weight"].T


def save_nanogpt(folder, bias=False, **changes):
    """As train.py and prepare.py lay them out."""
    torch.manual_seed(0)
    shapes = {"h.0.attn.c_attn": (48, 16), "h.0.attn.c_proj": (16, 16), "h.0.mlp.c_fc": (64, 16)}
    shapes |= {"h.0.mlp.c_proj": (16, 64), "h.0.ln_1": (16,), "h.0.ln_2": (16,), "ln_f": (16,)}
    weights = {f"transformer.{name}.bias": torch.randn(shape[0]) for name, shape in shapes.items() if bias}
    shapes |= {"wte": (100, 16), "wpe": (32, 16)}
    weights |= {f"transformer.{name}.weight": torch.randn(shape) / 2 for name, shape in shapes.items()}
    weights["lm_head.weight"] = weights["transformer.wte.weight"]
    saved = {
        "model": {f"_orig_mod.{name}": value for name, value in weights.items()},
        "model_args": {
            "n_layer": 1,
            "n_head": 2,
            "n_embd": 16,
            "block_size": 32,
            "vocab_size": 100,
            "bias": bias,
        },
        "config": {"dataset": "gita"},
        "best_val_loss": torch.tensor(1.5),
    }
    for made in ("out", "data/gita"):
        (folder / made).mkdir(parents=True, exist_ok=True)
    torch.save(saved | changes, folder / "out" / "ckpt.pt")
    meta = {"vocab_size": 100, "stoi": {letter: index for index, letter in enumerate(string.printable)}}
    (folder / "data/gita/meta.pkl").write_bytes(pickle.dumps(meta))
    return weights


@pytest.mark.parametrize(("bias", "name"), [(False, "out/ckpt.pt"), (True, "out")])
def test_a_nanogpt_checkpoint_needs_no_code(tmp_path, bias, name):
    weights = save_nanogpt(tmp_path, bias)
    model = load(tmp_path / name)
    assert_scores_as(model, lambda ids: nanogpt_logits(weights, ids))
    assert (model.window, model.tokenizer.encode("0a")) == (32, [0, 10])
    assert model.tokenizer.decode([model.tokenizer.start_id]) == "\n"


def test_a_nanogpt_checkpoint_without_its_table_asks_for_a_tokenizer(tmp_path):
    save_nanogpt(tmp_path)
    table = (tmp_path / "data/gita/meta.pkl").rename(tmp_path / "letters.pkl")
    with pytest.raises(InputError, match="--tokenizer"):
        load(tmp_path / "out")
    assert load(tmp_path / "out", tokenizer=str(table)).tokenizer.size == 100


class Touching:
    """Unpickling this would make a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_no_code_runs_from_either_of_nanogpts_files(tmp_path):
    save_nanogpt(tmp_path, extra=Touching(tmp_path / "ran"))
    with pytest.raises(InputError, match="would run code"):
        load(tmp_path / "out")
    save_nanogpt(tmp_path)
    (tmp_path / "out" / "meta.pkl").write_bytes(pickle.dumps({"stoi": Touching(tmp_path / "ran")}))
    with pytest.raises(InputError, match="would run code"):
        load(tmp_path / "out")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": {"rope.angles": torch.ones(2)}}, "not those of nanoGPT"),
        ({"model_args": {"n_layer": 1, "use_rope": True}}, "use_rope"),
        ({"model_args": None}, "no nanoGPT checkpoint"),
    ],
)
def test_a_fork_of_nanogpt_is_refused_with_the_way_to_load_it(tmp_path, changes, message):
    save_nanogpt(tmp_path, **changes)
    with pytest.raises(InputError, match=f"{message}.*module:function"):
        load(tmp_path / "out")


def test_a_table_of_graphemes_takes_the_longest_and_names_what_it_lacks(tmp_path):
    (tmp_path / "meta.pkl").write_bytes(pickle.dumps({"stoi": {"र": 0, "रा": 1, "म": 2}}))
    tokenizer = load_tokenizer(str(tmp_path / "meta.pkl"))
    assert tokenizer.encode("रामर") == [1, 2, 0]
    assert "no token for '/' (U+002F), 'x' (U+0078)." in lacking_warning(tokenizer, ["मर x/", "/"])
    assert lacking_warning(wrap_tokenizer(byte_tokenizer()), ["मर x/"]) is None


def test_a_special_token_beyond_the_model_matters_only_when_it_is_used():
    tokenizer = byte_tokenizer()
    tokenizer.add_tokens(["<image>"], special_tokens=True)
    model = wrap_model(tiny_gpt2(), tokenizer)
    assert encode_choice(model, "a", [" b"]).requests
    with pytest.raises(InputError, match="id 257, beyond"):
        encode_choice(model, "a <image>", [" b"])


def test_a_class_that_refuses_a_single_token_can_write_freely():
    class Choosy(UniformBytes):
        def forward(self, ids):
            assert ids.shape[1] > 1
            return super().forward(ids)

    written = saslm.predict(Choosy(), tokenizer=byte_tokenizer(), samples=2, max_new_tokens=3)
    assert written.summary["failed"] == 0


@pytest.mark.parametrize(
    ("name", "holder"),
    [
        ("cfg", SimpleNamespace(block_size=24)),
        ("config", SimpleNamespace(sequence_len=24)),
        ("config", {"context_length": 24}),
        ("pos_emb", torch.nn.Embedding(24, 2)),
    ],
)
def test_an_own_class_has_its_window_found(name, holder):
    module = UniformBytes()
    setattr(module, name, holder)
    assert wrap_model(module, byte_tokenizer()).window == 24


def test_tiktoken_reads_a_special_token_in_a_text_as_plain_text():
    tiktoken = pytest.importorskip("tiktoken")
    encoding = tiktoken.Encoding(
        "bytes",
        pat_str=r"[\s\S]",
        mergeable_ranks={bytes([n]): n for n in range(256)},
        special_tokens={"<|endoftext|>": 256},
    )
    model = wrap_model(UniformBytes(), encoding)
    (request,) = encode_choice(model, "a", ["<|endoftext|>"]).requests
    assert sequence_logprobs(model, [request]) == pytest.approx([-13 * math.log(256)])


def test_a_second_checkpoint_is_refused_and_not_silently_taken(run):
    assert "saslm sweep" in run("score", "--checkpoint", "a", "--checkpoint", "b", status=2).stderr
