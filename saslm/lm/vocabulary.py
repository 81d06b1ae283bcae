"""A tokenizer as its own files give it: a table of characters, a vocabulary, or what a class would ignore."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from saslm.errors import InputError

# How special tokens are spelt: <s>, <|bos|>, [CLS].
SPECIAL_SPELLING = re.compile(r"<[^\s<>]+>|\[[^\s\[\]]+\]")

_SAMPLED_TOKENS = 2000
_SAVE_WHOLE = "Save it whole as a tokenizer.json, or return it from --checkpoint module:function."
# The marks of a byte-level, a Metaspace, a WordPiece, an end-of-word and a home-made vocabulary.
_WORD_MARK = re.compile(r"(Ġ|▁|##).+|.+</w>| [^\W\d_].*")
_BPE_KINDS = {"</w>": "CharBPETokenizer", "▁": "SentencePieceBPETokenizer", "Ġ": "ByteLevelBPETokenizer"}


class Characters:
    """A table of characters. Where tokens have several, the longest wins."""

    def __init__(self, ids: Mapping[str, int]) -> None:
        self.ids = {token: int(index) for token, index in ids.items()}
        longer = sorted((token for token in self.ids if len(token) > 1), key=len, reverse=True)
        self.pattern = re.compile("|".join([*map(re.escape, longer), "."]), re.DOTALL)
        self.vocab_size = max(self.ids.values()) + 1
        self.tokens = {index: token for token, index in self.ids.items()}

    def encode(self, text: str) -> list[int]:
        return [self.ids[token] for token in self.pattern.findall(text)]

    def decode(self, ids: Sequence[int]) -> str:
        return "".join(self.tokens[index] for index in ids)


def read_json_tokenizer(path: Path) -> Any:
    """A `tokenizers.Tokenizer`, or `Characters`, from a tokenizer.json or a vocabulary."""
    from tokenizers import Tokenizer

    stored = json.loads(text := path.read_text("utf-8-sig"))
    if isinstance(stored, dict) and isinstance(stored.get("model"), dict):
        return Tokenizer.from_str(text)
    inner = stored.values() if isinstance(stored, dict) else ()  # Such as {"stoi": ..., "itos": ...}.
    if not (ids := _ids_in(stored) or max(map(_ids_in, inner), key=len, default={})):
        raise InputError("this is neither a tokenizer.json nor a table of tokens", _SAVE_WHOLE, path=path)
    merges = path.with_name(path.name.replace("vocab.json", "merges.txt"))
    if merges != path and merges.is_file():
        return _bpe(ids, merges)
    ordinary = [token for token in ids if not SPECIAL_SPELLING.fullmatch(token)]
    is_pieces = has_word_pieces(ordinary) or (
        isinstance(stored, dict) and isinstance(stored.get("merges"), list | dict)
    )
    if is_pieces or (" " not in ids and any(token[1:] for token in ordinary)):
        cause = "it lists words or pieces of words, and does not say how a text is cut into them"
        raise InputError(cause, f"A vocab.json needs its merges.txt beside it. {_SAVE_WHOLE}", path=path)
    return Characters(ids)


def has_word_pieces(tokens: Iterable[str]) -> bool:
    return any(map(_WORD_MARK.fullmatch, tokens))


def _ids_in(table: Any) -> dict[str, int]:
    """Each token's id, from a list of tokens or a table that runs either way. Empty for anything else."""
    if isinstance(table, list):
        table = {str(index): token for index, token in enumerate(table)}
    if not isinstance(table, dict):
        return {}
    if all(type(index) is int and index >= 0 for index in table.values()):
        return table
    if all(index.isdecimal() and isinstance(token, str) for index, token in table.items()):
        return {token: int(index) for index, token in table.items()}
    return {}


def _bpe(ids: dict[str, int], merges_file: Path) -> Any:
    """The one of tokenizers' three ready-made BPEs whose marks the vocabulary has, with its defaults."""
    import tokenizers

    lines = merges_file.read_text("utf-8-sig").split("\n")
    merges = [tuple(line.split(" ")) for line in lines if line and not line.startswith("#version")]
    kinds = (kind for mark, kind in _BPE_KINDS.items() if any(token.endswith(mark) for token in ids))
    if not (kind := next(kinds, None)):
        cause = "these files do not show how a text is cut into words"
        raise InputError(cause, _SAVE_WHOLE, path=merges_file)
    tokenizer = getattr(tokenizers, kind)(ids, merges)
    merged = set(map("".join, merges))
    tokenizer.add_special_tokens([t for t in ids if SPECIAL_SPELLING.fullmatch(t) and t not in merged])
    return tokenizer


def cut_as_saved(hf: Any, name: str, revision: str | None, sample: str) -> None:
    """Make a loaded tokenizer follow its tokenizer.json, where the two cut the sample differently.

    Since transformers 5, a class such as GPT-2's or Llama's takes only the vocabulary from that file, and
    cuts text by its own rules. Many people wrapped a tokenizer of their own in such a class.
    """
    from tokenizers import Tokenizer
    from transformers import PreTrainedTokenizerFast
    from transformers.utils import cached_file

    if type(hf) is PreTrainedTokenizerFast or (own := getattr(hf, "backend_tokenizer", None)) is None:
        return
    try:
        saved = Tokenizer.from_file(cached_file(name, "tokenizer.json", revision=revision) or "")
        saved.no_padding()
        saved.no_truncation()
        # Its own tokens show a rule of its own, such as one that keeps a line end with the danda before it.
        size = saved.get_vocab_size(with_added_tokens=False)
        sample += saved.decode(list(range(0, size, size // _SAMPLED_TOKENS + 1)))
        wanted = saved.encode(sample, add_special_tokens=False).ids
    except Exception:  # There is no such file, or none that works. `tokenizers` raises no narrower class.
        return
    if wanted != hf.encode(sample, add_special_tokens=False, verbose=False):
        for part in ("normalizer", "pre_tokenizer", "model", "decoder"):
            setattr(own, part, getattr(saved, part))


def own_sentencepiece(hf: Any, folder: Path, sample: str) -> Any:
    """The folder's SentencePiece model, if transformers rebuilt it into one that cuts the sample otherwise.

    Llama's class takes any such model for a BPE. A tokenizer that frames a text or a chat has to stay.
    """
    from sentencepiece import SentencePieceProcessor

    file = folder / "tokenizer.model"
    if not file.is_file() or (folder / "tokenizer.json").exists() or hf.chat_template:
        return None
    ids = hf.encode(sample, add_special_tokens=False)
    try:
        pieces = SentencePieceProcessor(model_file=str(file))
    except RuntimeError:  # tiktoken's files have this name too.
        return None
    numbers = list(range(len(pieces)))
    is_alike = hf.convert_ids_to_tokens(numbers) == pieces.id_to_piece(numbers)
    return pieces if is_alike and hf.encode(sample)[-1] == ids[-1] and pieces.encode(sample) != ids else None
