"""How far two values of a column agree, as one of a few levels. The kernels call each other, so they share a file."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, Ragged, sum_by_pair
from canon.corpus.column_kinds import STREET_WORDS
from canon.jit import njit
from canon.names.words import split_on_spaces


class Level(IntEnum):
    """From the closest agreement to none."""

    SAME = 0
    TYPO = 1  # one edit apart, or a few in a long text
    PART = 2  # one is a part of the other: a year and a full date, an initial and a name
    MOSTLY = 3  # half of the words or items are shared, or a code is two edits apart
    CONFLICT = 4  # alike, but known to be another: the house next door, a relative of the other sex
    SLIGHTLY = 5  # some word or item is shared, or the first half of a code
    DIFFERENT = 6
    MISSING = 7  # one of the cells is empty


class Style(IntEnum):
    """How values are compared."""

    CODE = 0  # character by character
    DATE = 1  # as a code, in which the day and month may change places
    MAILBOX = 2  # as a code, but only a typing error is near: the addresses of namesakes are alike too
    WORDS = 3  # word by word, allowing for typing errors
    ITEMS = 4  # item by item, exactly

    @property
    def has_words(self) -> bool:
        return self >= Style.WORDS


LONGEST_TEXT = 80
"""Longer values are not compared character by character."""
MOST_WORDS = 16
"""In values with more words than this, words must agree exactly."""
STOP_WORDS = (*STREET_WORDS.values(), "the", "of", "and", "university", "univ")
STOP_WORD_WEIGHT = 0.7
"""A small table cannot show how common such words are."""
_ZERO, _NINE = b"09"


class Values(NamedTuple):
    """A column's distinct values, as the kernels read them."""

    letters: Ragged  # for each value, its code points, without spaces
    words: Ragged  # for each value, its distinct words in rising order
    word_letters: Ragged
    weight: Floats  # (words,) inverse document frequency, float32
    is_number: Flags  # (words,) it begins with a digit


def _code_points(texts: pa.Array) -> Ragged:
    texts = pc.utf8_slice_codeunits(texts, 0, LONGEST_TEXT + 1)
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(texts)], texts), pa.scalar("", texts.type))[0].as_py()
    return Ragged.from_lengths(pc.utf8_length(texts).to_numpy(), np.frombuffer(whole.encode("utf-32-le"), np.int32))


def encode_values(keys: pa.Array, style: Style) -> Values:
    """Words are numbered in order of first use. A code has no words."""
    if not style.has_words:
        words, texts = Ragged.from_lengths(np.zeros(len(keys), np.int64), np.zeros(0, np.int32)), keys[:0]
    else:
        places, forms = split_on_spaces(keys)
        value, word, _ = sum_by_pair(places.owners, places.values)
        words, texts = Ragged.from_pairs(value, word, len(keys)), pa.array(forms, pa.large_string())
    weight = np.log1p((len(keys) + 20) / np.bincount(words.values, minlength=len(texts))).astype(np.float32)
    is_stop_word = pc.is_in(texts, pa.array(STOP_WORDS, texts.type)).to_numpy(zero_copy_only=False)
    weight[is_stop_word] = STOP_WORD_WEIGHT
    is_number = pc.match_substring_regex(texts, r"^\d").to_numpy(zero_copy_only=False)
    letters = _code_points(pc.replace_substring(keys, " ", ""))
    return Values(letters, words, _code_points(texts), weight, is_number)


@njit(nogil=True)
def _edits(a: Ints, b: Ints, most: int, table: Ints) -> int:
    """The optimal string alignment distance, or `most + 1` if it is greater. `table` is room for the work."""
    if abs(len(a) - len(b)) > most or max(len(a), len(b)) > LONGEST_TEXT:
        return most + 1
    for j in range(len(b) + 1):
        table[0, j] = j
    for i in range(1, len(a) + 1):
        first, last = max(1, i - most), min(len(b), i + most)
        table[i, first - 1], table[i, last + 1], least = i, most + 1, i
        for j in range(first, last + 1):
            cost = min(table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + (a[i - 1] != b[j - 1]))
            if i > 1 and j > 1 and a[i - 1] == b[j - 2] and a[i - 2] == b[j - 1]:
                cost = min(cost, table[i - 2, j - 2] + 1)
            table[i, j], least = cost, min(least, cost)
        if least > most:
            return most + 1
    return min(table[len(a), len(b)], most + 1)


@njit(nogil=True)
def _common_start(a: Ints, b: Ints) -> int:
    length = 0
    while length < min(len(a), len(b)) and a[length] == b[length]:
        length += 1
    return length


@njit(nogil=True)
def _differ_in_a_digit(a: Ints, b: Ints) -> bool:
    """Whether a digit stands at the first place where two texts differ, as in kpark@ and kpark2@."""
    at = _common_start(a, b)
    return (at < len(a) and _ZERO <= a[at] <= _NINE) or (at < len(b) and _ZERO <= b[at] <= _NINE)


@njit(nogil=True)
def _code_level(a: Ints, b: Ints, is_date: bool, table: Ints) -> int:
    shorter, start = min(len(a), len(b)), _common_start(a, b)
    edits = _edits(a, b, 2, table)
    if edits <= 1 and max(len(a), len(b)) >= 3:
        return Level.TYPO.value
    if shorter >= 3 and (start == shorter or _common_start(a[len(a) - shorter :], b[len(b) - shorter :]) == shorter):
        return Level.PART.value
    if (
        is_date
        and len(a) == len(b) == 8
        and start >= 4
        and _common_start(a[4:], b[6:]) + _common_start(a[6:], b[4:]) == 4
    ):
        return Level.TYPO.value
    if edits <= 2 and shorter >= 6:
        return Level.MOSTLY.value
    return Level.SLIGHTLY.value if start >= 3 and 2 * start >= shorter else Level.DIFFERENT.value


@njit(nogil=True)
def _word_level(values: Values, one: int, other: int, fuzzy: bool, table: Ints) -> tuple[int, int]:
    """The level, and the rarest word that the two values share (or -1)."""
    words, spelt, letters = values.words, values.word_letters, values.letters
    a, b = (
        words.values[words.starts[one] : words.starts[one + 1]],
        words.values[words.starts[other] : words.starts[other + 1]],
    )
    shared, total_a, total_b, rarest, place = 0.0, 0.0, 0.0, -1, 0
    numbers_a, numbers_b, numbers_shared = 0, 0, 0
    for word in b:
        total_b, numbers_b = total_b + values.weight[word], numbers_b + values.is_number[word]
    for word in a:
        total_a, numbers_a = total_a + values.weight[word], numbers_a + values.is_number[word]
        while place < len(b) and b[place] < word:
            place += 1
        match = word if place < len(b) and b[place] == word else -1
        if match < 0 and fuzzy and not values.is_number[word] and max(len(a), len(b)) <= MOST_WORDS:
            x = spelt.values[spelt.starts[word] : spelt.starts[word + 1]]
            for candidate in b:
                y = spelt.values[spelt.starts[candidate] : spelt.starts[candidate + 1]]
                most = 2 if min(len(x), len(y)) >= 8 else 1
                if len(x) + len(y) >= 9 and _edits(x, y, most, table) <= most:
                    match = candidate if values.weight[candidate] < values.weight[word] else word
                    total_a -= values.weight[word] - values.weight[match]  # a misspelt word only seems rare
                    total_b -= values.weight[candidate] - values.weight[match]
                    break
        if match >= 0:
            shared, numbers_shared = shared + values.weight[match], numbers_shared + values.is_number[match]
            rarest = match if rarest < 0 or values.weight[match] > values.weight[rarest] else rarest

    dice, covered = 2 * shared / max(total_a + total_b, 1e-6), shared / max(min(total_a, total_b), 1e-6)
    if fuzzy:
        x = letters.values[letters.starts[one] : letters.starts[one + 1]]
        y = letters.values[letters.starts[other] : letters.starts[other + 1]]
        most = min(2, (len(x) + len(y)) // 8)
        close = _edits(x, y, most, table) <= most
        if numbers_shared < min(numbers_a, numbers_b) and (close or dice >= 0.3):
            return Level.CONFLICT.value, rarest
        if close or dice > 0.99:
            return Level.TYPO.value, -1
    if covered > 0.99:
        return Level.PART.value, rarest
    if dice >= 0.5:
        return Level.MOSTLY.value, rarest
    return (Level.SLIGHTLY.value, rarest) if covered >= (0.3 if fuzzy else 1e-6) else (Level.DIFFERENT.value, -1)


@njit(cache=True, nogil=True)
def compare_values(values: Values, style: int, left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """For each pair of values, its `Level` (int8) and the rarest word that it shares, or -1. A value of -1 is none."""
    level, word = np.empty(len(left), np.int8), np.full(len(left), -1, np.int32)
    table, letters = np.zeros((LONGEST_TEXT + 2, LONGEST_TEXT + 2), np.int64), values.letters
    for pair in range(len(left)):
        one, other = left[pair], right[pair]
        if one < 0 or other < 0:
            level[pair] = Level.MISSING.value
        elif one == other:
            level[pair] = Level.SAME.value
        elif style < Style.WORDS.value:
            a = letters.values[letters.starts[one] : letters.starts[one + 1]]
            b = letters.values[letters.starts[other] : letters.starts[other + 1]]
            level[pair] = _code_level(a, b, style == Style.DATE.value, table)
            if style == Style.MAILBOX.value and (level[pair] > Level.TYPO.value or _differ_in_a_digit(a, b)):
                level[pair] = Level.DIFFERENT.value
        else:
            level[pair], word[pair] = _word_level(values, one, other, style == Style.WORDS.value, table)
    return level, word
