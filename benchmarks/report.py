"""Does the report stay quick with 50,000 items? Every one is a miss, which is the worst case."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from common import DATA, read_jsonl, timed
from playwright.sync_api import sync_playwright

from saslm.cloze.items import read_choice_items
from saslm.lm.load import load_model
from saslm.lm.spec import ModelSpec
from saslm.scoring.score import score_items
from saslm.tasks.grade import grade

ITEMS = 50_000
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def multiplied(result, misses):
    """In turn, so that a repeat lies beyond gzip's reach and cannot flatter the page's size."""
    return replace(result, items=[misses[n % len(misses)] | {"id": f"item-{n}."} for n in range(ITEMS)])


def cloze_misses():
    items = read_choice_items(read_jsonl(DATA / "cloze" / "items.jsonl")[:120])
    result = score_items(load_model(ModelSpec("distilbert/distilgpt2")), items)
    return multiplied(result, [entry for entry in result.items if entry["credit"]["pmi"] < 1])


def verse_misses():
    verses = [row["text"] for row in read_jsonl(DATA / "metre" / "gita.jsonl")]
    result = grade({"task": "metre", "input": verse, "prediction": False} for verse in verses)
    return multiplied(result, [entry for entry in result.items if entry["outcome"] == "wrong"])


def in_browser(browser, path):
    """Seconds until each step is drawn."""
    page = browser.new_page()
    steps = {
        "load": lambda: page.goto(path.as_uri()),
        "open misses": lambda: (page.click(".cases > summary"), page.wait_for_selector(".case")),
        "first search": lambda: page.fill("[type=search]", "item-4999"),
        "next search": lambda: page.fill("[type=search]", "item-49999."),
    }
    seconds = {
        name: timed(lambda s=step: (s(), page.evaluate(TWO_FRAMES)))[1] for name, step in steps.items()
    }
    assert page.locator(".case").count() == 1
    page.close()
    return seconds


def main():
    chromium = shutil.which("chromium") or sys.exit("This benchmark needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        stored, page = Path(folder, "result.json"), Path(folder, "report.html")
        for name, make in (("cloze", cloze_misses), ("verse", verse_misses)):
            make().save(stored)
            command = [sys.executable, "-m", "saslm", "report", stored, "--out", page]
            _, writing = timed(lambda c=command: subprocess.run(c, check=True, capture_output=True))
            sizes = f"result {stored.stat().st_size / 1e6:.0f} MB, page {page.stat().st_size / 1e6:.0f} MB"
            seconds = {"saslm report": writing, **in_browser(browser, page)}
            print(f"{ITEMS:,} {name} misses ({sizes})")
            print("".join(f"  {step:13}{taken:6.2f} s\n" for step, taken in seconds.items()))


if __name__ == "__main__":
    main()
