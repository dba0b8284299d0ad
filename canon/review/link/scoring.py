"""The candidates of a batch of queries, with the evidence for each."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.io.conversion import type_name
from canon.results.naming import words_of
from canon.review.link.catalogue import Catalogue
from canon.review.link.properties import NAMED_NEARBY, Column, nearby
from canon.review.link.queries import Query, completed, name_part

NAMES_AT_ONCE = 10_000
MOST_FULL_NAMES = 5
"""So many of a row's full names are looked for in the context."""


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


class Scorer:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._columns = {column: Column(catalogue, column) for column in catalogue.columns}
        self._type, types = catalogue.types.factorize()
        self.types: list[str] = types.tolist()
        self._lock = threading.Lock()

    def score(self, queries: Sequence[Query]) -> Scores:
        parts = {column: name_part(column) for column in {c for query in queries for c, _ in query.properties}}
        queries = [completed(query, parts) if query.properties else query for query in queries]
        with self._lock:
            scores = self._with_nameless(self._by_name(queries), queries)
            for column, values in self._properties(queries).items():
                term = self._columns[column].log_ratio(values, scores.query, scores.row)
                scores.terms[f"column {column}"] = term
        if any(query.context for query in queries):
            scores.terms["context"] = self._context(queries, scores)
        return scores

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
        texts = [text.encode(errors="replace").decode() for text in texts]
        _, found = catalogue.model.match(texts, [types[0] if len(types) == 1 else "" for _, types in batch])
        allowed = np.ones((len(batch), len(self.types)), np.bool_)
        for place, (_, types) in enumerate(batch if catalogue.is_typed else ()):
            if types:
                allowed[place] = [own in (*types, "") for own in self.types]
        kept = allowed[found.query, self._type[found.row]]
        return first + found.query[kept], found.row[kept], found.terms[kept]

    def _properties(self, queries: Sequence[Query]) -> dict[str, list[tuple[str, ...]]]:
        """For each column that some query has, the values of every query."""
        values: dict[str, list[tuple[str, ...]]] = defaultdict(lambda: [()] * len(queries))
        for place, query in enumerate(queries):
            for column, own in query.properties:
                if column in self._columns:
                    values[column][place] += own
        return values

    def _with_nameless(self, scores: Scores, queries: Sequence[Query]) -> Scores:
        """A query with no name may be any row that has its properties."""
        found = [scores]
        for place, query in enumerate(queries):
            if query.name.strip():
                continue
            holders = [self._columns[c].holders(values) for c, values in query.properties if c in self._columns]
            if holders and len(rows := np.flatnonzero(np.all(holders, axis=0))):
                uses = self.catalogue.uses[rows]
                terms = {"name": np.zeros(len(rows)), "popularity": np.log(uses / uses.sum())}
                found.append(Scores(np.full(len(rows), place), rows, terms))
        if len(found) == 1:
            return scores
        terms = {term: np.concatenate([own.terms[term] for own in found]) for term in scores.terms}
        joined = Scores(np.concatenate([own.query for own in found]), np.concatenate([own.row for own in found]), terms)
        return joined.take(np.argsort(joined.query, kind="stable"))

    def _context(self, queries: Sequence[Query], scores: Scores) -> Floats:
        """A row is favoured if a full name of it stands in the context, and holds words that the query lacks."""
        term, full, spellings = (
            np.zeros(len(scores.row)),
            self.catalogue.full_names,
            self.catalogue.names["spelling"].array,
        )
        names: dict[int, list[str]] = {}
        for pair in np.flatnonzero(scores.terms["name"] > -5).tolist():
            query, row = queries[scores.query[pair]], int(scores.row[pair])
            if query.context:
                if row not in names:
                    names[row] = [words_of(spellings[line]) for line in full.at(row)[:MOST_FULL_NAMES].tolist()]
                asked = set(words_of(query.name).split())
                if any(name in nearby(query.context) and asked < set(name.split()) for name in names[row]):
                    term[pair] = np.log(NAMED_NEARBY)
        return term
