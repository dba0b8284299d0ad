"""Evaluating a result: every score and every error, from one call."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from canon.corpus.frames import as_text, place
from canon.errors import InputError
from canon.evaluation.assignment import check_solver
from canon.evaluation.clusters import Overlap, gold_ids, overlap
from canon.evaluation.mistakes import KINDS, find_mistakes
from canon.evaluation.tables import TableComparison, compare_tables
from canon.io.annotations.conversion import type_name


class Plain(NamedTuple):
    """A score in everyday words."""

    label: str
    meaning: str


LABELS = {
    "row_res": "Rows: correct (S_res)",
    "row_ref": "Rows: complete (S_ref)",
    "column_res": "Columns: correct (S_res)",
    "column_ref": "Columns: complete (S_ref)",
    "b3_f1": "Grouping (B-cubed F1)",
    "b3_precision": "B-cubed precision",
    "b3_recall": "B-cubed recall",
    "pairwise_f1": "Pairwise F1",
    "pairwise_precision": "Pairwise precision",
    "pairwise_recall": "Pairwise recall",
    "ceaf_e_f1": "Entity CEAF F1",
    "ceaf_e_precision": "Entity CEAF precision",
    "ceaf_e_recall": "Entity CEAF recall",
    "ceaf_m": "Mention CEAF",
    "link_accuracy": "In the right row (link accuracy)",
    "calibration_error": "Calibration error",
    "brier_score": "Brier score",
    "errors_in_least_sure_tenth": "Errors in the least sure tenth",
}
HEADLINE = {
    "row_res": Plain("Rows: correct", "How closely each row matches a true one. Spare rows lower it."),
    "row_ref": Plain("Rows: complete", "How closely each true row is matched. Missing rows lower it."),
    "column_res": Plain("Columns: correct", "How far each column holds the words of a true one."),
    "column_ref": Plain("Columns: complete", "How far the words of each true column were found."),
    "b3_f1": Plain("Grouping", "How well each entity's mentions are kept together."),
    "link_accuracy": Plain("In the right row", "The share of mentions in their own entity's row."),
}
MOST_TYPES = 20


class Answer(Protocol):
    """What is scored: a `Result`, or any other tool's `Output`."""

    @property
    def table(self) -> pd.DataFrame: ...

    @property
    def mentions(self) -> pd.DataFrame: ...


class Output(NamedTuple):
    """A table of entities, and the mentions with an `entity` column. Either may be empty if it is not to be scored."""

    table: pd.DataFrame
    mentions: pd.DataFrame


@dataclass(frozen=True)
class Evaluation:
    """A result's scores and errors.

    Attributes:
        scores: By the names in `LABELS`, with the counts behind them. Mention scores are over all types.
        intervals: The 95% interval of each mention score, if there are two documents or more.
        by_type: For each mention type, its own `scores` and `intervals`.
        table: The table that was scored.
        tables: The matching against the reference, if one was given.
        overlap: The mentions against their gold ids, if those were given.
    """

    scores: dict[str, float]
    intervals: dict[str, list[float]]
    by_type: dict[str, tuple[dict[str, float], dict[str, list[float]]]]
    table: pd.DataFrame
    tables: TableComparison | None
    overlap: Overlap | None

    @cached_property
    def errors(self) -> pd.DataFrame:
        """`kind`, `cost` and `description` of each error, the costliest first, and where to find it.

        `cost` is in points out of 100: of B-cubed for mentions, and of the row scores for cells and whole rows.
        `entity`, `column` and `mention` (a position, or -1) locate the error. `other` is the row where it belongs,
        `mentions` how many it concerns, and `piece` their number in `overlap`.
        """
        return find_mistakes(self.table, self.tables, self.overlap)

    def errors_where(self, kinds: Collection[str] = (), bins: Collection[int] = ()) -> pd.DataFrame:
        """The errors of these kinds that have a mention in these bins of the reliability diagram. None means all."""
        errors = self.errors[self.errors["kind"].isin(kinds or list(KINDS))]
        if bins and (found := self.overlap):
            errors = errors[errors["piece"].isin(found.piece[np.isin(found.bins, list(bins))])]
        return errors

    def error_kinds(self) -> pd.DataFrame:
        """`kind`, `errors`, `cost` and `meaning` for each kind of error."""
        totals = self.errors.groupby("kind")["cost"].agg(errors="size", cost="sum").reindex(list(KINDS), fill_value=0)
        return totals.assign(meaning=KINDS.values()).reset_index()

    def headline(self) -> dict[str, Plain]:
        """The scores to show first, by name."""
        return {name: words for name, words in HEADLINE.items() if name in self.scores}

    def coverage(self) -> str:
        """What the scores rest on, in words."""
        scores = {name: f"{value:,}" for name, value in self.scores.items()}
        rows = "Matched rows: {matched_rows}, of {rows} in the table and {reference_rows} in the reference."
        if self.tables and (most := self.scores["reference_rows"] / max(self.scores["rows"], 1)) < 0.8:
            rows += f" The reference is shorter, so “Rows: correct” can be {most:.3f} at most."
        mentions = "Mentions with a true id: {mentions}. True entities: {gold_entities}."
        text = " ".join([rows] * bool(self.tables) + [mentions] * bool(self.overlap)).format(**scores)
        if self.tables and (lacking := self.tables.lacking_columns):
            text += f" The reference has columns that the table lacks, and their words count: {', '.join(lacking)}."
        return text

    def summary(self) -> pd.DataFrame:
        """A row for each score: its value and interval, and its value for each type if there are several."""
        names = [name for name in LABELS if name in self.scores]
        frame = pd.DataFrame({"Score": [LABELS[name] for name in names]}, names)
        frame["Value"] = [f"{self.scores[name]:.3f}" for name in names]
        if self.intervals:
            ranges = {name: f"{low:.3f} to {high:.3f}" for name, (low, high) in self.intervals.items()}
            frame["95% interval"] = [ranges.get(name, "") for name in names]
        for kind, (scores, _) in self.by_type.items() if len(self.by_type) > 1 else ():
            frame[kind or "No type"] = [f"{scores[name]:.3f}" if name in scores else "" for name in names]
        return frame

    def to_json(self) -> dict[str, Any]:
        by_type = {kind: {**scores, "intervals": intervals} for kind, (scores, intervals) in self.by_type.items()}
        return self.scores | ({"intervals": self.intervals, "by_type": by_type} if self.overlap else {})


def evaluate(
    result: Answer,
    reference: pd.DataFrame | None = None,
    gold: pd.DataFrame | pd.Series | None = None,
    *,
    solver: str = "scipy",
) -> Evaluation:
    """Score a result against a reference table, against gold ids, or both.

    Args:
        result: A `Result` or an `Output`.
        reference: A row for each true entity. An `entity` or `id` column is not scored.
        gold: Each mention's true id in order, or a table with them in `gold_entity`. A blank means unknown.
        solver: "scipy" or "lapjv". Both reach the same optimum.
    """
    check_solver(solver)
    if reference is None and gold is None:
        raise InputError("There is nothing to score against. Give a reference table, gold ids or both.")
    tables = None if reference is None else compare_tables(result.table, reference, solver=solver)
    scores = tables.scores if tables else {}
    if gold is None:
        return Evaluation(scores, {}, {}, result.table, tables, None)
    if lacking := [name for name in ("mention", "entity") if name not in result.mentions]:
        raise InputError(
            f"{place(result.mentions, 'the mention table')} has no “{name}” column. Add it." for name in lacking
        )
    found = overlap(result.mentions, gold_ids(gold, result.mentions))
    overall = found.scores(solver)
    by_type = {}
    if "type" in found.mentions:
        codes, written = as_text(found.mentions["type"]).factorize()
        kinds = pd.array([type_name(kind) for kind in written], dtype="str").take(codes)
        for kind, count in kinds.value_counts().sort_values(ascending=False).head(MOST_TYPES).items():
            by_type[kind] = overall if count == len(kinds) else Overlap.of(found.mentions[kinds == kind]).scores(solver)
    return Evaluation(scores | overall[0], overall[1], by_type, result.table, tables, found)
