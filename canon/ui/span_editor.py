"""Text with labelled spans, to read or to edit with the mouse and keys. Offsets count code points."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from canon.io.annotations.spans import PAGE_BREAK, Span

ASSETS = Path(__file__).with_name("assets")
COLOURS = ("#2a9187", "#d9822b", "#6f7fd1", "#7da03c", "#c4577f", "#9a7b5a", "#4aa3d1", "#8b8f96")
_SOURCES = {kind: (ASSETS / f"span_editor.{kind}").read_text(encoding="utf-8") for kind in ("css", "js")}
_ANSWERED = "span_editor.answered"

# The labels on offer, in order. A mapping gives each a name to show beside it.
Labels = Sequence[str] | Mapping[str, str]


def span_editor(
    text: str,
    spans: Sequence[Span],
    labels: Labels,
    *,
    key: str,
    on_change: Callable[[list[Span]], object],
    on_accept: Callable[[list[Span]], object] | None = None,
    snap_to_words: bool = False,
    large: bool = False,
) -> None:
    """Let the user add, remove, resize and relabel spans. Give each text its own key, and show one editor at a time.

    `on_change` gets all the spans after each edit, before the page reruns; those not touched are the given objects.
    An edit that it does not save disappears from the screen.
    With `on_accept` there is an Accept button, which Enter also presses.
    """

    def edited(event: dict[str, Any]) -> None:
        given = {(span.start, span.end): span for span in spans}
        result = []
        for start, end, label in event["spans"]:
            span = given.get((start, end)) or Span(start, end, label)
            result.append(span if span.label == label else replace(span, label=label, probability=None))
        (on_accept if on_accept and event["accept"] else on_change)(result)

    options = {"editable": True, "accepts": on_accept is not None, "snap": snap_to_words, "large": large}
    _mount(text, spans, labels, key, edited, options)


def span_view(
    text: str,
    spans: Sequence[Span],
    labels: Labels,
    *,
    key: str,
    on_click: Callable[[int], object] | None = None,
    focus: tuple[int, int] | None = None,
    legend: bool = True,
    large: bool = False,
    colours: Mapping[str, str] | None = None,
) -> None:
    """Show spans in their labels' colours. `on_click` gets the offset of a clicked character; `focus` is outlined."""
    options = {"clickable": on_click is not None, "focus": focus, "legend": legend, "large": large, "colours": colours}
    _mount(text, spans, labels, key, lambda event: on_click and on_click(event["offset"]), options)


def _mount(
    text: str, spans: Sequence[Span], labels: Labels, key: str, handle: Callable[[Any], object], options: dict[str, Any]
) -> None:
    names = dict(labels) if isinstance(labels, Mapping) else dict.fromkeys(labels, "")
    names |= {span.label: "" for span in spans if span.label not in names}
    colours = {label: COLOURS[i % len(COLOURS)] for i, label in enumerate(names)} | (options.pop("colours", None) or {})
    data = {
        "text": text.replace(PAGE_BREAK, "\n"),  # A browser draws a page break as a box.
        "spans": [[span.start, span.end, span.label] for span in sorted(spans, key=lambda span: span.start)],
        "labels": [[label, name, colours[label]] for label, name in names.items()],
        "answered": st.session_state.get(_ANSWERED),
        **options,
    }

    def on_event() -> None:
        if event := st.session_state[key].get("event"):
            st.session_state[_ANSWERED] = event.get("id")
            handle(event)

    # The registry belongs to the running server, so the component is declared here and not on import.
    component = st.components.v2.component("span_editor", css=_SOURCES["css"], js=_SOURCES["js"], isolate_styles=False)
    component(key=key, data=data, on_event_change=on_event)
