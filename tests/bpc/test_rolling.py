"""Windows and tokens: each token once, and the same bits as the slow, obvious way."""

import io
import math

import pytest
import sentencepiece
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from saslm import Document
from saslm.bpc.blocks import cuts, pieces
from saslm.bpc.models import measure_bpc
from saslm.files.bundled import FIXTURES
from saslm.lm import rolling
from saslm.lm.load import wrap_model
from saslm.lm.rolling import Tokens, Window, Windows, add_document, text_encoder
from saslm.lm.tokenizer import wrap_tokenizer
from saslm.twins.tokenizer import twin_tokenizer
from tests.models import BYTES, UniformBytes, byte_tokenizer, tiny_gpt2

PROSE = "\n".join(path.read_text(encoding="utf-8") for path in sorted((FIXTURES / "text").glob("*.txt")))


def scored(model, *texts, **options):
    documents = [Document(str(number), text) for number, text in enumerate(texts)]
    return measure_bpc(model, documents, **options).items[0]


def slow_bits(module, ids, window, stride):
    """One token at a time, after the start token and as much as its window shows."""
    total = 0.0
    for place, target in enumerate(ids):
        end = min(len(ids), window + max(0, math.ceil((place + 1 - window) / stride)) * stride)
        with torch.no_grad():
            logits = module(torch.tensor([[BYTES, *ids[max(0, end - window) : place]]])).logits[0, -1]
        total -= float(logits.double().log_softmax(0)[target]) / math.log(2)
    return total


@given(st.integers(0, 60), st.integers(1, 12), st.data())
def test_windows_score_each_token_once_and_fit(length, size, data):
    windows = list(Windows(size, data.draw(st.integers(1, size))).over(5, 5 + length))
    assert [place for window in windows for place in range(window.scored, window.end)] == [
        *range(5, 5 + length)
    ]
    assert all(5 <= window.begin <= window.scored and window.end - window.begin <= size for window in windows)


def test_lm_eval_windows_are_those_of_its_rolling_function():
    # Tokens 0-9 in windows of 4: start -> 0 1 2 3; 3 -> 4 5 6 7; 5 6 7 -> 8 9.
    assert list(Windows(4, 4, lm_eval=True).over(0, 10)) == [
        Window(0, 0, 4, True),
        Window(4, 4, 8, False),
        Window(6, 8, 10, False),
    ]


@pytest.mark.parametrize("stride", [1, 2, 3, 4])
@pytest.mark.parametrize("adds_start", [False, True])
def test_a_uniform_byte_model_gives_exactly_8_bits_per_byte(stride, adds_start):
    model = wrap_model(UniformBytes(), byte_tokenizer(adds_start=adds_start), 4)
    model.module.fed.clear()
    item = scored(model, "0123456789", stride=stride)
    assert (item["bits"], item["bits_per_byte"], item["tokens"], item["perplexity"]) == (80, 8, 10, 256)
    assert len(model.module.fed) == 1 + math.ceil(6 / stride)
    assert all(row[0] == BYTES and row.count(BYTES) == 1 for row in model.module.fed)


def test_a_start_token_spelt_in_the_text_stays_text():
    result = measure_bpc(wrap_model(UniformBytes(), byte_tokenizer()), [Document("a", "a<s>b")])
    assert result.items[0]["bits"] == 40
    assert "<s>" in result.summary["warnings"][0]


def tiny(kind):
    torch.manual_seed(0)
    if kind == "gpt2":
        return tiny_gpt2()
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    shape |= {"vocab_size": BYTES + 1, "initializer_range": 0.5, "num_key_value_heads": 2}
    if kind == "biased head":
        module = transformers.PhiForCausalLM(transformers.PhiConfig(**shape))
        torch.nn.init.normal_(module.lm_head.bias)
        return module.eval()
    config = transformers.Gemma2Config(**shape, head_dim=8, final_logit_softcapping=2.0, sliding_window=4)
    return transformers.Gemma2ForCausalLM(config).eval()


@pytest.mark.parametrize("kind", ["gpt2", "biased head", "capped logits"])
@pytest.mark.parametrize("stride", [1, 5, 8])
def test_bits_match_one_token_at_a_time(kind, stride, monkeypatch):
    monkeypatch.setattr(rolling, "TILE_COLUMNS", 100)
    monkeypatch.setattr(rolling, "TILE_ROWS", 7)
    monkeypatch.setattr(rolling, "ROUND_TOKENS", 20)
    module, tokenizer, texts = tiny(kind), byte_tokenizer(), ["रामः वनं go", "क"]
    item = scored(wrap_model(module, tokenizer), *texts, window=8, stride=stride)
    expected = [slow_bits(module, tokenizer.encode(text), 8, stride) for text in texts]
    assert [document["bits"] for document in item["documents"]] == pytest.approx(expected, abs=1e-3)


def test_a_large_vocabularys_logits_come_in_tiles(monkeypatch):
    widths, linear = [], torch.nn.functional.linear

    def recording(hidden, weight, bias=None):
        widths.extend([len(weight)] if hidden.shape[-2] == 100 else [])
        return linear(hidden, weight, bias)

    monkeypatch.setattr(torch.nn.functional, "linear", recording)
    scored(wrap_model(tiny_gpt2(vocabulary=2500), byte_tokenizer()), "a" * 100)
    assert widths == [1024, 1024, 452]


def test_a_text_scores_in_a_batch_as_it_does_alone():
    model = wrap_model(tiny_gpt2(), byte_tokenizer(bos_token="<s>", padding_side="left"))
    texts = ["क", "रामः वनं गच्छति"]
    together = [document["bits"] for document in scored(model, *texts)["documents"]]
    assert together == pytest.approx([scored(model, text)["bits"] for text in texts], abs=1e-4)


def test_the_total_agrees_with_lm_eval():
    huggingface = pytest.importorskip("lm_eval.models.huggingface")
    from lm_eval.api.instance import Instance

    module, tokenizer, text = tiny_gpt2(window=32), byte_tokenizer(), PROSE[:150]
    peer = huggingface.HFLM(module, tokenizer=tokenizer)
    (theirs,) = peer.loglikelihood_rolling([Instance("loglikelihood_rolling", {}, (text,), 0)], True)
    model = wrap_model(module, tokenizer)
    assert scored(model, text, lm_eval_windows=True)["bits"] == pytest.approx(-theirs / math.log(2), rel=1e-6)
    assert scored(model, text)["bits"] != pytest.approx(-theirs / math.log(2), rel=1e-4)


def learnt_bpe(pre_tokenizer, decoder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizer, decoder
    tokenizer.train_from_iterator([PROSE], trainers.BpeTrainer(vocab_size=700, show_progress=False))
    return wrap_tokenizer(tokenizer)


def learnt_sentencepiece():
    stored = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(PROSE.split("\n")),
        model_writer=stored,
        vocab_size=700,
        model_type="bpe",
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        minloglevel=2,
    )
    return wrap_tokenizer(sentencepiece.SentencePieceProcessor(model_proto=stored.getvalue()))


TOKENIZERS = {
    "byte-level": lambda: learnt_bpe(pre_tokenizers.ByteLevel(add_prefix_space=True), decoders.ByteLevel()),
    "tokens across words": lambda: learnt_bpe(pre_tokenizers.Metaspace(split=False), decoders.Metaspace()),
    "sentencepiece": learnt_sentencepiece,
    "grapheme": lambda: twin_tokenizer("grapheme", [PROSE[:3000]]).tokenizer,
}


@pytest.mark.parametrize("kind", TOKENIZERS)
def test_tokens_by_block_are_those_of_the_whole_text(kind):
    tokenizer = TOKENIZERS[kind]()
    sample = PROSE[1800:2800] + PROSE[-2000:-1500]  # English, Sanskrit and Urdu.
    for text in (sample, "".join(sample.split()), sample.replace(" ", "   ")):
        for size in (9, 200):
            tokens, ends = Tokens(), cuts(text, size)
            assert add_document(tokens, tokenizer, text_encoder(tokenizer), text, ends) is None
            assert tokens.ids.tolist() == tokenizer.encode(text)
            assert len(tokens.block_ends) == len(ends)
            assert tokens.block_ends == sorted(tokens.block_ends)
            assert tokens.block_ends[-1:] == tokens.document_ends == [len(tokens.ids)]


@given(st.text("कष्मी a\n\t\u200d", min_size=1, max_size=200), st.integers(2, 40))
def test_blocks_join_to_give_the_text(text, size):
    blocks = list(pieces(text, cuts(text, size)))
    assert "".join(blocks) == text
    assert all(0 < len(block) <= size * 3 // 2 for block in blocks)
