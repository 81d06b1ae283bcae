"""The data card of a set of built items."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from saslm.files.card import Card
from saslm.report.content import Block, Listing, Note, Part, Table
from saslm.stats.wording import counted, percent

MOST_LISTED = 20


def part(card: Card, written: Sequence[Path]) -> Part:
    """What `build` shows of the card. `written` is what `ItemSet.save` returned."""
    made = counted(card.items, f"{card.task} item")
    finding = f"Wrote {made} from {counted(card.documents, 'document')} to {written[0]}"
    blocks: list[Block] = [Listing([finding, *_files(card, written)]), Note(_power(card))]
    if card.families:
        blocks.append(Table("Items", ["family", "count"], _largest(card.families)))
    if card.skipped:
        blocks.append(Table("Input that was not used", ["skipped because", "count"], _largest(card.skipped)))
    if card.baselines:
        rows = [(baseline["name"], percent(baseline["accuracy"])) for baseline in card.baselines]
        blocks.append(Table("What a guesser scores", ["know-nothing baseline", "accuracy"], rows))
    facts = [f"{name.replace('_', ' ').capitalize()}: {_fact(value)}" for name, value in card.facts.items()]
    return Part(
        "Data card", finding, [*blocks, *map(Note, facts)], limits=card.limits, signature=card.signature
    )


def _files(card: Card, written: Sequence[Path]) -> Iterator[str]:
    training = written[2:]
    for path in written[1:2]:
        yield f"Data card: {path}"
    for path in training[:1]:
        yield f"Train only on the {counted(len(card.training_documents), 'document')} listed in {path}"
    for path in training[1:]:
        yield f"Their cleaned text is in {path}"


def _largest(counts: Mapping[str, int]) -> list[tuple[str, str]]:
    listed, rest = list(counts.items())[:MOST_LISTED], list(counts.values())[MOST_LISTED:]
    if rest:
        listed.append((f"{len(rest)} more, in the card", sum(rest)))
    return [(name, f"{count:,}") for name, count in listed]


def _fact(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_fact(entry)}" for name, entry in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_fact, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _power(card: Card) -> str:
    clustered, independent = card.detectable_difference, card.detectable_difference_if_independent
    if clustered is None or clustered >= 1:
        return "These items, or their documents, are too few to tell any two models apart."
    text = f"Two models must differ by about {clustered * 100:.1f} points for these items to tell them apart."
    if independent is None or clustered - independent < 0.005:
        return text
    return (
        f"{text} The items of one document count as related, and the largest gives "
        f"{percent(card.largest_document_share)} of them; as many unrelated items would show "
        f"{independent * 100:.1f} points."
    )
