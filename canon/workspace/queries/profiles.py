"""What the documents say of one row."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from canon.io.annotations.spans import PAGE_BREAK
from canon.results.state import LIKELY
from canon.workspace.data import Data
from canon.workspace.queries.passages import Passage, words_after, words_before

if TYPE_CHECKING:
    from canon.workspace.explore import Explorer

QUOTE_WIDTH = 70
MOST_MONTHS = 120
"""A longer time is counted by year."""
MOST_DAYS = 62


@dataclass(frozen=True)
class Profile:
    """Each frame has the best supported line first. `doc_id`, `start` and `end` place a line's best quote.

    Attributes:
        names: As `Explorer.spellings`.
        roles: `role`, `uses`, `probability`, `doc_id`, `start`, `end`.
        affiliations: `entity`, `name`, `uses` (documents), `probability`, `doc_id`, `start`, `end`. For an
            organisation, these are its people.
        companions: `entity`, `name`, `documents`: the rows that it appears with.
        documents: `doc_id`, `mentions`.
        timeline: `date`, `mentions`, by day, month or year. It is empty if the documents have no dates.
        descriptions: How many descriptions stand for the row. They are not among its mentions.
    """

    names: pd.DataFrame
    roles: pd.DataFrame
    affiliations: pd.DataFrame
    companions: pd.DataFrame
    documents: pd.DataFrame
    timeline: pd.DataFrame
    descriptions: int


def profile_of(explorer: "Explorer", entity: str) -> Profile:
    result, table, appearances = explorer.result, explorer.table, explorer.appearances
    described, row, position = result.described, result.state.ids.get_loc(entity), explorer.position(entity)
    roles = described.roles_of(row)
    roles = roles.join(described.phrases[["doc_id", "start", "end"]].iloc[roles.index])
    ties = described.affiliations(row)
    ties = ties[ties["probability"] >= LIKELY]
    ties = _best_quotes(ties.assign(entity=ties["other"].where(ties["entity"] == entity, ties["entity"])), "entity")
    names = table[table["entity"].isin(ties["entity"])].set_index("entity")["display_name"]
    ties.insert(1, "name", names.reindex(ties["entity"]).array)
    strength = appearances.companions(position)
    others = table.iloc[strength.index]
    companions = {"entity": others["entity"].array, "name": others["display_name"].array, "documents": strength.array}
    held, layout = np.flatnonzero(appearances.row == position), appearances.layout
    counts = pd.Series(layout.document[held]).value_counts()
    documents = pd.DataFrame({"doc_id": layout.doc_ids.take(counts.index), "mentions": counts.array})
    return Profile(
        names=explorer.spellings(entity),
        roles=_best_quotes(roles, "role"),
        affiliations=ties,
        companions=pd.DataFrame(companions),
        documents=documents[documents["doc_id"] != ""],
        timeline=_timeline(layout.dates(held).dropna()),
        descriptions=int((described.answers["row"] == row).sum()),
    )


def _best_quotes(lines: pd.DataFrame, key: str) -> pd.DataFrame:
    lines = lines.assign(uses=lines.groupby(key)["probability"].transform("size"))
    best = lines.sort_values(["uses", "probability"], ascending=False, kind="stable").drop_duplicates(key)
    return best[[key, "uses", "probability", "doc_id", "start", "end"]].reset_index(drop=True)


def _timeline(dates: pd.Series) -> pd.DataFrame:
    days = (dates.max() - dates.min()).days if len(dates) else 0
    period = "D" if days <= MOST_DAYS else "M" if days <= 30 * MOST_MONTHS else "Y"
    counts = dates.dt.to_period(period).value_counts()
    if len(counts):
        counts = counts.reindex(pd.period_range(counts.index.min(), counts.index.max()), fill_value=0)
    return pd.DataFrame({"date": counts.index.astype("str"), "mentions": counts.array})


def quotes(spans: pd.DataFrame, data: Data) -> list[Passage]:
    """The words at each `doc_id`, `start` and `end`, with those around them. A passage's position is its line."""
    texts, found = data.texts(spans["doc_id"]), []
    for line, (doc_id, start, end) in enumerate(spans[["doc_id", "start", "end"]].to_numpy().tolist()):
        text = texts.get(doc_id, "").replace(PAGE_BREAK, "\n")
        left = words_before(text[max(start - QUOTE_WIDTH - 1, 0) : start], QUOTE_WIDTH)
        right = words_after(text[end : end + QUOTE_WIDTH + 1], QUOTE_WIDTH)
        found.append(Passage(line, doc_id, left, words_after(text[start:end], 6 * QUOTE_WIDTH), right))
    return found
