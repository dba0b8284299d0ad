"""A graph of links, bound to the sampler and to the table's cells: what every form of the document model shares."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from canon.arrays import Floats, Ints, best_by, lookup, sum_by_pair
from canon.models.base import Parts, Sample, Schedule, State, name_letters
from canon.models.constraints import Bundles
from canon.models.document import sampler
from canon.models.document.cells import Reading
from canon.models.document.evidence import link_evidence
from canon.models.document.graph import Graph
from canon.models.document.grouping import Groups
from canon.models.document.sampler import Cells, Forest

GIBBS_RATE = 0.05
ALWAYS_VISITED = 30_000
"""A sweep visits about this many of the groups that are in no doubt."""


class LinkModel:
    """Implements the sampling side of `Model`. Seeds and witnesses are groups to the sampler, but not to callers."""

    def __init__(self, reading: Reading, groups: Groups, graph: Graph, cells: Cells, bundles: Bundles) -> None:
        self.reading, self.groups, self.graph, self.cells = reading, groups, graph, cells
        self.info: Mapping[str, Any] = {}
        self.links = graph.links(groups, bundles)
        self.shown = np.flatnonzero(groups.mentions)
        seeded = np.flatnonzero(groups.is_seed)
        self.seeded = seeded[np.argsort(groups.spelling[seeded])]
        self.group = lookup((np.cumsum(groups.mentions > 0) - 1).astype(np.int32), groups.of_mention)
        self.columns: Sequence[str] = reading.columns
        self.values: Sequence[str] = reading.values
        self._spelling, self._mentions = groups.spelling[self.shown], groups.mentions[self.shown]
        self.kind = reading.types[self._spelling]
        self.anchor = name_letters(reading.names)[self._spelling]

    def start(self, rng: np.random.Generator) -> State:
        forest = Forest.empty(self.cells, int(rng.integers(1 << 63)))
        sampler.sweep(self.links, self.cells, forest, 0.0)
        sampler.set_visit_rates(self.links, forest, ALWAYS_VISITED / self.groups.size)
        return forest._asdict()

    def sweep(self, state: State, rng: np.random.Generator, number: int, schedule: Schedule) -> tuple[float, int]:
        return sampler.sweep(self.links, self.cells, Forest(**state), GIBBS_RATE)

    def sample(self, state: State) -> Sample:
        first = state["groups"]["row"]
        starts_row = np.zeros(len(first), np.bool_)
        starts_row[first[self.shown]] = True
        starts_row[first[self.seeded]] = False
        number = np.cumsum(starts_row, dtype=np.int32) + (len(self.seeded) - 1)
        size = int(number[-1]) + 1
        number[first[self.seeded]] = np.arange(len(self.seeded))
        return Sample(number[first[self.shown]], np.empty((size, 0), np.int32))

    def completed(self, sample: Sample) -> Sample:
        of_names = self.reading.cells(sample.row, self._spelling, self._mentions, len(sample.cells))
        return Sample(sample.row, np.hstack([of_names, sample.cells]))

    def rows_with_seeds(self, table: Sample) -> Ints:
        """The row of every group of the graph. A witness is where most of the weight of the links with it leads."""
        row = np.arange(self.groups.size, dtype=np.int32) + len(table.cells)
        row[self.shown], row[self.seeded] = table.row, np.arange(len(self.seeded))
        if len(self.shown) + len(self.seeded) < len(row):
            graph, unplaced = self.graph, row >= len(table.cells)
            between = np.flatnonzero((unplaced[graph.group] != unplaced[graph.target]) & (graph.log_odds > 0))
            one, other = graph.group[between], graph.target[between]
            witness, placed = np.where(unplaced[one], one, other), np.where(unplaced[one], other, one)
            witness, host, weight = sum_by_pair(witness, row[placed], graph.log_odds[between])
            best = best_by(witness, weight, len(row))
            row[best >= 0] = host[best[best >= 0]]
        return row

    def evidence(self, table: Sample, groups: Ints, rows: Ints) -> Floats:
        return link_evidence(self.graph, self.rows_with_seeds(table), self.shown[groups], rows)

    def calibration(self, table: Sample, share: Floats) -> Floats | None:
        return None

    def parts(self, table: Sample) -> Parts:
        return self.reading.parts(table.row, self._spelling, len(table.cells))
