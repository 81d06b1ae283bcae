"""Bits per character: agreement and speed beside lm-eval, memory at ten times the text, and twin time.

With `baselines` as its argument, it sets a trained run beside xz and the n-gram instead.
"""

import math
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import DATA, read_jsonl, shared_run, timed
from training import dcs_corpus

from saslm.bpc.blocks import read_texts
from saslm.bpc.models import measure_bpc
from saslm.bpc.text import prepare_text
from saslm.files.corpus import Document
from saslm.files.result import read_result
from saslm.lm.load import load_model
from saslm.lm.spec import ModelSpec
from saslm.report.terminal import to_terminal
from saslm.report.views.bpc import part

PROSE = "\n\n".join(document.text for document in read_texts(DATA / "cloze" / "commentary"))


def beside_lm_eval():
    """GPT-2 in float32, loaded and warm. Each side counts the better of its two runs."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model = load_model(ModelSpec("openai-community/gpt2", device="cpu"))
    peers = [HFLM(model.module, tokenizer=model.tokenizer.hf, batch_size=size) for size in (1, 4)]
    text = PROSE[:17_000]
    request, warm_up = (Instance("loglikelihood_rolling", {}, (each,), 0) for each in (text, text[:2000]))
    peers[0].loglikelihood_rolling([warm_up], disable_tqdm=True)
    ours, theirs = [], []
    for peer in peers:
        theirs.append(timed(partial(peer.loglikelihood_rolling, [request], disable_tqdm=True)))
        ours.append(timed(partial(measure_bpc, model, [Document("prose", text)], lm_eval_windows=True)))
    (item,), (their_nats,) = ours[0][0].items, theirs[0][0]
    our_nats = -item["bits"] * math.log(2)
    print(f"GPT-2, {item['tokens']:,} tokens in {math.ceil(item['tokens'] / model.window)} windows")
    print(f"  log-likelihood: saslm {our_nats:.3f}, lm-eval {their_nats:.3f}")
    print(f"  relative difference {abs(our_nats / their_nats - 1):.1e}")
    our_seconds, their_seconds = ([seconds for _, seconds in runs] for runs in (ours, theirs))
    print(f"  saslm: {our_seconds[0]:.2f} s at first, {our_seconds[1]:.2f} s again")
    print(f"  lm-eval: {their_seconds[0]:.2f} s at batch 1, {their_seconds[1]:.2f} s at batch 4")
    print(f"  speed-up {min(their_seconds) / min(our_seconds):.2f}x")


def run_bpc(*arguments):
    """The whole command's result, peak memory in MiB and seconds."""
    with TemporaryDirectory() as folder:
        output = Path(folder, "result.json")
        command = [sys.executable, "-m", "saslm", "bpc", *map(str, arguments), "--json", str(output)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        (_, status, usage), seconds = timed(partial(os.wait4, process.pid, 0))
        if status:
            sys.exit(f"{' '.join(command)} failed")
        return read_result(output), usage.ru_maxrss / 1024, seconds


def memory(checkpoint, chars):
    with TemporaryDirectory() as folder:
        text, peaks = Path(folder, "text.txt"), []
        for size in (chars, 10 * chars):
            text.write_text((PROSE * (1 + size // len(PROSE)))[:size], encoding="utf-8")
            result, peak_mib, _ = run_bpc(text, "--checkpoint", checkpoint, "--device", "cpu")
            peaks.append(f"{peak_mib:.0f} MiB on {result.items[0]['tokens']:,} tokens")
    print(f"Peak memory of {Path(checkpoint).name}, one document: {', '.join(peaks)}")


def twins(folder):
    gita = DATA / "metre" / "gita.jsonl"
    result, _, seconds = run_bpc(
        gita, "--tokenizer", "codepoint", "--tokenizer", "grapheme", "--save", folder
    )
    print(f"Two twins on the Gita, three seeds each, the whole command: {seconds:.0f} s")
    for item in result.items:
        print(f"  {item['name']}: perplexity {item['perplexity']:.2f}, {item['bpc']:.3f} bits per character")
    for baseline in result.summary["baselines"]:
        print(f"  {baseline['name']}: {baseline['bpc']:.3f} bits per character")


def baselines():
    """Verses of the Gita, which is not in the training text, laid out as that text is."""
    rows = read_jsonl(DATA / "metre" / "gita.jsonl")[::7]
    halves = (re.findall(r"([^\n।0-9.]{20,}?) *।", row["text"]) for row in rows if row["metre"] == "anustubh")
    verses = ["{} ।\n{} ॥".format(*lines) for lines in halves if len(lines) == 2]
    folders = list(shared_run("sanskrit").values())
    specs = [ModelSpec(str(folder), device="cpu") for folder in folders]
    texts = [Document(str(number), verse) for number, verse in enumerate(verses)]
    result = measure_bpc(
        [*specs, ModelSpec("distilbert/distilgpt2")], prepare_text(texts, train_corpus=dcs_corpus())
    )
    print(to_terminal(part(result)))


if sys.argv[1:] == ["baselines"]:
    baselines()
elif __name__ == "__main__":
    # A child's peak memory counts its parent's too, so these run before this process loads a model.
    with TemporaryDirectory() as saved:
        twins(saved)
        memory(str(Path(saved, "codepoint")), 50_000)
    memory("distilbert/distilgpt2", 4_700)
    beside_lm_eval()
