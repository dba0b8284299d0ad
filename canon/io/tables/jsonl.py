"""JSON Lines, and JSON files that hold a list of records."""

import io
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.errors import InputError
from canon.io.files.sources import Source, encoding_notes, name_of, read_text, unfenced
from canon.io.tables import frames

MOST_FAULTY_LINES = 100


@dataclass(frozen=True)
class Records:
    name: str
    encoding: str
    items: dict[int, dict[str, Any]]  # by line number, or by position in a list
    unit: str = "line"
    notes: tuple[str, ...] = ()

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"


def read_records(source: Source, encoding: str | None = None) -> Records:
    """Read one object from each line, or the objects of a file that is one JSON value."""
    name = name_of(source)
    decoded = read_text(source, encoding)
    text = unfenced(decoded.text)
    unit, problems = "line", []
    values: dict[int, Any] = {}
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and error.msg != "Extra data" and _is_indented(text):
            raise InputError(
                f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). Mend it."
            ) from None
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            if line := line.strip().removeprefix("\ufeff"):
                try:
                    values[number] = json.loads(line)
                except (ValueError, RecursionError) as fault:
                    cause = fault.msg if isinstance(fault, json.JSONDecodeError) else "too deep or too long"
                    problems.append(f"{name}, line {number}: not valid JSON ({cause}). Write one object on each line.")
                    if len(problems) == MOST_FAULTY_LINES:
                        break
    else:
        values, unit = (dict(enumerate(whole, 1)), "item") if isinstance(whole, list) else ({1: whole}, unit)
    records = Records(name, decoded.encoding, values, unit, tuple(encoding_notes({name: decoded})))
    problems += [
        f'{records.place(number)}: {frames.cell_text(value)[:40]!r} is not an object. Write it as {{"name": value}}.'
        for number, value in values.items()
        if not isinstance(value, dict)
    ]
    if problems:
        raise InputError(problems)
    return records


def _is_indented(text: str) -> bool:
    start = text[:200].lstrip()
    return start.startswith("[") or start.partition("\n")[0].strip() == "{"


def records_frame(records: Records) -> pd.DataFrame:
    header = list(dict.fromkeys(key for item in records.items.values() for key in item))
    frames.check_size(records.name, len(header), len(records.items))
    rows = [[frames.cell_text(item.get(key)) for key in header] for item in records.items.values()]
    frame = frames.frame_from_rows(records.name, header, rows, list(records.items))
    return frames.describe(frame, records.name, records.encoding, records.notes)


def json_lines(records: Iterable[dict[str, Any]]) -> bytes:
    encode = json.JSONEncoder(ensure_ascii=False, default=frames.cell_text).encode
    text = "".join([encode(record) + "\n" for record in records])
    for mark in "\x85\u2028\u2029":  # legal in JSON, but some readers end a line at them
        text = text.replace(mark, f"\\u{ord(mark):04x}")
    return text.encode()


def write_json_lines(table: pa.Table, file: BinaryIO) -> None:
    for at, column in enumerate(table.columns):
        if pa.types.is_floating(column.type):  # JSON has no NaN or infinity
            table = table.set_column(at, table.column_names[at], pc.if_else(pc.is_finite(column), column, None))
    for batch in table.to_batches(1 << 14):
        file.write(json_lines(batch.to_pylist()))
