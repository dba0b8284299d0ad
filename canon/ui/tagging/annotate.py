"""The Annotate page: one sentence at a time, least sure first."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from canon.io.annotations.spans import AnnotatedText, Span
from canon.io.files.archives import label_of
from canon.ui import shell
from canon.ui.span_editor import span_editor
from canon.ui.tagging import common
from canon.ui.text import plain
from canon.workspace.tagging.annotations import Sentence, SentenceChangedError, Sentences
from canon.workspace.tagging.finders import Finders
from canon.workspace.tagging.sentence_imports import Added
from canon.workspace.tagging.tasks import NAMES, NOMINALS, AnyTagger
from canon.workspace.tagging.text_files import read_files
from canon.workspace.wording import percent

LISTED = 500
_SKIPPED, _OPENED, _CURRENT, _FINISHED = "annotate.skipped", "annotate.opened", "annotate.current", "annotate.finished"
_SEEN, _FILES, _REPORT = "annotate.seen", "annotate.files", "annotate.report"
NOMINAL_GUIDE = """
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
NAME_GUIDE = """
Mark **every** name in the sentence, because an unmarked word teaches that it is no name. A title may be in or out.
Leave out articles, possessives and adjectives such as *French*. Mark no name inside another: *Bank of Ghana* is one.

| Label | What it covers | Examples |
|---|---|---|
| PER | people | Sen. Ada Kell, 王先生 |
| ORG | firms, agencies, parties, teams, newspapers | Varnex Corp., 新华社 |
| LOC | countries, towns, natural features, buildings | Ghana, Lake Ewauna |

The sentences may be in any language. Until the finder has learnt yours, its suggestions are guesses.
"""
GUIDES = {NOMINALS: NOMINAL_GUIDE, NAMES: NAME_GUIDE}


def add_form(sentences: Sentences) -> None:
    # A new key empties the box once its text has been added. Until then the text outlasts the dialog and the page.
    imports = st.session_state.setdefault("annotate.imports", 0)
    label = "Paste text in any language" if sentences.task is NAMES else "Paste Chinese text"
    text = st.text_area(label, height=120, key=f"annotate.text.{imports}", persist_state="session")
    files = common.uploads(_FILES)
    st.caption("Labelled text is accepted with its labels, which replace those of sentences that are here already.")
    if st.button("Add sentences", type="primary", icon=":material/add:"):
        with shell.reporting():
            parts = read_files(files) if files else []
            added = sentences.add_files([*parts, [AnnotatedText(text)]], label_of(files) if files else "the box")
            added.notes += [note for part in parts for note in part.notes]
            tell(added)
            st.session_state["annotate.imports"] += 1
            common.forget_uploads(_FILES)
            st.rerun()


def add_button(sentences: Sentences) -> None:
    if st.button("Add text", icon=":material/add:"):
        st.dialog("Add text", width="medium")(add_form)(sentences)


def type_button(finders: Finders) -> None:
    with st.popover("New type", icon=":material/new_label:"), st.form("annotate.type", True, border=False):
        st.text_input("Type", placeholder="SHIP", key="annotate.new type")
        st.form_submit_button(
            "Add the type", on_click=lambda: shell.attempt(finders.add_type, st.session_state["annotate.new type"])
        )


def tell(added: Added) -> None:
    """Have the Annotate page say what an import did."""
    st.session_state[_REPORT] = [str(added), *added.notes]


def report() -> None:
    """Shown once. Its place is below the editor, which would move under the mouse when it goes."""
    with st.container():
        if lines := st.session_state.pop(_REPORT, None):
            st.info(plain("\n".join(lines)), icon=":material/info:")


def editor(sentences: Sentences, tagger: AnyTagger, labels: Iterable[str]) -> None:
    with st.spinner("Finding the sentences that the model is least sure of…"):
        doubts = dict(sentences.queue(tagger, st.session_state.setdefault(_SKIPPED, set())))
    total = len(sentences)
    st.progress(1 - len(doubts) / total, f"{total - len(doubts):,} of {total:,} sentences accepted")
    with st.container(border=True):
        if (id_ := _on_screen(sentences, doubts)) is None:
            st.subheader("Every sentence is accepted", anchor=False)
            shell.link_to("train", "Train a model on them", ":material/arrow_forward:")
            return
        sentence = st.session_state.setdefault(_SEEN, {})[id_] = sentences.get(id_, tagger)
        _toolbar(sentences, sentence, doubts)
        span_editor(
            sentence.text,
            sentence.spans,
            common.named_labels(sentences.task, labels),
            key=f"annotate.{sentences.task.key}.{id_}",
            on_change=lambda spans: shell.attempt(_save, sentences, id_, spans),
            on_accept=lambda spans: shell.attempt(_accept, sentences, id_, spans),
            snap_to_words=sentences.task is NAMES,
            large=True,
        )
        for span in sentences.task.too_long(sentence.spans):
            st.warning(plain(sentences.too_long_message(sentence.text, span)), icon=":material/warning:")


def _on_screen(sentences: Sentences, waiting: Mapping[str, float]) -> str | None:
    """The sentence to show. It stays until the user is done with it, however a new model reorders the queue."""
    state = st.session_state
    if (opened := state.get(_OPENED)) and opened in sentences.accepted_ids():
        return opened
    _close()
    finished = state.setdefault(_FINISHED, [])
    while finished and finished[-1] in waiting:  # Undo has brought it back.
        state[_CURRENT] = finished.pop()
    if opened in waiting:
        state[_CURRENT] = opened
    elif state.get(_CURRENT) not in waiting:
        state[_CURRENT] = next(iter(waiting), None)
    return state[_CURRENT]


def _toolbar(sentences: Sentences, sentence: Sentence, doubts: Mapping[str, float]) -> None:
    def button(label: str, icon: str, *action: Any) -> None:
        # With the sentence in its key, a second click cannot act on the next sentence.
        key = f"annotate.{label}.{sentence.id}"
        st.button(label, key, on_click=shell.attempt, args=action, type="tertiary", icon=f":material/{icon}:")

    with st.container(horizontal=True, vertical_alignment="center"):
        if sentence.accepted:
            st.caption("An accepted sentence. Changes are saved at once.")
            button("Back to the queue", "undo", _close)
            button("Un-accept", "remove_done", sentences.unaccept, sentence.id)
        else:
            sure = percent(1 - doubts.get(sentence.id, 0))
            if sentence.suggested:
                st.caption(f"The model's suggestions. It is {sure} sure of its hardest decision here.")
            else:
                st.caption("Your changes are saved. Accept the sentence to train on it.")
            button("Skip", "skip_next", _skip, sentence.id, len(doubts))
        button("Remove sentence", "delete", _remove, sentences, sentence.id)


@contextmanager
def _as_seen(id_: str) -> Iterator[Sentence]:
    """The sentence as this tab last showed or saved it. If another tab has changed it, it is shown as it is now."""
    try:
        yield st.session_state[_SEEN][id_]
    except SentenceChangedError:
        open_sentence(id_)
        raise


def _save(sentences: Sentences, id_: str, spans: list[Span], *, accept: bool = False) -> None:
    with _as_seen(id_) as seen:
        st.session_state[_SEEN][id_] = sentences.save(id_, spans, accept=accept, seen=seen)


def _accept(sentences: Sentences, id_: str, spans: list[Span]) -> None:
    _save(sentences, id_, spans, accept=True)
    _finish(id_)


def _remove(sentences: Sentences, id_: str) -> None:
    with _as_seen(id_) as seen:
        sentences.remove(id_, seen=seen)
    _finish(id_)


def _finish(id_: str) -> None:
    st.session_state.setdefault(_FINISHED, []).append(id_)
    _close()


def _skip(id_: str, waiting: int) -> None:
    skipped = st.session_state[_SKIPPED]
    if id_ in skipped or len(skipped) + 1 >= waiting:  # All have been skipped, so the round starts again.
        skipped.clear()
    skipped.add(id_)
    st.session_state.pop(_CURRENT, None)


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
    key = f"annotate.list.{hash(tuple(d.doc_id for d in shown))}.{st.session_state.get('annotate.round', 0)}"

    def choose() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            open_sentence(shown[row].doc_id)

    frame = pd.DataFrame(rows, columns=["Sentence", f"{sentences.task.span_noun.title()}s"])
    st.dataframe(frame, hide_index=True, key=key, on_select=choose, selection_mode="single-cell")
    more = f", up to {LISTED}" * (len(accepted) > LISTED)
    st.caption(f"Newest first{more}. Click one to change, un-accept or remove it.")


def clear_button(sentences: Sentences) -> None:
    st.button(
        "Remove all sentences",
        on_click=shell.attempt,
        args=(sentences.clear,),
        type="tertiary",
        icon=":material/delete:",
        help="Undo brings them back.",
    )
