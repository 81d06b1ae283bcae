"""Join, check or split every row of a file. A row that cannot be read keeps its entry, with `error`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from saslm.errors import InputError
from saslm.files.result import Result, digest, signature
from saslm.files.rows import RowSource
from saslm.progress import Progress, no_progress
from saslm.sandhi.join import MAX_FORMS, Form, check, join
from saslm.sandhi.lexicon import Lexicon
from saslm.sandhi.questions import Question, Schemes, joined_of, parts_of, read_questions
from saslm.sandhi.records import Answer, Entry, Findings, Settings, StoredRule, Summary
from saslm.sandhi.rules import Rule, rule_set
from saslm.sandhi.spelling import has_latin_avagraha
from saslm.sandhi.split import Split, default_top, most_listed, split
from saslm.stats.intervals import proportion
from saslm.stats.wording import counted

RULES_LIMIT = (
    "The rules are those of classical Sanskrit between words, and see only spelling. A form that depends on "
    "grammar (a dual, a compound) is listed with its condition. Joining a stem to its ending is not covered."
)
UNRANKED_LIMIT = (
    "These splits are unranked: they are what the rules allow, and most are not words. To rank them, pass "
    "--lexicon with a word list, a table of counts or any Sanskrit text, such as your training corpus or the "
    "CoNLL-U files of the Digital Corpus of Sanskrit (data:dcs)."
)
RANKED_LIMIT = (
    "Splits are ranked by how common their words are in the lexicon, not by grammar or meaning, so readings "
    "such as -a and -ā before a vowel are often confused. A compound is split as the lexicon splits it."
)


def join_rows(
    source: RowSource,
    *,
    scheme: str | None = None,
    rare: bool = False,
    fields: Mapping[str, str] | None = None,
    limit: int | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Join each row's `parts`. An entry's `results` are the forms, and its `sutras` the rules of each."""
    run = _Run(read_questions(source, ["parts"], fields)[:limit], scheme)

    def answer(question: Question) -> Answer:
        parts = parts_of(question)
        forms = join(parts, scheme=run.schemes.of("".join(parts), question), rare=rare)
        return {"parts": parts, "results": [form.text for form in forms], "sutras": run.sutras(forms)}

    entries = run.entries(answer, progress)
    if full := sum(len(entry["results"]) >= MAX_FORMS for entry in entries):
        run.warnings.append(f"only the {MAX_FORMS} most usual forms are listed for {counted(full, 'row')}.")
    return run.result("sandhi join", entries, {"rare": rare}, {}, [RULES_LIMIT])


def check_rows(
    source: RowSource,
    *,
    scheme: str | None = None,
    fields: Mapping[str, str] | None = None,
    limit: int | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Whether each row's `parts` give its `joined`. An entry's `results` are the form that matched or, where
    `valid` is false, the forms that the parts do give."""
    run = _Run(read_questions(source, ["joined", "parts"], fields)[:limit], scheme)

    def answer(question: Question) -> Answer:
        joined, parts = joined_of(question), parts_of(question)
        parts_scheme = run.schemes.of("".join(parts), question)
        form = check(joined, parts, scheme=run.schemes.of(joined, question), parts_scheme=parts_scheme)
        forms = [form] if form else join(parts, scheme=parts_scheme)
        return {
            "joined": joined,
            "parts": parts,
            "valid": form is not None,
            "results": [each.text for each in forms],
            "sutras": run.sutras(forms),
        }

    entries = run.entries(answer, progress)
    for entry in entries:
        entry.setdefault("valid", False)
    run.warnings += _doubts(run.questions)
    valid = proportion(
        [entry["valid"] for entry in entries],
        [row.document or repr((row.joined, row.parts)) for row in run.questions],
    )
    summary: Findings = {"valid": sum(entry["valid"] for entry in entries), "share_valid": valid.as_dict()}
    caveat = "Parts that give the form may still be the wrong words: vidya + arthī also gives vidyārthī."
    return run.result("sandhi check", entries, {}, summary, [RULES_LIMIT, caveat])


def _doubts(questions: Sequence[Question]) -> Iterator[str]:
    """Flaws of a gold set that leave its rows valid."""
    first_lines: dict[str, int] = {}
    repeats = []
    for row in questions:
        if (key := repr((row.joined, row.parts))) in first_lines:
            repeats.append(f"line {row.line} repeats line {first_lines[key]}")
        first_lines.setdefault(key, row.line)
    if repeats:
        yield f"{counted(len(repeats), 'repeated row')} ({repeats[0]}). Copies count as one in the interval."
    if lines := [row.line for row in questions if has_latin_avagraha(str(row.joined))]:
        yield f"a Latin s was read as avagraha (ऽ) in {counted(len(lines), 'row')}, from line {lines[0]}."


def split_rows(
    source: RowSource,
    lexicon: Lexicon | Callable[[], Lexicon] | None = None,
    *,
    parts: int | None = None,
    top: int | None = None,
    scheme: str | None = None,
    fields: Mapping[str, str] | None = None,
    limit: int | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Split each row's `joined`. An entry's `results` are lists of parts, the best first.

    `lexicon` may be a function that reads one, which is called once the rows are known to be readable.
    """
    run = _Run(read_questions(source, ["joined"], fields)[:limit], scheme)
    words = lexicon() if callable(lexicon) else lexicon
    top = top or default_top(words, parts)

    def answer(question: Question) -> Answer:
        joined = joined_of(question)
        splits = split(joined, words, parts=parts, top=top, scheme=run.schemes.of(joined, question))
        entry: Answer = {
            "joined": joined,
            "results": [found.parts for found in splits],
            "sutras": run.sutras(splits),
        }
        if words:
            entry["nats"] = [round(found.nats, 2) for found in splits]
            entry["unknown"] = [found.unknown for found in splits]
        return entry

    entries = run.entries(answer, progress)
    listed = [(len(entry["results"]), entry["joined"]) for entry in entries if entry["results"]]
    if not words and (full := [n for n, joined in listed if n >= most_listed(joined, parts, top)]):
        advice = "see --top" if min(full) >= top else "give shorter lines"
        run.warnings.append(
            f"the list stops at {min(full):,} splits for {counted(len(full), 'row')}; {advice}."
        )
    if words and words.unread:
        run.warnings.append(f"the lexicon has {counted(words.unread, 'word')} that could not be read.")
    settings: Settings = {"lexicon": words.digest if words else None, "parts": parts, "top": top}
    summary: Findings = {"ranked": words is not None, "lexicon_words": words.size if words else None}
    if words and words.usage:
        summary["lexicon_pairs"] = words.usage.pairs
    limits = [RANKED_LIMIT if words else UNRANKED_LIMIT, RULES_LIMIT]
    return run.result("sandhi split", entries, settings, summary, limits)


class _Run:
    def __init__(self, questions: list[Question], scheme: str | None) -> None:
        self.questions, self.scheme = questions, scheme
        self.schemes = Schemes(questions, scheme)
        self.warnings: list[str] = []
        self._used: dict[Rule, None] = {}

    def entries(self, answer: Callable[[Question], Answer], progress: Progress) -> list[Entry]:
        entries: list[Entry] = []
        for done, question in enumerate(self.questions):
            try:
                found = answer(question)
                self._refuse_ambiguous(question, found, answer)
            except InputError as error:
                found = {"results": [], "sutras": [], "error": str(error)}
                if question.joined is not None:
                    found["joined"] = question.joined
                if question.parts is not None:
                    found["parts"] = question.parts
            entries.append({"id": question.id, **found})
            if done % 200 == 0:
                progress(done, len(self.questions))
        return entries

    def _refuse_ambiguous(
        self, question: Question, found: Answer, answer: Callable[[Question], Answer]
    ) -> None:
        """Refuse a row whose first result depends on a close guess at its scheme."""
        if question.scheme or found.get("valid"):
            return
        for rival in self.schemes.rivals:
            with suppress(InputError):
                other = answer(question._replace(scheme=rival))
                if other["valid"] if "valid" in found else other["results"][:1] != found["results"][:1]:
                    break
        else:
            return
        raise InputError(f"this could as well be {rival}, which gives another result", "Give --scheme.")

    def sutras(self, results: Iterable[Form | Split]) -> list[list[str]]:
        """For each result, the keys that its rules have in the summary's `rules`."""
        used = [result.rules for result in results]
        self._used.update((rule, None) for rules in used for rule in rules)
        return [[rule.key for rule in rules] for rules in used]

    def result(
        self, command: str, entries: list[Entry], settings: Settings, findings: Findings, limits: list[str]
    ) -> Result:
        unread = [
            (row, entry) for row, entry in zip(self.questions, entries, strict=True) if "error" in entry
        ]
        if unread:
            row, entry = unread[0]
            self.warnings.append(
                f"{counted(len(unread), 'row')} could not be read; line {row.line}: {entry['error']}"
            )
        rules: dict[str, StoredRule] = {
            rule.key: {"sutra": rule.sutra, "text": rule.text, "meaning": rule.meaning, "use": rule.use}
            for rule in self._used
        }
        summary: Summary = {
            "rows": len(entries),
            "errors": len(unread),
            **findings,
            "rules": rules,
            "warnings": [*self.schemes.warnings, *self.warnings],
        }
        return Result(
            command=command,
            signature=signature(
                rules=rule_set(),
                **{name: value or None for name, value in settings.items()},
                scheme=self.scheme,
                items=digest([row[:4] for row in self.questions]),
            ),
            settings={"rules": rule_set(), "scheme": self.scheme, **settings},
            summary=dict(summary),
            items=list(map(dict, entries)),
            limits=limits,
        )
