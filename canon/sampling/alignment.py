"""Matching the rows of all samples to one consensus, and counting their votes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from canon.arrays import Floats, Ints, Ragged, sum_by_pair
from canon.models.base import Sample
from canon.parallel import MOST_THREADS, map_in_threads
from canon.sampling.problem import Problem
from canon.sampling.tally import match_rows, tally

T = TypeVar("T")

MOST_VOTING_ROUNDS = 8
SETTLED_SHARE = 0.003


class Shares(NamedTuple):
    """Item `item[i]` has `value[i]` in `share[i]` of the samples. Items are in order, the commonest value first."""

    item: Ints
    value: Ints
    share: Floats

    @classmethod
    def of(cls, votes: Ints) -> "Shares":
        item, value, count = tally(votes)
        return cls(item, value, count / len(votes))

    def where(self, wanted: np.ndarray) -> "Shares":
        return Shares(self.item[wanted], self.value[wanted], self.share[wanted])

    def winners(self, size: int) -> Ints:
        """The commonest value of each of `size` items, or -1."""
        winners, first = np.full(size, -1, np.int32), np.flatnonzero(np.diff(self.item, prepend=np.int32(-1)))
        winners[self.item[first]] = self.value[first]
        return winners


def _for_each(step: Callable[[int], T], numbers: range) -> list[T]:
    """Each thread takes a run of samples, as one small sample is less work than handing it over."""
    runs = map_in_threads(lambda run: list(map(step, run)), np.array_split(numbers, MOST_THREADS))
    return [result for run in runs for result in run]


class Alignment:
    """Each sample's rows are matched to a consensus by the mentions that they hold, and then they vote on it.

    Attributes:
        row: (groups,) The consensus. Seed `i` is row `i`, and only a seed's row can be without mentions.
        size: The number of its rows.
        votes: (samples, groups) The consensus row that each sample puts each group in, or a number from `size` on.
        holders: (samples, rows) The sample's row that holds most of each consensus row.
        hosts: (samples, rows) The consensus row that the holder is matched to, or a number from `size` on.
    """

    def __init__(self, problem: Problem, chains: Sequence[Sequence[Sample]]) -> None:
        self.problem, self.samples = problem, [sample for chain in chains for sample in chain]
        self._align(chains[0][-1].row)
        for _ in range(MOST_VOTING_ROUNDS):
            before, voted = self.row, Shares.of(self.votes).winners(len(self.row))
            self._align(self._kept_apart(voted))
            if np.average(voted != before, weights=problem.weight) < SETTLED_SHARE:
                break

    def _align(self, row: Ints) -> None:
        seeds = len(self.problem.corpus.seeds.rows)
        used = np.bincount(row, minlength=seeds) > 0
        used[:seeds] = True
        self.size = int(used.sum())
        self.row = (np.cumsum(used) - 1).astype(np.int32)[row]
        members = Ragged.from_pairs(self.row, np.arange(len(row)), self.size)
        anchor = self.problem.model.anchor[members.values]
        self.votes = np.empty((len(self.samples), len(row)), np.int32)
        self.holders, self.hosts = np.empty((2, len(self.samples), self.size), np.int32)

        def match(number: int) -> None:
            sample = self.samples[number]
            label, holder = match_rows(sample.row, len(sample.cells), *members, anchor, seeds)
            np.take(label, sample.row, out=self.votes[number], mode="wrap")  # the default mode copies
            self.holders[number], self.hosts[number] = holder, label[holder]

        _for_each(match, range(len(self.samples)))

    def _kept_apart(self, row: Ints) -> Ints:
        """Votes are counted group by group, so two bundles that never meet can still choose one row."""
        bundles, groups = self.problem.bundles, self.problem.bundle_group
        for one, other in bundles.apart[np.equal(*row[groups[bundles.apart]].T)]:
            if row[groups[one]] == row[groups[other]]:
                loser = min(one, other, key=lambda b: np.sum(self.votes[:, groups[b]] == row[groups[b]]))
                row[self.problem.model.group[bundles.bundle == loser]] = row.max() + 1
        return row

    @cached_property
    def width(self) -> int:
        widest = max(self.samples, key=lambda sample: sample.cells.shape[1])
        return int(self.problem.completed(widest).cells.shape[1])

    def _cells_in(self, number: int) -> Ints:
        """(rows * width,) the values that one sample gives the cells of the consensus rows."""
        own = self.problem.completed(self.samples[number]).cells
        cells = np.full((self.size, self.width), -1, np.int32)
        cells[:, : own.shape[1]] = own.take(self.holders[number], axis=0)
        # A row's holder in a sample need not hold the mention that a fixed cell hangs on.
        self.problem.fix_cells(self.row, cells)
        return cells.ravel()

    def cells(self) -> Shares:
        """The values of cell `row * width + column`, with -1 for empty. A cell that is always empty is left out.

        Most cells are the same in every sample, so only the departures from the first sample are held and counted.
        """
        first = self._cells_in(0)

        def departures(number: int) -> tuple[Ints, Ints]:
            cells = self._cells_in(number)
            places = np.flatnonzero(cells != first)
            return places, cells[places]

        later = _for_each(departures, range(1, len(self.samples)))
        is_disputed = np.zeros(len(first), np.bool_)
        for places, _ in later:
            is_disputed[places] = True
        disputed, agreed = np.flatnonzero(is_disputed), np.flatnonzero(~is_disputed & (first >= 0))
        votes = np.tile(first[disputed], (len(self.samples), 1))
        for own, (places, values) in zip(votes[1:], later, strict=True):
            own[np.searchsorted(disputed, places)] = values
        voted = Shares.of(votes)
        item = np.append(agreed, disputed[voted.item]).astype(np.int32)
        every = Shares(item, np.append(first[agreed], voted.value), np.append(np.ones(len(agreed)), voted.share))
        return every.where(np.argsort(item, kind="stable"))

    def near_duplicates(self) -> Shares:
        """How often most of one row's mentions sit in another row."""
        hosts = Shares.of(self.hosts)
        row, host, share = hosts.where((hosts.value < self.size) & (hosts.value != hosts.item))
        row, host, share = sum_by_pair(np.minimum(row, host), np.maximum(row, host), share)
        pairs = Shares(row, host, np.minimum(share, 1))
        return pairs.where(np.argsort(-pairs.share, kind="stable"))
