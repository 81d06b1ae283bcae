"""A file as people really save it reads like a clean one, or the message names the cause."""

import bz2
import gzip
import json
import lzma

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saslm
from saslm import InputError, InputWarning
from saslm.files.corpus import read_documents
from saslm.files.decode import decode
from saslm.files.fields import renamer
from saslm.files.rows import parse_rows, read_rows
from saslm.files.verses import read_verses
from saslm.items.reader import read_choices

COLUMNS = ("id", "text")
ROWS = [{"id": "a", "text": 'रामः, "वनं"'}, {"id": "b", "text": "x\u2028y"}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = 'id,text\na,"रामः, ""वनं"""\nb,x\u2028y\n'

SAVED = {
    "clean": LINES.encode(),
    "byte-order mark and CRLF": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": LINES.encode("utf-16"),
    "UTF-16, big end first": f"\ufeff{LINES}".encode("utf-16-be"),
    "blank lines and a comment": f"# items\n\n{LINES}\n\n".encode(),
    "Markdown fence": f"```jsonl\n{LINES}```\n".encode(),
    "gzip": gzip.compress(LINES.encode()),
    "bzip2": bz2.compress(LINES.encode()),
    "xz": lzma.compress(LINES.encode()),
    "zstd": pyarrow.compress(LINES.encode(), "zstd", asbytes=True),
    "object with authors": json.dumps({"authors": [{"name": "x"}], "test": ROWS}).encode(),
    "array": json.dumps(ROWS, indent=2).encode(),
    "object": json.dumps({"version": 1, "items": ROWS}, indent=1).encode(),
    "object by id": json.dumps({row["id"]: {"text": row["text"]} for row in ROWS}).encode(),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
    "CSV": CSV.encode(),
    "old Mac line ends": CSV.replace("\n", "\r").encode(),
    "title and empty rows": f"My items,\n,\n{CSV},\n".encode(),
    "semicolons": 'sep=;\nid;text\na;"रामः, ""वनं"""\nb;x\u2028y\n'.encode(),
    "TSV with bare quotes": 'id\ttext\na\tरामः, "वनं"\nb\tx\u2028y\n'.encode("utf-16"),
}
BROKEN = {
    "the file is empty": b" \n",
    "line 2: broken JSON": b'{"id": 1}\n{"id": 2\n{"id": 3}\n',
    "line 2: this row is not a JSON object": b'{"id": 1}\n7\n',
    "line 1: the field 'id' is given twice": b'{"id": 1, "id": 2}\n',
    "line 2: the encoding is not UTF-8": "id,text\na,café\n".encode("cp1252"),
    "line 3: 3 cells under a header of 2": b"id,text\na,b\nc,d,e\n",
    "line 2: broken CSV": b'id,text\na,"open\nb,c\n',
    "two columns are named 'id'": b"id,id\n1,2\n",
    "line 3: broken JSON .this '}' closes nothing": b'{\n"id": 1\n}}\n{\n"id": 2\n}\n',
    "line 4: broken JSON .this ']' closes nothing": b'{\n"id": 1\n}\n]\n{\n"id": 2\n}\n',
    "2 lists of rows .'shots', 'test'": json.dumps({"shots": ROWS, "test": ROWS}).encode(),
    "line 2: a quote opens here and closes on line 4": b'id,text\n1,"one\n2,two\n3,three"\n',
    "line 1: the encoding is not UTF-8": "دل ناداں کا درد ".encode("cp1256"),
    "Excel workbook": b"PK\x03\x04\x14\x00",
    "binary file": bytes(range(256)),
    "the file is damaged": gzip.compress(LINES.encode())[:-12],
    "nested more than 64 levels": b'{"id": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, form):
    (tmp_path / "rows").write_bytes(SAVED[form])
    assert [row.fields for row in read_rows(tmp_path / "rows", columns=COLUMNS)] == ROWS


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_file_gets_its_cause(tmp_path, message):
    (tmp_path / "rows").write_bytes(BROKEN[message])
    with pytest.raises(InputError, match=f"rows.*{message}"):
        read_rows(tmp_path / "rows", columns=COLUMNS)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "rows").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_rows(tmp_path / "rows")


@given(st.sampled_from(list(SAVED.values())), st.integers(0, 120), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_gives_rows_or_a_message(data, start, lost, gained):
    try:
        text = decode(data[:start] + gained + data[start + lost :], "rows")
        assert all(isinstance(row.fields, dict) for row in parse_rows(text, "rows", columns=COLUMNS))
    except InputError as error:
        assert str(error).startswith("rows")


def test_two_fields_that_could_be_the_answer_are_not_guessed_between():
    spellings = {"answer": ("gold", "label")}
    with pytest.raises(InputError, match="--field answer=gold"):
        renamer(spellings)({"gold": "a", "label": "b"})
    assert renamer(spellings, {"answer": "label"})({"gold": "a", "label": "b"}) == {
        "gold": "a",
        "answer": "b",
    }


def test_documents_are_named_alike_wherever_the_corpus_lies(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "book" / "1.md").write_text("one")
    (tmp_path / "rows.jsonl").write_text('{"text": "two"}\n{"id": "x", "content": "three"}\n')
    (tmp_path / ".hidden.txt").write_text("four")
    found = {document.id: document.text for document in read_documents([tmp_path, tmp_path / "book"])}
    assert found == {"book/1": "one", "rows:1": "two", "x": "three"}


def test_quotes_in_a_plain_tsv_merge_no_rows():
    rows = parse_rows('id\ttext\na\t"one\nb\ttwo\nc\tthree"\n', "rows.tsv", columns=COLUMNS)
    assert [row.fields["text"] for row in rows] == ['"one', "two", 'three"']


@pytest.mark.parametrize("separator", ",\t")
def test_a_quoted_cell_may_have_several_lines(separator):
    text = 'id;text\na;"one\ntwo, three"\nb;four\n'.replace(";", separator)
    assert [row.fields["text"] for row in parse_rows(text, "rows", columns=COLUMNS)] == [
        "one\ntwo, three",
        "four",
    ]


def test_a_cell_that_spells_a_field_is_not_taken_for_the_header():
    rows = parse_rows("word,sense\ngrantha,book\npatha,text\npada,word\n", "rows.csv", columns=COLUMNS)
    assert [row.fields["word"] for row in rows] == ["grantha", "patha", "pada"]


def test_fields_that_differ_only_in_case_are_not_merged():
    with pytest.raises(InputError, match="'Answer' and 'answer' could each be"):
        renamer({"answer": ()})({"Answer": "a", "answer": "b"})
    assert renamer({"answer": ()}, {"answer": "answer"})({"Answer": "a", "answer": "b"})["answer"] == "b"


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"), max_size=40))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode(f" {text}".encode(), "rows") == f" {text}"


def test_a_folders_files_are_read_or_named(tmp_path):
    (tmp_path / "a.san").write_text("one")
    (tmp_path / "b.htm").write_text("<p>two</p>")
    (tmp_path / "c.txt.xz").write_bytes(lzma.compress(b"three"))
    (tmp_path / "d.docx").write_bytes(b"PK\x03\x04")
    pyarrow.parquet.write_table(pyarrow.table({"text": ["four", None]}), tmp_path / "e.parquet")
    with pytest.warns(InputWarning) as warned:
        found = {document.id: document.text for document in read_documents([tmp_path])}
    assert found == {"a": "one", "b": "two", "c": "three", "e:1": "four"}
    assert "d.docx" in str(warned[0].message)
    assert "null (line 2)" in str(warned[1].message)


@pytest.mark.parametrize(
    "cell",
    [
        '["Agni", "the fire, lit"]',
        "('Agni', 'the fire, lit')",
        "{'Agni', 'the fire, lit'}",
        "['Agni'\n 'the fire, lit']",
        "[np.str_('Agni'), np.str_('the fire, lit')]",
        "array(['Agni', 'the fire, lit'], dtype='<U13')",
        "{'text': array(['Agni', 'the fire, lit'], dtype=object), 'start': array([0, 4], dtype=int32)}",
        'c("Agni", "the fire, lit")',
    ],
)
def test_a_printed_list_is_read_alike_as_options_and_as_answers(cell):
    [item] = read_choices([{"context": "q", "options": cell, "answer": "('Agni',)"}])
    assert (item.options, item.gold) == (("Agni", "the fire, lit"), 0)
    said = ["Agni", "the fire, lit", "the fire"]
    graded = saslm.grade([{"input": "q", "answer": cell, "prediction": reply} for reply in said])
    assert [entry["outcome"] for entry in graded.items] == ["correct", "correct", "wrong"]


def test_a_sheet_may_print_the_parts_of_a_question_or_of_a_reply(tmp_path):
    parts = "[np.str_('ca'), np.str_('eva')]"
    rows = f'task,input,parts,prediction\nsandhi-join,,"{parts}",caiva\nsandhi,caiva,"{parts}","{parts}"\n'
    (path := tmp_path / "said.csv").write_text(rows)
    assert [entry["outcome"] for entry in saslm.grade(path).items] == ["correct", "correct"]


@pytest.mark.parametrize("text", ["Agni, fire", "(Agni, fire)", "('Agni')", "[1, 2]", "[Agni]", "open('a')"])
def test_an_answer_that_is_no_printed_list_of_texts_stays_whole(text):
    assert saslm.grade([{"input": "q", "answer": text, "prediction": "x"}]).items[0]["answer"] == text


def test_the_deepest_row_that_is_read_gives_a_result_that_opens(run, tmp_path):
    def write(depth):
        note = "[" * (depth - 1) + "]" * (depth - 1)
        (path := tmp_path / "a.jsonl").write_text(f'{{"answer": "a", "prediction": "a", "note": {note}}}')
        return path

    run("grade", write(64), "--json", tmp_path / "a.json")
    run("report", tmp_path / "a.json", "--out", tmp_path / "a.html")
    assert "more than 64 levels" in run("grade", write(65), status=2).output


def test_json_holds_no_raw_character_that_a_terminal_obeys(run):
    said = "a\x7f\x85\x9b2J\u2028\u202e\u2067 ज्\u200dञ"
    written = run("grade", "-", "--json", "-", stdin=json.dumps({"answer": "a", "prediction": said})).stdout
    assert json.loads(written)["items"][0]["prediction"] == said
    assert set(written) & set(said[1:]) == set("2J ज्\u200dञ")


def test_a_table_that_pandas_wrote_by_columns():
    columns = {name: {str(at): row[name] for at, row in enumerate(ROWS)} for name in COLUMNS}
    assert [row.fields for row in parse_rows(json.dumps(columns), "a.json", columns=COLUMNS)] == ROWS


@pytest.mark.parametrize(
    ("cells", "texts"),
    [(["NA", "#N/A", "#NAME?", "NAmA"], ["", "", "", "NAmA"]), (['"NA"', "#N/A"], ["NA", ""])],
)
def test_the_marks_of_a_missing_value_are_blank(cells, texts):
    sheet = "id,text\n" + "".join(f"a,{cell}\n" for cell in cells)
    assert [row.fields["text"] for row in parse_rows(sheet, "a.csv", columns=COLUMNS)] == texts


@pytest.mark.parametrize(
    "cell",
    ["[4, 'four']", "['4', None]", "['4', nan]", 'c("4", NA)', 'list("four", "4")', 'list("4")', "4.0"],
)
def test_an_answer_as_a_program_printed_it(tmp_path, cell):
    quoted = cell.replace('"', '""')
    rows = "".join(f'How many Vedas?,"{quoted}",{reply}\n' for reply in ("4", "nan", "40"))
    (path := tmp_path / "a.csv").write_text(f"input,answer,prediction\n{rows}")
    assert [entry["outcome"] for entry in saslm.grade(path).items] == ["correct", "wrong", "wrong"]


def test_a_printed_list_is_not_scored_as_text(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,text\na,\"['one', 'two']\"\n")
    with pytest.raises(InputError, match=r"line 2: its 'text' is .*, not text"):
        list(read_documents([path]))


def test_a_table_that_pandas_wrote_as_a_list_for_each_column():
    columns = {name: [row[name] for row in ROWS] for name in COLUMNS}
    assert [row.fields for row in parse_rows(json.dumps(columns), "a.json", columns=COLUMNS)] == ROWS


@pytest.mark.parametrize("number", ["3", "2.47", "16-18"])
def test_a_column_of_verse_numbers_is_not_the_text(tmp_path, number):
    (path := tmp_path / "a.csv").write_text(f"Chapter,Verse,Shloka\n1,{number},रामः वनं गच्छति\n")
    assert [each.text for each in (*read_documents([path]), *read_verses(path).verses)] == [
        "रामः वनं गच्छति"
    ] * 2
    path.write_text(f"Chapter,Verse,Mula\n1,{number},रामः वनं गच्छति\n")
    with pytest.raises(InputError, match="--field text=NAME"):
        list(read_documents([path]))


def test_a_nested_field_is_offered_and_can_be_named():
    rows = [{"translation": {"en": "Rama", "sn": "रामः"}}]
    with pytest.raises(InputError, match=r"'translation\.en', 'translation\.sn'"):
        read_verses(rows, fields={"text": "translation"})
    assert read_verses(rows, fields={"text": "translation.sn"}).verses[0].text == "रामः"
