"""What a model gives the chain driver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, first_by
from canon.corpus.encoding import Corpus
from canon.models.constraints import Bundles
from canon.names.parsed import Names
from canon.names.profiles import IS_KEYED

SUREST_SHARE = 0.999

State = dict[str, NDArray[Any]]
"""All that a chain changes, as plain arrays, so that a checkpoint resumes it exactly."""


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
    parameters: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # whatever `evidence` and `parts` need


class Parts(NamedTuple):
    """Group `group[i]` shows `Model.values[value[i]]` in `column[i]`."""

    group: Ints
    column: Ints
    value: Ints


class Model(Protocol):
    """A model bound to its data. It is read-only, so that chains in several threads can share it."""

    group: Ints
    """(mentions,) Mentions of one group always share a row. Groups count from 0; -1 leaves a mention out."""

    kind: NDArray[np.str_]
    """(groups,) The type of each group, such as PER, ORG or LOC; "" if it is not known."""

    anchor: Ints
    """(groups,) How much each group says about which row is which: 1 plus the letters of its name, without titles."""

    columns: Sequence[str]
    """The columns of the table, the seed table's first. A sample may leave out the last ones if they are empty."""

    values: Sequence[str]
    """The text of each cell value, as it is shown."""

    terms: Sequence[str]
    """The names of the factors into which `evidence` splits a log weight."""

    info: Mapping[str, Any]
    """JSON values that the result's `info` gains."""

    def start(self, rng: np.random.Generator) -> State:
        """A first state that honours the constraints."""

    def sweep(self, state: State, rng: np.random.Generator, number: int, schedule: Schedule) -> tuple[float, int]:
        """Run sweep `number`, and any fitting due after it. Return the log joint density and the rows in use."""

    def sample(self, state: State) -> Sample:
        """The state's table. A run keeps many, so it may leave out the first columns if they follow from the rows."""

    def completed(self, sample: Sample) -> Sample:
        """The sample with the columns that `sample` left out."""

    def evidence(self, table: Sample, groups: Ints, rows: Ints) -> Floats:
        """(pairs, len(terms)) natural-log weights for moving each group to its row, with all else as in `table`.

        `table` is the consensus, with the parameters of the last sample. Only differences between the rows
        of one group matter. A row of -1 is a new one.
        """

    def calibration(self, table: Sample, share: Floats) -> Floats | None:
        """(groups,) a fitted change to the log odds of each group's `share` of the samples, if the model has one."""

    def parts(self, table: Sample) -> Parts:
        """The words that each group shows, by column, when it sits in its row of the consensus `table`."""

    def fitted(self, table: Sample) -> Mapping[str, NDArray[Any]]:
        """What the model learned, as named arrays of numbers or text, which are saved with the run."""


class Reading(Protocol):
    """How a model read the corpus. A model that parses names has this as its `reading`."""

    @property
    def names(self) -> Names:
        """The parsed spellings, and then the seeds."""

    @property
    def linked_columns(self) -> list[int]:
        """The columns that rows of another kind fill, as teams do for players."""


class ModelSettings(Protocol):
    """A frozen dataclass of JSON values. Importing its module loads no kernels."""

    name: ClassVar[str]
    threshold: ClassVar[float]
    """The probability that a value needs to fill its cell, unless the user sets another."""

    def schedule(self, sweeps: int | None) -> Schedule: ...

    def build(self, corpus: Corpus, bundles: Bundles) -> Model: ...


def log_odds(share: Floats) -> Floats:
    """A share of the samples as log odds. So few samples cannot show that anything is certain."""
    share = np.clip(share, 1 - SUREST_SHARE, SUREST_SHARE)
    return np.log(share / (1 - share))


def given_kinds(corpus: Corpus, group: Ints) -> NDArray[np.str_]:
    """The type that the input gives each group's first mention."""
    first_mention = first_by(group + 1, int(group.max()) + 2)[1:]
    return np.array(corpus.types, np.str_)[corpus.spelling_type[corpus.spelling[first_mention]]]


def name_letters(names: Names) -> Ints:
    """`Model.anchor` for each name."""
    letters = np.fromiter(map(len, names.words), np.int64)[names.tokens.values] * IS_KEYED[names.role]
    return 1 + np.bincount(names.tokens.owners, letters, names.size).astype(np.int64)
