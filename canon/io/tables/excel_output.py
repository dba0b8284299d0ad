"""Writing Excel workbooks, through openpyxl."""

import datetime
import math
import re
from collections.abc import Mapping
from typing import Any, BinaryIO

import pyarrow as pa

from canon.errors import InputError
from canon.io.tables import frames
from canon.io.tables.cell_types import typed_cells

MOST_ROWS = 1_048_575
MOST_CELL_CHARACTERS = 32_767
# What XML cannot hold, what readers would trim, and what would be taken for the format's own _x0000_ escape.
UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})|^[ \t\n](?=\\s*$)|(?<=\\s)[ \t\n]\\Z")
# The fill of a cell whose probability is below each bound.
DOUBT_FILLS = ((0.5, "F8CBAD"), (0.9, "FFF2CC"))
WARNING_COLOUR = "C00000"


def write_excel(
    sheets: Mapping[str, pa.Table],
    file: BinaryIO,
    confidence: Mapping[str, Mapping[str, list[float]]] | None = None,
    formats: Mapping[str, Mapping[int, str | None]] | None = None,
    warning: tuple[str, str] | None = None,
) -> None:
    """Write one sheet for each table. Text is typed as text, so it never becomes a formula.

    `confidence` gives, by sheet and column, a probability for each row; doubtful cells are shaded.
    `formats` lists, by sheet and position, the columns of text that may hold numbers and dates, with the number
    format of each if it is known. `warning` is the title and the text of a last sheet, on which the workbook opens.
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

        def cell(value: Any, probability: float, number_format: str | None, sheet: Any = sheet) -> Any:
            if value is None or value == "" or (isinstance(value, float) and not math.isfinite(value)):
                return None
            typed = isinstance(value, float | datetime.date | datetime.time) and not getattr(value, "tzinfo", None)
            typed = typed or (isinstance(value, int) and abs(value) < 10**15)
            if not typed:
                value = UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", frames.cell_text(value))
            plain = number_format in (None, "General") if typed else value[0].isalpha()
            if plain and not probability < fills[-1][0]:
                return value  # much quicker than a styled cell
            made = WriteOnlyCell(sheet, value)
            if not typed:
                made.data_type, made.number_format = "s", "@"
            elif not plain:
                made.number_format = number_format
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
        columns = [column.to_pylist() for column in table.columns]
        number_formats = ["0.0%" if name.endswith("probability") else None for name in names]
        for at, known in (formats or {}).get(title, {}).items():
            columns[at], number_formats[at] = typed_cells([text or "" for text in columns[at]], known)
        for row, values in enumerate(zip(*columns, strict=True)):
            cells = zip(values, shading, number_formats, strict=True)
            sheet.append([cell(value, shades[row] if shades else 1.0, shown) for value, shades, shown in cells])
    if warning:
        sheet = workbook.create_sheet(warning[0])
        sheet.sheet_properties.tabColor = WARNING_COLOUR
        sheet.sheet_view.tabSelected = True
        note = WriteOnlyCell(sheet, warning[1])
        note.font = Font(bold=True, color=WARNING_COLOUR)
        sheet.append([note])
        workbook.active = len(sheets)
    workbook.save(file)


def _check_fits(title: str, table: pa.Table) -> None:
    import pyarrow.compute as pc

    remedy = "Export as CSV, JSON Lines or Parquet."
    if len(table) > MOST_ROWS:
        raise InputError(f"{title} has {len(table):,} rows, and an Excel sheet holds {MOST_ROWS:,}. {remedy}")
    for name, column in zip(table.column_names, table.columns, strict=True):
        if (pc.max(pc.utf8_length(frames.text_column(column))).as_py() or 0) > MOST_CELL_CHARACTERS:
            raise InputError(f"A cell of {name} is longer than Excel's {MOST_CELL_CHARACTERS:,} characters. {remedy}")
