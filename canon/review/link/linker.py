"""Which row is this name?"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, Ragged
from canon.errors import InputError
from canon.io.limits import MOST_MENTION_CHARACTERS
from canon.results.frames import unused_name
from canon.results.result import Result
from canon.results.state import texts_at
from canon.review.link.catalogue import Catalogue
from canon.review.link.prior import EXPECTED_SHARE, learn_share, shift_for
from canon.review.link.queries import Query, name_part, narrowing, read_queries
from canon.review.link.scoring import Scorer, Scores

ANSWER_COLUMNS = ("entity", "display_name", "probability")


class Answer(NamedTuple):
    """The entity "" is none of the table's rows."""

    entity: str
    display_name: str
    probability: float


class Ranking(NamedTuple):
    """Each query's answers, the likeliest first. Row -1 is "none of them"."""

    query: Ints
    row: Ints
    probability: Floats
    pair: Ints  # a place in the scores, or -1


def rank(scores: Scores, size: int, limit: int) -> Ranking:
    """The `limit` likeliest rows of each of `size` queries, and "none of them"."""
    odds = np.exp(scores.log_odds)
    order = np.lexsort([scores.row, -odds, scores.query])
    starts = np.searchsorted(scores.query[order], scores.query[order])
    pair = np.append(order[np.arange(len(order)) - starts < limit], np.full(size, -1))
    query = np.append(scores.query[pair[pair >= 0]], np.arange(size))
    probability = np.append(odds, 1)[pair] / (1 + np.bincount(scores.query, odds, size))[query]
    order = np.lexsort([-probability, query])
    return Ranking(query[order], np.append(scores.row, -1)[pair[order]], probability[order], pair[order])


class Linker:
    """Links new names to the rows of a result. Making one reads the table, so keep it for later names.

    Example:
        >>> linker = Linker(result)
        >>> linker.link(["Peggy Voss", "Kell, A."])
        >>> linker.link(pd.DataFrame({"mention": ["Kell"], "team": ["Herons"]}), limit=5)
    """

    def __init__(self, result: Result) -> None:
        self.result = result
        self.catalogue = Catalogue.of_result(result)
        self._scorer = Scorer(self.catalogue)

    @property
    def types(self) -> list[str]:
        """The types of the table's rows, such as PER. "" stands for none."""
        return self._scorer.types

    def __contains__(self, entity: str) -> bool:
        return entity in self.catalogue.ids

    def row(self, entity: str) -> dict[str, Any]:
        """The table's row for an entity, by column."""
        return self.catalogue.table.iloc[[self.catalogue.ids.get_loc(entity)]].to_dict("records")[0]

    def type_of(self, entity: str) -> str:
        return str(self.catalogue.types.iat[self.catalogue.ids.get_loc(entity)])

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
        queries = read_queries(names, None if contexts is None else list(contexts), self.narrowing(names.columns))
        asked, scores, size = self._score(queries, None)
        ranking = rank(scores, size, limit)
        own = Ragged.from_pairs(ranking.query, np.arange(len(ranking.query)), size)
        chosen = own.take(asked) if limit > 1 else Ragged(np.arange(len(asked) + 1), own.starts[asked])
        row, lines = ranking.row[chosen.values], names.iloc[chosen.owners]
        found = {column: texts_at(self.catalogue.table[column], row) for column in ("entity", "display_name")}
        renamed = {name: unused_name(name, names.columns, "input_") for name in ANSWER_COLUMNS}
        return lines.rename(columns=renamed).assign(**found, probability=ranking.probability[chosen.values])

    def narrowing(self, columns: Iterable[str]) -> dict[str, str]:
        """Of these columns, those that narrow the choice, each with its name in the table."""
        return narrowing(columns, self.catalogue.columns)

    def answers(self, queries: Sequence[Query], *, limit: int = 5) -> list[list[Answer]]:
        """For each query, up to `limit` rows and "none of them", likeliest first. Each is answered as if alone."""
        asked, scores, size = self._score(queries, EXPECTED_SHARE)
        ranking = rank(scores, size, limit)
        texts = (texts_at(self.catalogue.table[column], ranking.row) for column in ("entity", "display_name"))
        answers: list[list[Answer]] = [[] for _ in range(size)]
        for query, *answer in zip(ranking.query.tolist(), *texts, ranking.probability.tolist(), strict=True):
            answers[query].append(Answer(*answer))
        return [answers[query] for query in asked]

    def _score(self, queries: Sequence[Query], share: float | None) -> tuple[Ints, Scores, int]:
        """Each query's number among the distinct ones, their scores, and how many there are."""
        self._check(queries)
        numbers: dict[Query, int] = {}
        asked = np.array([numbers.setdefault(query, len(numbers)) for query in queries], np.int64)
        scores = self._scorer.score(list(numbers))
        if share is None:
            share = learn_share(np.bincount(scores.query, np.exp(scores.log_odds), len(numbers)))
        scores.terms["prior"] = np.full(len(scores.row), shift_for(share))
        return asked, scores, len(numbers)

    def _check(self, queries: Sequence[Query]) -> None:
        unknown = {column for query in queries for column, _ in query.properties} - set(self.catalogue.columns)
        problems = [
            f"The table has no column “{column}”. Its columns are: {', '.join(self.catalogue.columns)}."
            for column in sorted(unknown)
            if not name_part(column)
        ]
        problems += [
            f"The name “{query.name[:40]}…” is longer than the limit of {MOST_MENTION_CHARACTERS:,} characters."
            for query in queries
            if len(query.name) > MOST_MENTION_CHARACTERS
        ]
        if problems:
            raise InputError(problems)
