"""Why a group is in a row: the weight of its links into that row, by factor."""

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, best_by, lookup, pair_keys
from canon.models.document.graph import Graph

LOG_NO_LINK = -14.0
"""Shown where the graph has no link at all: about the least log odds that it keeps."""


def link_evidence(graph: Graph, row: Ints, groups: Ints, rows: Ints) -> Floats:
    """(pairs, factors) log odds for each of `groups` to be in the matching one of `rows` and not alone.

    `row` has every group's row, and a row of -1 is a new one, whose terms are 0. A group that has no link into a row
    reaches it through other groups: then the strongest link into it from that row counts, or else the strongest between
    the two rows.
    """
    terms = np.zeros((len(groups), graph.terms.shape[1]), np.float32)
    asked = np.flatnonzero(rows >= 0)
    pair, pairs = pd.factorize(pair_keys(groups[asked], rows[asked]))
    pair_of_link = pd.Index(pairs).get_indexer(pair_keys(graph.group, row[graph.target]))
    into = np.flatnonzero(pair_of_link >= 0)
    owner, log_odds = pair_of_link[into], graph.log_odds[into]
    link = lookup(into, best_by(owner, log_odds, len(pairs)))[pair]
    total = np.bincount(owner, np.exp(log_odds, dtype=np.float64), len(pairs))[pair]

    unlinked = np.flatnonzero(link < 0)
    link[unlinked] = _indirect_links(graph, row, groups[asked[unlinked]], rows[asked[unlinked]])
    found = np.flatnonzero(link >= 0)
    total = np.where(total > 0, total, np.exp(np.append(graph.log_odds, 0)[link], dtype=np.float64))[found]
    terms[asked[found]] = graph.terms[graph.option[link[found]]]
    # An option's terms are for all of its groups. The row holds only some of them, or those of further options too.
    terms[asked[found], graph.shared_factor] += np.log(total) - terms[asked[found]].sum(axis=1)
    terms[asked[(link < 0) & (rows[asked] != row[groups[asked]])], 0] = LOG_NO_LINK
    return terms


def _strongest(keys: Ints, links: Ints, log_odds: Floats, wanted: Ints) -> Ints:
    """For each wanted key, the strongest of the links that have it, or -1."""
    number, distinct = pd.factorize(keys)
    best = links[best_by(number, log_odds[links], len(distinct))]
    return lookup(best, pd.Index(distinct).get_indexer(wanted))


def _indirect_links(graph: Graph, row: Ints, groups: Ints, rows: Ints) -> Ints:
    inward = np.flatnonzero((np.bincount(groups, minlength=len(row)) > 0)[graph.target])
    keys = pair_keys(graph.target[inward], row[graph.group[inward]])
    link = _strongest(keys, inward, graph.log_odds, pair_keys(groups, rows))

    def unordered(one: Ints, other: Ints) -> Ints:
        return pair_keys(np.minimum(one, other), np.maximum(one, other))

    across = np.flatnonzero(row[graph.group] != row[graph.target])
    keys = unordered(row[graph.group[across]], row[graph.target[across]])
    return np.where(link >= 0, link, _strongest(keys, across, graph.log_odds, unordered(row[groups], rows)))
