"""Excel workbooks: read through calamine (also .xls and .ods), written through openpyxl."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from canon.errors import InputError
from canon.io import frames, limits
from canon.io.archives import open_zip
from canon.io.headers import filled, likely_header, named_header
from canon.io.sources import Source, name_of, open_source, read_bytes

MOST_ROWS = 1_048_575
MOST_CELL_CHARACTERS = 32_767
# What XML cannot hold, what readers would trim, and what would be taken for the format's own _x0000_ escape.
UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})|^[ \t\n](?=\\s*$)|(?<=\\s)[ \t\n]\\Z")
# The fill of a cell whose probability is below each bound.
DOUBT_FILLS = ((0.5, "F8CBAD"), (0.9, "FFF2CC"))


def read_excel(source: Source, expected: Collection[str], sheet: str | None = None) -> pd.DataFrame:
    """Read the named sheet, or else the first with an expected column, or else the first with a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    name = name_of(source)
    if read_bytes(source, 2) == b"PK":
        with open_zip(source):
            pass  # refuses a workbook that expands past the limit
    heads, sheets = {}, {}
    try:
        with open_source(source) as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in workbook.sheet_names:
            raise InputError(f"{name} has no sheet called {sheet!r}. It has: {', '.join(workbook.sheet_names)}.")
        visible = [meta.name for meta in workbook.sheets_metadata if meta.visible == SheetVisibleEnum.Visible]
        for title in visible if sheet is None else [sheet]:
            sheets[title] = workbook.get_sheet_by_name(title, load_merged_cells=False)
            last_row, last_column = sheets[title].end or (0, 0)
            frames.check_size(name, last_column + 1, last_row + 1)
            if any(map(filled, head := _rows(sheets[title], limits.MOST_TITLE_ROWS + 1))):
                heads[title] = head
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV.") from None
    if not heads:
        return frames.describe(pd.DataFrame(), name, None)
    named = {title: named_header(head, expected) for title, head in heads.items()}
    title = max(heads, key=lambda t: (named[t] is not None, max(map(filled, heads[t])) > 1))
    at = named[title] if named[title] is not None else likely_header(heads[title])
    assert at is not None
    rows = _rows(sheets[title], None)
    notes = frames.title_notes(name, rows[:at])
    if others := [other for other in heads if other != title]:
        notes.append(f"{name}: read the sheet {title}, and not {', '.join(others)}.")
    frame = frames.frame_from_rows(name, rows[at], rows[at + 1 :], range(at + 2, len(rows) + 1))
    frame.attrs["header_row"] = at + 1
    return frames.describe(frame, name, None, notes)


def _rows(sheet: Any, most: int | None) -> list[list[str]]:
    from python_calamine import CellError

    rows = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    return [[cell.value if isinstance(cell, CellError) else frames.cell_text(cell) for cell in row] for row in rows]


def write_excel(
    sheets: Mapping[str, pa.Table],
    file: BinaryIO,
    confidence: Mapping[str, Mapping[str, list[float]]] | None = None,
) -> None:
    """Write one sheet for each table. Text is typed as text, so it never becomes a formula.

    `confidence` gives, by sheet and column, a probability for each row; doubtful cells are shaded.
    """
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter

    for title, table in sheets.items():
        _check_fits(title, table)
    workbook = Workbook(write_only=True)
    fills = [(bound, PatternFill("solid", fgColor=colour)) for bound, colour in DOUBT_FILLS]
    for title, table in sheets.items():
        sheet = workbook.create_sheet(title)

        def cell(value: Any, probability: float = 1.0, percent: bool = False, sheet: Any = sheet) -> Any:
            if value is None or value == "" or (isinstance(value, float) and not math.isfinite(value)):
                return None
            number = isinstance(value, float) or (type(value) is int and abs(value) < 10**15)
            if not number:
                value = UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", frames.cell_text(value))
            plain = number or value[0].isalpha()
            if plain and not percent and not probability < fills[-1][0]:
                return value  # much quicker than a styled cell
            made = WriteOnlyCell(sheet, value)
            if not number:
                made.data_type, made.number_format = "s", "@"
            elif percent:
                made.number_format = "0.0%"
            if fill := next((fill for bound, fill in fills if probability < bound), None):
                made.fill = fill
            return made

        names = table.column_names
        for at, (name, column) in enumerate(zip(names, table.slice(0, 200).columns, strict=True), 1):
            longest = max([len(name) + 2, *(len(frames.cell_text(value)) for value in column.to_pylist())])
            sheet.column_dimensions[get_column_letter(at)].width = min(longest, 50) + 2
        sheet.freeze_panes = "A2"
        if names:
            sheet.auto_filter.ref = f"A1:{get_column_letter(len(names))}{len(table) + 1}"
        header = [WriteOnlyCell(sheet, UNWRITABLE.sub(" ", name)) for name in names]
        for heading in header:
            heading.data_type, heading.font = "s", Font(bold=True)
        sheet.append(header)
        shading = [(confidence or {}).get(title, {}).get(name) for name in names]
        percents = [name.endswith("probability") for name in names]
        for row, values in enumerate(zip(*(column.to_pylist() for column in table.columns), strict=True)):
            cells = zip(values, shading, percents, strict=True)
            sheet.append([cell(value, shades[row] if shades else 1.0, percent) for value, shades, percent in cells])
    workbook.save(file)


def _check_fits(title: str, table: pa.Table) -> None:
    import pyarrow.compute as pc

    remedy = "Export as CSV, JSON Lines or Parquet."
    if len(table) > MOST_ROWS:
        raise InputError(f"{title} has {len(table):,} rows, and an Excel sheet holds {MOST_ROWS:,}. {remedy}")
    for name, column in zip(table.column_names, table.columns, strict=True):
        if (pc.max(pc.utf8_length(frames.text_column(column))).as_py() or 0) > MOST_CELL_CHARACTERS:
            raise InputError(f"A cell of {name} is longer than Excel's {MOST_CELL_CHARACTERS:,} characters. {remedy}")
