"""What surrounds every page: the theme's extras, the choice of project, and the history."""

import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

import streamlit as st

from canon.errors import CanonError
from canon.ui import charts, shell
from canon.ui.text import paragraph, plain, shorten
from canon.workspace.background.preload import preload
from canon.workspace.project import Project
from canon.workspace.storage.store import Step
from canon.workspace.wording import ago
from canon.workspace.workspace import Listing

ASSETS = Path(__file__).parent / "assets"


def dress() -> None:
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide", initial_sidebar_state=200)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    st.html(ASSETS / "style.css")


def show(page: st.Page) -> None:
    """Draw the sidebar and the page."""
    listings = _settle_project()
    with st.sidebar:
        if project := shell.open_project():
            with st.container(gap="xsmall"):
                _project_menu(project, listings)
                _history_buttons(project)
        shell.show_notices()
        st.html(f"<script>{(ASSETS / 'keys.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True)
    try:
        page.run()
    finally:
        _prepare_pages()
        if project:
            preload(project)


@cache
def _prepare_pages() -> None:
    """Load what other pages need, so that the first visit to each is quick."""

    def prepare() -> None:
        charts.prepare()
        import_module("canon.evaluation.charts").prepare()
        import_module("canon.workspace.evaluation")

    threading.Thread(target=prepare, daemon=True).start()


def handle_error(error: Exception) -> bool:
    """Show an error that the user can put right as a message, with no traceback."""
    if expected := isinstance(error, CanonError | OSError):
        shell.show_error(error)
    return expected


def _settle_project() -> list[Listing]:
    """Open the project in the address, else this tab's, else the last changed. A new workspace gets the sample."""
    workspace = shell.workspace()
    workspace.welcome()
    listings = [listing for listing in workspace.projects() if not listing.problem]
    chosen = shell.chosen_project_id()
    if chosen is None:
        chosen = listings[0].id if listings else None
    elif not shell.attempt(workspace.open, chosen):
        chosen = None
    shell.choose_project(chosen)
    return listings


def _project_menu(project: Project, listings: list[Listing]) -> None:
    names = {listing.id: listing.name for listing in sorted(listings, key=lambda listing: listing.name.casefold())}
    names.setdefault(project.id, project.name)
    key = f"project menu {project.id}"
    st.selectbox(
        "Project",
        list(names),
        list(names).index(project.id),
        format_func=lambda id_: names.get(id_, ""),
        key=key,
        label_visibility="collapsed",
        on_change=lambda: shell.choose_project(st.session_state[key]),
    )


def _history_buttons(project: Project) -> None:
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for verb, step, done in ("Undo", project.next_undo(), "Undone"), ("Redo", project.next_redo(), "Redone"):
            st.button(
                verb,
                key=verb.lower(),
                icon=f":material/{verb.lower()}:",
                size="medium",
                width="stretch",
                disabled=step is None,
                on_click=_turn,
                args=(project.undo if verb == "Undo" else project.redo, step, done),
            )
    if st.button("History", icon=":material/history:", size="medium", width="stretch"):
        _history(project)
    step = project.next_undo()
    st.caption(f"Saved: {plain(shorten(step.description, 200))}" if step else "Edits are saved at once", wrap=False)


def _turn(action: Callable[[Step], Step], step: Step, done: str) -> None:
    shell.attempt(action, step, notice=f"{done}: {step.description}")


@st.dialog("History", width="medium", icon=":material/history:")
def _history(project: Project) -> None:
    st.caption("Every edit is saved at once. Going back keeps the later edits for Redo, until you make a new one.")
    steps, latest = project.history(50), project.next_undo()
    if not steps:
        st.info("Nothing has been edited yet.")
    for step in steps:
        with st.container(horizontal=True, vertical_alignment="center"):
            paragraph(step.description, quiet=step.undone)
            st.caption("undone" if step.undone else ago(step.at), width="content")
            label = "Now" if step == latest else "Redo to here" if step.undone else "Back to here"
            if st.button(label, key=f"step {step.id}", size="medium", width=110, disabled=step == latest):
                shell.attempt(project.return_to, step)
                st.rerun()
