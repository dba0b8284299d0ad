"""Tables as sets of words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from canon.arrays import Ints
from canon.corpus.frames import as_arrow
from canon.corpus.seeds import RESERVED_COLUMNS
from canon.io.runs import kind_columns

APOSTROPHES = str.maketrans("’‘ʼ", "'''")
_ID_HEADING = re.compile(r"(?i:(.*[ _.-])?(id|uid|uuid|guid|qid|identifier)|gold_entity|#)|.*[a-z]I[dD]")


@dataclass(frozen=True)
class Words:
    """Word `word[i]`, written as `text[i]`, stands in the cell at `row[i]` and `column[i]`."""

    row: Ints
    column: Ints
    word: Ints
    text: pa.Array
    shape: tuple[int, int, int]  # rows, columns, distinct words

    def by_row(self) -> sparse.csr_array:
        return self._sets(self.row, self.shape[0])

    def by_column(self) -> sparse.csr_array:
        return self._sets(self.column, self.shape[1])

    def _sets(self, owner: Ints, size: int) -> sparse.csr_array:
        sets = sparse.csr_array((np.ones(len(owner), np.int32), (owner, self.word)), (size, self.shape[2]))
        sets.data[:] = 1
        return sets


def id_columns(table: pd.DataFrame) -> list[str]:
    """The columns that identify a row, such as `id`, `Person ID` or `personId`. They hold no words of its name."""
    return [column for column in table.columns if _ID_HEADING.fullmatch(str(column).strip())]


def value_columns(table: pd.DataFrame) -> list[str]:
    named = table.columns.drop([*id_columns(table), *kind_columns(table.columns)])
    return [column for column in named if str(column).strip().casefold() not in RESERVED_COLUMNS]


def _key(word: str) -> str:
    return unicodedata.normalize("NFKC", word).translate(APOSTROPHES).strip(".").casefold()


def table_words(tables: Sequence[pd.DataFrame]) -> list[Words]:
    """The words of each table, numbered alike. Case, the kind of apostrophe and outer full stops are ignored."""
    pieces = []
    for table in tables:
        columns = [as_arrow(table[column]) for column in table.columns]
        lists = pc.utf8_split_whitespace(pa.concat_arrays(columns or [pa.array([], pa.large_string())]))
        written = pc.not_equal(lists.flatten(), "")
        pieces.append((lists.flatten().filter(written), lists.value_parent_indices().filter(written).to_numpy()))
    forms = pa.concat_arrays([text for text, _ in pieces]).dictionary_encode()
    numbers: dict[str, int] = {}
    keys = map(_key, forms.dictionary.to_pylist())
    word = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)[forms.indices.to_numpy()]
    shares = np.split(word, np.cumsum([len(text) for text, _ in pieces])[:-1])
    return [
        Words(
            cell % max(len(table), 1),
            cell // max(len(table), 1),
            share,
            text,
            (len(table), table.shape[1], len(numbers)),
        )
        for table, (text, cell), share in zip(tables, pieces, shares, strict=True)
    ]
