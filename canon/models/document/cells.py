"""Reading a corpus: its parsed names, the table's columns, and the cells that a seating of the names gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, Ragged, first_by
from canon.corpus.encoding import Corpus
from canon.models.base import Parts
from canon.models.document.cell_kernel import choose_cells
from canon.models.document.layouts import Plan, plan_table
from canon.models.document.offers import HIDDEN_OFFER, Offers, make_offers
from canon.models.document.seed_names import known_roles, refuse_untyped_teams, seed_names
from canon.names.parsed import Kind, Names, Role
from canon.names.parsing import Parser


class Scheme(NamedTuple):
    """How a whole corpus was read, so that each of its blocks is read alike."""

    parser: Parser
    plan: Plan
    spread: pd.Series | None = None  # by a word's hash, its `spread` in the whole corpus
    seeds: Ints | None = None  # those that the block has

    @property
    def own_plan(self) -> Plan:
        """The plan with only the block's seeds."""
        own = np.arange(len(self.plan.seed_kinds)) if self.seeds is None else self.seeds
        words = [[cells[seed] for seed in own.tolist()] for cells in self.plan.seed_words]
        return replace(self.plan, seed_kinds=self.plan.seed_kinds[own], seed_words=words)


@dataclass(frozen=True)
class Reading:
    parser: Parser
    names: Names  # the corpus's spellings, then the seeds, then any extra names
    types: NDArray[np.str_]  # (names,) the type that the input gives, or else the code of the kind that was found
    values: list[str]  # the text of each cell value
    plan: Plan
    offers: Offers
    seed_cells: Ints  # (seeds, seed columns) places in `values`, or -1

    @property
    def columns(self) -> list[str]:
        """The seed table's, then the default ones of each other kind that the corpus has."""
        return self.plan.columns

    @property
    def linked_columns(self) -> list[int]:
        """The columns that rows of `main_kind` take from rows of another kind, as players do from teams."""
        return self.plan.linked_columns

    @property
    def main_kind(self) -> Kind:
        return self.plan.main_kind

    def _chosen(self, row: Ints, name: Ints, weight: Ints, rows: int) -> Ints:
        cells = np.full((rows, len(self.columns)), -1, np.int32)
        choose_cells(self.offers, *(np.ascontiguousarray(array, np.int32) for array in (row, name, weight)), cells)
        return cells

    def cells(self, row: Ints, name: Ints, weight: Ints, rows: int) -> Ints:
        """(rows, columns) each row's commonest and fullest values, as places in `values`, or -1.

        Args:
            row: The row of each group. Seed `j` is row `j`, and its cells win.
            name: Each group's place in `names`.
            weight: Each group's number of mentions.
            rows: The number of rows.
        """
        cells = self._chosen(row, name, weight, rows)
        seeds, width = self.seed_cells.shape
        np.copyto(cells[:seeds, :width], self.seed_cells, where=self.seed_cells >= 0)
        return cells

    def parts(self, row: Ints, name: Ints, rows: int) -> Parts:
        """The values that each group shows. A lone word shows in the column in which its row has it."""
        offers, cells = self.offers, self._chosen(row, name, np.ones(len(row), np.int32), rows)
        made = Ragged(offers.starts, np.arange(len(offers.option))).take(name)
        made = made.keep(offers.strength[made.values] > 2 * HIDDEN_OFFER)
        group, option, other = made.owners, offers.option[made.values], offers.other[made.values]
        is_other = (other >= 0) & (cells[row[group], offers.column[other]] == offers.value[other])
        option = np.where(is_other, other, option)
        return Parts(group, offers.column[option], offers.value[option])


def _lone_leanings(names: Names, parser: Parser) -> Floats:
    """For each name, the log odds that its lone word is a surname; 0 if it has none."""
    lone = np.flatnonzero(names.role == Role.LONE)
    word = first_by(names.tokens.owners[lone], names.size, lone)
    words, place = np.unique(names.tokens.values[word[word >= 0]], return_inverse=True)
    leaning = np.zeros(names.size)
    leaning[word >= 0] = parser.leaning([names.words[i] for i in words.tolist()])[place]
    return leaning


def read_corpus(corpus: Corpus, extra: Sequence[str] = ()) -> Reading:
    """Parse the corpus's names and plan its table. `extra` holds more people's names, such as those in its texts."""
    kinds = corpus.kinds
    plan = corpus.whole.scheme.plan if corpus.whole else plan_table(corpus, kinds)
    # Whoever gives columns for things says that the names are of such things. Any list may have a stray firm.
    if corpus.seeds.given and plan.main_kind != Kind.PER and (plan.seed_kinds == plan.main_kind).all():
        kinds = np.where(kinds < 0, np.int8(plan.main_kind), kinds)
    counts = np.bincount(corpus.spelling)
    if corpus.whole:
        scheme = corpus.whole.scheme
        names = scheme.parser.parse(corpus.spellings, kinds)
    else:
        fitted, names = corpus.parse(kinds, known_roles(plan))
        refuse_untyped_teams(corpus, plan, names)
        scheme = Scheme(fitted, plan)
    parser = scheme.parser
    if corpus.seeds.rows:
        names = names.followed_by(seed_names(corpus, scheme.own_plan, parser))
    if extra:
        names = names.followed_by(parser.parse(extra, np.full(len(extra), Kind.PER)))
    for kind in np.flatnonzero(np.bincount(names.kind)).tolist():
        plan.add_kind(Kind(kind))

    # A seed's spelling of a value is the one that is shown.
    seeds = len(corpus.seeds.rows)
    uses = np.concatenate([counts, np.full(seeds, counts.sum()), np.zeros(len(extra))])
    offers, values = make_offers(names, uses, _lone_leanings(names, parser), plan)
    typed = np.array(corpus.seeds.rows, object).reshape(seeds, len(corpus.seeds.columns))
    seed_cells = np.where(typed != "", len(values) + np.arange(typed.size).reshape(typed.shape), -1).astype(np.int32)
    return Reading(parser, names, _types(corpus, names), [*values, *typed.ravel()], plan, offers, seed_cells)


def _types(corpus: Corpus, names: Names) -> NDArray[np.str_]:
    labels = np.array([*corpus.types, *("" if kind == Kind.OTHER else kind.name for kind in Kind)], np.str_)
    label = len(corpus.types) + names.kind.astype(np.int32)
    typed = np.flatnonzero(labels[corpus.spelling_type] != "")
    label[typed] = corpus.spelling_type[typed]
    return labels[label]
