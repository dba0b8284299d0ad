"""Tying each row of a result to an entry of a user's list, or to none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, best_by, pair_keys
from canon.corpus.frames import as_text
from canon.errors import InputError
from canon.io.columns import other_columns
from canon.io.headers import unused_name
from canon.results.decisions import anchors, mentions_of
from canon.results.frames import DECIMALS
from canon.results.result import Result
from canon.results.rules import Decision
from canon.results.state import count_by, texts_at
from canon.review.link.catalogue import Catalogue
from canon.review.link.queries import Query, name_part, narrowing
from canon.review.link.ranking import Ranking, rank
from canon.review.link.scoring import Scorer, Scores

TIE = "tie"
"""The kind of the decision. Its `cells` hold the id of the entry that is right, or those of entries that are wrong."""
RIGHT, WRONG = "right list entry", "wrong list entry"
MOST_SPELLINGS, MOST_PASSAGES, MOST_NEIGHBOURS, MOST_CANDIDATES = 4, 8, 50, 3
CERTAIN = 30.0
"""The log odds of a tie that the user made."""
DOUBTFUL = 0.1, 0.9
"""A row is asked about if its likeliest entry has a probability in this range."""


class Candidate(NamedTuple):
    entry: str
    name: str
    probability: float
    evidence: str


def tie_row(result: Result, entity: str, entry: Candidate | None, shown: Sequence[Candidate] = ()) -> Decision:
    """This row is this entry of the list. Without one, it is none of the entries that were `shown`."""
    names = result.table.loc[result.table["entity"] == entity, "display_name"]
    if names.empty:
        raise InputError(f"The table has no row “{entity}”. It may have been merged into another.")
    sides = tuple(side for side in [anchors(result, mentions_of(result, entity))] if side)
    if entry is None:
        cells = tuple((WRONG, own.entry) for own in shown)
        return Decision(TIE, f"Tied {names.item()} to no entry of the list", sides, (entity,), cells)
    description = f"Tied {names.item()} to {entry.name} (id {entry.entry} of the list)"
    return Decision(TIE, description, sides, (entity,), ((RIGHT, entry.entry),), name=entry.name)


@dataclass(frozen=True, eq=False)
class Ties:
    """The candidates of each row of a result's table."""

    scorer: Scorer
    result: Result
    undecided: Scores  # before the user's answers about ties

    @classmethod
    def of(cls, scorer: Scorer, result: Result) -> "Ties":
        """A row is scored by its main spellings and its columns, and if that leaves a doubt, by its context."""
        names = _main_spellings(Catalogue.of_result(result))
        row, shown = names["row"].to_numpy(), result.table["display_name"].tolist()
        properties, kinds = _properties(result, scorer.catalogue), result.row_kinds.tolist()
        is_typed = "type" in result.inputs
        queries = [
            Query(spelling, properties[own], (kinds[own],) if is_typed else ())
            for own, spelling in zip(row.tolist(), names["spelling"].tolist(), strict=True)
        ]
        scores = _averaged(scorer.score(queries, learn=True), row, names["weight"].to_numpy())
        odds = np.exp(scores.log_odds)
        is_doubtful = np.abs(odds / (1 + np.bincount(scores.query, odds)[scores.query]) - 0.5) < 0.48
        contexts = _contexts(result, np.unique(scores.query[is_doubtful]))
        scorer.add_context([Query(name, context=contexts.get(own, "")) for own, name in enumerate(shown)], scores)
        scores.add_prior(shown, result.table["mention_count"].to_numpy(), None)
        return cls(scorer, result, scores)

    def renewed(self, result: Result) -> "Ties":
        """The ties of another result. If it differs only in answers about ties, nothing is scored again."""
        if result is self.result:
            return self
        edits = [[own for own in side.decisions if own.kind != TIE] for side in (self.result, result)]
        is_same = result.baseline is self.result.baseline and result.info == self.result.info and edits[0] == edits[1]
        return replace(self, result=result) if is_same else Ties.of(self.scorer, result)

    @property
    def entries(self) -> Catalogue:
        return self.scorer.catalogue

    @cached_property
    def scores(self) -> Scores:
        return _decided(self.undecided, self.result, self.entries)

    @cached_property
    def ranking(self) -> Ranking:
        return rank(self.scores, len(self.result.table), MOST_CANDIDATES)

    def frame(self) -> pd.DataFrame:
        """`entity`, `display_name`, `list_id`, `list_name`, `list_probability`, and `list_` before each other column.

        All but the first two are blank for a row that is no entry.
        """
        ranking, table = self.ranking, self.entries.table
        first = np.searchsorted(ranking.query, np.arange(len(self.result.table)))
        entry = ranking.row[first]
        found = {
            "list_id": texts_at(table["entity"], entry),
            "list_name": texts_at(table["display_name"], entry),
            "list_probability": np.where(entry >= 0, ranking.probability[first].round(DECIMALS), np.nan),
        }
        for column in self.entries.columns:
            found[unused_name(f"list_{column}", list(found), "list_")] = texts_at(table[column], entry)
        return self.result.table[["entity", "display_name"]].assign(**found)

    def doubtful(self) -> list[str]:
        """The entities whose tie is in doubt, the most mentioned first."""
        ranking, top = self.ranking, np.zeros(len(self.result.table))
        np.maximum.at(top, ranking.query, ranking.probability * (ranking.row >= 0))
        return self.result.table["entity"][(top >= DOUBTFUL[0]) & (top < DOUBTFUL[1])].tolist()

    def candidates(self, entity: str) -> list[Candidate]:
        """A row's nearest entries, the likeliest first."""
        ranking, row = self.ranking, self.result.frames.rank[self.result.state.ids.get_loc(entity)]
        lines = np.flatnonzero((ranking.query == row) & (ranking.row >= 0))
        texts = (self.entries.table[column].iloc[ranking.row[lines]] for column in ("entity", "display_name"))
        columns = *texts, ranking.probability[lines].tolist(), self.scores.explained(ranking.pair[lines])
        return [Candidate(*own) for own in zip(*columns, strict=True)]


def _main_spellings(rows: Catalogue) -> pd.DataFrame:
    """`row`, `spelling` and `weight`: each row's commonest full names, or its other names if it has none."""
    row, is_full = rows.names["row"].to_numpy(), rows.model.is_full[rows.model.spelling_name]
    names = rows.names[is_full | (np.bincount(row, is_full)[row] == 0)]
    names = names.sort_values("uses", ascending=False, kind="stable").groupby("row").head(MOST_SPELLINGS)
    weight = np.sqrt(names["uses"])
    return names.assign(weight=weight / weight.groupby(names["row"]).transform("sum"))


def _properties(result: Result, entries: Catalogue) -> list[tuple[tuple[str, tuple[str, ...]], ...]]:
    """For each row, its values in the list's columns: its cell, or else what its mentions most often have."""
    columns = [column for column in entries.columns if not name_part(column)]
    values: dict[str, list[str]] = {}
    for heading, column in narrowing(other_columns(result.inputs) if columns else [], columns).items():
        cells = pd.DataFrame({"row": result.table_row, "value": as_text(result.inputs[heading])})
        commonest = cells[cells["value"] != ""].value_counts().reset_index().drop_duplicates("row").set_index("row")
        values[column] = commonest["value"].reindex(range(len(result.table)), fill_value="").tolist()
    for heading, column in narrowing(result.columns, columns).items():
        given = values.get(column, [""] * len(result.table))
        values[column] = [cell or other for cell, other in zip(result.table[heading].tolist(), given, strict=True)]
    known = [(column, cells) for column, cells in values.items() if column in columns]
    return [tuple((c, (cells[row],)) for c, cells in known if cells[row]) for row in range(len(result.table))]


def _contexts(result: Result, rows: Ints) -> dict[int, str]:
    """For each of these rows, the words beside some of its mentions, and the other names in their documents."""
    inputs = result.inputs
    held = pd.Series(np.flatnonzero(np.isin(result.table_row, rows)))
    held = held.groupby(result.table_row[held]).head(MOST_PASSAGES).to_numpy()
    parts = [as_text(inputs[side].iloc[held]).tolist() for side in ("left", "right") if side in inputs]
    if "doc_id" in inputs:
        names = pd.DataFrame({column: as_text(inputs[column]) for column in ("doc_id", "mention")})
        documents = names["doc_id"].iloc[held]
        names = names[names["doc_id"].isin(documents) & (names["doc_id"] != "")].drop_duplicates()
        beside = names.groupby("doc_id").head(MOST_NEIGHBOURS).groupby("doc_id")["mention"].agg(" and ".join)
        parts.append(beside.reindex(documents, fill_value="").tolist())
    contexts: dict[int, str] = {}
    for row, *texts in zip(result.table_row[held].tolist(), *parts, strict=True):
        contexts[row] = " and ".join([contexts.get(row, ""), *texts])
    return contexts


def _averaged(scores: Scores, row: Ints, weight: np.ndarray) -> Scores:
    """The scores of rows, from those of their spellings. The odds are their weighted mean."""
    keys, pair = np.unique(pair_keys(row[scores.query], scores.row), return_inverse=True)
    log_odds = scores.log_odds
    best = best_by(pair, log_odds, len(keys))
    found = scores.take(best)
    shortfall = np.log(np.bincount(pair, weight[scores.query] * np.exp(log_odds - log_odds[best][pair]), len(keys)))
    return Scores(keys >> 32, found.row, found.terms | {"name": found.terms["name"] + shortfall})


def _decided(scores: Scores, result: Result, entries: Catalogue) -> Scores:
    """The scores under the decisions. One for an entry that the list no longer has, by id and name, is passed over."""
    right: dict[int, int] = {}
    wrong: list[tuple[int, int]] = []
    for decision in result.decisions:
        if decision.kind == TIE and (row := _row_of(result, decision)) >= 0:
            places = entries.ids.get_indexer([entry for _, entry in decision.cells]).tolist()
            if not decision.cells or decision.cells[0][0] == WRONG:
                right.pop(row, None)
                wrong += [(row, place) for place in places if place >= 0]
            elif places[0] >= 0 and entries.table["display_name"].iat[places[0]] == decision.name:
                right[row] = places[0]
    is_wrong: Flags = np.isin(
        pair_keys(scores.query, scores.row), pair_keys(*np.array(wrong, np.int64).reshape(-1, 2).T)
    )
    kept = scores.take(~is_wrong & ~np.isin(scores.query, list(right)))
    if not right:
        return kept
    terms = {term: np.append(own, np.zeros(len(right))) for term, own in kept.terms.items()}
    terms["your decision"] = np.append(np.zeros(len(kept.row)), np.full(len(right), CERTAIN))
    joined = Scores(np.append(kept.query, list(right)), np.append(kept.row, list(right.values())), terms)
    return joined.take(np.argsort(joined.query, kind="stable"))


def _row_of(result: Result, decision: Decision) -> int:
    """The place in the table of the row that holds most of a decision's mentions, or -1."""
    if not decision.sides:
        return int(pd.Index(result.table["entity"]).get_indexer(decision.entities[:1])[0])
    held = count_by(result.table_row[decision.positions[0]], len(result.table))
    return int(held.argmax()) if held.any() else -1
