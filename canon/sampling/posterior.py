"""From samples to one consensus table, and the distributions around it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged, first_by, lookup, sum_by_pair
from canon.models.base import Sample, log_odds
from canon.parallel import map_in_threads
from canon.sampling.problem import Problem
from canon.sampling.tally import match_rows, tally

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
        return lookup(self.value, first_by(self.item, size))


class Posterior:
    """Each sample's rows are matched to a consensus by the mentions that they hold, and then they vote on it.

    Seed `i` is row `i` of the consensus, and only a seed's row can be without mentions.
    """

    def __init__(self, problem: Problem, chains: Sequence[Sequence[Sample]]) -> None:
        self.problem = problem
        self.chains = len(chains)
        self.samples = [sample for chain in chains for sample in chain]
        self.seeds = len(problem.corpus.seeds.rows)
        self._align(chains[0][-1].row)
        for _ in range(MOST_VOTING_ROUNDS):
            before, voted = self.row, Shares.of(self.votes).winners(len(self.row))
            self._align(self._kept_apart(voted))
            if np.average(voted != before, weights=problem.weight) < SETTLED_SHARE:
                break

    def _align(self, row: Ints) -> None:
        used = np.bincount(row, minlength=self.seeds) > 0
        used[: self.seeds] = True
        self.size = int(used.sum())
        self.row = (np.cumsum(used) - 1).astype(np.int32)[row]
        members = Ragged.from_pairs(self.row, np.arange(len(row)), self.size)
        self.votes = np.empty((len(self.samples), len(row)), np.int32)
        # By sample and consensus row: the sample's row that holds most of it, and the row that this is matched to.
        self.holders, self.hosts = np.empty((2, len(self.samples), self.size), np.int32)
        anchor = self.problem.model.anchor[members.values]

        def match(number: int) -> None:
            sample = self.samples[number]
            label, holder = match_rows(sample.row, len(sample.cells), *members, anchor, self.seeds)
            np.take(label, sample.row, out=self.votes[number], mode="wrap")  # the default mode copies
            self.holders[number], self.hosts[number] = holder, label[holder]

        map_in_threads(match, range(len(self.samples)))

    def _kept_apart(self, row: Ints) -> Ints:
        """Votes are counted group by group, so two bundles that never meet can still choose one row."""
        bundles, groups = self.problem.bundles, self.problem.bundle_group
        for one, other in bundles.apart[np.equal(*row[groups[bundles.apart]].T)]:
            if row[groups[one]] == row[groups[other]]:
                loser = min(one, other, key=lambda b: np.sum(self.votes[:, groups[b]] == row[groups[b]]))
                row[self.problem.model.group[bundles.bundle == loser]] = row.max() + 1
        return row

    @cached_property
    def _at_home(self) -> Floats:
        """(chains, groups) how often each chain has each group in its consensus row."""
        parts = np.split(self.votes, self.chains)
        return np.array([(votes == self.row).sum(axis=0, dtype=np.int32) / len(votes) for votes in parts])

    @cached_property
    def share(self) -> Floats:
        """How often each group is in its consensus row."""
        return self._at_home.mean(axis=0)

    @cached_property
    def calibration(self) -> Floats | None:
        """The change to the log odds of each share: the model's fitted one, and the finder's doubt about the row.

        A row is as likely to be an entity as its surest mention is to be a name. A group that a decision places keeps
        its share.
        """
        change = self.problem.model.calibration(self.consensus, self.share)
        if (is_name := self.problem.name_probability) is not None:
            is_entity = (np.arange(self.size) < self.seeds).astype(np.float64)
            np.maximum.at(is_entity, self.row, np.where(self._decided, 1, is_name))
            before = log_odds(self.share)
            change = log_odds(is_entity[self.row] / (1 + np.exp(-before - (0 if change is None else change)))) - before
        return None if change is None else np.where(self._decided, 0, change)

    @cached_property
    def _decided(self) -> Flags:
        decided = self.problem.model.group[self.problem.bundles.bundle >= 0]
        return np.bincount(decided, minlength=len(self.row)) > 0

    @cached_property
    def probability(self) -> Floats:
        if self.calibration is None:
            return self.share
        return np.where(self._decided, self.share, 1 / (1 + np.exp(-log_odds(self.share) - self.calibration)))

    @property
    def agreement(self) -> Floats:
        """For each group, 1 less the widest gap between two chains' probabilities for its row."""
        return 1 - np.ptp(self._at_home, axis=0)

    def options(self) -> Shares:
        """Each group's own row, then the others that it may be in, with their shares before any calibration.

        The row -1 stands for all rows outside the consensus.
        """
        votes = Shares.of(self.votes)
        group, row, share = votes.where(votes.value != self.row[votes.item])
        group, row, share = sum_by_pair(group, np.where(row < self.size, row + 1, 0), share)
        likeliest = np.argsort(-share, kind="stable")
        item = np.append(np.arange(len(self.row)), group[likeliest])
        every = Shares(item, np.append(self.row, row[likeliest] - 1), np.append(self.share, share[likeliest]))
        return every.where(np.argsort(item, kind="stable"))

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

    @cached_property
    def cells(self) -> Shares:
        """The values of cell `row * width + column`, with -1 for empty. A cell that is always empty is left out.

        Most cells are the same in every sample, so only the departures from the first sample are held and counted.
        """
        first = self._cells_in(0)

        def departures(number: int) -> tuple[Ints, Ints]:
            cells = self._cells_in(number)
            places = np.flatnonzero(cells != first)
            return places, cells[places]

        later = map_in_threads(departures, range(1, len(self.samples)))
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

    @cached_property
    def consensus(self) -> Sample:
        cells = self.cells.winners(self.size * self.width).reshape(self.size, self.width)
        cells[cells >= len(self.problem.model.values)] = -1
        return Sample(self.row, cells, self.samples[-1].parameters)
