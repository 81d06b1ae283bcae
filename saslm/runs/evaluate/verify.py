"""Run an evaluation again, and say which of its numbers come out the same."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from saslm.errors import InputError
from saslm.files.decode import AnyPath
from saslm.files.private import with_home
from saslm.files.result import Result, file_digest, read_result, signature
from saslm.files.rows import read_rows
from saslm.lm.factory import is_factory
from saslm.lm.spec import ModelSpec
from saslm.runs.evaluate.corrections import corrections_since
from saslm.runs.evaluate.manifest import DONE, MANIFEST, read_manifest, what_differs
from saslm.runs.evaluate.plan import Plan, stored_plan
from saslm.runs.evaluate.run import evaluate
from saslm.runs.evaluate.steps import Host

IDENTICAL, AGREES, CORRECTED, DIFFERS = "identical", "agrees", "corrected", "differs"
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 1e-3, 1e-5
MOST_EXAMPLES = 5

# Other text names files and models, which may lie elsewhere, or puts the numbers into words.
_COMPARED_TEXT = ("raw", "prediction", "outcome", "status")
_ABSENT = "absent"

LIMITS = (
    f"A number agrees if it is within {ABSOLUTE_TOLERANCE} of the stored one, or within "
    f"{RELATIVE_TOLERANCE} of its size. Another device rounds differently, and may change a written answer.",
    "Agreement shows that the numbers can be reproduced, not that the items are a fair test.",
)


def plan_to_verify(folder: AnyPath, given: Mapping[str, Any], loading: Mapping[str, Any]) -> Plan:
    """The stored plan, with what is `given` in place of the paths that it names.

    A manifest may be a stranger's, so code that it names runs only if the user names it too, or trusts it.
    """
    path = Path(folder, MANIFEST)
    plan = stored_plan(read_manifest(folder).settings, path)

    def located(name: str) -> str:
        """A relative path is looked for from here, and then from each folder that holds the evaluation."""
        name = with_home(name)
        places = (Path(start, name) for start in Path(folder).resolve().parents)
        return next((str(place) for place in places if lexists(place) and not lexists(name)), name)

    def model_located(name: str) -> str:
        code, _, function = name.rpartition(":")
        return f"{located(code)}:{function}" if code.endswith(".py") else located(name)

    def argument_located(value: str) -> str:
        """A bare word, such as `small`, may be no path at all."""
        return located(value) if re.search(r"[./]", value) else value

    def spec(role: str, stored: ModelSpec) -> ModelSpec:
        runs_code = stored.trust_remote_code or (is_factory(stored.checkpoint) and not given[role])
        if runs_code and not loading.get("trust_remote_code"):
            cause = f"to load {stored.checkpoint} runs code that this file names"
            raise InputError(cause, "Read that code, then add --trust-remote-code.", path=path)
        tokenizer = given[f"{role}_tokenizer"] or (stored.tokenizer and located(stored.tokenizer))
        flags = (
            loading
            if role == "model"
            else {k: v for k, v in loading.items() if k in ("device", "device_map", "dtype")}
        )
        arguments = {key: argument_located(value) for key, value in stored.model_args.items()}
        checkpoint = given[role] or model_located(stored.checkpoint)
        return replace(
            stored, checkpoint=checkpoint, tokenizer=tokenizer, **{"model_args": arguments, **flags}
        )

    paths: dict[str, Any] = {
        name: given[name] or tuple(map(located, getattr(plan, name)))
        for name in ("items", "texts", "train_corpus", "lexicon")
    }
    specs: dict[str, Any] = {role: spec(role, stored) for role, stored in plan.models.items()}
    return replace(plan, **specs, **paths)


def verify(folder: AnyPath, plan: Plan, host: Host) -> Result:
    """The folder is only read. One entry for each file that its manifest lists as made."""
    stored = read_manifest(folder)
    if not stored.summary.get("finished"):
        raise InputError("this evaluation is unfinished", "Run its command again to finish it.", path=folder)
    release = str(stored.summary["versions"].get("saslm"))
    with TemporaryDirectory() as scratch:
        fresh = evaluate(plan, scratch, host).manifest
        again = {step["file"]: step for step in fresh.items}
        entries = [
            _check(step, again.get(step["file"], {}), Path(folder), Path(scratch), release)
            for step in stored.items
            if step.get("status") == DONE
        ]
    differing = [entry["file"] for entry in entries if entry["verdict"] == DIFFERS]
    summary = {
        "agrees": bool(entries) and not differing,
        "differing": differing,
        "changes": what_differs(stored, fresh),
        "corrections": list(dict.fromkeys(cause for entry in entries for cause in entry["corrections"])),
    }
    signed = signature(manifest=file_digest(Path(folder, MANIFEST))[:8], tolerance=ABSOLUTE_TOLERANCE)
    return Result("evaluate --verify", signed, plan.as_settings(), summary, entries, list(LIMITS))


def _check(
    step: Mapping[str, Any], again: Mapping[str, Any], folder: Path, scratch: Path, release: str
) -> dict[str, Any]:
    file = step["file"]
    entry: dict[str, Any] = {
        "file": file,
        "verdict": DIFFERS,
        "values": 0,
        "different": 0,
        "corrected": 0,
        "corrections": [],
        "examples": [],
        "note": None,
    }
    if not (folder / file).is_file():
        return entry | {"note": "it is missing"}
    if again.get("status") != DONE:
        return entry | {
            "note": f"it could not be made again: {again.get('cause') or 'an earlier step failed'}"
        }
    sha256 = file_digest(folder / file)
    edited = sha256 != step.get("sha256")
    entry["note"] = "it was changed after the run" if edited else None
    if file.endswith(".html"):
        if sha256 != again["sha256"] and not edited:
            return entry | {"verdict": "not compared", "note": "it is drawn from the files above"}
    else:
        try:
            old, new = _values(folder / file), _values(scratch / file)
        except InputError as error:
            return entry | {"note": f"it cannot be read: {error.cause}"}
        # A later release may add fields, so only what was stored is looked for.
        pairs = {place: (value, new.get(place, _ABSENT)) for place, value in old.items()}
        unequal = [
            {"place": place, "stored": a, "now": b} for place, (a, b) in pairs.items() if not _agree(a, b)
        ]
        known = corrections_since(release, file)
        causes = [next((fix for fix in known if fix.explains(each["place"])), None) for each in unequal]
        left = [each for each, cause in zip(unequal, causes, strict=True) if not (cause and cause.is_certain)]
        entry |= {
            "values": len(pairs),
            "different": len(left),
            "corrected": len(unequal) - len(left),
            "corrections": list(dict.fromkeys(cause.cause for cause in causes if cause)),
            "examples": left[:MOST_EXAMPLES],
        }
    if sha256 == again["sha256"]:
        return entry | {"verdict": IDENTICAL}
    return entry | {
        "verdict": DIFFERS if edited or entry["different"] else CORRECTED if entry["corrected"] else AGREES
    }


def _values(path: Path) -> dict[str, Any]:
    if path.suffix == ".jsonl":
        return dict(_leaves([row.fields for row in read_rows(path)], "rows"))
    result = read_result(path)
    return dict([*_leaves(result.summary, "summary"), *_leaves(result.items, "items")])


def _leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{place}.{key}")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            name = inner.get("id", index) if isinstance(inner, dict) else index
            yield from _leaves(inner, f"{place}[{name}]")
    elif isinstance(value, int | float) or (value is not None and place.rpartition(".")[2] in _COMPARED_TEXT):
        yield place, value


def _agree(stored: Any, now: Any) -> bool:
    if isinstance(stored, float) and isinstance(now, float):
        return math.isclose(stored, now, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return bool(stored == now)
