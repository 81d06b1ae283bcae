"""From text to tokens: the join, start tokens and the window."""

import io
from dataclasses import replace

import pytest
import sentencepiece
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models

from saslm import InputError
from saslm.lm.load import wrap_model
from saslm.lm.model import describe
from saslm.lm.requests import encode_choice
from saslm.lm.tokenizer import load_tokenizer, wrap_tokenizer
from tests.models import BYTES, START, UniformBytes, byte_tokenizer


def model_with(tokenizer, window=64):
    return wrap_model(UniformBytes(), tokenizer, window)


def merging_tokenizer():
    pieces = [START, "र", "ा", "म", "ज", "ः", "रा", "राम"]
    bare = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, [("र", "ा"), ("रा", "म")]))
    bare.decoder = decoders.Fuse()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=bare, bos_token=START)


MERGING = model_with(merging_tokenizer())


@pytest.fixture(scope="module")
def pieces_path(tmp_path_factory):
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["रामः वनं गच्छति", "रामस्य वनं अस्ति", "तस्य रामः"] * 9),
        model_writer=proto,
        model_type="bpe",
        vocab_size=40,
        minloglevel=2,
    )
    path = tmp_path_factory.mktemp("pieces") / "sanskrit.model"
    path.write_bytes(proto.getvalue())
    return path


def test_a_token_across_the_join_leaves_every_option_something_to_score():
    choice = encode_choice(MERGING, "रा", ["म", "मः", "ज"])
    spelt = [MERGING.tokenizer.hf.convert_ids_to_tokens(request.continuation) for request in choice.requests]
    assert spelt == [["राम"], ["राम", "ः"], ["रा", "ज"]]
    assert choice.rejoined


@given(
    st.text("रामजः", min_size=1, max_size=8), st.lists(st.text("रामजः", min_size=1, max_size=3), min_size=1)
)
def test_the_tokens_spell_exactly_context_and_option(context, options):
    requests = encode_choice(MERGING, context, options).requests
    assert len({request.context for request in requests}) == 1
    for option, request in zip(options, requests, strict=True):
        assert request.context and request.continuation
        spelt = MERGING.tokenizer.decode(request.context + request.continuation)
        assert spelt.removeprefix(START) == context + option


@pytest.mark.parametrize("context", ["राम", ""])
def test_sentencepiece_marks_a_word_start_only_where_there_is_one(pieces_path, context):
    model = model_with(load_tokenizer(str(pieces_path)))
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(pieces_path))

    def scored(continuation):
        (request,) = encode_choice(model, context, [continuation]).requests
        return pieces.id_to_piece(list(request.continuation))

    assert scored(" वनं") == ["▁वनं"]
    assert "".join(scored("स्य")) == "स्य"


@pytest.mark.parametrize(
    ("tokenizer", "starts"),
    [
        (byte_tokenizer(adds_start=True), 1),
        (byte_tokenizer(bos_token=START), 0),
        (byte_tokenizer(eos_token=START), 0),
    ],
)
def test_a_start_token_is_never_doubled_or_scored(tokenizer, starts):
    model = model_with(tokenizer)
    for context, expected in [("ab", starts), (f"{START}ab", 1), ("", 1)]:
        (request,) = encode_choice(model, context, [" c"]).requests
        assert request.context.count(BYTES) == expected
        assert len(request.continuation) == 2


def test_a_long_context_is_cut_alike_for_all_options_and_keeps_its_start():
    model = model_with(byte_tokenizer(adds_start=True), window=8)
    choice = encode_choice(model, "0123456789", ["a", "abc"])
    assert choice.cut
    assert {model.tokenizer.decode(request.context) for request in choice.requests} == {f"{START}56789"}
    assert not encode_choice(model, "56789", ["a", "abc"]).cut
    with pytest.raises(InputError, match="9 tokens does not fit"):
        encode_choice(model, "0123456789", ["abcdefghi"])


def test_an_undeclared_start_token_is_guessed_or_asked_for():
    bare = Tokenizer(models.BPE({"a": 0, "\n": 1}, []))
    with pytest.raises(InputError, match="--start-token"):
        _ = wrap_tokenizer(bare).start_id
    assert wrap_tokenizer(bare, "\\n").start_id == 1
    with pytest.raises(InputError, match="not one token"):
        wrap_tokenizer(bare, "aa")
    bare.add_special_tokens(["[CLS]", "<|endoftext|>"])
    guessed = wrap_tokenizer(bare)
    assert (guessed.start_token, guessed.start_source) == ("<|endoftext|>", "guessed")


def test_a_real_bare_tokenizer_file(shared_data):
    tokenizer = load_tokenizer(str(shared_data / "cloze" / "saslm-tokenizer.json"))
    assert (tokenizer.start_token, tokenizer.start_source) == ("<|endoftext|>", "guessed")
    assert tokenizer.represents("The passage from Overmind to Supermind")


@pytest.mark.parametrize(("adds", "flag"), [(False, False), (False, True), (True, False), (True, True)])
def test_add_start_token_opens_both_passes_with_one_start_token(adds, flag):
    model = wrap_model(UniformBytes(), byte_tokenizer(adds_start=adds), 64, add_start_token=flag)
    given, null = (encode_choice(model, context, [" b"]).requests[0].context for context in ("a", ""))
    assert (given.count(BYTES), null) == (adds or flag, (BYTES,))
    assert describe(model)["contexts_open_with_start"] == (adds or flag)


@given(
    st.text("रामजः", min_size=1, max_size=4), st.lists(st.text("रामजः", min_size=1, max_size=3), min_size=1)
)
def test_a_long_context_tokenized_from_its_tail_gives_the_tokens_of_the_whole(end, options):
    model, context = replace(MERGING, window=2000), "रामजः" * 300 + end
    for option, request in zip(options, encode_choice(model, context, options).requests, strict=True):
        assert list(request.context + request.continuation) == model.tokenizer.encode(context + option)
