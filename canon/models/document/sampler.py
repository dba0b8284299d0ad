"""The document model's Markov chain. Its kernels call each other, so they share a file: numba's cache watches only one.

Each group links to an earlier group, its antecedent, or to none. The groups that links connect are a row, which is
numbered by its first group. The density is the product of the weights of all links and of the cells of all rows.
Redrawing one link moves the group with all its descendants, so the same move also splits and merges rows.
"""

from math import exp, inf, log, log1p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.arrays import Flags, Floats, Ints
from canon.jit import inlined_step, njit, step

Records = NDArray[Any]

VISITS_PER_DOUBT = 30


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


VALUE = _record(
    column="i4",
    log_prior="f4",  # the chance that this is an entity's true value
    log_copy="f4",  # a group shows the true value: the log of its chance over that of showing it at random
    log_miss="f4",  # the same ratio, for a group that shows this value when the true one is another
)
GROUP = _record(
    antecedent="i4",
    row="i4",
    child="i4",  # its children form a linked list
    next_sibling="i4",
    previous_sibling="i4",
    node="i4",  # this and `seeds` belong to the row that the group numbers
    seeds="i4",
    link_probability="f4",  # of the link that it has
    visit_rate="f4",  # the chance that a sweep redraws its link
)
NODE = _record(value="i4", count="i4", next="i4")
"""A row's values and their counts form a linked list, in order of value."""
TOTALS = _record(free_node="i4", used_nodes="i4", rows="i8", random="u8", log_density="f8")


class Links(NamedTuple):
    """Group `g` may link to `target[starts[g]:starts[g + 1]]`. The target -1 starts a row."""

    starts: Ints  # (groups + 1,) int64
    target: Ints  # int32, each earlier than its group
    probability: Floats  # float32, above 0; a group's add up to 1, and end with the link to -1 if there are several
    is_seed: Flags  # (groups,) two seeds never share a row
    apart_starts: Ints  # (groups + 1,) int64, into `apart`
    apart: Ints  # int32: the groups that a group cannot share a row with, listed on both sides


class Cells(NamedTuple):
    """Columns in which a row has one true value that each group copies, gets wrong or leaves out."""

    starts: Ints  # (groups + 1,) int64, into `shown`
    shown: Ints  # int32: each group's values, in rising order
    values: Records  # `VALUE`, numbered column by column


class Forest(NamedTuple):
    """A chain's state."""

    groups: Records
    nodes: Records
    totals: Records  # one record

    @classmethod
    def empty(cls, cells: Cells, random: int) -> "Forest":
        groups = np.full(len(cells.starts) - 1, -1, GROUP)
        groups["seeds"], groups["link_probability"], groups["visit_rate"] = 0, 1, 1
        return cls(groups, np.zeros(len(cells.shown) + 1, NODE), np.array([(-1, 0, 0, random, 0)], TOTALS))


@inlined_step
def _uniform(forest: Forest) -> float:
    """SplitMix64, in (0, 1)."""
    z = forest.totals[0].random = forest.totals[0].random + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (np.int64((z ^ z >> np.uint64(31)) >> np.uint64(12)) + 0.5) / (1 << 52)


@step
def _log_cell(cells: Cells, counts: Ints, size: int, side: int) -> float:
    """The log weight of the values `counts[:size, 0]`, used `counts[:size, side]` times, with the true one summed out.

    The true value is one of those shown or any other. A cell that only one group fills has the weight 1.
    """
    uses, all_missed, unseen = 0, 0.0, 1.0
    for i in range(size):
        if counts[i, side]:
            value = cells.values[counts[i, 0]]
            uses, unseen = uses + counts[i, side], unseen - exp(value.log_prior)
            all_missed += counts[i, side] * value.log_miss
    if uses < 2:
        return 0.0
    total = log(max(unseen, 1e-30))
    for i in range(size):
        if counts[i, side]:
            true = cells.values[counts[i, 0]]
            weight = np.float64(true.log_prior + counts[i, side] * (true.log_copy - true.log_miss))
            total = max(total, weight) + log1p(exp(-abs(total - weight)))
    return total + all_missed


@step
def _merge_gain(cells: Cells, forest: Forest, one: int, other: int, counts: Ints) -> float:
    """The change in the cells' log weight from merging two rows. `counts` is room for (values, 4) integers."""
    nodes, gain = forest.nodes, 0.0
    a, b = forest.groups[one].node, forest.groups[other].node
    while a >= 0 and b >= 0:
        column, size = min(cells.values[nodes[a].value].column, cells.values[nodes[b].value].column), np.int64(0)
        while True:
            in_a = a >= 0 and cells.values[nodes[a].value].column == column
            in_b = b >= 0 and cells.values[nodes[b].value].column == column
            if not (in_a or in_b):
                break
            value = min(nodes[a].value if in_a else 1 << 30, nodes[b].value if in_b else 1 << 30)
            counts[size, 0], counts[size, 1], counts[size, 2] = value, 0, 0
            if in_a and nodes[a].value == value:
                counts[size, 1], a = nodes[a].count, nodes[a].next
            if in_b and nodes[b].value == value:
                counts[size, 2], b = nodes[b].count, nodes[b].next
            counts[size, 3], size = counts[size, 1] + counts[size, 2], size + 1
        for side in range(1, 4):
            gain += (1 if side == 3 else -1) * _log_cell(cells, counts, size, side)
    return gain


@inlined_step
def _count(links: Links, cells: Cells, forest: Forest, g: int, change: int) -> None:
    """Add a group to its row's counts, or take it away."""
    nodes, totals, row = forest.nodes, forest.totals[0], forest.groups[forest.groups[g].row]
    row.seeds += change * links.is_seed[g]
    before, node = -1, row.node
    for i in range(cells.starts[g], cells.starts[g + 1]):
        value = cells.shown[i]
        while node >= 0 and nodes[node].value < value:
            before, node = node, nodes[node].next
        if node < 0 or nodes[node].value != value:
            new = totals.free_node
            if new < 0:
                new, totals.used_nodes = totals.used_nodes, totals.used_nodes + 1
            else:
                totals.free_node = nodes[new].next
            nodes[new].value, nodes[new].count, nodes[new].next, node = value, 0, node, new
        nodes[node].count += change
        if nodes[node].count == 0:
            gone, node = node, nodes[node].next
            nodes[gone].next, totals.free_node = totals.free_node, gone
        if before < 0:
            row.node = node
        else:
            nodes[before].next = node


@inlined_step
def _next_descendant(forest: Forest, top: int, g: int) -> np.int64:
    """The group after `g` in a walk over `top` and its descendants, or -1."""
    if forest.groups[g].child >= 0:
        return np.int64(forest.groups[g].child)
    while g != top and forest.groups[g].next_sibling < 0:
        g = forest.groups[g].antecedent
    return np.int64(-1 if g == top else forest.groups[g].next_sibling)


@inlined_step
def _link(links: Links, cells: Cells, forest: Forest, g: int, antecedent: int) -> None:
    """Change a group's antecedent, and move it and its descendants to the row that this puts them in."""
    groups, group = forest.groups, forest.groups[g]
    if group.next_sibling >= 0:
        groups[group.next_sibling].previous_sibling = group.previous_sibling
    if group.previous_sibling >= 0:
        groups[group.previous_sibling].next_sibling = group.next_sibling
    elif group.antecedent >= 0:
        groups[group.antecedent].child = group.next_sibling
    forest.totals[0].rows += (antecedent < 0) - (group.antecedent < 0 and group.row >= 0)
    group.antecedent, group.previous_sibling, group.next_sibling, row = antecedent, -1, -1, g
    if antecedent >= 0:
        group.next_sibling, groups[antecedent].child, row = groups[antecedent].child, g, groups[antecedent].row
        if group.next_sibling >= 0:
            groups[group.next_sibling].previous_sibling = g
    member = g if group.row != row else -1
    while member >= 0:
        if groups[member].row >= 0:
            _count(links, cells, forest, member, np.int64(-1))
        groups[member].row = row
        _count(links, cells, forest, member, np.int64(1))
        member = _next_descendant(forest, g, member)


@inlined_step
def _joining_gain(links: Links, cells: Cells, forest: Forest, g: int, antecedent: int, counts: Ints) -> float:
    """The change in the rows' log weight if the row that `g` starts were linked to `antecedent`."""
    if antecedent < 0:
        return 0.0
    row = np.int64(forest.groups[antecedent].row)
    if forest.groups[g].seeds and forest.groups[row].seeds:
        return -inf
    member = g if len(links.apart) else -1
    while member >= 0:
        for i in range(links.apart_starts[member], links.apart_starts[member + 1]):
            if forest.groups[links.apart[i]].row == row:
                return -inf
        member = _next_descendant(forest, g, member)
    return _merge_gain(cells, forest, g, row, counts)


@inlined_step
def _choose(links: Links, forest: Forest, g: int, choice: int, gain: float) -> None:
    """Note in the log density that a group takes another of its links, by which the rows' log weight gains so much."""
    group = forest.groups[g]
    forest.totals[0].log_density += gain + log(np.float64(links.probability[choice]) / group.link_probability)
    group.link_probability = links.probability[choice]


@inlined_step
def _metropolis(links: Links, cells: Cells, forest: Forest, g: int, counts: Ints) -> None:
    """Propose a link by its own probability, and accept it by what it does to the rows."""
    choice, left = links.starts[g], _uniform(forest) - links.probability[links.starts[g]]
    while left > 0 and choice + 1 < links.starts[g + 1]:
        choice += 1
        left -= links.probability[choice]
    old, new = np.int64(forest.groups[g].antecedent), np.int64(links.target[choice])
    change, accepted = 0.0, True
    if new != old and (new < 0 or forest.groups[new].row != forest.groups[g].row):
        _link(links, cells, forest, g, np.int64(-1))
        change = _joining_gain(links, cells, forest, g, new, counts)
        change -= _joining_gain(links, cells, forest, g, old, counts)
        accepted = log(_uniform(forest)) < change
    if accepted:
        _choose(links, forest, g, choice, change)
    if new != old:
        _link(links, cells, forest, g, new if accepted else old)


@inlined_step
def _gibbs(links: Links, cells: Cells, forest: Forest, g: int, counts: Ints) -> None:
    """Draw a link from its exact conditional distribution: the one with the largest weight over an exponential draw."""
    old = np.int64(forest.groups[g].antecedent)
    _link(links, cells, forest, g, np.int64(-1))
    best, best_gain, old_gain, top = links.starts[g], 0.0, 0.0, -inf
    row, gain, bar = -2, 0.0, 0.0
    for choice in range(links.starts[g], links.starts[g + 1]):
        target = np.int64(links.target[choice])
        if (target_row := forest.groups[target].row if target >= 0 else -1) != row:
            row, gain = target_row, _joining_gain(links, cells, forest, g, target, counts)
            bar = exp(top - gain)
        old_gain = gain if target == old else old_gain
        uniform = _uniform(forest)
        # The draw, -log(uniform), is at least 1 - uniform, which rules most links out without a logarithm.
        if links.probability[choice] > bar * (1 - uniform):
            ratio = links.probability[choice] / -log(uniform)
            if ratio > bar:
                best, best_gain, top, bar = choice, gain, gain + log(ratio), ratio
    _choose(links, forest, g, best, best_gain - old_gain)
    _link(links, cells, forest, g, np.int64(links.target[best]))


@njit(cache=True, nogil=True, error_model="numpy")
def sweep(links: Links, cells: Cells, forest: Forest, gibbs_rate: float) -> tuple[float, int]:
    """Redraw links, a share `gibbs_rate` of them by Gibbs steps and the rest by Metropolis steps.

    The first sweep of an empty forest gives each group its first link. A group with only one link, as a must-link
    constraint makes, gets it before any other moves. Returns the log density and the number of rows.
    """
    counts = np.empty((len(cells.values) + 1, 4), np.int32)
    groups, totals = forest.groups, forest.totals[0]
    is_first = groups[0].row < 0
    for g in range(len(groups) if is_first else 0):
        _link(links, cells, forest, g, np.int64(-1))
        if links.starts[g + 1] - links.starts[g] == 1:
            target = np.int64(links.target[links.starts[g]])
            totals.log_density += _joining_gain(links, cells, forest, g, target, counts)
            _link(links, cells, forest, g, target)
        _choose(links, forest, g, links.starts[g + 1] - 1, 0.0)
    for g in range(len(groups)):
        if links.starts[g + 1] - links.starts[g] > 1 and _uniform(forest) < groups[g].visit_rate:
            # A Metropolis step would leave a group alone for long if its likely links all met a weak conflict.
            if (is_first and cells.starts[g + 1] > cells.starts[g]) or _uniform(forest) < gibbs_rate:
                _gibbs(links, cells, forest, g, counts)
            else:
                _metropolis(links, cells, forest, g, counts)
    return totals.log_density, totals.rows


@njit(cache=True, nogil=True)
def set_visit_rates(links: Links, forest: Forest, least: float) -> None:
    """Visit each group by the weight of its links that lead out of its row. Call it before sampling, not during it."""
    groups = forest.groups
    for g in range(len(groups)):
        doubt = 0.0
        for choice in range(links.starts[g], links.starts[g + 1]):
            target = links.target[choice]
            doubt += links.probability[choice] * (groups[g].row != (g if target < 0 else groups[target].row))
        groups[g].visit_rate = max(least, VISITS_PER_DOUBT * doubt)
