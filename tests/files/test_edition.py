"""Editions are read by their markup. The verses are from the Hitopadesa."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import saslm
from saslm import InputError
from saslm.files.corpus import read_documents
from saslm.files.edition import parse_edition
from tests.user import result_of

FIRST, SECOND = "vidyā dadāti vinayaṃ vinayād yāti pātratām |", "pātratvād dhanam āpnoti ||"
VERSE = (FIRST, SECOND)


def tei(body):
    header = "<teiHeader><fileDesc><p>Typed in 1999</p></fileDesc></teiHeader>"
    return f'<?xml version="1.0"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}\n<text><body>{body}</body></text></TEI>'


def passages(text, name="book"):
    return [(each.kind, each.id, each.lines) for each in parse_edition(text, name).passages]


@pytest.mark.parametrize(
    "body",
    [
        f'<lg xml:id="H.6"><l>{FIRST}</l><l>{SECOND}</l></lg><note><lg><l>vidyā-dadāti</l></lg></note>',
        f"<lg><l>{FIRST}</l>\n<l>{SECOND} H.6 ||</l></lg>",
        f"<lg><l>{FIRST}</l><l>{SECOND[:-2]}</l> || H.6 ||</lg>",
        f'<div n="H"><head>Preface</head><lg n="6"><label>6</label><l>{FIRST}</l><l>{SECOND}</l></lg></div>',
        f"<l>{FIRST}</l><l>{SECOND}H.6||</l>",
        f'<lg n="H.6"><lg type="halfverse"><l>{FIRST}</l></lg><app><lem>vidyā</lem></app>'
        f"<lg><l>{SECOND}</l></lg></lg>",
        f'<lg n="H.6"><l>{FIRST}<note>so <hi>A</hi></note></l>'
        "<l><app>\n<lem>pātra</lem>\n<rdg>mātra</rdg>\n</app>"
        'tvād dha\n <lb n="2" break="no"/>nam '
        "<choice><sic>apnoti</sic> <corr>āpnoti</corr></choice><del>ca</del> "
        '<g type="ddanda"/></l></lg>',
        f'<div type="edition"><lg n="H.6"><l>{FIRST}</l><l>{SECOND}</l></lg></div>'
        '<div type="translation"><p>Learning gives modesty.</p></div>'
        '<div type="commentary"><p>Note</p></div>',
        f'<div xml:lang="sa"><p xml:lang="en">Typed from the print.</p><lg n="H.6"><l>{FIRST}</l>'
        "<l><app><rdg>pātra</rdg><rdg>mātra</rdg></app>tvād dhanam āpnoti ||</l></lg></div>",
    ],
    ids=range(9),
)
def test_a_verse_group_is_one_passage_with_its_number(body):
    assert passages(tei(body)) == [("verse", "H.6", VERSE)]


def test_prose_speakers_and_quoted_verses_keep_their_order():
    group = f'<lg met="anuṣṭubh"><l>{FIRST}</l><l>{SECOND}</l></lg>'
    body = f"<sp><speaker>rājā</speaker>\n<p>uktaṃ ca <quote><lg>{group}{group}</lg></quote> iti</p></sp>"
    edition = parse_edition(tei(body), "book")
    assert [(each.kind, each.lines[0], each.line) for each in edition.passages] == [
        ("prose", "rājā", 3),
        ("prose", "uktaṃ ca", 4),
        ("verse", FIRST, 4),
        ("verse", FIRST, 4),
        ("prose", "iti", 4),
    ]
    assert (edition.passages[2].metre, edition.left_out) == ("anuṣṭubh", {"headers": 1})


def test_only_the_files_own_entities_are_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("elsewhere")
    book = "<!DOCTYPE TEI [<!ENTITY word {}>]>\n<TEI><p>&word;</p></TEI>"
    assert passages(book.format('"iti"')) == [("prose", None, ("iti",))]
    with pytest.raises(InputError, match="book, line 2: broken XML"):
        passages(book.format(f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"'))


def test_a_page_gives_its_text_alone():
    page = (
        "<!DOCTYPE html><html><head><title>A book</title><script>var x</script></head>\n<body><nav>Home</nav>"
        f"<h1>Preface</h1><p>atha <b>ka</b>th&#257;\nmukham</p>\n"
        f'<p>{FIRST}<sup class="reference">[1]</sup><br>\n'
        f"{SECOND} ६ ||</p><pre>{FIRST}\n{SECOND}7||</pre></body></html><p>iti</p>"
    )
    assert passages(page) == [
        ("prose", None, ("atha kathā mukham",)),
        ("verse", "६", VERSE),
        ("verse", "7", VERSE),
        ("prose", None, ("iti",)),
    ]
    assert [each.line for each in parse_edition(page, "book").passages] == [2, 4, 5, 6]


PRINTED = f"{FIRST}<br>{SECOND} 6 ||"
ESSAY = "The verse says that learning makes for modesty (a v.l. has joy), and that modesty makes for worth."


@pytest.mark.parametrize(
    "body",
    [
        f'<div class="entry note"><p>{PRINTED}</p></div><p class="note">{ESSAY}</p><h2>Next</h2>',
        f"<h2>|| atha mitralābho nāma prathamaḥ saṃgrahaḥ ||</h2><h3>{PRINTED}</h3>",
        f"<header>A site</header><aside><h1>Today</h1>{PRINTED}</aside>",
        f"<div>Log in</div><div><main><p>{PRINTED}</p></main><p>{ESSAY}</p></div>",
        f'<pre itemprop="text">{FIRST} var vinayāt\n{SECOND} 6 || var āpnote</pre><pre>% Title : x</pre>',
        f"A book<br>Input by A. N. Other<hr>THIS <a>GRETIL</a> TEXT FILE IS FOR REFERENCE PURPOSES ONLY!"
        f"<table><tr><td>long a<td>ā</table><hr>{PRINTED}",
        f"<h2>Header</h2><p>This file is an html transformation of <a>x.xml</a></p><p>{ESSAY}</p><hr>"
        f'<p>{FIRST}<br>{SECOND}\n<span class="ref">6</span></p><span class="note">{PRINTED}</span>',
    ],
    ids=range(7),
)
def test_a_page_is_read_by_what_its_parts_hold(body):
    assert passages(f"<html><body>{body}</body></html>") == [("verse", "6", VERSE)]


@pytest.mark.parametrize(
    "frame", ['<div id="app">{}</div>', '<div class="note">{}</div>', "<aside>{}</aside>"]
)
def test_a_wrapper_round_a_page_of_prose_is_no_note(frame):
    page = "<html><p>Home</p>" + frame.format(f'<p>{ESSAY}</p><p class="note">1. So A.</p><p>{ESSAY}</p>')
    assert parse_edition(page, "page").text == f"Home\n\n{ESSAY}\n\n{ESSAY}"


@pytest.mark.parametrize(
    "document",
    [
        "<document>\n<meta><title>T</title><city>C</city></meta>\n<body><heading>H</heading>\n"
        '<p>one <annotation lang="en">tw</annotation>o<note>N</note></p>\n'
        "<verse>\nthree\nfour\n</verse></body></document>",
        "<wiki><page><ns>0</ns><user>U</user><text>one two\n\nthree\nfour</text></page></wiki>",
        "<book><Title>T</Title><p>one <title>two</title></p><verse>\n <line>three</line>\n"
        " <line>four</line>\n</verse></book>",
        "<poems><poem><poet>P</poet><matn>one two</matn></poem><poem><matn>three\nfour</matn></poem></poems>",
    ],
    ids=range(4),
)
@pytest.mark.parametrize("name", ["book.xml", "-"])
def test_other_xml_gives_its_body(document, name):
    assert parse_edition(document, name).text == "one two\n\nthree\nfour"


def test_xml_that_does_not_say_where_its_text_is_is_refused():
    with pytest.raises(InputError, match="may hold its text: kavi, padya"):
        parse_edition("<grantha><kavi>Bhāsa</kavi><padya>one two</padya></grantha>", "book.xml")


def test_gretils_plain_text_loses_its_header(tmp_path):
    header = "A book\n\n# Header\n\nThis file is a plain text transformation of x.xml\nLicence\n# Text"
    (tmp_path / "book.txt").write_text(f"{header}\n\n{FIRST}\n", "utf-8")
    assert [each.text.strip() for each in read_documents([tmp_path])] == [FIRST]


def test_unclosed_tags_lose_no_text():
    assert passages("<font>a<br>" * 400 + "<p>iti", "book.htm")[-1] == ("prose", None, ("iti",))


ITX = r"""% Text title : a verse
\documentstyle[11pt,multicol,itrans]{article}
#include=ijag.inc
\def\engtitle#1{\hrule\medskip\centerline{\LARGE #1}}
\begin{document}
\engtitle{.. A verse ..}##
\itxtitle{.. shlokaH ..}##\endtitles ##
\section{prathamaH}
vidyA\' dadAti vinaya{\m+} ## so ## |\footnote{so {\it A}}
pra{}uga\-shastram || 6|| % checked
##
Typed by a volunteer
\end{document}
"""


def test_itrans_control_marks_are_obeyed():
    edition = parse_edition(ITX, "-")
    assert passages(ITX) == [("verse", "6", ("vidyA dadAti vinayaM |", "pra_uga-shastram ||"))]
    assert (edition.scheme, edition.passages[0].line, edition.left_out["English passages"]) == (
        "itrans",
        9,
        2,
    )


@pytest.mark.parametrize(
    "text",
    [
        "rAmaH | ##a note## vanam ||",
        "Title ##rAmaH | vanam ||## end",
        "#indian rAmaH | vanam ||#endindian end",
    ],
)
def test_an_excerpt_in_itrans_keeps_its_sanskrit(text):
    assert parse_edition(text, "part.itx").text == "rAmaH | vanam ||"


@pytest.mark.parametrize(
    "lines",
    [
        "rAmo vanam | ## var ## gR^iham\ngachChati || 2||",
        "rAmo vanam ##var## gR^iham |\ngachChati || 2|| ## v.l. ## yAti cha",
        "rAmo vanam |\n  ## Variation ## sItA gR^iham |\ngachChati (## var ## yAti) || 2||",
    ],
)
def test_an_itrans_variant_is_left_out(lines):
    assert passages(f"{lines}\n", "hymn.itx") == [("verse", "2", ("rAmo vanam |", "gachChati ||"))]


@pytest.mark.parametrize(
    ("name", "frame", "piece"),
    [
        ("a.itx", "{}", "\\section["),
        ("a.itx", "{}", "a | ## var ## (var "),
        ("a.html", "<p>{}", " <b> a </b> "),
        ("a.xml", "<TEI><body>{}</body></TEI>", "<div type='a'/>"),
        ("a.xml", "<TEI><choice>{}</choice></TEI>", "<sic/>"),
    ],
)
def test_time_is_linear(name, frame, piece):
    start = time.process_time()
    parse_edition(frame.format(piece * 30_000), name)
    assert time.process_time() - start < 2


def test_plain_text_is_no_edition():
    assert parse_edition("<s> rāmaḥ </s>", "book.txt") is None


def test_a_corpus_may_be_an_edition(tmp_path):
    (tmp_path / "book.xml").write_text(
        tei(f"<p>atha</p><lg><l>{FIRST}</l><l>{SECOND} 6 ||</l></lg>"), "utf-16"
    )
    assert [(each.id, each.text) for each in read_documents([tmp_path])] == [
        ("book", f"atha\n\n{FIRST}\n{SECOND}")
    ]


TAGS = st.sampled_from(["lg", "l", "p", "div", "seg", "sp", "quote", "ab", "speaker", "br", "td", "pre"])
TREES = st.recursive(
    st.just(" ka "),
    lambda inner: st.builds("<{0}>{1}</{0}>".format, TAGS, st.lists(inner, max_size=3).map("".join)),
)


@given(TREES, st.sampled_from(["<TEI>{}</TEI>", "<html>{}</html>", '<?xml version="1.0"?><book>{}</book>']))
def test_no_word_of_the_text_is_lost_or_repeated(tree, frame):
    assert parse_edition(frame.format(tree), "book").text.split() == ["ka"] * tree.count("ka ")


@pytest.mark.parametrize(
    ("book", "verses"), [("saundaryalahari", 103), ("hitopadesa", 710), ("gitagovinda", 246)]
)
def test_gretil_gives_one_passage_for_each_verse_group(shared_data, book, verses):
    path = shared_data / "metre" / "books" / f"{book}.xml"
    assert [kind for kind, _, _ in passages(path.read_text("utf-8"))].count("verse") == verses


HALVES = (FIRST[:-2], "pātratvād dhanam āpnoti dhanād dharmaṃ tataḥ sukham")


@pytest.mark.parametrize("layout", ["{tag}\t{text}", "{tag} {text}\n", "{text}  Hit_{tag} [=X_{tag}]"])
@pytest.mark.parametrize(("name", "end"), [("book.txt", "\n"), ("book.htm", "<BR>\n")])
def test_a_tag_on_each_line_makes_the_verses_and_is_no_part_of_them(layout, name, end):
    lines = [
        ("01,000.005", "rājovāca"),
        *zip(("01,000.005a", "01,000.005c"), HALVES, strict=True),
        ("01,000.005d*0012_01", HALVES[1]),
        *zip(("01,000.006a", "01,000.006c"), HALVES, strict=True),
        ("01,000.007A", "asti pāṭaliputraṃ nāma nagaram"),
    ]
    text = end.join(layout.format(tag=tag, text=text) for tag, text in lines)
    text = f"% A comment{end}{text}{end}iti samāptam"
    assert passages(text, name) == [
        ("verse", "01,000.005", ("rājovāca", *HALVES)),
        ("verse", "01,000.005*0012", HALVES[1:]),
        ("verse", "01,000.006", HALVES),
        ("prose", "01,000.007", ("asti pāṭaliputraṃ nāma nagaram",)),
        ("prose", None, ("iti samāptam",)),
    ]
    assert parse_edition(text, name).left_out == {"notes": 1}


@pytest.mark.parametrize("parts", [("/1", "/3"), ("-1", "-2")])
def test_a_tag_may_name_the_work_and_number_the_pada(parts):
    text = "".join(
        f"Hit_0.{n}{part} {half}\n" for n in (5, 6) for part, half in zip(parts, HALVES, strict=True)
    )
    assert passages(text) == [("verse", f"Hit_0.{n}", HALVES) for n in (5, 6)]


@pytest.mark.parametrize(
    "text",
    [
        "1.1.1a one\n1.1.1c two\n1.1.2a three\n1.1.2c four\n" + "Other text.\n" * 4,
        "10.001 a line, as 3a is\n" * 9,
    ],
)
def test_some_numbered_lines_make_no_edition(text):
    assert parse_edition(text, "notes.txt") is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.xml",
            tei(
                f"<lg><l>{FIRST}<index><term>Learning</term></index></l><l>{SECOND}<gloss>so</gloss></l></lg>"
            ),
        ),
        ("a.xml", tei(f'<lg><l>{FIRST}</l><l>{SECOND}</l></lg><lg type="translation"><l>Learning</l></lg>')),
        (
            "a.xml",
            tei(f'<sp><lg part="I"><l>{FIRST}</l></lg></sp><sp><lg part="F"><l>{SECOND}</l></lg></sp>'),
        ),
        (
            "a.xml",
            tei(
                f'<lg part="I"><l part="I">{FIRST[:5]}</l></lg><lg part="M"><l part="F">{FIRST[6:]}</l></lg>'
                f'<lg part="F"><l>{SECOND}</l></lg>'
            ),
        ),
        ("a.html", f'<p>{FIRST}<sup><a href="#a">a</a></sup><br>{SECOND}<a href="#b"><sup>2</sup></a>'),
        ("a.html", f'<p><del>mā </del><ins>{FIRST}</ins><span style="display: none">tip</span><br>{SECOND}'),
        ("a.itx", f"{FIRST} ## or ## mAtratAm\n{SECOND} ## pAThabheda ## apnoti"),
    ],
)
def test_what_an_editor_adds_or_divides_leaves_the_verse_as_it_is(name, text):
    assert passages(text, name) == [("verse", None, VERSE)]


def test_halves_that_are_each_a_group_make_one_verse(tmp_path):
    (path := tmp_path / "a.xml").write_text(
        tei(f"<lg><l>{HALVES[0]} |</l></lg><lg><l>{HALVES[1]} ||</l></lg>" * 2)
    )
    assert [(each["valid"], each["complete"]) for each in result_of("scan-metre", "--file", path).items] == [
        (True, True)
    ] * 2


def test_dots_for_lost_syllables_end_no_verse(tmp_path):
    whole = f"{HALVES[0]} /\n{HALVES[1]} // 1 //\n"
    (path := tmp_path / "a.txt").write_text(whole.replace("dadāti", ".. .. ..") + whole)
    summary = result_of("scan-metre", "--file", path).summary
    assert [summary[name] for name in ("n", "valid", "damaged", "prose")] == [1, 1, 1, 0]


MISRAS = ("دل ناداں تجھے ہوا کیا ہے", "آخر اس درد کی دوا کیا ہے")  # Ghalib


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.html", "<table><tr><td>{}</td><td></td><td>{}</td></tr></table>"),
        ("a.xml", tei("<lg><l>{}<caesura/>{}</l></lg>")),
        ("a.xml", tei('<lg><l><seg type="hemistich">{}</seg> <seg type="hemistich">{}</seg></l></lg>')),
    ],
)
def test_a_couplet_of_urdu_on_one_row_is_two_lines(name, layout):
    assert parse_edition(layout.format(*MISRAS), name).text == "\n".join(MISRAS)


def test_a_couplet_with_lost_letters_is_counted_apart(tmp_path):
    couplet = "<lg><l>{}</l><l>{}</l></lg>".format(*MISRAS)
    (path := tmp_path / "a.xml").write_text(tei(couplet + couplet.replace("تجھے", "<gap/>")))
    summary = result_of("scan-metre", "--file", path).summary
    assert [summary[name] for name in ("n", "valid", "damaged", "unmarked_length")] == [1, 1, 1, 0]


def test_misras_that_are_each_a_paragraph_are_one_poem(tmp_path):
    (path := tmp_path / "a.html").write_text("".join(f"<p>{line}</p>" for line in MISRAS * 2))
    (poem,) = result_of("scan-metre", "--file", path).items
    assert (len(poem["padas"]), poem["valid"]) == (4, True)


@pytest.mark.parametrize("layout", ["**{} |\n{} ||1-6||**", "{} &\n% {} || 1-1-6", "{}(1) |\n{} ||"])
def test_a_printers_marks_reach_no_item(tmp_path, layout):
    (path := tmp_path / "a.txt").write_text(layout.format(*HALVES))
    (row,) = saslm.build_items("completion", path).rows
    assert f"{row['input']} {row['answer']}".replace("|", "").split() == " ".join(HALVES).split()
