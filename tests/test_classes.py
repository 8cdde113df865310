import pytest
from hypothesis import given
from hypothesis import strategies as st

import zorse
from zorse.classes import Class, checked, files
from zorse.classes.wording import spoken, wordings


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("AddToPlaylist", "add to playlist"),
        ("card_arrival", "card arrival"),
        ("CARD_ARRIVAL", "card arrival"),
        ("Cat", "cat"),
        ("IT support", "IT support"),
        ("ATMSupport", "ATM support"),
        ("iPhone", "iphone"),
        ("nuts, bolts", "nuts, bolts"),
        ("{x}", "{x}"),
        ("请求退款", "请求退款"),
        ("___", "___"),
    ],
)
def test_names_as_people_type_them(typed, said):
    assert spoken(typed) == said


@given(st.text(min_size=1).filter(str.strip))
def test_any_name_is_kept_and_can_be_put_in_a_sentence(name):
    (only,) = checked([name])
    assert only.name == name
    assert wordings([only])[0].hypothesis("{y} is {}.") == f"{{y}} is {spoken(name)}."


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        ([], "no classes"),
        (None, "no classes"),
        (["a", "a"], "'a' is given twice"),
        (["Card_Arrival", "card arrival"], "twice, once as 'Card_Arrival'"),
        (["a", " "], "not blank"),
        (["a", 7], "not 7"),
        (["a" * 2001], "2,000 characters"),
    ],
)
def test_bad_classes_are_explained(classes, message):
    with pytest.raises(zorse.ZorseError, match=message):
        zorse.TextClassifier(classes).predict(["text"])


def test_a_code_gives_way_to_its_description():
    names = [
        w.name for w in wordings([Class(n, "described") for n in ("P1", "species 7", "Boeing 747")])
    ]
    assert names == [None, None, "boeing 747"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "\ufeffnuts, bolts\r\n\r\n cat \r\n", [Class("nuts, bolts"), Class("cat")]),
        ("a.yaml", "- no\n- 007\n", [Class("no"), Class("007")]),
        (
            "a.YML",
            "P1: urgent\nP2:\nP3: [a, b]\n",
            [Class("P1", "urgent"), Class("P2"), Class("P3", ["a", "b"])],
        ),
        (
            "a.yaml",
            "P1:\n  Description: urgent\n  examples: [help]\n",
            [Class("P1", "urgent", ["help"])],
        ),
        ("a.yaml", "- name: P1\n  descriptions: [urgent]\n", [Class("P1", "urgent")]),
        ("a.csv", "Name;Description\nP1;urgent, very\n", [Class("P1", "urgent, very")]),
        ("a.csv", "class;stripes\nzebra;0,95\n", [Class("zebra", attributes={"stripes": 0.95})]),
    ],
)
def test_class_files(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert files.read(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", "a: x\na: y\n", "'a' is given twice"),
        ("a.yaml", "a:\n  exampels: [x]\n", "'exampels'"),
        ("a.yaml", "a: [x\n", "a.yaml"),
        ("a.csv", "cat\ndog\n", "needs the header"),
        ("a.csv", "cat,1,0\ndog,0,1\n", "needs a header"),
        ("a.csv", "class,legs\ncat,many\n", "'legs' of class 'cat'"),
        ("a.csv", "class,legs\ncat,4\nTotal,4\n", "'Total', which is no class"),
        ("a.csv", "class;legs\ncat;1,000\n", "not a plain number"),
    ],
)
def test_bad_class_files_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(zorse.ZorseError, match=message):
        files.read(tmp_path / name)
