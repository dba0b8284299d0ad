"""Run folders: CSV files and run.json for anyone, and the files under detail/ for Canon itself."""

import json
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray

from canon.errors import CanonError
from canon.io.files.atomic import atomic_folder, check_free
from canon.io.tables.delimited import write_delimited
from canon.io.tables.formats import arrow_table

FORMAT_VERSION = 2
RESTORE = "Restore it from a copy, or run again."
_CSV_NUMBERS = {"table": {"mention_count": "int64"}, "mentions": {"probability": "double"}}
_CSV_NUMBERS["cells"] = _CSV_NUMBERS["mentions"]
_ALWAYS_WRITTEN = ("run.json", *(f"{name}.csv" for name in _CSV_NUMBERS))
_SOMETIMES_WRITTEN = ("descriptions.csv", "affiliations.csv", "ties.csv")
_INNER_FILE = re.compile(r"(detail|parts/\w+)/[\w-]+\.(parquet|npz)")
_FILE_LIST = "detail/files.txt"
_NEEDED = {
    "table": ("entity", "display_name", "mention_count"),
    "mentions": ("mention", "entity", "probability"),
    "cells": ("entity", "column", "value", "probability"),
}


def kind_columns(columns: Iterable[str]) -> list[str]:
    """The column in which Canon's own table gives each row's kind, if it is there. It follows `mention_count`."""
    return [name for before, name in pairwise(columns) if before == "mention_count" and name.endswith("type")]


def run_files(folder: str | Path) -> list[Path]:
    """The files that a run may write for anyone to read."""
    return [Path(folder, name) for name in (*_ALWAYS_WRITTEN, *_SOMETIMES_WRITTEN)]


def check_no_run(folder: str | Path) -> None:
    """Refuse a folder in which any run would replace a file."""
    folder = check_free(folder, overwrite=True, folder=True)
    for name in _ALWAYS_WRITTEN:
        check_free(folder / name)


@contextmanager
def replacing_run(folder: str | Path) -> Iterator[Path]:
    """Yield an empty folder whose files then replace the run in `folder`. Files that no run wrote are kept.

    An earlier run's file is deleted if the new run has none of its name, because it would name rows that are gone.
    """
    folder = Path(folder).expanduser()
    earlier = _listed_files(folder)
    with atomic_folder(folder, overwrite=True) as draft:
        yield draft
        written = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
        (draft / _FILE_LIST).write_text("".join(f"{name}\n" for name in sorted(written)), "utf-8")
    for name in earlier - written:
        (folder / name).unlink(missing_ok=True)
    lock_file(folder).touch()  # It is not in the draft, which would replace a lock that a command holds.


def _listed_files(folder: Path) -> set[str]:
    """The files that the folder's run wrote. The list may come from anyone, so only a run's own names are believed."""
    try:
        names = (folder / _FILE_LIST).read_text("utf-8", "replace").splitlines()
    except OSError:
        return set()
    own = (name for name in names if name in _SOMETIMES_WRITTEN or _INNER_FILE.fullmatch(name))
    return {name for name in own if (folder / name).parent.resolve().is_relative_to(folder.resolve())}


def write_run(
    folder: str | Path,
    info: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    details: Mapping[str, pd.DataFrame],
    index: Mapping[str, Any],
    model_arrays: Mapping[str, NDArray[Any]],
    *,
    overwrite: bool = False,
) -> None:
    """Write `tables` as CSV files. Under detail/, write `details` as Parquet files, index.json and model.npz."""
    if not overwrite:
        check_no_run(folder)
        for name in tables:
            check_free(Path(folder, f"{name}.csv"))
    with replacing_run(folder) as draft, ThreadPoolExecutor() as pool:

        def write_table(name: str) -> None:
            with (draft / f"{name}.csv").open("wb") as file:
                write_delimited(arrow_table(tables[name]), file, ",", for_spreadsheet=False)

        writing = pool.map(write_table, tables), pool.map(partial(write_detail, draft), details, details.values())
        write_index(draft, index, model_arrays)
        list(chain(*writing))
        write_run_info(draft, info, {name: len(tables[name]) for name in _CSV_NUMBERS})


def lock_file(folder: str | Path) -> Path:
    """The empty file by which commands take turns to change a run folder."""
    return Path(folder, "detail", ".lock").expanduser()


def write_detail(folder: Path, name: str, frame: pd.DataFrame) -> None:
    (folder / "detail").mkdir(parents=True, exist_ok=True)
    table = pa.Table.from_pandas(frame, preserve_index=False)
    pa.parquet.write_table(table, folder / "detail" / f"{name}.parquet", use_dictionary=False)


def write_index(folder: Path, index: Mapping[str, Any], model_arrays: Mapping[str, NDArray[Any]]) -> None:
    (folder / "detail").mkdir(exist_ok=True)
    (folder / "detail" / "index.json").write_text(json.dumps(index, ensure_ascii=False), "utf-8")
    if model_arrays:
        np.savez(folder / "detail" / "model.npz", allow_pickle=False, **model_arrays)


def write_run_info(folder: Path, info: Mapping[str, Any], sizes: Mapping[str, int]) -> None:
    about = {"format": FORMAT_VERSION, **info, "rows": sizes}
    (folder / "run.json").write_text(json.dumps(about, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_run_info(folder: str | Path) -> dict[str, Any]:
    return _read_run_json(folder)[1]


def _read_run_json(folder: str | Path) -> tuple[int, dict[str, Any]]:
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
    return info.pop("format"), info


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


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (pa.ArrowException, OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise CanonError(f"{path} is missing or damaged. {RESTORE}") from error


class RunReader:
    """The files of a run folder. A file that is missing or damaged raises a `CanonError` that names it."""

    def __init__(self, folder: str | Path) -> None:
        self.format, self.info = _read_run_json(folder)
        if "blocks" in self.info and self.format == 1:
            raise CanonError(
                f"{folder} was run in blocks by Canon 1, which kept no posterior. Read its CSV files, or run again."
            )
        self._folder, self._sizes = Path(folder).expanduser(), self.info.pop("rows")

    def table(self, name: str) -> pd.DataFrame:
        with _reading(self._folder / f"{name}.csv") as path:
            table = _read_csv(path, _CSV_NUMBERS[name])
        if len(table) != self._sizes.get(name, len(table)):
            raise CanonError(f"{path} has {len(table):,} rows, but the run wrote {self._sizes[name]:,}. {RESTORE}")
        if lacking := [column for column in _NEEDED[name] if column not in table.column_names]:
            raise CanonError(f"{path} has lost its column {lacking[0]}. {RESTORE}")
        return table.combine_chunks().to_pandas()

    def detail(self, name: str) -> pd.DataFrame:
        with _reading(self._folder / "detail" / f"{name}.parquet") as path:
            return pa.parquet.read_table(path).combine_chunks().to_pandas()

    @contextmanager
    def index(self) -> Iterator[dict[str, Any]]:
        """What detail/index.json holds. Inside the block, a missing key is reported as damage to that file."""
        with _reading(self._folder / "detail" / "index.json") as path:
            yield json.loads(path.read_bytes())

    def model_arrays(self) -> dict[str, NDArray[Any]]:
        with _reading(self._folder / "detail" / "model.npz") as path, np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
