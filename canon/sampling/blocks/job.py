"""What every task of a run in blocks is given, and the files through which tasks pass rows to each other."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from canon.arrays import Ints, Ragged
from canon.errors import CanonError
from canon.io.partitions import part_path
from canon.io.tables import arrow_table
from canon.sampling.settings import Settings


@dataclass(frozen=True)
class Job:
    """A task's files appear whole or not at all, and depend only on its input. So any task can be run twice.

    Attributes:
        out: The folder for the result.
        work: The folder for all other files.
        size: The mentions that a partition, a shard or a block is meant to hold.
        partitions: The runs of input rows. Row `i` of partition `p` is mention number `p * size + i`.
        shards: The sets of whole documents.
    """

    out: Path
    work: Path
    seeds: pd.DataFrame
    settings: Settings
    size: int
    partitions: int
    shards: int

    def check_reach(self) -> None:
        if not self.work.is_dir():
            raise CanonError(
                f"A worker cannot see {self.out.parent}. Put the input and --out on storage that every worker has "
                "at the same path."
            )

    @contextmanager
    def _draft(self, path: Path) -> Iterator[Path]:
        draft = self.work / f"{uuid.uuid4().hex}{path.suffix}"
        yield draft
        draft.replace(path)

    def deal(self, kind: str, source: int, frame: pd.DataFrame, destination: Ints, count: int) -> None:
        """Write rows so that each of `count` destinations can read its own alone."""
        starts, order = Ragged.from_pairs(destination, np.arange(len(frame)), count)
        table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
        rows = pa.record_batch([column.combine_chunks() for column in table.take(order).columns], table.schema)
        (self.work / kind).mkdir(exist_ok=True)
        with (
            self._draft(self.work / kind / f"{source:06}.arrow") as draft,
            pa.ipc.new_file(draft, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as file,
        ):
            for first, end in pairwise(starts.tolist()):
                file.write_batch(rows[first:end])

    def save(self, kind: str, source: int, frame: pd.DataFrame) -> None:
        self.deal(kind, source, frame, np.zeros(len(frame), np.int32), 1)

    def _read(self, path: Path, destination: int) -> pa.RecordBatch:
        with pa.OSFile(str(path)) as file:
            return pa.ipc.open_file(file).get_batch(destination)

    def load(self, kind: str, source: int) -> pd.DataFrame:
        return self._read(self.work / kind / f"{source:06}.arrow", 0).to_pandas()

    def collect(self, kind: str, destination: int = 0) -> pd.DataFrame:
        """The rows that all sources dealt to one destination, in the sources' order."""
        batches = [self._read(path, destination) for path in sorted(self.work.glob(f"{kind}/*.arrow"))]
        return pa.Table.from_batches(batches).combine_chunks().to_pandas() if batches else pd.DataFrame()

    def publish(self, name: str, number: int, frame: pd.DataFrame) -> None:
        """Write one part of the result."""
        path = part_path(self.out, name, number)
        with self._draft(path) as draft:
            pq.write_table(arrow_table(frame), draft)
            path.parent.mkdir(parents=True, exist_ok=True)
