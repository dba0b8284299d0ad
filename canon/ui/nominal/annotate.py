"""The Annotate page: one sentence at a time, least sure first."""

from functools import partial

import pandas as pd
import streamlit as st

from canon.io.spans import AnnotatedText, Span
from canon.tagging.nominal.files import read_texts
from canon.tagging.nominal.settings import LABEL_NAMES
from canon.tagging.nominal.tagger import Tagger
from canon.ui import shell
from canon.ui.nominal import common
from canon.ui.span_editor import span_editor
from canon.workspace.annotations import Sentences

LISTED = 500
_SKIPPED, _OPENED = "annotate.skipped", "annotate.opened"
GUIDE = """
Mark only the **head word** of a common-noun phrase: 集装箱**港口**, 发展中**国家**, 两**国**, 美国**人**.
Leave out names (北京大学), pronouns, the plural 们, and nouns inside fixed terms (世界纪录).

| Label | What it covers | Examples |
|---|---|---|
| PER | people, alone or in groups | 记者 居民 总统 |
| ORG | bodies that act or employ | 公司 政党 警方 |
| GPE | political units, their governments and peoples | 国家 城市 政府 |
| LOC | places without a government | 地区 河 边境 |
| FAC | built structures and their parts | 机场 道路 房间 |
"""


def add_form(sentences: Sentences) -> None:
    text = st.text_area("Paste Chinese text", height=120)
    files = common.uploads("annotate.files")
    st.caption("Text that already has labels counts as accepted, so this also brings in a corpus to train on.")
    if st.button("Add sentences", type="primary", icon=":material/add:"):
        with shell.reporting():
            added = 0
            if files:
                documents = read_texts(files)
                added += sentences.add(documents, documents.source)
                for note in documents.notes:
                    shell.notify(note)
            if text.strip() or not files:
                added += sentences.add([AnnotatedText(text)], "the box")
            shell.notify(
                f"Added {added:,} sentence{'s' * (added != 1)}" if added else "These sentences are here already"
            )
            st.rerun()


def add_button(sentences: Sentences) -> None:
    if st.button("Add text", icon=":material/add:"):
        st.dialog("Add text", width="medium")(add_form)(sentences)


def editor(sentences: Sentences, tagger: Tagger) -> None:
    skipped = st.session_state.setdefault(_SKIPPED, set())
    with st.spinner("Finding the sentences that the model is least sure of…"):
        queue = sentences.queue(tagger, skipped)
    total, opened = len(sentences), st.session_state.get(_OPENED)
    st.progress(1 - len(queue) / total, f"{total - len(queue):,} of {total:,} sentences accepted")
    opened = opened if opened in sentences.accepted_ids() else None
    with st.container(border=True):
        if not (opened or queue):
            st.subheader("Every sentence is accepted", anchor=False)
            shell.link_to("train", "Train a model on them", ":material/arrow_forward:")
            return
        sentence = sentences.get(opened or queue[0][0], tagger)
        with st.container(horizontal=True, vertical_alignment="center"):
            if opened:
                st.caption("An accepted sentence. Changes are saved at once.")
                st.button("Back to the queue", on_click=_close, type="tertiary", icon=":material/undo:")
            else:
                doubt = f"The model's suggestions. It is {1 - queue[0][1]:.0%} sure of its hardest decision here."
                st.caption(
                    doubt if sentence.suggested else "Your changes are saved. Accept the sentence to train on it."
                )
                st.button(
                    "Skip", on_click=_skip, args=(sentence.id, len(queue)), type="tertiary", icon=":material/skip_next:"
                )

        def accept(spans: list[Span]) -> None:
            if shell.attempt(partial(sentences.save, accept=True), sentence.id, spans):
                _close()

        span_editor(
            sentence.text,
            sentence.spans,
            LABEL_NAMES,
            key=f"annotate.{sentence.id}",
            on_change=lambda spans: shell.attempt(sentences.save, sentence.id, spans),
            on_accept=accept,
            large=True,
        )


def _skip(id_: str, waiting: int) -> None:
    skipped = st.session_state[_SKIPPED]
    if id_ in skipped or len(skipped) + 1 >= waiting:  # All have been skipped, so the round starts again.
        skipped.clear()
    skipped.add(id_)


def _close() -> None:
    if st.session_state.pop(_OPENED, None):
        st.session_state["annotate.round"] = st.session_state.get("annotate.round", 0) + 1


def open_sentence(id_: str) -> None:
    """Have the Annotate page show an accepted sentence."""
    st.session_state[_OPENED] = id_


def accepted_list(sentences: Sentences) -> None:
    if not (accepted := sentences.accepted()[::-1]):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Accepted sentences", anchor=False)
        wanted = st.text_input("Find", placeholder="Find", label_visibility="collapsed", width=220).strip()
    shown = [document for document in accepted if wanted in document.text][:LISTED]
    rows = [(d.text, "  ".join(f"{d.text[s.start : s.end]} {s.label}" for s in d.spans)) for d in shown]
    key = f"annotate.list.{len(accepted)}.{st.session_state.get('annotate.round', 0)}.{wanted}"

    def choose() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            open_sentence(shown[row].doc_id)

    frame = pd.DataFrame(rows, columns=["Sentence", "Heads"])
    st.dataframe(frame, hide_index=True, key=key, on_select=choose, selection_mode="single-cell")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Newest first{f', up to {LISTED}' * (len(accepted) > LISTED)}. Click one to change it.")
        st.button(
            "Remove all sentences",
            on_click=shell.attempt,
            args=(sentences.clear,),
            type="tertiary",
            icon=":material/delete:",
            help="Undo brings them back.",
        )
