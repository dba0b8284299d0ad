"""Reading a project's documents a section at a time, and changing the mentions in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from canon.arrays import Ints
from canon.corpus.frames import as_arrow
from canon.errors import CanonError
from canon.io.annotations.conversion import mention_frame
from canon.io.annotations.spans import AnnotatedText, Span
from canon.results.decisions import Decision
from canon.workspace import decisions
from canon.workspace.data import Data, add_span_edits, offsets
from canon.workspace.project import Project
from canon.workspace.wording import count

SECTION_CHARACTERS = 5_000


@dataclass(frozen=True)
class Section:
    """A stretch of a document that begins at `start`. `spans`, by mention position, count from there."""

    doc_id: str
    start: int
    text: str
    spans: dict[int, Span]


def find_documents(data: Data, query: str = "") -> Ints:
    """The places in `data.documents` of those whose id or text holds the query."""
    if data.documents is None:
        return np.empty(0, np.int64)
    if not query.strip():
        return np.arange(len(data.documents))
    hits = (
        pc.match_substring(as_arrow(data.documents[c]), query.strip(), ignore_case=True) for c in ("doc_id", "text")
    )
    return np.flatnonzero(pc.or_(*hits))


def mention_row(document: AnnotatedText, span: Span) -> dict[str, str]:
    row = mention_frame([replace(document, spans=[span])]).astype("str").iloc[0].to_dict()
    return row if span.probability is None else row | {"name_probability": str(span.probability)}


class Document:
    def __init__(self, project: Project, doc_id: str) -> None:
        self.doc_id = doc_id
        self.text = project.data.texts([doc_id])[doc_id]
        self._project, self._log = project, project.data.log
        self._mentions = self._load_mentions()
        self._cuts = self._find_cuts()

    @property
    def section_count(self) -> int:
        return len(self._cuts) - 1

    @property
    def mention_count(self) -> int:
        return len(self._mentions)

    def section_of(self, mention: int) -> int:
        """The section that holds the mention at this position, counted from 0."""
        return self.section_at(self._mentions["start"].get(mention, 0))

    def section_at(self, offset: int) -> int:
        return min(int(np.searchsorted(self._cuts, max(offset, 0), "right")) - 1, self.section_count - 1)

    def section(self, number: int) -> Section:
        """Mentions whose offsets do not point at their text are left out."""
        first, last = self._cuts[number : number + 2]
        inside = self._mentions[(self._mentions["start"] >= first) & (self._mentions["end"] <= last)]
        spans = {
            int(position): Span(start - first, end - first, label or "PER")
            for position, start, end, mention, label in inside.itertuples()
            if start < end and self.text[start:end].split() == mention.split()
        }
        return Section(self.doc_id, first, self.text[first:last], spans)

    def save(self, seen: Section, spans: Sequence[Span]) -> None:
        """Save how `spans` differ from the section as it was seen. A resized mention keeps its position."""
        wanted = {Span(span.start, span.end, span.label) for span in spans}
        gone = {position: span for position, span in seen.spans.items() if span not in wanted}
        with self._project.edit("") as edit:
            if not self._project.data.extends(self._log):
                raise CanonError("The data has changed in another tab, so this was not saved. Look at it again.")
            present = set(self._load_mentions()[["start", "end"]].itertuples(index=False, name=None))
            added, changed, notes = [], {}, []
            for span in sorted(wanted - set(seen.spans.values()), key=lambda span: span.start):
                row = self._row(replace(span, start=span.start + seen.start, end=span.end + seen.start))
                position = next((at for at, old in gone.items() if old.start < span.end and span.start < old.end), None)
                if position is not None:
                    old, changed[position] = gone.pop(position), row
                    notes.append(f"Changed “{seen.text[old.start : old.end]}” to “{row['mention']}” ({row['type']})")
                elif (int(row["start"]), int(row["end"])) not in present:
                    added.append(row)
                    notes.append(f"Added the mention “{row['mention']}”")
            add_span_edits(edit, added, changed)
            for position, old in gone.items():
                notes.append(f"Removed the mention “{seen.text[old.start : old.end]}”")
                edit.add(decisions.KEY, Decision("junk", notes[-1], ((position,),)).to_json())
            edit.description = notes[0] if len(notes) == 1 else f"Edited {count(len(notes), 'mention')}"

    def _row(self, span: Span) -> dict[str, str]:
        """A name that the user marked is certain."""
        certain = 1.0 if "name_probability" in self._project.data.mentions else None
        return mention_row(AnnotatedText(self.text, [], self.doc_id), replace(span, probability=certain))

    def _load_mentions(self) -> pd.DataFrame:
        """`start`, `end`, `mention` and `type` by position, without junk."""
        everything = self._project.data.mentions
        held = np.flatnonzero(everything["doc_id"] == self.doc_id) if "doc_id" in everything else np.empty(0, np.int64)
        rows = everything.iloc[np.setdiff1d(held, self._project.decisions.junk())]
        return offsets(rows).assign(mention=rows["mention"], type=rows["type"].str.strip() if "type" in rows else "")

    def _find_cuts(self) -> list[int]:
        """Sections end at a line's or a sentence's end where there is one, and never inside a mention."""
        starts, ends = self._mentions["start"].to_numpy(), self._mentions["end"].to_numpy()
        cuts = [0]
        while len(self.text) - cuts[-1] > 1.3 * SECTION_CHARACTERS:
            limit = cuts[-1] + SECTION_CHARACTERS
            breaks = (
                self.text.rfind(mark, limit - SECTION_CHARACTERS // 2, limit) for mark in ("\n\n", "\n", "。", " ")
            )
            cut = next((place + 1 for place in breaks if place > 0), limit)
            cuts.append(int(ends[(starts < cut) & (cut < ends)].max(initial=cut)))
        return [*cuts, len(self.text)]
