"""A beam search for the few best ways to put a name's tokens into slots."""

import numpy as np

from canon.arrays import Floats, Ints
from canon.jit import njit

BEAM = 6
STRAY = -1
"""The slot of a token that is no part of the name."""
MAY_STRAY = 1 << 62


@njit(cache=True, nogil=True)
def best_readings(
    starts: Ints, form: Ints, allowed: Ints, fit: Floats, step: Floats, core: int, most: int, margin: float
) -> tuple[Ints, Floats, Ints]:
    """Read each name `form[starts[i]:starts[i + 1]]`.

    Args:
        allowed: For each token, a bit for each slot that it may take, and `MAY_STRAY`.
        fit: (forms, slots + 1) log weights. The last column is for a stray token.
        step: (slots + 1, slots + 1) log weights from one slot to the next. The last row starts a name, and the last
            column ends it. Tokens in one slot are adjacent, and form one value.
        core: A bit for each slot that can name an entity. A reading fills at least one, if it can.
        most: The most readings for a name.
        margin: How far a reading's log weight may fall below the best.

    Returns:
        For each reading, its name and its log weight against the best; then the slots of all their tokens.
    """
    names, slots = len(starts) - 1, fit.shape[1] - 1
    longest = 1
    for i in range(names):
        longest = max(longest, starts[i + 1] - starts[i])
    owner, weight = np.empty(names * most, np.int32), np.empty(names * most)
    chosen = np.empty(len(form) * most, np.int8)
    score, used = np.empty((longest + 1, BEAM)), np.zeros((longest + 1, BEAM), np.int64)
    last, slot, back = np.empty_like(used), np.empty_like(used), np.empty_like(used)
    readings = written = 0
    for i in range(names):
        size, width = starts[i + 1] - starts[i], 1
        score[0, 0], last[0, 0], slot[0, 0] = 0.0, slots, STRAY
        for t in range(size):
            token, found = starts[i] + t, 0
            for b in range(width):
                for s in range(STRAY, slots):
                    total, now, taken = score[t, b] + fit[form[token], s], last[t, b], used[t, b]
                    if s == STRAY and not allowed[token] & MAY_STRAY:
                        continue
                    if s != STRAY:
                        if not allowed[token] >> s & 1 or (taken >> s & 1 and s != slot[t, b]):
                            continue
                        total, now, taken = total + step[now, s], s, taken | 1 << s
                    if t == size - 1:
                        total += step[now, slots] - (0.0 if taken & core else 100.0)
                    k = min(found, BEAM - 1)
                    if found == BEAM and total <= score[t + 1, k]:
                        continue
                    found = min(found + 1, BEAM)
                    while k > 0 and total > score[t + 1, k - 1]:
                        for table in (used, last, slot, back):
                            table[t + 1, k] = table[t + 1, k - 1]
                        score[t + 1, k] = score[t + 1, k - 1]
                        k -= 1
                    score[t + 1, k], used[t + 1, k], last[t + 1, k] = total, taken, now
                    slot[t + 1, k], back[t + 1, k] = s, b
            width = found
        for b in range(min(width, most)):
            if score[size, b] < score[size, 0] - margin:
                break
            owner[readings], weight[readings] = i, score[size, b] - score[size, 0]
            k = b
            for t in range(size, 0, -1):
                chosen[written + t - 1], k = slot[t, k], back[t, k]
            readings, written = readings + 1, written + size
    return owner[:readings], weight[:readings], chosen[:written]
