"""From samples to one consensus table, and the distributions around it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from canon.arrays import Flags, Floats, sum_by_pair
from canon.models.base import Sample, log_odds
from canon.sampling.alignment import Alignment, Shares
from canon.sampling.problem import Problem


class Posterior:
    """What the samples say of the consensus table. It keeps the counts of an `Alignment`, and not its large arrays."""

    def __init__(self, problem: Problem, chains: Sequence[Sequence[Sample]]) -> None:
        aligned = Alignment(problem, chains)
        self.problem, self.row, self.size = problem, aligned.row, aligned.size
        self.seeds = len(problem.corpus.seeds.rows)
        self.cells, self.near_duplicates = aligned.cells(), aligned.near_duplicates()
        votes = Shares.of(aligned.votes)
        self._votes_away = votes.where(votes.value != self.row[votes.item])

        by_chain = np.split(aligned.votes, len(chains))
        at_home = np.array([(own == self.row).sum(axis=0, dtype=np.int32) / len(own) for own in by_chain])
        self.share: Floats = at_home.mean(axis=0)
        """How often each group is in its consensus row."""
        self.agreement: Floats = 1 - np.ptp(at_home, axis=0)
        """For each group, 1 less the widest gap between two chains' shares for its row."""

        cells = self.cells.winners(self.size * aligned.width).reshape(self.size, aligned.width)
        cells[cells >= len(problem.model.values)] = -1
        self.consensus = Sample(self.row, cells, aligned.samples[-1].parameters)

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

    def options(self) -> Shares:
        """Each group's own row, then the others that it may be in, with their shares before any calibration.

        The row -1 stands for all rows outside the consensus.
        """
        group, row, share = self._votes_away
        group, row, share = sum_by_pair(group, np.where(row < self.size, row + 1, 0), share)
        likeliest = np.argsort(-share, kind="stable")
        item = np.append(np.arange(len(self.row)), group[likeliest])
        every = Shares(item, np.append(self.row, row[likeliest] - 1), np.append(self.share, share[likeliest]))
        return every.where(np.argsort(item, kind="stable"))
