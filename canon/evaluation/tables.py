"""Scoring a table against a reference table, as in §4.2 of the paper, and marking each word."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from canon.arrays import Ints, lookup
from canon.corpus.frames import as_text, place
from canon.errors import InputError
from canon.evaluation.matching import Matching, match
from canon.evaluation.words import Words, id_columns, table_words, value_columns

MARKS = ("right", "misplaced", "wrong", "missing")
NO_COLUMN = "(nowhere)"


def reference_problems(reference: pd.DataFrame) -> list[str]:
    """Everything that keeps a table from serving as a reference."""
    where, columns = place(reference, "the reference"), value_columns(reference)
    if twice := list(reference.columns[reference.columns.duplicated()]):
        return [f"{where} has two columns called “{name}”. Rename one." for name in twice]
    if "mention" in map(_key, columns):
        return [f"{where} has a “mention” column, so it looks like mentions. A reference has a row per entity."]
    if not any((as_text(reference[column]).str.strip() != "").any() for column in columns):
        return [f"{where} holds no names. Give it a header of column names, and a row for each entity."]
    return []


def _key(column: object) -> str:
    return str(column).strip().casefold()


@dataclass(frozen=True)
class Side:
    """One of the two tables."""

    ids: pd.Series
    cells: pd.DataFrame
    words: Words

    @classmethod
    def of(cls, table: pd.DataFrame, columns: list[str], words: Words) -> "Side":
        table = table.reset_index(drop=True)
        numbers = "row " + as_text(pd.Series(table.index + 1))
        ids = [*(name for name in table if _key(name) == "entity"), *id_columns(table)]
        given = as_text(table[ids[0]]).str.strip() if ids else numbers
        return cls(given.mask(given == "", numbers), table[columns].apply(as_text), words)

    def places(self, ids: pd.Series) -> Ints:
        """The first row with each of these ids, or -1."""
        first = self.ids.drop_duplicates()
        return lookup(first.index.to_numpy(), pd.Index(first).get_indexer(ids))

    def names(self, rows: Ints) -> list[str]:
        return [" ".join(filter(None, cells)) for cells in self.cells.iloc[rows].itertuples(index=False, name=None)]

    def frame(self, rows: Ints) -> pd.DataFrame:
        return pd.concat([self.ids.rename("entity"), self.cells], axis=1).iloc[rows].reset_index(drop=True)

    def unmatched(self, matched: Ints) -> Ints:
        return np.setdiff1d(self.words.row, matched)

    def marked(self, rows: Ints) -> pd.DataFrame:
        """The words of these rows, each once: `pair` is the row's place in `rows`."""
        words = self.words
        pair = np.full(words.shape[0], -1)
        pair[rows] = np.arange(len(rows))
        frame = pd.DataFrame({"pair": pair[words.row], "column": words.column, "key": words.word})
        frame["word"] = pd.array(words.text, dtype="str")
        return frame[frame["pair"] >= 0].drop_duplicates(["pair", "column", "key"])


@dataclass(frozen=True)
class TableComparison:
    """A table and a reference, with their rows and their columns matched."""

    ours: Side
    theirs: Side
    rows: Matching
    columns: Matching

    @property
    def scores(self) -> dict[str, float]:
        return {
            "row_res": self.rows.res,
            "row_ref": self.rows.ref,
            "column_res": self.columns.res,
            "column_ref": self.columns.ref,
            "rows": self.rows.response_count,
            "reference_rows": self.rows.reference_count,
            "matched_rows": len(self.rows.similarity),
        }

    @cached_property
    def counterpart(self) -> Ints:
        """For each of our columns, the reference's column of the same name, or else the one matched to it, or -1."""
        theirs = list(map(_key, self.theirs.cells.columns))
        found = np.array([theirs.index(key) if key in theirs else -1 for key in map(_key, self.ours.cells.columns)])
        for ours, other in zip(self.columns.response, self.columns.reference, strict=True):
            if found[ours] < 0 and other not in found:
                found[ours] = other
        return found

    @property
    def lacking_columns(self) -> list[str]:
        """The reference's columns that have no counterpart."""
        return [str(name) for place, name in enumerate(self.theirs.cells.columns) if place not in self.counterpart]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The matched rows: `entity`, `reference`, `similarity`."""
        ids = self.ours.ids.array[self.rows.response], self.theirs.ids.array[self.rows.reference]
        return pd.DataFrame({"entity": ids[0], "reference": ids[1], "similarity": self.rows.similarity})

    @cached_property
    def words(self) -> pd.DataFrame:
        """The words of the matched rows: `pair` (a place in `pairs`), `word`, `column`, `reference_column`, `mark`.

        A word is right, misplaced (in the wrong column), wrong (the reference lacks it) or missing (we lack it).
        """
        ours, theirs = self.ours.marked(self.rows.response), self.theirs.marked(self.rows.reference)
        both = ours.merge(theirs, "outer", on=["pair", "key"], suffixes=("", "_there"))
        column, there = (both[name].fillna(-1).to_numpy(np.int64) for name in ("column", "column_there"))
        mark = np.select([column < 0, there < 0, lookup(self.counterpart, column) != there], [3, 2, 1], 0)
        marked = pd.DataFrame(
            {
                "pair": both["pair"],
                "word": both["word"].fillna(both["word_there"]),
                "column": pd.array([*self.ours.cells.columns, NO_COLUMN], dtype="str").take(column),
                "reference_column": pd.array([*self.theirs.cells.columns, NO_COLUMN], dtype="str").take(there),
                "mark": pd.array(MARKS, dtype="str").take(mark),
            }
        )
        # A word that stands in two columns of a row is misplaced only if no place of it is right.
        best = pd.Series(mark).groupby([both["pair"], both["key"]]).transform("min")
        return marked[mark == best].reset_index(drop=True)

    def worst_pairs(self, cells: Collection[tuple[str, str]] = ()) -> Ints:
        """Places in `pairs`, the least alike first: all, or those with a word in these cells of `confusion`."""
        order = np.argsort(self.rows.similarity, kind="stable")
        if not cells:
            return order
        chosen = pd.MultiIndex.from_frame(self.words[["reference_column", "column"]]).isin(list(cells))
        return order[np.isin(order, self.words["pair"][chosen])]

    @property
    def confusion(self) -> pd.DataFrame:
        """`reference_column`, `column`, `mark`, `words`: where the words of the matched rows went."""
        return self.words.groupby(["reference_column", "column", "mark"]).size().reset_index(name="words")

    @property
    def unmatched(self) -> pd.DataFrame:
        """Our rows that match no row of the reference."""
        return self.ours.frame(self.ours.unmatched(self.rows.response))

    @property
    def unmatched_reference(self) -> pd.DataFrame:
        return self.theirs.frame(self.theirs.unmatched(self.rows.reference))


def compare_tables(
    table: pd.DataFrame, reference: pd.DataFrame, *, solver: str = "scipy", all_columns: bool = False
) -> TableComparison:
    """Match rows and columns. If the table has every column of the reference, its others count only on request."""
    if problems := reference_problems(reference):
        raise InputError(problems)
    columns, wanted = value_columns(table), value_columns(reference)
    if not all_columns and set(map(_key, wanted)) <= set(map(_key, columns)):
        columns = [column for column in columns if _key(column) in map(_key, wanted)]
    ours, theirs = table_words([table[columns], reference[wanted]])
    return TableComparison(
        Side.of(table, columns, ours),
        Side.of(reference, wanted, theirs),
        match(ours.by_row(), theirs.by_row(), solver),
        match(ours.by_column(), theirs.by_column(), solver),
    )
