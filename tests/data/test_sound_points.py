"""The level of sounds: each pair is judged by a rule or a checker other than the one that drew it."""

import math
import re

import pytest

import saslm
from saslm.baselines import copying
from saslm.tasks.grammar.pairs import crossed_rows
from saslm.tasks.grammar.sanskrit.lexicon import table
from saslm.tasks.grammar.sanskrit.sentences import in_devanagari, write
from saslm.tasks.grammar.sanskrit.sound_frames import phrases
from saslm.tasks.grammar.sanskrit.sound_points import PHENOMENA
from saslm.text.schemes import to_slp1


@pytest.fixture(scope="module")
def rows():
    return crossed_rows("sounds", PHENOMENA, 80, in_devanagari)


def point(rows, name):
    found = [row for row in rows if row["family"].startswith(name)]
    assert found
    return found


def pairs(rows):
    return zip(rows[::2], rows[1::2], strict=True)


def sides(row):
    """What stands before the gap and after it, in SLP1, with the right option."""
    after = to_slp1(row["answer"], "devanagari")
    whole = to_slp1(row["context"] + row["delimiter"] + row["answer"], "devanagari")
    return whole.removesuffix(after).rstrip(), after


def test_every_point_is_of_the_level_of_sounds(rows):
    assert {row["level"] for row in rows} == {"sounds"}


def test_retroflex_n_follows_the_rule_as_a_pattern(rows):
    for row in point(rows, "retroflex n"):
        stem = sides(row)[0].split()[-1]
        turns = re.search("[rfFz][aAiIuUfFeEoOhyvkKgGNpPbBmM]*$", stem)
        assert row["answer"].startswith("ण" if turns else "न"), row["id"]
        assert ("stands between" in row["reason"]) == (not turns and row["kind"] == "blocked"), row["id"]


def test_retroflex_s_follows_the_sound_that_its_reason_names(rows):
    for row in point(rows, "retroflex s"):
        before = sides(row)[0][-1]
        assert row["answer"].startswith("ष" if before in "iIuUfeEoOkr" else "स"), row["id"]
        assert to_slp1(re.search(r"after (\w+)", row["reason"])[1], "iast") == before, row["id"]


@pytest.mark.parametrize(
    ("endings", "sutras"),
    [
        (("Y", "n"), ("8.4.40", "8.4.40")),
        (("Ms", "n"), ("8.3.7", "8.3.7")),
        (("Ms", "Y"), ("8.3.7", "8.4.40")),
        (("d", "t"), ("8.2.39", "8.4.55")),
        (("M", "m"), ("8.3.23", "8.3.23")),
        (("aS", "as"), ("8.4.40", "8.4.40")),
        (("aH", "o"), ("8.3.3[67]", "6.1.114")),
    ],
)
def test_a_sandhi_item_cites_the_sutra_that_tells_its_options_apart(rows, endings, sutras):
    found = [
        pair
        for pair in pairs(point(rows, "consonant sandhi") + point(rows, "visarga sandhi"))
        if all(sides(row)[0].endswith(ending) for row, ending in zip(pair, endings, strict=True))
    ]
    assert found
    for pair in found:
        for row, sutra in zip(pair, sutras, strict=True):
            assert re.fullmatch(rf"{sutra} \D+", row["sutra"]), row["id"]


def test_no_word_is_given_a_vowel_that_makes_another_word(rows):
    for first, second in pairs(point(rows, "vowel sandhi")):
        if any(row["sutra"].startswith("6.1.78") for row in (first, second)):
            assert not any(re.search("(तत्र|यत्र|वत्र|धुन|कद)$", row["context"]) for row in (first, second))
        if any(option.startswith("ेऽ") for option in first["options"]):
            assert any(row["context"].endswith("ेष") for row in (first, second)), first["id"]


def test_the_scanner_passes_each_right_verse_and_fails_each_wrong_one(rows):
    for row in point(rows, "metre"):
        for option in row["options"]:
            scan = saslm.scan_metre(row["context"] + row["delimiter"] + option, metre="anustubh")
            assert scan.valid == (option == row["answer"]), row["id"]


def test_a_verse_is_in_two_lines_and_the_word_before_its_gap_decides_nothing(rows):
    for first, second in pairs(point(rows, "metre")):
        one, other = (to_slp1(row["context"], "devanagari") for row in (first, second))
        assert one.split("\n")[0] == other.split("\n")[0] and one.count("\n") == 1
        assert one[-3:] == other[-3:], first["id"]


def test_every_line_of_the_table_scans():
    lines = {
        part: [phrases(row["words"])[0] for row in table("verse") if row["part"] == part]
        for part in ("first line", "third pada")
    }
    for words in [*lines["first line"], *lines["third pada"]]:
        assert saslm.scan_metre(write(words), metre="anustubh", scheme="slp1").valid, words


@pytest.mark.parametrize("name", [phenomenon.name for phenomenon in PHENOMENA])
def test_copying_from_the_context_is_near_chance_on_each_point(rows, name):
    def margin(row):
        first, second = copying.logprobs(row["context"], [row["delimiter"] + form for form in row["options"]])
        return first - second

    own = [row for row in rows if row["family"] == name]
    scores = [1 / (1 + math.exp(margin(second) - margin(first))) for first, second in pairs(own)]
    assert sum(scores) / len(scores) == pytest.approx(0.5, abs=0.06)
