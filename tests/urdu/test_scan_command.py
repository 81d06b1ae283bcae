import json
import subprocess
import sys

import pytest

FIRST, SECOND = "دل ناداں تجھے ہوا کیا ہے", "آخر اس درد کی دوا کیا ہے"  # Ghalib
OTHER = "ہزاروں خواہشیں ایسی کہ ہر خواہش پہ دم نکلے"
BROKEN = "دل ناداں تجھے ہوا کتاب ہے میز"


@pytest.fixture
def entries(run, tmp_path):
    def scan(*arguments, text=None, name="verse.txt"):
        if text is not None:
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
            arguments = ("--file", tmp_path / name, *arguments)
        return json.loads(run("scan-metre", *arguments, "--json", "-").stdout)["items"]

    return scan


def test_urdu_script_needs_no_flag(entries):
    (entry,) = entries(f"{FIRST} / {SECOND}")
    assert (entry["metre"], entry["pattern"]) == ("khafif musaddas makhbun mahzuf", "=-==-=-=--=")
    assert entry["valid"] and entry["complete"]
    assert [pada["weights"] for pada in entry["padas"]] == ["LLGGLGLGGG", "GLGGLGLGGG"]


def test_devanagari_is_urdu_only_when_asked(entries):
    line = "दिल-ए-नादाँ तुझे हुआ क्या है"
    assert entries("--language", "urdu", line)[0]["valid"]
    assert "pattern" not in entries("धर्मक्षेत्रे कुरुक्षेत्रे")[0]


def test_a_text_that_does_not_scan_still_has_a_pattern_and_fails_the_check(entries, run):
    (entry,) = entries("دل")
    assert entry["metre"] is None and entry["pattern"] and not entry["valid"]
    assert "fault: " in run("scan-metre", BROKEN, "--metre", "G8", "--check", status=1).stdout


def test_a_close_runner_up_is_given(entries):
    (entry,) = entries("دل گزر گاہ خیال مے و ساغر ہی سہی")  # Ghalib
    assert entry["runner_up"]["metre"] == "ramal musamman mahzuf"
    assert entries(OTHER)[0]["runner_up"] is None


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        (f"{FIRST}\n{SECOND}\n" * 6, [12]),
        (f"{FIRST}\r\n{SECOND}\r\n\r\n{OTHER}\r\n".encode("utf-16"), [2, 1]),
        (f"{FIRST}\n{OTHER}\nستاروں سے آگے جہاں اور بھی ہیں\n", [1, 1, 1]),
    ],
)
def test_plain_text_is_cut_into_poems_or_else_lines(entries, text, sizes):
    assert [len(entry["padas"]) for entry in entries(text=text)] == sizes


def test_a_row_that_cannot_be_read_keeps_its_place(entries):
    texts = [FIRST, "دل rāma", OTHER, "धर्मक्षेत्रे", ""]
    found = entries(text="".join(json.dumps({"text": text}) + "\n" for text in texts), name="rows.jsonl")
    assert [entry["valid"] for entry in found] == [True, False, True, False, False]
    assert "mixes scripts" in found[1]["error"] and "--language urdu" in found[3]["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["دل rāma"], "mixes scripts"),
        (["--language", "urdu", "привет"], "cyrillic"),
        (["--language", "urdu", "123"], "no letters"),
        ([FIRST, "--metre", "anustubh"], "no bahr is called"),
        ([FIRST, "--pathya-only"], "for Sanskrit"),
        ([" ".join([FIRST] * 10)], "line of its own"),
    ],
)
def test_bad_input_is_explained(run, arguments, message):
    assert message in run("scan-metre", *arguments, status=2).stderr


def test_error_rates_are_printed_and_the_bahrs_listed(run):
    assert "with their words shuffled" in run("scan-metre", FIRST).stdout
    assert "hindi" in run("scan-metre", "--language", "urdu", "--list").stdout


def test_no_two_runs_of_urdu_touch_in_the_terminal(run):
    """A terminal that ignores the isolates would swap two runs that had no Latin letter between them."""
    for line in run("scan-metre", f"{FIRST}\n{BROKEN}").stdout.splitlines():
        gaps = [part.partition("\u2068")[0] for part in line.split("\u2069")[1:-1]]
        assert all(any(map(str.isalpha, gap)) for gap in gaps), line


def test_sanskrit_does_not_load_the_urdu_scanner():
    code = (
        "import sys; from saslm.cli import main\n"
        "try: main(['scan-metre', 'rāmaḥ'])\n"
        "finally: assert not any(name.startswith('saslm.urdu') for name in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == 0


def test_contamination_sees_through_an_arabic_keyboard(run, tmp_path):
    (tmp_path / "corpus.txt").write_text(OTHER.translate(str.maketrans("کیہ", "كيه")), encoding="utf-8")
    rows = [{"task": "urdu-metre", "input": line} for line in (OTHER, "ستاروں سے آگے جہاں اور بھی ہیں")]
    (tmp_path / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    found = run("contamination", tmp_path / "corpus.txt", "--items", tmp_path / "items.jsonl", "--json", "-")
    assert [entry["contaminated"] for entry in json.loads(found.stdout)["items"]] == [True, False]


@pytest.mark.parametrize("gap", ["، ", " ۔ ", "\t", "    ", "؟ ", " ٭ "])
def test_a_couplet_on_one_line_is_two_lines(entries, gap):
    (entry,) = entries(f"دل ناداں تجھے ہوا کیا ہے{gap}آخر اس درد کی دوا کیا ہے")
    assert (entry["pattern"], entry["valid"], len(entry["padas"])) == ("=-==-=-=--=", True, 2)


def test_a_comma_does_not_cut_a_line_that_scans_or_one_whose_halves_do_not(entries):
    for line in ("ہزاروں خواہشیں ایسی، کہ ہر خواہش پہ دم نکلے", "حکومت نے بجلی کی، قیمتوں میں اضافہ کر دیا"):
        assert len(entries(line)[0]["padas"]) == 1
