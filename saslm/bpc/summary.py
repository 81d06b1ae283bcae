"""From bits by block to the result: an entry for each model, paired differences, baselines and warnings."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from saslm.bpc.baselines import against
from saslm.bpc.blocks import Corpus
from saslm.bpc.measure import Measured
from saslm.bpc.ranking import (
    ONE_TEXT,
    PERPLEXITY,
    conclude,
    corrected,
    perplexity,
    rank,
)
from saslm.bpc.records import (
    Entry,
    Interval,
    LostText,
    Measurement,
    Summary,
    UncorrectedPair,
    WholeLines,
    Windowing,
)
from saslm.bpc.scripts import Shown
from saslm.bpc.text import PreparedText
from saslm.bpc.whole_lines import whole_lines
from saslm.lm.tokenizer import TextTokenizer
from saslm.stats.intervals import ratio, spread, t_quantile
from saslm.stats.paired import Difference, paired_means, t_test_p
from saslm.stats.wording import counted


@dataclass(frozen=True)
class Contender:
    """One row of the table. `runs` has a measurement for each seed; `measure` makes them on other text."""

    name: str
    runs: Sequence[Measured]
    shown: Shown
    tokenizer: TextTokenizer
    measure: Callable[[PreparedText], Sequence[Measured]]
    windowing: Windowing
    is_twin: bool = False

    @property
    def bits(self) -> list[float]:
        return [statistics.fmean(block) for block in zip(*(run.bits for run in self.runs), strict=True)]


def summarise(
    text: PreparedText,
    contenders: Sequence[Contender],
    withheld: Sequence[str] = (),
) -> tuple[list[Entry], Summary]:
    """The entries and summary. If a model lost text, all are measured again on the lines that none lost."""
    entries, figures = _figures(text, contenders)
    warnings = [_lost_text(entry["name"], lost) for entry in entries if (lost := entry["round_trip_example"])]
    whole = _on_whole_lines(text, contenders) if warnings else None
    if _share_a_script(contenders) and (changes := contenders[0].shown.changes):
        word = next(iter(changes.values()))
        warnings.append(
            f"Conversion to {contenders[0].shown.scheme} makes the text a little easier in "
            f"{counted(len(changes), 'document')}: {word.text!r} cannot be told from {word.returned!r}."
        )
    return entries, conclude(
        entries,
        figures,
        whole,
        warnings,
        withheld,
        text=None if contenders[0].is_twin else text.corpus.digest,
    )


def _share_a_script(contenders: Sequence[Contender]) -> bool:
    return len({contender.shown.converted_to for contender in contenders}) == 1


def _figures(text: PreparedText, contenders: Sequence[Contender]) -> tuple[list[Entry], Measurement]:
    corpus, bits = text.corpus, {contender.name: contender.bits for contender in contenders}
    pairs: list[UncorrectedPair] = [
        {"first": first.name, "second": second.name, **_difference(corpus, first, second).as_dict()}
        for first, second in combinations(contenders, 2)
    ]
    entries = [_entry(text, contender, _share_a_script(contenders)) for contender in contenders]
    return entries, {
        "documents": len(corpus.documents),
        "chars": sum(corpus.chars),
        "bytes": sum(corpus.bytes),
        "unit": "block" if corpus.by_block else "document",
        "n": len(corpus.by_unit(corpus.chars)),
        "baselines": [against(cost, corpus, bits) for cost in text.baselines],
        "differences": corrected(pairs, entries),
    }


def _on_whole_lines(text: PreparedText, contenders: Sequence[Contender]) -> WholeLines | None:
    kept = whole_lines(
        text.corpus, [(each.tokenizer, each.shown.converted_to) for each in contenders], text.scheme
    )
    if kept is None:
        return None
    part, again = text.part(kept.corpus), []
    for contender in contenders:
        again.append(
            replace(contender, runs=contender.measure(part), shown=part.shown(contender.shown.converted_to))
        )
    entries, figures = _figures(part, again)
    chars = sum(text.corpus.chars)
    return {
        "text": part.corpus.digest,
        "lines": kept.lines,
        "lines_left_out": kept.lines_left_out,
        "chars_left_out": chars - figures["chars"],
        "share_left_out": 1 - figures["chars"] / chars,
        **figures,
        **rank(entries, figures["differences"]),
        "standings": [],
        "items": entries,
    }


def shared_limits(text: PreparedText, schemes: Sequence[str | None]) -> list[str]:
    counts = "Characters (code points) and bytes are counted on the text as given, after NFC"
    if named := [target for scheme in dict.fromkeys(schemes) if (target := text.shown(scheme).converted_to)]:
        counts += f", not on the {' or '.join(named)} that a model was shown"
    limits = [ONE_TEXT, PERPLEXITY, f"{counts}."]
    if text.ngram:
        limits.append(
            "The n-gram reads the text in its corpus's script, and pays nothing for punctuation or digits "
            "that its corpus never has."
        )
    if text.corpus.by_block:
        limits.append(
            "The documents are few or uneven, so intervals are over blocks of them. They speak for more of "
            "the same text, not for other works."
        )
    return limits


def _entry(text: PreparedText, contender: Contender, one_script: bool) -> Entry:
    corpus, bits, tokens = text.corpus, contender.bits, contender.runs[0].tokens
    total, count = math.fsum(bits), sum(tokens)
    per_char, per_byte, per_token = (
        _interval(corpus, bits, sizes) for sizes in (corpus.chars, corpus.bytes, tokens)
    )
    lost = _lost_in_reading(contender, one_script)
    entry: Entry = {
        "name": contender.name,
        "tokens": count,
        "chars": sum(corpus.chars),
        "bytes": sum(corpus.bytes),
        "bits": total,
        "loss": total * math.log(2) / count if count else None,
        "perplexity": perplexity(total / count) if count else None,
        "bpc": total / sum(corpus.chars),
        "bits_per_byte": total / sum(corpus.bytes),
        "intervals": {
            "bpc": per_char,
            "bits_per_byte": per_byte,
            "loss": _converted(per_token, lambda bits: bits * math.log(2)),
            "perplexity": _converted(per_token, perplexity),
        },
        "round_trip": lost is None,
        "round_trip_example": lost,
        "model_scheme": contender.shown.scheme,
        "shown_chars": sum(contender.shown.corpus.chars),
        "vocab": contender.windowing["vocab"],
        "window": contender.windowing["window"],
        "stride": contender.windowing["stride"],
        "documents": [
            {"id": document.id, "bits": spent, "chars": chars, "bytes": size, "tokens": length}
            for document, spent, chars, size, length in zip(
                corpus.documents,
                corpus.by_document(bits),
                *map(corpus.by_document, (corpus.chars, corpus.bytes, tokens)),
                strict=True,
            )
        ],
    }
    if contender.is_twin:
        entry["seed_count"] = len(contender.runs)
    if "shortened_from" in contender.windowing:
        entry["shortened_from"] = contender.windowing["shortened_from"]
    if contender.shown.changes:
        entry["share_of_words_changed"] = contender.shown.share_of_words_changed
    if (line_bits := contender.runs[0].line_bits) is not None and text.lines:
        sample = text.lines.corpus
        entry["line_by_line"] = {
            "bpc": line_bits / sum(sample.chars),
            "lines": len(sample.documents),
            "chars": sum(sample.chars),
            "text": sample.digest,
        }
    if corpus.by_block:
        places = [
            (document.id, number)
            for document, ends in zip(corpus.documents, corpus.ends, strict=True)
            for number in range(1, len(ends) + 1)
        ]
        entry["blocks"] = [
            {"id": f"{name}#{number}", "document": name, "bits": spent, "chars": chars, "tokens": length}
            for (name, number), spent, chars, length in zip(places, bits, corpus.chars, tokens, strict=True)
        ]
    return entry


def _interval(corpus: Corpus, bits: Sequence[float], sizes: Sequence[int]) -> Interval:
    if not any(sizes):
        return {"low": None, "high": None}
    found = ratio(corpus.by_unit(bits), corpus.by_unit(sizes)).as_dict()
    return {"low": found["low"] and max(0.0, found["low"]), "high": found["high"]}


def _converted(interval: Interval, convert: Callable[[float], float | None]) -> Interval:
    low, high = (None if end is None else convert(end) for end in (interval["low"], interval["high"]))
    return {"low": low, "high": high}


def _difference(corpus: Corpus, first: Contender, second: Contender) -> Difference:
    """The gap in bits per character. The seeds' spread adds to the text's (Welch-Satterthwaite)."""
    before, after, chars = (
        corpus.by_unit(first.bits),
        corpus.by_unit(second.bits),
        corpus.by_unit(corpus.chars),
    )
    found = paired_means(before, after, weights=chars)
    pairs = zip(first.runs, second.runs, strict=True)
    gaps = [(sum(other.bits) - sum(one.bits)) / sum(chars) for one, other in pairs]
    if len(gaps) == 1 or math.isinf(found.error) or not (between := statistics.variance(gaps) / len(gaps)):
        return found
    text_df = spread(before, chars).df
    error = math.sqrt(found.error**2 + between)
    df = error**4 / (found.error**4 / text_df + between**2 / (len(gaps) - 1))
    half_width = t_quantile(df) * error
    return replace(
        found,
        low=found.difference - half_width,
        high=found.difference + half_width,
        p=t_test_p(found.difference / error, df),
        error=error,
        test="paired t over text and seeds",
    )


def _lost_in_reading(contender: Contender, one_script: bool) -> LostText | None:
    """The first text that the model was not given. A conversion that all the models share loses none."""
    changes = contender.runs[0].changes or ({} if one_script else contender.shown.changes)
    if not changes:
        return None
    document, change = next(iter(changes.items()))
    return {
        "cause": change.cause,
        "documents": len(changes),
        "document": document,
        "text": change.text,
        "returned": change.returned,
    }


def _lost_text(name: str, lost: LostText) -> str:
    return (
        f"{name} does not give the text back ({lost['cause']}) in {counted(lost['documents'], 'document')}: "
        f"in {lost['document']}, {lost['text']!r} comes back as {lost['returned']!r}. It was scored on an "
        "easier text, so that figure is not ranked."
    )
