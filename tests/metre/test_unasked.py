"""What the scanner finds with no flags. The verses are Gita 4.7, Rigveda 1.1.1-2, and a line of Ghalib's."""

import json

import pytest

import saslm
from saslm.text.schemes import transliterate

IAST = "yadā yadā hi dharmasya glānir bhavati bhārata\nabhyutthānam adharmasya tadātmānaṃ sṛjāmy aham"
POPULAR = "yada yada hi dharmasya glanir bhavati bharata\nabhyutthanam adharmasya tadatmanam srijamy aham"
NO_MACRONS = IAST.replace("ā", "a")


def scan(run, *arguments, **options):
    return json.loads(run("scan-metre", *arguments, "--json", "-", **options).stdout)


@pytest.mark.parametrize("text", [POPULAR, POPULAR.title(), POPULAR.upper(), f"{POPULAR} ॥ 7 ॥", NO_MACRONS])
@pytest.mark.parametrize("metre", [None, "anustubh"])
def test_a_spelling_without_length_gets_no_verdict(text, metre):
    found = saslm.scan_metre(text, metre=metre)
    assert (found.reason, found.metre, found.valid, found.padas) == ("unmarked length", None, False, ())


@pytest.mark.parametrize("scheme", ["iast", "hk", "slp1", "itrans", "velthuis"])
def test_a_proper_scheme_is_scanned(scheme):
    found = saslm.scan_metre(transliterate(IAST, "iast", scheme))
    assert (found.reason, found.metre, found.valid) == (None, "anustubh", True)


def test_a_sloka_that_has_no_long_vowel_is_scanned():
    verse = "vane vasati dharmajño nityaṃ vrajati parvatam\njale carati matsyo 'yaṃ sukhaṃ pibati nirjharam"
    assert saslm.scan_metre(verse).valid


def test_a_named_scheme_is_believed(run):
    [entry] = scan(run, POPULAR, "--scheme", "iast", "--metre", "anustubh")["items"]
    assert ("reason" in entry, entry["padas"][0]["weights"]) == (False, "LLLLLGGG")


def test_a_file_counts_such_verses_apart_at_its_head_and_fails_the_check(run, tmp_path):
    (tmp_path / "book.txt").write_text(f"{IAST}\n\n{POPULAR}\n", encoding="utf-8")
    summary = scan(run, "--file", tmp_path / "book.txt")["summary"]
    assert (summary["n"], summary["valid"], summary["unmarked_length"], summary["no_metre"]) == (1, 1, 1, 0)
    shown = run("scan-metre", "--file", tmp_path / "book.txt", "--check", status=1).stdout
    assert shown.startswith("No verdict on 1 verse (4): the vowels' lengths are not marked.")


def test_two_piped_lines_are_one_such_verse(run):
    assert scan(run, stdin=POPULAR)["summary"]["unmarked_length"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "अग्निमीळे पुरोहितं यज्ञस्य देवमृत्विजम् होतारं रत्नधातमम्",
        "agnim īḷe purohitaṃ yajñasya devam ṛtvijam | hotāraṃ ratnadhātamam ||",
        "agníḥ pū́rvebhir ṛ́ṣibhir ī́ḍyo nū́tanair utá | sá devā́m̐ éhá vakṣati ||",
    ],
)
def test_a_gayatri_is_named(text):
    found = saslm.scan_metre(text)
    assert (found.metre, found.valid, found.complete) == ("gayatri", True, True)
    assert (
        saslm.grade([{"task": "metre-name", "input": text, "prediction": "Gāyatrī"}]).items[0]["outcome"]
        == "correct"
    )
    assert saslm.grade([{"task": "composition", "prediction": text}]).items[0]["outcome"] == "wrong"


def test_a_broken_sloka_is_not_saved_as_vedic():
    broken = "nityaṃ vahati vāhinī mandaṃ calati mārutaḥ | dūre vasati tāpasaḥ rātrau lasati candramāḥ ||"
    assert saslm.scan_metre(broken, vedic=True).valid
    assert not saslm.scan_metre(broken).valid


@pytest.mark.parametrize(
    "line", ["āḳhir is dard kī davā kyā hai", "aa;xir is dard kii davaa kyaa hai", "आख़िर इस दर्द की दवा क्या है"]
)
def test_transcribed_urdu_is_named(run, line):
    [entry] = scan(run, line)["items"]
    assert (entry["metre"], entry["valid"]) == ("khafif musaddas makhbun mahzuf", True)


def test_everyday_roman_urdu_gets_no_verdict(run):
    result = scan(run, "akhir is dard ki dawa kya hai", "--language", "urdu")
    assert (result["items"][0]["reason"], result["summary"]["n"]) == ("unmarked length", 0)
    assert result["summary"]["unmarked_length"] == 1


def test_no_item_is_built_from_such_a_verse(run, tmp_path):
    verse = "vane vasati dharmajno nityam vrajati parvatam\njale charati matsyo yam sukham pibati nirjharam"
    (tmp_path / "book.txt").write_text(verse, encoding="utf-8")
    refused = run("build", "completion", tmp_path / "book.txt", "--out", tmp_path / "items.jsonl", status=2)
    assert "does not mark the vowels' lengths" in refused.output
