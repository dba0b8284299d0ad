"""Seeds as a project stores them: a main table, and one more for each further kind of entity."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from canon.corpus.frames import as_text
from canon.corpus.seeds import PRESETS, seed_problems, split_seeds, usual_kind
from canon.errors import InputError
from canon.io.exports.kinds import KIND_TYPES, OTHERS, columns_by_kind
from canon.names.lexicon import column_hint

Row = dict[str, str]
_HINTS = {"people": ("given", "family"), "organisations": ("organisation", "legal"), "places": ("place",)}


@dataclass
class Table:
    """Only the main table has `others`. It has a `stated_kind` if a seed file gave one that its look does not."""

    columns: list[str] = field(default_factory=lambda: list(PRESETS["people"]))
    rows: dict[str, Row] = field(default_factory=dict)  # Filled cells by column, and `entity` if the row has an id.
    others: dict[str, "Table"] = field(default_factory=dict)
    stated_kind: str = ""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Table":
        return cls(**{**data, "others": {kind: cls(**table) for kind, table in data.get("others", {}).items()}})

    @property
    def kind(self) -> str:
        """What the main table holds, by its headings or else by its words."""
        hints = set(map(column_hint, self.columns))
        hinted = next((kind for kind, own in _HINTS.items() if hints.intersection(own)), "")
        names = tuple(" ".join(row.get(column, "") for column in self.columns) for row in self.rows.values())
        return self.stated_kind or hinted or (_kind_of_names(names) if names else OTHERS)

    @property
    def kinds_held(self) -> set[str]:
        """The kinds that the main table has columns for. Players' columns are those of their teams as well."""
        return {self.kind} | ({"organisations"} if "team" in map(column_hint, self.columns) else set())

    def part(self, kind: str | None) -> "Table":
        """The table of a further kind, which begins with that kind's usual columns. None is the main table."""
        return self if kind is None else self.others.setdefault(kind, Table(list(PRESETS[kind])))

    def frame(self, *, with_ids: bool) -> pd.DataFrame:
        """This table's own rows, indexed by row id."""
        columns = ["entity"] * (with_ids and any("entity" in row for row in self.rows.values())) + self.columns
        cells = [[row.get(column, "") for column in columns] for row in self.rows.values()]
        return pd.DataFrame(cells, index=list(self.rows), columns=columns, dtype="str")

    def stacked(self) -> pd.DataFrame:
        """The rows of every kind, with a `type` column if that is needed to tell them apart."""
        others = [(kind, table) for kind, table in self.others.items() if table.rows]
        if not others and not self.stated_kind:
            return self.frame(with_ids=True)
        # Beside people's columns, a run takes blank ones for the people's too. It adds each kind's usual ones itself.
        is_implied = not self.rows and "people" in dict(others) and tuple(self.columns) == PRESETS.get(self.kind)
        parts = [
            table.frame(with_ids=True).assign(type=KIND_TYPES.get(kind, ("",))[0])
            for kind, table in (others if is_implied else [(self.kind, self), *others])
        ]
        whole = pd.concat(parts).fillna("").astype("str")
        return whole[sorted(whole.columns, key=lambda column: (column != "entity") + (column == "type"))]


@lru_cache(maxsize=8)
def _kind_of_names(names: tuple[str, ...]) -> str:
    code = usual_kind(pd.Series(names, dtype="str")).name
    return next((kind for kind, codes in KIND_TYPES.items() if code in codes), OTHERS)


def rows_of(frame: pd.DataFrame) -> dict[str, Row]:
    cells = {str(column): as_text(values).str.strip().tolist() for column, values in frame.items()}
    return {
        str(id_): {column: values[at] for column, values in cells.items() if values[at]}
        for at, id_ in enumerate(frame.index)
    }


def parse_seeds(seeds: pd.DataFrame) -> dict[str | None, tuple[list[str], list[Row]]]:
    """The columns and rows of each kind that a `type` column gives. The rows with no type come first, under None."""
    if problems := seed_problems(seeds):
        raise InputError(problems)
    values, ids, types = split_seeds(seeds.reset_index(drop=True))
    of_kind = {kind: types.isin(codes).to_numpy() for kind, codes in KIND_TYPES.items()}
    of_kind = {"": ~np.any(list(of_kind.values()), axis=0), **of_kind}
    of_kind = {kind: rows for kind, rows in of_kind.items() if rows.any()} or {"": of_kind[""]}
    columns = columns_by_kind(values, of_kind) if len(of_kind) > 1 else {k: list(values.columns) for k in of_kind}
    return {
        kind or None: (columns[kind], list(rows_of(values.assign(entity=ids)[rows]).values()))
        for kind, rows in of_kind.items()
    }
