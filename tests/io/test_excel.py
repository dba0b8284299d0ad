"""Workbooks are read as their authors saw them, and the user's table comes back as it came."""

import datetime
import io as streams

import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart

from canon import io
from canon.errors import InputError


def test_a_merged_cell_belongs_to_each_of_its_rows(workbook):
    def merge(book):
        book.active.merge_cells("A1:B1")
        book.active.merge_cells("B3:B4")

    book = workbook(merge, One=[["Households"], ["Name", "Street"], ["Ivo Brandt", "Mill Lane"], ["Petra Holm"]])
    assert io.read_mentions(book)["Street"].tolist() == ["Mill Lane", "Mill Lane"]


def test_a_formula_without_a_value_is_named(workbook):
    with pytest.raises(InputError, match="row 3: Name holds a formula"):
        io.read_mentions(workbook(One=[["Name"], ["Ivo Brandt"], ["=C1&D1"]]))
    frame = io.read_mentions(workbook(One=[["Name", "Sum"], ["Ivo Brandt", "=1+2"]]))
    assert frame["Sum"].tolist() == ["=1+2"] and "no stored value" in frame.attrs["notes"][0]


def test_a_chart_sheet_is_passed_over(workbook):
    book = workbook(lambda book: book.create_chartsheet("Plot", 0).add_chart(BarChart()), One=[["Name"], ["Ivo"]])
    assert io.read_mentions(book)["mention"].tolist() == ["Ivo"]


def test_zeros_that_a_format_shows_are_kept(workbook):
    def pad(book):
        book.active["B402"].number_format = "00000"
        book.active["C402"].number_format = r"000\-00"

    frame = io.read_mentions(workbook(pad, One=[["Name", "Zip", "Code"], *[["Ivo", 2134, 42]] * 401]))
    assert frame[["Zip", "Code"]].to_numpy()[-2:].tolist() == [["2134", "42"], ["02134", "000-42"]]


def test_a_web_page_saved_as_a_workbook():
    page = """<html><body><table><tr><th>Name<th>Town<tr><td>Ivo O&#39;Dea<td rowspan=2>York
              <tr><td><b>Petra</b>&nbsp;Holm</table>"""
    frame = io.read_input(io.Upload.pasted(page, "report.xls")).mentions
    assert frame[["mention", "Town"]].to_numpy().tolist() == [["Ivo O'Dea", "York"], ["Petra Holm", "York"]]


def exported(source, what, format, entities=("e1", "e1", "e2")):
    mentions = io.read_mentions(source)
    linked = mentions.assign(entity=list(entities), probability=0.75)
    table = linked.groupby("entity", as_index=False).agg(
        display_name=("mention", "last"), mention_count=("mention", "size")
    )
    return io.export_bytes(
        what, format, table=table, mentions=linked, cells=pd.DataFrame(), layout=mentions.attrs["layout"]
    )


def cells(data):
    return list(openpyxl.load_workbook(streams.BytesIO(data)).active.iter_rows())


def test_a_workbook_comes_back_with_its_headings_numbers_and_dates(workbook):
    def style(book):
        for row in book.active.iter_rows(min_row=2):
            row[3].number_format, row[4].number_format, row[5].number_format = "00000", "#,##0.00", "dd/mm/yyyy"
        book.active["H2"].data_type = "s"

    day = datetime.datetime(2024, 3, 9)
    rows = [
        ["Doc ID", "Surname", "First name", "Zip", "Sum", "Paid", "Note", "Note", "type"],
        ["12", "Brandt", "I.", 2134, -1.5, day, "x", "=2+2", "Raffle"],
        ["13", "Brandt", "Ivo", 2134, "n/a", None, None, None, "Pledge"],
        ["14", "Holm", "Petra", 60614, 1200, day, "007", "1e5", "Pledge"],
    ]
    back = cells(exported(workbook(style, One=rows), "mentions", "xlsx"))
    assert [[cell.value for cell in row[:-3]] for row in back] == rows
    assert [cell.value for cell in (*back[0][-3:], *back[1][-3:])] == [
        "entity",
        "display_name",
        "probability",
        "e1",
        "Ivo Brandt",
        0.75,
    ]
    assert [cell.number_format for cell in back[1][3:6]] == ["00000", "#,##0.00", "dd/mm/yyyy"]
    assert back[1][7].data_type == "s"


CSV = """Member;Sum;Zip;Paid;Note
I. Brandt;-1,50;01067;2024-03-09;-2+3
Ivo Brandt;20,00;;2024-04-01;
Petra Holm;3,25;10115;;
"""


def test_a_csv_comes_back_as_it_came():
    source = io.Upload.pasted(CSV, "a.csv")
    assert exported(source, "mentions", "csv").decode("utf-8-sig").splitlines()[:2] == [
        "Member;Sum;Zip;Paid;Note;entity;display_name;probability",
        """I. Brandt;"-1,50";01067;2024-03-09;'-2+3;e1;Ivo Brandt;"0,75\"""",
    ]
    first = cells(exported(source, "mentions", "xlsx"))[1]
    assert [cell.value for cell in first[1:4]] == [-1.5, "01067", datetime.datetime(2024, 3, 9)]


def test_merged_records_fill_gaps_and_list_what_varies():
    merged = io.read_table(io.Upload("a.jsonl", exported(io.Upload.pasted(CSV, "a.csv"), "merged", "jsonl")))
    assert merged[["Member", "Sum", "Zip", "entity", "mention_count"]].to_numpy().tolist() == [
        ["Ivo Brandt", "-1,50; 20,00", "01067", "e1", "2"],
        ["Petra Holm", "3,25", "10115", "e2", "1"],
    ]


def test_a_merged_record_takes_the_commonest_value():
    source = io.Upload.pasted("Name,Town\nIvo,Yrok\n" + "Ivo,York\n" * 4, "a.csv")
    assert exported(source, "merged", "csv", ["e1"] * 5).decode().splitlines()[1] == "Ivo,York,e1,Ivo,5"
