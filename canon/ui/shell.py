"""What every page shares: the open project, headings, empty states, errors and the progress of jobs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import streamlit as st

from canon.errors import UNFINISHED, CanonError
from canon.results.result import Result
from canon.ui.text import plain
from canon.workspace.background.jobs import Job
from canon.workspace.project import Project
from canon.workspace.wording import duration
from canon.workspace.workspace import Workspace

_PROJECT, _ERRORS, _NOTICES = "shell.project", "shell.errors", "shell.notices"


def workspace() -> Workspace:
    return Workspace()


def open_project() -> Project | None:
    """The project that this tab has open, if any."""
    id_ = st.session_state.get(_PROJECT)
    try:
        return workspace().open(id_) if id_ else None
    except CanonError:
        return None


def project() -> Project:
    """The project that this tab has open. Without one, the page ends here."""
    if (opened := open_project()) is None:
        empty_state("No project is open", "Create a project, or open a sample.", "projects", "Go to Projects")
    return opened


def choose_project(id_: str | None) -> None:
    """Open another project in this tab, and forget what was chosen or typed in the last one."""
    if st.session_state.get(_PROJECT) not in (None, id_):
        for key in list(st.session_state):
            if key not in (_ERRORS, _NOTICES):
                del st.session_state[key]
        st.query_params.clear()
    st.session_state[_PROJECT] = id_
    if id_:
        st.query_params["project"] = id_
    else:
        st.query_params.pop("project", None)


def chosen_project_id() -> str | None:
    return st.query_params.get("project") or st.session_state.get(_PROJECT)


def project_with_data() -> Project:
    """The open project, if it has mentions. If not, the page ends with what to do."""
    if not (opened := project()).data.size:
        empty_state("This project has no names yet", "Add documents or a table of names first.", "data", "Add data")
    return opened


def result() -> Result:
    """The open project's table, with all decisions. Without one, the page ends with what to do."""
    opened = project_with_data()
    if (found := opened.result()) is None:
        if (run := opened.runs.latest()) and run.running:
            empty_state("The table is being built", "It will be here as soon as the run ends.", "run", "Watch the run")
        empty_state("There is no table yet", "Start a run, and Canon works out who is who.", "run", "Go to Run")
    warn_if_unfinished(opened, found)
    return found


def warn_if_unfinished(project: Project, result: Result) -> None:
    with st.container():  # It is there in either case, so that the rest of the page keeps its place and its state.
        if not result.info["finished"]:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.warning(UNFINISHED, icon=":material/warning:")
                if project.runs.hides_a_finished_table():
                    st.button("Use the finished table", on_click=attempt, args=(project.runs.prefer, None))


def header(title: str, caption: str) -> Any:
    """The page's title and one line on what it is for. Returns a place at its right for the page's main buttons."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.title(title, anchor=False)
            st.caption(caption)
        actions = st.container(horizontal=True, width="content", vertical_alignment="center")
    with st.container():
        for message in st.session_state.pop(_ERRORS, []):
            show_error(message)
    return actions


def empty_state(title: str, text: str, page: str | None = None, label: str = "") -> NoReturn:
    """End the page with what to do next, and a button to the page where that is done."""
    with st.container(border=True, horizontal_alignment="center"):
        st.space("medium")
        st.subheader(title, anchor=False, text_alignment="center")
        st.caption(text, text_alignment="center")
        if page and st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
            go_to(page)
        st.space("medium")
    st.stop()


def go_to(page: str, **parameters: str | int | None) -> NoReturn:
    """Switch to `pages/PAGE.py`. Inspect takes `entity`, `column` and `mention`."""
    st.switch_page(f"pages/{page}.py", query_params=address(**parameters))


def link_to(page: str, label: str, icon: str | None = None, **parameters: str | int | None) -> None:
    """A link to `pages/PAGE.py`, which also opens in a new tab. The label is shown as plain text."""
    st.page_link(f"pages/{page}.py", label=plain(label), icon=icon, query_params=address(**parameters))


def address(**parameters: str | int | None) -> dict[str, str]:
    """Query parameters for a place in the open project."""
    given = {"project": st.session_state.get(_PROJECT), **parameters}
    return {name: str(value) for name, value in given.items() if value is not None}


def show_error(error: Exception | str) -> None:
    st.error(plain(str(error)), icon=":material/error:")


@contextmanager
def reporting() -> Iterator[None]:
    """Show an error that the user can put right in place, and carry on with the page after the block."""
    try:
        yield
    except (CanonError, OSError) as error:
        show_error(error)


def attempt(action: Callable[..., object], *arguments: Any, notice: str = "") -> Any:
    """Do something from a callback or before a rerun. Its error shows under the next header; success, as `notice`.

    Returns whether it worked. That is typed `Any` because Streamlit's types ask callbacks to return None.
    """
    try:
        action(*arguments)
    except (CanonError, OSError) as error:
        complain(str(error))
        return False
    if notice:
        notify(notice)
    return True


def complain(text: str) -> None:
    st.session_state.setdefault(_ERRORS, []).append(text)


def notify(text: str) -> None:
    """Show plain text in a toast when the page is next drawn."""
    st.session_state.setdefault(_NOTICES, []).append(text)


def show_notices() -> None:
    with st.container():
        for text in st.session_state.pop(_NOTICES, []):
            st.toast(plain(text), icon=":material/check:")


def watch(job: Job, *, is_slow: bool = False, until: Callable[[], bool] = lambda: False) -> None:
    """A live progress bar with a Stop button. Shows why the job failed.

    The whole page reruns when the job ends, or `until` holds. A job that `is_slow` to report shows the time so far,
    and Stop does not wait for it.
    """
    status = job.status
    if status.state == "running":
        _progress(job, is_slow, until)
    elif status.state == "failed":
        show_error(status.error)


@st.fragment(run_every=0.5)
def _progress(job: Job, is_slow: bool, until: Callable[[], bool]) -> None:
    status = job.status
    if status.state != "running" or until():
        st.rerun()
    text = ("Stopping" if job.stopping else status.message) + "…"
    if is_slow:
        text += f" {duration(time.time() - job.started)} so far"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(status.fraction or 0.0, 1.0), plain(text))
        stop = job.abandon if is_slow else job.stop
        st.button("Stop", f"stop {job.folder}", on_click=attempt, args=(stop,), disabled=job.stopping)
