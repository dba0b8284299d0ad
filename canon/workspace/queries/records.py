"""The records of a spreadsheet set side by side, and what a run learned about their columns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from canon.arrays import Ints
from canon.corpus.column_kinds import ColumnKind
from canon.corpus.columns import value_keys
from canon.corpus.frames import as_arrow, as_text
from canon.io.columns import other_columns
from canon.results.result import Result

MOST_VALUES, MOST_LETTERS, MOST_RECORDS = 3, 120, 2_000
LEAST_LIKENESS = 0.6
"""A value that is less like its counterpart than this is marked as a whole, and not letter by letter."""

Value = list[tuple[str, bool]]
"""A value in pieces, each with whether it differs from the other side."""


@dataclass(frozen=True)
class Line:
    """One column of two sets of records.

    Attributes:
        verdict: "same", "partly" (they share some values), "different", or "" if one side is blank.
        sides: For each set, the values that are shown.
        more: For each set, how many further values it has.
    """

    heading: str
    is_evidence: bool
    verdict: str
    sides: tuple[list[Value], ...]
    more: tuple[int, ...]


def column_report(result: Result) -> list[Mapping[str, Any]]:
    """What the run says of each of the table's other columns. It is empty if the run did not look at them."""
    return list(result.info.get("columns") or ())


def used_columns(result: Result) -> list[str]:
    return [line["column"] for line in column_report(result) if line["used"]]


def learned_weights(result: Result) -> pd.DataFrame:
    """For each used `column`, the strongest first: the log odds that come of the `same` value and a `different` one."""
    weights = [
        (line["column"], line["weight"], math.log(max(line["different"], 1e-4) / max(1 - line["chance"], 1e-4)))
        for line in column_report(result)
        if "weight" in line
    ]
    return pd.DataFrame(weights, columns=["column", "same", "different"]).sort_values("same", ascending=False)


def compare_records(result: Result, left: Sequence[int] | Ints, right: Sequence[int] | Ints) -> list[Line]:
    """A line for the name, for each evidence column and then for each other column of two sets of mentions.

    Two spellings of one value, such as of a phone number, are the same. A list of bare names has no lines.
    """
    report = {line["column"]: line for line in column_report(result)}
    used = used_columns(result)
    if not (headings := dict.fromkeys([*used, *(report or other_columns(result.inputs))])):
        return []
    sides = [result.inputs.iloc[np.asarray(side, np.int64)[:MOST_RECORDS]] for side in (left, right)]
    lines = [_line("Name", True, [_values(side["mention"], ColumnKind.TEXT) for side in sides])]
    for heading in headings:
        kind = ColumnKind(report[heading]["kind"]) if heading in report else ColumnKind.TEXT
        if any(values := [_values(side[heading], kind) for side in sides]):
            lines.append(_line(heading, heading in used, values))
    return lines


def _values(cells: pd.Series, kind: ColumnKind) -> dict[str, str]:
    """The commonest spelling of each value by its key, the commonest value first."""
    spellings = as_text(cells).str.strip().value_counts().index.to_series()
    found: dict[str, str] = {}
    if len(spellings):
        keys = value_keys(pc.utf8_trim_whitespace(as_arrow(spellings)), kind).to_pylist()
        for key, spelling in zip(keys, spellings, strict=True):
            if key:
                found.setdefault(key, spelling[:MOST_LETTERS] + "…" * (len(spelling) > MOST_LETTERS))
    return found


def _line(heading: str, is_evidence: bool, values: list[dict[str, str]]) -> Line:
    left, right = values
    shared = left.keys() & right.keys()
    verdict = "same" if left.keys() == right.keys() else "partly" if shared else "different"
    shown = [sorted(side, key=lambda key: key not in shared)[:MOST_VALUES] for side in values]
    sides = []
    for own, keys, other, other_keys in zip(values, shown, values[::-1], shown[::-1], strict=True):
        rivals = [other[key] for key in other_keys]
        sides.append([_marked(own[key], [] if key in shared else rivals) for key in keys])
    more = tuple(len(side) - len(keys) for side, keys in zip(values, shown, strict=True))
    return Line(heading, is_evidence, verdict if left and right else "", tuple(sides), more)


def _marked(text: str, rivals: list[str]) -> Value:
    """The text with the letters marked in which it differs from the likest of the rivals."""
    if not rivals:
        return [(text, False)]
    likest = max((SequenceMatcher(None, text, rival) for rival in rivals), key=SequenceMatcher.ratio)
    pieces = [(text[start:end], change != "equal") for change, start, end, *_ in likest.get_opcodes() if end > start]
    return pieces if likest.ratio() >= LEAST_LIKENESS else [(text, True)]
