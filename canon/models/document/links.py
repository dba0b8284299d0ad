"""Linked columns: each row's distribution over the rows of another kind, such as a player's over teams.

Three things count: sharing documents, standing near a mention of the other row, and standing near somebody who is
linked to it. How much each kind of nearness counts is learned from the rows whose documents leave no doubt.
"""

from dataclasses import dataclass

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, first_by, lookup, pair_keys, sum_by_pair

REACH = 2
"""How many mentions of each kind count as near, on either side."""
GAPS = (12, 30, 60, 120, 250, 500)
CELLS = 2 * 2 * REACH * (len(GAPS) + 1)
SHARED_DOCUMENT = 3.0
"""The log odds that one shared document adds."""
MOST_PER_DOCUMENT = 2.5
TEMPER = 0.5
IMAGINED_PAIRS = 10
MOST_LINKED_IN_A_PASSAGE = 12
ROUNDS = 2
SEEDED = 1000.0


@dataclass(frozen=True)
class Neighbours:
    """Group `group[i]` has a mention near one of `other[i]`, in the manner `cell[i]`."""

    group: Ints
    other: Ints
    cell: Ints
    passage: Ints  # (groups,)
    main: Flags  # (groups,)
    linked: Flags

    @classmethod
    def find(cls, group: Ints, position: Ints, passage: Ints, main: Flags, linked: Flags) -> "Neighbours":
        """`group` and `position` are by mention; the rest are by group."""
        position, group = position[group >= 0], group[group >= 0]
        order = np.lexsort([position, passage[group]])
        group, position = group[order], position[order]
        own = np.flatnonzero(main[group])
        found = []
        for kind, flags in enumerate((linked, main)):
            others = np.flatnonzero(flags[group])
            before, after = np.searchsorted(others, own) - 1, np.searchsorted(others, own, "right")
            for step, place in enumerate([before - i for i in range(REACH)] + [after + i for i in range(REACH)]):
                valid = (place >= 0) & (place < len(others))
                a, b = own[valid], others[place[valid]]
                a, b = (side[passage[group[a]] == passage[group[b]]] for side in (a, b))
                gap = np.searchsorted(GAPS, np.abs(position[a] - position[b]))
                found.append((group[a], group[b], (kind * 2 * REACH + step) * (len(GAPS) + 1) + gap))
        return cls(*(np.concatenate(part) for part in zip(*found, strict=True)), passage, main, linked)  # type: ignore[call-arg]

    def distribution(self, row: Ints, favoured: tuple[Ints, Ints]) -> tuple[Ints, Ints, Floats]:
        """Pairs of rows in order, with the probability of each link. `favoured` pairs agree with a seed."""
        size, passages = int(row.max()) + 1, int(self.passage[-1]) + 1
        where, who, _ = sum_by_pair(self.passage[self.main], row[self.main])
        present = Ragged.from_pairs(*sum_by_pair(self.passage[self.linked], row[self.linked])[:2], passages)
        present = present.keep(
            np.arange(len(present.values)) - present.starts[present.owners] < MOST_LINKED_IN_A_PASSAGE
        )
        choices = present.take(where)  # for each table, the linked rows in its passage
        table = choices.owners
        keys, pair = np.unique(pair_keys(who[table], choices.values), return_inverse=True)
        source, target = (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
        if not len(keys):
            return source, target, np.empty(0)
        shared = SHARED_DOCUMENT * np.bincount(pair) + SEEDED * np.isin(keys, pair_keys(*favoured))

        apart = row[self.group] != row[self.other]
        group, other, cell = self.group[apart], self.other[apart], self.cell[apart]
        own_table = np.searchsorted(pair_keys(where, who), pair_keys(self.passage[group], row[group]))
        choice_keys = pair_keys(table, choices.values)
        chance = 1 / np.maximum(choices.lengths[own_table], 2)
        probability = _normalised(source, shared, size)
        sure = lookup(target, np.where(probability[best := best_by(source, probability, size)] > 0.9, best, -1))
        link = sure
        for _ in range(ROUNDS):
            pointed = np.where(self.linked[other], row[other], link[row[other]])
            place = np.searchsorted(choice_keys, key := pair_keys(own_table, np.maximum(pointed, 0)))
            valid = (pointed >= 0) & (np.append(choice_keys, -1)[place] == key)
            taught = valid & (sure[row[group]] >= 0)
            odds = _log_odds(cell[taught], (pointed == sure[row[group]])[taught], chance[taught])
            near = np.bincount(place[valid], odds[cell[valid]], len(table)) * TEMPER
            near = MOST_PER_DOCUMENT * np.tanh(near / MOST_PER_DOCUMENT)
            probability = _normalised(source, shared + np.bincount(pair, near), size)
            link = lookup(target, best_by(source, probability, size))
        return source, target, probability


def _log_odds(cell: Ints, agrees: Flags, chance: Floats) -> Floats:
    """For each manner of nearness, how much likelier than chance it points to the right row."""
    step, gap = np.divmod(np.arange(CELLS), len(GAPS) + 1)
    prior = 0.5 + 0.4 / (1 + step % REACH) / (1 + gap / 2)
    right = np.bincount(cell, agrees * (1 - chance), CELLS) + IMAGINED_PAIRS * prior / 2
    wrong = np.bincount(cell, ~agrees * chance, CELLS) + IMAGINED_PAIRS * (1 - prior) / 2
    return np.log(right / wrong)


def _normalised(source: Ints, log_weight: Floats, size: int) -> Floats:
    weight = np.exp(log_weight - log_weight[best_by(source, log_weight, size)[source]])
    return weight / np.bincount(source, weight)[source]


def draw_links(source: Ints, target: Ints, probability: Floats, size: int, uniforms: Floats) -> Ints:
    """For each line of `uniforms` (draws, rows), a target for each row, or -1."""
    first = first_by(source, size)
    ranks = np.cumsum(first >= 0) - 1
    place = np.searchsorted(np.cumsum(probability), ranks + uniforms)
    return lookup(
        target, np.where(first >= 0, np.clip(place, first, first + np.bincount(source, minlength=size) - 1), -1)
    )
