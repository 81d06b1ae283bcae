"""How a model reads: its languages, the script of its Sanskrit, and whether it needs the start token."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

LANGUAGES = ("sanskrit", "urdu", "english")

# What `found` rests on. "bits": it predicts them better than their letters' frequencies do. "nearest": it
# predicts none so well, and this one clearly best. "none": no language stands out, and these are what its
# tokenizer is made for. "tokenizer": likewise, for a model that gives no bits.
Basis = Literal["bits", "nearest", "none", "tokenizer"]

_SCHEME_NAMES = {"hk": "Harvard-Kyoto", "iso15919": "ISO 15919", "velthuis": "Velthuis"}
_ACRONYMS = ("iast", "slp1", "itrans", "wx")


@dataclass(frozen=True)
class Reading:
    """`found` and `found_scheme` are the model's own, and `basis` is None where nothing was looked for.

    The rest is what is used, whether given or found. `languages` are those to measure it on, and `scheme` is
    the script that bundled Sanskrit is shown in. It clearly cannot read Sanskrit in an `illegible` scheme.
    `start_index` is the token that opened its texts in training, where that is not its tokenizer's own.
    """

    languages: tuple[str, ...] = LANGUAGES
    scheme: str | None = None
    add_start_token: bool = False
    is_scheme_given: bool = False
    illegible: tuple[str, ...] = ()
    found: tuple[str, ...] = ()
    found_scheme: str | None = None
    basis: Basis | None = None
    start_index: int | None = None

    @property
    def reads(self) -> tuple[str, ...]:
        """The languages that it is shown to read, or for a model that gives no bits, is made for."""
        return self.found if self.basis in ("bits", "tokenizer") else ()

    def scheme_for(self, schemes: Collection[str] | None) -> str | None:
        """The script to show a text in, or None to leave it. `schemes` are its own, or None if bundled."""
        if self.is_scheme_given or schemes is None or set(schemes) == {self.scheme}:
            return self.scheme
        return self.scheme if set(schemes).intersection(self.illegible) else None


def in_words(
    name: str,
    reading: Reading,
    item_schemes: Collection[str] | None = None,
    text_schemes: Collection[str] | None = None,
    *,
    tokenizer_folder: str | None = None,
) -> str:
    """What was found, and then what is done with it. The schemes are as `scheme_for` takes them."""
    found = _named(reading.found, reading.found_scheme)
    none = f"{name} does not read Sanskrit, Urdu or English"
    sentences = {
        "bits": f"{name} reads {found}.",
        "nearest": f"{none}, though it comes nearest to {found}.",
        "none": f"{none}. Its tokenizer is made for {found}." if found else f"{none}.",
        "tokenizer": f"{name} has a tokenizer for {found}."
        if found
        else f"The tokenizer of {name} does not show whether it reads Sanskrit, Urdu or English.",
        None: "",
    }
    said = [sentences[reading.basis]]
    own = [schemes for schemes in (item_schemes, text_schemes) if schemes is not None]
    is_bundled = len(own) < 2
    if is_bundled and reading.languages and reading.languages != reading.found:
        said.append(f"It is measured on {_named(reading.languages, None)}.")
    is_converted = any(reading.scheme_for(each) and set(each) - {reading.scheme} for each in own)
    is_unsaid = reading.scheme != reading.found_scheme or "sanskrit" not in reading.found
    if reading.scheme and (is_converted or (is_bundled and is_unsaid)):
        said.append(f"Sanskrit is shown to it in {scheme_name(reading.scheme)}.")
    if tokenizer_folder:
        said.append("It has no tokenizer, so that in its run's folder is used.")
    if reading.start_index is not None:
        said.append("Its texts are opened with its end token, since it does not know its start token.")
    if reading.add_start_token:
        said.append("The start token opens every context.")
    return " ".join(filter(None, said))


def signed_reading(reading: Reading) -> dict[str, str | None]:
    """What is used, as fields of a signature."""
    return {
        "languages": ",".join(reading.languages),
        "model_scheme": reading.scheme,
        "add_start": "yes" if reading.add_start_token else None,
    }


def bundled_text(language: str) -> str:
    """The name of a language's bundled text, which is a result's `subset`."""
    return f"the bundled {language.title()} text"


def scheme_name(scheme: str) -> str:
    return _SCHEME_NAMES.get(scheme) or (scheme.upper() if scheme in _ACRONYMS else scheme.title())


def _named(languages: Sequence[str], scheme: str | None) -> str:
    """Such as "Sanskrit, in IAST" or "Sanskrit (in IAST), Urdu and English"."""
    names = [language.title() for language in languages]
    if scheme and "sanskrit" in languages:
        names[0] += f" (in {scheme_name(scheme)})" if names[1:] else f", in {scheme_name(scheme)}"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
