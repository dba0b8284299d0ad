"""How alike rows look, apart from what the model believes: by their words and by the company that they keep.

A model can be sure and wrong: nothing in their spelling ties “Ada” to “Miss Kell”. These rough odds only decide
what is worth asking.
"""

from collections import defaultdict
from collections.abc import Container
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from canon.arrays import Flags, Floats
from canon.names import lexicon
from canon.names.words import fold, number

DIMENSIONS = 48
ROUNDS = 2

# Factors on the odds that two sets of mentions are one entity.
SHARED_NAME = 10
OTHER_NAME = 0.01
OTHER_MARRIED_NAME = 0.2
OTHER_SALUTATION = 0.05
FORMAL_AND_FAMILIAR = 0.25
OTHER_SEX = 0.005
NICKNAME = 0.2
"""How much a nickname counts as the name itself."""


def unit_length(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-3)


def circles(presence: sparse.csr_array) -> Floats:
    """A vector for each row, close to those of the rows that are named in the same documents, or near them.

    `presence` is rows by documents. Each row starts in a random direction, which spreads through its documents. A
    vector is the longer the fewer documents name the row, so their sum over a document says what it is about.
    """
    weight = np.log1p(presence.shape[1] / np.maximum(presence.sum(axis=1), 1)).astype(np.float32)[:, None]
    rows = weight * np.random.default_rng(0).standard_normal((presence.shape[0], DIMENSIONS), np.float32)
    for _ in range(ROUNDS):
        rows = weight * unit_length(presence @ unit_length(presence.T @ rows))
    return rows


class Words(NamedTuple):
    """What their words say about every two of some items."""

    odds: Floats  # (items, items) the factor on the odds that the two are one entity
    sharing: Floats  # (items, items) from 0 to 1, how surely they share a name, under no other salutation
    whole: Flags  # (items,) whether it fills more than one column of names, as a full name does


def compare_words(variants: pd.DataFrame, size: int) -> Words:
    """`variants` has `item` (below `size`), `column`, `value` and `mention_count`."""
    if variants.empty:
        return Words(np.ones((size, size)), np.zeros((size, size)), np.zeros(size, np.bool_))
    item, count = variants["item"].to_numpy(np.int64), variants["mention_count"].to_numpy(np.float64)
    column, columns = variants["column"].factorize()
    value, words = number([fold(text) for text in variants["value"]])
    given = np.array([lexicon.column_hint(name) == "given" for name in columns], np.bool_)[column]
    related = _related(words, np.bincount(value, given, len(words)) > 0)

    def among(listed: Container[str]) -> Flags:
        return np.array([word in listed for word in words], np.bool_)[value]

    def agreement(chosen: Flags) -> tuple[Floats, Floats]:
        """How surely two items share one of the chosen words, and both show any. One stray mention says little."""
        sure = count[chosen] / (count[chosen] + 1)
        shown = sparse.csr_array((sure, (item[chosen], value[chosen])), (size, len(words)), np.float32)
        filled = shown.max(axis=1).toarray()
        return np.minimum((shown @ related @ shown.T).toarray(), 1), np.outer(filled, filled)

    votes = np.array([[_sex(word, False), _sex(word, True)] for word in words]).reshape(-1, 2)[value, given.astype(int)]
    sex = np.bincount(item, votes * count, size) / np.maximum(np.bincount(item, (votes != 0) * count, size), 1)
    alike, addressed = agreement(among(lexicon.salutations()))
    readdressed = addressed * (alike == 0)

    describing, names = among(lexicon.titles()) | among(lexicon.legal_forms()), np.zeros(len(item), np.bool_)
    clashes, filled = np.zeros((size, size), np.float32), np.zeros(size, np.int64)
    for place in range(len(columns)):
        if describing[chosen := column == place].mean() < 0.5:
            agree, both = agreement(chosen)
            clashes += both * (agree == 0)
            names |= chosen
            filled += both.diagonal() > 0
    # A lone word may have been read into the wrong column, so names agree across columns.
    sharing = agreement(names)[0]
    lone = filled == 1
    clashes[(sharing > 0) & (lone[:, None] | lone)] = 0
    rivals = np.outer(lone, lone) & (addressed > 0) & (sharing == 0)  # Mr. Kell and Mr. Voss, in whatever columns
    married = rivals & (alike == 0) & np.outer(sex > 0, sex > 0)
    clashes[rivals] = 1
    odds = np.where(
        married, OTHER_MARRIED_NAME, OTHER_NAME**clashes * OTHER_SALUTATION ** (readdressed * (sharing > 0))
    )
    formal = np.bincount(item, among(lexicon.FORMAL_TITLES) * count, size) > 0
    familiar = np.bincount(item, given * count, size) > 2 * np.bincount(item, among(lexicon.titles()) * count, size)
    odds *= np.where((np.outer(formal, familiar) | np.outer(familiar, formal)) & (sharing == 0), FORMAL_AND_FAMILIAR, 1)
    odds *= (1 + SHARED_NAME * sharing * (clashes == 0)) * np.maximum(1 + np.outer(sex, sex), OTHER_SEX)
    return Words(odds, sharing * (1 - readdressed), filled > 1)


def _sex(word: str, given: bool) -> float:
    """From -1 for a man's title or given name to 1 for a woman's."""
    if word in lexicon.FEMALE_TITLES or word in lexicon.MALE_TITLES:
        return 1.0 if word in lexicon.FEMALE_TITLES else -1.0
    bearers = lexicon.name_frequencies().get(word) if given else None
    return (bearers.female - bearers.male) / (sum(bearers) + 2) if bearers else 0.0


@cache
def _full_names() -> dict[str, set[str]]:
    names = defaultdict(set)
    for name, nicknames in lexicon.nicknames().items():
        for nickname in nicknames:
            names[nickname].add(name)
    return dict(names)


def _related(words: list[str], given: Flags) -> sparse.csr_array:
    """1 for a word with itself, and a little for two forms of one given name."""
    roots = [
        (place, root)
        for place in np.flatnonzero(given)
        for root in (words[place], *_full_names().get(words[place], ()))
    ]
    places = np.array([place for place, _ in roots], np.int64), number([root for _, root in roots])[0]
    has = sparse.csr_array((np.ones(len(roots), np.bool_), places), (len(words), len(roots)))
    return (NICKNAME * (has @ has.T)).maximum(sparse.eye_array(len(words))).astype(np.float32)
