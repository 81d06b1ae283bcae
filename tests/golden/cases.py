"""Commands whose whole output is pinned: the result as JSON, and its report as Markdown.

`python -m tests.golden.cases` writes the files in expected/ again. Read the diff before committing it.
"""

import json
import shlex
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import saslm
from tests.user import run

HERE = Path(__file__).parent
EXPECTED = HERE / "expected"
# It gives each byte the probability 1/256, so that its figures can be worked out on paper.
MODEL = "--checkpoint tests.models:uniform_bytes"
# In running order: a later command may read what an earlier one wrote.
COMMANDS = {
    "score": f"score {MODEL} --items choices.jsonl",
    "bpc": f"bpc verses.txt {MODEL}",
    "bpc-loss": "bpc --loss 2.6454 --tokens 4128 --loss 2.7891 --tokens 2220 --chars 4128",
    "predict": f"predict {MODEL} --items good.jsonl --limit 2 --max-new-tokens 4 --out predicted.jsonl",
    "grade-good": "grade good.jsonl",
    "grade-poor": "grade poor.jsonl",
    "compare": "compare grade-poor.json grade-good.json",
    "contamination": "contamination --items good.jsonl verses.txt --workers 1",
    "review-make": "review make good.jsonl poor.jsonl --limit 4 --out sheet.csv",
    "review-collect": "review collect ratings.csv --key sheet.key.json",
    "judge": f"judge good.jsonl {MODEL} --cases 8 --max-new-tokens 1",
    "scan-metre": "scan-metre --file verses.txt",
    "scan-urdu": "scan-metre 'دل ناداں تجھے ہوا کیا ہے'",  # Ghalib.
    "sandhi-join": "sandhi join तत् च एव",
    "sandhi-check": "sandhi check caiva ca eva",
    "sandhi-split": "sandhi split caiva --top 2",
}


def outputs():
    """Each pinned file's text, by its name."""
    found = {}
    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(HERE / "inputs", ".", dirs_exist_ok=True)
        for name, command in COMMANDS.items():
            if name == "review-collect":
                sheet = Path("sheet.csv").read_text("utf-8")
                Path("ratings.csv").write_text(sheet.replace(",,,,,,,,", ",yes,yes,yes,no,,,,"), "utf-8")
            run(*shlex.split(command), "--json", f"{name}.json")
            run("report", f"{name}.json", "--out", f"{name}.md")
            found[f"{name}.json"] = _rounded(Path(f"{name}.json").read_text("utf-8"))
            found[f"{name}.md"] = Path(f"{name}.md").read_text("utf-8").rpartition("\n<!-- saslm ")[0]
    # The model's code is hashed, and tests/models.py changes for other tests' sake.
    code = saslm.load_model(MODEL.split()[1]).code_hash
    return {
        name: text.replace(saslm.__version__, "VERSION").replace(code, "CODE").replace(code[:8], "CODE")
        for name, text in found.items()
    }


def _rounded(text):
    """To five digits, since the last ones differ between machines."""
    result = json.loads(text, parse_float=lambda number: float(f"{round(float(number), 9):.5g}"))
    entries = ",\n".join(json.dumps(entry, ensure_ascii=False) for entry in result.pop("items"))
    return f'{json.dumps(result, ensure_ascii=False, indent=1)[:-2]},\n "items": [\n{entries}\n]}}\n'


if __name__ == "__main__":
    EXPECTED.mkdir(exist_ok=True)
    for file, content in outputs().items():
        (EXPECTED / file).write_text(content, "utf-8")
