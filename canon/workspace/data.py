"""A project's mentions and documents.

Decisions and runs name mentions by position, so a mention never moves: new ones go at the end, a resized one
stays where it is, and a removed one is marked as junk. The data is a log of entries, each a `Part` or an edit.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Ints
from canon.corpus.frames import as_arrow, as_text, document_problems, mention_problems
from canon.errors import InputError
from canon.io.columns import other_columns
from canon.io.exports.own_tables import Layout, joined_layouts
from canon.workspace.queries.search import TextSearch
from canon.workspace.storage.store import Edit, Store
from canon.workspace.wording import count

KEY = "data"
Log = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Part:
    """One addition to the data."""

    source: str
    mentions: int
    documents: int


class Data:
    """The mentions and documents at one moment. Every cell is text."""

    def __init__(self, store: Store, log: Log) -> None:
        self.log = log
        self._store = store

    @classmethod
    def of(cls, store: Store, log: Log | None = None) -> "Data":
        """The project's data as it is now, or as a run recorded it."""
        return _cached(store.folder, json.dumps(store.items(KEY) if log is None else log))

    @property
    def parts(self) -> list[Part]:
        return [Part(e["source"], e["size"], e["document_count"]) for e in self.log.values() if "source" in e]

    @property
    def size(self) -> int:
        return sum(entry["size"] for entry in self.log.values())

    @property
    def layout(self) -> Layout | None:
        """How the user's tables were headed and formatted, if all of the mentions came in tables."""
        return joined_layouts(entry.get("layout") for entry in self.log.values() if entry["size"])

    def extends(self, log: Log) -> bool:
        """Whether every mention of that earlier data still has its position here."""
        return list(self.log)[: len(log)] == list(log)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        frames = [
            self._store.read_frame(entry["mentions"]) if "mentions" in entry else pd.DataFrame(entry["added"])
            for entry in self.log.values()
            if entry["size"]
        ]
        if not frames:
            return pd.DataFrame({"mention": []}, dtype="str")
        mentions = frames[0] if len(frames) == 1 else _all_text(pd.concat(frames, ignore_index=True))
        changed = {int(at): row for entry in self.log.values() for at, row in entry.get("changed", {}).items()}
        for column, values in pd.DataFrame.from_dict(changed, orient="index").items():
            if column not in mentions:
                mentions[column] = ""
            mentions.loc[values.index, column] = values
        return mentions

    @cached_property
    def documents(self) -> pd.DataFrame | None:
        """`doc_id` and `text`, or None if the project has only mentions."""
        frames = [self._store.read_frame(entry["documents"]) for entry in self.log.values() if entry.get("documents")]
        return pd.concat(frames, ignore_index=True) if frames else None

    @cached_property
    def other_columns(self) -> list[str]:
        """The columns that could be evidence. There are none in a project with documents."""
        return [] if any(part.documents for part in self.parts) else other_columns(self.mentions)

    def texts(self, doc_ids: Iterable[str]) -> dict[str, str]:
        """The text of each of these documents that the project has."""
        if self.documents is None:
            return {}
        places = np.flatnonzero(self.documents["doc_id"].isin(list(doc_ids)))
        return {self.documents["doc_id"].iat[at]: self.documents["text"].iat[at] for at in places}

    def find(self, query: str) -> Ints:
        """The positions of the mentions that hold every word of the query."""
        return np.flatnonzero(self._search.matching(query)) if query.strip() else np.arange(self.size)

    @cached_property
    def _search(self) -> TextSearch:
        return TextSearch(as_arrow(self.mentions["mention"]))

    @cached_property
    def spellings(self) -> pd.DataFrame:
        """`spelling` and `mentions`, the commonest first."""
        counts = pc.value_counts(as_arrow(self.mentions["mention"]))
        table = pa.table({"spelling": counts.field("values"), "mentions": counts.field("counts")})
        return table.sort_by([("mentions", "descending")]).to_pandas()

    @cached_property
    def figures(self) -> dict[str, int]:
        """How many documents, mentions, spellings, words in names and words around names there are."""
        named = as_arrow(self.mentions["doc_id"]).unique() if "doc_id" in self.mentions else pa.array([], pa.string())
        context = [self._store.read_frame(e["context"])["word"] for e in self.log.values() if "context" in e]
        return {
            "documents": max(len(named.filter(pc.not_equal(named, ""))), sum(part.documents for part in self.parts)),
            "mentions": self.size,
            "spellings": len(self.spellings),
            "name words": len(_vocabulary([self.spellings["spelling"]])),
            "context words": pd.concat(context).nunique() if context else 0,
        }


@lru_cache(maxsize=6)
def _cached(folder: Path, log: str) -> Data:
    return Data(Store(folder), json.loads(log))


def add_part(
    store: Store, edit: Edit, earlier: Data, mentions: pd.DataFrame, documents: pd.DataFrame | None, source: str
) -> None:
    """Check new mentions and documents, and record them after the `earlier` data."""
    problems = mention_problems(mentions) if len(mentions) or documents is None else []
    if documents is not None and not problems:
        problems = document_problems(documents, mentions if len(mentions) else documents)
    if problems:
        raise InputError(problems)
    layout = mentions.attrs.get("layout")
    mentions, given = _all_text(mentions), 0 if documents is None else len(documents)
    if documents is not None:
        mentions, documents = _fit_in(earlier, mentions, _all_text(documents[["doc_id", "text"]]))
    elif any(mentions.equals(store.read_frame(e["mentions"])) for e in earlier.log.values() if "mentions" in e):
        raise InputError("These mentions are in the project already, so nothing was added.")
    context = _vocabulary(mentions[side] for side in ("left", "right") if side in mentions)
    entry: dict[str, Any] = {
        "source": source,
        "size": len(mentions),
        "document_count": 0 if documents is None else len(documents),
        "mentions": store.write_frame(mentions),
        "documents": None if documents is None else store.write_frame(documents),
        "context": store.write_frame(pa.table({"word": context}).to_pandas()),
    }
    edit.add(KEY, entry | ({"layout": layout} if layout else {}))
    amounts = [count(len(mentions), "mention")] if len(mentions) else []
    amounts += [] if documents is None else [count(len(documents), "document")]
    edit.description = f"Added {' in '.join(amounts)} from {source}"
    if left_out := given - entry["document_count"]:
        edit.description += f", and left out {count(left_out, 'document')} that the project had already"


def _fit_in(earlier: Data, mentions: pd.DataFrame, documents: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Leave out documents that the project has already, and give a new id to any other whose id is taken."""
    if earlier.documents is None:
        return mentions, documents
    known = earlier.documents
    repeated = documents["text"].isin(known["text"])
    if repeated.all():
        raise InputError("These documents are in the project already, so nothing was added.")
    taken, renamed = {*known["doc_id"], *documents["doc_id"]}, {}
    for doc_id in documents.loc[~repeated & documents["doc_id"].isin(known["doc_id"]), "doc_id"]:
        number = 2
        while f"{doc_id} ({number})" in taken:
            number += 1
        renamed[doc_id] = f"{doc_id} ({number})"
        taken.add(renamed[doc_id])

    def fitted(frame: pd.DataFrame) -> pd.DataFrame:
        if "doc_id" not in frame:
            return frame
        frame = frame[~frame["doc_id"].isin(documents.loc[repeated, "doc_id"])].reset_index(drop=True)
        return frame.assign(doc_id=frame["doc_id"].map(renamed).fillna(frame["doc_id"]).astype("str"))

    return fitted(mentions), fitted(documents)


def add_span_edits(edit: Edit, added: Sequence[Mapping[str, str]], changed: Mapping[int, Mapping[str, str]]) -> None:
    if added or changed:
        edit.add(KEY, {"size": len(added), "added": list(added), "changed": dict(changed)})


def offsets(mentions: pd.DataFrame) -> pd.DataFrame:
    """`start` and `end` as numbers, -1 where they are not given."""
    given = mentions.reindex(columns=["start", "end"])
    return (
        pd.DataFrame({name: pd.to_numeric(given[name], errors="coerce") for name in given}).fillna(-1).astype(np.int64)
    )


def _all_text(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({str(name): as_text(column) for name, column in frame.items()}).reset_index(drop=True)


def _vocabulary(columns: Iterable[pd.Series]) -> pa.Array:
    words = [pc.list_flatten(pc.utf8_split_whitespace(as_arrow(column))).unique() for column in columns]
    bare = pc.replace_substring_regex(pa.chunked_array(words, pa.large_string()), r"^[\pP\pS]+|[\pP\pS]+$", "")
    distinct = pc.utf8_lower(bare).unique()
    return distinct.filter(pc.not_equal(distinct, ""))
