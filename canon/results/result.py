"""What a run found, as the decisions in force leave it. A result needs no model to be explored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from canon.arrays import Ints, lookup
from canon.errors import InputError
from canon.results.described import Described
from canon.results.frames import Frames
from canon.results.rules import Decision
from canon.results.state import TableState
from canon.roles.findings import Findings


@dataclass(frozen=True, eq=False)
class Baseline:
    """A run's own table. A result is always built anew from this and a list of decisions.

    Attributes:
        state: What the run found.
        bound: The decisions that bound the run.
        unbound: The table before those decisions, from which one is taken back. None if it is not known.
    """

    state: TableState
    bound: tuple[Decision, ...] = ()
    unbound: TableState | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A table of entities and the posterior behind it. `entity` is a text id in every frame.

    Each frame is built from `state` when it is first read.

    Attributes:
        state: The table as arrays, with the decisions carried out.
        baseline: The table as the run left it.
        inputs: The mentions as they were given.
        trace: `chain`, `sweep`, `log_probability`, `rows`.
        info: What run.json holds: `settings`, `versions`, `threshold`, `sweeps`, `finished`, `seconds`,
            `seconds_per_sweep`, `resumed_from_sweep`, `chain_agreement`, `next_entity`.
        decisions: The decisions in force, oldest first.
        model_arrays: The fitted model, which only `canon.models` can read. It is empty if the model saves nothing.
        findings: What the pass over the documents found, by mention. It is empty if the run had no documents.
        listed: The user's list that `canon run --list` was given, as `io.as_list` gives it.
    """

    state: TableState
    baseline: Baseline
    inputs: pd.DataFrame
    trace: pd.DataFrame
    info: Mapping[str, Any]
    decisions: tuple[Decision, ...] = ()
    model_arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    findings: Findings = field(default_factory=dict)
    listed: pd.DataFrame | None = None

    def __repr__(self) -> str:
        return f"<Result: {len(self.table):,} rows, {len(self.inputs):,} mentions, {len(self.decisions):,} decisions>"

    @cached_property
    def frames(self) -> Frames:
        return Frames(self.described.with_role_cells(self.info.get("role_columns", ())))

    @cached_property
    def described(self) -> Described:
        return Described(self.state, self.findings, self.decisions)

    @cached_property
    def table(self) -> pd.DataFrame:
        """`entity`, the `columns`, `display_name`, `mention_count`, `type`; the most mentioned first.

        A blank cell is "". If one of the columns is called `type`, the row's kind is under `entity_type`.
        """
        return self.frames.table(self.info["threshold"])

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """Every input row in order, plus `entity` and `probability`. A mention with no row has "" and NaN."""
        return self.frames.mentions(self.inputs)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """`entity`, `column`, `value`, `probability`: each cell's distribution, the likeliest value first.

        What is missing from 1 is the chance that the cell is empty.
        """
        return self.frames.cells()

    @cached_property
    def variants(self) -> pd.DataFrame:
        """`entity`, `column`, `value`, `mention_count`: the words that a row's mentions show in a column."""
        return self.frames.variants()

    @cached_property
    def options(self) -> pd.DataFrame:
        """`group`, `entity`, `probability` and the evidence under each of `terms`; each group's own row first.

        The entity "" stands for a row of its own. Evidence is in natural-log odds against that, and the terms add
        up. It is NaN for a row that a decision chose and the model did not weigh.
        """
        return self.frames.options()

    @cached_property
    def near_duplicates(self) -> pd.DataFrame:
        """`entity`, `other`, `probability`: rows that may be one entity, the likeliest first."""
        pairs = self.state.near_duplicates.sort_values("probability", ascending=False, kind="stable")
        return self.frames.pairs(pairs)

    @cached_property
    def links(self) -> pd.DataFrame:
        """`entity`, `other`, `probability`: each row's distribution over the rows that fill its linked columns."""
        return self.frames.pairs(self.state.links)

    @cached_property
    def descriptions(self) -> pd.DataFrame:
        """`doc_id`, `start`, `end`, `text`, `entity`, `probability`, `role`: phrases such as "the senator".

        The entity is "" unless a row has a probability of 0.5, and the probability is then that of nobody named.
        """
        return self.described.descriptions()

    @cached_property
    def affiliations(self) -> pd.DataFrame:
        """`entity`, `other`, `probability`, `doc_id`, `start`, `end`: a person, an organisation and the words.

        A pair has a line for each document that may tie them.
        """
        return self.described.affiliations()

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """`entity`, `agreement`: from 0 to 1, how far the chains agree on the row's mentions."""
        return self.frames.agreement()

    @cached_property
    def seeds(self) -> pd.DataFrame:
        """`entity`, then the seed table's columns: the seed rows as given, with the entities that they became."""
        return self.frames.seeds()

    @cached_property
    def table_row(self) -> Ints:
        """For each mention, the position of its row in `table`, or -1."""
        return lookup(self.frames.rank, self.state.row)

    @property
    def row_kinds(self) -> pd.Series:
        """The kind of each row of `table`, such as PER, or "" if it is not known."""
        return self.table.iloc[:, -1]

    @property
    def group(self) -> Ints:
        """For each mention, its group: the mentions that the model moves together. -1 if it has no row."""
        return self.state.group

    @property
    def columns(self) -> list[str]:
        """The columns of the table that hold cells."""
        return list(self.state.columns)

    @property
    def terms(self) -> list[str]:
        """The columns of `options` that hold evidence."""
        return self.frames.terms

    @property
    def chosen_names(self) -> dict[str, str]:
        """By entity, the names that come from a decision, which no mention need show."""
        return {self.state.ids[row]: name for row, name in self.state.chosen_names.items()}

    def cell(self, entity: str, column: str) -> pd.DataFrame:
        """`value` and `probability` for one cell."""
        if column not in self.columns or not (self.table["entity"] == entity).any():
            raise InputError(f"The table has no cell for “{entity}” in a column “{column}”.")
        chosen = (self.cells["entity"] == entity) & (self.cells["column"] == column)
        return self.cells.loc[chosen, ["value", "probability"]].reset_index(drop=True)

    def alternatives(self, mention: int) -> pd.DataFrame:
        """The rows that the mention at this position may belong to, with the evidence for each."""
        first, last = self.state.options["group"].searchsorted([self.group[mention], self.group[mention] + 1])
        return self.frames.options(slice(first, last)).drop(columns="group")

    def with_threshold(self, threshold: float) -> "Result":
        """The same result, with each cell filled if its likeliest value has at least this probability."""
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {threshold}. Give one from 0 to 1.")
        return replace(self, info={**self.info, "threshold": threshold})
