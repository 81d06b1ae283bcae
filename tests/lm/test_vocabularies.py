"""Tokenizers that were saved in part, or are a user's own, and weights that were saved inside a wrapper."""

import json
import pickle
from types import SimpleNamespace

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from tokenizers import Regex, Tokenizer, decoders, implementations, models, pre_tokenizers, trainers

import saslm
from saslm import InputError, load_model
from saslm.bpc.text import bundled_pieces
from saslm.files.bundled import FIXTURES
from saslm.lm.load import wrap_model
from saslm.lm.rolling import spelt_specials
from saslm.lm.tokenizer import load_tokenizer, wrap_tokenizer
from tests.models import BYTES, byte_tokenizer, save_tiny, tiny_gpt2, tiny_llama

TEXT = "rama vanam gacchati"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("transformer.", "_orig_mod.transformer."),
        ("transformer.", "module.transformer."),
        (".mlp.", "._orig_mod.mlp."),
    ],
)
def test_weights_that_were_saved_inside_a_wrapper(tiny_checkpoint, tmp_path, old, new):
    weights = load_file(save_tiny(tmp_path) / "model.safetensors")
    renamed = {name.replace(old, new): value.clone() for name, value in weights.items()}
    save_file(renamed, tmp_path / "model.safetensors", metadata={"format": "pt"})
    assert load_model(str(tmp_path)).weights_hash == load_model(str(tiny_checkpoint)).weights_hash


@pytest.mark.parametrize("kind", ["ByteLevelBPETokenizer", "CharBPETokenizer", "SentencePieceBPETokenizer"])
def test_a_vocabulary_with_its_merges_cuts_text_as_it_was_trained_to(tmp_path, kind):
    trained = getattr(implementations, kind)()
    trained.train_from_iterator([TEXT] * 5, special_tokens=["<unk>", "<s>", "</s>"], show_progress=False)
    trained.save_model(str(tmp_path))
    transformers.LlamaConfig().save_pretrained(tmp_path)  # Llama's own tokenizer would cut it otherwise.
    for name in (tmp_path, tmp_path / "vocab.json"):
        found = load_tokenizer(str(name))
        assert found.encode("vanam rama ca") == trained.encode("vanam rama ca").ids
        assert (found.start_index, found.end_ids) == (1, {2})


def test_a_start_token_that_only_the_architecture_suggests_gives_way_to_the_vocabularys(tmp_path):
    trained = implementations.ByteLevelBPETokenizer()
    trained.train_from_iterator([TEXT] * 5, special_tokens=["<s>", "</s>"], show_progress=False)
    trained.save_model(str(tmp_path))
    tiny_gpt2(vocabulary=trained.get_vocab_size()).save_pretrained(tmp_path)
    tokenizer = load_model(str(tmp_path)).tokenizer
    assert (tokenizer.start_token, tokenizer.end_ids) == ("<s>", {1})
    assert tokenizer.encode(TEXT) == trained.encode(TEXT).ids


@pytest.mark.parametrize(
    "table",
    [
        {"a": 0, "b": 1, "\n": 2},
        ["a", "b", "\n"],
        {"0": "a", "1": "b", "2": "\n"},
        {"vocab_size": 3, "stoi": {"a": 0, "b": 1, "\n": 2}, "itos": ["a", "b", "\n"]},
    ],
)
def test_a_table_of_characters_in_json(tmp_path, table):
    (tmp_path / "letters.json").write_text(json.dumps(table))
    tokenizer = load_tokenizer(str(tmp_path / "letters.json"))
    assert (tokenizer.encode("bab"), tokenizer.start_index) == ([1, 0, 1], 2)


@pytest.mark.parametrize("table", [{"Ġa": 0, "a": 1, " ": 2}, {"rama": 0, "vanam": 1}, {"size": "large"}])
def test_a_table_that_does_not_say_how_text_is_cut_is_refused(tmp_path, table):
    (tmp_path / "vocab.json").write_text(json.dumps(table))
    with pytest.raises(InputError, match="Save it whole"):
        load_tokenizer(str(tmp_path))


class Getters:
    """Bytes, one merged token and a start token, behind the methods that nanochat's tokenizer has."""

    def __init__(self, merged="ab"):
        self.tokens = [*(bytes([n]) for n in range(BYTES)), merged.encode(), b"<|bos|>"]

    def get_vocab_size(self):
        return len(self.tokens)

    def get_bos_token_id(self):
        return BYTES + 1

    def encode(self, text):
        return list(text.encode())

    def decode(self, ids):
        return b"".join(self.tokens[index] for index in ids).decode(errors="replace")


def test_an_own_tokenizers_start_token_ends_an_answer_and_its_hash_is_its_own():
    follower = torch.nn.Embedding(BYTES + 2, BYTES + 2)
    torch.nn.init.zeros_(follower.weight)
    follower.weight.data[BYTES + 1, ord("a")] = follower.weight.data[ord("a"), BYTES + 1] = 99
    (row,) = saslm.predict(follower, tokenizer=Getters(), samples=1, max_new_tokens=9).items
    assert (row["raw"], row["cut"]) == ("a", False)

    lowering = Getters()
    lowering.encode = lambda text: list(text.lower().encode())
    assert len({wrap_tokenizer(own).fingerprint for own in (Getters(), Getters("ba"), lowering)}) == 3


def test_special_tokens_that_a_text_spells_are_found_however_they_were_declared():
    bare = byte_tokenizer().backend_tokenizer
    bare.add_special_tokens(["<doc>"])
    assert spelt_specials(wrap_tokenizer(bare), ["a<doc>b", "<|endoftext|> <b>"]) == {
        "<doc>",
        "<|endoftext|>",
    }


@pytest.mark.parametrize(
    "job",
    [
        lambda model: saslm.score(model, [{"context": "a", "options": [" b", " c"], "answer": 0}]),
        lambda model: saslm.predict(model, samples=1),
        lambda model: saslm.bits_per_character(model, FIXTURES / "text" / "english.txt"),
    ],
)
def test_running_out_of_memory_in_the_trial_of_a_fast_path_is_a_message(job):
    def overflow(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    model = wrap_model(module := tiny_gpt2(), byte_tokenizer())
    module.transformer.register_forward_pre_hook(overflow)
    with pytest.raises(InputError, match=r"out of memory.*--dtype bfloat16"):
        job(model)


@pytest.mark.parametrize("name", ["GPT2TokenizerFast", "LlamaTokenizerFast"])
def test_a_tokenizer_of_ones_own_cuts_as_it_was_saved_whatever_class_it_was_wrapped_in(tmp_path, name):
    own = Tokenizer(models.BPE(unk_token="<s>"))
    own.pre_tokenizer, own.decoder = pre_tokenizers.Metaspace("_"), decoders.Metaspace("_")
    own.train_from_iterator(
        [f"{TEXT} विद्या ददाति"] * 5, trainers.BpeTrainer(special_tokens=["<s>"], show_progress=False)
    )
    own.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": name, "bos_token": "<s>"}))
    found, text = load_tokenizer(str(tmp_path)), "vanam विद्या"
    assert found.encode(text) == own.encode(text).ids and len(found.encode(text)) == 2
    assert found.decode(found.encode(text)) == text


def test_dropout_cuts_no_text_at_random_and_stays_on_for_training():
    trained = implementations.ByteLevelBPETokenizer()
    trained.train_from_iterator([TEXT] * 5, special_tokens=["<s>"], show_progress=False)
    bare = Tokenizer.from_str(trained.to_str())
    bare.model.dropout = 0.5
    in_training = transformers.PreTrainedTokenizerFast(tokenizer_object=bare)
    found = wrap_tokenizer(in_training)
    assert {len(found.encode(TEXT)) for _ in range(20)} == {3}
    assert in_training.backend_tokenizer.model.dropout == 0.5


@pytest.mark.parametrize(
    ("name", "is_refused"),
    [
        ("transformer.h.2.mlp.c_fc.weight", True),
        ("transformer.h.0.attn.q_norm.weight", True),
        ("v_head.0.summary.weight", False),
        ("transformer.h.0.attn.masked_bias", False),
    ],
)
def test_a_layers_weights_that_would_go_unused_are_refused(tiny_checkpoint, tmp_path, name, is_refused):
    weights = load_file(save_tiny(tmp_path) / "model.safetensors")
    save_file(weights | {name: torch.ones(2)}, tmp_path / "model.safetensors", metadata={"format": "pt"})
    if is_refused:
        with pytest.raises(InputError, match=f"no place for 1 of its layers' weights .{name}"):
            load_model(str(tmp_path))
    else:
        assert load_model(str(tmp_path)).weights_hash == load_model(str(tiny_checkpoint)).weights_hash


def test_a_rule_of_its_own_for_line_ends_is_found_from_its_tokens(tmp_path):
    own, text = Tokenizer(models.BPE()), "rama ;\nvanam"
    split = pre_tokenizers.Split(Regex(r" ?\w+| ?[^\s\w]+\n*|\s"), "isolated")
    own.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    own.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
    own.train_from_iterator([text] * 5, trainers.BpeTrainer(initial_alphabet=alphabet, show_progress=False))
    own.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')
    assert load_tokenizer(str(tmp_path)).encode(text) == own.encode(text).ids and len(own.encode(text)) == 3


def test_a_unigram_model_under_llamas_class_cuts_as_it_was_trained(tmp_path):
    lines = [piece.text for piece in bundled_pieces("sanskrit")]
    prefix = str(tmp_path / "tokenizer")
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_prefix=prefix, vocab_size=300, minloglevel=2
    )
    (tmp_path / "tokenizer_config.json").write_text(
        '{"tokenizer_class": "LlamaTokenizer", "add_bos_token": true}'
    )
    found, own = load_tokenizer(str(tmp_path)), SentencePieceProcessor(model_file=f"{prefix}.model")
    assert list(map(found.encode, lines)) == own.encode(lines)
    assert (found.start_token, found.adds_start) == ("<s>", True)


@pytest.mark.parametrize(("opening", "closing"), [([256], [257]), ([], [257]), ([256], [256]), ([256], [])])
@pytest.mark.parametrize(
    "held", [list, lambda ids: torch.tensor([ids]), lambda ids: SimpleNamespace(ids=ids)]
)
def test_an_end_token_that_ones_own_encode_adds_is_not_scored_as_text(opening, closing, held):
    own = SimpleNamespace(encode=lambda text: held([*opening, *text.encode(), *closing]), decode=str)
    assert wrap_tokenizer(own).encode("ab") == [*opening, 97, 98]


@pytest.mark.parametrize("name", ["meta.pkl", "vocab.json"])
def test_a_home_made_bpe_is_not_taken_for_a_table_of_characters(tmp_path, name):
    table = {"stoi": {" ": 0, "r": 1, "a": 2, " ra": 3}}
    (tmp_path / name).write_bytes(pickle.dumps(table) if name == "meta.pkl" else json.dumps(table).encode())
    with pytest.raises(InputError, match="pieces of words"):
        load_tokenizer(str(tmp_path / name))


def test_unused_biases_and_stale_sizes_are_named_but_layers_for_further_tokens_may_go(tmp_path):
    for part in tiny_llama():
        part.save_pretrained(tmp_path)
    weights, config = load_file(tmp_path / "model.safetensors"), (tmp_path / "config.json").read_text()

    def load(extra, **settings):
        save_file(
            weights | dict.fromkeys(extra, torch.ones(2)), tmp_path / "model.safetensors", {"format": "pt"}
        )
        (tmp_path / "config.json").write_text(json.dumps(json.loads(config) | settings))
        return load_model(str(tmp_path))

    assert load(["model.layers.2.eh_proj.weight"], num_nextn_predict_layers=1).vocab_size == 259
    with pytest.raises(InputError, match=r"q_proj\.bias is one"):
        load(["model.layers.0.self_attn.q_proj.bias"])
    with pytest.raises(InputError, match=r"\(259, 64\), where config.json gives \(300, 64\)"):
        load([], vocab_size=300)


def test_a_model_that_ends_in_a_softmax_is_told_so():
    module = torch.nn.Sequential(torch.nn.Embedding(BYTES + 1, BYTES + 1), torch.nn.Softmax(-1))
    with pytest.raises(InputError, match="without a softmax"):
        wrap_model(module, byte_tokenizer())
