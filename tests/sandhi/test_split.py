import json
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from saslm import InputError, read_lexicon
from saslm.sandhi.alignment import align
from saslm.sandhi.costs import Costs
from saslm.sandhi.cuts import Gap, Line
from saslm.sandhi.join import check, check_slp1, join, join_slp1
from saslm.sandhi.junction import named_words
from saslm.sandhi.lexicon import Lexicon
from saslm.sandhi.rules import all_rules
from saslm.sandhi.spelling import sound_key
from saslm.sandhi.split import split, split_slp1

ONSETS = ["", "", "", *"kgcjwqtdnpbmyrlvSzshCD", "st", "sT", "Sr", "kz", "hm", "pr"]
SYLLABLES = st.tuples(st.sampled_from(ONSETS), st.sampled_from("aaaAiIuUfeEoO")).map("".join)
ENDS = st.tuples(st.sampled_from("ktdnmrvs"), st.sampled_from("aaaAAiIuUfeEoO")).map("".join)
FINALS = st.sampled_from(["", "", "", "H", "H", "m", "n", "t", "d", "k", "w", "p", "s", "r", "N", "c"])
WORDS = st.tuples(SYLLABLES, ENDS, FINALS).map("".join) | st.sampled_from(
    sorted(word for word in named_words() if len(word) > 2)
)
COUNTS = {"rAmaH": 50, "vanam": 30, "gacCati": 20, "iti": 90, "ca": 200, "vidyA": 9, "vidya": 1, "arTI": 3}


def found_again(words, form, lexicon=None):
    wanted = [sound_key(word) for word in words]
    splits = split_slp1(form, lexicon, parts=len(words), top=50_000)
    return any([sound_key(part) for part in found.parts] == wanted for found in splits)


@settings(max_examples=250)
@given(WORDS, WORDS)
@example("duhitaH", "vana")
@example("janman", "fta")
def test_what_join_gives_check_accepts_and_split_finds(first, second):
    for form in join_slp1([first, second], rare=True):
        assert check_slp1(form.text, [first, second])
        assert found_again([first, second], form.text)


@settings(max_examples=25)
@given(st.lists(WORDS, min_size=3, max_size=3))
def test_the_same_for_three_words(words):
    for form in join_slp1(words)[:3]:
        assert check_slp1(form.text, words)
        assert found_again(words, form.text)


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.key)
def test_split_undoes_each_rule(rule):
    parts, joined = rule.example.split("=")
    assert found_again(parts.split("+"), joined)


@settings(max_examples=60)
@given(st.lists(WORDS, min_size=2, max_size=4))
def test_every_split_rejoins(words):
    text = join_slp1(words)[0].text.replace(" ", "")
    splits = [*split_slp1(text), *split_slp1(text, Lexicon(dict.fromkeys(words, 1)))]
    assert splits
    assert all(check_slp1(text, found.parts) for found in splits)


@pytest.mark.parametrize(
    "text",
    ["rAmovanaMgacCatIti", "vidyArTIcarAmaSca", "devadattogacCati", "na tu patitasya", "iti ca rAmo 'pi"],
)
@pytest.mark.parametrize("parts", [None, 2, 3])
def test_a_shorter_list_is_the_start_of_a_longer_one(text, parts):
    lexicon = Lexicon(COUNTS | {"na": 70, "nat": 900, "tu": 60, "tup": 900})
    longer = split_slp1(text, lexicon, parts=parts, top=300)
    assert longer
    assert all(split_slp1(text, lexicon, parts=parts, top=top) == longer[:top] for top in (1, 2, 5))
    assert [found.nats for found in longer] == pytest.approx(sorted(found.nats for found in longer))


@pytest.mark.parametrize("text", ["rAmovanaMgacCatIti", "vidyArTIca", "cetirAmaH"])
def test_no_split_into_known_words_is_cheaper_than_the_first(text):
    lexicon, line = Lexicon(COUNTS), Line(text)
    costs, cuts = Costs(lexicon, line), line.cuts(every_pause=True)

    def nats_of(found):
        words = [costs.word(word, lexicon.nats[word]) for word in found.parts]
        total = words[0].nats
        for first, junction, second in zip(words, found.junctions, words[1:], strict=False):
            own = [cut for cut in cuts if cut.undoing[:3] == junction[:3]]
            total += min(cut.nats + costs.step(first, cut, junction, second) for cut in own)
        return total

    everything = [found for parts in (3, 4) for found in split_slp1(text, parts=parts, top=50_000)]
    best = min((found for found in everything if set(found.parts) <= set(COUNTS)), key=nats_of)
    first = split_slp1(text, lexicon)[0]
    assert (first.parts, first.nats) == (best.parts, pytest.approx(nats_of(best)))


def annotated(tmp_path, lines, name="annotated.jsonl"):
    rows = [json.dumps({"text": text, "words": words}) for text, words in lines]
    (tmp_path / name).write_text("\n".join(rows), "utf-8")
    return tmp_path / name


# The two words before gatā are as common as each other, and each has its own neighbour.
PAIRS = [("bālā gatāḥ", "bālāḥ gatāḥ"), ("bālā gatā", "bālā gatā"), ("rājaputro gataḥ", "rāja putraḥ gataḥ")]


def test_word_pairs_decide_what_counts_cannot(tmp_path):
    lexicon = read_lexicon(annotated(tmp_path, PAIRS * 5))
    assert split("bālā gatāḥ", lexicon)[0].parts == ["bālāḥ", "gatāḥ"]
    assert split("bālā gatā", lexicon)[0].parts == ["bālā", "gatā"]


def test_a_treebank_teaches_the_same(tmp_path):
    blocks = [
        "\n".join(
            [f"# text = {text}"]
            + [f"{n}\t{word}\t_\tNOUN" + "\t_" * 6 for n, word in enumerate(words.split(), 1)]
        )
        for text, words in PAIRS * 5
    ]
    (tmp_path / "a.conllu").write_text("\n\n".join(blocks), "utf-8")
    assert read_lexicon(tmp_path / "a.conllu").digest == read_lexicon(annotated(tmp_path, PAIRS * 5)).digest


def test_the_text_corrects_an_annotation_that_has_another_form():
    aligned = list(align("SfRu me rAjaputro 'yaM rAjan", ["SfRu", "mama", "rAja", "putraH", "ayam", "rAjY"]))
    assert [each.word for each in aligned] == ["SfRu", "me", "rAja", "putraH", "ayam", "rAjan"]
    assert [each.gap for each in aligned[:5]] == [
        Gap.SPACED,
        Gap.SPACED,
        Gap.UNSPACED,
        Gap.MERGED,
        Gap.SPACED,
    ]


def test_what_was_learned_is_cached_by_the_files_bytes(tmp_path, monkeypatch):
    monkeypatch.setenv("SASLM_CACHE", str(tmp_path / "cache"))
    path, steps = annotated(tmp_path, PAIRS * 1100), []

    def read():
        steps.clear()
        lexicon = read_lexicon(path, progress=lambda done, total: steps.append(done))
        return split("bālā gatāḥ rājaputraḥ", lexicon), lexicon.digest, bool(steps)

    *first, was_learned = read()
    assert was_learned
    assert read() == (*first, False)
    (cached,) = (tmp_path / "cache").rglob("*.zip")
    cached.write_bytes(cached.read_bytes()[:-40])
    assert read() == (*first, True)
    annotated(tmp_path, PAIRS[:2] * 10)
    assert read()[1] != first[1]


def test_a_pluta_vowel_ends_a_word():
    assert split("vidyā3 iti", Lexicon(COUNTS))[0].parts == ["vidyā", "iti"]


def test_counts_decide():
    assert split("विद्यार्थी", Lexicon(COUNTS))[0].parts == ["विद्या", "अर्थी"]
    assert split("विद्यार्थी", Lexicon(COUNTS | {"vidya": 900}))[0].parts == ["विद्य", "अर्थी"]


def test_an_unknown_word_is_tolerated_and_marked():
    best = split("devadattaśca gacchatīti", Lexicon(COUNTS))[0]
    assert (best.parts, best.unknown) == (["devadattaḥ", "ca", "gacchati", "iti"], [0])


def test_a_danda_or_unmade_sandhi_is_a_pause():
    best = split("rāmaḥ vanaṃ gacchati | iti", Lexicon(COUNTS))[0]
    assert best.parts == ["rāmaḥ", "vanam", "gacchati", "iti"]
    assert [junction is None for junction in best.junctions] == [True, False, True]


def test_a_long_line():
    words = ["rAmaH", "vanam", "gacCati", "iti", "ca"] * 80
    assert split_slp1(join_slp1(words)[0].text, Lexicon(COUNTS))[0].parts == words


def test_too_many_parts_are_given_up_at_once():
    assert split_slp1("rAmogacCati" * 5, parts=40) == []
    assert split_slp1("ta" * 12, parts=12, top=1)[0].parts == ["ta"] * 12


def test_no_word_begins_with_anusvara():
    assert not [found for found in split("kiṃtu") if found.parts[1].startswith("ṃ")]


@settings(max_examples=120)
@given(st.text("aāiouḥṃmtcr' |+.कि्ंऽ1\n", max_size=12), st.sampled_from([None, 1, 2, 5]))
def test_any_text_gives_an_answer_or_a_message(text, parts):
    with suppress(InputError):
        assert all(all(found.parts) for found in split(text, Lexicon(COUNTS), parts=parts))
    with suppress(InputError):
        assert all(all(found.parts) for found in split(text, parts=parts, top=20))
    with suppress(InputError):
        forms = join(text.split(" "))
        assert forms
        check(text, text.split(" "))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "form_iast\tcount\nvidyā\t1200\narthī\t3\n"),
        ("a.csv", 'word,count\r\nvidyā,"1,200"\r\narthī,3\r\n'),
        ("a.csv", "My words;;\nrank;word;freq\n1;विद्या;1200\n2;अर्थी;3\n"),
        ("a.txt", "   1200 vidyA\n      3 arTI\n"),
        ("a.tsv", "vidyā\t1200\tNOUN\narthī\t3\tADJ\n"),
        ("a.csv", '1,vidyā,NOUN,"1,200"\n2,arthī,ADJ,3\n'),
        ("a.txt", "vidyā NOUN 1200\narthī ADJ 3\n"),
        ("a.tsv", "vidyā\t1.200E+03\narthī\t3E+00\n"),
        ("a.json", json.dumps({"vidyā": "1200", "arthī": "3"})),
        ("a.json", json.dumps([["vidyā", 1200], ["arthī", 3]])),
        ("a.jsonl", json.dumps({"text": "vidyā " * 1200 + "arthī " * 3, "words": 1203})),
        ("a.json", json.dumps({"vidyā": 1200, "arthī": 3})),
        ("a.jsonl", '{"word": "vidyā", "count": 1200}\n{"word": "arthī", "count": 3}\n'),
        ("a.jsonl", json.dumps({"text": "vidyā " * 1200 + "arthī, arthī arthī."})),
        ("a.txt", "# a corpus\n" + "विद्या " * 1200 + "अर्थी। अर्थी अर्थी ॥१॥"),
    ],
)
def test_each_kind_of_lexicon_reads_alike(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    lexicon = read_lexicon(tmp_path / name, likely_scheme="slp1")
    assert lexicon.nats == pytest.approx(Lexicon({"vidyA": 1200, "arTI": 3}).nats)


def test_a_corpus_teaches_the_forms_before_a_pause(tmp_path):
    (tmp_path / "a.txt").write_text("rāmo 'pi vanaṃ gacchati sītā ca tatra gacchati", "utf-8")
    assert split("rāmaścāpi", read_lexicon(tmp_path / "a.txt"))[0].parts == ["rāmaḥ", "ca", "api"]


@pytest.mark.parametrize("text", ["", "12\n13\n", "rāma;7;90\nsītā;3;20\n", "word,count\nrāma,many\n"])
def test_a_useless_lexicon_is_refused(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=r"a\.csv"):
        read_lexicon(tmp_path / "a.csv")


def test_unreadable_entries_are_counted(tmp_path):
    lines = [
        "word\tcount",
        *(f"{consonant}āma\t1\u00a0200" for consonant in "kgtdnrsyvl"),
        "quick\t3",
        "sītā\tmany",
    ]
    (tmp_path / "a.tsv").write_text("\n".join(lines), "utf-8")
    lexicon = read_lexicon(tmp_path / "a.tsv")
    assert (lexicon.size, lexicon.unread) == (10, 2)


def test_a_final_s_that_becomes_a_stop_makes_no_later_n_retroflex():
    assert "zaqvaRa" not in [form.text for form in join_slp1(["zaz", "vana"], rare=True)]
