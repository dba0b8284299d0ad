"""What else is known about a name: cells of its row, and the words around it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np
import pandas as pd

from canon.arrays import Floats
from canon.names.tokens import is_han
from canon.names.words import fold
from canon.results.result import Result

CONTRADICTED = 0.002
"""What is left of a row's weight if its cell differs. People change teams and offices."""
STRONGEST_AGREEMENT = 50.0
IMAGINED_ROWS = 20
NAMED_NEARBY = 100.0
"""Multiplies the weight of a row whose full name stands in the context."""
MOST_REMEMBERED = 64


def words_of(text: str) -> tuple[str, ...]:
    return tuple(word for word in map(fold, text.replace(",", " ").split()) if word)


def _holds(longer: tuple[str, ...], shorter: tuple[str, ...]) -> bool:
    return any(longer[at : at + len(shorter)] == shorter for at in range(len(longer) - len(shorter) + 1))


class Column:
    """One column's cells, with their probabilities."""

    def __init__(self, result: Result, column: str) -> None:
        self._result, self._column = result, column
        self.agreement = lru_cache(MOST_REMEMBERED)(self._agreement)

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray, Floats, list[tuple[str, ...]]]:
        cells = self._result.cells[self._result.cells["column"] == self._column]
        code, values = cells["value"].factorize()
        row = pd.Index(self._result.table["entity"]).get_indexer(cells["entity"])
        return row, code, cells["probability"].to_numpy(np.float64), [words_of(value) for value in values]

    @cached_property
    def _with_word(self) -> dict[str, set[int]]:
        index = defaultdict(set)
        for code, words in enumerate(self._cells[3]):
            for word in words:
                index[word].add(code)
        return index

    def _agreement(self, values: tuple[str, ...]) -> tuple[Floats, Floats]:
        """For each row, the chance that its cell is one of the values, and what that multiplies its weight by.

        Either may hold the other, as Port Ansel Herons does Herons.
        """
        row, code, probability, known = self._cells
        same = [
            other
            for words in map(words_of, values)
            for other in {other for word in words for other in self._with_word.get(word, ())}
            if _holds(words, known[other]) or _holds(known[other], words)
        ]
        size = len(self._result.table)
        filled = np.minimum(np.bincount(row, probability, size), 1)
        agrees = np.minimum(np.bincount(row, probability * np.isin(code, same), size), 1)
        gain = min((filled.sum() + IMAGINED_ROWS) / (agrees.sum() + 1), STRONGEST_AGREEMENT)
        return agrees, agrees * gain + (filled - agrees) * CONTRADICTED + 1 - filled


def nearby(context: str) -> Callable[[Sequence[str]], bool]:
    """A test of whether some folded words stand side by side in the text."""
    text = _spaced(context)
    return lambda words: (
        f" {' '.join(words)} " in text or (is_han(unspaced := "".join(words[::-1])) and unspaced in text)
    )


@lru_cache(MOST_REMEMBERED)
def _spaced(context: str) -> str:
    plain = cache(lambda word: fold(word).removesuffix("'s"))
    return f" {' '.join(map(plain, context.split()))} "
