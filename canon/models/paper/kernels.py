"""The moves that change a mention's row and columns. docs/model.md shows why each keeps the posterior.

Kernels that call each other share this file, because numba's cache misses edits to other files.
"""

import math
from typing import Any

from canon.arrays import Floats, Ints
from canon.jit import njit
from canon.models.paper.arrays import Contexts, Names, Table, Weights, Work

# These kernels allocate nothing. Counting references to their arrays would cost more than their work.
LEAN: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
INNER: dict[str, Any] = LEAN | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
helper, inlined = njit(**INNER), njit(forceinline=True, **INNER)

POOR_FIT = 1e-7
"""A mention that is placed for the first time with an importance weight below this opens a row instead."""


@inlined
def _home(row: int, mask: int) -> int:
    return (row * 2654435761 >> 15) & mask


@inlined
def _slot(x: Contexts, slots: Ints, word: int, row: int) -> int:
    """The slot that counts this context word in this row, or the empty one where it would go."""
    first = x.region[word]
    mask = x.region[word + 1] - first - 1
    i = _home(row, mask)
    while slots[first + i, 0] != row and slots[first + i, 0] >= 0:
        i = (i + 1) & mask
    return first + i


@helper
def _count_context(x: Contexts, t: Table, m: int, row: int, step: int) -> float:
    """Add (1) or remove (-1) a mention's context. Returns the change in the log probability."""
    slots, ratio, lower = t.slots, 1.0, min(step, 0)
    for k in range(x.starts[m], x.starts[m + 1]):
        word = x.word[k]
        slot = _slot(x, slots, word, row)
        ratio *= (slots[slot, 1] + lower + x.pseudo) / (t.context_size[row] + lower + x.pseudo_total)
        slots[slot, 0] = row
        slots[slot, 1] += step
        t.context_size[row] += step
        if slots[slot, 1] == 0:  # Close the gap, so that later probes still find their rows.
            first = x.region[word]
            mask = x.region[word + 1] - first - 1
            gap = slot - first
            i = (gap + 1) & mask
            while slots[first + i, 0] >= 0:
                if (i - _home(slots[first + i, 0], mask)) & mask >= (i - gap) & mask:
                    slots[first + gap, 0], slots[first + gap, 1] = slots[first + i, 0], slots[first + i, 1]
                    gap = i
                i = (i + 1) & mask
            slots[first + gap, 0], slots[first + gap, 1] = -1, 0
    change = step * math.log(ratio)
    t.context_log[0] += change
    return change


@inlined
def _context_weight(x: Contexts, t: Table, m: int, row: int) -> float:
    """The Dirichlet-multinomial probability of a mention's context, given the row's other mentions."""
    own = t.row[m] == row
    others = t.context_size[row] - own * (x.starts[m + 1] - x.starts[m])
    above, below = 1.0, 1.0
    for k in range(x.starts[m], x.starts[m + 1]):
        count = t.slots[_slot(x, t.slots, x.word[k], row), 1] - own * x.uses[k] if others else 0
        above *= count + x.before[k] + x.pseudo
        below *= others + k - x.starts[m] + x.pseudo_total
    return above / below


@inlined
def _link(w: Work, word: int, cell: int) -> None:
    w.links[cell, 0], w.links[cell, 1] = w.head[word], -1
    if w.head[word] >= 0:
        w.links[w.head[word], 1] = cell
    w.head[word] = cell
    w.held[word] += 1


@inlined
def _seat(n: Names, t: Table, w: Work, m: int, row: int, step: int) -> None:
    """Add (1) or remove (-1) a mention's claims on the cells of a row. An unused row must be the top free one."""
    if t.size[row] == 0:
        t.marks[0] -= 1
        t.marks[1] = max(t.marks[1], row + 1)
    t.size[row] += step
    if t.size[row] == 0:
        t.free[t.marks[0]] = row
        t.marks[0] += 1
    for k in range(n.starts[m], n.starts[m + 1]):
        if t.noisy[k]:
            continue
        c, word = t.column[k], n.word[k]
        t.claims[row, c] += step
        if t.claims[row, c] != max(step, 0):
            continue
        t.lexicon[word, c] += step
        t.filled[c] += step
        t.cell[row, c] = word if step > 0 else -1
        cell = row * len(n.alpha) + c
        if step > 0:
            _link(w, word, cell)
            continue
        after, before = w.links[cell, 0], w.links[cell, 1]
        if after >= 0:
            w.links[after, 1] = before
        if before >= 0:
            w.links[before, 0] = after
        else:
            w.head[word] = after
        w.held[word] -= 1


@inlined
def _new_cell(n: Names, t: Table, word: int, c: int) -> float:
    """The probability that an empty cell of this column turns out to hold this word."""
    return (t.lexicon[word, c] + n.alpha[c] * n.base) / (t.filled[c] + n.alpha[c])


@inlined
def _from_cell(held: int, word: int, choice: float, fresh: float) -> float:
    """The weight of choosing a column and reading the word from its cell."""
    return choice if held == word else fresh if held < 0 else 0.0


@inlined
def _allowed(n: Names, t: Table, bundle: int, row: int) -> bool:
    clashes = 0
    if bundle >= 0:
        for i in range(n.apart_starts[bundle], n.apart_starts[bundle + 1]):
            clashes += t.bundle_row[n.apart[i]] == row
    return clashes == 0


@inlined
def _pick(weights: Floats, count: int, target: float) -> int:
    """The option at which the running sum passes `target`. It is never one without weight, unless all are."""
    chosen = 0
    for i in range(count):
        if weights[i] > 0:
            chosen = i
            target -= weights[i]
            if target < 0:
                break
    return chosen


@inlined
def _anyone(n: Names, t: Table, u: float) -> int:
    """A mention or a seed, drawn uniformly. Seed i is returned as i - n.seeds."""
    return int(u * (len(t.row) + n.seeds)) - n.seeds


@inlined
def _bound(n: Names, t: Table, p: Weights, w: Work, m: int, row: int) -> float:
    """An upper bound on a row's weight without its context: every transition counts as 1."""
    bound = float(t.size[row])
    for k in range(n.starts[m], n.starts[m + 1]):
        total, word, pattern, i = n.noise[k], n.word[k], n.pattern[k], k - n.starts[m]
        for c in range(len(n.alpha)):
            total += _from_cell(t.cell[row, c], word, p.choice[pattern, c], w.fresh[i, c])
        bound *= total
    return bound


@inlined
def _candidates(n: Names, t: Table, p: Weights, w: Work, m: int) -> int:
    """List the rows that hold a word of the mention and may suit it, and mark them as seen."""
    rarest = len(w.links)
    for k in range(n.starts[m], n.starts[m + 1]):
        if w.held[n.word[k]] > 0:
            rarest = min(rarest, w.held[n.word[k]])
    found, best = 0, 0.0
    for k in range(n.starts[m], n.starts[m + 1]):
        cell = w.head[n.word[k]] if w.held[n.word[k]] <= max(rarest, n.long_list) else -1
        while cell >= 0:
            row = cell // len(n.alpha)
            if not w.seen[row] and _allowed(n, t, n.bundle[m], row):
                w.seen[row] = True
                w.rows[found] = row
                found += 1
            cell = w.links[cell, 0]
    if found < 2:
        return found
    for i in range(found):
        w.weights[i] = _bound(n, t, p, w, m, w.rows[i])
        best = max(best, w.weights[i])
    kept = 0
    for i in range(found):
        if w.weights[i] > best * n.negligible:
            w.rows[kept] = w.rows[i]
            kept += 1
        else:
            w.seen[w.rows[i]] = False
    return kept


@inlined
def _backward(n: Names, t: Table, p: Weights, w: Work, m: int, row: int) -> float:
    """Fill the backward probabilities, and return the weight of the mention's words with columns summed out.

    Neighbours may not claim one empty cell for two words. `_walk` corrects for the other double claims.
    """
    first, columns = n.starts[m], len(n.alpha)
    last = n.starts[m + 1] - first - 1
    for c in range(columns):
        w.back[last, c] = 1.0
    total = 0.0
    for i in range(last, -1, -1):
        word, pattern, noise, total = n.word[first + i], n.pattern[first + i], n.noise[first + i], 0.0
        for c in range(columns):
            choice = p.choice[pattern, c]
            option = (_from_cell(t.cell[row, c], word, choice, w.fresh[i, c]) + choice * noise) * w.back[i, c]
            w.options[c] = option
            total += option
        if i == 0:
            break
        differs = word != n.word[first + i - 1]
        for before in range(columns):
            clash = differs & (t.cell[row, before] < 0)
            stay = p.choice[pattern, before] * noise * w.back[i, before] if clash else w.options[before]
            onward = 0.0
            for c in range(columns):
                onward += p.transition[before, c] * (stay if c == before else w.options[c])
            w.back[i - 1, before] = onward
    return total


@inlined
def _walk(n: Names, t: Table, p: Weights, w: Work, m: int, row: int, draws: Floats, replay: bool) -> float:
    """Draw columns from left to right into `w.path`, or replay the current ones. Returns the importance weight."""
    _backward(n, t, p, w, m, row)
    first, columns = n.starts[m], len(n.alpha)
    for c in range(columns):
        w.cells[c] = t.cell[row, c]
    weight, before = 1.0, 0
    for i in range(n.starts[m + 1] - first):
        k, total = first + i, 0.0
        word, pattern, noise = n.word[k], n.pattern[k], n.noise[k]
        for c in range(columns):
            choice = p.choice[pattern, c]
            around = w.back[i, c] * (p.transition[before, c] if i else 1.0)
            clean, noisy = around * _from_cell(w.cells[c], word, choice, w.fresh[i, c]), around * choice * noise
            w.options[2 * c], w.options[2 * c + 1] = clean, noisy
            total += clean + noisy
        if not replay:
            w.path[i] = _pick(w.options, 2 * columns, draws[k] * total) if total > 0 else 1
        if total == 0:
            weight = 0.0
        elif i and weight > 0:
            weight *= total / w.back[i - 1, before]
        step = 2 * t.column[k] + t.noisy[k] if replay else w.path[i]
        before = step >> 1
        if not step & 1:
            w.cells[before] = n.word[k]
    return weight


@inlined
def _propose_row(n: Names, x: Contexts, t: Table, p: Weights, w: Work, m: int, u: float, v: float) -> int:
    """Draw among the candidates, a new row and one outsider, which stands for all the other rows."""
    old, new = t.row[m], t.free[t.marks[0] - 1]
    listed = _candidates(n, t, p, w, m)
    w.rows[listed] = new
    count = listed + 1
    other = _anyone(n, t, u)
    outsider = -1 if other == m else t.row[other] if other >= 0 else other + n.seeds
    if old >= 0 and old != new and not w.seen[old]:
        outsider = old
    if old >= 0 and outsider >= 0 and not w.seen[outsider]:
        w.rows[count] = outsider
        count += 1
    total = 0.0
    for i in range(count):
        row = w.rows[i]
        w.seen[row] = False
        prior = t.size[row] if i < listed else p.tau if i == listed else len(t.row) + n.seeds
        w.weights[i] = prior * _backward(n, t, p, w, m, row) * _context_weight(x, t, m, row)
        total += w.weights[i]
    return w.rows[_pick(w.weights, count, v * total)] if total > 0 else new


@njit(cache=True, **LEAN)
def index_cells(t: Table, w: Work) -> None:
    """Build the index from words to cells."""
    columns = t.cell.shape[1]
    for row in range(t.marks[1]):
        for c in range(columns):
            if t.cell[row, c] >= 0:
                _link(w, t.cell[row, c], row * columns + c)


@njit(cache=True, **LEAN)
def move_mentions(n: Names, x: Contexts, t: Table, p: Weights, w: Work, order: Ints, u: Floats, draws: Floats) -> None:
    """Resample the row and the columns of each mention, or place it if it has no row.

    `u` holds three uniform draws for each mention and `draws` one for each token.
    A mention in a bundle that has a row keeps that row.
    """
    for m in order:
        old, bundle = t.row[m], n.bundle[m]
        first, length = n.starts[m], n.starts[m + 1] - n.starts[m]
        if old >= 0:
            _seat(n, t, w, m, old, -1)
        for i in range(length):
            word, pattern = n.word[first + i], n.pattern[first + i]
            for c in range(len(n.alpha)):
                w.fresh[i, c] = p.choice[pattern, c] * _new_cell(n, t, word, c)
        locked = bundle >= 0 and t.bundle_row[bundle] >= 0
        row = t.bundle_row[bundle] if locked else _propose_row(n, x, t, p, w, m, u[m, 0], u[m, 1])
        weight, accepted = 0.0, True
        for attempt in range(2):  # The proposal, then what it is measured against. One call site compiles faster.
            found = _walk(n, t, p, w, m, old if attempt and old >= 0 else row, draws, attempt > 0 and old >= 0)
            if attempt:
                accepted = old < 0 or u[m, 2] * found < weight
                break
            weight, same = found, row == old
            for i in range(length):
                same &= w.path[i] == 2 * t.column[first + i] + t.noisy[first + i]
            if same or (old < 0 and (locked or weight > POOR_FIT)):
                break
            if old < 0:  # The words do not fit after all.
                row = t.free[t.marks[0] - 1]
        if accepted:
            for i in range(length):
                t.column[first + i], t.noisy[first + i] = w.path[i] >> 1, w.path[i] & 1
        else:
            row = old
        _seat(n, t, w, m, row, 1)
        if row != old:
            if old >= 0:
                _count_context(x, t, m, old, -1)
            _count_context(x, t, m, row, 1)
            t.row[m] = row
            if bundle >= 0:
                t.bundle_row[bundle] = row


@njit(cache=True, **LEAN)
def move_bundles(n: Names, x: Contexts, t: Table, w: Work, tau: float, starts: Ints, members: Ints, u: Floats) -> None:
    """Resample the row of each bundle, whose words keep their columns. `u` holds two uniform draws for each."""
    columns = len(n.alpha)
    for bundle in range(len(t.bundle_row)):
        old, low, high = t.bundle_row[bundle], starts[bundle], starts[bundle + 1]
        if old < 0:
            continue
        for c in range(columns):
            w.cells[c] = -1
        for i in range(low, high):
            m = members[i]
            _seat(n, t, w, m, old, -1)
            _count_context(x, t, m, old, -1)
            for k in range(n.starts[m], n.starts[m + 1]):
                if not t.noisy[k]:
                    w.cells[t.column[k]] = n.word[k]
        new, other = t.free[t.marks[0] - 1], _anyone(n, t, u[bundle, 0])
        outsider = other + n.seeds if other < 0 else -1 if n.bundle[other] == bundle else t.row[other]
        shares = old == new
        for c in range(columns):
            shares |= w.cells[c] >= 0 and t.cell[old, c] == w.cells[c]
        if not shares:
            outsider = old
        count, best = 0, -math.inf
        for row in range(max(t.marks[1], new + 1)):
            shares, fits = row == new, t.size[row] > 0 or row == new
            for c in range(columns):
                if w.cells[c] >= 0 and t.cell[row, c] >= 0:
                    shares |= t.cell[row, c] == w.cells[c]
                    fits &= t.cell[row, c] == w.cells[c]
            if not (fits and (shares or row == outsider) and _allowed(n, t, bundle, row)):
                continue
            size = float(t.size[row])
            log = math.lgamma(size + high - low) + (math.log(tau) if row == new else -math.lgamma(size))
            if not shares:
                log += math.log((len(t.row) + n.seeds) / size)
            for c in range(columns):
                if w.cells[c] >= 0 and t.cell[row, c] < 0:
                    log += math.log(_new_cell(n, t, w.cells[c], c))
            for i in range(low, high):
                log += _count_context(x, t, members[i], row, 1)
            for i in range(low, high):
                _count_context(x, t, members[i], row, -1)
            w.rows[count], w.weights[count], best = row, log, max(best, log)
            count += 1
        total = 0.0
        for i in range(count):
            w.weights[i] = math.exp(w.weights[i] - best)
            total += w.weights[i]
        row = t.bundle_row[bundle] = w.rows[_pick(w.weights, count, u[bundle, 1] * total)]
        for i in range(low, high):
            _seat(n, t, w, members[i], row, 1)
            _count_context(x, t, members[i], row, 1)
            t.row[members[i]] = row
