"""Rank each item's options by a model's likelihood."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, cast
from unicodedata import category, normalize

from saslm.errors import InputError
from saslm.files.result import Result, digest, signature
from saslm.items.item import ChoiceItem
from saslm.items.pairs import whole_pairs
from saslm.lm.model import LanguageModel, describe
from saslm.lm.requests import Choice, encode_choice
from saslm.lm.respelling import respelling_for
from saslm.lm.shards import map_sharded
from saslm.lm.tokenizer import lacking_warning
from saslm.progress import Progress, no_progress
from saslm.scoring.caveats import limits_of, warnings_about
from saslm.scoring.cheats import Cheats, blind_credits
from saslm.scoring.crossed import set_partners_apart
from saslm.scoring.measures import ScoringOf, plain_scoring
from saslm.scoring.records import NO_PASSAGE, Entry, is_counted
from saslm.scoring.rules import DECIMALS, best_options, check_rule, credit, named_rule, rule_scores
from saslm.scoring.scripts import in_model_scheme, respelt, with_schemes
from saslm.scoring.stored import Settings, derived, scorings_of
from saslm.scoring.summary import summarise

# Of what `describe` gives, these tell one model from another and have no bearing on its tokens.
_NOT_OF_TOKENS = ("model", "revision", "model_hash")
_OPTIONAL = ("baseline_scores", "read_after", "letters_lost", "apart", "is_crossed")


@dataclass(frozen=True)
class Encoded:
    """An item as the model is shown it, and its tokens after its own context and after the null context."""

    shown: ChoiceItem
    given: Choice
    null: Choice
    text: str
    represented: bool


def score_items(
    model: LanguageModel,
    items: Sequence[ChoiceItem],
    *,
    rule: str | None = None,
    scoring_of: ScoringOf = plain_scoring,
    cheats: Cheats | None = None,
    encodings: dict[str, list[Encoded | InputError]] | None = None,
    unscorable: list[dict[str, Any]] | None = None,
    starters: Collection[str] = (),
    null_context: str | None = None,
    model_scheme: str | None = None,
    batch_size: int | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Score by all three rules. An item's headline uses `rule`, or else its own, or else its task's.

    The default null context is the start token. To score many models, pass each the same `cheats` and the
    same dict as `encodings`: what does not depend on the weights is then worked out once. An item
    that the model cannot take is an error, unless there is an `unscorable` list to name it in, with its
    partner. The `starters` are tasks that decide no headline.
    """
    from saslm.lm.likelihood import slow_path_reason

    rule = None if rule is None else check_rule(rule)
    cheats, encodings = cheats or Cheats(), {} if encodings is None else encodings
    null_context = normalize("NFC", null_context or "").rstrip()
    scorings = {task: scoring_of(task) for task in sorted({item.task for item in items})}
    settings = {
        **describe(model),
        "null_context": null_context or None,
        "model_scheme": model_scheme,
        "normal_form": "NFC",
        "batch_size": batch_size,
        "slow_path": slow_path_reason(model) or None,
    }
    of_tokens = {key: value for key, value in settings.items() if key not in _NOT_OF_TOKENS}
    key = digest([of_tokens, model.vocab_size, items_digest(items), [item.after for item in items]], 16)
    schemes = {task: model_scheme if scoring.may_be_sanskrit else None for task, scoring in scorings.items()}
    encodings[key] = encodings.get(key) or _encode(model, items, null_context, schemes)
    items, encoded = _scorable(items, encodings[key], unscorable)
    settings["items_hash"] = items_digest(items)
    logprobs = map_sharded(partial(_logprobs, model, batch_size=batch_size, progress=progress), encoded)
    changed = [code.text for code in encoded if not code.represented]
    lost = {sign for sign in model.tokenizer.lacking_characters(changed) if category(sign)[0] in "LM"}
    entries = []
    for item, code, found in zip(items, encoded, logprobs, strict=True):
        item_rule = rule or named_rule(item.other_fields.get("rule")) or scorings[item.task].rule
        entry = _entry(item, code, item_rule, item.after if model.kind == "masked" else "", *found)
        if is_counted(entry):
            guess = {"fewest_tokens": _credit_of_an_even_guess(entry, code)}
            entry["baselines"] = guess | cheats.credits(code.shown, item_rule)
        if not code.represented and not lost.isdisjoint(code.text):
            entry["letters_lost"] = True
        entries.append(entry)
    for task, scoring in scorings.items():
        if scoring.keep_cheat_scores:
            places = [n for n, entry in enumerate(entries) if entry["task"] == task and is_counted(entry)]
            scoring.keep_cheat_scores(
                [entries[n] for n in places], [encoded[n].shown for n in places], cheats
            )
    for item, code, entry in zip(items, encoded, entries, strict=True):
        if item.pair and is_counted(entry):
            entry["baseline_scores"] = _cheat_logprobs(model, code, cheats) | entry.get("baseline_scores", {})
    settings |= {"starters": sorted(starters)} if starters else {}
    settings["scoring"] = {task: scoring.as_dict() for task, scoring in scorings.items()}
    settings["ngram"] = cheats.ngram and cheats.ngram.describe()
    result = score_result(items, entries, settings, scoring_of)
    result.summary["warnings"] += filter(None, [lacking_warning(model.tokenizer, changed)])
    return result


def _cheat_logprobs(model: LanguageModel, code: Encoded, cheats: Cheats) -> dict[str, list[float]]:
    """Each option's log-probability under each cheat that gives one, for their crossed scores."""
    found = {name: by_rule["sum"] for name, by_rule in cheats.scores(code.shown).items()}
    token_nats = math.log(model.vocab_size)
    found["fewest_tokens"] = [-token_nats * len(each.continuation) for each in code.given.requests]
    return {name: [round(value, DECIMALS) for value in values] for name, values in found.items()}


def _credit_of_an_even_guess(entry: Entry, code: Encoded) -> float:
    """The credit of a model that gives each token the same chance: it knows only what its tokenizer does."""
    given, null = (
        [-len(each.continuation) for each in choice.requests] for choice in (code.given, code.null)
    )
    scores = rule_scores(
        given, null, entry["bytes"], has_context=bool(entry["context"] or entry.get("read_after"))
    )
    return credit(best_options(scores[entry["rule"]]), entry["gold"])


def score_result(
    items: Sequence[ChoiceItem],
    scored: Sequence[Mapping[str, Any]],
    settings: Mapping[str, Any],
    scoring_of: ScoringOf,
) -> Result:
    """The result that these items and their entries give, with no model. They may be part of a larger one."""
    entries = [cast(Entry, dict(entry)) for entry in scored]
    set_partners_apart(entries)
    counted = [index for index, entry in enumerate(entries) if is_counted(entry)]
    blind = blind_credits([items[index] for index in counted])
    for place, index in enumerate(counted):
        entry = entries[index]
        guesses = {name: credits[place] for name, credits in blind.items()}
        # For an item with no context, the model without it is no baseline but the model itself.
        alone = credit(best_options(entry["null_logprob"]), entry["gold"])
        guesses["no_context"] = alone if entry["context"] or entry.get("read_after") else guesses["chance"]
        entry["baselines"] = guesses | entry["baselines"] | guesses
    scorings = scorings_of(cast(Settings, settings), entries, scoring_of)
    summary = summarise(entries, scorings, settings.get("starters", ()))
    sets = sorted({_set_name(item.other_fields["set"]) for item in items if item.other_fields.get("set")})
    settings = {**settings, "rule": summary["rule"], "sets": sets}
    summary["warnings"] = warnings_about(entries, summary, settings)
    return Result(
        "score",
        _signature(entries, settings),
        settings,
        dict(summary),
        [dict(entry) for entry in entries],
        limits_of(entries, summary, settings),
    )


def _signature(entries: Sequence[Entry], settings: Mapping[str, Any]) -> str:
    rules = [entry["rule"] for entry in entries if is_counted(entry)]
    null_context, ngram, method = settings["null_context"], settings.get("ngram"), settings.get("method")
    afters = [entry.get("read_after") for entry in entries]
    pairs = [
        entry.get("is_crossed") and [str(entry.get(key)) for key in ("pair", "level")] for entry in entries
    ]
    return signature(
        rule=f"mixed-{digest(rules, 4)}" if len(set(rules)) > 1 else settings["rule"],
        null=f"text-{digest(null_context)}" if null_context else "bos",
        dtype=settings["dtype"],
        items=settings["items_hash"],
        after=digest(afters) if any(afters) else None,
        pairs=digest(pairs) if any(pairs) else None,
        set=",".join(settings["sets"]) or None,
        model=settings["model_hash"][:8],
        code=settings.get("code_hash"),
        tokenizer=settings["tokenizer_hash"][:8],
        start=digest(settings["start_token"], 4),
        add_start="yes" if settings.get("add_start_token") else None,
        method=None if method == "causal" else method,
        source_language=settings.get("source_language"),
        target_language=settings.get("target_language"),
        window=settings["window"],
        device=settings["device"],
        norm="nfc",
        model_scheme=settings["model_scheme"],
        ngram=ngram and f"{ngram['order']}-{ngram['hash'][:8]}",
    )


def _set_name(named: object) -> str:
    """A row's `set` in one word, which cannot break a signature."""
    parts = named.values() if isinstance(named, Mapping) else [named]
    return "-".join(" ".join(map(str, parts)).replace("|", " ").split())


def items_digest(items: Sequence[ChoiceItem]) -> str:
    """A digest of what the items say, so that the same items in CSV and in JSON Lines agree."""
    return digest(
        [
            (
                (str(item.id), item.task, item.kind, item.family, item.document, item.scheme),
                (item.context, item.continuations, item.gold),
            )
            for item in items
        ]
    )


def _encode(
    model: LanguageModel, items: Sequence[ChoiceItem], null_context: str, schemes: Mapping[str, str | None]
) -> list[Encoded | InputError]:
    """Each item's encoding, in its task's scheme, or its error. So a bad one shows before any is run."""
    if not null_context:
        _ = model.tokenizer.start_id  # Its absence is the tokenizer's fault, and not the first item's.
    encode_null = cache(partial(encode_choice, model, null_context))
    respelling = respelling_for(model.tokenizer)

    def encode(item: ChoiceItem) -> Encoded | InputError:
        try:
            shown = in_model_scheme(item, scheme) if (scheme := schemes[item.task]) else item
        except InputError as error:
            return error
        shown = respelt(shown, respelling)
        continuations = tuple(shown.continuations)
        try:
            given = encode_choice(model, shown.context, continuations, after=shown.after)
            null = encode_null(continuations)
        except InputError as error:
            return item.error(error.cause, error.remedy)
        text = " ".join([shown.context, *shown.options])
        return Encoded(shown, given, null, text, model.tokenizer.represents(text))

    return list(map(encode, with_schemes(items) if any(schemes.values()) else items))


def _scorable(
    items: Sequence[ChoiceItem],
    codes: Sequence[Encoded | InputError],
    unscorable: list[dict[str, Any]] | None,
) -> tuple[list[ChoiceItem], list[Encoded]]:
    encoded = {id(item): code for item, code in zip(items, codes, strict=True) if isinstance(code, Encoded)}
    kept = whole_pairs(item for item in items if id(item) in encoded)
    for item, code in zip(items, codes, strict=True):
        if isinstance(code, InputError):
            if unscorable is None or not kept:
                raise code
            unscorable.append({"id": item.id, "task": item.task, "cause": code.cause})
    alone = encoded.keys() - set(map(id, kept))
    for item in items:
        if unscorable is not None and id(item) in alone:
            cause = f"item {item.id}: the other item of its pair could not be scored"
            unscorable.append({"id": item.id, "task": item.task, "cause": cause})
    return kept, [encoded[id(item)] for item in kept]


def _logprobs(
    model: LanguageModel, encoded: Sequence[Encoded], *, batch_size: int | None, progress: Progress
) -> list[tuple[list[float], list[float]]]:
    from saslm.lm.likelihood import sequence_logprobs

    requests = [request for code in encoded for request in (*code.given.requests, *code.null.requests)]
    found = iter(sequence_logprobs(model, requests, batch_size=batch_size, progress=progress))

    def take(choice: Choice) -> list[float]:
        return [round(next(found), DECIMALS) for _ in choice.requests]

    return [(take(code.given), take(code.null)) for code in encoded]


def _entry(
    item: ChoiceItem, code: Encoded, rule: str, after: str, logprob: list[float], null: list[float]
) -> Entry:
    """One item's entry in the result. `after` is the text after the blank, if the model reads it."""
    for option, *values in zip(item.options, logprob, null, strict=True):
        if bad := [value for value in values if not math.isfinite(value)]:
            raise item.error(
                f"the model gave the option {option[:60]!r} a log-probability of {bad[0]}",
                "Its weights may have diverged; or, in half precision, try --dtype float32.",
            )
    sizes = [len(option.encode()) for option in code.shown.options]
    entry = {
        "id": item.id,
        "task": item.task,
        "kind": item.kind,
        "family": item.family,
        "document": item.document,
        "context": item.context,
        **({"read_after": after} if after else {}),
        "options": list(item.options),
        "answer": item.options[item.gold],
        "gold": item.gold,
        "rule": rule,
        "logprob": logprob,
        "null_logprob": null,
        "bytes": sizes,
        "tokens": [len(request.continuation) for request in code.given.requests],
        **derived(
            logprob, null, sizes, item.gold, has_context=bool(item.context or after), saturated=item.saturated
        ),
        "baselines": {},
        **({"is_crossed": True} if item.pair else {}),
        "saturated": item.saturated,
        "blank": item.blank and not after,
        "cut": code.given.cut,
        "rejoined": code.given.rejoined,
        "unrepresentable": not code.represented,
        **({"apart": NO_PASSAGE} if item.blank and not any(map(str.isalnum, item.context + after)) else {}),
    }
    others = {"item_rule" if key == "rule" else key: value for key, value in item.other_fields.items()}
    return cast(
        Entry, entry | {key: value for key, value in others.items() if key not in {*entry, *_OPTIONAL}}
    )
