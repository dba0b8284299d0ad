"""What every task of a run in blocks is given, and the files through which tasks pass rows to each other."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from canon.arrays import Flags, Ints, Ragged
from canon.corpus.seeds import read_seed_table
from canon.errors import CanonError
from canon.io.mention_tables import as_mentions
from canon.io.tables.formats import arrow_table
from canon.io.tables.partitions import Partition, part_path
from canon.models.constraints import Constraint, NotEntity, named_mentions
from canon.results.rules import Decision, decisions_behind
from canon.sampling.settings import Settings

# The columns that travel beside the user's: the position in the input of a mention and of its document's first, that
# document's context, and whether the mention is a guest of its block.
AT, OPENING, CONTEXT, GUEST = "canon:at", "canon:opening", "canon:context", "canon:guest"


@dataclass(frozen=True)
class Job:
    """A task's files appear whole or not at all, and depend only on its input. So any task can be run twice.

    Attributes:
        work: The folder for all files until the run ends.
        size: The mentions that a partition, a shard or a block is meant to hold.
        firsts: The position of each partition's first mention. A partition is a run of input rows.
        mentions: The number of input rows.
        names, roles: The input's columns of names, and its other known ones, as the first partition shows them.
    """

    work: Path
    seeds: pd.DataFrame | None
    settings: Settings
    constraints: tuple[Constraint, ...]
    size: int
    firsts: tuple[int, ...]
    mentions: int
    names: list[str]
    roles: dict[str, str]

    def read(self, partition: Partition) -> pd.DataFrame:
        return as_mentions(partition.read(), self.names, self.roles)

    @property
    def shards(self) -> int:
        return -(-self.mentions // self.size)

    @property
    def result(self) -> Path:
        """The run folder, while it is being made."""
        return self.work / "result"

    @cached_property
    def decisions(self) -> list[Decision]:
        """Rows are numbered anew, so the only ids in a decision that still mean a row are those of seeds."""
        kept = () if self.seeds is None else read_seed_table(self.seeds).ids
        return [
            replace(decision, entities=tuple(id_ if id_ in kept else f"former {id_}" for id_ in decision.entities))
            for decision in decisions_behind(self.constraints)
        ]

    @cached_property
    def named_together(self) -> list[tuple[tuple[int, ...], tuple[str, ...]]]:
        """The mentions and the ids of each decision, and of each constraint that comes from none."""
        decided = [(sum(decision.sides, ()), decision.entities) for decision in self.decisions]
        return decided + [(named_mentions(own), ()) for own in self.constraints if not own.source]

    @cached_property
    def decided(self) -> Ints:
        return np.array([mention for mentions, _ in self.named_together for mention in mentions], np.int64)

    @cached_property
    def junk_spellings(self) -> tuple[str, ...]:
        return tuple(text for own in self.constraints if isinstance(own, NotEntity) for text in own.spellings)

    def is_junk(self, mentions: pd.DataFrame) -> Flags:
        named = [mention for own in self.constraints if isinstance(own, NotEntity) for mention in own.mentions]
        return (mentions[AT].isin(named) | mentions["mention"].isin(self.junk_spellings)).to_numpy()

    def check_reach(self) -> None:
        if not self.work.is_dir():
            raise CanonError(
                f"A worker cannot see {self.work.parent}. Put the input and --out on storage that every worker has "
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
        tables = [pa.Table.from_batches([batch]) for batch in batches]
        return pa.concat_tables(tables, promote_options="default").to_pandas() if tables else pd.DataFrame()

    def publish(self, name: str, number: int, frame: pd.DataFrame) -> None:
        """Write one part of the result."""
        path = part_path(self.result, name, number)
        with self._draft(path) as draft:
            pq.write_table(arrow_table(frame), draft)
            path.parent.mkdir(parents=True, exist_ok=True)
