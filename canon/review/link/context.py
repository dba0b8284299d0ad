"""What the words around a name say about its candidates."""

from collections.abc import Sequence
from functools import lru_cache
from math import log

import numpy as np

from canon.arrays import Floats, Ints
from canon.results.naming import words_of
from canon.review.link.catalogue import Catalogue
from canon.review.link.queries import Query, name_part

NAMED_NEARBY, CELL_NEARBY = log(100), log(8)
"""The log odds for a row whose full name stands in the context, and for a list's entry whose cell does."""
MOST_FULL_NAMES = 5
SHORTEST_CELL = 4


def context_term(catalogue: Catalogue, queries: Sequence[Query], query: Ints, row: Ints) -> Floats:
    """For each pair of a query and a row, the log odds that the query's context adds."""
    spellings = catalogue.names["spelling"].array
    columns = [] if catalogue.result else [catalogue.table[c].array for c in catalogue.columns if not name_part(c)]
    text_of = lru_cache(64)(words_of.__wrapped__)

    @lru_cache(100_000)
    def phrases(row: int) -> tuple[list[str], list[str]]:
        names = [words_of(spellings[line]) for line in catalogue.full_names.at(row)[:MOST_FULL_NAMES].tolist()]
        cells = [words_of(column[row]) for column in columns]
        return names, [cell for cell in cells if len(cell.strip()) >= SHORTEST_CELL or not cell.isascii()]

    term = np.zeros(len(row))
    for pair, (place, own) in enumerate(zip(query.tolist(), row.tolist(), strict=True)):
        if queries[place].context:
            text, asked, (names, cells) = text_of(queries[place].context), words_of(queries[place].name), phrases(own)
            is_named = any(name in text and set(name.split()) - set(asked.split()) for name in names)
            term[pair] = NAMED_NEARBY * is_named + CELL_NEARBY * any(c in text and c not in asked for c in cells)
    return term
