"""Run folders: three CSV files for anyone, run.json, and Parquet files under detail/ for Canon itself."""

import json
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from canon.errors import CanonError
from canon.io.atomic import atomic_folder, check_free
from canon.io.delimited import write_delimited
from canon.io.mention_tables import RESULT_COLUMNS
from canon.io.tables import arrow_table

FORMAT_VERSION = 1
RESTORE = "Restore it from a copy, or run again."
_CSV_NUMBERS = {"table": {"mention_count": "int64"}, "mentions": {"probability": "double"}}
_CSV_NUMBERS["cells"] = _CSV_NUMBERS["mentions"]
_NEEDED = {
    "table": RESULT_COLUMNS,
    "mentions": ("mention", "entity", "probability"),
    "cells": ("entity", "column", "value", "probability"),
}


def run_files(folder: str | Path) -> list[Path]:
    """The files of a run folder that are meant for anyone to read."""
    return [Path(folder, name) for name in ("run.json", *(f"{name}.csv" for name in _CSV_NUMBERS))]


def check_no_run(folder: str | Path) -> None:
    """Refuse a folder in which a run would replace a file."""
    for path in run_files(check_free(folder, overwrite=True, folder=True)):
        check_free(path)


def write_run(
    folder: str | Path, frames: Mapping[str, pd.DataFrame], info: Mapping[str, Any], *, overwrite: bool = False
) -> None:
    if not overwrite:
        check_no_run(folder)
    with atomic_folder(folder, overwrite=True) as draft, ThreadPoolExecutor() as pool:
        (draft / "detail").mkdir()

        def write(name: str) -> None:
            if name in _CSV_NUMBERS:
                with (draft / f"{name}.csv").open("wb") as file:
                    write_delimited(arrow_table(frames[name]), file, ",", for_spreadsheet=False)
            else:
                table = pa.Table.from_pandas(frames[name], preserve_index=False)
                pa.parquet.write_table(table, draft / "detail" / f"{name}.parquet", use_dictionary=False)

        list(pool.map(write, frames))
        write_run_info(draft, info, {name: len(frames[name]) for name in _CSV_NUMBERS})


def write_run_info(folder: Path, info: Mapping[str, Any], sizes: Mapping[str, int]) -> None:
    about = {"format": FORMAT_VERSION, **info, "rows": sizes}
    (folder / "run.json").write_text(json.dumps(about, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_run_info(folder: str | Path) -> dict[str, Any]:
    path = Path(folder, "run.json").expanduser()
    if not path.is_file():
        raise CanonError(f"{folder} holds no run: it has no run.json. Name the folder that `canon run --out` wrote.")
    try:
        info: dict[str, Any] = json.loads(path.read_bytes())
        if info["format"] > FORMAT_VERSION:
            raise CanonError(f"{folder} was written by a newer Canon. Upgrade Canon to open it.")
        info["rows"] = dict(info["rows"])
    except (ValueError, KeyError, TypeError) as error:
        raise CanonError(f"{path} is damaged. {RESTORE}") from error
    del info["format"]
    return info


def _read_csv(path: Path, numbers: Mapping[str, str]) -> pa.Table:
    """Canon wrote the file, so every row and cell is read back as it stands."""
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        if file.read() != b"\n":
            raise pa.ArrowInvalid("The last line is cut short.")
    parsing = pa.csv.ParseOptions(newlines_in_values=True)
    with pa.csv.open_csv(path, parse_options=parsing) as head:
        types = {name: numbers.get(name, "large_string") for name in head.schema.names}
    return pa.csv.read_csv(path, parse_options=parsing, convert_options=pa.csv.ConvertOptions(column_types=types))


def read_run(folder: str | Path, names: Iterable[str]) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    info = read_run_info(folder)
    if "blocks" in info:
        raise CanonError(f"{folder} was run in blocks, which keeps no full posterior. Read its CSV files or parts/.")
    sizes = info.pop("rows")
    frames = {}
    for name in names:
        path = Path(folder).expanduser() / (f"{name}.csv" if name in _CSV_NUMBERS else f"detail/{name}.parquet")
        try:
            table = _read_csv(path, _CSV_NUMBERS[name]) if name in _CSV_NUMBERS else pa.parquet.read_table(path)
        except (pa.ArrowException, OSError) as error:
            raise CanonError(f"{path} is missing or damaged. {RESTORE}") from error
        if len(table) != sizes.get(name, len(table)):
            raise CanonError(f"{path} has {len(table):,} rows, but the run wrote {sizes[name]:,}. {RESTORE}")
        if lacking := [column for column in _NEEDED.get(name, ()) if column not in table.column_names]:
            raise CanonError(f"{path} has lost its column {lacking[0]}. {RESTORE}")
        frames[name] = table.combine_chunks().to_pandas()
    return frames, info
