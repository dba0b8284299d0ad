"""Looking through a result: searching and sorting its rows, and gathering what is known about one."""

import threading
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints
from canon.corpus.frames import as_arrow, as_text
from canon.errors import InputError
from canon.io.exports.kinds import KIND_TYPES, OTHERS, columns_by_kind, kind_rows
from canon.results.decisions import on_one_line
from canon.results.result import Result
from canon.workspace.data import Data
from canon.workspace.queries.appearances import Appearances
from canon.workspace.queries.network import Network, network_of
from canon.workspace.queries.passages import Passage, passages
from canon.workspace.queries.profiles import Profile, profile_of
from canon.workspace.queries.reader import marks_of, meanings_of
from canon.workspace.queries.search import TextSearch

SURE = " sure"
"""Sort by this for the mean probability of a row's mentions. No column's name begins with a space."""
OWN_ROW = "Someone else"
LEAST_DUPLICATE_PROBABILITY = 0.05
MOST_NAMESAKES = 10


@dataclass(frozen=True)
class Page:
    """Some rows of the table. `likeliest` holds each cell's best value and its probability, filled or not."""

    rows: pd.DataFrame
    likeliest: dict[str, list[tuple[str, float]]]
    sure: Sequence[float]
    is_seed: Sequence[bool]


class Explorer:
    """Indexes over one result, each built when it is first needed."""

    _latest: list["Explorer"] = []  # noqa: RUF012
    _lock = threading.Lock()

    def __init__(self, result: Result) -> None:
        self.result = result
        self.id = uuid.uuid4().hex
        self.table = result.table.reset_index(drop=True)

    @classmethod
    def of(cls, result: Result) -> "Explorer":
        """The explorer of this result, shared between clicks and tabs."""
        with cls._lock:
            found = next((explorer for explorer in cls._latest if explorer.result is result), None) or cls(result)
            cls._latest[:] = [found, *(explorer for explorer in cls._latest if explorer is not found)][:3]
        return found

    @property
    def filters(self) -> list[str]:
        """What `find` takes as `only`. The kinds are offered if the table has several, and seeds if it has any."""
        seeds = ["seeds"] if len(self.result.seeds) else []
        return ["all", *(self.kinds if len(self.kinds) > 1 else ()), *seeds, "possible duplicates"]

    @cached_property
    def kinds(self) -> dict[str, Flags]:
        """The rows of each kind that the table has, such as "people"; the most mentioned kind first."""
        return kind_rows(self.table)

    @cached_property
    def columns_of(self) -> dict[str, list[str]]:
        """Each kind's own columns."""
        return columns_by_kind(self.table, self.kinds)

    def kind(self, entity: str | None) -> str | None:
        is_it = (self.table["entity"] == entity).to_numpy()
        return next((kind for kind, rows in self.kinds.items() if (rows & is_it).any()), None)

    def find(self, text: str = "", *, only: str = "all", by: str = "mention_count", descending: bool = True) -> Ints:
        """The positions of the rows that hold every word of `text` in their cells or in one spelling, in order."""
        wanted = np.ones(len(self.table), np.bool_)
        if text.strip():
            wanted = self._row_texts.matching(text) | (self.table["entity"] == text.strip()).to_numpy()
            rows = self.result.table_row[self._spellings.matching(text)]
            wanted[rows[rows >= 0]] = True
        if only == "seeds":
            wanted &= self.table["entity"].isin(self.result.seeds["entity"]).to_numpy()
        elif only == "possible duplicates":
            wanted &= self.table["entity"].isin(self._duplicates[["entity", "other"]].stack()).to_numpy()
        elif only in (*KIND_TYPES, OTHERS):
            wanted &= self.kinds.get(only, False)
        elif only != "all":
            raise InputError(f"There are no rows called “{only}”. Choose one of: {', '.join(self.filters)}.")
        found = np.flatnonzero(wanted)
        if by == SURE:
            keys = pa.array(self._sure[found], from_pandas=True)
        elif by == "mention_count":
            keys = pa.array(self.table[by].to_numpy()[found])
        else:
            words = pc.utf8_lower(as_arrow(self.table[by]).take(found))
            keys = pc.if_else(pc.equal(words, ""), None, words)  # Blank cells go last in either order.
        return found[pc.array_sort_indices(keys, "descending" if descending else "ascending").to_numpy()]

    def page(self, positions: Ints) -> Page:
        rows, cells = self.table.iloc[positions].reset_index(drop=True), self.result.cells
        theirs = cells.loc[cells["entity"].isin(rows["entity"]), ["entity", "column", "value", "probability"]]
        best = {(e, c): (value, p) for e, c, value, p in theirs.iloc[::-1].to_numpy().tolist()}
        entities = rows["entity"].tolist()
        likeliest = {c: [best.get((entity, c), ("", 0.0)) for entity in entities] for c in self.result.columns}
        is_seed = rows["entity"].isin(self.result.seeds["entity"]).tolist()
        return Page(rows, likeliest, self._sure[positions].tolist(), is_seed)

    def row(self, entity: str) -> pd.Series | None:
        rows = self.table[self.table["entity"] == entity]
        return None if rows.empty else rows.iloc[0]

    def name(self, entity: str) -> str:
        row = self.row(entity)
        return OWN_ROW if row is None else row["display_name"] or entity

    def mentions(self, entity: str, *, doubtful_first: bool = False) -> Ints:
        """The positions of a row's mentions."""
        held = np.flatnonzero(self.result.mentions["entity"] == entity)
        return held[np.argsort(self._probability[held], kind="stable")] if doubtful_first else held

    def spellings(self, entity: str) -> pd.DataFrame:
        """`spelling`, `mentions` and their mean probability, `sure`; the commonest first."""
        held = self.result.mentions[["mention", "probability"]].iloc[self.mentions(entity)]
        found = held.groupby(on_one_line(held["mention"]), sort=False)["probability"].agg(mentions="size", sure="mean")
        return found.rename_axis("spelling").sort_values("mentions", ascending=False, kind="stable").reset_index()

    def cell(self, entity: str, column: str, most: int = 6) -> pd.DataFrame:
        """`label` and `probability` of the cell's likeliest values, then of all the others and of none."""
        values = self.result.cell(entity, column).rename(columns={"value": "label"})
        rest = [
            ("(other values)", values["probability"].iloc[most:].sum()),
            ("(empty)", 1 - values["probability"].sum()),
        ]
        rows = [(*row, True) for row in values.head(most).itertuples(index=False)]
        rows += [(*row, False) for row in rest if row[1] >= 0.005]
        return pd.DataFrame(rows, columns=["label", "probability", "is_value"])

    def variants(self, entity: str, column: str) -> pd.DataFrame:
        variants = self.result.variants
        return variants.loc[(variants["entity"] == entity) & (variants["column"] == column), ["value", "mention_count"]]

    def near_duplicates(self, entity: str) -> pd.DataFrame:
        """`entity`, `name`, `mentions` and `probability` of the rows that may be this one."""
        return self._named(_partners(self._duplicates, entity))

    def merge_candidates(self, entity: str) -> list[str]:
        """The row's `near_duplicates`, then the largest other rows that hold the last word of its name."""
        namesakes = self.find("".join(self.name(entity).split()[-1:]))[:MOST_NAMESAKES]
        found = [*self.near_duplicates(entity)["entity"], *self.table["entity"].iloc[namesakes]]
        return [other for other in dict.fromkeys(found) if other != entity]

    def links(self, entity: str) -> pd.DataFrame:
        """The rows that this one is linked to, or that are linked to it, as in `near_duplicates`."""
        return self._named(_partners(self.result.links, entity))

    def alternatives(self, mention: int) -> pd.DataFrame:
        """The rows that a mention may belong to, as in `near_duplicates`."""
        return self._named(self.result.alternatives(mention)[["entity", "probability"]])

    def passages(self, mentions: Sequence[int] | Ints, data: Data, width: int = 70) -> list[Passage]:
        return passages(self.result.mentions, mentions, data, width)

    def position(self, entity: str) -> int:
        """Where a row stands in the table."""
        if not len(found := np.flatnonzero(self.table["entity"] == entity)):
            raise InputError(f"The table has no row “{entity}”. It may have been merged into another.")
        return int(found[0])

    def profile(self, entity: str) -> Profile:
        """A row's names, roles, affiliations, companions, documents and mentions over time."""
        self.position(entity)
        return profile_of(self, entity)

    def marks(self, doc_id: str, text: str) -> pd.DataFrame:
        """A document's names and descriptions in order, without overlaps: `start`, `end`, `entity` and `name`.

        `mention` is a position in the result's mentions and `description` a line of its descriptions, or else -1.
        """
        return marks_of(self, doc_id, text)

    def meanings(self, description: int) -> pd.DataFrame:
        """The rows that a description may stand for, as in `near_duplicates`. The entity "" is nobody named."""
        return self._named(meanings_of(self, description))

    def network(
        self, kinds: Collection[str] | None = None, least: int = 1, around: str | None = None, most: int | None = None
    ) -> Network:
        """The rows of these types that appear together in `least` documents or more, with the `most` strongest links.

        With `around`, only that row and those that it appears with.
        """
        return network_of(self, kinds, least, around, most)

    def meetings(self, entity: str, other: str) -> pd.DataFrame:
        """`doc_id`, `start`, `end`, `mention`: for each document, where two rows appear closest together."""
        layout = self.appearances.layout
        first, last = self.appearances.meetings(self.position(entity), self.position(other))
        end = layout.start[last] + as_text(self.result.inputs["mention"].iloc[last]).str.len().to_numpy()
        doc_id = layout.doc_ids.take(layout.document[first])
        return pd.DataFrame({"doc_id": doc_id, "start": layout.start[first], "end": end, "mention": first})

    @cached_property
    def appearances(self) -> Appearances:
        return Appearances(self.result)

    def _named(self, frame: pd.DataFrame) -> pd.DataFrame:
        rows = self.table[self.table["entity"].isin(frame["entity"])].set_index("entity").reindex(frame["entity"])
        names = rows["display_name"].where(rows["display_name"] != "", rows.index).fillna(OWN_ROW)
        counts = rows["mention_count"].fillna(0).astype(int)
        return frame.assign(name=names.to_numpy(), mentions=counts.to_numpy()).reset_index(drop=True)

    @cached_property
    def _duplicates(self) -> pd.DataFrame:
        pairs = self.result.near_duplicates
        return pairs[pairs["probability"] >= LEAST_DUPLICATE_PROBABILITY]

    @cached_property
    def _probability(self) -> np.ndarray:
        return np.nan_to_num(self.result.mentions["probability"].to_numpy(np.float64))

    @cached_property
    def _sure(self) -> np.ndarray:
        rows, size = self.result.table_row + 1, len(self.table) + 1
        counts = np.bincount(rows, minlength=size)
        return (np.bincount(rows, self._probability, size) / np.where(counts, counts, np.nan))[1:]

    @cached_property
    def _row_texts(self) -> TextSearch:
        columns = [as_arrow(self.table[column]) for column in ("display_name", *self.result.columns)]
        return TextSearch(pc.binary_join_element_wise(*columns, pa.scalar(" ", pa.large_string())))

    @cached_property
    def _spellings(self) -> TextSearch:
        return TextSearch(as_arrow(self.result.mentions["mention"]))


def _partners(pairs: pd.DataFrame, entity: str) -> pd.DataFrame:
    chosen = pairs[(pairs["entity"] == entity) | (pairs["other"] == entity)]
    partners = as_text(chosen["other"].where(chosen["entity"] == entity, chosen["entity"]))
    found = pd.DataFrame({"entity": partners, "probability": chosen["probability"]})
    return found.sort_values("probability", ascending=False, kind="stable").drop_duplicates("entity")
