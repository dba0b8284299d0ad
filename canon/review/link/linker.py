"""Which row is this name?"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from canon.corpus.frames import MOST_MENTION_CHARACTERS, as_text, mention_problems
from canon.errors import InputError
from canon.io.conversion import type_name
from canon.models.document.schema import CORE_ROLES
from canon.names.tokens import is_han
from canon.names.words import fold
from canon.results.result import Result
from canon.review.link.properties import NAMED_NEARBY, Column, nearby, words_of
from canon.review.link.reader import Reader, Reading
from canon.review.link.rows import Rows, compose
from canon.review.link.weights import NONE, Weigher

LEAST_PROBABILITY = 0.001
"""A less likely row is not listed."""
NAMES_AT_ONCE = 5_000
ANSWER_COLUMNS = ("entity", "display_name", "probability")


@dataclass(frozen=True)
class Query:
    """A name, and what else is known about it.

    Attributes:
        properties: Pairs of a column of the table and the values that its cell may have.
        types: The types of mention that it may be, such as PER. Types that the table lacks say nothing.
        context: Text around the name.
    """

    name: str
    properties: tuple[tuple[str, tuple[str, ...]], ...] = ()
    types: tuple[str, ...] = ()
    context: str = ""


class Answer(NamedTuple):
    """The entity "" is none of the table's rows."""

    entity: str
    display_name: str
    probability: float


class Linker:
    """Links new names to the rows of a result. Making one reads the table, so keep it for later names.

    Example:
        >>> linker = Linker(result)
        >>> linker.link(["Peggy Voss", "Kell, A."])
        >>> linker.link(pd.DataFrame({"mention": ["Kell"], "team": ["Herons"]}), limit=5)
    """

    def __init__(self, result: Result) -> None:
        self.result = result
        self._rows = rows = Rows(result)
        self._reader = Reader(rows.corpus, rows.readings, np.flatnonzero(rows.bearers.lengths).tolist())
        self._weigher = Weigher(rows)
        self._columns = {column: Column(result, column) for column in result.columns}
        self._table = result.table.to_dict("list")
        self._entities, self._names = ([*self._table[name], ""] for name in ("entity", "display_name"))
        self._places = {entity: place for place, entity in enumerate(self._table["entity"])}
        self._core_slots = rows.schema.where(*CORE_ROLES).tolist()
        self._lock = threading.Lock()

    @property
    def types(self) -> list[str]:
        """The types of the table's mentions, such as PER. "" stands for none."""
        return self._rows.corpus.types

    def __contains__(self, entity: str) -> bool:
        return entity in self._places

    def row(self, entity: str) -> dict[str, Any]:
        """The table's row for an entity, by column."""
        place = self._places[entity]
        return {column: cells[place] for column, cells in self._table.items()}

    def type_of(self, entity: str) -> str:
        return [*self.types, ""][self._rows.type[self._places[entity]]]

    def link(
        self, names: str | Iterable[str] | pd.DataFrame, contexts: Iterable[str] | None = None, *, limit: int = 1
    ) -> pd.DataFrame:
        """The input with `entity`, `display_name` and `probability`. The entity "" is none of the table's rows.

        Args:
            names: Names, or a frame with a `mention` column. Its columns that the table has too narrow the choice,
                and so do `type` and the text in `context`, `left` and `right`.
            contexts: For each name, text around it. A row whose full name stands there is favoured.
            limit: With 1, each name gets its likeliest answer. With more, it gets a line for each of up to that many
                rows and one for "none of them", likeliest first. They repeat the name's index.
        """
        if limit < 1:
            raise InputError(f"The limit is {limit}, but must be at least 1.")
        if not isinstance(names, pd.DataFrame):
            names = pd.DataFrame({"mention": pd.Series([names] if isinstance(names, str) else names, dtype="str")})
        queries = self._queries(names, None if contexts is None else list(contexts))
        answers = [own[:1] if limit == 1 else own for own in self.answers(queries, limit=limit)]
        lines = names.iloc[np.repeat(np.arange(len(names)), np.array([len(own) for own in answers], np.int64))]
        found = pd.DataFrame([answer for own in answers for answer in own], lines.index, list(ANSWER_COLUMNS))
        found = found.astype({"entity": "str", "display_name": "str", "probability": float})
        return pd.concat([lines.rename(columns=lambda name: _out_of_the_way(name, names.columns)), found], axis=1)

    def narrowing(self, columns: Iterable[str]) -> dict[str, str]:
        """Of these columns, those that the table has too, each with its name there."""
        known = {column.casefold(): column for column in self._columns} | {column: column for column in self._columns}
        found = {column: known.get(column) or known.get(str(column).strip().casefold()) for column in columns}
        return {column: own for column, own in found.items() if own}

    def answers(self, queries: Sequence[Query], *, limit: int = 5) -> list[list[Answer]]:
        """For each query, up to `limit` rows and "none of them", likeliest first."""
        self._check(queries)
        distinct, found = list(dict.fromkeys(queries)), {}
        for first in range(0, len(distinct), NAMES_AT_ONCE):
            batch = distinct[first : first + NAMES_AT_ONCE]
            keys = [(self._full_name(query), self._layouts(query)) for query in batch]
            with self._lock:
                by_name = self._weigh(list(dict.fromkeys(keys)))
            for query, key in zip(batch, keys, strict=True):
                found[query] = self._ranked(self._narrowed(query, key[0], by_name[key]), limit)
        return [found[query] for query in queries]

    def _queries(self, frame: pd.DataFrame, contexts: list[str] | None) -> list[Query]:
        is_blank = list(frame.columns).count("mention") == 1 and not as_text(frame["mention"]).str.len().any()
        if not is_blank and (problems := mention_problems(frame)):
            raise InputError(problems)
        if contexts is not None and len(contexts) != len(frame):
            raise InputError(f"There are {len(frame):,} names and {len(contexts):,} contexts. Give one for each name.")

        def texts(column: str) -> list[str]:
            return as_text(frame[column]).tolist() if column in frame else [""] * len(frame)

        if contexts is None:
            sides = zip(*map(texts, ("context", "left", "mention", "right")), strict=True)
            contexts = [" ".join(parts) if parts[0] or parts[1] or parts[3] else "" for parts in sides]
        cells = [(own, texts(column)) for column, own in self.narrowing(frame.columns).items()]
        return [
            Query(name, tuple((own, (values[i],)) for own, values in cells if values[i]), (type_,), context or "")
            for i, (name, type_, context) in enumerate(zip(texts("mention"), texts("type"), contexts, strict=True))
        ]

    def _check(self, queries: Sequence[Query]) -> None:
        unknown = {column for query in queries for column, _ in query.properties} - set(self._columns)
        problems = [
            f"The table has no column “{column}”. Its columns are: {', '.join(self._columns)}."
            for column in sorted(unknown)
        ]
        problems += [
            f"The name “{query.name[:40]}…” is longer than the limit of {MOST_MENTION_CHARACTERS:,} characters."
            for query in queries
            if len(query.name) > MOST_MENTION_CHARACTERS
        ]
        if problems:
            raise InputError(problems)

    def _layouts(self, query: Query) -> tuple[int, ...]:
        asked = set(map(type_name, query.types)) - {""}
        known = {int(self._rows.schema.type_layout[t]) for t, name in enumerate(self.types) if name in asked}
        return tuple(sorted(known or self._rows.layouts))

    def _full_name(self, query: Query) -> str:
        """The name, completed by properties that are parts of names: Voss, with first = Peggy, is Peggy Voss."""
        if not query.properties or len(words := words_of(query.name)) > 1:
            return query.name
        schema, columns = self._rows.schema, list(self._columns)
        core = [slot.column for slot in schema.slots if slot.layout == 0 and slot.role in CORE_ROLES]
        cells = {columns.index(column): values[0] for column, values in query.properties if len(values) == 1}
        if not words:
            return compose(schema, 0, cells)
        parts = [fold(cells[column]) for column in core if column in cells]
        if len(core) == 2 and len(parts) == 1:
            is_there = parts[0] in words[0] if is_han(parts[0]) else parts[0] == words[0]
            return query.name if is_there else compose(schema, 0, {c: cells.get(c, query.name) for c in core})
        return query.name

    def _weigh(self, names: list[tuple[str, tuple[int, ...]]]) -> dict[tuple[str, tuple[int, ...]], dict[int, float]]:
        splits = [
            [(tokens, layout) for layout in layouts for tokens in self._reader.split(name, layout)]
            for name, layouts in names
        ]
        read = iter(self._reader.read([split for own in splits for split in own]))
        found = {}
        for key, own in zip(names, splits, strict=True):
            readings: list[Reading] = []
            exact: dict[int, float] = {}
            for tokens, layout in own:
                readings += next(read)
                exact |= self._rows.spelt([fold(token) for token in tokens], layout)
            found[key] = weights = self._weigher.weigh(readings)
            for row, uses in exact.items():
                weights[row] = weights.get(row, 0) + uses
        return found

    def _narrowed(self, query: Query, name: str, weights: Mapping[int, float]) -> dict[int, float]:
        properties = [
            self._columns[column].agreement(values) for column, values in query.properties if any(map(words_of, values))
        ]
        if properties and not words_of(name):
            uses = self._rows.uses * np.prod([agrees for agrees, _ in properties], axis=0)
            return {row: float(uses[row]) for row in np.flatnonzero(uses).tolist()}
        weights = dict(weights)
        stands_nearby = nearby(query.context) if query.context and len(weights) > 1 else None
        asked = set(words_of(name)) if stands_nearby else set()
        for row in weights.keys() - {NONE}:
            for _, factor in properties:
                weights[row] *= float(factor[row])
            if stands_nearby and len(full := self._main_words(row)) > 1 and not asked.issuperset(full):
                weights[row] *= NAMED_NEARBY if stands_nearby(full) else 1
        return weights

    def _main_words(self, row: int) -> list[str]:
        cells = self._rows.profile(row).cells
        values = (max(cells[slot], key=cells[slot].__getitem__) for slot in self._core_slots if slot in cells)
        return [word for value in values for word in self._rows.readings.words[value].split()]

    def _ranked(self, weights: Mapping[int, float], limit: int) -> list[Answer]:
        total = sum(weights.values())
        if not total:
            return [Answer("", "", 1.0)]
        likely = [row for row, weight in weights.items() if row != NONE and weight >= LEAST_PROBABILITY * total]

        def order(row: int) -> tuple[float, int]:
            return -weights.get(row, 0), row

        rows = sorted([*sorted(likely, key=order)[:limit], NONE], key=order)
        return [Answer(self._entities[row], self._names[row], float(weights.get(row, 0) / total)) for row in rows]


def _out_of_the_way(name: str, taken: pd.Index) -> str:
    """A new name for an input column that is called as one of the answer's."""
    if name not in ANSWER_COLUMNS:
        return name
    while name in taken:
        name = f"input_{name}"
    return name
