"""The candidates of a batch of queries, with the evidence for each."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, pair_keys
from canon.corpus.column_kinds import ColumnKind
from canon.io.annotations.conversion import type_name
from canon.models.fitted import kind_numbers
from canon.models.fitted_columns import FittedColumn, column_terms, judge_sharers
from canon.review.link.catalogue import Catalogue
from canon.review.link.context import context_term
from canon.review.link.prior import learn_shifts
from canon.review.link.queries import Query, completed, name_part

NAMES_AT_ONCE = 10_000
ON_A_LIST = 0.7
"""Added to the log odds of a list's entries. The weights were fitted where the name that fits may have namesakes."""
LEAST_FOR_CONTEXT = -3.0
LEAST_LOG_ODDS = -20.0

Properties = dict[str, list[tuple[str, ...]]]
"""For each column that some query has, the values of every query."""


class Scores(NamedTuple):
    """Query `query[i]` may be row `row[i]`. Pairs are in order of query."""

    query: Ints
    row: Ints
    terms: dict[str, Floats]  # log odds against "none of them", by factor

    @property
    def log_odds(self) -> Floats:
        return np.sum(list(self.terms.values()), axis=0, dtype=np.float64)

    def take(self, pairs: Ints | Flags) -> "Scores":
        return Scores(self.query[pairs], self.row[pairs], {term: own[pairs] for term, own in self.terms.items()})

    def add_prior(self, names: Sequence[str], uses: Ints, share: float | None) -> None:
        """Add the term for the `share` of queries that have a row, or else learn it. `uses` counts each query."""
        if share is None:
            is_lone = np.array([" " not in name.strip() and name.isascii() for name in names], np.bool_)
            odds = np.bincount(self.query, np.exp(self.log_odds), len(names)).astype(float)
            self.terms["prior"] = learn_shifts(odds, 2 * is_lone + (uses > 1))[self.query]
        else:
            self.terms["prior"] = np.full(len(self.row), np.log(share / (1 - share)))

    def explained(self, pairs: Ints) -> list[str]:
        """The terms of these pairs in words, such as "name +4.1, country -2.0". Pair -1 has none."""
        labels = [term.removeprefix("column ") for term in self.terms]
        lines = np.column_stack([np.append(own, 0)[pairs] for own in self.terms.values()]).round(1).tolist()
        return [", ".join(f"{a} {b:+.1f}" for a, b in zip(labels, line, strict=True) if b) for line in lines]


class Scorer:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._columns: dict[str, FittedColumn] = {}
        self._type, types = catalogue.types.factorize()
        self.types: list[str] = types.tolist()
        self._lock = threading.Lock()

    def score(self, queries: Sequence[Query], *, learn: bool = False) -> Scores:
        """With `learn`, how far each column can be trusted is learned from these queries."""
        parts = {column: name_part(column) for column in {c for query in queries for c, _ in query.properties}}
        queries = [completed(query, parts) if query.properties else query for query in queries]
        with self._lock:
            scores = self._with_nameless(self._by_name(queries), queries)
            if properties := self._properties(queries):
                scores, room = self._with_sharers(scores, queries, properties)
                found = [self._column(c).compare(values, scores.query, scores.row) for c, values in properties.items()]
                terms = column_terms(found, scores.query, scores.log_odds, room, learn=learn)
                scores.terms.update(zip((f"column {column}" for column in properties), terms, strict=True))
        if any(query.context for query in queries):
            self.add_context(queries, scores)
        return scores

    def add_context(self, queries: Sequence[Query], scores: Scores) -> None:
        """Context only decides among the rows that the name may be."""
        term, alike = np.zeros(len(scores.row)), scores.terms["name"] > LEAST_FOR_CONTEXT
        term[alike] = context_term(self.catalogue, queries, scores.query[alike], scores.row[alike])
        scores.terms["context"] = term

    def _column(self, column: str) -> FittedColumn:
        if column not in self._columns:
            cells, learned = self.catalogue.cells(column), self.catalogue.learned(column)
            self._columns[column] = FittedColumn(column, *cells, len(self.catalogue.table), learned)
        return self._columns[column]

    def _by_name(self, queries: Sequence[Query]) -> Scores:
        """Each distinct name is scored once."""
        wanted = {types: self._known(types) for types in {query.types for query in queries}}
        numbers: dict[tuple[str, tuple[str, ...]], int] = {}
        asked = np.array([numbers.setdefault((q.name, wanted[q.types]), len(numbers)) for q in queries], np.int64)
        distinct = list(numbers)
        batches = [self._match(distinct, first) for first in range(0, max(len(distinct), 1), NAMES_AT_ONCE)]
        name, row, terms = map(np.concatenate, zip(*batches, strict=True))
        pairs = Ragged.from_pairs(name, np.arange(len(name)), len(distinct)).take(asked)
        return Scores(
            pairs.owners, row[pairs.values], {"name": terms[pairs.values, 0], "popularity": terms[pairs.values, 1]}
        )

    def _known(self, types: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(map(type_name, types)).intersection(self.types) - {""}))

    def _match(self, distinct: list[tuple[str, tuple[str, ...]]], first: int) -> tuple[Ints, Ints, Floats]:
        catalogue, batch = self.catalogue, distinct[first : first + NAMES_AT_ONCE]
        texts = ["" if name.strip().casefold() in catalogue.junk else name for name, _ in batch]
        found = catalogue.model.match(texts, [types[0] if len(types) == 1 else "" for _, types in batch])
        allowed = np.ones((len(batch), len(self.types)), np.bool_)
        for place, (_, types) in enumerate(batch if catalogue.is_typed else ()):
            if types:
                allowed[place] = [own in (*types, "") for own in self.types]
        found.terms[:, 0] += ON_A_LIST * (catalogue.result is None)
        kept = allowed[found.query, self._type[found.row]]
        return first + found.query[kept], found.row[kept], found.terms[kept]

    def _properties(self, queries: Sequence[Query]) -> Properties:
        values: Properties = defaultdict(lambda: [()] * len(queries))
        for place, query in enumerate(queries):
            for column, own in query.properties:
                if column in self.catalogue.columns:
                    values[column][place] += own
        return values

    def _sharers(self, queries: Sequence[Query], properties: Properties) -> tuple[Ints, Flags, Flags]:
        """The pairs of a named query and a row that share a rare value; those that share an identifier; and a home."""
        found = {column: self._column(column).sharers(values) for column, values in properties.items()}
        by_column = {column: pair_keys(rows.owners, rows.values) for column, rows in found.items()}
        keys = np.unique(np.concatenate(list(by_column.values())))
        catalogue, kept = self.catalogue, np.zeros(len(keys), np.bool_)
        for place, (query, type_) in enumerate(zip(keys >> 32, self._type[keys & 0xFFFFFFFF], strict=True)):
            name, types = queries[query].name.strip().casefold(), self._known(queries[query].types)
            is_allowed = not (catalogue.is_typed and types) or self.types[type_] in (*types, "")
            kept[place] = is_allowed and name != "" and name not in catalogue.junk

        def share(*kinds: ColumnKind) -> Flags:
            pairs = (own for column, own in by_column.items() if self._column(column).kind in kinds)
            return np.isin(keys[kept], np.concatenate([keys[:0], *pairs]))

        return keys[kept], share(ColumnKind.IDENTIFIER), share(ColumnKind.EMAIL, ColumnKind.PHONE, ColumnKind.ADDRESS)

    def _with_sharers(self, scores: Scores, queries: Sequence[Query], properties: Properties) -> tuple[Scores, Floats]:
        """Add the rows that a rare value finds, as an e-mail address finds a married name. Also gives their room."""
        keys, by_id, by_home = self._sharers(queries, properties)
        if not len(keys):
            return scores, np.zeros(len(scores.row))
        catalogue, known = self.catalogue, pair_keys(scores.query, scores.row)
        every = np.union1d(known, keys)
        line, place = pd.Index(known).get_indexer(every), np.searchsorted(every, keys)
        terms = {term: np.append(own, 0.0)[line] for term, own in scores.terms.items()}

        asked, query = np.unique(keys >> 32, return_inverse=True)
        row, texts = keys & 0xFFFFFFFF, [queries[own].name for own in asked]
        unscored = catalogue.model.score(catalogue.model.read(texts, [""] * len(texts)), query, row)[:, 0]
        by_name = np.where(line[place] >= 0, terms["name"][place], np.maximum(unscored, LEAST_LOG_ODDS))
        # Each of the row's names is tried, and the one that fits best counts.
        lines = catalogue.lines_of_rows.take(row)
        held, spelling = np.unique(lines.values, return_inverse=True)
        types = [*[""] * len(texts), *catalogue.names["type"].iloc[held]]
        names = catalogue.model.parser.parse([*texts, *catalogue.names["spelling"].iloc[held]], kind_numbers(types))
        pair, room = lines.owners, np.zeros(len(every))
        log_odds, allowed = judge_sharers(
            names, query[pair], len(texts) + spelling, by_name[pair], by_id[pair], by_home[pair], len(catalogue.table)
        )
        best = best_by(pair, log_odds + allowed, len(keys))
        terms["name"][place] = np.append(log_odds, LEAST_LOG_ODDS)[best]
        room[place] = np.append(allowed, 0)[best]
        return Scores(every >> 32, every & 0xFFFFFFFF, terms), room

    def _with_nameless(self, scores: Scores, queries: Sequence[Query]) -> Scores:
        """A query with no name may be any row that has its properties."""
        found = [scores]
        for place, query in enumerate(queries):
            if query.name.strip():
                continue
            holders = [self._column(c).holders(values) for c, values in query.properties if c in self.catalogue.columns]
            if holders and len(rows := reduce(np.intersect1d, holders)):
                uses = self.catalogue.uses[rows]
                terms = {"name": np.zeros(len(rows)), "popularity": np.log(uses / uses.sum())}
                found.append(Scores(np.full(len(rows), place), rows, terms))
        if len(found) == 1:
            return scores
        terms = {term: np.concatenate([own.terms[term] for own in found]) for term in scores.terms}
        joined = Scores(np.concatenate([own.query for own in found]), np.concatenate([own.row for own in found]), terms)
        return joined.take(np.argsort(joined.query, kind="stable"))
