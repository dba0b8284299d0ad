"""What names are looked up in: fixed rows, each with its names and cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, Ragged, first_by
from canon.corpus.frames import as_text
from canon.io.name_lists import OWN_COLUMNS
from canon.models.fitted import FittedModel
from canon.names.lexicon import column_hint
from canon.names.words import is_han
from canon.results.result import Result
from canon.results.rules import standing
from canon.results.state import texts_at
from canon.review.link.stored import model_of_list

NAME_PARTS = "given", "middle", "family", "suffix"
MOST_NAMES_COMPARED = 16


def compose(parts: Mapping[str, str]) -> str:
    """Write out a person's name from its parts, which are keyed by `NAME_PARTS`."""
    words = [parts[part] for part in NAME_PARTS if parts.get(part)]
    return "".join(reversed(words)) if is_han("".join(words)) else " ".join(words)


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Rows are numbered by their place in `table`.

    Attributes:
        table: `entity`, `display_name` and the `columns`.
        types: The type of each row, such as PER, or "".
        is_typed: Whether the user gave the types. If not they are guesses, and rule nothing out.
        names: `row` and `spelling` for each name of a row, in the order that `model` was given them.
        result: The result that the rows come from. None for a list.
        lines: A list as `io.as_list` gives it. None for a result.
    """

    table: pd.DataFrame
    columns: list[str]
    types: pd.Series
    is_typed: bool
    names: pd.DataFrame
    model: FittedModel
    result: Result | None = None
    lines: pd.DataFrame | None = None

    @classmethod
    def of_result(cls, result: Result) -> "Catalogue":
        """A result's rows, with exactly the decisions in force."""
        mentioned = _mentioned(result)
        names = pd.concat([mentioned, _given(result)], ignore_index=True).drop_duplicates(["row", "spelling"])
        texts, types = names["spelling"].tolist(), names["type"].tolist()
        model = FittedModel.of(texts, types, names["row"].to_numpy(), names["uses"].to_numpy(), result.model_arrays)
        is_typed = "type" in result.inputs and bool(as_text(result.inputs["type"]).str.len().any())
        return cls(result.table, result.columns, result.row_kinds, is_typed, names, model, result)

    @classmethod
    def of_list(cls, lines: pd.DataFrame, index: Path | None = None) -> "Catalogue":
        """A list's entries. An entry shows its first name, and the first value that it has in each column."""
        row, ids = lines["entity"].factorize()

        def first_filled(column: pd.Series) -> pd.Series:
            filled = np.flatnonzero(column != "")
            return pd.Series(texts_at(column, first_by(row[filled], len(ids), filled)))

        table = lines if len(ids) == len(lines) else pd.DataFrame({c: first_filled(lines[c]) for c in lines})
        table, types = table.drop(columns="type").reset_index(drop=True), table["type"].reset_index(drop=True)
        names = pd.DataFrame({"row": row, "spelling": lines["display_name"].array, "type": types.array.take(row)})
        columns = [column for column in lines if column not in OWN_COLUMNS]
        return cls(table, columns, types, bool((types != "").any()), names, model_of_list(names, index), lines=lines)

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.table["entity"])

    @cached_property
    def junk(self) -> frozenset[str]:
        """The spellings that the user said are no entity's, in lower case."""
        rules = standing(self.result.decisions if self.result else ())
        return frozenset(text.strip().casefold() for rule in rules for text in rule.decision.spellings)

    @cached_property
    def uses(self) -> Floats:
        """(rows,) The documents that name each row."""
        model = self.model
        return np.bincount(model.rows.values, model.share * model.uses[model.rows.owners], len(self.table)).astype(
            float
        )

    @cached_property
    def full_names(self) -> Ragged:
        """For each row, the lines of `names` that hold its full names."""
        lines = np.flatnonzero(self.model.is_full[self.model.spelling_name])
        return Ragged.from_pairs(self.names["row"].to_numpy()[lines], lines, len(self.table))

    @cached_property
    def lines_of_rows(self) -> Ragged:
        """For each row, its first few lines of `names`."""
        lines = Ragged.from_pairs(self.names["row"].to_numpy(), np.arange(len(self.names)), len(self.table))
        return lines.keep(np.arange(len(lines.values)) - lines.starts[lines.owners] < MOST_NAMES_COMPARED)

    def learned(self, column: str) -> Mapping[str, Any]:
        """What the run reports of a column that was evidence, or nothing."""
        lines = self.result.info.get("columns", ()) if self.result else ()
        return next((line for line in lines if line["used"] and line["column"] == column), {})

    def cells(self, column: str) -> tuple[Ints, pd.Series, Floats]:
        """The row, the text and the probability of each value that a column's cells may have."""
        if self.result is None:
            assert self.lines is not None
            cells = pd.DataFrame({"row": self.names["row"], "value": self.lines[column].array}).drop_duplicates()
            cells = cells[cells["value"] != ""]
            row = cells["row"].to_numpy()
            return row, cells["value"], 1 / np.bincount(row)[row]
        cells = self.result.cells[self.result.cells["column"] == column]
        return self.ids.get_indexer(cells["entity"]), cells["value"], cells["probability"].to_numpy(np.float64)


def _mentioned(result: Result) -> pd.DataFrame:
    """`row`, `spelling`, `type` and `uses`, which counts documents. A mention with no document counts as one."""
    inputs, row = result.inputs, result.table_row
    document = (
        as_text(inputs["doc_id"]).replace("", None).factorize()[0] if "doc_id" in inputs else np.full(len(row), -1)
    )
    spelling, spellings = as_text(inputs["mention"]).factorize()
    document = np.where(document < 0, -1 - np.arange(len(row)), document)
    lines = pd.DataFrame({"row": row, "spelling": spelling, "document": document})[row >= 0].drop_duplicates()
    names = lines.groupby(["row", "spelling"], sort=False).size().rename("uses").reset_index()
    return names.assign(spelling=texts_at(spellings, names["spelling"]), type=texts_at(result.row_kinds, names["row"]))


def _given(result: Result) -> pd.DataFrame:
    """The same columns for the names that no mention need show: those of seeds, fixed cells and Rename."""
    state, table = result.state, result.table
    fixed = [row for row, _ in state.fixed_cells]
    rows = result.frames.rank[np.array([*np.flatnonzero(state.rows["seed"]), *fixed, *state.chosen_names], np.int64)]
    rows = np.unique(rows[rows >= 0])
    parts = {column: hint for column in result.columns if (hint := column_hint(column)) in NAME_PARTS}
    cells = table[list(parts)].iloc[rows].to_numpy().tolist()
    composed = [compose(dict(zip(parts.values(), own, strict=True))) for own in cells]
    spellings = pd.array([*table["display_name"].iloc[rows], *composed], dtype="str")
    rows = np.tile(rows, 2)
    names = pd.DataFrame({"row": rows, "spelling": spellings, "uses": 1, "type": texts_at(result.row_kinds, rows)})
    return names[names["spelling"] != ""]
