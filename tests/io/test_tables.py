"""Tables as people save them give the clean file's result, and what is written reads back."""

import io as streams
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import canon
from canon import io
from canon.errors import InputError
from canon.io.files import limits
from canon.io.tables import delimited

CLEAN = "doc_id,mention,type\n007,Renée Ault,PER\nNA,Mr. Peña,PER\nNULL,Niamh O’Varra,\n"
ROWS = [["007", "Renée Ault", "PER"], ["NA", "Mr. Peña", "PER"], ["NULL", "Niamh O’Varra", ""]]
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "header spelling": CLEAN.replace("doc_id,mention,type", "Doc ID,MENTION ,Type"),
    "title": "Names found in March\n\n" + CLEAN,
    "padded title": "Mention,,\n,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "short last row": CLEAN.removesuffix(",\n"),
    "repeated header": CLEAN + "doc_id,mention,type\n",
    "code fence": f"```csv\n{CLEAN}```\n",
}
quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
cells = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8) | st.sampled_from(
    ["NA", "nan", "None", "007", "1e5", "=1+1", '"', "a,b", "a\r\nb", " x ", "_x000D_", "#N/A", "\t"]
)


def upload(text, name="names.csv", encoding="utf-8"):
    return io.Upload(name, text.encode(encoding))


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_as_saved_gives_the_clean_result(saved):
    frame = io.read_mentions(upload(SAVED[saved]))
    assert list(frame.columns) == ["doc_id", "mention", "type"]
    assert frame.to_numpy().tolist() == ROWS
    assert all(dtype == "str" for dtype in frame.dtypes)


@pytest.mark.parametrize("saved", [name for name in SAVED if name != "padded title"])
def test_seeds_need_no_known_column_to_find_their_header(saved):
    assert io.read_seeds(upload(SAVED[saved])).to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "first,last,title,suffix\nAda\nBo\nIvo\n",
        ",first,last,title,suffix\n0,Ada,,,\n1,Bo,,,\n2,Ivo,,,\n",
        "Saved on,1 May,,\nfirst,last,title,suffix\n Ada ,,,\nBo,,,\nIvo,,,\n",
    ],
    ids=["short rows", "row numbers", "title of two cells"],
)
def test_sparse_seeds(text):
    blank = dict.fromkeys(["last", "title", "suffix"], [""] * 3)
    assert io.read_seeds(upload(text)).to_dict("list") == {"first": ["Ada", "Bo", "Ivo"], **blank}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_western_encodings(encoding):
    assert io.read_mentions(upload(CLEAN, encoding=encoding)).to_numpy().tolist() == ROWS


@pytest.mark.parametrize("encoding", ["gb18030", "big5", "utf-16"])
def test_chinese_encodings(encoding):
    text, read_as = io.decode("這家醫院很大".encode(encoding))
    assert (text, read_as[:4]) == ("這家醫院很大", encoding[:4])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("euc_kr", ["정하늘", "한서연", "윤도현", "강민준"]),
        ("cp1250", ["Małgorzata Dąbrowska", "Zdeněk Růžička", "Łukasz Więcek"]),
        ("cp1254", ["Gülşen Doğan", "Barış Kılıç", "İlker Aydoğdu"]),
        ("mac_roman", ["Günther Schäfer", "Jörg Köhler", "Jürgen Weiß"]),
        ("gb18030", ["欧阳文", "陈静", "王建国"]),
    ],
)
def test_another_encoding_is_named_with_a_name_as_read(encoding, names):
    frame = io.read_mentions(upload("\n".join(["mention", *names]), encoding=encoding))
    assert frame["mention"].tolist() == names
    assert f"read as {frame.attrs['encoding']}, which gives “{names[0]}”, “{names[1]}”" in frame.attrs["notes"][0]


def test_a_named_encoding_is_used_and_reported():
    frame = io.read_mentions(upload("mention\nДарья\n", encoding="cp1251"), encoding="windows-1251")
    assert (frame["mention"].tolist(), frame.attrs["encoding"]) == (["Дарья"], "cp1251")


def test_utf8_with_a_foreign_byte_is_not_garbled_in_silence():
    source = io.Upload("a.csv", CLEAN.encode() + "1,Peña,PER\n".encode("cp1252"))
    assert "“RenÃ©e Ault”" in io.read_mentions(source).attrs["notes"][0]
    with pytest.raises(InputError, match="line 5"):
        io.read_mentions(source, encoding="utf-8")


def test_the_index_holds_row_numbers_and_skipped_rows_are_noted():
    frame = io.read_mentions(upload("Title\n\nmention,type\nAda,PER\n\nBo,PER\n"))
    assert frame.index.tolist() == [4, 6]
    assert frame.attrs["source"] == "names.csv"
    assert "row 1" in frame.attrs["notes"][0]


@pytest.mark.parametrize("header", ["", "Name\n", "mention\n"])
def test_a_plain_list_keeps_every_name(header):
    names = ["Ada Kell", "Halloran, Petra", '"Big Al" Dunmore', "Bo", "Ivo Brandt"]
    assert io.read_mentions(io.Upload.pasted(header + "\n".join(names)))["mention"].tolist() == names


def test_another_column_can_hold_the_mentions():
    frame = io.read_mentions(upload("Speaker,mention\nAda,1\n"), column="speaker")
    assert frame.to_dict("list") == {"Speaker": ["Ada"], "input_mention": ["1"], "mention": ["Ada"]}


def test_tab_separated_text_may_hold_bare_quotes():
    frame = io.read_mentions(upload('mention\tright\nAda\t"I will\nBo\tnot," he said\n'))
    assert frame["right"].tolist() == ['"I will', 'not," he said']


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "mention,type\nAda,PER\nKell, Ada,PER\n", "a.csv, row 3: 3 cells"),
        ("a.csv", 'mention,type\nAda,"PER\nBo,PER\n', "a.csv, row 2: a cell opens with a double quote"),
        ("a.csv", "mention,mention\nAda,Bo\n", "more than one column"),
        ("a.csv", "Mention,MENTION\nAda,Bo\n", "could both be"),
        ("a.csv", "\n\n", "is empty"),
        ("a.csv", "mention\n" + "x" * 1001, "row 2: the mention has 1,001 characters"),
        ("a.jsonl", '{"mention": "Ada"}\n{"mention": \n', "line 2: not valid JSON"),
        ("a.jsonl", '{"mention": "Ada"}\n[1]\n', "line 2"),
        ("a.jsonl", '{"mention": "Ada \\ud83d"}\n', "half of a character"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.parquet", "mention\nAda\n", "cannot be read as Parquet"),
        ("a.xlsx", "PK\x03\x04 cut short", "damaged"),
        ("a.pdf", "%PDF-1.7", "a table is needed"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_name_their_place(name, text, message):
    with pytest.raises(InputError, match=message):
        io.read_mentions(upload(text, name))


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        io.read_table(tmp_path / "none.csv")
    with pytest.raises(InputError, match="is a folder"):
        io.read_table(tmp_path)


@pytest.mark.parametrize(
    ("limit", "format"),
    [
        ("MOST_FILE_BYTES", "csv"),
        ("MOST_COLUMNS", "csv"),
        ("MOST_CELLS", "jsonl"),
        ("MOST_ARCHIVE_BYTES", "xlsx"),
        ("MOST_ARCHIVE_BYTES", "parquet"),
    ],
)
def test_limits(monkeypatch, limit, format):
    data = io.table_bytes(io.read_table(upload(CLEAN)), format)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="the limit is"):
        io.read_table(io.Upload(f"a.{format}", data))


def test_repeated_parquet_values_count_at_their_full_size(monkeypatch):
    data = io.table_bytes(pd.DataFrame({"text": ["x" * 10_000] * 500}), "parquet")
    monkeypatch.setattr(limits, "MOST_ARCHIVE_BYTES", 1_000_000)
    with pytest.raises(InputError, match="expands to 5 MB"):
        io.read_table(io.Upload("a.parquet", data))


def test_excel_cells_become_the_text_that_was_seen(workbook):
    book = workbook(Notes=[["Read me"]], Data=[["A title"], [], ["Mention", "doc id"], ["007", 7], ["NA", 1.5]])
    frame = io.read_mentions(book)
    assert frame.to_dict("index") == {4: {"mention": "007", "doc_id": "7"}, 5: {"mention": "NA", "doc_id": "1.5"}}
    assert "not Notes" in frame.attrs["notes"][-1]
    assert list(io.read_table(book, sheet="Notes").columns) == ["Read me"]


@pytest.mark.parametrize("format", io.TABLE_FORMATS)
@quick
@given(rows=st.lists(st.tuples(cells, cells), max_size=5))
def test_text_reads_back_unchanged(format, rows):
    frame = pd.DataFrame([(f"m{at}", *row) for at, row in enumerate(rows)], columns=["mention", "a", "b"], dtype="str")
    if frame.empty and format == "jsonl":
        return
    back = io.read_mentions(io.Upload(f"a.{format}", io.table_bytes(frame, format)))
    assert back.to_dict("list") == frame.to_dict("list")


@quick
@given(
    body=st.text('ab,,;"\n\n\r\t é', max_size=40),
    header=st.sampled_from(["mention,a", "mention\ta", "mention", "Title\n\nmention;a", "\ufeffmention,a,"]),
)
def test_large_and_small_files_are_read_alike(body, header):
    def outcome():
        try:
            return io.read_table(source, expected=["mention"]).to_dict("index")
        except InputError as error:
            return error.problems

    source = upload(f"{header}\n{body}")
    small = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "HEAD_BYTES", len(header.encode()) + 1)
        assert outcome() == small


def test_a_stray_quote_in_a_large_file_swallows_no_rows():
    rows = "Ada Kell,PER\n" * 30_000
    assert len(io.read_mentions(upload(f"mention,type\n{rows}"))) == 30_000
    with pytest.raises(InputError, match="row 30002"):
        io.read_mentions(upload(f'mention,type\n{rows}Bo,"PER\nIvo,PER\n'))


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt", "a.zip", "a.conll", "a.xlsx", "a.parquet"])
@quick
@given(data=st.binary(max_size=30) | st.text('{}[]":,\n\t 01OB-mention', max_size=30).map(str.encode))
def test_any_bytes_are_read_or_refused_with_a_message(name, data):
    try:
        assert io.read_input(io.Upload(name, data)).kind in ("mentions", "spans", "documents")
    except InputError as error:
        assert name in str(error)


def test_spreadsheet_exports_hold_no_formulas():
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "x;=1"]
    frame = pd.DataFrame({"=name": texts, "number": -1.5})
    lines = io.table_bytes(frame, "csv", for_spreadsheet=True).decode().splitlines()
    assert lines == ["\ufeff'=name,number", *(f"'{text},-1.5" for text in texts[:-1]), '"x;=1",-1.5']
    sheet = openpyxl.load_workbook(streams.BytesIO(io.table_bytes(frame, "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=name", *texts]]


def test_numbers_and_missing_values_are_written_plainly():
    frame = pd.DataFrame({"n": [1, 2], "p": [0.25, float("nan")], "mixed": ["a", 3], "none": None})
    assert io.table_bytes(frame) == b"n,p,mixed,none\n1,0.25,a,\n2,,3,\n"
    assert io.table_bytes(frame, "jsonl").splitlines()[1] == b'{"n": 2, "p": null, "mixed": "3", "none": null}'


def test_text_too_long_for_excel_is_refused_not_cut():
    with pytest.raises(InputError, match="32,767"):
        io.table_bytes(pd.DataFrame({"text": ["x" * 40_000]}), "xlsx")


def test_a_small_csv_loads_no_heavy_library():
    code = (
        "import sys; from canon import io; assert 'pandas' not in sys.modules;"
        "io.table_bytes(io.read_input(io.Upload('a.csv', b'mention\\nAda')).mentions);"
        "print([name for name in ('openpyxl', 'scipy', 'python_calamine', 'numba') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_half_of_a_character_in_a_frame_is_named():
    frame = pd.DataFrame({"mention": pd.Series(["Ivo", "Bo \ud83d"], dtype=object)})
    for use in canon.infer, io.table_bytes:
        with pytest.raises(InputError, match="column mention holds half of a character, in 'Bo"):
            use(frame)


def test_each_of_several_sheets_may_end_in_a_row_of_totals(workbook):
    spring, autumn = [["Oxley", 12], ["Tarn", 3], ["Total", 15]], [["Pike", 4], ["Tarn", 1], ["Total", 5]]
    frame = io.read_mentions(workbook(Spring=[["Firm", "Paid"], *spring], Autumn=[["Firm", "Paid"], *autumn]))
    assert frame["mention"].tolist() == ["Oxley", "Tarn", "", "Pike", "Tarn", ""]
