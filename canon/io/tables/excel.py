"""Reading workbooks: .xlsx, and also .xls and .ods, through calamine."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from canon.errors import InputError
from canon.io.files import limits
from canon.io.files.archives import open_zip
from canon.io.files.sources import Source, name_of, open_source, read_bytes
from canon.io.headers import header_key
from canon.io.tables import frames
from canon.io.tables.cell_types import TEXT_FORMAT, padded
from canon.io.tables.header_rows import filled, find_header, likeliest_header
from canon.io.tables.xlsx_cells import Cell, described_cells

SAMPLED_ROWS = 300  # from which each column's number format is taken
Grid = list[list[str]]


class Sheet(NamedTuple):
    cells: Any  # calamine's sheet
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # the first and last row and column of each merged cell


def read_excel(
    source: Source, expected: Collection[str], sheet: str | None, header: bool | None, together: bool
) -> dict[str, pd.DataFrame]:
    """Read the named sheet, or else the first with an expected column, or else the first with a table.

    With `together`, every other sheet with the same headings is read too.
    """
    name = name_of(source)
    sheets = _load_sheets(source, sheet)
    heads = {title: _rows(found, limits.MOST_TITLE_ROWS + 1) for title, found in sheets.items()}
    heads = {title: head for title, head in heads.items() if any(map(filled, head))}
    if not heads:
        return {}
    places = {title: find_header(head, expected, header) for title, head in heads.items()}
    keys = {
        title: set() if at is None else set(map(header_key, heads[title][at])) - {""} for title, at in places.items()
    }

    def promise(title: str) -> tuple[bool, bool, bool]:
        _, headings = likeliest_header(heads[title], expected)
        return not keys[title].isdisjoint(expected), max(map(filled, heads[title])) > 1, headings > 0

    best = max(heads, key=promise)
    chosen = [title for title in heads if title == best or (together and keys[best] and keys[title] == keys[best])]
    tables = {}
    for title in chosen:
        label = name if len(chosen) == 1 else f"{name}, sheet {title}"
        tables[title] = _table(label, sheets[title], places[title], source)
    if others := [title for title in heads if title not in chosen]:
        tables[best].attrs["notes"].append(f"{name}: read the sheet {', '.join(chosen)}, and not {', '.join(others)}.")
    return tables


def _load_sheets(source: Source, sheet: str | None) -> dict[str, Sheet]:
    """The named sheet, or all visible sheets of cells."""
    from python_calamine import (
        CalamineError,
        CalamineWorkbook,
        MergedCellsNotSupported,
        PasswordError,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    name, sheets = name_of(source), {}
    if read_bytes(source, 2) == b"PK":
        with open_zip(source):
            pass  # refuses a workbook that expands past the limit
    try:
        with open_source(source) as file:
            workbook = CalamineWorkbook.from_filelike(file)
        listed = [meta for meta in workbook.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
        if sheet is not None and sheet not in (titles := [meta.name for meta in listed]):
            raise InputError(f"{name} has no sheet called {sheet!r}. It has: {', '.join(titles)}.")
        for title in [sheet] if sheet else [meta.name for meta in listed if meta.visible == SheetVisibleEnum.Visible]:
            try:
                found = workbook.get_sheet_by_name(title, load_merged_cells=True)
                merged = found.merged_cell_ranges
            except MergedCellsNotSupported:  # .ods
                found, merged = workbook.get_sheet_by_name(title, load_merged_cells=False), []
            last_row, last_column = found.end or (0, 0)
            frames.check_size(name, last_column + 1, last_row + 1)
            sheets[title] = Sheet(found, merged)
    except PasswordError:
        raise InputError(f"{name} is protected by a password. Save it without one.") from None
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV.") from None
    return sheets


def _rows(sheet: Sheet, most: int | None) -> Grid:
    from python_calamine import CellError

    rows = sheet.cells.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    return [[cell.value if isinstance(cell, CellError) else frames.cell_text(cell) for cell in row] for row in rows]


def _described_cells(source: Source, title: str, rows: int) -> Iterator[Cell]:
    """Nothing for a workbook that is not .xlsx, or whose parts are not in their usual places."""
    if read_bytes(source, 2) == b"PK":
        with open_zip(source) as archive, suppress(KeyError, SyntaxError):
            yield from described_cells(archive, title, rows)


def _table(name: str, sheet: Sheet, at: int | None, source: Source) -> pd.DataFrame:
    rows, first = _rows(sheet, None), 0 if at is None else at + 1
    formats, formulas = _apply_details(
        name, rows, first, _described_cells(source, sheet.cells.name, first + SAMPLED_ROWS)
    )
    # A merged cell belongs to each of its rows. Across columns it is only a wide cell.
    for (top, left), (bottom, _) in sheet.merged:
        for row in rows[top + 1 : bottom + 1] if top >= first else ():
            if left < len(row):
                row[left] = rows[top][left]
    frame = frames.frame_from_grid(name, rows, at)
    labels = frames.column_labels([""] * len(rows[0]) if at is None else rows[at])
    frame.attrs["formats"] = {labels[column]: format for column, format in formats.items()}
    frame.attrs["formulas"] = {labels[column]: numbers[0] for column, numbers in formulas.items()}
    frame.attrs["notes"] += [
        f"{name}, {frames.some_rows(numbers)}: {labels[column]} holds a formula with no stored value, read as text."
        for column, numbers in formulas.items()
    ]
    return frame


def _apply_details(
    name: str, rows: Grid, first: int, cells: Iterable[Cell]
) -> tuple[dict[int, str], dict[int, list[int]]]:
    """Pad numbers as they are shown, and write out formulas that have no value.

    Returns each column's usual number format, and the numbers of its rows that hold such a formula.
    """
    formats: dict[int, Counter[str]] = {}
    formulas: dict[int, list[int]] = {}
    for cell in (cell for cell in cells if cell.row >= first):
        if cell.formula:
            _widen(name, rows, cell)
            rows[cell.row][cell.column] = cell.formula
            formulas.setdefault(cell.column, []).append(cell.row + 1)
        elif cell.row < len(rows) and cell.column < len(rows[0]):
            rows[cell.row][cell.column] = padded(rows[cell.row][cell.column], cell.number_format)
            formats.setdefault(cell.column, Counter())[cell.number_format] += 1
    # Text among numbers, such as "n/a", does not make a column of text.
    usual = {
        column: max(counts, key=lambda format: (format != TEXT_FORMAT, counts[format]))
        for column, counts in formats.items()
    }
    return usual, formulas


def _widen(name: str, rows: Grid, cell: Cell) -> None:
    """Make room for a cell that lies beyond the last value."""
    width = max(cell.column + 1, len(rows[0]))
    frames.check_size(name, width, max(cell.row + 1, len(rows)))
    if width > len(rows[0]):
        for row in rows:
            row += [""] * (width - len(row))
    rows += [[""] * width for _ in range(cell.row + 1 - len(rows))]
