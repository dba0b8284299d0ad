"""What the tagger's pages share: choosing a model, giving text, and downloading it."""

from collections.abc import Callable, Sequence

import streamlit as st

from canon import io
from canon.io.spans import AnnotatedText
from canon.ui import shell
from canon.workspace.project import Project
from canon.workspace.taggers import DEFAULT, Model, Taggers

FILE_HELP = "Text files, a table with a text column, JSON Lines, CoNLL, brat or ACE, alone or in a zip."
FORMATS = {"jsonl": "JSON Lines", "conll": "CoNLL, BIO", "bmes": "CoNLL, BMES", "brat": "brat"}


def model_choice(project: Project | None) -> Model:
    """The project's current model, with a menu of the others if it has any."""
    if project is None:
        return DEFAULT
    taggers = Taggers(project)
    models, current = {model.name: model for model in taggers.all()}, taggers.current()
    if len(models) > 1:
        st.session_state["nominal.model"] = current.name
        st.selectbox(
            "Model",
            models,
            key="nominal.model",
            on_change=lambda: shell.attempt(taggers.choose, models[st.session_state["nominal.model"]]),
            label_visibility="collapsed",
            width=170,
        )
    return current


def uploads(key: str) -> list[io.Upload]:
    files = st.file_uploader("Files", accept_multiple_files=True, key=key, help=FILE_HELP)
    return [io.Upload(file.name, file.getvalue()) for file in files]


def download_menu(documents: Callable[[], Sequence[AnnotatedText]], name: str) -> None:
    if st.button("Download", icon=":material/download:"):
        _download(documents, name)


@st.dialog("Download")
def _download(documents: Callable[[], Sequence[AnnotatedText]], name: str) -> None:
    chosen = st.pills("Format", FORMATS, default="jsonl", required=True, format_func=FORMATS.__getitem__)
    name += io.SPAN_FORMATS[chosen]
    with shell.reporting():
        data = io.annotation_bytes(documents(), chosen)
        st.download_button(f"Save {name}", data, name, on_click="ignore", type="primary", icon=":material/save_alt:")
