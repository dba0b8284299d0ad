"""The density and the moves. They call each other, so they share a file: numba's cache watches only this one.

The density is a product over rows, so every move needs only the gain from adding groups to a row. The groups that
one passage puts in one row are a table.
"""

from math import exp, inf, lgamma, log, log1p
from typing import Any

import numpy as np

from canon.arrays import Floats, Ints
from canon.jit import njit
from canon.models.document.records import CONNECTS, DESCRIBES, IDENTIFIES, RECURS, Index, Seating, Terms

LOG_NEW_DESCRIPTION = log(0.5)
LOG_MINORITY_USE = log(0.6)
LOG_SEED_IS_NAMED = log(1000)
FAME_POWER = 1.4
HABIT = 2.0
LOG_DISCONNECTED = -1e6
SEATING, TIDYING, BURNING_IN, SAMPLING = range(4)
TIDYING_ATTEMPTS = 12
CLEAR_GAIN = 5.0  # closer calls are left to valid moves, as namesakes once merged seldom part
SHORT_LIST = 6
FAR_DRAWS = 2
NEAR_WIDTHS = (4, 16)
MOST_CANDIDATES = 48
MOST_OPTIONS = 4 * (MOST_CANDIDATES + 1)

kernel = njit(cache=True, nogil=True, error_model="numpy")
# Inner steps allocate nothing, and reference counts on their many arrays would take most of their time.
_BARE: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
step: Any = njit(nogil=True, error_model="numpy", **_BARE)


@step
def _uniform(s: Seating) -> float:
    """SplitMix64, in (0, 1)."""
    z = s.totals[0].random = s.totals[0].random + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (np.int64((z ^ z >> np.uint64(31)) >> np.uint64(12)) + 0.5) / (1 << 52)


@step
def _log_add(a: float, b: float) -> float:
    return max(a, b) if abs(a - b) > 40 else max(a, b) + log1p(exp(-abs(a - b)))


# The density


@step
def _log_variant(t: Terms, value: int, other: int, count: int) -> float:
    """The log weight of `count` uses of `other` in a cell whose true value is `value`."""
    v, w = t.values[value], t.values[other]
    if w.letters and w.initial == v.initial and (w.letters == 1 or not v.letters):
        return 0.0
    for i in range(v.variant_first, v.variant_end):
        if t.variants[i].value == other:
            return t.variants[i].log_once + count * t.variants[i].log_each
    return w.log_prior + count * w.log_conflict


@step
def _log_cell(t: Terms, cell: Ints, first: int, end: int, when: int) -> float:
    """The weight of the values `cell[first:end]`, with the counts in column `when` and the true value summed out."""
    does = t.values[cell[first, 0]].does
    total, kinds, uses, most = 0.0, 0, 0, 0
    for i in range(first, end):
        if cell[i, when]:
            total, kinds = total + t.values[cell[i, 0]].log_prior, kinds + 1
            if not t.values[cell[i, 0]].letters:
                uses, most = uses + cell[i, when], max(most, cell[i, when])
    if kinds < 2:
        return total
    if does == DESCRIBES:
        return total + (kinds - 1) * LOG_NEW_DESCRIPTION + (uses - most) * LOG_MINORITY_USE / 2
    if does == IDENTIFIES:
        total = -inf
        for i in range(first, end):
            if cell[i, when]:
                weight = np.float64(t.values[cell[i, 0]].log_prior)
                for j in range(first, end):
                    if j != i and cell[j, when]:
                        weight += _log_variant(t, cell[i, 0], cell[j, 0], cell[j, when])
                total = _log_add(total, weight)
        return total + (uses - most) * LOG_MINORITY_USE
    if does == CONNECTS:
        reached, shown = 0, 0
        for _ in range(kinds):
            for i in range(first, end):
                mask = t.values[cell[i, 0]].mask if cell[i, when] else 0
                shown |= mask
                if reached == 0 or reached & mask:
                    reached |= mask
        return LOG_DISCONNECTED * (reached != shown)
    return 0.0


@step
def _recurrence_gain(t: Terms, cell: Ints, first: int, end: int) -> float:
    """A Pólya urn: a row repeats its values. The urn's base is divided out but for each value's own prior."""
    gain, uses = 0.0, 0
    for i in range(first, end):
        uses += cell[i, 1]
    for i in range(first, end):
        value = t.values[cell[i, 0]]
        for count in range(cell[i, 1], cell[i, 2]):
            gain, uses = gain + value.log_prior + log((count / value.share + HABIT) / (uses + HABIT)), uses + 1
    return gain


@step
def _name_gain(t: Terms, s: Seating, members: Ints, count: int, row: int) -> float:
    cell, size, node = s.scratch, 0, s.rows[row].node
    while node >= 0:
        cell[size, 0], cell[size, 1], cell[size, 2] = s.nodes[node].value, s.nodes[node].count, s.nodes[node].count
        size, node = size + 1, s.nodes[node].next
    for m in range(count):
        reading, place = t.readings[s.seats[members[m]].reading], 0
        for i in range(reading.first, reading.end):
            value = t.reading_values[i]
            while place < size and cell[place, 0] < value:
                place += 1
            if place == size or cell[place, 0] != value:
                for j in range(size, place, -1):
                    cell[j, 0], cell[j, 1], cell[j, 2] = cell[j - 1, 0], cell[j - 1, 1], cell[j - 1, 2]
                cell[place, 0], cell[place, 1], cell[place, 2], size = value, 0, 0, size + 1
            cell[place, 2] += t.groups[members[m]].weight
    gain, first = 0.0, 0
    while first < size:
        end, changed = first, False
        while end < size and t.values[cell[end, 0]].cell == t.values[cell[first, 0]].cell:
            end, changed = end + 1, changed or cell[end, 1] != cell[end, 2]
        if t.values[cell[first, 0]].does == RECURS:
            gain += _recurrence_gain(t, cell, first, end)
        elif end - first == 1:
            gain += 0.0 if cell[first, 1] else t.values[cell[first, 0]].log_prior
        elif changed:
            gain += _log_cell(t, cell, first, end, 2) - _log_cell(t, cell, first, end, 1)
        first = end
    return gain


@step
def _slot(s: Seating, key: int) -> int:
    """Where a key is in the hash table, or would go."""
    place = key * 0x2545F4914F6CDD1D >> 29 & len(s.counts) - 1
    while s.counts[place].key != key and s.counts[place].key != 0:
        place = place + 1 & len(s.counts) - 1
    return place


@step
def _key(row: int, topic: int) -> np.int64:
    return np.int64(row + 1) << 32 | topic


@step
def _popularity_gain(t: Terms, s: Seating, g: int, row: int) -> float:
    fame, weight = s.rows[row].fame, t.groups[g].weight
    if fame == 0:
        return t.log_new - t.log_total * weight + (FAME_POWER * lgamma(weight) if weight > 1 else 0.0)
    bond = LOG_SEED_IS_NAMED * (t.groups[g].seed or fame == s.rows[row].seeds)
    rising = log(fame) if weight == 1 else lgamma(fame + weight) - lgamma(fame)
    return bond + FAME_POWER * rising - t.log_total * weight


@step
def _choice_gain(t: Terms, s: Seating, g: int, row: int) -> float:
    """The weight of the row for a new table: by the narrowest topic that knows it, or else by the whole corpus."""
    gain, topic = 0.0, t.groups[g].topic
    while topic >= 0:
        count = s.counts[_slot(s, _key(row, topic))].count if s.rows[row].first >= 0 else 0
        if count:
            return gain + log(count) - t.topics[topic].log_total
        gain, topic = gain + t.topics[topic].log_new - t.topics[topic].log_total, t.topics[topic].parent
    return gain + _popularity_gain(t, s, g, row)


@step
def _kin_gain(t: Terms, s: Seating, g: int, row: int) -> float:
    """On one topic, a spelling tends to keep one meaning."""
    if t.groups[g].kin < 0 or s.rows[row].first < 0:
        return 0.0
    return log(1 + s.counts[_slot(s, _key(row, len(t.topics) + t.groups[g].kin))].count)


@step
def _document_gain(t: Terms, s: Seating, g: int, row: int) -> tuple[float, bool]:
    """The weight of the group's form at its table, and whether it opens that table."""
    group, reading = t.groups[g], t.readings[s.seats[g].reading]
    gain, opener = 0.0, -1
    if s.rows[row].first >= 0:
        for h in range(group.passage_first, group.passage_end):
            if s.seats[h].row == row:
                opener = h if opener < 0 else opener
                other, its = t.groups[h], t.readings[s.seats[h].reading]
                gain += reading.bare * other.log_pull + its.bare * group.log_pull
                gain += reading.log_beside * (other.fullness > 1) + its.log_beside * (group.fullness > 1)
    if opener < 0:
        return np.float64(reading.log_first), True
    if opener < g:
        return gain + reading.log_later - group.log_tables, False
    displaced = t.readings[s.seats[opener].reading]
    return gain + reading.log_first + displaced.log_later - displaced.log_first - group.log_tables, False


@step
def _is_barred(t: Terms, x: Index, s: Seating, g: int, row: int) -> bool:
    unit = t.groups[g].unit
    if unit < 0:
        return False
    for i in range(x.apart_starts[unit], x.apart_starts[unit + 1]):
        if s.seats[x.apart[i]].row == row:
            return True
    return t.groups[g].seed > 0 and s.rows[row].seeds > 0


@step
def _seat_gain(t: Terms, s: Seating, g: int, row: int) -> float:
    gain, opens = _document_gain(t, s, g, row)
    return gain + _kin_gain(t, s, g, row) + (_choice_gain(t, s, g, row) if opens else 0.0)


# Bookkeeping


@step
def _take_row(s: Seating) -> np.int64:
    totals = s.totals[0]
    row = totals.free_row
    if row < 0:
        row, totals.row_top = totals.row_top, totals.row_top + 1
    else:
        totals.free_row = s.rows[row].next_free
    s.rows[row].first = s.rows[row].node = -1
    totals.rows += 1
    return np.int64(row)


@step
def _release_if_empty(s: Seating, row: int) -> None:
    if s.rows[row].first < 0:
        s.rows[row].next_free, s.totals[0].free_row = s.totals[0].free_row, row
        s.totals[0].rows -= 1


@step
def _count_topic(s: Seating, key: int, change: int) -> bool:
    """Returns whether the row has just entered or left the topic."""
    hole, last = _slot(s, key), len(s.counts) - 1
    s.counts[hole].key = key
    s.counts[hole].count += change
    if s.counts[hole].count:
        return s.counts[hole].count == change
    s.counts[hole].key, place = 0, hole + 1 & last
    while s.counts[place].key:  # put the rest of the run back where a search will find it
        key, count = s.counts[place].key, s.counts[place].count
        s.counts[place].key, s.counts[place].count = 0, 0
        hole = _slot(s, key)
        s.counts[hole].key, s.counts[hole].count = key, count
        place = place + 1 & last
    return True


@step
def _count(t: Terms, s: Seating, g: int, row: int, sign: int) -> None:
    """Add the unseated group to the row's counts, or take it away."""
    group, reading, home, totals = t.groups[g], t.readings[s.seats[g].reading], s.rows[row], s.totals[0]
    home.seeds += sign * group.seed
    opens = True
    for h in range(group.passage_first, group.passage_end):
        opens &= s.seats[h].row != row
    if group.kin >= 0:
        _count_topic(s, _key(row, len(t.topics) + group.kin), sign)
    topic = group.topic
    while opens and topic >= 0:
        opens, topic = _count_topic(s, _key(row, topic), sign), t.topics[topic].parent
    home.fame += sign * group.weight * opens
    before, node = -1, home.node
    for i in range(reading.first, reading.end):
        value = t.reading_values[i]
        while node >= 0 and s.nodes[node].value < value:
            before, node = node, s.nodes[node].next
        if node < 0 or s.nodes[node].value != value:
            new = totals.free_node
            if new < 0:
                new, totals.node_top = totals.node_top, totals.node_top + 1
            else:
                totals.free_node = s.nodes[new].next
            s.nodes[new].value, s.nodes[new].count, s.nodes[new].next, node = value, 0, node, new
        s.nodes[node].count += sign * group.weight
        if s.nodes[node].count == 0:
            gone, node = node, s.nodes[node].next
            s.nodes[gone].next, totals.free_node = totals.free_node, gone
        if before < 0:
            home.node = node
        else:
            s.nodes[before].next = node


@step
def _seat(t: Terms, s: Seating, members: Ints, count: int, row: int) -> None:
    for m in range(count):
        g = np.int64(members[m])
        _count(t, s, g, row, np.int64(1))
        seat = s.seats[g]
        seat.row, seat.previous, seat.next, s.rows[row].first = row, -1, s.rows[row].first, g
        if seat.next >= 0:
            s.seats[seat.next].previous = g


@step
def _unseat(t: Terms, s: Seating, members: Ints, count: int) -> None:
    for m in range(count):
        g = np.int64(members[m])
        seat = s.seats[g]
        row, seat.row = np.int64(seat.row), -1
        _count(t, s, g, row, np.int64(-1))
        if seat.previous < 0:
            s.rows[row].first = seat.next
        else:
            s.seats[seat.previous].next = seat.next
        if seat.next >= 0:
            s.seats[seat.next].previous = seat.previous


@step
def _gain(t: Terms, x: Index, s: Seating, members: Ints, count: int, row: int) -> float:
    """The change in log density from seating a free group, or a whole unit, in a row."""
    if _is_barred(t, x, s, np.int64(members[0]), row):
        return -inf
    gain = _name_gain(t, s, members, count, row)
    for m in range(count):
        gain += _seat_gain(t, s, np.int64(members[m]), row)
        if m < count - 1:
            _seat(t, s, members[m:], np.int64(1), row)
    if count > 1:
        _unseat(t, s, members, count - 1)
    return gain


@step
def _unit(t: Terms, x: Index, g: int, members: Ints) -> int:
    """List the groups that must move with `g`, or none if `g` is not the first of them."""
    unit = t.groups[g].unit
    if unit < 0:
        members[0] = g
        return 1
    first, count = x.unit_starts[unit], x.unit_starts[unit + 1] - x.unit_starts[unit]
    if x.unit_groups[first] != g:
        return 0
    for m in range(count):
        members[m] = x.unit_groups[first + m]
    return count


# Moves


@step
def _offer(s: Seating, h: int, rows: Ints, found: int) -> int:
    row = s.seats[h].row
    if row < 0 or found == MOST_CANDIDATES:
        return found
    for i in range(found):
        if rows[i] == row:
            return found
    rows[found] = row
    return found + 1


@step
def _candidates(t: Terms, x: Index, s: Seating, g: int, rows: Ints) -> np.int64:
    """The rows of some groups with compatible names: those in the passage, some on its topic, and some from anywhere.

    The choice of groups ignores the state, so a Gibbs step among their rows leaves the posterior unchanged.
    """
    group, found = t.groups[g], np.int64(0)
    for source in range(x.source_starts[group.name], x.source_starts[group.name + 1]):
        low, high = x.list_starts[x.sources[source]], x.list_starts[x.sources[source] + 1]
        left, right = low, high
        if high - low > SHORT_LIST:
            while left < right:
                middle = left + right >> 1
                left, right = (middle + 1, right) if x.listed[middle] < group.passage_first else (left, middle)
            while right < high and x.listed[right] < group.passage_end:
                right += 1
            left, right = max(left - 1, low), min(right + 1, high)
            if t.groups[x.listed[low]].seed:  # seeds have no topic, so they head their lists
                found = _offer(s, np.int64(x.listed[low]), rows, found)
            for i in range(len(NEAR_WIDTHS) + FAR_DRAWS):
                width = NEAR_WIDTHS[i] if i < len(NEAR_WIDTHS) else high - low
                a, b = max(left - width, low), min(right + width, high)
                found = _offer(s, np.int64(x.listed[a + int(_uniform(s) * (b - a))]), rows, found)
        for i in range(left, right):
            found = _offer(s, np.int64(x.listed[i]), rows, found)
    return found


@step
def _withdraw(row: int, rows: Ints, found: int) -> int:
    for i in range(found):
        if rows[i] == row:
            rows[i] = rows[found - 1]
            return found - 1
    return found


@step
def _with_own_row(s: Seating, row: int, rows: Ints, found: int) -> int:
    """Add an empty row to the candidates of groups just taken from `row`. Returns 0 if they could not move back."""
    if row >= 0 and s.rows[row].first < 0:
        rows[found] = row
        return found + 1
    reachable = row < 0
    for i in range(found):
        reachable |= rows[i] == row
    if not reachable:
        return 0
    rows[found] = _take_row(s)
    return found + 1


@step
def _draw(s: Seating, weights: Floats, size: int) -> tuple[int, float]:
    """A place drawn by its log weight, and the chance of not drawing the likeliest."""
    top, total = -inf, 0.0
    for i in range(size):
        top = max(top, weights[i])
    for i in range(size):
        total += exp(weights[i] - top)
    left = _uniform(s) * total
    for i in range(size - 1):
        left -= exp(weights[i] - top)
        if left < 0:
            return i, 1 - 1 / total
    return size - 1, 1 - 1 / total


@step
def _settle(
    t: Terms, s: Seating, members: Ints, count: int, row: int, rows: Ints, found: int, weights: Floats
) -> float:
    """Seat groups just taken from `row` in one of the weighed `rows`. Returns the doubt in the choice."""
    if found == 0:
        _seat(t, s, members, count, row)
        return 1.0
    chosen, doubt = _draw(s, weights, found)
    for i in range(found):
        if (rows[i] == row) != (i == chosen):
            s.totals[0].log += weights[i] if i == chosen else -weights[i]
    _seat(t, s, members, count, np.int64(rows[chosen]))
    _release_if_empty(s, np.int64(rows[found - 1]))
    return doubt


@step
def _move_unit(t: Terms, x: Index, s: Seating, members: Ints, count: int, rows: Ints, weights: Floats) -> float:
    """Draw a row for a free group or a unit, and a reading for its first group. Returns the doubt in the choice."""
    g = np.int64(members[0])
    group, seat = t.groups[g], s.seats[g]
    row, reading, readings = np.int64(seat.row), seat.reading, group.reading_end - group.reading_first
    _unseat(t, s, members, count if row >= 0 else 0)
    found = _with_own_row(s, row, rows, _candidates(t, x, s, g, rows))
    if found == 0:
        _seat(t, s, members, count, row)
        return 1.0
    for i in range(found * readings):
        seat.reading = group.reading_first + i % readings
        weights[i] = _gain(t, x, s, members, count, np.int64(rows[i // readings]))
        if rows[i // readings] == row and seat.reading == reading:
            s.totals[0].log -= weights[i]
    i, doubt = _draw(s, weights, found * readings)
    seat.reading = group.reading_first + i % readings
    s.totals[0].log += weights[i]
    _seat(t, s, members, count, np.int64(rows[i // readings]))
    _release_if_empty(s, np.int64(rows[found - 1]))
    return doubt


@step
def _move_table(t: Terms, x: Index, s: Seating, g: int, members: Ints, rows: Ints, weights: Floats) -> float:
    """If `g` opens a table of several free groups, draw a row for it among those that its passage does not name."""
    first, end, row = np.int64(t.groups[g].passage_first), np.int64(t.groups[g].passage_end), np.int64(s.seats[g].row)
    count, fullest = 0, g
    for h in range(first, end):
        if s.seats[h].row == row:
            if h < g or t.groups[h].unit >= 0:
                return 0.0
            members[count], count = h, count + 1
            fullest = h if t.groups[h].fullness > t.groups[fullest].fullness else fullest
    if count < 2:
        return 0.0
    _unseat(t, s, members, count)
    found = _candidates(t, x, s, fullest, rows)
    for h in range(first, end):
        found = _withdraw(np.int64(s.seats[h].row), rows, found)
    found = _with_own_row(s, row, rows, found)
    for i in range(found):
        weights[i] = _name_gain(t, s, members, count, np.int64(rows[i])) + _choice_gain(t, s, g, np.int64(rows[i]))
        for m in range(count):
            weights[i] += _kin_gain(t, s, np.int64(members[m]), np.int64(rows[i]))
    return _settle(t, s, members, count, row, rows, found, weights)


@step
def _move_block(
    t: Terms, x: Index, s: Seating, members: Ints, count: int, row: int, rows: Ints, found: int, weights: Floats
) -> None:
    found = _with_own_row(s, row, rows, found)
    for i in range(found):
        weights[i] = _gain(t, x, s, members, count, np.int64(rows[i])) if found > 1 else 0.0
    _settle(t, s, members, count, row, rows, found, weights)


@step
def _move_spelling(t: Terms, x: Index, s: Seating, g: int, members: Ints, rows: Ints, weights: Floats) -> None:
    """Draw a row for all of a row's groups with one spelling on one topic, among the rows that have none such."""
    first, end = x.kin_starts[t.groups[g].kin], x.kin_starts[t.groups[g].kin + 1]
    row, count = np.int64(s.seats[g].row), np.int64(0)
    for i in range(first, end):
        members[count], count = x.kin[i], count + (s.seats[x.kin[i]].row == row)
    if count < 2:
        return
    _unseat(t, s, members, count)
    found = _candidates(t, x, s, g, rows)
    for i in range(first, end):
        found = _withdraw(np.int64(s.seats[x.kin[i]].row), rows, found)
    _move_block(t, x, s, members, count, row, rows, found, weights)


@step
def _broad_topic(t: Terms, g: int) -> np.int64:
    topic = np.int64(t.groups[g].topic)
    while topic >= 0 and t.topics[topic].parent >= 0:
        topic = np.int64(t.topics[topic].parent)
    return topic


@step
def _move_subject(t: Terms, x: Index, s: Seating, g: int, members: Ints, rows: Ints, weights: Floats) -> None:
    """Draw a row for all of a row's groups on one broad topic, among the rows that are not on it."""
    topic, row, count = _broad_topic(t, g), np.int64(s.seats[g].row), np.int64(0)
    h = np.int64(s.rows[row].first if topic >= 0 else -1)
    while h >= 0:
        if _broad_topic(t, h) == topic:
            if t.groups[h].unit >= 0:
                return
            members[count], count = h, count + 1
        h = np.int64(s.seats[h].next)
    if count < 2:
        return
    _unseat(t, s, members, count)
    offered, found = _candidates(t, x, s, g, rows), np.int64(0)
    for i in range(offered):
        rows[found], found = rows[i], found + (s.counts[_slot(s, _key(np.int64(rows[i]), topic))].count == 0)
    _move_block(t, x, s, members, count, row, rows, found, weights)


@step
def _shift(t: Terms, x: Index, s: Seating, g: int, row: int, members: Ints) -> float:
    """Move the unit that `g` leads to a row, or to none. Returns the change in log density."""
    count, old, change = _unit(t, x, g, members), np.int64(s.seats[g].row), 0.0
    if old >= 0:
        _unseat(t, s, members, count)
        change -= _gain(t, x, s, members, count, old)
    if row >= 0:
        change += _gain(t, x, s, members, count, row)
        _seat(t, s, members, count, row)
    return change


@step
def _put(t: Terms, x: Index, s: Seating, g: int, row: int, members: Ints) -> None:
    """`_shift`, without weighing it."""
    if s.seats[g].row != row:
        count = _unit(t, x, g, members)
        _unseat(t, s, members, count if s.seats[g].row >= 0 else 0)
        _seat(t, s, members, count if row >= 0 else 0, row)


@step
def _leader(t: Terms, x: Index, g: int) -> np.int64:
    return np.int64(g if t.groups[g].unit < 0 else x.unit_groups[x.unit_starts[t.groups[g].unit]])


@step
def _gather(t: Terms, x: Index, s: Seating, row: int, anchors: Ints, size: int) -> int:
    """Append the leaders in a row, but for the two anchors at the head of the list."""
    h = np.int64(s.rows[row].first)
    while h >= 0:
        if h != anchors[0, 0] and h != anchors[1, 0] and _leader(t, x, h) == h:
            anchors[size, 0], anchors[size, 1], size = h, row, size + 1
        h = np.int64(s.seats[h].next)
    return size


@step
def _allocate(
    t: Terms, x: Index, s: Seating, units: Ints, size: int, members: Ints, forced: bool
) -> tuple[float, float]:
    """Deal unseated units between the rows of the first two, in random order with full names first.

    `units` holds leaders and rows. Returns the log density gained and the log probability of the deal. With `forced`,
    each unit goes to the row that is listed for it.
    """
    one, other = np.int64(units[0, 1]), np.int64(units[1, 1])
    gain = _shift(t, x, s, np.int64(units[0, 0]), one, members) + _shift(t, x, s, np.int64(units[1, 0]), other, members)
    log_chance = 0.0
    for i in range(size - 1, 2, -1):
        j = 2 + int(_uniform(s) * (i - 1))
        units[i, 0], units[i, 1], units[j, 0], units[j, 1] = units[j, 0], units[j, 1], units[i, 0], units[i, 1]
    for turn in range(2):
        for i in range(2, size):
            g = np.int64(units[i, 0])
            if (t.groups[g].fullness > 1) == (turn == 0):
                count = _unit(t, x, g, members)
                here, there = _gain(t, x, s, members, count, one), _gain(t, x, s, members, count, other)
                either = _log_add(here, there)
                goes_here = units[i, 1] == one if forced else log(_uniform(s)) < here - either
                _seat(t, s, members, count, one if goes_here else other)
                gain += here if goes_here else there
                log_chance += (here if goes_here else there) - either
    return gain, log_chance


@step
def _partner(t: Terms, x: Index, s: Seating, g: int) -> np.int64:
    """A random group whose name is compatible, or else `g` itself."""
    first, sources = x.source_starts[t.groups[g].name], x.source_starts[t.groups[g].name + 1]
    if first == sources:
        return np.int64(g)
    source = x.sources[first + int(_uniform(s) * (sources - first))]
    low, high = x.list_starts[source], x.list_starts[source + 1]
    return np.int64(x.listed[low + int(_uniform(s) * (high - low))])


@step
def _split_or_merge(t: Terms, x: Index, s: Seating, g: int, h: int, units: Ints, members: Ints, greedy: bool) -> None:
    """Propose to merge the rows of two groups, or to split their row (sequential allocation).

    With `greedy`, it only merges, and does so whenever that clearly raises the density. That is no valid move.
    """
    g, h = _leader(t, x, g), _leader(t, x, h)
    if g == h or (greedy and s.seats[g].row == s.seats[h].row):
        return
    one, other, nowhere = np.int64(s.seats[g].row), np.int64(s.seats[h].row), np.int64(-1)
    merging, bar, change = one != other, log(_uniform(s)), 0.0
    other = other if merging else _take_row(s)
    units[0, 0], units[0, 1], units[1, 0], units[1, 1] = g, one, h, other
    size = _gather(t, x, s, other, units, np.int64(2))
    if merging:
        for i in range(1, size):
            if change > -inf:
                change += _shift(t, x, s, np.int64(units[i, 0]), one, members)
        if greedy and change > CLEAR_GAIN:
            s.totals[0].log += change
            _release_if_empty(s, other)
            return
        for i in range(1, size):
            _put(t, x, s, np.int64(units[i, 0]), other, members)
        if greedy or change < bar:  # the chance of the reverse deal could only lower it
            return
    size = _gather(t, x, s, one, units, size)
    for i in range(size):
        if merging:
            _put(t, x, s, np.int64(units[i, 0]), nowhere, members)
        else:
            change += _shift(t, x, s, np.int64(units[i, 0]), nowhere, members)
    gain, log_chance = _allocate(t, x, s, units, size, members, merging)
    change += 0.0 if merging else gain
    accepted = bar < (change + log_chance if merging else change - log_chance)
    if accepted:
        s.totals[0].log += change
    if accepted == merging:
        for i in range(size):
            _put(t, x, s, np.int64(units[i, 0]), one, members)
    _release_if_empty(s, other)


@step
def _tidy(t: Terms, x: Index, s: Seating, least_rate: float, notes: Ints, units: Ints, members: Ints) -> None:
    """Merge rows if that clearly raises the density. Seating can split a famous person, and valid moves seldom mend it.

    Each row is tried with the best-known row that shares a full name with it or, if it has none, any spelling.
    Some rows of compatible full names are tried too. `notes` comes filled with -1.
    """
    bearer, tried, has_full_name, greedy = notes[0], notes[1], notes[2], np.bool_(True)
    for g in range(len(t.groups)):
        if t.groups[g].fullness > 1:
            has_full_name[s.seats[g].row] = 1
    for g in range(len(t.groups)):
        name, full = t.groups[g].name, t.groups[g].fullness > 1
        h = np.int64(bearer[name] if bearer[name] >= 0 else g)
        major, minor = (g, h) if s.rows[s.seats[g].row].fame > s.rows[s.seats[h].row].fame else (h, g)
        bearer[name], row = major, s.seats[minor].row
        if row != s.seats[major].row and tried[row] != name and (full or has_full_name[row] < 0):
            tried[row] = name
            _split_or_merge(t, x, s, major, minor, units, members, greedy)
        if full and _uniform(s) * least_rate < TIDYING_ATTEMPTS * t.groups[g].anchor_rate:
            h = _partner(t, x, s, g)
            if t.groups[h].fullness > 1:
                _split_or_merge(t, x, s, g, h, units, members, greedy)


@kernel
def sweep(t: Terms, x: Index, s: Seating, order: Ints, least_rate: float, phase: int) -> None:
    """Visit the groups in `order`. One that has no row yet gets one.

    Before the phase `SAMPLING`, each visit resets the group's visit rate from how doubtful it was.
    """
    size = len(t.groups)
    members, units = np.empty(size + 1, np.int32), np.empty((size + 2, 2), np.int32)
    rows, weights = np.empty(MOST_CANDIDATES + 1, np.int32), np.empty(MOST_OPTIONS)
    if phase == TIDYING:
        notes = np.full((3, max(len(x.source_starts), len(s.rows))), -1, np.int32)
        _tidy(t, x, s, least_rate, notes, units, members)
        return
    for i in range(len(order)):
        g = np.int64(order[i])
        seat = s.seats[g]
        if seat.row < 0 or _uniform(s) < seat.visit_rate:
            fresh, count = seat.row < 0, _unit(t, x, g, members)
            if count:
                doubt = _move_unit(t, x, s, members, count, rows, weights)
                if not fresh:
                    doubt = max(doubt, _move_table(t, x, s, g, members, rows, weights))
                if phase != SAMPLING:
                    seat.visit_rate = min(1.0, max(least_rate, 3 * doubt, 0.0 if fresh else seat.visit_rate / 2))
        if phase != SEATING and _uniform(s) < t.groups[g].anchor_rate:
            _split_or_merge(t, x, s, g, _partner(t, x, s, g), units, members, np.bool_(False))
        if phase != SEATING and _uniform(s) < t.groups[g].kin_rate:
            if _uniform(s) < 0.5:
                _move_spelling(t, x, s, g, members, rows, weights)
            else:
                _move_subject(t, x, s, g, members, rows, weights)


# Reading a state


@kernel
def read_cells(t: Terms, s: Seating, seeds: Ints, shown: Ints, columns: int) -> tuple[Ints, Ints]:
    """The row of each of the `shown` groups, numbered from the seeds on, and each row's commonest values."""
    number = np.full(s.totals[0].row_top, -1, np.int32)
    row, size = np.empty(len(shown), np.int32), 0
    for groups in (seeds, shown):
        for i in range(len(groups)):
            own = s.seats[groups[i]].row
            if number[own] < 0:
                number[own], size = size, size + 1
            if i < len(row):
                row[i] = number[own]
    cells, top = np.full((size, columns), -1, np.int32), np.empty(columns + 1)
    for own in range(len(number)):
        node = s.rows[own].node if number[own] >= 0 else -1
        top[:] = 0
        while node >= 0:
            value = t.values[s.nodes[node].value]
            if value.column >= 0 and s.nodes[node].count * value.appeal > top[value.column]:
                top[value.column] = s.nodes[node].count * value.appeal
                cells[number[own], value.column] = s.nodes[node].value
            node = s.nodes[node].next
    return row, cells


@kernel
def weigh(t: Terms, s: Seating, row: Ints, starts: Ints, asked: Ints) -> Floats:
    """Seat each group in `row` (unless -1), then weigh group `g` in each row of `asked[starts[g]:starts[g + 1]]`.

    Returns the name, document, popularity and context terms, for the reading that suits the row best.
    """
    empty = np.int64(row.max() + 1)
    for _ in range(empty + 1):
        _take_row(s)
    members, terms = np.empty(1, np.int32), np.zeros((len(asked), 4))
    for g in range(len(row)):
        members[0] = g
        _seat(t, s, members, np.int64(row[g] >= 0), np.int64(row[g]))
    for g in range(len(row)):
        members[0], own = g, s.seats[g].reading
        present = np.int64(row[g] >= 0)
        _unseat(t, s, members, present)
        for i in range(starts[g], starts[g + 1]):
            to, best = np.int64(asked[i]) if asked[i] >= 0 else empty, -inf
            for reading in range(t.groups[g].reading_first, t.groups[g].reading_end):
                s.seats[g].reading = reading
                name = _name_gain(t, s, members, np.int64(1), to)
                document, opens = _document_gain(t, s, g, to)
                if name + document > best:
                    # At a table that is already open, the passage stands in for the choice of an entity.
                    best, terms[i, 0], terms[i, 1] = name + document, name, document
                    terms[i, 2] = _popularity_gain(t, s, g, to) if opens else 0.0
                    terms[i, 3] = _kin_gain(t, s, g, to) + (_choice_gain(t, s, g, to) - terms[i, 2] if opens else 0.0)
        s.seats[g].reading = own
        _seat(t, s, members, present, np.int64(row[g]))
    return terms
