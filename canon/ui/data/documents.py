"""The document view, where mentions are added, removed and resized with the mouse."""

import streamlit as st

from canon.ui import shell, tables
from canon.ui.data import finding
from canon.ui.span_editor import span_editor
from canon.ui.text import heading, plain, shorten
from canon.workspace.documents import Document, find_documents
from canon.workspace.project import Project
from canon.workspace.wording import count

DOCUMENTS_ON_A_PAGE = 10
LABELS = {"PER": "Person", "ORG": "Organisation", "LOC": "Place"}


def show(project: Project) -> None:
    if (documents := project.data.documents) is None:
        st.info("This project has names, but not the documents that they came from. Upload those under Add more.")
        return
    finding.offer_retraining(project)
    left, right = st.columns([1, 3], gap="medium")
    with left:
        query = st.text_input("Search", type="search", placeholder="Search", label_visibility="collapsed", live=True)
        found, key = find_documents(project.data, query), f"documents {hash(query)}"
        ids = documents["doc_id"].iloc[found[tables.page_of(len(found), DOCUMENTS_ON_A_PAGE, key)]].tolist()
        chosen = st.query_params.get("document", "")
        if chosen not in (texts := project.data.texts([chosen, *ids])):
            chosen = ids[0] if ids else ""
        with st.container(gap="xxsmall", key="document-list"):
            for doc_id in ids:
                opening = shorten(" ".join(texts[doc_id][:200].split()), 36)
                st.button(
                    f"{plain(shorten(doc_id, 30))}  \n:gray[:small[{plain(opening)}]]",
                    key=f"document {doc_id}",
                    type="secondary" if doc_id == chosen else "tertiary",
                    size="medium",
                    width="stretch",
                    wrap=True,
                    on_click=_open,
                    args=(doc_id,),
                )
        tables.pager(len(found), DOCUMENTS_ON_A_PAGE, key, "document")
    if chosen:
        with right.container(border=True):
            _document(Document(project, chosen))


def _open(doc_id: str) -> None:
    st.query_params["document"] = doc_id
    st.query_params.pop("at", None)


def _document(document: Document) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(document.doc_id)
        st.caption(count(document.mention_count, "mention"), width="content")
        number = 0
        if document.section_count > 1:
            at = st.query_params.get("at", "")
            first = document.section_of(int(at)) if at.isdecimal() else 0
            number = st.pagination(document.section_count, default=first + 1, key=f"sections {document.doc_id}") - 1
    section = document.section(number)
    labels = LABELS | {span.label: span.label for span in section.spans.values() if span.label not in LABELS}
    span_editor(
        section.text,
        list(section.spans.values()),
        labels,
        key=f"editor-{hash((document.doc_id, number))}",
        on_change=lambda spans: shell.attempt(document.save, section, spans),
        snap_to_words=True,
    )
