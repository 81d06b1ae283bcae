import json
from unicodedata import normalize

import pytest

from saslm import InputError, contamination
from saslm.files.corpus import read_documents
from saslm.files.pdf import page_texts, read_chapters
from tests.pdfs import Text, write_pdf

WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def body(page):
    return [f"the {WORDS[line]} line of leaf {WORDS[page]} runs on and" for line in range(7)]


def text_of(pages):
    return "\n".join(line for page in pages for line in body(page))


LAYOUTS = {
    "number in the head": lambda page: [
        f"{page + 40} The Book" if page % 2 else f"On Light {page + 40}",
        *body(page),
    ],
    "number at the foot": lambda page: ["THE BOOK", *body(page), f"- {page + 1} -"],
    "two lines at each end": lambda page: [
        str(page + 9),
        "The Book",
        *body(page),
        "A Press",
        f"Page {page} of 8",
    ],
    "roman numbers": lambda page: [*body(page), ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii"][page]],
    "a new head on each page": lambda page: [f"On {WORDS[page].title()} {page + 3}", *body(page)],
    "no head": body,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_running_heads_and_page_numbers_go_and_the_text_stays(tmp_path, layout):
    (chapter,) = read_chapters(write_pdf(tmp_path / "book.pdf", list(map(LAYOUTS[layout], range(8)))))
    assert chapter.text == text_of(range(8))


def test_bookmarks_make_the_documents(tmp_path):
    pages = [["The Book", *body(page), str(page + 1)] for page in range(6)]
    write_pdf(tmp_path / "vol1.pdf", pages, [("Light", 1), ("Shade", 4)])
    assert {document.id: document.text for document in read_documents([tmp_path])} == {
        "vol1/page-1": text_of([0]),
        "vol1/page-2": text_of([1, 2, 3]),
        "vol1/page-5": text_of([4, 5]),
    }


@pytest.mark.parametrize("heading", ["Chapter {n}", "CHAPTER {roman}", "Chapter {word}: The Way"])
@pytest.mark.parametrize("as_running_head", [False, True])
def test_headings_make_the_chapters_where_there_are_no_bookmarks(tmp_path, heading, as_running_head):
    titles = [heading.format(n=n, roman="I" * n, word=WORDS[n - 1].title()) for n in (1, 2, 3)]
    pages = [["Contents", *titles]]
    for page in range(6):
        head = [titles[page // 2]] if page % 2 == 0 or as_running_head else ["The Book"]
        pages.append([*head, *body(page), str(page + 2)])
    _, *chapters = read_chapters(write_pdf(tmp_path / "book.pdf", pages))
    assert [(c.page, c.text) for c in chapters] == [
        (2 * n + 2, f"{titles[n]}\n{text_of([2 * n, 2 * n + 1])}") for n in range(3)
    ]


def test_a_hyphen_at_a_lines_end_stays_visible(tmp_path):
    (chapter,) = read_chapters(
        write_pdf(tmp_path / "book.pdf", [["a growth of conscious-", "ness in matter"]])
    )
    assert chapter.text == "a growth of conscious-\nness in matter"


def test_a_scan_and_a_broken_file_get_a_message(tmp_path):
    with pytest.raises(InputError, match="OCR"):
        read_chapters(write_pdf(tmp_path / "scan.pdf", [[], []]))
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    with pytest.raises(InputError, match=r"broken\.pdf: this PDF is damaged"):
        read_chapters(tmp_path / "broken.pdf")


@pytest.fixture
def read(tmp_path):
    def only_chapter(*pages):
        (chapter,) = read_chapters(write_pdf(tmp_path / "book.pdf", pages))
        return chapter

    return only_chapter


def typeset(lines, top=700, x=100, **type_of_all):
    return [Text(line, x, top - 12 * number, **type_of_all) for number, line in enumerate(lines)]


@pytest.mark.parametrize(
    ("letters", "accents", "word"),
    [
        ("ahankara is", [("˙", 3, 0.2), ("¯", 5, 0.2)], "ahaṅkāra is"),
        ("saksı and", [("¯", 1, 0.2), (".", 3, -2.5), ("¯", 4, 0.2)], "sākṣī and"),
        ("Siva's jnana.", [("´", 0, 3), ("˜", 8, 0.2), ("¯", 9, 0.2)], "Śiva's jñāna."),
        ("pitrn, then", [(".", 3, -2.5), ("¯", 3, 0.2)], "pitṝn, then"),
    ],
)
def test_an_accent_goes_on_the_letter_that_it_is_printed_over(read, letters, accents, word):
    marks = [Text(accent, 100 + 6 * place, 700 + rise) for accent, place, rise in accents]
    assert (
        read([Text(letters, 100, 700), *marks, Text("the next line", 100, 688)]).text
        == f"{word}\nthe next line"
    )


def test_an_accent_that_stands_over_no_letter_stays(read):
    assert read(typeset(["the sign ¯ marks a `long' vowel"])).text == "the sign ¯ marks a `long' vowel"


@pytest.mark.parametrize("size", [9, 10, 12])
def test_a_sentence_runs_on_over_a_footnote_and_loses_its_number(read, size):
    first = [*typeset(body(0), size=size), Text("some thinkers", 100, 616, size)]
    after = 100 + 13 * 0.6 * size
    first += [Text("8", after, 620, 0.6 * size), Text("have", after + size, 616, size)]
    first += typeset(["8 A note of two lines that", "the editor wrote."], top=590, size=0.75 * size)
    chapter = read(first, typeset(body(1), size=size))
    assert chapter.prose == f"{text_of([0])}\nsome thinkers have\n{text_of([1])}"
    assert "the editor wrote." in chapter.text


@pytest.mark.parametrize(
    "apart",
    [
        typeset(["What does this dream mean? I saw", "a red lotus."], top=600, x=118, size=9),
        typeset(["What does this dream mean? I saw", "a red lotus."], top=600, font="Courier-Oblique"),
        [Text("On Dreams", 100, 595, 14)],
        [Text("On Dreams", 100, 595, font="Courier-Bold")],
        [Text("On Dreams", 200, 595)],
        [Text("*", 100, 595)],
        [Text("12 October 1936", 100, 595)],
        [Text("Autumn 1936", 300, 616, 8)],
    ],
)
def test_what_is_set_apart_leaves_a_break(read, apart):
    page = [*typeset([*body(0), "so it ends."]), *apart, *typeset(body(1), top=565)]
    assert read(page).prose == f"{text_of([0])}\nso it ends.\n\n* * *\n\n{text_of([1])}"


def test_the_answers_are_the_text_even_where_the_questions_are_longer(read):
    page = [*typeset(body(0) + body(1), size=9), *typeset(body(2), top=500)]
    assert read(page).prose == text_of([2])


def test_italics_within_a_paragraph_stay_and_an_indent_begins_the_next(read):
    page = typeset(body(0)) + typeset(["a whole line of foreign words"], top=616, font="Courier-Oblique")
    page += [Text("so it ends.", 100, 604), Text("Then more.", 118, 592)]
    assert read(page).prose == f"{text_of([0])}\na whole line of foreign words\nso it ends.\n\nThen more."


def test_sizes_that_an_ocr_program_guessed_leave_nothing_out(read):
    lines = [line for page in range(8) for line in body(page)]
    page = [Text(line, 100, 800 - 13 * number, 9 + number % 3) for number, line in enumerate(lines)]
    assert read(page).prose == text_of(range(8))


def test_the_editors_pages_are_not_running_text(read):
    pages = [*(typeset(body(page)) for page in range(11)), typeset(["Note on the Texts", *body(11)])]
    assert read(*pages).prose == text_of(range(11))


def test_a_word_that_ends_two_pages_is_no_running_head(read):
    assert read([*body(0), "light."], [*body(1), "light."]).text.count("light.") == 2


def clusters(written, y):
    """Clusters from left to right, each drawn by one glyph that says nothing of its letters."""
    return [
        Text(
            " " if cluster == " " else "abcdefghijklmnopqrstuvwxyz"[at],
            100 + 6 * at,
            y,
            actual=cluster.strip() or None,
        )
        for at, cluster in enumerate(written)
    ]


def test_clusters_are_read_by_their_letters_and_in_their_scripts_direction(read):
    devanagari = clusters(["वि", "द्या", " ", "द", "दा", "ति"], 700)
    urdu = clusters([*"ےہ", " ", *"1857", " ", "ل", "ا", "س", " ", *"ہی"], 688)
    assert read(devanagari + urdu).text == "विद्या ददाति\nیہ سال 1857 ہے"


GHALIB = ["دل ناداں تجھے ہوا کیا ہے", "آخر اس درد کی دوا کیا ہے", "ہم ہیں مشتاق اور وہ بیزار"]
HITOPADESA = "विद्या ददाति विनयं विनयाद्याति पात्रताम्"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (typeset(GHALIB), "reversed"),
        (typeset(["िवद्या ददाित िवनयं िवनयाद्याित पात्रताम्", "िकम् इित"]), "out of order"),
        (typeset(["वि\x04ा ददाति विनयं", "विनया\x04ाति पाǮताम् धमǷ"]), "cannot be trusted"),
        (
            typeset(["वि द्या  ददा ति  वि नयं वि नया द्या ति  पा त्रता म् " + "क" * n for n in range(1, 7)]),
            "spaces",
        ),
        (typeset(["fo|k nnkfr fou;a"], font="KrutiDev010"), "fonts"),
        (typeset(["\ue001\ue002 \ue003\ue004\ue002"]), "fonts"),
    ],
)
@pytest.mark.parametrize("reader", [page_texts, read_chapters])
def test_text_that_is_not_what_the_page_shows_is_refused(tmp_path, reader, page, cause):
    with pytest.raises(InputError, match=cause):
        reader(write_pdf(tmp_path / "book.pdf", [page]))


@pytest.mark.parametrize("actual", ["र्म", None])
def test_a_cluster_whose_mark_claims_its_letters_again_is_refused(read, actual):
    letters = "र्म" if actual else "म"
    base = Text("m" if actual else letters, 112, 700, actual=actual)
    mark = Text("r" if actual else letters, 114, 707, size=3, actual=actual)
    beside = base._replace(x=118)
    assert read([*clusters(["स", "ध"], 700), base, beside]).text == f"सध{letters}{letters}"
    with pytest.raises(InputError, match="twice"):
        read([*clusters(["स", "ध"], 700), base, mark])


@pytest.mark.parametrize("name", ["typst-deva.pdf", "typst-nastaliq.pdf"])
def test_a_typesetters_doubled_letters_are_refused(shared_cases, name):
    with pytest.raises(InputError, match="twice"):
        page_texts(shared_cases / name)


def test_scanned_pages_among_typed_ones_are_marked_as_unread(tmp_path):
    import pypdfium2

    book = pypdfium2.PdfDocument(write_pdf(tmp_path / "typed.pdf", [body(0)]))
    page, picture = book.new_page(595, 842), pypdfium2.PdfImage.new(book)
    picture.set_bitmap(pypdfium2.PdfBitmap.new_native(8, 8, pypdfium2.raw.FPDFBitmap_Gray))
    page.insert_obj(picture)
    page.gen_content()
    book.save(tmp_path / "mixed.pdf")
    assert set(page_texts(tmp_path / "mixed.pdf")[1]) == {"\ufffd"}
    result = contamination([{"text": text_of(range(1, 9))}], tmp_path / "mixed.pdf", threshold=0.95)
    assert not result.summary["complete"]


def test_sound_devanagari_is_not_refused(read):
    assert read(typeset([HITOPADESA])).prose == HITOPADESA


def test_a_verse_in_an_old_font_is_marked_and_the_book_is_read(read):
    chapter = read([*typeset(body(0)), Text("fo|k nnkfr", 100, 616, font="KrutiDev010")])
    assert (chapter.text, chapter.prose) == (f"{text_of([0])}\n{'�' * 4} {'�' * 5}", text_of([0]))


def test_a_browsers_urdu_and_devanagari_come_out_as_written(shared_cases):
    urdu = normalize("NFC", " ".join(" ".join(page_texts(shared_cases / "urdu.pdf")).split()))
    rows = map(json.loads, (shared_cases / "urdu-items.jsonl").read_text(encoding="utf-8").splitlines())
    assert [row for row in rows if normalize("NFC", row["text"]) not in urdu] == []
    assert "यावदेतान्निरीक्षेऽहं योद्धुकामानवस्थितान्" in page_texts(shared_cases / "devanagari.pdf")[0]
