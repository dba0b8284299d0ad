"""What the tagger's pages share: choosing a model, giving text, and downloading it."""

from collections.abc import Callable, Sequence

import streamlit as st

from canon import io
from canon.io.annotations.spans import AnnotatedText
from canon.ui import shell
from canon.workspace.project import Project
from canon.workspace.tagging.taggers import DEFAULT, Model, Taggers

FILE_HELP = "Text files, a table with a text column, JSON Lines, CoNLL, brat or ACE, alone or in a zip."
FORMATS = {"jsonl": "JSON Lines", "conll": "CoNLL, BIO", "bmes": "CoNLL, BMES", "brat": "brat"}


def model_choice(project: Project | None) -> Model:
    """The project's current model, with a menu of the others if it has any."""
    if project is None:
        return DEFAULT
    taggers = Taggers(project)
    models, current = taggers.all(), taggers.current()
    if len(models) > 1:
        model_menu(models, current, "nominal.model", lambda model: shell.attempt(taggers.choose, model))
    return current


def model_menu(models: list[Model], shown: Model, key: str, on_change: Callable[[Model], object]) -> None:
    by_name = {model.name: model for model in models}

    def changed() -> None:
        if model := by_name.get(st.session_state[key]):
            on_change(model)

    st.session_state[key] = shown.name
    st.selectbox("Model", by_name, key=key, on_change=changed, label_visibility="collapsed", width=190)


def uploads(key: str, label: str = "Files", help: str = FILE_HELP, *, several: bool = True) -> list[io.Upload]:
    """Files that stay until the user removes them or `forget_uploads` is called.

    Streamlit empties an uploader when its page or dialog is left, so each file moves at once to a list of its own.
    """
    state = st.session_state
    kept: dict[str, io.Upload] = state.setdefault(key, {})
    uploader, listing = f"{key}.uploader.{state.setdefault(f'{key}.round', 0)}", f"{key}.names"

    def take() -> None:
        if files := state[uploader] if several else list(filter(None, [state[uploader]])):
            state[key] = (state[key] if several else {}) | {f.name: io.Upload(f.name, f.getvalue()) for f in files}
            state[f"{key}.round"] += 1

    def drop() -> None:
        state[key] = {name: file for name, file in state[key].items() if name in state[listing]}

    st.file_uploader(label, accept_multiple_files=several, key=uploader, help=help, on_change=take)
    if kept:
        state[listing] = list(kept)
        st.multiselect(f"{label} in use", list(kept), key=listing, on_change=drop, label_visibility="collapsed")
    return list(kept.values())


def forget_uploads(key: str) -> None:
    st.session_state[key] = {}


def download_menu(documents: Callable[[], Sequence[AnnotatedText]], name: str, *, disabled: bool = False) -> None:
    if st.button("Download", icon=":material/download:", disabled=disabled):
        _download(documents, name)


@st.dialog("Download")
def _download(documents: Callable[[], Sequence[AnnotatedText]], name: str) -> None:
    chosen = st.pills("Format", FORMATS, default="jsonl", required=True, format_func=FORMATS.__getitem__)
    name += io.SPAN_FORMATS[chosen]
    with shell.reporting():
        data = io.annotation_bytes(documents(), chosen)
        st.download_button(f"Save {name}", data, name, on_click="ignore", type="primary", icon=":material/save_alt:")
