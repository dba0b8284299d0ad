"""What else is known about a name: cells of its row, and the words around it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.names.words import fold
from canon.results import naming
from canon.review.link.catalogue import Catalogue

CONTRADICTED = 0.01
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

    def __init__(self, catalogue: Catalogue, column: str) -> None:
        self._catalogue, self._column = catalogue, column
        self.agreement = lru_cache(MOST_REMEMBERED)(self._agreement)

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray, Floats, list[tuple[str, ...]]]:
        row, texts, probability = self._catalogue.cells(self._column)
        code, values = texts.factorize()
        return row, code, probability, [words_of(value) for value in values]

    def holders(self, values: tuple[str, ...]) -> Flags:
        return self.agreement(values)[0] > 0

    def log_ratio(self, values: Sequence[tuple[str, ...]], query: Ints, row: Ints) -> Floats:
        ratio, pairs = np.zeros(len(row)), Ragged.from_pairs(query, np.arange(len(query)), len(values))
        for place, own in enumerate(values):
            if any(map(words_of, own)):
                ratio[pairs.at(place)] = np.log(self.agreement(own)[1][row[pairs.at(place)]])
        return ratio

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
        size = len(self._catalogue.table)
        filled = np.minimum(np.bincount(row, probability, size), 1)
        agrees = np.minimum(np.bincount(row, probability * np.isin(code, same), size), 1)
        gain = min((filled.sum() + IMAGINED_ROWS) / (agrees.sum() + 1), STRONGEST_AGREEMENT)
        return agrees, agrees * gain + (filled - agrees) * CONTRADICTED + 1 - filled


@lru_cache(MOST_REMEMBERED)
def nearby(context: str) -> str:
    """A text as `naming.words_of` gives a name."""
    return naming.words_of.__wrapped__(context)
