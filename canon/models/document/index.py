"""A fixed index from each name to the groups that could share its row."""

from itertools import combinations

import numpy as np

from canon.arrays import Ints, Ragged, first_by, pair_keys, sum_by_pair
from canon.models.constraints import Bundles
from canon.models.document.groups import Groups
from canon.models.document.readings import Readings
from canon.models.document.records import Index

ALONE, IN_FULL, PAIRED = range(3)
"""A list holds the names that are one value alone, that have it among others, or that pair it with value `n - 2`."""


def _lists(readings: Readings, variants: Ints) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints]]:
    """Pairs of (reading, list key): the lists that each reading is in, and those that it draws from."""
    same = np.arange(len(readings.slot))
    one, other, _ = sum_by_pair(
        np.concatenate([same, variants[:, 0], variants[:, 1]]), np.concatenate([same, variants[:, 1], variants[:, 0]])
    )
    near = Ragged.from_pairs(one, other, len(same))
    core, full = readings.core, readings.fullness > 1
    reading, place = np.nonzero(core >= 0)
    value = core[reading, place]
    inside = [(reading, pair_keys(value, np.where(full[reading], IN_FULL, ALONE)))]
    alike = near.take(value)
    asker = reading[alike.owners]
    lone = ~full[asker]
    outside = [
        (asker, pair_keys(alike.values, np.array(ALONE))),
        (asker[lone], pair_keys(alike.values[lone], np.array(IN_FULL))),
    ]
    for left, right in combinations(range(core.shape[1]), 2):
        both = np.flatnonzero((core[:, left] >= 0) & (core[:, right] >= 0))
        a, b = core[both, left], core[both, right]
        inside.append((both, pair_keys(a, b + PAIRED)))
        like_a, like_b = near.take(a), near.take(b)
        outside.append((both[like_a.owners], pair_keys(like_a.values, b[like_a.owners] + PAIRED)))
        outside.append((both[like_b.owners], pair_keys(a[like_b.owners], like_b.values + PAIRED)))
    joined = [tuple(map(np.concatenate, zip(*pairs, strict=True))) for pairs in (inside, outside)]
    return joined[0], joined[1]  # type: ignore[return-value]


def units_of(groups: Groups, bundles: Bundles, seeds: int) -> Ints:
    """Each group's bundle, or its number among the seeds after those, or -1."""
    unit = groups.bundle.copy()
    first_seed = groups.name.max() + 1 - seeds
    seeded = groups.name >= first_seed
    unit[seeded] = bundles.size + groups.name[seeded] - first_seed
    return unit


def build_index(readings: Readings, variants: Ints, groups: Groups, unit: Ints, kin: Ints, bundles: Bundles) -> Index:
    names, name = len(readings.best), readings.name
    (member, member_key), (asker, asked_key) = _lists(readings, variants)
    used = (np.bincount(groups.name, minlength=names) > 0)[name[member]]
    keys, number = np.unique(member_key[used], return_inverse=True)
    in_lists = Ragged.from_pairs(*sum_by_pair(name[member[used]], number)[:2], names).take(groups.name)
    lists = Ragged.from_pairs(in_lists.values, in_lists.owners, len(keys))
    place = np.searchsorted(keys, asked_key)
    exists = np.append(keys, -1)[place] == asked_key
    sources = Ragged.from_pairs(*sum_by_pair(name[asker[exists]], place[exists])[:2], names)

    tied, size = np.flatnonzero(unit >= 0), int(unit.max()) + 1
    pairs = np.concatenate([bundles.apart, bundles.apart[:, ::-1]])
    apart = Ragged.from_pairs(pairs[:, 0], first_by(unit[tied], size, tied)[pairs[:, 1]], size)
    free = np.flatnonzero((unit < 0) & (kin >= 0))
    units, kindred = Ragged.from_pairs(unit[tied], tied, size), Ragged.from_pairs(kin[free], free, int(kin.max()) + 1)
    return Index(*sources, *lists, *units, *apart, *kindred)
