"""One face for every kind of tokenizer."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any
from unicodedata import normalize

from saslm.errors import InputError
from saslm.files.result import digest, file_digest
from saslm.lm.hub import check_source, loading, located
from saslm.lm.missing_decoder import loses_spaces, with_decoder
from saslm.lm.nanogpt import read_meta
from saslm.lm.vocabulary import (
    SPECIAL_SPELLING,
    Characters,
    cut_as_saved,
    own_sentencepiece,
    read_json_tokenizer,
)

# Tried in this order where a tokenizer declares no start token.
KNOWN_START_TOKENS = (
    *("<s>", "<bos>", "[BOS]", "<|begin_of_text|>", "<|startoftext|>", "<|bos|>", "<sos>"),
    *("<BOS>", "<SOS>", "[SOS]", "<start>", "<START>", "[START]", "<|endoftext|>", "[CLS]"),
)
KNOWN_END_TOKENS = (
    *("<|endoftext|>", "</s>", "<eos>", "[EOS]", "<|end_of_text|>", "<|eos|>", "[SEP]"),
    *("<EOS>", "<end>", "<END>", "[END]"),
)
_TURN_ENDS = ("<|assistant_end|>",)  # nanochat's

NAMED_CHARACTERS = 8

_ANCHORS = "0.a"
# Without one of these, transformers knows a folder's tokenizer only by the model's architecture.
_SETTINGS_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
# Two tokenizers with one list of tokens, or with pieces of letters that all decode alike, part on such words.
_SIGNING_WORDS = "vidyā dadāti Vinayam. 1234 विद्या ददाति विनयं कृष्णस्य ॥ علم روشنی ہے۔ The mind's knowledge"
_TOKENIZER_FILES = ("config.json", "*token*", "vocab*", "merges*", "*.model", "*.jinja")
# A run's checkpoints each hold a copy of one tokenizer. It is kept here under the digest of its files.
_LAST_READ: dict[str, "TextTokenizer"] = {}


@dataclass(frozen=True)
class TextTokenizer:
    """`encode` adds no special token, and `decode` leaves the text's spacing alone.

    `start_source` says where the start token came from: declared, guessed, found, given or none.
    `adds_start` is whether the tokenizer opens a text with it by default. `hf` is transformers' own, if any.
    With `loses_spaces`, decoded text cannot have its spaces back. `specials` are its special tokens' texts.
    `spell` gives a text as the model's own was spelt, and `encode` begins with it.
    """

    encode: Callable[[str], list[int]]
    decode: Callable[[Sequence[int]], str]
    size: int
    fingerprint: str
    start_token: str | None = None
    start_index: int | None = None
    start_source: str = "none"
    adds_start: bool = False
    end_ids: frozenset[int] = frozenset()
    unknown_id: int | None = None
    hf: Any = None
    loses_spaces: bool = False
    specials: frozenset[str] = frozenset()
    spell: Callable[[str], str] = str

    @property
    def starts_with_special(self) -> bool:
        """Whether the start token is a special one, and not text such as a line end."""
        if self.start_index is None:
            return False
        text = self.decode([self.start_index])
        is_declared = self.hf is None and self.start_source == "declared" and not text.isspace()
        return is_declared or text in self.specials or bool(SPECIAL_SPELLING.fullmatch(text))

    @property
    def start_id(self) -> int:
        if self.start_index is None:
            raise InputError(
                "the tokenizer declares no start token, and has none of the usual ones",
                "Name the token that opened a text in training with --start-token (\\n for a line end).",
            )
        return self.start_index

    def starting_with(self, index: int) -> "TextTokenizer":
        """The tokenizer with the start token that its model was found to know."""
        return replace(
            self, start_token=self.decode([index]) or f"id {index}", start_index=index, start_source="found"
        )

    @property
    def ordinary_size(self) -> int:
        """The size without any added tokens at the end, which a model may have no rows for."""
        added, size = getattr(self.hf, "added_tokens_decoder", {}), self.size
        while size - 1 in added:
            size -= 1
        return size

    @property
    def encodes_start(self) -> bool:
        """A user's own class may put the start token before every text unasked."""
        return self.start_index is not None and self.encode("")[:1] == [self.start_index]

    def encode_continuation(self, text: str) -> list[int]:
        """The tokens of `text` as it stands after other text, with no word-start marker of their own."""
        for anchor in _ANCHORS:
            try:
                head, whole = self.encode(anchor), self.encode(anchor + text)
            except InputError:
                continue
            if head and len(whole) > len(head) and whole[: len(head)] == head:
                return whole[len(head) :]
        return self.encode(text)

    def takes(self, text: str) -> bool:
        """Whether the text can be encoded at all, even with a loss."""
        try:
            self.encode(text)
        except InputError:
            return False
        return True

    def represents(self, text: str) -> bool:
        """Whether the text's letters survive being tokenized. Spacing is not compared."""
        try:
            ids = self.encode(text)
        except InputError:
            return False
        given, returned = (normalize("NFC", self.spell(each)).split() for each in (text, self.decode(ids)))
        return self.unknown_id not in ids and "".join(returned) == "".join(given)

    def lacking_characters(self, texts: Iterable[str]) -> list[str]:
        """The characters of these texts that are refused, dropped or made unknown, the commonest first."""
        counts = Counter(character for text in texts for character in text if not character.isspace())
        return [character for character, _ in counts.most_common() if self._lacks(character)]

    def _lacks(self, character: str) -> bool:
        try:
            ids = self.encode(character)
        except InputError:
            return True
        return self.unknown_id in ids or not self.decode(ids).strip()


def lacking_warning(tokenizer: TextTokenizer, texts: Iterable[str]) -> str | None:
    """A warning that names the characters which the model never sees, if there are any."""
    if not (lacking := tokenizer.lacking_characters(texts)):
        return None
    named = ", ".join(f"{character!r} (U+{ord(character):04X})" for character in lacking[:NAMED_CHARACTERS])
    more = f" and {len(lacking) - NAMED_CHARACTERS} more" if len(lacking) > NAMED_CHARACTERS else ""
    return f"The tokenizer has no token for {named}{more}. Check --tokenizer, --scheme and --model-scheme."


def load_tokenizer(
    name: str, *, revision: str | None = None, start_token: str | None = None, trust_remote_code: bool = False
) -> TextTokenizer:
    """From a folder, a Hugging Face id, or a file: GGUF, JSON, SentencePiece or meta.pkl."""
    check_source(name, "tokenizer")
    path = Path(name)
    if path.suffix == ".pkl":
        return wrap_tokenizer(read_meta(path), start_token)
    if path.is_dir() and not (path / "tokenizer_config.json").exists() and not (path / "vocab.json").exists():
        bare = [*path.glob("tokenizer.json"), *sorted(path.glob("*.model")), *path.glob("vocab.txt")]
        if not bare:
            raise InputError("this folder holds no tokenizer", "Name one with --tokenizer.", path=name)
        path = bare[0] if bare[0].suffix != ".txt" else path
    if trust_remote_code or not (path / "tokenizer.json").is_file():
        return wrap_tokenizer(_read(name, path, revision, trust_remote_code), start_token)
    files = sorted({file for pattern in _TOKENIZER_FILES for file in path.glob(pattern) if file.is_file()})
    key = digest({file.name: file_digest(file) for file in files}, 32)
    if (found := _LAST_READ.get(key)) is None:
        _LAST_READ.clear()
        found = _LAST_READ[key] = _read(name, path, revision, trust_remote_code)
    return wrap_tokenizer(found, start_token)


def _read(name: str, path: Path, revision: str | None, trust_remote_code: bool) -> TextTokenizer:
    with loading(name, "tokenizer"):
        if _is_bare_vocabulary(path):
            path /= "vocab.json"
        if not path.is_file() or path.suffix == ".gguf":
            from transformers import AutoTokenizer

            found = AutoTokenizer.from_pretrained(
                **located(name), revision=revision, trust_remote_code=trust_remote_code
            )
            if not (trust_remote_code or name.endswith(".gguf")):
                cut_as_saved(found, name, revision, _SIGNING_WORDS)
                if pieces := own_sentencepiece(found, path, f"{_SIGNING_WORDS} ।\nधर्म"):
                    return replace(wrap_tokenizer(pieces), adds_start=wrap_tokenizer(found).adds_start)
        elif path.suffix.lower() == ".json":
            found = read_json_tokenizer(path)
        else:
            from sentencepiece import SentencePieceProcessor

            found = SentencePieceProcessor(model_file=str(path))
    return wrap_tokenizer(found)


def _is_bare_vocabulary(folder: Path) -> bool:
    """Whether it has a vocab.json, with no settings and no architecture whose tokenizer is such a BPE."""
    if not (folder / "vocab.json").is_file():
        return False
    if any((folder / name).exists() for name in ("tokenizer.json", *_SETTINGS_FILES)):
        return False
    if not ((folder / "config.json").is_file() and (folder / "merges.txt").is_file()):
        return not any(folder.glob("*.spm")) and not any(folder.glob("*.model"))
    from transformers import AutoTokenizer

    with suppress(Exception):
        return "merges.txt" not in AutoTokenizer.from_pretrained(folder).vocab_files_names.values()
    return True


def wrap_tokenizer(tokenizer: Any, start_token: str | None = None) -> TextTokenizer:
    """From a transformers, tokenizers or SentencePiece object, or any with `encode` and `decode`."""
    if isinstance(tokenizer, str | Path):
        return load_tokenizer(str(tokenizer), start_token=start_token)
    if isinstance(tokenizer, TextTokenizer):
        wrapped = tokenizer
    elif isinstance(tokenizer, Characters):
        wrapped = _from_characters(tokenizer)
    elif hasattr(tokenizer, "convert_ids_to_tokens"):
        wrapped = _from_transformers(tokenizer)
    elif hasattr(tokenizer, "encode_batch") and hasattr(tokenizer, "to_str"):
        wrapped = _from_tokenizers(tokenizer)
    elif hasattr(tokenizer, "serialized_model_proto"):
        wrapped = _from_sentencepiece(tokenizer)
    elif hasattr(tokenizer, "encode") and hasattr(tokenizer, "decode"):
        wrapped = _from_methods(tokenizer)
    else:
        cause = f"a {type(tokenizer).__name__} is not a tokenizer"
        raise InputError(cause, "Give an object with encode(text) and decode(ids), or use --tokenizer.")
    return wrapped if start_token is None else _with_start(wrapped, start_token)


def _from_transformers(hf: Any) -> TextTokenizer:
    backend = getattr(hf, "backend_tokenizer", None)
    if getattr(backend and backend.model, "dropout", None):  # It would cut each text at random.
        backend = (hf := deepcopy(hf)).backend_tokenizer  # The user's own may still be training a model.
        backend.model.dropout = None
    vocabulary: dict[str, int] = hf.get_vocab()
    if len(vocabulary) <= len(hf.all_special_ids):
        raise InputError("the checkpoint has no tokenizer of its own", "Name one with --tokenizer.")

    def encode(text: str) -> list[int]:
        return list(hf.encode(text, add_special_tokens=False, verbose=False))

    bare, opened = encode("a"), hf.encode("a")
    # Encoding has by now cleared the padding and truncation that the backend remembers.
    if lacks_decoder := backend is not None and backend.decoder is None:
        backend = with_decoder(backend)

    def decode(ids: Sequence[int]) -> str:
        if lacks_decoder and backend:
            return str(backend.decode(list(ids), skip_special_tokens=False))
        return str(hf.decode(list(ids), clean_up_tokenization_spaces=False))

    added = opened[0] if len(opened) > len(bare) and opened[:1] != bare[:1] else None
    adds_start = added is not None and (bool(bare) or added != hf.eos_token_id)
    declared = [added if adds_start else None, hf.bos_token_id, hf.eos_token_id]
    known = [vocabulary.get(token) for token in KNOWN_START_TOKENS + KNOWN_END_TOKENS]
    start = next((index for index in declared + known if index is not None), None)
    ends = [hf.eos_token_id, *map(vocabulary.get, KNOWN_END_TOKENS if hf.eos_token_id is None else ())]
    unknown = getattr(backend and backend.model, "unk_token", None) or hf.unk_token
    unknown_id = vocabulary.get(unknown or "<unk>")
    return TextTokenizer(
        encode,
        decode,
        size=max(vocabulary.values()) + 1,
        fingerprint=digest([backend.to_str() if backend else vocabulary, hf.chat_template], 16),
        start_token=None if start is None else hf.convert_ids_to_tokens(start),
        start_index=start,
        start_source="none" if start is None else "declared" if start in declared else "guessed",
        adds_start=adds_start,
        end_ids=frozenset(index for index in ends if index is not None),
        unknown_id=None if unknown_id in (start, *ends) else unknown_id,
        hf=hf,
        loses_spaces=backend is not None and loses_spaces(backend),
        # Those that a tokenizer.json alone declares are not among `all_special_tokens`.
        specials=frozenset(hf.all_special_tokens).union(
            token.content for token in getattr(hf, "added_tokens_decoder", {}).values() if token.special
        ),
    )


def _from_tokenizers(bare: Any) -> TextTokenizer:
    from tokenizers import Tokenizer
    from transformers import PreTrainedTokenizerFast

    copy = Tokenizer.from_str(bare.to_str())
    copy.no_padding()
    copy.no_truncation()
    return _from_transformers(PreTrainedTokenizerFast(tokenizer_object=copy))


def _from_sentencepiece(pieces: Any) -> TextTokenizer:
    start = next((index for index in (pieces.bos_id(), pieces.eos_id()) if index >= 0), None)
    size = pieces.get_piece_size()
    return TextTokenizer(
        lambda text: list(
            pieces.encode(text, out_type=int, add_bos=False, add_eos=False, enable_sampling=False)
        ),
        lambda ids: str(pieces.decode([index for index in ids if index < size])),
        size=size,
        fingerprint=digest(pieces.serialized_model_proto().hex(), 16),
        start_token=None if start is None else pieces.id_to_piece(start),
        start_index=start,
        start_source="none" if start is None else "declared",
        end_ids=frozenset({pieces.eos_id()} - {-1}),
        unknown_id=pieces.unk_id(),
        specials=frozenset(pieces.id_to_piece(index) for index in range(size) if pieces.is_control(index)),
    )


def _from_characters(characters: Characters) -> TextTokenizer:
    """Such a model seldom has a start token. nanoGPT's own sample.py starts from a line end."""
    return _with_known_tokens(_from_methods(characters), characters.ids, otherwise="\n")


def with_start_below(tokenizer: TextTokenizer, size: int) -> TextTokenizer:
    """The tokenizer with start and end tokens that a model of this size has, where it has any.

    A class such as GPT-2's appends its own to a vocabulary that was trained with others.
    """
    vocabulary = tokenizer.hf.get_vocab() if tokenizer.hf is not None and not tokenizer.adds_start else {}
    return _with_known_tokens(tokenizer, {token: at for token, at in vocabulary.items() if at < size})


def _with_known_tokens(
    tokenizer: TextTokenizer, vocabulary: Mapping[str, int], otherwise: str | None = None
) -> TextTokenizer:
    known = [token for token in KNOWN_START_TOKENS + KNOWN_END_TOKENS if token in vocabulary]
    if (start := next(iter(known), otherwise)) is None or start not in vocabulary:
        return tokenizer
    return replace(
        tokenizer,
        start_token=start.replace("\n", "\\n"),
        start_index=vocabulary[start],
        start_source="guessed",
        end_ids=frozenset(vocabulary[token] for token in known if token in KNOWN_END_TOKENS),
    )


def _from_methods(own: Any) -> TextTokenizer:
    # tiktoken's `encode` refuses a text that spells a special token.
    encode_text = getattr(own, "encode_ordinary", own.encode)

    def with_closing(text: str) -> list[int]:
        try:
            ids = encode_text(text)
            ids = ids.flatten() if hasattr(ids, "flatten") else getattr(ids, "ids", ids)
            return [int(index) for index in ids]
        except (LookupError, ValueError) as error:
            cause = f"the tokenizer cannot encode this text ({type(error).__name__}: {error})"
            raise InputError(cause, "Use text in the model's own script, or give --model-scheme.") from None

    closing = _closing_length(with_closing)

    def encode(text: str) -> list[int]:
        return with_closing(text)[: -closing or None]

    def decode(ids: Sequence[int]) -> str:
        try:
            return str(own.decode(list(ids)))
        except (LookupError, ValueError):  # An id that only pads the model's vocabulary, or part of a letter.
            return "".join(decode([index]) for index in ids) if len(ids) > 1 else "\ufffd"

    def number(*names: str) -> int | None:
        for name in names:
            with suppress(AttributeError, LookupError):  # tiktoken's `eot_token` looks one up.
                value = getattr(own, name)
                if isinstance(value := value() if name.startswith("get_") else value, int):
                    return value
        return None

    end = number("eos_token_id", "eos_id", "eot_token")
    start = number("bos_token_id", "bos_id", "get_bos_token_id", "eos_token_id", "eos_id", "eot_token")
    size = number("vocab_size", "n_vocab", "get_vocab_size") or 0
    tokens: list[Any] = [decode([index]) for index in range(size or 256)]
    specials = frozenset(filter(SPECIAL_SPELLING.fullmatch, tokens))
    ends = {end, *(index for index, token in enumerate(tokens) if token in KNOWN_END_TOKENS + _TURN_ENDS)}
    # A whole table of characters says all about a tokenizer. Any other is known by what it does, too.
    if not (isinstance(own, Characters) or (size and all(len(t) == 1 and t != "\ufffd" for t in tokens))):
        for word in _SIGNING_WORDS.split():
            with suppress(InputError):
                tokens.append(encode(f"{word} {word}"))
    return TextTokenizer(
        encode,
        decode,
        size=size,
        fingerprint=digest(tokens, 16),
        start_token=None if start is None else f"id {start}",
        start_index=start,
        start_source="none" if start is None else "declared",
        end_ids=frozenset(index for index in ends if index is not None),
        specials=specials,
    )


def _closing_length(encode: Callable[[str], list[int]]) -> int:
    """How many tokens, such as an end token, a user's own `encode` puts after every text."""
    for letter in "aअا":
        with suppress(InputError):
            empty, ids = encode(""), encode(letter)
            if len(ids) > len(empty):
                return len(list(takewhile(bool, map(eq, empty[::-1], ids[::-1]))))
    return 0


def _with_start(tokenizer: TextTokenizer, token: str) -> TextTokenizer:
    """`token` is a token's text, `\\n` for a line end, or `id:N`."""
    if token.startswith("id:") and token[3:].isdecimal():
        ids = [int(token[3:])]
    elif tokenizer.hf is not None and token in tokenizer.hf.get_vocab():
        ids = [tokenizer.hf.convert_tokens_to_ids(token)]
    elif token == tokenizer.start_token:
        ids = [tokenizer.start_id]
    else:
        ids = tokenizer.encode_continuation("\n" if token == "\\n" else token)
    if len(ids) != 1 or ids[0] == tokenizer.unknown_id or 0 < tokenizer.size <= ids[0]:
        cause = f"--start-token {token!r} is not one token of this tokenizer"
        raise InputError(cause, "Give one token's text, or its number as id:N.")
    return replace(
        tokenizer, start_token=token.replace("\n", "\\n"), start_index=ids[0], start_source="given"
    )
