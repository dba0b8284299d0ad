"""What the Tag, Annotate and Train pages share: choosing a task and a model, giving text, and downloading it."""

from collections.abc import Callable, Iterable, Sequence

import streamlit as st

from canon import io
from canon.io.annotations.spans import AnnotatedText
from canon.ui import shell
from canon.workspace.project import Project
from canon.workspace.tagging.finders import Finders
from canon.workspace.tagging.models import Model, Models, default_model
from canon.workspace.tagging.taggers import Taggers
from canon.workspace.tagging.tasks import NAMES, NOMINALS, Task

TASKS = {NAMES.key: ("Names", NAMES), NOMINALS.key: ("Chinese descriptions", NOMINALS)}
_TASK, _SWITCH, _IN_ADDRESS = "tagging.task", "tagging.switch", "tagging.task in the address"
FILE_HELP = "Text files, a table with a text column, JSON Lines, CoNLL, brat or ACE, alone or in a zip."
FORMATS = {"jsonl": "JSON Lines", "conll": "CoNLL, BIO", "bmes": "CoNLL, BMES", "brat": "brat"}


def task_choice(project: Project | None) -> Task:
    """The switch between the two tasks, which the three pages and their address share."""
    state = st.session_state
    if (asked := st.query_params.get("task")) in TASKS and asked != state.get(_IN_ADDRESS):
        state[_TASK] = asked
    elif _TASK not in state:
        has_only_names = project and len(Finders(project).sentences) and not len(Taggers(project).sentences)
        state[_TASK] = NAMES.key if has_only_names else NOMINALS.key
    # A widget's state ends with its page, so the choice is kept apart from it.
    st.query_params["task"] = state[_IN_ADDRESS] = state[_SWITCH] = state[_TASK]
    st.segmented_control(
        "Work on",
        TASKS,
        format_func=lambda key: TASKS[key][0],
        required=True,
        key=_SWITCH,
        on_change=lambda: state.update({_TASK: state[_SWITCH] or state[_TASK]}),
        label_visibility="collapsed",
    )
    return TASKS[state[_TASK]][1]


def models_of(project: Project, task: Task) -> Finders | Taggers:
    return Finders(project) if task is NAMES else Taggers(project)


def named_labels(task: Task, labels: Iterable[str]) -> dict[str, str]:
    """Each label with the name to show beside it. A user's own type is its own name."""
    return {label: task.label_names.get(label, "") for label in labels}


def model_choice(project: Project | None, task: Task) -> Model:
    """The project's current model, with a menu of the others if it has any."""
    if project is None:
        return default_model(task)
    own: Models = models_of(project, task)
    models, current = own.all(), own.current()
    if len(models) > 1:
        model_menu(models, current, f"{task.key}.model", lambda model: shell.attempt(own.choose, model))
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
