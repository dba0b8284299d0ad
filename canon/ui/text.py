"""Showing users' text as text, wherever Streamlit would read it as Markdown or HTML."""

import re
from html import escape

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes and arrows are recognised after escapes are removed. An invisible word joiner breaks them up.
_STILL_ACTIVE = re.compile(r"(?<=:)(?=\S)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def plain(text: str) -> str:
    """Markdown that shows exactly this text. Use it for users' text in labels, captions, toasts and errors."""
    lines = _STILL_ACTIVE.sub("\u2060", text).splitlines()
    return "  \n".join(_PUNCTUATION.sub(r"\\\g<0>", line.strip()) for line in lines)


def heading(text: str) -> None:
    st.html(f'<div class="canon-heading" role="heading" aria-level="2">{escape(text)}</div>')


def paragraph(text: str, *, quiet: bool = False) -> None:
    st.html(f'<div class="canon-text{" canon-quiet" * quiet}">{escape(text)}</div>')


def shorten(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def letter_widths(text: str) -> int:
    """How many Latin letters would be about as wide as this text. A Chinese character counts twice."""
    return sum(2 if letter >= "\u2e80" else 1 for letter in text)


def without_options(note: str) -> str:
    """A reader's note without its "(--header)": where the command line has an option, the page has a control."""
    return re.sub(r" \(--\w+\)", "", note)
