"""The earlier mentions that stand for the whole table while new ones are placed."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, Ragged, lookup, pair_keys
from canon.corpus.frames import as_text
from canon.io.columns import other_columns
from canon.models.constraints import Constraint, Different, Same
from canon.results.result import Result
from canon.results.state import places_in
from canon.review.growth.rivals import find_rivals
from canon.review.records import evidence_columns

PASSAGE_MENTIONS = 400
"""A long document is taken in pieces of this many mentions."""
LEAST_SAMPLED = 5_000
"""As many mentions as are added, or this many, are sampled by document, so that the famous stay famous."""
DOCUMENTS_PER_ROW, RECORDS_PER_ROW = 3, 20
"""Any of a row's distinct records may hold the value that a new one shares, so more of those are read."""
SPELLINGS_PER_ROW = 8
MENTIONS_PER_GROUP = 3
SEEDS_KEPT = 100
"""This many seeds teach the columns. The others take part only if a new name may mean them."""


@dataclass(frozen=True)
class Excerpt:
    """
    Attributes:
        positions: The chosen mentions of the earlier result, in order.
        row: For each, its row in the earlier state.
        rivals: For each new name, the rows that it may mean.
        seeds: The seeds that take part.
        twin: For each new mention, an earlier one that nothing tells it from, or -1.
    """

    positions: Ints
    row: Ints
    rivals: Ragged
    seeds: pd.DataFrame
    twin: Ints

    def constraints(self) -> list[Constraint]:
        """What keeps each row whole and apart from its rivals, with the excerpt's mentions counted from 0."""
        members = Ragged.from_pairs(self.row, np.arange(len(self.row)), int(self.row.max(initial=-1)) + 1)
        held = {row: tuple(members.at(row).tolist()) for row in np.flatnonzero(members.lengths).tolist()}
        contests = {tuple(self.rivals.at(name).tolist()) for name in np.flatnonzero(self.rivals.lengths > 1).tolist()}
        pairs = {pair for rows in contests for pair in combinations(sorted(rows), 2)}
        apart = [Different(held[a][0], held[b][0]) for a, b in sorted(pairs) if a in held and b in held]
        new = np.flatnonzero(self.twin >= 0)
        twins = zip(
            np.searchsorted(self.positions, self.twin[new]).tolist(), (len(self.row) + new).tolist(), strict=True
        )
        return [*map(Same, [*held.values(), *twins]), *apart]


def text_of(mentions: pd.DataFrame, column: str) -> pd.Series:
    return as_text(mentions[column]) if column in mentions else pd.Series("", mentions.index, "str")


def _document_numbers(earlier: pd.DataFrame, new: pd.DataFrame) -> tuple[Ints, Ints]:
    codes, ids = pd.concat([text_of(earlier, "doc_id"), text_of(new, "doc_id")]).factorize()
    ids = pd.Series(ids).str.strip()
    numbers = np.where((ids == "").to_numpy()[codes], len(ids) + np.arange(len(codes)), ids.factorize()[0][codes])
    return numbers[: len(earlier)], numbers[len(earlier) :]


def _twins(earlier: pd.DataFrame, placed: Ints, new: pd.DataFrame) -> Ints:
    """A name with no document or context goes where the same record went before, as it would in one run."""
    columns = ["type", "mention", *other_columns(earlier)]

    def bare(frame: pd.DataFrame) -> Flags:
        return np.all([(text_of(frame, name) == "").to_numpy() for name in ("doc_id", "left", "right")], axis=0)

    def keys(frame: pd.DataFrame) -> pd.Series:
        return text_of(frame, columns[0]).str.cat([text_of(frame, name) for name in columns[1:]], sep="\n")

    if not (asking := bare(new)).any():
        return np.full(len(new), -1)
    placed = placed[bare(earlier)[placed]]
    known = keys(earlier).iloc[placed].set_axis(placed).drop_duplicates()
    return np.where(asking, lookup(known.index.to_numpy(), places_in(known, keys(new))), -1)


def _rank_within(owner: Ints) -> Ints:
    """How many earlier places have the same owner."""
    return pd.Series(owner).groupby(owner, sort=False).cumcount().to_numpy()


def _firsts(left: Ints, right: Ints) -> Ints:
    return np.flatnonzero(~pd.Series(pair_keys(left, right)).duplicated().to_numpy())


def _chosen(row: Ints, document: Ints, spelling: Ints, rate: float, per_row: int) -> Flags:
    """Which of the rivals' mentions to take: those of a sample of documents, and enough to show each row in full.

    Documents that name many rivals are preferred. A long one is taken a passage at a time.
    """
    document = pd.factorize(pair_keys(document, _rank_within(document) // PASSAGE_MENTIONS))[0]
    luck = np.random.default_rng(0).random(document.max() + 1)
    company = np.bincount(document[_firsts(document, row)])
    order = np.argsort((np.where(luck < rate, -np.inf, -company) + luck)[document], kind="stable")
    visits, names = order[_firsts(row[order], document[order])], order[_firsts(row[order], spelling[order])]
    visits = visits[_rank_within(row[visits]) < per_row]
    names = names[np.argsort(-np.bincount(spelling)[spelling[names]], kind="stable")]
    names = names[_rank_within(row[names]) < SPELLINGS_PER_ROW]
    return np.isin(document, document[np.append(visits, names)]) | (luck < rate)[document]


def take_excerpt(result: Result, new: pd.DataFrame) -> Excerpt:
    mentions, ids = result.mentions, result.table["entity"]
    row = result.table_row
    placed = np.flatnonzero(row >= 0)
    document, new_document = _document_numbers(mentions, new)
    spelling = text_of(mentions, "mention").factorize()[0]

    rivals = find_rivals(result, new)
    twin = _twins(result.inputs, placed, new)
    seed_rows = places_in(ids, result.seeds["entity"])
    wanted = np.zeros(len(ids), np.bool_)
    wanted[result.frames.rank[rivals.values]] = wanted[seed_rows[:SEEDS_KEPT]] = True
    continued = placed[np.isin(document[placed], new_document)][::-1]
    continued = continued[_rank_within(document[continued]) < PASSAGE_MENTIONS]
    wanted[row[continued]] = wanted[row[placed[:1]]] = True
    links = result.links.drop_duplicates("entity")
    wanted[places_in(ids, links["other"])[wanted[places_in(ids, links["entity"])]]] = True

    budget = max(LEAST_SAMPLED, len(new))
    if len(placed) > budget:
        own = placed[wanted[row[placed]]]
        piece, per_row = (result.group, RECORDS_PER_ROW) if evidence_columns(result) else (document, DOCUMENTS_PER_ROW)
        own = own[_chosen(row[own], piece[own], spelling[own], budget / len(own), per_row)]
        placed = np.union1d(
            own[_rank_within(result.group[own]) < MENTIONS_PER_GROUP], np.append(continued, twin[twin >= 0])
        )
    unmentioned = result.table["mention_count"].to_numpy() == 0
    seeds = result.seeds[(wanted | unmentioned)[seed_rows]]
    return Excerpt(placed, result.state.row[placed], rivals, seeds, twin)
