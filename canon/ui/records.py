"""Two sets of a spreadsheet's records, side by side."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from canon.workspace.queries.records import Line, Value

_VERDICTS = {"same": "Same", "partly": "Some shared", "different": "Different", "": ""}


def side_by_side(lines: Sequence[Line], left: str, right: str) -> None:
    """`left` and `right` head the two sides. A column that is not evidence is dimmed, and its differences unmarked."""
    head = "".join(f'<th scope="col">{escape(label)}</th>' for label in ("", left, right, ""))
    st.html(f'<table class="canon-records"><tr>{head}</tr>{"".join(map(_row, lines))}</table>')


def _row(line: Line) -> str:
    cells = "".join(
        f"<td>{''.join(_value(value, line.is_evidence) for value in values)}"
        f"{f'<small>and {more:,} more</small>' if more else ''}</td>"
        for values, more in zip(line.sides, line.more, strict=True)
    )
    style, verdict = (line.verdict, _VERDICTS[line.verdict]) if line.is_evidence else ("canon-quiet", "Not evidence")
    return f'<tr class="{style}"><th scope="row">{escape(line.heading)}</th>{cells}<td>{verdict}</td></tr>'


def _value(value: Value, marked: bool) -> str:
    pieces = (f"<mark>{escape(text)}</mark>" if differs and marked else escape(text) for text, differs in value)
    return f"<div>{''.join(pieces)}</div>"
