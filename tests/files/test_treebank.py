from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saslm import InputError
from saslm.files.treebank import Token, parse_treebank

TEXT = """## chapter: Story, 1
# sent_id = 9
1-2\tdevālayo\t_\t_\t_\t_\t_\t_\t_\t_
1\tdeva\tdeva\tNOUN\t_\tCase=Cpd\t2\tnmod\t_\t_
2\tālayo\tālaya\tNOUN\t_\tCase=Nom|Number=Sing\t0\troot\t_\tUnsandhied=ālayaḥ
2.1\tasti\tas\tAUX\t_\t_\t_\t_\t_\t_

1\t_\tca\tCCONJ\t_\t\t_\t_\t_\tUnsandhied=_
"""


def test_words_tokens_and_documents():
    first, second = parse_treebank(TEXT, "a.conllu", "a")
    assert [(word.form, word.head, word.in_compound) for word in first.words] == [
        ("deva", 2, True),
        ("ālayaḥ", 0, False),
    ]
    assert first.tokens == (Token("devālayo", 1, 2),)
    assert (first.id, second.id, second.document, second.words[0].form) == ("9", "a:2", "Story, 1", "")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("1\tdeva\t", "1 deva ", 4), ("\t2\tnmod", "\t7\tnmod", 4), ("2\tālayo", "3\tālayo", 5)],
)
def test_a_broken_line_is_named(old, new, line):
    with pytest.raises(InputError, match=rf"a\.conllu, line {line}:"):
        parse_treebank(TEXT.replace(old, new), "a.conllu", "a")


@given(st.integers(0, len(TEXT)), st.integers(0, 5), st.text("\t\n#=|-._19²", max_size=3))
def test_damage_gives_sound_sentences_or_a_message(at, cut, added):
    with suppress(InputError):
        for sentence in parse_treebank(TEXT[:at] + added + TEXT[at + cut :], "a", "a"):
            assert all((word.head or 0) <= len(sentence.words) for word in sentence.words)


def test_a_bare_newdoc_starts_a_document():
    word = "1\tsa\tsa\tPRON\t_\t_\t0\troot\t_\t_\n\n"
    text = f"# newdoc id = one\n{word}{word}# newdoc\n{word}{word}#newdoc\n{word}"
    documents = [sentence.document for sentence in parse_treebank(text, "t.conllu", "t")]
    assert [documents.index(document) for document in documents] == [0, 0, 2, 2, 4]
