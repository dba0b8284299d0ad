"""The heaviest one-to-one matching in a sparse matrix of weights, by the Jonker-Volgenant algorithm."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from canon.arrays import Floats, Ints, best_by
from canon.errors import InputError, MissingExtraError
from canon.evaluation.flow import heaviest_flow

Pairs = tuple[Ints, Ints]
SOLVERS = ("scipy", "lapjv")
MOST_DENSE_CELLS = 4_000_000
MOST_LAPJV_SIDE = 6_000


def _scipy(weights: Floats) -> Pairs:
    return linear_sum_assignment(weights, maximize=True)


def _lapjv(weights: Floats) -> Pairs:
    from lapjv import lapjv

    costs = np.zeros((max(weights.shape),) * 2)  # It takes square matrices only.
    costs[: weights.shape[0], : weights.shape[1]] = -weights
    columns = lapjv(costs, force_doubles=True)[0][: len(weights)]
    rows = np.flatnonzero(columns < weights.shape[1])
    return rows, columns[rows]


def check_solver(solver: str) -> Callable[[Floats], Pairs]:
    if solver not in SOLVERS:
        raise InputError(f"There is no solver “{solver}”. Choose one of: {', '.join(SOLVERS)}.")
    if solver == "scipy":
        return _scipy
    try:
        import lapjv  # noqa: F401
    except ImportError as error:
        raise MissingExtraError("The lapjv solver", "lapjv") from error
    return _lapjv


def too_large_for_lapjv() -> InputError:
    return InputError(
        f"More than {MOST_LAPJV_SIDE:,} rows are tied together by shared words, and lapjv needs a dense matrix "
        "of them all. Use the scipy solver."
    )


def assign(weights: sparse.coo_array, solver: str = "scipy") -> Ints:
    """The places, among the stored positive weights, of the best matching. Each connected block is solved alone."""
    solve, (height, width) = check_solver(solver), weights.shape
    row, column, weight = weights.row, weights.col, weights.data
    count, label = connected_components(sparse.coo_array((weight, (row, height + column)), (height + width,) * 2))
    block = label[row]
    heights, widths = np.bincount(label[:height], minlength=count), np.bincount(label[height:], minlength=count)
    if solver == "lapjv" and max(heights.max(initial=0), widths.max(initial=0)) > MOST_LAPJV_SIDE:
        raise too_large_for_lapjv()
    thin = np.minimum(heights, widths)
    chosen = [best_by(block, weight, count)[thin == 1]]
    order = np.argsort(block, kind="stable")
    starts = np.searchsorted(block[order], np.arange(count + 1))
    local_row, local_column = _ranks(label[:height], heights), _ranks(label[height:], widths)
    for number in np.flatnonzero(thin > 1).tolist():
        edges = order[starts[number] : starts[number + 1]]
        rows, columns, shape = local_row[row[edges]], local_column[column[edges]], (heights[number], widths[number])
        if solver == "scipy" and shape[0] * shape[1] > MOST_DENSE_CELLS:
            found = heaviest_flow(shape, rows, columns, weight[edges])
        else:
            dense = np.zeros(shape)
            dense[rows, columns] = weight[edges]
            found = solve(dense)
        partner = np.full(shape[0], -1)
        partner[found[0]] = found[1]
        chosen.append(edges[partner[rows] == columns])
    return np.concatenate(chosen)


def _ranks(label: Ints, sizes: Ints) -> Ints:
    """Each item's place among the items with its label."""
    ranks = np.empty(len(label), np.int64)
    ranks[np.argsort(label, kind="stable")] = np.arange(len(label)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks
