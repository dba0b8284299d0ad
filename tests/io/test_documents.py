"""Raw documents from every kind of source, and telling the kinds of input apart."""

import pytest

from canon import io
from canon.errors import InputError
from canon.io.files import limits
from canon.io.files.archives import zip_bytes

FILES = {
    "10.txt": "Peña spoke at the café.".encode("cp1252"),
    "2.TXT": "Ada\r\nKell".encode("utf-16"),
    "more/3.md": "\ufeff陈".encode(),
    "photo.png": b"\x89PNG\0\0\0",
    ".DS_Store": b"\0\0\0",
    "__MACOSX/._2.TXT": b"\0\0\0",
}


def test_a_folder_its_zip_and_uploads_agree(tmp_path):
    for name, data in FILES.items():
        io.write_bytes(tmp_path / name, data)
    zipped = io.Upload("texts.zip", zip_bytes({f"texts/{name}": data for name, data in FILES.items()}))
    for source in tmp_path, zipped, [zipped]:
        frame = io.read_input(source).documents
        assert frame.to_numpy().tolist() == [["2", "Ada\r\nKell"], ["10", "Peña spoke at the café."], ["more/3", "陈"]]
        assert frame.attrs["notes"][-1].endswith("photo.png.")


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("a.jsonl", '{"doc_id": 7, "text": "Ada"}\n\n{"doc_id": "007", "text": "Bo"}', ["7", "007"]),
        ("a.json", '[\n {"id": "x", "Text": "Ada"},\n {"id": "y", "Text": "Bo"}\n]', ["x", "y"]),
        ("a.csv", "Date;Body\n2020;Ada\n2021;Bo\n", ["1", "2"]),
    ],
)
def test_tables_of_texts(name, text, ids):
    assert io.read_documents(io.Upload.pasted(text, name)).to_dict("list") == {"doc_id": ids, "text": ["Ada", "Bo"]}


def test_the_text_column_can_be_named():
    source = io.Upload.pasted("n,Story\n1,Ada\n", "a.csv")
    with pytest.raises(InputError, match="Its columns are: n, Story"):
        io.read_documents(source)
    assert io.read_documents(source, column="story")["text"].tolist() == ["Ada"]


def test_repeated_and_blank_ids_are_reported():
    with pytest.raises(InputError) as caught:
        io.read_documents(io.Upload.pasted("doc_id,text\na,x\na,y\n,z\n", "a.csv"))
    assert [problem[:12] for problem in caught.value.problems] == ["a.csv, row 3", "a.csv, row 4"]


@pytest.mark.parametrize("limit", ["MOST_ARCHIVE_BYTES", "MOST_FILES"])
def test_a_zip_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="limit"):
        io.read_documents(io.Upload("a.zip", zip_bytes(FILES)))


def test_a_folder_without_documents(tmp_path):
    with pytest.raises(InputError, match="no documents"):
        io.read_input(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.txt", "Mention\nAda Kell\n", "mentions"),
        ("a.txt", "doc_id\tmention\n1\tAda\n", "mentions"),
        ("a.csv", "Ada Kell\nBo\n", "mentions"),
        ("a.csv", "mention,text\nAda,Ada spoke.\n", "mentions"),
        ("a.jsonl", '{"mention": "Ada"}', "mentions"),
        ("a.txt", "Ada Kell spoke.\nBo did not.\n", "documents"),
        ("a.txt", "She did not care to say it or even to, mention, as he put it, Ada.", "documents"),
        ("a.txt", "[1] Ada Kell spoke.", "documents"),
        ("a.csv", "text\nAda spoke.\n", "documents"),
        ("a.jsonl", '{"text": "Ada spoke.", "label": ["news"]}', "documents"),
        ("a.jsonl", '{"text": "Ada spoke.", "entities": []}', "documents"),
        ("a.jsonl", '{"text": "Ada spoke.", "entities": [{"start": 0, "end": 3, "label": "PER"}]}', "spans"),
        ("a.txt", "Ada B-PER\nspoke O\n", "spans"),
        ("a.tsv", "Ada\tB-PER\nspoke\tO\n", "spans"),
    ],
)
def test_kinds_of_input(name, text, kind):
    given = io.read_input(io.Upload.pasted(text, name))
    assert (given.kind, given.source, given.encoding) == (kind, name, "utf-8")
    assert (given.mentions is None, given.documents is None) == (kind == "documents", kind == "mentions")


def test_a_table_of_neither_kind_lists_its_columns():
    with pytest.raises(InputError, match="Its columns are: what, when"):
        io.read_input(io.Upload.pasted("what,when\nAda,2020\n", "a.csv"))
