"""Mentions with the text around them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from canon.arrays import Ints
from canon.io.annotations.spans import PAGE_BREAK
from canon.workspace.data import Data, offsets


@dataclass(frozen=True)
class Passage:
    position: int
    doc_id: str
    left: str
    mention: str
    right: str
    probability: float | None = None
    page: str = ""

    @property
    def place(self) -> str:
        return f"{self.doc_id}, p. {self.page}" if self.page else self.doc_id


def passages(mentions: pd.DataFrame, positions: Sequence[int] | Ints, data: Data, width: int) -> list[Passage]:
    """About `width` characters on each side, from the document or else from `left` and `right`."""
    chosen = mentions.iloc[np.asarray(positions, np.int64)]
    rows = chosen.to_dict("records")
    texts = data.texts([str(row.get("doc_id", "")).strip() for row in rows])
    found = []
    for position, row, (start, end) in zip(positions, rows, offsets(chosen).itertuples(index=False), strict=True):
        doc_id, mention = str(row.get("doc_id", "")).strip(), str(row["mention"])
        text = texts.get(doc_id, "")
        if start >= 0 and text[start:end].split() == mention.split():
            left, right = text[max(start - width - 1, 0) : start], text[end : end + width + 1]
        else:
            left, right = f"{row.get('left', '')} ", f" {row.get('right', '')}"
        probability = None if pd.isna(row.get("probability")) else row["probability"]
        page = str(text.count(PAGE_BREAK, 0, start) + 1) if start >= 0 and PAGE_BREAK in text else ""
        # A browser draws a page break as a box.
        left, mention, right = (part.replace(PAGE_BREAK, "\n") for part in (left, mention, right))
        left, right = words_before(left, width), words_after(right, width)
        found.append(Passage(int(position), doc_id, left, mention, right, probability, page))
    return found


def words_before(text: str, width: int) -> str:
    """The last `width` characters or fewer, beginning at a space if there is one nearby."""
    return words_after(text[::-1], width)[::-1]


def words_after(text: str, width: int) -> str:
    """The first `width` characters or fewer, ending at a space if there is one nearby."""
    if len(text) <= width:
        return text
    space = text.rfind(" ", max(width - 20, 0), width)
    return text[: space if space > 0 else width] + "…"
