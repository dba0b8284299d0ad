"""The Train page's controls for one model: use, download, rename or delete it, or import another."""

import re

import streamlit as st

from canon import io
from canon.ui import shell
from canon.ui.tagging import common
from canon.ui.text import plain
from canon.workspace.tagging.models import LONGEST_NAME, Model, Models


def show(taggers: Models, models: list[Model]) -> Model:
    """Draw the controls, and return the model that they are for: the one last picked here, or else the one in use."""
    current = taggers.current()
    model = next((model for model in models if model.number == st.session_state.get(_shown(model))), current)

    def button(label: str, icon: str | None = None, *, disabled: bool = False) -> bool:
        # With the model in its key, a late click cannot act on the model that is shown next.
        return st.button(label, f"train.{label}.{model.task.key}.{model.number}", icon=icon, disabled=disabled)

    with st.container(horizontal=True, vertical_alignment="center"):
        common.model_menu(models, model, "train.model", _pick)
        if button("In use" if model == current else "Use this model", disabled=model == current):
            shell.attempt(taggers.choose, model)
            st.rerun()
        st.space("stretch")
        file_name = re.sub(r"[^\w -]", "_", model.name) + ".zip"
        st.download_button("Download", model.archive, file_name, on_click="ignore", icon=":material/download:")
        if button("Rename", ":material/edit:", disabled=not model.number):
            _rename(taggers, model)
        if button("Delete", ":material/delete:", disabled=not model.number):
            _delete(taggers, model)
        if button("Import a model", ":material/upload:"):
            _import(taggers)
    with shell.reporting():
        st.caption(plain(model.summary()))
    return model


def verdict(taggers: Models, number: int) -> None:
    """Say so if a training left the model in use as it was."""
    model, current = next((model for model in taggers.all() if model.number == number), None), taggers.current()
    if model is None or model == current or (found := model.verdict()).get("adopted", True):
        return
    reason = "There were no held-out mentions to score it on."
    if "f1" in found:
        reason = f"Its F was {found['f1']:.3f}, against {found['rival_f1']:.3f} for the model in use at the time."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(plain(f"{model.name} is ready, but {current.name} is in use. {reason}"))
        st.button(plain(f"Use {model.name}"), on_click=shell.attempt, args=(taggers.choose, model))


def _shown(model: Model) -> str:
    return f"train.shown.{model.task.key}"


def _pick(model: Model) -> None:
    st.session_state[_shown(model)] = model.number


@st.dialog("Rename the model")
def _rename(taggers: Models, model: Model) -> None:
    with st.form("train.rename", border=False):
        name = st.text_input("Name", model.name, max_chars=LONGEST_NAME)
        if st.form_submit_button("Save the name", type="primary"):
            with shell.reporting():
                taggers.rename(model, name)
                st.rerun()


@st.dialog("Delete the model")
def _delete(taggers: Models, model: Model) -> None:
    successor = f" {taggers.default.name} will be used in its place." * (model == taggers.current())
    st.markdown(f"Undo cannot bring it back.{successor}")
    if st.button(plain(f"Delete {model.name} for good"), f"train.confirm.{model.number}", type="primary"):
        shell.attempt(taggers.delete, model, notice=f"Deleted {model.name}")
        st.rerun()


@st.dialog("Import a model")
def _import(taggers: Models) -> None:
    if file := st.file_uploader("A zip file from Download, or a zip of a model from the command line", type="zip"):
        with shell.reporting():
            model = taggers.import_model(io.Upload(file.name, file.getvalue()))
            _pick(model)
            shell.notify(f"Imported {model.name}")
            st.rerun()
