"""Finding each mention in its document."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Ints
from canon.corpus.frames import as_arrow

_WHOLE_NUMBER = r"^\s*(?P<digits>\d{1,12})(?:\.0)?\s*$"


def given_starts(mentions: pd.DataFrame) -> Ints:
    """The `start` column as numbers, with -1 where it holds none."""
    if "start" not in mentions:
        return np.full(len(mentions), -1)
    starts = as_arrow(mentions["start"])
    if pc.all(pc.ascii_is_decimal(starts)).as_py() and pc.max(pc.binary_length(starts)).as_py() <= 12:
        return starts.cast(pa.int64()).to_numpy()
    digits = pc.struct_field(pc.extract_regex(starts, _WHOLE_NUMBER), "digits")
    return digits.cast(pa.int64()).fill_null(-1).to_numpy()


def locate(mentions: pd.DataFrame, document: Ints, texts: Sequence[str]) -> tuple[Ints, Ints]:
    """Each mention's start and end in `texts[document]`, or -1 if it is not there or its document is -1.

    Where `start` is missing or wrong, a mention is the next use of its text after the mention before it.
    """
    found, reached = [], [0] * len(texts)
    names = as_arrow(mentions["mention"]).to_pylist()
    for name, own, start in zip(names, document.tolist(), given_starts(mentions).tolist(), strict=True):
        text = texts[own] if own >= 0 else ""
        if start < 0 or not text.startswith(name, start):
            start = _search(text, name, start, reached[own]) if text else -1
        if start >= 0 and text:
            reached[own] = start + len(name)
        found.append(start if name else -1)
    starts = np.array(found, np.int64)
    return starts, np.where(starts >= 0, starts + np.fromiter(map(len, names), np.int64, len(names)), -1)


def _search(text: str, name: str, start: int, reached: int) -> int:
    if start >= 0 and text[start : start + len(name)].split() == name.split():
        return start  # The text has a line break where the mention has a space.
    return text.find(name, reached, reached + _FARTHEST_SEARCH)


_FARTHEST_SEARCH = 50_000
"""Characters. The limit keeps the time linear when a long document lacks many of its mentions."""
