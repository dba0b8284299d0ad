"""Parquet tables that are too large to read at once, and results that are written in parts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from canon.errors import InputError
from canon.io.headers import find_column
from canon.io.tables.formats import table_bytes
from canon.io.tables.parquet import text_frame

PARTS = "parts"
MOST_ROWS_AT_ONCE = 4_000_000
BATCH_ROWS = 32_768
MOST_PARTITION_BYTES = 128 << 20


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} cannot be read as Parquet ({error}). Export it again.")


@dataclass(frozen=True)
class Partition:
    """The rows of a file from `first` up to `end`."""

    path: Path
    first: int
    end: int

    def read(self) -> pd.DataFrame:
        """The rows as `read_table` would give them."""
        try:
            with pq.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
                batches, at = [], 0
                for group in range(file.num_row_groups):
                    after = at + file.metadata.row_group(group).num_rows
                    for batch in file.iter_batches(BATCH_ROWS, [group]) if after > self.first else ():
                        if at >= self.end:
                            break
                        if at + len(batch) > self.first:
                            batches.append(batch[max(self.first - at, 0) : self.end - at])
                        at += len(batch)
                    if (at := after) >= self.end:
                        break
                return text_frame(pa.Table.from_batches(batches, file.schema_arrow), str(self.path), self.first + 1)
        except (pa.ArrowException, OSError) as error:
            raise _unreadable(self.path, error) from None


def parquet_files(source: str | Path) -> list[Path]:
    """The file if it is Parquet, or the Parquet files in the folder, with part.2 before part.10."""
    path = Path(source).expanduser().absolute()
    found = [file for file in path.iterdir() if file.name[0] not in "._"] if path.is_dir() else [path]
    files = [file for file in found if file.suffix.lower() in (".parquet", ".pq") and file.is_file()]
    return sorted(files, key=lambda file: re.sub("[0-9]+", lambda digits: digits[0].zfill(20), file.name))


def _metadata(path: Path) -> pq.FileMetaData:
    try:
        return pq.read_metadata(path)
    except (pa.ArrowException, OSError) as error:
        raise _unreadable(path, error) from None


def needs_partitions(source: str | Path) -> bool:
    """Whether the input is mentions in Parquet that are not to be read at once: a folder, or a very long file."""
    found = map(_metadata, parquet_files(source))
    rows = sum(meta.num_rows for meta in found if find_column(meta.schema.names, "mention"))
    return rows > (0 if Path(source).expanduser().is_dir() else MOST_ROWS_AT_ONCE)


def partitions(source: str | Path, rows: int) -> list[Partition]:
    """Cut a table into runs of at most this many rows, and fewer where the rows are long."""
    if not (files := parquet_files(source)):
        raise InputError(f"{source} is neither a Parquet file nor a folder of them, which a run in blocks needs.")
    found, columns = [], None
    for path in files:
        meta = _metadata(path)
        names = meta.schema.to_arrow_schema().names
        own = [name for name in names if not name.startswith("__index_level_")]
        if own != (columns := columns or own):
            raise InputError(f"{path} has the columns {own}, but {files[0]} has {columns}. Give all files the same.")
        stored = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        step = max(1, min(rows, meta.num_rows * MOST_PARTITION_BYTES // max(stored, 1)))
        found += [Partition(path, at, min(at + step, meta.num_rows)) for at in range(0, meta.num_rows, step)]
    return found


def part_path(folder: Path, name: str, number: int) -> Path:
    return folder / PARTS / name / f"part-{number:05}.parquet"


def join_parts(parts: Sequence[Path], path: Path) -> int:
    """Write the parts as one CSV file, holding one at a time. Returns the number of rows."""
    rows = 0
    with path.open("wb") as file:
        for number, part in enumerate(parts):
            frame = pq.read_table(part).to_pandas()
            header = len(table_bytes(frame.iloc[:0])) if number else 0
            file.write(memoryview(table_bytes(frame))[header:])
            rows += len(frame)
    return rows
