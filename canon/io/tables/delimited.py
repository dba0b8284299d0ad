"""CSV and TSV. Arrow reads a large, regular file; the csv module reads the rest and can name a faulty row."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.errors import InputError
from canon.io.files import limits
from canon.io.files.sources import (
    Source,
    Upload,
    encoding_notes,
    name_of,
    open_source,
    read_bytes,
    read_text,
    size_of,
    unfenced,
)
from canon.io.headers import NAME_HEADINGS, header_key
from canon.io.tables import frames
from canon.io.tables.header_rows import filled, find_header, likeliest_header, usual_width

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\x1f"  # a file with one column: its commas are text
HEAD_BYTES = 1 << 18
ROWS_PER_BATCH = 1 << 16
DITTO = (
    "a cell holds only a double quote, which would swallow the cells after it. "
    "If it is a ditto mark, write the value in its place."
)
# A spreadsheet reads these as numbers in any region: -1.5, -1,50, -1 200,00 and -12%. They can hold no formula.
NEGATIVE_NUMBER = r"^-[$€£]?\d+([.,' \x{a0}\x{202f}]\d+)*(e[+-]?\d+)?( ?[%$€£])?$"

csv.field_size_limit(limits.MOST_FILE_BYTES)


@dataclass(frozen=True)
class Layout:
    separator: str
    above: list[list[str]]  # the rows before the header
    header: list[str]  # blank cells, if the file has no header
    first_row: list[str] | None = None  # given only if the file has no header
    spaced: bool = False  # typed as "a, b, c"

    @property
    def skipped(self) -> int:
        """How many rows stand above the data."""
        return len(self.above) + (self.first_row is None)

    def rows(self, lines: Iterable[str], *, quoted: bool = True) -> Iterator[list[str]]:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, strict=True, skipinitialspace=self.spaced, quoting=quoting)

    def has_ditto_marks(self, row: list[str]) -> bool:
        """Whether two lone double quotes were taken for the ends of one cell, which swallowed what lay between."""
        marks, width = self.separator + "\r\n", len(self.header)
        for cell in row:
            if cell and cell[0] in marks and cell[-1] in marks:
                lines = len(re.findall("\r\n?|\n", cell))
                whole_rows = lines and cell.strip(marks + " ") and cell.count(self.separator) == lines * (width - 1)
                if whole_rows or (len(row) != width and cell.strip("\r\n")):
                    return True
        return False

    def describe(self, frame: pd.DataFrame, name: str, encoding: str, notes: Iterable[str] = ()) -> pd.DataFrame:
        frame.attrs.update(header_row=self.skipped, separator=";" if self.separator == ";" else ",")
        first = [] if self.first_row is None else [frames.no_header_note(name, self.first_row)]
        return frames.describe(frame, name, encoding, [*frames.title_notes(name, self.above), *first, *notes])


def find_layout(text: str, expected: Collection[str] = (), header: bool | None = True) -> Layout:
    """Choose the separator and the header row from the start of a file."""
    head = text[:HEAD_BYTES]
    declared = re.match(r'"?sep=(.)"?[\r\n]', head, re.IGNORECASE)  # Excel's own hint
    separator = declared[1] if declared else _find_separator(head, expected)
    rows = _sample(head, separator)
    if declared:
        rows[0] = []
    at = find_header(rows, expected, header)
    first = next(filter(filled, rows), []) if at is None or not rows else rows[at]
    spaced = len(first) > 1 and all(cell.startswith(" ") for cell in first[1:])
    if at is None:
        return Layout(separator, rows[: bool(declared)], [""] * max(map(len, rows), default=0), first, spaced)
    return Layout(separator if len(first) > 1 else NO_SEPARATOR, rows[:at], first, None, spaced)


def _sample(head: str, separator: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), limits.MOST_TITLE_ROWS + 1))


def _find_separator(head: str, expected: Collection[str]) -> str:
    """The separator that gives the most known headings, or else the most regular rows."""
    samples = {separator: _sample(head, separator) for separator in SEPARATORS}

    def headings(separator: str) -> tuple[int, int]:
        at, count = likeliest_header(samples[separator], expected)
        return (count, width) if count and (width := len(samples[separator][at])) > 1 else (0, 0)

    def regularity(separator: str) -> tuple[bool, int, int]:
        rows = [row for row in samples[separator] if filled(row)]
        split = [row for row in rows if len(row) > 1]
        width, count = usual_width(split)
        heading = bool(rows) and len(rows[0]) > 1 and all(cell.isidentifier() for cell in rows[0])
        return heading or (2 * len(split) >= len(rows) and width > 1), len(split) + count, width

    if any(headings(separator := max(samples, key=headings))):
        return separator
    separator = max(samples, key=regularity)
    rows = [row for row in samples[separator] if filled(row)]
    is_list = bool(rows) and len(rows[0]) == 1 and header_key(rows[0][0]) in (*NAME_HEADINGS, *expected)
    # In a list of names, the comma of "Ashby, John" parts no columns.
    is_list |= (
        separator == ","
        and "mention" in expected
        and all(re.fullmatch(r" \D*", cell) for row in rows for cell in row[1:])
    )
    return separator if regularity(separator)[0] and not is_list else NO_SEPARATOR


def read_delimited(
    source: Source, encoding: str | None, expected: Collection[str], header: bool | None
) -> pd.DataFrame:
    name = name_of(source)
    streamed = encoding is None and size_of(source) > HEAD_BYTES and (head := utf8_head(source)) is not None
    if streamed and head and (frame := _read_regular(source, find_layout(head, expected, header), "utf-8")) is not None:
        return frame
    decoded = read_text(source, encoding)
    encoding, notes = decoded.encoding, encoding_notes({name: decoded})
    text = unfenced(decoded.text).removesuffix("\x1a")  # the end-of-file mark of old Windows programs
    layout = find_layout(text, expected, header)
    if len(text) > HEAD_BYTES and not (streamed and encoding == "utf-8"):
        frame = _read_regular(Upload(name, text.encode()), layout, encoding, notes)
        if frame is not None:
            return frame
    rows = _parse(name, text, layout)
    del text, decoded
    skipped, width = layout.skipped, len(layout.header)
    frames.check_size(name, width, len(rows))
    kept, numbers, short, repeats, problems = [], [], [], [], []
    for number, row in enumerate(islice(rows, skipped, None), skipped + 1):
        if layout.has_ditto_marks(row):
            raise InputError(f"{name}, row {number}: {DITTO}")
        if len(row) != width:
            if not filled(row):
                continue
            if filled(row[width:]):
                problems.append(
                    f"{name}, row {number}: {len(row)} cells under a header of {width}. "
                    f"Put double quotes around a cell that holds {layout.separator!r}, or name the extra column."
                )
            if len(row) < width:
                short.append(number)
            row = [*row, *[""] * width][:width]
        if row == layout.header and width > 1 and filled(row):
            repeats.append(number)
        else:
            kept.append(row)
            numbers.append(number)
    if problems:
        raise InputError(problems)
    if short:
        notes.append(f"{name}, {frames.some_rows(short)}: fewer cells than the header, so the last ones are blank.")
    if repeats:
        notes.append(f"{name}, {frames.some_rows(repeats)}: the header again, left out.")
    headings = rows[skipped - 1][:width] if rows and layout.first_row is None else layout.header
    return layout.describe(frames.frame_from_rows(name, headings, kept, numbers), name, encoding, notes)


def utf8_head(source: Source) -> str | None:
    """The start of a file that can be streamed as UTF-8, and None for any other."""
    try:
        head, _ = codecs.utf_8_decode(read_bytes(source, HEAD_BYTES), "strict", False)
    except UnicodeDecodeError:
        return None
    return None if "\0" in head else head.removeprefix("\ufeff")


def _parse(name: str, text: str, layout: Layout) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(layout.rows(io.StringIO(text, newline="")))
    except csv.Error:
        if layout.separator not in ("\t", NO_SEPARATOR):
            raise InputError(
                f"{name}, row {len(rows) + 1}: a cell opens with a double quote but does not end with one. "
                'Close it, and write a quote inside it as "". If it is a ditto mark, write the value in its place.'
            ) from None
        # Tab-separated files and plain lists are often written with no quoting at all.
        return list(layout.rows(io.StringIO(text, newline=""), quoted=False))
    return rows


def _read_regular(source: Source, layout: Layout, encoding: str, notes: Iterable[str] = ()) -> pd.DataFrame | None:
    """Stream a UTF-8 file into Arrow columns, or return None if any row needs a closer look."""
    from pyarrow import csv as arrow_csv

    name, skipped = name_of(source), layout.skipped
    frames.check_size(name, len(layout.header))
    if (
        layout.spaced
        or not layout.header
        or any(re.search("[\r\n]", "".join(r)) for r in [*layout.above, layout.header])
    ):
        return None
    keys = [str(position) for position in range(len(layout.header))]
    try:
        with open_source(source) as file:
            table = arrow_csv.read_csv(
                file,
                arrow_csv.ReadOptions(column_names=keys, skip_rows=skipped, block_size=1 << 22),
                arrow_csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, frames.TEXT), strings_can_be_null=False),
            )
        # Arrow forgives a stray quote, which can swallow the rows after it.
        if layout.separator in ("\t", NO_SEPARATOR) or any(_holds(column, b"\r\n") for column in table.columns):
            with io.TextIOWrapper(open_source(source), "utf-8-sig", newline="") as lines:
                if any(map(layout.has_ditto_marks, layout.rows(lines))):
                    return None
    except (pa.ArrowInvalid, csv.Error, UnicodeDecodeError):
        return None
    if skipped and len(keys) > 1 and all(pc.index(table[at], layout.header[at]).as_py() >= 0 for at in (0, 1)):
        return None  # the header may be repeated
    frame = frames.frame_from_columns(
        name, layout.header, table.combine_chunks().columns, np.arange(len(table)) + skipped + 1
    )
    return layout.describe(frame, name, encoding, notes)


def _joined(column: pa.Array) -> pa.Buffer:
    """The UTF-8 bytes of all cells of a text array, without a copy."""
    _, offsets, data = column.buffers()
    if not len(column) or data is None:
        return pa.py_buffer(b"")
    ends = np.frombuffer(offsets, np.int64, count=column.offset + len(column) + 1)
    return data[ends[column.offset] : ends[-1]]


def _holds(column: frames.Column, marks: bytes) -> bool:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return any(mark in data for data in (_joined(chunk).to_pybytes() for chunk in chunks) for mark in marks)


def write_delimited(table: pa.Table, file: BinaryIO, separator: str, *, for_spreadsheet: bool) -> None:
    """Write a table, quoting only the cells that need it (Arrow's own writer quotes all text)."""
    if for_spreadsheet:
        file.write("\ufeff".encode())  # without it, Excel reads UTF-8 as the system's code page
    header = [pa.array([name], frames.TEXT) for name in table.column_names]
    _write_rows(header, file, separator, for_spreadsheet)
    for batch in table.to_batches(ROWS_PER_BATCH):
        _write_rows([frames.text_column(column) for column in batch.columns], file, separator, for_spreadsheet)


def _write_rows(columns: list[pa.Array], file: BinaryIO, separator: str, for_spreadsheet: bool) -> None:
    def join(*parts: pa.Array | str, between: str = "") -> pa.Array:
        return pc.binary_join_element_wise(
            *(pa.scalar(part, frames.TEXT) if isinstance(part, str) else part for part in (*parts, between))
        )

    # A spreadsheet may split on another separator than ours, and a lone column shows none.
    marks = '"\r\n' + (SEPARATORS if for_spreadsheet or len(columns) == 1 else separator)
    cells = []
    for column in columns:
        if for_spreadsheet:
            formula = pc.match_substring_regex(column, r"^(\s*[=+\-@＝＋－＠]|[\t\r])")
            number = pc.match_substring_regex(column, NEGATIVE_NUMBER)
            column = pc.if_else(pc.and_not(formula, number), join("'", column), column)
        if _holds(column, marks.encode()):
            escaped = pc.replace_substring(column, '"', '""') if _holds(column, b'"') else column
            column = pc.if_else(pc.match_substring_regex(column, f"[{marks}]"), join('"', escaped, '"'), column)
        cells.append(column)
    if cells:
        cells[-1] = join(cells[-1], "\n")
        file.write(_joined(join(*cells, between=separator)))
