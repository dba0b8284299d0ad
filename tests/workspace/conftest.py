import pytest

from canon.sampling.settings import Settings
from canon.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def project(workspace):
    return workspace.create("Minutes")


@pytest.fixture(scope="session")
def finished_archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    project = Workspace(folder).create_sample()
    status = project.runs.start(Settings(sweeps=30)).wait()
    assert status.state == "finished", status.error
    project.export(folder / "project.zip")
    return folder / "project.zip"


@pytest.fixture
def finished(workspace, finished_archive):
    """The politics sample, with a run."""
    return workspace.import_archive(finished_archive)
