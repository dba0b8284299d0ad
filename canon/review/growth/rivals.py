"""The rows that new names could belong to, for all the names at once."""

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, Ragged, first_by, pair_keys, sum_by_pair
from canon.corpus.encoding import encode
from canon.models.document.schema import infer_schema
from canon.models.document.variants import find_variants
from canon.review.link.reader import read_corpus

MOST_RIVALS = 8
"""Of the rows that fit a name in one way, only the most mentioned are considered."""


def _join(asker: Ints, wanted: Ints, key: Ints, row: Ints) -> tuple[Ints, Ints]:
    """Pairs of an asker and a row that has the key it wants. Rows come in the table's order."""
    distinct, code = np.unique(wanted, return_inverse=True)
    place = pd.Index(distinct).get_indexer(key)
    rows = Ragged.from_pairs(*sum_by_pair(place[place >= 0], row[place >= 0])[:2], len(distinct))
    found = rows.keep(np.arange(len(rows.values)) - rows.starts[rows.owners] < MOST_RIVALS).take(code)
    return asker[found.owners], found.values


def _unexplained(document: Ints, first: Ints, last: Ints) -> Flags:
    """Whether a short name's word is in no full name of its document."""
    full = first != last
    held = np.append(pair_keys(document[full], first[full]), pair_keys(document[full], last[full]))
    return ~full & ~np.isin(pair_keys(document, last), held)


def find_rivals(known: pd.DataFrame, new: pd.DataFrame, seeds: pd.DataFrame) -> tuple[Ints, Ints]:
    """Pairs of a new name's number and a row that it may mean, in order.

    Both frames have `mention` and `type`. `known` has the `row` of each, and `new` the number of its `document`.
    """
    corpus = encode(pd.concat([frame[["mention", "type"]] for frame in (known, new)]), seeds)
    readings = read_corpus(corpus, infer_schema(corpus))
    core = readings.core
    columns = (core >= 0).argmax(axis=1), core.shape[1] - 1 - (core[:, ::-1] >= 0).argmax(axis=1)
    first, last = (core[np.arange(len(core)), column] for column in columns)
    variants = find_variants(readings, Ragged.from_lists([]))
    same = np.arange(len(readings.slot))
    ends = np.concatenate([same, *variants.T[:2]]), np.concatenate([same, *variants.T[1::-1]])
    alike = Ragged.from_pairs(*ends, len(same))

    ways = Ragged(readings.starts, np.arange(len(core))).keep(last >= 0)
    old, added = ways.take(corpus.spelling[: len(known)]), ways.take(corpus.spelling[len(known) :])
    row, old_first, old_last = known["row"].to_numpy()[old.owners], first[old.values], last[old.values]
    alone = _unexplained(new["document"].to_numpy()[added.owners], first[added.values], last[added.values])
    short = np.unique(added.values[alone])
    full = np.unique(added.values[(first != last)[added.values]])

    firsts, lasts, words = alike.take(first[full]), alike.take(last[full]), alike.take(last[short])
    asker = full[np.append(firsts.owners, lasts.owners)]
    wholes = np.append(
        pair_keys(firsts.values, last[full][firsts.owners]), pair_keys(first[full][lasts.owners], lasts.values)
    )
    unnamed = (first_by(row[old_first != old_last], int(row.max(initial=0)) + 1) < 0)[row]
    pairs = [
        _join(asker, wholes, pair_keys(old_first, old_last), row),
        _join(asker, np.append(firsts.values, lasts.values), old_last[unnamed], row[unnamed]),
        _join(short[words.owners], words.values, np.append(old_first, old_last), np.tile(row, 2)),
    ]
    reading, rival = (np.concatenate(side) for side in zip(*pairs, strict=True))
    return sum_by_pair(readings.name[reading], rival)[:2]
