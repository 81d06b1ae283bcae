"""`saslm contamination`: what it finds, what it wrongly flags, its speed and its memory.

The peer is lm-eval's 13-gram Janitor (Python). Targets: 20 MB/s a core for English, 5 MB/s for Devanagari.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from common import DATA, read_jsonl, timed

from saslm.decontamination.contamination import contamination
from saslm.text.schemes import transliterate

MEGABYTES = 100
RAMAYANA = DATA / "metre" / "ramayana.txt"
COMMENTARY = DATA / "cloze" / "commentary"
CLOZE = DATA / "cloze" / "items.jsonl"
GITA = DATA / "metre" / "gita.jsonl"


def changed(text, share, words, random):
    """The text with this share of its words, and at least one, replaced by others."""
    own = [word for word in text.split() if any(map(str.isalpha, word))]
    for at in random.sample(range(len(own)), max(1, round(share * len(own)))):
        own[at] = random.choice(words)
    return " ".join(own)


def janitor_flags(texts, corpus):
    from lm_eval.decontamination.janitor import Janitor, word_ngrams

    normalise = Janitor().normalize_string
    grams = [set(word_ngrams(normalise(text), 13)) for text in texts]
    wanted = set().union(*grams)
    seen = {gram for gram in word_ngrams(normalise(corpus), 13) if gram in wanted}
    return sum(bool(own & seen) for own in grams)


def detection(folder, english, sanskrit):
    random = Random(0)
    verses = random.sample(sanskrit.splitlines(), 300)
    passages = [f"{row['context']} {row['answer']}" for row in read_jsonl(CLOZE)]
    ghalib = [row for row in read_jsonl(DATA / "urdu" / "metre.jsonl") if "urdu" in row]
    half = len(ghalib) // 2
    urdu = "\n".join(row["urdu"] for row in ghalib[:half])
    lines, unseen = (
        [row["urdu"] for row in random.sample(rows, 300)] for rows in (ghalib[:half], ghalib[half + 30 :])
    )
    arabic_keys = str.maketrans("کیہے", "كيهي")
    words = {name: text.split() for name, text in (("en", english), ("sa", sanskrit), ("ur", urdu))}
    other_book = [row["text"] for row in read_jsonl(GITA)]
    first_book = "\n".join(p.read_text("utf-8") for p in sorted((COMMENTARY / "gupta-1").iterdir()))
    cases = [
        ("verses, in Devanagari", [transliterate(v, "iast", "devanagari") for v in verses], sanskrit),
        (
            "verses, in SLP1, no spaces",
            [transliterate(v, "iast", "slp1").replace(" ", "") for v in verses],
            sanskrit,
        ),
        ("verses, one word changed", [changed(v, 0, words["sa"], random) for v in verses], sanskrit),
        ("English passages", passages, english),
        ("English, 10% of words changed", [changed(p, 0.1, words["en"], random) for p in passages], english),
        ("Urdu lines, Arabic keyboard", [line.translate(arabic_keys) for line in lines], urdu),
        ("Urdu lines, one word changed", [changed(line, 0, words["ur"], random) for line in lines], urdu),
        ("absent: the Gita in the Ramayana", other_book, sanskrit),
        (
            "absent: its half verses",
            [h for v in other_book for h in v.split("।")[:2] if len(h) > 35],
            sanskrit,
        ),
        (
            "absent: passages of another book",
            [
                p
                for p, row in zip(passages, read_jsonl(CLOZE), strict=True)
                if row["document"].startswith("from")
            ],
            first_book,
        ),
        ("absent: other Urdu lines", unseen, urdu),
    ]
    print(f"{'flagged':36}{'n':>6}{'saslm':>8}{'13-gram':>9}")
    for name, texts, corpus in cases:
        (folder / "corpus.txt").write_text(corpus, "utf-8")
        ours = contamination([{"text": text} for text in texts], folder / "corpus.txt").summary[
            "contaminated"
        ]
        print(
            f"{name:36}{len(texts):6}{ours / len(texts):8.1%}{janitor_flags(texts, corpus) / len(texts):9.1%}"
        )


def run(items, corpus, workers):
    """Seconds and peak megabytes of the whole command."""
    command = [
        sys.executable,
        "-m",
        "saslm",
        "contamination",
        "--items",
        items,
        corpus,
        f"--workers={workers}",
    ]
    # A child's peak counts its parent's memory at the fork, so a small process starts it.
    measure = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=1); "
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    kilobytes, seconds = timed(lambda: subprocess.check_output([sys.executable, "-c", measure, *command]))
    return seconds, int(kilobytes) / 1024


def speed(folder, english, sanskrit):
    devanagari = transliterate(sanskrit, "iast", "devanagari")
    as_rows = "".join(json.dumps({"text": line}) + "\n" for line in english.splitlines() if line)
    cases = [
        ("English, a tenth", CLOZE, english, "a.txt", 0.1, 1),
        ("English", CLOZE, english, "b.txt", 1, 1),
        ("English, all cores", CLOZE, english, "b.txt", 1, os.cpu_count()),
        ("English, gzipped JSON Lines", CLOZE, as_rows, "c.jsonl.gz", 1, 1),
        ("Devanagari", GITA, devanagari, "d.txt", 1, 1),
        ("Devanagari, 2,676 verses", DATA / "metre" / "labelled.jsonl", devanagari, "d.txt", 1, 1),
    ]
    print(f"\n{'the whole command':36}{'MB':>6}{'MB/s':>8}{'peak MB':>9}")
    for name, items, text, file, share, workers in cases:
        data = text.encode()
        copies = max(1, round(share * MEGABYTES * 1e6 / len(data)))
        (folder / file).write_bytes((gzip.compress(data) if file.endswith(".gz") else data) * copies)
        seconds, peak = run(items, folder / file, workers)
        print(f"{name:36}{len(data) * copies / 1e6:6.0f}{len(data) * copies / 1e6 / seconds:8.1f}{peak:9.0f}")
    passages = [row["context"] for row in read_jsonl(CLOZE)]
    janitor_flags(passages[:1], "")
    _, seconds = timed(lambda: janitor_flags(passages, english))
    megabytes = len(english.encode()) / 1e6
    print(f"{'English, 13-gram, without start-up':36}{megabytes:6.0f}{megabytes / seconds:8.1f}")


def main():
    english = "\n".join(path.read_text("utf-8") for path in sorted(COMMENTARY.rglob("*.md")))
    with tempfile.TemporaryDirectory() as folder:
        for part in (detection, speed):
            part(Path(folder), english, RAMAYANA.read_text("utf-8"))


if __name__ == "__main__":
    main()
