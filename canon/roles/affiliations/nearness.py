"""Linking rows by nearness, as players to teams, and measuring how far a corpus bears that out.

Three things count: sharing passages, standing near a mention of the other row, and standing near somebody who is
linked to it. How much each manner of nearness counts is learned from the rows whose passages leave no doubt.
"""

from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, lookup, pair_keys, sum_by_pair

REACH = 2
"""How many mentions of each kind count as near, on either side."""
GAPS = (12, 30, 60, 120, 250, 500)
MANNERS = 2 * 2 * REACH * (len(GAPS) + 1)
SHARED_PASSAGE = 3.0
"""The log odds that one shared passage adds."""
MOST_PER_PASSAGE = 2.5
TEMPER = 0.5
PSEUDO_COUNT = 10
MOST_TARGETS_IN_A_PASSAGE = 12
ROUNDS = 2


class Mentions(NamedTuple):
    """The mentions of the rows to link (the sources) and of the rows to link them to, in the order of the text."""

    row: Ints
    passage: Ints  # numbered from 0, in order
    position: Ints
    is_target: Flags


class Links(NamedTuple):
    source: Ints
    target: Ints
    value: Floats


def _neighbours(mentions: Mentions) -> tuple[Ints, Ints, Ints]:
    """Each source mention with the mentions of other rows near it, and the manner in which they are near."""
    own, found = np.flatnonzero(~mentions.is_target), []
    for kind, others in enumerate((np.flatnonzero(mentions.is_target), own)):
        before, after = np.searchsorted(others, own) - 1, np.searchsorted(others, own, "right")
        for step, place in enumerate([before - i for i in range(REACH)] + [after + i for i in range(REACH)]):
            valid = (place >= 0) & (place < len(others))
            one, other = own[valid], others[place[valid]]
            near = (mentions.passage[one] == mentions.passage[other]) & (mentions.row[one] != mentions.row[other])
            one, other = one[near], other[near]
            gap = np.searchsorted(GAPS, np.abs(mentions.position[one] - mentions.position[other]))
            found.append((one, other, (kind * 2 * REACH + step) * (len(GAPS) + 1) + gap))
    one, other, manner = map(np.concatenate, zip(*found, strict=True))
    return one, other, manner


class Nearness:
    """An appearance is one source in one passage. A choice is an appearance with one of its passage's targets."""

    def __init__(self, mentions: Mentions) -> None:
        self.mentions, self.size = mentions, int(mentions.row.max()) + 1
        row, passage, _, is_target = mentions
        self.passage, self.who, _ = sum_by_pair(passage[~is_target], row[~is_target])
        where, target, _ = sum_by_pair(passage[is_target], row[is_target])
        self.presence = np.bincount(target, minlength=self.size) / (passage[-1] + 1)
        present = Ragged.from_pairs(where, target, int(passage[-1]) + 1)
        place_in_passage = np.arange(len(present.values)) - present.starts[present.owners]
        self.choices = present.keep(place_in_passage < MOST_TARGETS_IN_A_PASSAGE).take(self.passage)
        self.keys, self.pair = np.unique(
            pair_keys(self.who[self.choices.owners], self.choices.values), return_inverse=True
        )
        self.source, self.target = self.keys >> 32, self.keys & 0xFFFFFFFF

    def reliability(self, prior: float) -> float:
        """How much more often than by chance a source's passage names the target that its other passages favour.

        That is near 1 for players and their teams, and near 0 for politicians and newspapers. Each source that has
        several passages counts once, and `prior` counts as PSEUDO_COUNT more of them.
        """
        shared, passages = np.bincount(self.pair, minlength=len(self.keys)), np.bincount(self.who, minlength=self.size)
        most = np.zeros(self.size)
        np.maximum.at(most, self.source, shared)
        favourite = lookup(self.target, best_by(self.source, shared, self.size))
        # With one passage held out, a favourite is confirmed by all of its passages but the one that made it so.
        tested = np.flatnonzero((passages > 1) & (most > 0))
        confirmed, chance = (most[tested] - 1) / (passages[tested] - 1), self.presence[favourite[tested]]
        return float(((confirmed - chance).sum() + PSEUDO_COUNT * prior) / ((1 - chance).sum() + PSEUDO_COUNT))

    def distribution(self, known: Links) -> Links:
        """Each source's probability for each target. `known` adds log odds to some pairs."""
        source, target, size, choices = self.source, self.target, self.size, self.choices
        row, passage, _, is_target = self.mentions
        if not len(source):
            return Links(source, target, np.empty(0))
        place, valid = _find(self.keys, pair_keys(known.source, known.target))
        shared = SHARED_PASSAGE * np.bincount(self.pair) + np.bincount(place[valid], known.value[valid], len(source))

        one, other, manner = _neighbours(self.mentions)
        appearance = np.searchsorted(pair_keys(self.passage, self.who), pair_keys(passage[one], row[one]))
        choice_keys = pair_keys(choices.owners, choices.values)
        chance = 1 / np.maximum(choices.lengths[appearance], 2)
        probability = _normalised(source, shared, size)
        best = best_by(source, probability, size)
        link = sure = lookup(target, np.where(probability[best] > 0.9, best, -1))
        for _ in range(ROUNDS):
            pointed = np.where(is_target[other], row[other], link[row[other]])
            choice, valid = _find(choice_keys, pair_keys(appearance, np.maximum(pointed, 0)))
            valid &= pointed >= 0
            taught = valid & (sure[row[one]] >= 0)
            odds = _log_odds(manner[taught], (pointed == sure[row[one]])[taught], chance[taught])
            near = np.bincount(choice[valid], odds[manner[valid]], len(choice_keys)) * TEMPER
            near = MOST_PER_PASSAGE * np.tanh(near / MOST_PER_PASSAGE)
            probability = _normalised(source, shared + np.bincount(self.pair, near), size)
            link = lookup(target, best_by(source, probability, size))
        return Links(source, target, probability)


def _find(keys: Ints, wanted: Ints) -> tuple[Ints, Flags]:
    """Where each wanted key stands among the sorted keys, and whether it is there at all."""
    place = np.searchsorted(keys, wanted)
    return place, np.append(keys, -1)[place] == wanted


def _log_odds(manner: Ints, agrees: Flags, chance: Floats) -> Floats:
    """For each manner of nearness, how much likelier than chance it points to the right row."""
    step, gap = np.divmod(np.arange(MANNERS), len(GAPS) + 1)
    prior = 0.5 + 0.4 / (1 + step % REACH) / (1 + gap / 2)
    right = np.bincount(manner, agrees * (1 - chance), MANNERS) + PSEUDO_COUNT * prior / 2
    wrong = np.bincount(manner, ~agrees * chance, MANNERS) + PSEUDO_COUNT * (1 - prior) / 2
    return np.log(right / wrong)


def _normalised(source: Ints, log_weight: Floats, size: int) -> Floats:
    weight = np.exp(log_weight - log_weight[best_by(source, log_weight, size)[source]])
    return weight / np.bincount(source, weight)[source]
