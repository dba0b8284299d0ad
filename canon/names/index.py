"""Candidate search: the names that share rare keys with a name. Keys are words, sounds, initials and letter n-grams."""

from math import log
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.jit import njit, step
from canon.names.parsed import Role
from canon.names.profiles import IS_CORE, IS_KEYED, Profiles

MOST_WORDS = 8
"""Further words of a name give no keys."""
MOST_KEYS = 256
GRAM, MOST_GRAMS = 3, 24
GRAM_WEIGHT, SOUND_WEIGHT = 0.2, 0.6
SOUND, PAIR, LETTERS, PLACE, WHOLE = range(2, 7)


class Keys(NamedTuple):
    """Name `i` has the keys `key[starts[i]:starts[i + 1]]`, in rising order, each with a weight."""

    starts: Ints
    key: Ints  # int64 hashes
    weight: Floats


@step
def _mix(one: int, other: int) -> Any:
    mixed = (np.int64(one) * 0x2545F4914F6CDD1D + np.int64(other)) * 0x369DEA0F31A53F85
    return mixed ^ mixed >> 29


@step
def _add(keys: Ints, weights: Floats, count: int, key: int, weight: float) -> int:
    """Insert a key in order, unless it is there. Returns the new count."""
    place = count
    while place and keys[place - 1] > key:
        place -= 1
    if count == MOST_KEYS or (place and keys[place - 1] == key):
        return count
    for i in range(count, place, -1):
        keys[i], weights[i] = keys[i - 1], weights[i - 1]
    keys[place], weights[place] = key, weight
    return count + 1


@step
def _name_keys(names: Profiles, name: int, grams: bool, keys: Ints, weights: Floats) -> Any:
    first, end = names.starts[name], min(names.starts[name + 1], names.starts[name] + 2 * MOST_WORDS)
    count, words, initials, whole, gram_count = np.int64(0), 0, np.int64(0), np.int64(0), 0
    for t in range(first, end):
        if not IS_KEYED[names.role[t]] or words == MOST_WORDS:
            continue
        word, words = names.words[names.word[t]], words + 1
        letters = names.letters[word.first : word.end]
        initials, whole = _mix(initials, letters[0]), whole + word.hash
        if len(letters) == 1 and letters[0] < 128 and names.role[t] != Role.NUMBER:
            continue
        count = _add(keys, weights, count, word.hash, 1.0)
        count = _add(keys, weights, count, _mix(SOUND, word.sound), SOUND_WEIGHT)
        for i in range(word.formal_first, word.formal_end):
            count = _add(keys, weights, count, names.formal[i], SOUND_WEIGHT / (word.formal_end - word.formal_first))
        # Two common words are rare together. One's initial also finds its nicknames, typos and abbreviations.
        for other in range(max(first, t - 2), min(end, t + 3)):
            if other != t and IS_KEYED[names.role[other]]:
                beside = names.words[names.word[other]]
                count = _add(keys, weights, count, _mix(_mix(PAIR, word.hash), names.letters[beside.first]), 0.3)
                count = _add(keys, weights, count, _mix(PAIR, word.sound + beside.sound), 0.3)
        width = 1 if letters[0] > 127 else GRAM
        for start in range(len(letters) - width + 1 if grams or width == 1 else 0):
            gram, gram_count = np.int64(LETTERS), gram_count + 1
            for i in range(start, start + width):
                gram = _mix(gram, letters[i])
            if gram_count <= MOST_GRAMS:
                count = _add(keys, weights, count, gram, GRAM_WEIGHT)
    for t in range(first, end):
        word = names.words[names.word[t]]
        if words == 1 and IS_KEYED[names.role[t]]:  # it may be an acronym
            initials = np.int64(0)
            for i in range(word.first, word.end):
                initials = _mix(initials, names.letters[i])
        elif not IS_CORE[names.role[t]] and names.role[t] != Role.PARTICLE and (grams or words == 0):
            count = _add(keys, weights, count, word.hash, 1.0 if words == 0 else GRAM_WEIGHT)
    if words > 2 or (words and (names.kind[name] != 0 or words == 1)):
        count = _add(keys, weights, count, initials, 1.0 if words == 1 else SOUND_WEIGHT)
    for particle_letters in range(1, 4 if words > 1 and names.kind[name] != 0 else 0, 2):  # as in DOF, and in BofA
        initials = np.int64(0)
        for t in range(first, end):
            word = names.words[names.word[t]]
            taken = particle_letters if names.role[t] == Role.PARTICLE else np.int64(IS_KEYED[names.role[t]])
            for i in range(word.first, min(word.end, word.first + taken)):
                initials = _mix(initials, names.letters[i])
        count = _add(keys, weights, count, initials, SOUND_WEIGHT)
    if words > 2:
        count = _add(keys, weights, count, _mix(WHOLE, whole), 1.0)
    if names.place[name] >= 0:
        count = _add(keys, weights, count, _mix(PLACE, names.place[name]), 3.0)
    return count


@njit(cache=True, nogil=True)
def _fill_keys(names: Profiles, grams: bool, first: int, starts: Ints, keys: Ints, weights: Floats) -> int:
    """Write the keys of the names from `first` on, until the arrays are full. Returns the next name."""
    for name in range(first, len(names.kind)):
        if starts[name] + MOST_KEYS > len(keys):
            return name
        starts[name + 1] = starts[name] + _name_keys(names, name, grams, keys[starts[name] :], weights[starts[name] :])
    return len(names.kind)


def name_keys(names: Profiles, *, grams: bool) -> Keys:
    """Letter n-grams find more distant spellings, and treble the number of keys."""
    starts, keys, weights = np.zeros(names.size + 1, np.int64), np.empty(0, np.int64), np.empty(0, np.float32)
    done = 0
    while done < names.size:
        room = len(keys) + MOST_KEYS + 12 * (names.size - done)
        keys.resize(room, refcheck=False)
        weights.resize(room, refcheck=False)
        done = _fill_keys(names, grams, done, starts, keys, weights)
    return Keys(starts, keys[: starts[-1]], weights[: starts[-1]])


@njit(cache=True, nogil=True)
def _search(
    starts: Ints, posted: Ints, norm: Floats, query: Keys, lists: Ints, before: Ints, limit: int, reach: int
) -> tuple[Ints, Ints, Floats]:
    size = len(query.starts) - 1
    lengths, found, end = np.zeros(size, np.int64), np.empty(size * limit, np.int32), 0
    shared, met = np.zeros(len(norm), np.float32), np.empty(min(len(norm), MOST_KEYS * reach) + 1, np.int32)
    scores = np.empty(size * limit, np.float32)
    for q in range(size):
        count, kept, best = 0, 0, scores[end : end + limit]
        for i in range(query.starts[q], query.starts[q + 1]):
            if lists[i] >= 0:
                first, last = starts[lists[i]], starts[lists[i] + 1]
                weight = query.weight[i] * log(1 + len(norm) / (last - first))
                for place in range(first, min(last, first + reach)):
                    name = posted[place]
                    if name < before[q]:
                        met[count] = name
                        count += shared[name] == 0
                        shared[name] += weight
        for i in range(count):
            score, shared[met[i]] = shared[met[i]] / norm[met[i]], 0
            if kept < limit or score > best[limit - 1]:
                place, kept = min(kept, limit - 1), min(kept + 1, limit)
                while place and best[place - 1] < score:
                    best[place], found[end + place], place = best[place - 1], found[end + place - 1], place - 1
                best[place], found[end + place] = score, met[i]
        lengths[q], end = kept, end + kept
    return lengths, found[:end], scores[:end]


@njit(cache=True, nogil=True)
def _post(keys: Keys, number: Ints, order: Ints, starts: Ints) -> tuple[Ints, Floats]:
    """Put the names, in this order, in the lists of their keys. Also returns the sum of each name's weights."""
    posted, free, total = np.empty(len(number), np.int32), starts.copy(), np.zeros(len(order))
    for name in order:
        for i in range(keys.starts[name], keys.starts[name + 1]):
            posted[free[number[i]]] = name
            free[number[i]] += 1
            total[name] += keys.weight[i]
    return posted, total


class NameIndex(NamedTuple):
    """An inverted index. Key `keys[k]` is held by `posted[starts[k]:starts[k + 1]]`, the most used name first."""

    keys: Ints
    starts: Ints
    posted: Ints
    norm: Floats  # (names,) divides a name's score: larger for a long name, smaller for a much used one

    @classmethod
    def build(cls, keys: Keys, uses: Ints | Floats) -> "NameIndex":
        number, distinct = pd.factorize(keys.key, size_hint=len(uses))
        starts = np.append(0, np.cumsum(np.bincount(number)))
        posted, weight = _post(keys, number, np.argsort(-uses, kind="stable"), starts)
        norm = (1 + weight) ** 0.25 / (1 + np.log1p(uses) / 20)
        return cls(distinct, starts, posted, norm.astype(np.float32))

    def search(self, query: Keys, limit: int, reach: int, before: Ints | None = None) -> Ragged:
        """For each query, up to `limit` names by TF-IDF of the shared keys, best first.

        Only the `reach` most used names of a key are looked at, and only those numbered below the query's `before`.
        """
        return self.overlaps(query, limit, reach, before)[0]

    def overlaps(self, query: Keys, limit: int, reach: int, before: Ints | None = None) -> tuple[Ragged, Floats]:
        """What `search` gives, and beside its values the summed TF-IDF of the keys that each pair shares."""
        lists = pd.Index(self.keys).get_indexer(query.key)
        before = np.full(len(query.starts) - 1, len(self.norm)) if before is None else before.astype(np.int64)
        lengths, found, score = _search(self.starts, self.posted, self.norm, query, lists, before, limit, reach)
        return Ragged.from_lengths(lengths, found), score * self.norm[found]


@njit(cache=True, nogil=True)
def alike_within(keys: Keys, starts: Ints, members: Ints, is_sought: Flags) -> Ints:
    """(pairs, 2) places in `members` of two names that stand in one list and share a word's key or two n-grams.

    At least one of the two `is_sought`. The name with the higher number comes first.
    """
    places = []
    for at in range(len(starts) - 1):
        for i in range(starts[at], starts[at + 1]):
            for j in range(starts[at], i):
                one, other, shared = members[i], members[j], 0.0
                if not (is_sought[one] or is_sought[other]):
                    continue
                a, b = keys.starts[one], keys.starts[other]
                while a < keys.starts[one + 1] and b < keys.starts[other + 1] and shared < 2 * GRAM_WEIGHT:
                    shared += keys.weight[a] * (keys.key[a] == keys.key[b])
                    a, b = a + (keys.key[a] <= keys.key[b]), b + (keys.key[b] <= keys.key[a])
                if shared >= 2 * GRAM_WEIGHT:
                    places.append(i if one > other else j)
                    places.append(j if one > other else i)
    return np.array(places, np.int64).reshape(-1, 2)
