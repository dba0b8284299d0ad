"""The heaviest matching as a minimum-cost flow, for problems too large for a dense matrix.

Like Jonker and Volgenant's algorithm it augments along shortest paths, but along all of them at once. A hub stands
for an edge from each of its rows to each of its columns, so a word that thousands of rows share costs thousands of
edges and not millions.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, maximum_flow

from canon.arrays import Floats, Ints

SCALE = 232_792_560 * 16
"""Weights become whole numbers, so that ties are exact. Every number up to 22 divides this one."""


def heaviest_flow(
    shape: tuple[int, int], rows: Ints, ends: Ints, weights: Floats, members: tuple[Ints, Ints] | None = None
) -> tuple[Ints, Ints]:
    """The rows and columns of the best matching. Some of its pairs may have no weight.

    Args:
        shape: How many rows and columns there are.
        rows: The row of each edge.
        ends: Its column, or the number of columns plus the number of its hub.
        weights: Its weight.
        members: Pairs of a hub, numbered as in `ends`, and one of its columns.
    """
    height, width = map(int, shape)
    hubs, hub_columns = members or (ends[:0], ends[:0])
    idle = height + max(width, int(hubs.max(initial=0)) + 1)  # The hub of all that stays unmatched.
    size = idle + 1
    tail = np.concatenate([rows, height + hubs, np.arange(height), np.full(width, idle)])
    head = np.concatenate([height + ends, height + hub_columns, np.full(height, idle), height + np.arange(width)])
    cost = np.concatenate(
        [-np.rint(weights * (SCALE / max(weights.max(initial=0), 1))), np.zeros(len(tail) - len(rows))]
    )
    order = np.argsort(tail, kind="stable")
    tail, head, cost = tail[order].astype(np.int32), head[order].astype(np.int32), cost[order]
    starts = np.searchsorted(tail, np.arange(size + 1)).astype(np.int32)
    excess = np.zeros(size, np.int64)
    excess[:height], excess[height : height + width], excess[idle] = 1, -1, width - height
    cost[: starts[height]] -= np.minimum.reduceat(cost[: starts[height]], starts[:height])[tail[: starts[height]]]

    used = np.zeros(len(tail), np.bool_)
    backwards = False
    while len(sources := np.flatnonzero(excess > 0)):
        sinks = np.flatnonzero(excess < 0)
        residual = _joined(sparse.csr_array((cost, head, starts), (size, size)), head[used], tail[used])
        distance = dijkstra(
            residual.T if backwards else residual, indices=sinks if backwards else sources, min_only=True
        )
        distance = np.minimum(distance, distance[np.isfinite(distance)].max()) * (-1 if backwards else 1)
        cost += distance[tail] - distance[head]
        backwards = not backwards

        tight = np.flatnonzero(cost == 0)
        start, end = np.where(used[tight], head[tight], tail[tight]), np.where(used[tight], tail[tight], head[tight])
        capacity = np.concatenate([np.ones(len(tight)), excess[sources], -excess[sinks]]).astype(np.int32)
        froms = np.concatenate([start, np.full(len(sources), size), sinks])
        tos = np.concatenate([end, sources, np.full(len(sinks), size + 1)])
        flow = maximum_flow(sparse.csr_array((capacity, (froms, tos)), (size + 2, size + 2)), size, size + 1).flow
        turned = flow[start, end] > 0
        used[tight[turned]] ^= True
        excess += np.bincount(end[turned], minlength=size) - np.bincount(start[turned], minlength=size)
    return _pairs(tail[used], head[used], height, width, idle)


def _joined(graph: sparse.csr_array, tails: Ints, heads: Ints) -> sparse.csr_array:
    """The graph with more edges, of no length. Adding two matrices would drop the zeros."""
    order = np.argsort(tails, kind="stable")
    places = graph.indptr[tails[order]]
    starts = graph.indptr + np.searchsorted(tails[order], np.arange(len(graph.indptr))).astype(np.int32)
    return sparse.csr_array(
        (np.insert(graph.data, places, 0), np.insert(graph.indices, places, heads[order]), starts), graph.shape
    )


def _pairs(tail: Ints, head: Ints, height: int, width: int, idle: int) -> tuple[Ints, Ints]:
    """Pair the rows that flow into each hub with the columns that it flows to."""
    direct = (tail < height) & (head < height + width)
    into, out = (tail < height) & ~direct & (head != idle), (tail >= height) & (tail != idle)
    rows = np.concatenate([tail[direct], tail[into][np.argsort(head[into], kind="stable")]])
    return rows, np.concatenate([head[direct], head[out]]) - height
