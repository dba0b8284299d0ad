"""The table as integer arrays. Corrections and additions edit this state, and `frames` turns it into text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, best_by, lookup, sum_by_pair

LIKELY = 0.5
"""A value with this probability counts as its cell's when rows are named or edited, whatever the user's threshold."""


@dataclass(frozen=True, eq=False)
class TableState:
    """Mentions belong to groups, and groups to rows. Except in `rows` and `seeds`, frames hold only numbers.

    Rows keep the numbers that the model gave them. An edit appends rows and groups and never removes one: those that
    are left without mentions are not shown.

    Attributes:
        columns: The names of the table's columns.
        values: The text of each cell value, each once.
        terms: The names of the factors of the evidence.
        kinds: The types that groups can have, such as PER.
        rows: `entity` (the id), `name`, `agreement`, and `seed`, which keeps a row in the table without mentions.
        seeds: `entity`, the cells and any `type` of each seed that the run was given, even if it was merged away.
        group: (mentions,) The group of each mention, or -1 if it has no row.
        kind: (groups,) A place in `kinds`.
        options: `group`, `row`, `probability` and `evidence`, sorted by group, each group's own row first. Row -1 is
            a row of its own. `evidence` is a line of the array of that name, or -1 if the model did not weigh it.
        evidence: (lines, terms) Natural-log odds against a row of its own.
        parts: `group`, `column`, `value`: what each group shows in each column.
        cells: `row`, `column`, `value`, and the `probability` that this is the entity's value.
        links: `row`, `other`, `probability`: the rows that may fill a row's linked columns.
        near_duplicates: `row`, `other`, `probability`: rows that may be one entity.
        next_entity: The lowest number that no row's id has ever had.
        fixed_cells: The values that decisions put over `cells`, by row and column.
        chosen_names: The names that decisions put over those in `rows`, by row.
    """

    columns: tuple[str, ...]
    values: pd.Index
    terms: tuple[str, ...]
    kinds: tuple[str, ...]
    rows: pd.DataFrame
    seeds: pd.DataFrame
    group: Ints
    kind: Ints
    options: pd.DataFrame
    evidence: Floats
    parts: pd.DataFrame
    cells: pd.DataFrame
    links: pd.DataFrame
    near_duplicates: pd.DataFrame
    next_entity: int
    fixed_cells: Mapping[tuple[int, int], str] = field(default_factory=dict)
    chosen_names: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.rows["entity"])

    @cached_property
    def own_option(self) -> Ints:
        """(groups,) The line of `options` that holds each group's own row."""
        return np.flatnonzero(np.diff(self.options["group"].to_numpy(), prepend=-1))

    @cached_property
    def group_row(self) -> Ints:
        return self.options["row"].to_numpy()[self.own_option]

    @cached_property
    def group_size(self) -> Ints:
        return count_by(self.group, len(self.kind))

    @cached_property
    def row(self) -> Ints:
        """(mentions,) The row of each mention, or -1."""
        return lookup(self.group_row, self.group)

    @cached_property
    def probability(self) -> Floats:
        """(mentions,) The probability of each mention's row, or NaN."""
        return np.append(self.options["probability"].to_numpy()[self.own_option], np.nan)[self.group]

    @cached_property
    def row_size(self) -> Ints:
        return count_by(self.row, len(self.rows))

    @cached_property
    def shown(self) -> Flags:
        """(rows,) Whether the table shows each row."""
        return (self.row_size > 0) | self.rows["seed"].to_numpy()

    @cached_property
    def row_kind(self) -> Ints:
        """(rows,) The kind of most of each row's mentions, or -1. A known kind comes before an unknown one."""
        known = (self.group_size > 0) & np.array([kind != "" for kind in self.kinds], np.bool_)[self.kind]
        row, kind, mentions = sum_by_pair(self.group_row[known], self.kind[known], self.group_size[known])
        row_kind = lookup(kind, best_by(row, mentions, len(self.rows)))
        if "type" in self.seeds and "type" not in self.columns:
            seeded = self.seed_rows
            given = pd.Index(self.kinds).get_indexer(self.seeds["type"])
            row_kind[seeded] = np.where(row_kind[seeded] >= 0, row_kind[seeded], given)
        return row_kind

    @cached_property
    def seed_rows(self) -> Ints:
        """The row of each seed. They are picked out first, as a look-up in `ids` would index every row."""
        seeded = np.flatnonzero(self.ids.isin(self.seeds["entity"]))
        return lookup(seeded, self.ids[seeded].get_indexer(self.seeds["entity"]))

    @cached_property
    def seed_cells(self) -> pd.DataFrame:
        """The seeds' cells, indexed by their rows."""
        cells = self.seeds[[column for column in self.seeds if column in self.columns]]
        return cells.set_axis(self.seed_rows)

    def mask(self, rows: Ints | Sequence[int]) -> Flags:
        """(rows + 1,) True at these rows. The last place is false, so that row -1 can be looked up."""
        wanted = np.zeros(len(self.rows) + 1, np.bool_)
        wanted[np.asarray(rows, np.int64)] = True
        wanted[-1] = False
        return wanted

    def variants(self, wanted: Flags) -> pd.DataFrame:
        """`row`, `column`, `value` and `mention_count`: what the mentions of the wanted rows show."""
        group, width = self.parts["group"].to_numpy(), len(self.columns)
        kept = (wanted[self.group_row] & (self.group_size > 0))[group]
        group, column, value = (self.parts[name].to_numpy()[kept] for name in ("group", "column", "value"))
        cell, value, count = sum_by_pair(self.group_row[group] * width + column, value, self.group_size[group])
        return numbers(row=cell // width, column=cell % width, value=value, mention_count=count.astype(np.int64))

    def with_rows(self, entities: Sequence[str]) -> "TableState":
        """The same state with more rows, which have no mentions yet."""
        if not len(entities):
            return self
        rows = pd.concat([self.rows, new_rows(entities)], ignore_index=True)
        return replace(self, rows=rows, next_entity=next_number(entities, self.next_entity))

    def with_values(self, texts: Sequence[str] | pd.Index) -> tuple["TableState", Ints]:
        """A state that has these texts among its `values`, and their places there."""
        texts = pd.Index(texts, dtype="str")
        places = self.values.get_indexer(texts)
        if not (unknown := places < 0).any():
            return self, places
        codes, added = texts[unknown].factorize()
        places[unknown] = len(self.values) + codes
        return replace(self, values=self.values.append(added)), places


def numbers(**columns: Any) -> pd.DataFrame:
    """A frame of a state. Probabilities are float64, counts int64, and the rest int32."""
    wide = {"probability": np.float64, "mention_count": np.int64}
    return pd.DataFrame({name: np.asarray(c, wide.get(name, np.int32)) for name, c in columns.items()}, copy=False)


def appended(frame: pd.DataFrame, *more: pd.DataFrame) -> pd.DataFrame:
    """Frames of a state, one after the other."""
    return numbers(**{name: np.concatenate([part[name].to_numpy() for part in (frame, *more)]) for name in frame})


def new_rows(entities: Sequence[str], agreement: Floats | float = 1.0, seed: Flags | bool = False) -> pd.DataFrame:
    rows = pd.DataFrame({"entity": pd.array(entities, dtype="str"), "name": "", "agreement": agreement, "seed": seed})
    return rows.astype({"name": "str"})


def next_number(entities: Sequence[str], least: int) -> int:
    """The lowest number from `least` on that is above those of all ids such as e12."""
    digits = (entity[1:] for entity in entities if entity[:1] == "e" and len(entity) <= 16 and entity.isascii())
    return max([least, *(int(number) + 1 for number in digits if number.isdecimal())])


def count_by(owners: Ints, size: int) -> Ints:
    """How many places each of `size` owners has. An owner of -1 is not counted."""
    return np.bincount(owners + 1, minlength=size + 1)[1:]


def places_in(ids: pd.Series | pd.Index, entities: pd.Series) -> Ints:
    """Where each entity stands among the ids, or -1."""
    codes, distinct = entities.factorize()
    return pd.Index(ids).get_indexer(distinct)[codes]


def texts_at(texts: Sequence[str] | pd.Index | pd.Series, places: Ints | pd.Series) -> Any:
    """The texts at these places as a pandas array, with "" for -1."""
    padded = pd.Index(texts, dtype="str").append(pd.Index([""], dtype="str"))
    return padded.array.take(np.asarray(places))
