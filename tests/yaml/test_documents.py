import codecs

import pytest

from webhook.core.errors import InvalidInputError
from webhook.core.yamltext import Document, load_documents, load_value, scan_documents

TEXT = "# comment\na: é\nb: |\n  x\n  y\n---\n---\n# nothing\n--- # more\nc: 1\n...\n"
EXPECTED = [Document({"a": "é", "b": "x\ny\n"}, 2), Document({"c": 1}, 10)]


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.replace("c: 1", "\ufeffc: 1"),
    ],
)
def test_a_file_gives_the_same_documents_however_it_was_saved(data):
    assert load_documents(data) == EXPECTED


@pytest.mark.parametrize("data", [b"", b"\n", b"---", b"# a\n---\n---\n", b"null", codecs.BOM_UTF8])
def test_empty_documents_are_dropped(data):
    assert load_documents(data) == []


def test_a_directive_belongs_to_the_document_after_it():
    assert load_documents("%YAML 1.1\n---\na: 1\n") == [Document({"a": 1}, 3)]


def test_json_that_is_no_yaml_is_read():
    text = '{\n\t"a":\t"\\/ \\ud83d\\ude00 \\ud83d",\n\t"' + "k" * 2000 + '": 1.0\n}'
    assert load_documents(text) == [Document({"a": "/ 😀 \ufffd", "k" * 2000: 1}, 1)]


def test_json_documents_may_follow_each_other():
    documents = load_documents('{"a": 1}{"b": 2}\n\n{"c": 3}\n---\n{d: 4}\n---\n{"e": 5} # end\n...\n')
    assert documents == [({"a": 1}, 1), ({"b": 2}, 1), ({"c": 3}, 3), ({"d": 4}, 5), ({"e": 5}, 7)]


def test_aliases_share_no_containers():
    value = load_value("a: &a {list: [1]}\nb: *a\nc: {<<: *a}")
    value["a"]["list"].append(2)
    assert value["b"] == value["c"] == {"list": [1]}


def test_reading_goes_on_after_a_broken_document():
    first, broken, last = scan_documents("a: 1\n---\nb:\n\tc: 1\n---\nd: 1\n")
    assert (first, last) == (({"a": 1}, 1), ({"d": 1}, 6))
    assert str(broken).startswith("line 4: not valid YAML")


@pytest.mark.parametrize("text", ["x: 0\na: 1\nb: 2\n'a': 3", '{"x": 0,\n"a": 1,\n"b": 2,\n"a": 3}'])
def test_strict_reading_refuses_a_duplicate_key(text):
    assert load_documents(text)[0].value["a"] == 3
    with pytest.raises(InvalidInputError, match=r"^line 4: duplicate key: it is also on line 2$"):
        load_documents(text, strict=True)


def test_strict_reading_lets_a_key_override_a_merged_one():
    assert load_documents("<<: {a: 1}\na: 2", strict=True)[0].value == {"a": 2}
