"""Which row is this name?"""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged, best_by
from canon.errors import InputError
from canon.io.files.limits import MOST_MENTION_CHARACTERS
from canon.io.headers import unused_name
from canon.io.name_lists import as_list, read_list
from canon.results.result import Result
from canon.results.state import texts_at
from canon.results.store import load_result
from canon.review.link.catalogue import Catalogue
from canon.review.link.prior import EXPECTED_SHARE
from canon.review.link.queries import Query, name_part, narrowing, read_queries
from canon.review.link.ranking import Ranking, rank
from canon.review.link.scoring import Scorer, Scores
from canon.review.link.stored import SUFFIX
from canon.review.link.ties import Ties

SURE = 0.9
"""A row this likely is a sure match, which a client may accept without asking."""
NO_MATCH = "none of them"


class Answer(NamedTuple):
    """The entity "" is none of the table's rows."""

    entity: str
    display_name: str
    probability: float


class Linker:
    """Links names to the rows of a result, or to the entries of a list. Making one reads them all, so keep it.

    Args:
        source: A result or its folder; or a list as a frame, a file or plain names. See `io.as_list`.
        index: The file in which a long list's index is kept. By default it is beside the list's file.

    Example:
        >>> linker = Linker(result)
        >>> linker.link(["Peggy Voss", "Kell, A."])
        >>> Linker("roster.xlsx").link(pd.DataFrame({"mention": ["Kell"], "team": ["Herons"]}), limit=5)
    """

    def __init__(
        self, source: Result | pd.DataFrame | str | PathLike[str] | Iterable[str], *, index: str | Path | None = None
    ) -> None:
        if isinstance(source, str | PathLike):
            path = Path(source).expanduser()
            source, index = load_result(path) if path.is_dir() else read_list(path), index or f"{path}{SUFFIX}"
        if isinstance(source, Result):
            self.catalogue = Catalogue.of_result(source)
        else:
            table = source if isinstance(source, pd.DataFrame) else pd.DataFrame({"mention": list(source)})
            self.catalogue = Catalogue.of_list(as_list(table), Path(index) if index else None)
        self.result = self.catalogue.result
        self._scorer = Scorer(self.catalogue)

    @property
    def types(self) -> list[str]:
        """The types of the rows, such as PER. "" stands for none."""
        return self._scorer.types

    def __contains__(self, entity: str) -> bool:
        return entity in self.catalogue.ids

    def row(self, entity: str) -> dict[str, Any]:
        """The row of an entity, by column."""
        place = self.catalogue.ids.get_loc(entity)
        return {column: cells.iloc[place : place + 1].tolist()[0] for column, cells in self.catalogue.table.items()}

    def type_of(self, entity: str) -> str:
        return str(self.catalogue.types.iat[self.catalogue.ids.get_loc(entity)])

    def link(
        self,
        names: str | Iterable[str] | pd.DataFrame,
        contexts: Iterable[str] | None = None,
        *,
        limit: int = 1,
        share: float | None = None,
        details: bool = False,
    ) -> pd.DataFrame:
        """The input with `entity`, `display_name` and `probability`. The entity "" is none of the rows.

        Args:
            names: Names, or a frame with a `mention` column. Its columns that the table has too narrow the choice,
                and so do `type` and the text in `context`, `left` and `right`.
            contexts: For each name, text around it. A row whose full name stands there is favoured.
            limit: With 1, each name gets its likeliest answer. With more, it gets a line for each of up to that many
                rows and one for "none of them", likeliest first. They repeat the name's index.
            share: The share of the names that are expected to have a row. By default it is learned from the batch.
                If it is given, no answer depends on the other names.
            details: Add `match` (the answer in words), `evidence` and a list's other columns. With a limit of 1, a
                name with no row also gets its `nearest_entity`, `nearest_name` and `nearest_probability`.
        """
        if limit < 1:
            raise InputError(f"The limit is {limit}, but must be at least 1.")
        if share is not None and not 0 < share < 1:
            raise InputError(f"The share is {share}, but must lie between 0 and 1.")
        if not isinstance(names, pd.DataFrame):
            names = pd.DataFrame({"mention": pd.Series([names] if isinstance(names, str) else names, dtype="str")})
        queries = read_queries(names, None if contexts is None else list(contexts), self.narrowing(names.columns))
        asked, scores, ranking = self._rank(queries, limit, share)
        own = Ragged.from_pairs(ranking.query, np.arange(len(ranking.query)), asked.max(initial=-1) + 1)
        chosen = own.take(asked) if limit > 1 else Ragged(np.arange(len(asked) + 1), own.starts[asked])
        line, table = chosen.values, self.catalogue.table
        found = {column: texts_at(table[column], ranking.row[line]) for column in ("entity", "display_name")}
        found["probability"] = ranking.probability[line]
        if details:
            found |= self._details(scores, ranking, line, with_nearest=limit == 1)
        renamed = {name: unused_name(name, [*names.columns], "input_") for name in found if name in names}
        return names.iloc[chosen.owners].rename(columns=renamed).assign(**found)

    def tie(self, result: Result) -> pd.DataFrame:
        """For each row of a result, its entry of this list or none, with the result's decisions in force."""
        return self.ties(result).frame()

    def ties(self, result: Result) -> Ties:
        """The same as `tie`, with the doubtful cases and their candidates."""
        return Ties.of(self._scorer, result)

    def narrowing(self, columns: Iterable[str]) -> dict[str, str]:
        """Of these columns, those that narrow the choice, each with its name in the table."""
        return narrowing(columns, self.catalogue.columns)

    def answers(self, queries: Sequence[Query], *, limit: int = 5) -> list[list[Answer]]:
        """For each query, up to `limit` rows and "none of them", likeliest first. Each is answered as if alone."""
        asked, _, ranking = self._rank(queries, limit, EXPECTED_SHARE)
        texts = (texts_at(self.catalogue.table[column], ranking.row) for column in ("entity", "display_name"))
        answers: list[list[Answer]] = [[] for _ in queries]
        for query, *answer in zip(ranking.query.tolist(), *texts, ranking.probability.tolist(), strict=True):
            answers[query].append(Answer(*answer))
        return [answers[query] for query in asked]

    def problems(self, query: Query) -> list[str]:
        """Why a query cannot be answered, if it cannot."""
        columns = self.catalogue.columns
        problems = [
            f"The table has no column “{column[:40]}”. Its columns are: {', '.join(columns) or 'none'}."
            for column, _ in query.properties
            if column not in columns and not name_part(column)
        ]
        if len(query.name) > MOST_MENTION_CHARACTERS:
            most = MOST_MENTION_CHARACTERS
            problems.append(f"The name “{query.name[:40]}…” is longer than the limit of {most:,} characters.")
        return problems

    def _rank(self, queries: Sequence[Query], limit: int, share: float | None) -> tuple[Ints, Scores, Ranking]:
        """Each query's number among the distinct ones, with the scores and the answers of those."""
        numbers: dict[Query, int] = {}
        asked = np.array([numbers.setdefault(query, len(numbers)) for query in queries], np.int64)
        if problems := [problem for query in numbers for problem in self.problems(query)]:
            raise InputError(dict.fromkeys(problems))
        scores = self._scorer.score(list(numbers), learn=share is None and len(numbers) > 1)
        scores.add_prior([query.name for query in numbers], np.bincount(asked), share)
        return asked, scores, rank(scores, len(numbers), limit)

    def _details(self, scores: Scores, ranking: Ranking, line: Ints, *, with_nearest: bool) -> dict[str, Any]:
        row, probability, table = ranking.row[line], ranking.probability[line], self.catalogue.table
        verdicts = np.select([row < 0, probability >= SURE, probability >= 0.5], [0, 1, 2], 3)
        found = {"match": texts_at([NO_MATCH, "sure", "likely", "doubtful"], verdicts)}
        if with_nearest:
            rows = np.flatnonzero(ranking.row >= 0)
            best = best_by(ranking.query[rows], ranking.probability[rows], ranking.query.max(initial=-1) + 1)
            line = np.append(rows, -1)[best[ranking.query[line]]]
            nearest = np.where((row < 0) & (line >= 0), ranking.row[line], -1)
            found["nearest_entity"] = texts_at(table["entity"], nearest)
            found["nearest_name"] = texts_at(table["display_name"], nearest)
            found["nearest_probability"] = np.where(nearest >= 0, ranking.probability[line], np.nan)
        found["evidence"] = pd.array(scores.explained(np.append(ranking.pair, -1)[line]), dtype="str")
        if self.result is None:
            found |= {f"list_{column}": texts_at(table[column], row) for column in self.catalogue.columns}
        return found
