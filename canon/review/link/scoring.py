"""The candidates of a batch of queries, with the evidence for each."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.io.annotations.conversion import type_name
from canon.models.fitted_columns import FittedColumn, column_terms
from canon.review.link.catalogue import Catalogue
from canon.review.link.context import context_term
from canon.review.link.prior import learn_shifts
from canon.review.link.queries import Query, completed, name_part

NAMES_AT_ONCE = 10_000
ON_A_LIST = 0.7
"""Added to the log odds of a list's entries. The weights were fitted where the name that fits may have namesakes."""
LEAST_FOR_CONTEXT = -3.0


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
                found = [self._column(c).compare(values, scores.query, scores.row) for c, values in properties.items()]
                terms = column_terms(found, scores.query, scores.log_odds, learn=learn)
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
            self._columns[column] = FittedColumn(column, *self.catalogue.cells(column), len(self.catalogue.table))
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

    def _properties(self, queries: Sequence[Query]) -> dict[str, list[tuple[str, ...]]]:
        """For each column that some query has, the values of every query."""
        values: dict[str, list[tuple[str, ...]]] = defaultdict(lambda: [()] * len(queries))
        for place, query in enumerate(queries):
            for column, own in query.properties:
                if column in self.catalogue.columns:
                    values[column][place] += own
        return values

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
