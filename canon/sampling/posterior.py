"""From samples to one consensus table, and the distributions around it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged, first_by, lookup, sum_by_pair
from canon.models.base import Sample, log_odds
from canon.parallel import meanwhile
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
        self.samples = [problem.with_fixed_cells(sample) for chain in chains for sample in chain]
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
        anchor, half = self.problem.model.anchor, len(self.samples) // 2

        def match(part: slice) -> list[tuple[Ints, Ints]]:
            matched = []
            for sample, votes in zip(self.samples[part], self.votes[part], strict=True):
                label, holder = match_rows(sample.row, len(sample.cells), *members, anchor, self.seeds)
                np.take(label, sample.row, out=votes, mode="wrap")  # the default mode copies
                matched.append((np.where(label < self.size, label, -1), holder))
            return matched

        later = meanwhile(match, slice(half, None))
        self.labels, self.holders = zip(*match(slice(half)), *later.result(), strict=True)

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
        """Each group's own row, then the others that it may be in; -1 stands for all rows outside the consensus."""
        votes = Shares.of(self.votes)
        group, row, share = votes.where(votes.value != self.row[votes.item])
        group, row, share = sum_by_pair(group, np.where(row < self.size, row + 1, 0), share)
        likeliest = np.argsort(-share, kind="stable")
        item = np.append(np.arange(len(self.row)), group[likeliest])
        every = Shares(item, np.append(self.row, row[likeliest] - 1), np.append(self.probability, share[likeliest]))
        return every.where(np.argsort(item, kind="stable"))

    @property
    def width(self) -> int:
        return max(sample.cells.shape[1] for sample in self.samples)

    @cached_property
    def cells(self) -> Shares:
        """The values of cell `row * width + column`, with -1 for an empty cell."""
        votes = np.full((len(self.samples), self.size, self.width), -1, np.int32)
        for sample, holder, cells in zip(self.samples, self.holders, votes, strict=True):
            cells[:, : sample.cells.shape[1]] = sample.cells[holder]
        for cells in votes:  # a row's holder in a sample need not hold the mention that a fixed cell hangs on
            self.problem.fix_cells(self.row, cells)
        return Shares.of(votes.reshape(len(votes), -1))

    def near_duplicates(self) -> Shares:
        """How often most of one row's mentions sit in another row."""
        hosts = Shares.of(np.array([label[holder] for label, holder in zip(self.labels, self.holders, strict=True)]))
        row, host, share = hosts.where((hosts.value >= 0) & (hosts.value != hosts.item))
        row, host, share = sum_by_pair(np.minimum(row, host), np.maximum(row, host), share)
        pairs = Shares(row, host, np.minimum(share, 1))
        return pairs.where(np.argsort(-pairs.share, kind="stable"))

    @cached_property
    def consensus(self) -> Sample:
        cells = self.cells.winners(self.size * self.width).reshape(self.size, self.width)
        cells[cells >= len(self.problem.model.values)] = -1
        return Sample(self.row, cells, self.samples[-1].parameters)
