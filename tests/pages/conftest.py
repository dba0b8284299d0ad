"""Fixtures for tests that drive a page without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from canon.paths import APP_FOLDER
from canon.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("CANON_WORKSPACE", str(tmp_path / "workspace"))
    return Workspace()


@pytest.fixture
def finished(workspace, finished_archive):
    return workspace.import_archive(finished_archive)


class Page:
    def __init__(self, name, project, **query):
        self.app = AppTest.from_file(APP_FOLDER / "pages" / f"{name}.py", default_timeout=120)
        self.app.session_state["shell.project"] = project.id
        self.app.query_params.update(query)
        self.run()

    def run(self):
        assert not self.app.run().exception

    def find(self, kind, label):
        return next((widget for widget in self.app.get(kind) if widget.label == label), None)

    def set(self, kind, label, value):
        self.find(kind, label).set_value(value)
        self.run()

    def press(self, label):
        self.set("button", label, True)

    @property
    def text(self):
        kinds = "subheader", "markdown", "caption", "info", "warning", "error"
        return "\n".join(element.value for kind in kinds for element in self.app.get(kind)).replace("\\", "")


@pytest.fixture
def open_page(monkeypatch):
    """`open_page("run", project)` runs a page's script alone, with no spare worker and no links to other pages."""
    monkeypatch.setattr("canon.workspace.runs.keep_ready", lambda warm_up: None)
    monkeypatch.setattr("streamlit.page_link", lambda *arguments, **options: None)
    monkeypatch.setattr("streamlit.switch_page", lambda *arguments, **options: None)
    return Page
