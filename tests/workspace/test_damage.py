import pytest

from canon.errors import CanonError
from canon.results.decisions import merge_rows
from canon.sampling.settings import Settings

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")


def cut(project, pattern):
    (path,) = project.folder.glob(pattern)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_running_again_replaces_a_damaged_table_and_keeps_the_decisions(finished, workspace, tmp_path):
    finished.decide(merge := merge_rows(finished.result(), finished.result().table["entity"][:2]))
    finished.export(tmp_path / "copy.zip")
    project = workspace.import_archive(tmp_path / "copy.zip")
    cut(project, "runs/1/result-*/mentions.csv")
    with pytest.raises(CanonError, match="run again"):
        project.result()
    assert project.runs.start(Settings(sweeps=10)).wait().state == "finished"
    assert project.result().mentions["entity"].iloc[[side[0] for side in merge.sides]].nunique() == 1


def test_a_damaged_status_is_reported_and_the_table_still_opens(finished):
    cut(finished, "runs/1/status.json")
    status = finished.runs.latest().status
    assert status.state == "failed"
    assert "status.json is damaged" in status.error
    assert len(finished.result().table)


def test_a_run_with_a_damaged_record_is_set_aside_and_can_be_deleted(finished):
    cut(finished, "runs/1/job.json")
    assert finished.runs.all() == []
    assert finished.result() is None
    (run,) = finished.runs.damaged()
    finished.runs.delete(run)
    assert finished.runs.damaged() == []
