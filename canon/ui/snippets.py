"""Mentions highlighted in their text."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from canon.workspace.queries.passages import Passage
from canon.workspace.wording import percent

# The markup that this mounts comes from `_line`, which escapes all of the users' text.
_SCRIPT = """
export default function ({ parentElement, data, setTriggerValue }) {
  const list = parentElement.querySelector(".canon-snippets");
  list.innerHTML = data.markup;
  list.onclick = (event) => {
    const button = event.target.closest("button");
    if (button) setTriggerValue("picked", Number(button.value));
  };
}
"""


def passage(shown: Passage) -> None:
    st.html(f'<div class="canon-passage">{_marked(shown)}</div>')


def snippets(shown: Sequence[Passage]) -> None:
    st.html(f'<div class="canon-snippets">{"".join(f"<div>{_line(one)}</div>" for one in shown)}</div>')


def pickable_snippets(shown: Sequence[Passage], key: str, on_pick: Callable[[int], None]) -> None:
    """A list in which a click calls `on_pick` with the mention's position."""
    component = st.components.v2.component(
        "canon_snippets", html='<div class="canon-snippets"></div>', js=_SCRIPT, isolate_styles=False
    )

    def picked() -> None:
        if (position := st.session_state[key].get("picked")) is not None:
            on_pick(int(position))

    markup = "".join(f'<button value="{one.position}">{_line(one, with_probability=True)}</button>' for one in shown)
    component(key=key, data={"markup": markup}, on_picked_change=picked)


def _marked(shown: Passage) -> str:
    return f"{escape(shown.left)}<mark>{escape(shown.mention)}</mark>{escape(shown.right)}"


def _line(shown: Passage, *, with_probability: bool = False) -> str:
    sure = percent(shown.probability) if with_probability and shown.probability is not None else ""
    source = f'<small class="source">{escape(shown.place)}</small>' if shown.doc_id else ""
    return f"<span>{_marked(shown)}</span><small>{escape(sure)}</small>{source}"
