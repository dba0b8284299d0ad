"""The document model, bound to a table whose other columns are evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, Ragged, best_by, first_by
from canon.corpus.encoding import Corpus
from canon.corpus.seeds import RESERVED_COLUMNS
from canon.io.headers import unused_name
from canon.models.base import Parts, Sample, State
from canon.models.constraints import Bundles
from canon.models.document.cells import Reading
from canon.models.document.chain import LinkModel
from canon.models.document.conflicts import conflict_cells
from canon.models.document.graph import Graph
from canon.models.document.network import default_weights
from canon.models.document.sampler import Cells
from canon.models.document.sheets.choice import Choice
from canon.models.document.sheets.fields import NAME_FIELDS, Field
from canon.models.document.sheets.fitted import FittedSheet
from canon.models.document.sheets.grouping import group_records
from canon.models.document.sheets.learning import learn, terms_under
from canon.models.document.sheets.levels import Level
from canon.models.document.sheets.placeholders import is_nameless
from canon.models.document.sheets.records import Records
from canon.models.document.sheets.search import find_links
from canon.models.document.sheets.teaching import taught_offsets
from canon.models.document.sheets.true_values import draw_true_values, log_support
from canon.models.document.sheets.weights import CLASH, LINK_TERMS, taught_terms, with_calibration
from canon.names.parsed import Role

LEAST_SHARE = 1e-5
"""Links that hold less of a record's probability are dropped, except for its best."""


def _likely(links: Ragged, log_odds: Floats) -> Ints:
    owners, odds = links.owners, np.exp(log_odds, dtype=np.float64)
    kept = odds > LEAST_SHARE * (1 + np.bincount(owners, odds))[owners]
    best = best_by(owners, log_odds, links.size)
    kept[best[best >= 0]] = True
    return np.flatnonzero(kept)


def _graph(left: Ints, right: Ints, terms: Floats, bundle: Ints) -> Graph:
    """The records of a bundle stand together, and its first takes over the links that the others have out of it."""
    bundled = np.flatnonzero(bundle >= 0)
    head = np.arange(len(bundle), dtype=np.int32)
    head[bundled] = first_by(bundle[bundled], len(bundled), bundled)[bundle[bundled]]
    log_odds, link = terms.sum(axis=1), np.arange(len(left), dtype=np.int32)
    group = np.where(right < head[left], head[left], left)
    if len(bundled):
        link = np.lexsort([-log_odds, right, group]).astype(np.int32)
        link = link[np.append(True, (np.diff(group[link]) != 0) | (np.diff(right[link]) != 0))[: len(link)]]
    return Graph(group[link], right[link], log_odds[link], link, terms, LINK_TERMS.index("popularity"))


def _number_cells(records: Records) -> Cells:
    """Keeps a Jr. and a Sr. apart when both match one plain name. Other parts of a name have learned error rates."""
    role = records.names.role
    role = np.where(np.isin(role, [Role.SUFFIX, Role.NUMBER]), role, np.int8(Role.ASIDE))
    cells = conflict_cells(records.names._replace(role=role), records.name)
    cells.values["log_miss"] = 2 * CLASH  # enough to outweigh a shared home
    return cells


class SheetModel(LinkModel):
    def __init__(
        self, corpus: Corpus, reading: Reading, names: list[Field], choice: Choice, bundles: Bundles, namesakes: float
    ) -> None:
        """`names` are the name fields of `reading.names`."""
        used, seeds = choice.used, len(corpus.spellings) + np.arange(len(corpus.seeds.rows))
        nameless = np.append(is_nameless(corpus.spellings), np.zeros(len(seeds), np.bool_))
        groups, fields = group_records(corpus.spelling, seeds, names, used, bundles, nameless)
        typed = np.array([bool(own) for own in corpus.types])[corpus.spelling_type]
        records = Records.of(reading.names, groups.spelling, groups.mentions, fields, typed)
        links, is_named = find_links(records), ~nameless[groups.spelling]
        links = links.keep(is_named[links.owners] & is_named[links.values])
        pairs = records.compare(links.owners, links.values)
        learned = learn(records, links, pairs)

        taught = taught_offsets(pairs, learned.log_odds, groups.bundle, bundles) if bundles.size else None
        pairs = pairs.take(_likely(links, learned.log_odds))
        terms = np.hstack([terms_under(records, learned.weights, batch, learned.row) for batch in pairs.batches()])
        terms[LINK_TERMS.index("name")] += learned.discount[pairs.left]
        weights = learned.weights
        if taught is not None:
            weights = weights._replace(taught=taught)
            terms += taught_terms(taught, pairs)
        terms = with_calibration(records, pairs, terms, learned.likeliest).T
        terms[:, LINK_TERMS.index("popularity")] -= np.log(namesakes)
        graph = _graph(pairs.left, pairs.right, terms, groups.bundle)
        super().__init__(reading, groups, graph, _number_cells(records), bundles)

        headings = [column.heading for column in used]
        self.terms: Sequence[str] = (*_with_headings(LINK_TERMS, headings, reserved=("calibration",)), "calibration")
        self.columns = _with_headings(tuple(reading.columns), headings, reserved=(*RESERVED_COLUMNS, "type"))
        self.info = {"columns": choice.report(weights)}
        firsts = len(reading.values) + np.cumsum([0, *(len(column.keys) for column in used)])
        self.values = [*reading.values, *(text for column in used for text in column.shown.to_pylist())]
        value = np.column_stack([field.value[self.shown] for field in fields[NAME_FIELDS:]])
        self._value = np.where(value >= 0, value + firsts[:-1], -1).astype(np.int32)
        self._support = log_support(learned.weights.overall[NAME_FIELDS:, Level.SAME])
        self._sheet = FittedSheet(
            reading.names,
            groups.spelling,
            groups.mentions,
            [replace(column, value=field.value) for column, field in zip(used, fields[NAME_FIELDS:], strict=True)],
            weights,
        )

    def sample(self, state: State) -> Sample:
        table = super().sample(state)
        members = Ragged.from_pairs(table.row, np.arange(len(table.row)), len(table.cells))
        seed = int(state["totals"]["random"][0]) % 2**31
        drawn = draw_true_values(members, self._value, self._mentions, self._support, len(self.values), seed)
        return replace(table, cells=np.hstack([table.cells, drawn]))

    def parts(self, table: Sample) -> Parts:
        group, column = np.nonzero(self._value >= 0)
        own = Parts(group, len(self.reading.columns) + column, self._value[group, column])
        both = Parts(
            *(np.concatenate(halves, dtype=np.int32) for halves in zip(super().parts(table), own, strict=True))
        )
        order = np.argsort(both.group, kind="stable")
        return Parts(*(part[order] for part in both))

    def fitted(self, table: Sample) -> Mapping[str, NDArray[Any]]:
        return {**self.reading.parser.to_arrays(), **default_weights().to_arrays(), **self._sheet.to_arrays()}


def _with_headings(own: tuple[str, ...], headings: list[str], reserved: tuple[str, ...]) -> tuple[str, ...]:
    """Canon's own labels and then the user's headings, of which one that is taken gains "input_"."""
    for heading in headings:
        own += (unused_name(heading, (*own, *reserved), "input_"),)
    return own
