"""The Tag page: text highlighted by class, and the reasons for each decision."""

from collections import Counter
from dataclasses import replace

import pandas as pd
import streamlit as st

from canon.io import Upload
from canon.io.spans import AnnotatedText, Annotations, Span
from canon.tagging.nominal.files import read_texts
from canon.tagging.nominal.settings import LABEL_NAMES, NO_ENTITY
from canon.tagging.nominal.tagger import Explanation, Tagger
from canon.tagging.nominal.text import pages_of
from canon.ui import shell
from canon.ui.nominal import charts, common
from canon.ui.span_editor import span_view
from canon.ui.text import heading, paragraph, plain
from canon.workspace.annotations import Sentences
from canon.workspace.project import Project
from canon.workspace.scheduler import tag_documents

EXAMPLE = (
    "上海仍然是中国第一大的集装箱港口。该公司发言人说，新建的码头将于明年启用，届时每年可多接待两百万名旅客。\n"
    "许多发展中国家的沿海地区面临洪水威胁，当地政府已把数千名居民转移到附近的学校和体育馆。"
)
NETWORK_HELP = (
    "“The network's reading” is the whole say of a small neural network that reads the characters around the word, "
    "so it is often the largest. Each other line is one feature of the classifier."
)
PAGE_CHARACTERS = 4_000
_TEXT, _CLICK = "tag.text", "tag.click"


def source() -> Annotations:
    """The pasted or uploaded texts. Until there are some, the page ends here."""
    how = st.segmented_control(
        "Source", ["Paste", "Upload"], default="Paste", required=True, label_visibility="collapsed"
    )
    if how == "Upload":
        if not (files := common.uploads("tag.files")):
            st.stop()
        with st.spinner("Reading…"):
            documents = _read(tuple((file.name, file.data) for file in files))
        for note in [f"Read as {documents.encoding}."] * bool(documents.encoding) + documents.notes:
            st.caption(plain(note))
        return documents
    with st.form("tag.form", border=False):
        # The text is kept under a key of its own, as a widget's state is dropped when the user leaves the page.
        st.session_state.setdefault("tag.box", st.session_state.get(_TEXT, EXAMPLE))
        st.session_state[_TEXT] = st.text_area("Chinese text", key="tag.box", height=110, label_visibility="collapsed")
        st.form_submit_button("Tag", type="primary", icon=":material/sell:")
    if not st.session_state[_TEXT].strip():
        st.stop()
    return Annotations([AnnotatedText(st.session_state[_TEXT], [], "1")], source="pasted text")


@st.cache_resource(max_entries=2, show_spinner=False)
def _read(files: tuple[tuple[str, bytes], ...]) -> Annotations:
    return read_texts([Upload(*file) for file in files])


def tagged(documents: Annotations, tagger: Tagger, project: Project | None) -> list[AnnotatedText]:
    """The documents with the tagger's spans, kept until either changes."""
    kept = st.session_state.get("tag.result")
    if kept is None or kept[0] is not tagger or (kept[1] is not documents and kept[1] != documents):
        with st.spinner("Tagging…", show_time=True):
            result = tag_documents(tagger, documents, project.folder if project else None)
        kept = st.session_state["tag.result"] = tagger, documents, result, list(pages_of(result, PAGE_CHARACTERS))
        st.session_state.pop(_CLICK, None)
        st.session_state.pop("tag.page", None)
    return kept[2]


def correct_button(project: Project | None, documents: Annotations) -> None:
    hint = "Add these sentences to the project, and correct their labels." if project else "Open a project first."
    if st.button("Annotate", icon=":material/edit:", disabled=project is None, help=hint) and project:
        unlabelled = [replace(document, spans=[]) for document in documents]
        if shell.attempt(Sentences(project).add, unlabelled, documents.source):
            shell.go_to("annotate")
        st.rerun()


def result(documents: list[AnnotatedText], tagger: Tagger) -> tuple[AnnotatedText, Explanation | None]:
    """Draw one page of the text. Returns it, and the reasons for the word that was clicked."""
    pages: list[AnnotatedText] = st.session_state["tag.result"][3]
    if not pages:
        shell.empty_state("There is no text to tag", "The files are empty.")
    with st.container(border=True):
        number = 1
        if len(pages) > 1:
            number = st.pagination(len(pages), key="tag.page", on_change=_click, args=(None,))
        page, offset = pages[number - 1], st.session_state.get(_CLICK)
        explanation = None if offset is None else tagger.explain(page.text, offset)
        counts = Counter(span.label for document in documents for span in document.spans)
        legend = {label: f"{name} ({counts[label]:,})" for label, name in LABEL_NAMES.items()}
        focus = (explanation.start, explanation.end) if explanation else None
        span_view(
            page.text, page.spans, legend, key="tag.view", on_click=_click, focus=focus, large=len(page.text) < 600
        )
    return page, explanation


def _click(offset: int | None) -> None:
    st.session_state[_CLICK] = offset


def explain(page: AnnotatedText, explanation: Explanation | None, tagger: Tagger) -> None:
    if explanation is None:
        if st.session_state.get(_CLICK) is None:
            st.caption("Click any word to see its six probabilities and the features that drove them.")
        else:
            st.caption("The tagger did not weigh this: it is not a common noun, nor spelt like one that it knows.")
        return
    names = {**LABEL_NAMES, NO_ENTITY: "No entity"}
    heading(f"{page.text[explanation.start : explanation.end]} · {names[explanation.label]}")
    span: Span | None = next((span for span in page.spans if span.start == explanation.start), None)
    if explanation.label != NO_ENTITY and span and span.extent:
        paragraph(f"Whole phrase: {page.text[slice(*span.extent)]}", quiet=True)
    charts.probabilities(explanation.probabilities, names)
    if tagger.threshold is not None:
        st.caption(f"A word is tagged from {tagger.threshold:.0%}, unless a likelier one overlaps it.")
    label, rival = names[explanation.label], names[explanation.rival]
    st.caption(
        f"Weights above 0 speak for **{label}**, and below for **{rival}**.",
        help=NETWORK_HELP if tagger.network else None,
    )
    rows = [(f"{pull:+.2f}".replace("-", "−"), plain(str(item))) for item, pull in explanation.drivers(8)]
    st.table(pd.DataFrame(rows, columns=["Weight", "Strongest features"]), border="horizontal", hide_index=True)
