"""The parts of the Projects page."""

import io
import re
from functools import partial

import streamlit as st

from canon.ui import shell
from canon.ui.run.status import build_button
from canon.ui.text import heading, paragraph, plain
from canon.workspace.project import MOST_NAME_CHARACTERS, Project
from canon.workspace.runs import Run
from canon.workspace.samples import SAMPLES, describe_sample
from canon.workspace.wording import ago, count
from canon.workspace.workspace import Listing


def creation_buttons() -> None:
    if st.button("New project", icon=":material/add:"):
        _create()
    if sample := st.menu_button("Add a sample", list(SAMPLES), format_func=str.capitalize, icon=":material/science:"):
        with shell.reporting():
            shell.choose_project(shell.workspace().create_sample(sample).id)
            st.rerun()
    if st.button("Import", icon=":material/upload:"):
        _import()


def overview(project: Project) -> None:
    """Where the open project stands, with a button for the next step."""
    with st.container(border=True), shell.reporting():
        data, latest, current = project.data, project.runs.latest(), project.runs.current()
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall"):
                heading(project.name)
                if sample := project.setting("sample"):
                    paragraph(describe_sample(sample), quiet=True)
            if not data.size:
                _step_button("Add data", "data")
            elif latest and latest.running:
                _step_button("Watch the run", "run")
            elif current:
                _step_button("Open the table", "inspect")
            else:
                project.runs.get_ready()
                build_button(project)
        seeds, decisions = len(project.seeds.frame()), len(project.decisions.all())
        steps = [
            ("data", "1. Add data", count(data.size, "mention") if data.size else "Documents, or a table of names"),
            ("seeds", "2. Give examples", count(seeds, "seed row") if seeds else "Optional: a few rows you know"),
            ("run", "3. Build the table", _run_note(current)),
            ("review", "4. Check it", count(decisions, "decision") if decisions else "Settle the doubtful cases"),
        ]
        grid = st.grid(4, min_column_width=150, key="steps")
        for (page, title, note), done in zip(steps, (data.size, seeds, current, decisions), strict=True):
            with grid.container(gap=None):
                shell.link_to(page, title, ":material/check_circle:" if done else ":material/circle:")
                st.caption(note)


def _run_note(run: Run | None) -> str:
    if run is None:
        return "Not run yet"
    return f"Run {run.number}, {ago(run.started)}" + ", unfinished" * (run.status.state != "finished")


def _step_button(label: str, page: str) -> None:
    if st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
        shell.go_to(page)


def listing() -> None:
    workspace = shell.workspace()
    if not (listings := workspace.projects()):
        shell.empty_state("There are no projects yet", "Press New project to bring your own text, or add a sample.")
    st.subheader("All projects", anchor=False)
    for entry in listings:
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"project-{entry.id}"):
            with st.container(gap="xxsmall"):
                st.markdown(f"**{plain(entry.name)}**")
                if entry.problem:
                    shell.show_error(entry.problem)
                else:
                    st.caption(f"Changed {ago(entry.changed)}")
            _actions(entry)
    st.caption(f"Projects are kept on this computer, in {plain(str(workspace.folder))}. Nothing is sent anywhere.")


def _actions(entry: Listing) -> None:
    def button(label: str, icon: str) -> bool:
        return st.button(label, key=f"{label} {entry.id}", icon=f":material/{icon}:", size="medium")

    if not entry.problem:
        if entry.id == shell.chosen_project_id():
            st.badge("Open now", color="green")
        elif button("Open", "folder_open"):
            shell.choose_project(entry.id)
            st.rerun()
        if button("Rename", "edit"):
            _rename(entry)
        st.download_button(
            "Export",
            partial(_archive, entry.id),
            re.sub(r"\W+", "-", entry.name).strip("-") + ".canon.zip",
            "application/zip",
            key=f"Export {entry.id}",
            help="The whole project in one file, to keep or to send to a colleague.",
            on_click="ignore",
            icon=":material/download:",
            size="medium",
        )
    if button("Delete", "delete"):
        _delete(entry)


def _archive(id_: str) -> bytes:
    shell.workspace().open(id_).export(file := io.BytesIO())
    return file.getvalue()


def _ask_name(button: str, value: str = "") -> str | None:
    with st.form("name", border=False):
        name = st.text_input("Name", value, max_chars=MOST_NAME_CHARACTERS, placeholder="Council minutes, 1890–1914")
        return name if st.form_submit_button(button, type="primary") else None


@st.dialog("New project")
def _create() -> None:
    if (name := _ask_name("Create")) is not None:
        with shell.reporting():
            shell.choose_project(shell.workspace().create(name).id)
            shell.go_to("data")


@st.dialog("Rename the project")
def _rename(entry: Listing) -> None:
    if (name := _ask_name("Save", entry.name)) is not None:
        with shell.reporting():
            shell.workspace().open(entry.id).rename(name)
            st.rerun()


@st.dialog("Import a project")
def _import() -> None:
    if file := st.file_uploader("A file made with Export. It becomes a new project.", type="zip"):
        with shell.reporting(), st.spinner("Unpacking…"):
            project = shell.workspace().import_archive(file)
            shell.choose_project(project.id)
            shell.notify(f"Imported “{project.name}”")
            st.rerun()


@st.dialog("Delete the project?")
def _delete(entry: Listing) -> None:
    paragraph(f"“{entry.name}” will be removed with its data, seeds, runs and decisions. This cannot be undone.")
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Keep it"):
            st.rerun()
        if st.button("Delete for good", type="primary"):
            if shell.attempt(shell.workspace().delete, entry.id, notice=f"Deleted “{entry.name}”"):
                shell.choose_project(None if entry.id == shell.chosen_project_id() else shell.chosen_project_id())
            st.rerun()
