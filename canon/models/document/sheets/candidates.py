"""The pairs of records that are worth comparing, found through an inverted index with a fixed effort per record."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Floats, Ints, Ragged
from canon.jit import njit


class Effort(NamedTuple):
    """How hard to look."""

    visits: int  # entries of the index that are read for each record, those of its rarest terms first
    kept: int  # the most candidates of a record
    least: float  # the least summed weight of the terms that a pair shares
    margin: float  # how far a candidate's summed weight may fall below the best one's


@njit(cache=True, nogil=True)
def _search(records: Ragged, postings: Ragged, weight: Floats, before: Ints, effort: Effort) -> tuple[Ints, Ints]:
    starts = np.zeros(len(before) + 1, np.int64)
    found = np.empty(len(before) * effort.kept, np.int32)
    seen_by, asked = np.full(len(records.starts) - 1, -1, np.int32), np.zeros(len(weight), np.float32)
    best, scores = np.empty(effort.kept + 1, np.int32), np.empty(effort.kept + 1, np.float32)
    for query in range(len(before)):
        terms = records.values[records.starts[query] : records.starts[query + 1]]
        for term in terms:
            asked[term] = weight[term]
        count, visits = 0, effort.visits
        for term in terms:
            first = postings.starts[term]
            for record in postings.values[first : min(postings.starts[term + 1], first + (visits + 1) // 2)]:
                if record >= before[query]:
                    break
                visits -= 1
                if seen_by[record] == query:
                    continue
                seen_by[record], score = query, np.float32(0)
                for place in range(records.starts[record], records.starts[record + 1]):
                    score += asked[records.values[place]]
                if score >= effort.least:  # insert it among the best, which are kept in falling order
                    place, count = count, min(count + 1, effort.kept)
                    while place and scores[place - 1] < score:
                        best[place], scores[place], place = best[place - 1], scores[place - 1], place - 1
                    best[place], scores[place] = record, score
        while count and scores[count - 1] < scores[0] - effort.margin:
            count -= 1
        starts[query + 1] = starts[query] + count
        for place in range(count):
            found[starts[query] + place] = best[place]
        for term in terms:
            asked[term] = 0
    return starts, found[: starts[-1]].copy()


def candidates(terms: Ragged, before: Ints, effort: Effort) -> Ragged:
    """For each record, those numbered below its `before` with which it shares the most, by inverse frequency."""
    counts = np.bincount(terms.values)
    shared = terms.keep(counts[terms.values] > 1)
    owners = shared.owners
    postings = Ragged.from_pairs(shared.values, owners, len(counts))
    rarest_first = Ragged(shared.starts, shared.values[np.lexsort((counts[shared.values], owners))])
    weight = np.log((terms.size + 20) / np.maximum(counts, 1)).astype(np.float32)
    return Ragged(*_search(rarest_first, postings, weight, before, effort))
