"""Distinct names in order of fullness, and the pairs of them that may be one entity."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, Ragged, first_by, pair_keys
from canon.models.document.statements import STATEMENTS, Statements
from canon.names.compare import compare
from canon.names.index import IS_KEYED, NameIndex, alike_within, name_keys
from canon.names.parsed import Role
from canon.names.profiles import Profiles

FULL_SEARCH = 20_000
"""Up to this many names, the search uses letter n-grams and its greatest limit and reach. Past it, both shrink."""
LIMIT, REACH = (3, 12), (24, 200)
MOST_USES = 500
"""Counts enter the features no higher than they commonly were in training."""
CORPUS_FEATURES = ("identical", "short uses", "full uses", "short beside full", "full beside short", *STATEMENTS)


def rank_names(spellings: Profiles, spelling: Ints, uses: Ints | None = None) -> tuple[Profiles, Ints, Floats]:
    """Merge the spellings that parse alike, and order the names so that each can stand for those before it.

    Names of two words or more come first, and within each part the longer and the more used. `spelling` has an entry
    for each group. Returns the names, each spelling's name, and each name's uses.
    """
    tokens = Ragged(spellings.starts, spellings.word)
    word, role, owner = spellings.words[tokens.values], spellings.role, tokens.owners
    place = np.arange(len(owner)) - tokens.starts[owner]
    identity = spellings.kind.astype(np.int64)
    np.add.at(identity, owner, word["hash"] * (2 * (place * len(Role) + role) + 1))
    name, distinct = pd.factorize(identity)
    first = first_by(name, len(distinct))

    def count(flags: Flags | Floats) -> Floats:
        return np.bincount(owner, flags, tokens.size)[first]

    is_initial = (word["end"] - word["first"] == 1) & (spellings.letters[word["first"]] < 128) & (role <= Role.LONE)
    words = count(IS_KEYED[role] * np.where(is_initial, 0.5, 1))
    is_full = count(IS_KEYED[role] & ~is_initial & (role != Role.SUFFIX)) >= 2
    titled = count(np.isin(role, [Role.SALUTATION, Role.OFFICE, Role.LEGAL])) > 0
    used = np.bincount(name[spelling], uses, len(distinct))
    detail = np.minimum(words, 4) + ~is_full * (0.3 * titled + 0.1 * np.abs(spellings.sex[first]))
    letters = count(IS_KEYED[role] * (word["end"] - word["first"]))
    order = np.lexsort([-letters, -detail - np.where(is_full, 0.5, 0.05) * np.log1p(used), ~is_full])
    return spellings.take(first[order]).with_spread(), np.argsort(order).astype(np.int32)[name], used[order]


def pair_features(short: Profiles, ones: Ints, full: Profiles, others: Ints, corpus_features: Floats) -> Floats:
    return np.hstack([compare(short, ones, full, others), corpus_features], dtype=np.float32)


def scaled_count(count: Ints | Floats) -> Floats:
    return np.log(np.clip(count, 1, MOST_USES), dtype=np.float32) / 3


@dataclass(frozen=True)
class Pairs:
    """Name `short[i]` may stand for `full[i]`, which is itself or an earlier name. Pairs are in order of both."""

    names: Profiles
    short: Ints
    full: Ints
    starts: Ints  # (names + 1,) each name's first pair
    far: Ragged  # for each name, its pairs that are tried across passages, and not only within them
    corpus_features: Floats  # (pairs, len(CORPUS_FEATURES))

    def features(self, part: slice) -> Floats:
        return pair_features(self.names, self.short[part], self.names, self.full[part], self.corpus_features[part])


def find_pairs(
    names: Profiles, uses: Floats, passages: Ragged, stated: Statements, typed: Flags
) -> tuple[Pairs, Flags]:
    """Pair each name with itself, its nearest neighbours, alike names in its passages, and those stated of it.

    `passages` lists each passage's names. Two names that are `typed` by the user pair only within their kind.
    Also returns, for each name in `passages`, whether its passage holds an earlier name that is like it.
    """
    every, ease = np.arange(names.size), min(1, FULL_SEARCH / names.size)
    keys = name_keys(names, grams=ease == 1)
    limit, reach = (max(least, round(most * ease)) for least, most in (LIMIT, REACH))
    nearest = NameIndex.build(keys, uses).search(keys, limit, reach, before=every)
    later, earlier = alike_within(keys, *passages).T
    beside, times = np.unique(pair_keys(passages.values[later], passages.values[earlier]), return_counts=True)
    beside_earlier = np.zeros(len(passages.values), np.bool_)
    beside_earlier[later[passages.values[later] != passages.values[earlier]]] = True
    said = pair_keys(np.maximum(stated.one, stated.other), np.minimum(stated.one, stated.other))
    far = np.concatenate([pair_keys(every, every), pair_keys(nearest.owners, nearest.values), said[stated.is_alias]])

    pairs = np.unique(np.concatenate([far, beside]))
    short, full = (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)
    allowed = (names.kind[short] == names.kind[full]) | ~(typed[short] & typed[full])
    lookup, short, full = pd.Index(pairs[allowed]), short[allowed], full[allowed]

    def total(wanted: Ints, amounts: Ints | None = None) -> Floats:
        return np.bincount(lookup.get_indexer(wanted) + 1, amounts, len(short) + 1)[1:]

    differ = short != full
    together = total(beside, times) * differ
    columns = [~differ, scaled_count(uses[short]), scaled_count(uses[full])]
    columns += [np.minimum(together / np.maximum(uses[side], 1), 1) for side in (short, full)]
    columns += [differ & (total(said[stated.kind == kind]) > 0) for kind in range(len(STATEMENTS))]
    own = Ragged.from_lengths(np.bincount(short, minlength=names.size), np.arange(len(short)))
    return Pairs(
        names, short, full, own.starts, own.keep(total(far) > 0), np.array(columns, np.float32).T
    ), beside_earlier
