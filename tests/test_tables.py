import csv
import io
import json

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from zorse import ZorseError, tables
from zorse.outputs import formats

CLEAN = 'id,text\n007,"Hello, world"\n008,"two\nlines; more"\n'
ROWS = [{"id": "007", "text": "Hello, world"}, {"id": "008", "text": "two\nlines; more"}]


def rows(tmp_path, content, name="t.csv", encoding=None):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(tables.read(tmp_path / name, encoding).rows())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace('"\n', '"\r\n'),
        'id;text\n007;Hello, world\n008;"two\nlines; more"\n',
        'sep=;\nid;text\n007;Hello, world\n008;"two\nlines; more"\n',
        "Tickets of March\n\n" + CLEAN,
        "Tickets of March,\n,\n" + CLEAN + ",\n\n",
        CLEAN.replace("text\n", "text,,\n").replace('"\n', '",,\n'),
    ],
)
def test_a_csv_as_people_save_it(tmp_path, content):
    assert rows(tmp_path, content) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("note\nHello, world\nGood day, all\nAnd, more\n", "line 2: 2 cells"),
        ('id,text\n1,"never closed\n2,b\n', "line 2: a quotation mark"),
        ("a,a\n1,2\n", "two columns called 'a'"),
        ("text\ncafé\n".encode("cp1252"), "--encoding"),
    ],
)
def test_an_ambiguous_csv_names_the_cause(tmp_path, content, message):
    with pytest.raises(ZorseError, match=message):
        rows(tmp_path, content)


def test_other_formats_and_encodings(tmp_path):
    assert rows(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16") == ROWS
    assert rows(tmp_path, '["a", {"n": 1}]', "t.json") == [{"text": "a"}, {"n": 1}]
    assert rows(tmp_path, '{"n": 12345678901234567890123}\n\n', "t.jsonl") == [
        {"n": 12345678901234567890123}
    ]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Read me").write_row("A1", ["Exported in March"])
        sheet = book.add_worksheet()
        for place, cells in {
            "A1": ["Report"],
            "A3": ["id", "n"],
            "A4": ["007", 7],
            "A6": ["008", 0.5],
        }.items():
            sheet.write_row(place, cells)
    assert list(tables.read(tmp_path / "t.xlsx").rows()) == [
        {"id": "007", "n": 7},
        {"id": "008", "n": 0.5},
    ]


@given(
    st.lists(st.text('ab ,;"\n\té', min_size=1).filter(str.strip), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_any_well_formed_csv_comes_back(tmp_path_factory, texts, separator, numbered):
    expected = [
        ({"id": str(n)} if numbered else {}) | {"text": text} for n, text in enumerate(texts)
    ]
    file = io.StringIO()
    writer = csv.DictWriter(file, expected[0], delimiter=separator if numbered else ",")
    writer.writeheader()
    writer.writerows(expected)
    assert rows(tmp_path_factory.mktemp("csv"), file.getvalue()) == expected


def test_formulas_stay_text_in_a_csv():
    file, cells = io.BytesIO(), ["=1+1", "@me", "-2+3", " +x", "-5", "+1.5e3", "a=b"]
    formats.comma_separated(file, {"=h": {str}}, [[{"=h": cell} for cell in cells]])
    assert file.getvalue().decode().splitlines() == [
        "'=h",
        "'=1+1",
        "'@me",
        "'-2+3",
        "' +x",
        "-5",
        "+1.5e3",
        "a=b",
    ]


cells = (
    st.text('ab,"\r\n é\u2028')
    | st.none()
    | st.floats(0, 1)
    | st.lists(st.text('a",\n'), max_size=2)
)


@given(st.lists(st.tuples(cells, cells), max_size=3))
def test_a_written_csv_reads_back(pairs):
    file = io.BytesIO()
    formats.comma_separated(file, {"a": {}, "b,": {}}, [[{"a": a, "b,": b} for a, b in pairs]])
    header, *found = csv.reader(io.StringIO(file.getvalue().decode(), newline=""), strict=True)
    assert header == ["a", "b,"]
    for row, pair in zip(found, pairs, strict=True):
        for cell, value in zip(row, pair, strict=True):
            plain = value is None or isinstance(value, str)
            assert cell.removeprefix("'") == (value or "") if plain else json.loads(cell) == value
