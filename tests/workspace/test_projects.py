import io
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import pytest

from canon.errors import CanonError, InputError


def archive_of(project):
    project.export(file := io.BytesIO())
    return file.getvalue()


def with_member(archive, name, data):
    with zipfile.ZipFile(file := io.BytesIO(archive), "a", zipfile.ZIP_DEFLATED) as extended:
        extended.writestr(name, data)
    return file


def test_create_rename_and_delete(workspace):
    first, second = workspace.create("Minutes"), workspace.create("Minutes")
    assert second.name == "Minutes (2)"
    first.rename("../../**Letters**")
    workspace.delete(second.id)
    assert [(listing.id, listing.name) for listing in workspace.projects()] == [(first.id, "../../**Letters**")]
    with pytest.raises(CanonError, match="deleted"):
        second.seeds.add_column("office")
    with pytest.raises(InputError, match="name"):
        workspace.create("  ")
    assert len(list(workspace.folder.iterdir())) == 1


@pytest.mark.parametrize("id_", ["..", "", "../workspace", "0123456789ab"])
def test_only_a_projects_id_opens_or_deletes(workspace, id_):
    for action in workspace.open, workspace.delete:
        with pytest.raises(CanonError, match="not in this workspace"):
            action(id_)


def test_the_sample_is_offered_once(workspace):
    workspace.welcome()
    (listing,) = workspace.projects()
    assert workspace.open(listing.id).data.size > 100
    workspace.delete(listing.id)
    workspace.welcome()
    assert not workspace.projects()


def test_an_archive_carries_everything(finished, workspace, tmp_path):
    finished.seeds.add_column("party")
    finished.export(tmp_path / "copy.zip")
    with pytest.raises(CanonError, match="exists"):
        finished.export(tmp_path / "copy.zip")
    copy = workspace.import_archive(tmp_path / "copy.zip")
    assert copy.id != finished.id
    assert copy.history() == finished.history()
    pd.testing.assert_frame_equal(copy.data.mentions, finished.data.mentions)
    pd.testing.assert_frame_equal(copy.result().table, finished.result().table)
    copy.undo()
    assert "party" in finished.seeds.columns and "party" not in copy.seeds.columns


@pytest.mark.parametrize("name", ["../escape", "/etc/escape", "runs/../../escape", "C:\\escape", "runs\\..\\escape"])
def test_an_unsafe_path_is_refused(project, workspace, name):
    with pytest.raises(InputError, match="unsafe path"):
        workspace.import_archive(with_member(archive_of(project), name, b"x"))
    assert list(workspace.folder.iterdir()) == [project.folder]


def test_an_archive_that_expands_too_far_is_refused(project, workspace):
    with pytest.raises(InputError, match="would expand to"):
        workspace.import_archive(with_member(archive_of(project), "frames/zeros", bytes(70 << 20)))


def test_a_cut_or_foreign_archive_is_refused(workspace):
    archive = archive_of(workspace.create_sample())
    middle = len(archive) // 2
    for broken in b"", archive[:middle], archive[:-1], archive[:middle] + bytes(64) + archive[middle + 64 :]:
        with pytest.raises(InputError, match="not a whole project archive"):
            workspace.import_archive(io.BytesIO(broken))
    with pytest.raises(InputError, match="not a Canon project"):
        workspace.import_archive(with_member(b"", "letter.txt", b"Dear Ada"))
    assert len(list(workspace.folder.iterdir())) == 1


def test_a_newer_format_is_refused(project, workspace):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(CanonError, match="newer Canon"):
        workspace.import_archive(io.BytesIO(archive_of(project)))
    (listing,) = workspace.projects()
    assert "newer Canon" in listing.problem


@pytest.mark.parametrize("kept", [0, 50, 5000])
def test_a_truncated_project_is_listed_with_its_problem_and_can_be_deleted(project, workspace, kept):
    path = project.folder / "project.sqlite"
    path.write_bytes(path.read_bytes()[:kept])
    (listing,) = workspace.projects()
    assert "damaged or cut short" in listing.problem
    workspace.delete(listing.id)
    assert not workspace.projects()


def test_a_truncated_table_is_named(workspace):
    project = workspace.create_sample()
    for path in (project.folder / "frames").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(CanonError, match=r"parquet is damaged"):
        _ = project.data.mentions
