"""What a model gives the chain driver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from canon.arrays import Floats, Ints
from canon.corpus.encoding import Corpus
from canon.models.constraints import Bundles

State = dict[str, NDArray[Any]]
"""All that a chain changes, as plain arrays, so that a checkpoint resumes it exactly."""

TERMS = ("name", "document", "popularity", "context")
"""The parts into which `Model.evidence` splits a log weight."""


@dataclass(frozen=True)
class Schedule:
    """Sweeps count from 1. Sweep `n` is kept if it is past the burn-in and `sweeps - n` is a multiple of `thin`."""

    sweeps: int
    burn_in: int
    thin: int
    stops_when_settled: bool = False

    def keeps(self, sweep: int) -> bool:
        return sweep > self.burn_in and (self.sweeps - sweep) % self.thin == 0


@dataclass(frozen=True)
class Sample:
    """One table. It shares no memory with a state. Seed `i` is row `i`; other row numbers mean nothing."""

    row: Ints  # (groups,) the row of each group
    cells: Ints  # (rows, columns) a place in `Model.values`, or -1 if the cell is empty
    link: Ints | None = None  # (rows,) the row that fills the linked columns, or -1
    parameters: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # whatever `evidence` and `parts` need


class Parts(NamedTuple):
    """Group `group[i]` shows `Model.values[value[i]]` in `column[i]`."""

    group: Ints
    column: Ints
    value: Ints


class Aliases(NamedTuple):
    """All of row `row[i]` belongs in row `host[i]` with this chance, for a reason that no sample shows."""

    row: Ints
    host: Ints
    chance: Floats


class Model(Protocol):
    """A model bound to its data. It is read-only, so that chains in several threads can share it."""

    group: Ints
    """(mentions,) Mentions of one group always share a row. Groups count from 0; -1 leaves a mention out."""

    values: Sequence[str]
    """The text of each cell value, as it is shown."""

    def start(self, rng: np.random.Generator) -> State:
        """A first state that honours the constraints."""

    def sweep(self, state: State, rng: np.random.Generator, number: int, schedule: Schedule) -> tuple[float, int]:
        """Run sweep `number`, and any fitting due after it. Return the log joint density and the rows in use."""

    def sample(self, state: State) -> Sample: ...

    def evidence(self, table: Sample, groups: Ints, rows: Ints) -> Floats:
        """(pairs, len(TERMS)) natural-log weights for moving each group to its row, with all else as in `table`.

        `table` is the consensus, with the parameters of the last sample. Only differences between the rows
        of one group matter. A row of -1 is a new one.
        """

    def aliases(self, table: Sample) -> Aliases:
        """For the consensus `table`, in order of row. A row that holds a seed or a decided mention has none."""

    def parts(self, table: Sample) -> Parts:
        """The words that each group shows, by column, when it sits in its row of the consensus `table`."""


class ModelSettings(Protocol):
    """A frozen dataclass of JSON values. Importing its module loads no kernels."""

    name: ClassVar[str]
    threshold: ClassVar[float]
    """The probability that a value needs to fill its cell, unless the user sets another."""

    def schedule(self, sweeps: int | None) -> Schedule: ...

    def build(self, corpus: Corpus, bundles: Bundles) -> Model: ...
