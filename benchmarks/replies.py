"""How many awkward replies `grade` reads rightly. The replies are model-written and model-labelled.

Their writer never saw the reader. Once the reader is mended on their misses, they belong in
tests/tasks/replies.jsonl, and this benchmark needs new ones. Give `misses` to see them.
"""

import sys
from pathlib import Path

from common import read_jsonl

import saslm
from saslm.stats.intervals import proportion

CASES = read_jsonl(Path(__file__).with_name("replies.jsonl"))

for kind in ("right", "others"):
    rows = [
        (case["item"] | {"prediction": reply}, str(at))
        for at, case in enumerate(CASES)
        for reply in case[kind]
    ]
    entries = saslm.grade([row for row, _ in rows]).items
    credited = [entry["outcome"] == "correct" for entry in entries]
    share = proportion(credited, [case for _, case in rows])
    interval = f"{share.low:.1%}-{share.high:.1%}"
    print(f"{kind}: {sum(credited)} of {len(rows)} credited, {share.value:.1%} ({interval})")
    for entry, is_credited in zip(entries, credited, strict=True):
        if "misses" in sys.argv and is_credited != (kind == "right"):
            print(f"  [{entry['task']}] {entry['prediction']!r}\n      {entry['outcome']}: {entry['detail']}")
