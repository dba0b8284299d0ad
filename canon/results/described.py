"""Descriptions, affiliations and role cells, as the rows and the decisions stand now."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from canon.arrays import Ints, best_by, lookup, pair_keys, sum_by_pair
from canon.names.display import completed_office
from canon.names.lexicon import column_hint
from canon.results.frames import DECIMALS
from canon.results.rules import Decision
from canon.results.state import LIKELY, TableState, appended, count_by, numbers, texts_at
from canon.roles.findings import Findings, no_findings
from canon.roles.ranking import first_true, fullest_roles

DESCRIBE = "describe"
"""The kind of the decision that corrects a description."""
UNDECIDED = -2
OFFICE_BONUS = 2.0
"""An office outranks another role that the documents give as often."""
_NAME_PART_HEADINGS = ("office", "rank")
"""Such a column holds the titles that names carry. Descriptions complete its values, and fill none of its blanks."""


def role_columns(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if column_hint(column) == "office"]


class Described:
    """The findings of the pass over the documents name mentions. This gives them the rows of those mentions."""

    def __init__(self, state: TableState, findings: Findings, decisions: Sequence[Decision]) -> None:
        self.state, self.decisions = state, decisions
        found = findings or no_findings()
        self.phrases, self._candidates, self._statements = found["phrases"], found["candidates"], found["statements"]

    def phrase_at(self, doc_id: str, start: int, end: int) -> int:
        """The line of `phrases` that overlaps this span of a document, or -1."""
        phrases = self.phrases
        near = np.flatnonzero((phrases["start"].to_numpy() < end) & (phrases["end"].to_numpy() > start))
        return int(next(iter(near[phrases["doc_id"].iloc[near] == doc_id]), -1))

    @cached_property
    def _decided(self) -> Ints:
        """(phrases + 1,) the row that a decision chose, -1 for nobody named, or UNDECIDED, as the last place is."""
        row = np.full(len(self.phrases) + 1, UNDECIDED)
        for decision in self.decisions:
            if decision.kind == DESCRIBE and decision.span and (phrase := self.phrase_at(*decision.span)) >= 0:
                held = count_by(self.state.row[[m for side in decision.sides for m in side]], len(self.state.rows))
                row[phrase] = held.argmax() if held.any() else -1
        return row

    @cached_property
    def options(self) -> pd.DataFrame:
        """`phrase`, `row`, `probability`, sorted by phrase. What a phrase lacks of 1 is nobody named."""
        phrase, mention, probability = (column.to_numpy() for _, column in self._candidates.items())
        row = self.state.row[mention]
        weighed = (row >= 0) & (self._decided[phrase] == UNDECIDED)
        chosen = np.flatnonzero(self._decided >= 0)
        phrase, row, probability = sum_by_pair(
            np.append(phrase[weighed], chosen),
            np.append(row[weighed], self._decided[chosen]),
            np.append(probability[weighed], np.ones(len(chosen))),
        )
        return numbers(phrase=phrase, row=row, probability=np.minimum(probability, 1).round(DECIMALS))

    @cached_property
    def answers(self) -> pd.DataFrame:
        """`row` and `probability` by phrase: its row if one is likely, or else -1 and the chance of nobody named."""
        phrase, row, probability = (column.to_numpy() for _, column in self.options.items())
        best = best_by(phrase, probability, len(self.phrases))
        nobody = np.maximum(1 - np.bincount(phrase, probability, len(self.phrases)), 0).round(DECIMALS)
        likeliest = np.append(probability, 0)[best]
        named = likeliest >= LIKELY
        return numbers(row=np.where(named, lookup(row, best), -1), probability=np.where(named, likeliest, nobody))

    def descriptions(self) -> pd.DataFrame:
        entity = texts_at(self.state.ids, self.answers["row"])
        shown = self.phrases[["doc_id", "start", "end", "text"]]
        return shown.assign(entity=entity, probability=self.answers["probability"], role=self.phrases["role"])

    def affiliations(self, row: int | None = None) -> pd.DataFrame:
        """Those of one row, or all."""
        stated = self._statements

        def rows(side: str) -> Ints:
            decided = self._decided[stated[f"{side}_phrase"]]
            return np.where(decided == UNDECIDED, self.state.row[stated[side]], decided)

        person, other = rows("person"), rows("other")
        wanted = True if row is None else (person == row) | (other == row)
        kept = np.flatnonzero((person >= 0) & (other >= 0) & (person != other) & wanted)
        # After a merge, a document may tie one pair twice. Its likelier statement stands for it.
        pair = pd.factorize(pair_keys(person[kept], other[kept]))[0]
        line, distinct = pd.factorize(pair_keys(pair, stated["doc_id"].iloc[kept].factorize()[0]))
        kept = kept[best_by(line, stated["probability"].to_numpy()[kept], len(distinct))]
        entities = {"entity": texts_at(self.state.ids, person[kept]), "other": texts_at(self.state.ids, other[kept])}
        words = stated[["probability", "doc_id", "start", "end"]].iloc[kept].reset_index(drop=True)
        return pd.concat([pd.DataFrame(entities), words], axis=1)

    def roles_of(self, row: int | None = None) -> pd.DataFrame:
        """`row`, `role`, `support` and `probability` of the descriptions that name a role, indexed by phrase."""
        described = self.answers["row"].to_numpy()
        chosen = np.flatnonzero(described >= 0 if row is None else described == row)
        phrases = self.phrases[["role", "office"]].iloc[chosen]
        found = self.answers.iloc[chosen].join(phrases)[phrases["role"] != ""]
        support = found["probability"] * np.where(found.pop("office"), OFFICE_BONUS, 1)
        return found.assign(role=fullest_roles(found["row"], found["role"]), support=support)

    def with_role_cells(self, columns: Sequence[str]) -> TableState:
        """The state with each described row's roles in these columns. A cell that a seed has filled stays as it is."""
        state = self.state
        if not columns or not len(self.phrases) or (roles := self.roles_of()).empty:
            return state
        held = roles.groupby(["row", "role"], sort=False, as_index=False).agg({"support": "sum", "probability": "max"})
        held = held[np.array([*state.kinds, ""])[state.row_kind[held["row"]]] != "ORG"]
        for name in columns:
            column = state.columns.index(name)
            seeded = (
                state.ids.get_indexer(state.seeds["entity"][state.seeds[name] != ""]) if name in state.seeds else []
            )
            own = held[~held["row"].isin(seeded)]
            if name.casefold() in _NAME_PART_HEADINGS:
                own = _completing(own, state, column)
            row, support, probability = (own[part].to_numpy() for part in ("row", "support", "probability"))
            state, value = state.with_values(pd.Index(own["role"]))
            probability = first_true(row, support, probability).round(DECIMALS)
            cells = numbers(row=row, column=np.full(len(row), column), value=value, probability=probability)
            replaced = (state.cells["column"] == column) & state.mask(row)[state.cells["row"]]
            state = replace(state, cells=appended(state.cells[~replaced], cells[probability > 0]))
        return state


def _completing(roles: pd.DataFrame, state: TableState, column: int) -> pd.DataFrame:
    """The offices in the roles that end in their row's likely value in this column, where the best is longer."""
    cells = state.cells[(state.cells["column"] == column) & (state.cells["probability"] >= LIKELY)].drop_duplicates(
        "row"
    )
    title = roles["row"].map(pd.Series(texts_at(state.values, cells["value"]), cells["row"].to_numpy())).fillna("\0")
    ends = [f" {role}".endswith(f" {own}") for role, own in zip(roles["role"], title, strict=True)]
    roles = roles.assign(title=title)[np.array(ends, np.bool_)]
    roles["role"] = pd.array(list(map(completed_office, roles["title"], roles["role"])), dtype="str")
    alike = roles.groupby(["row", "role", "title"], sort=False, as_index=False)
    roles = alike.agg({"support": "sum", "probability": "max"}).sort_values("support", ascending=False, kind="stable")
    best = roles.drop_duplicates("row")
    return roles[roles["row"].isin(best["row"][best["role"] != best["title"]])]
