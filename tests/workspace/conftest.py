import pytest

from canon.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def project(workspace):
    return workspace.create("Minutes")


@pytest.fixture
def finished(workspace, finished_archive):
    """The politics sample, with a run."""
    return workspace.import_archive(finished_archive)
