import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from canon.errors import CanonError, InputError
from canon.jit import compiling
from canon.results import decisions
from canon.review.queue import answer
from canon.sampling.settings import Settings
from canon.workspace import runs
from canon.workspace.background import jobs
from canon.workspace.compare import compare
from canon.workspace.explore import Explorer
from canon.workspace.queries import questions

FILES = ("table.csv", "mentions.csv", "cells.csv")


def until(condition, run):
    while not condition():
        assert run.running, run.status
        time.sleep(0.01)


def written(run):
    (folder,) = run.result_folders()
    return [(folder / name).read_bytes() for name in FILES]


@contextmanager
def holding():
    """Runs that start within this wait at their first table."""
    folder = str(Path(__file__).parent)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
        patch.setattr(jobs, "_spares", {})
        patch.setattr(runs, "perform_run", import_module("held").held_run)
        yield


def test_three_runs_at_once_and_a_stop_and_a_kill_give_one_result(workspace):
    projects, settings = [workspace.create_sample() for _ in range(3)], Settings(sweeps=60)
    with holding():
        stopped, killed = (project.runs.start(settings) for project in projects[1:])
    unbroken = projects[0].runs.start(settings)
    with pytest.raises(CanonError, match="still going"):
        projects[1].runs.start()
    for run in stopped, killed:
        run.stop()
    assert stopped.wait().state == killed.wait().state == "stopped"
    assert not projects[1].result().info["finished"]

    with holding():
        projects[2].runs.resume()
    try:
        until(lambda: killed.status.detail, killed)
    finally:
        killed.kill()
    assert killed.status.state == "failed" and "killed" in killed.status.error
    assert projects[2].result() is not None

    for project in projects[1:]:
        project.seeds.add_column("edited since")
        project.runs.resume()
    assert [run.wait().state for run in (unbroken, stopped, killed)] == ["finished"] * 3
    assert written(unbroken) == written(stopped) == written(killed)
    assert projects[2].result().info["resumed_from_sweep"] > 0


CRAMPED_START = """
import pathlib, resource, sys
from canon.workspace.project import Project
resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
Project(pathlib.Path(sys.argv[1])).runs.start()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file size to set.")
def test_a_run_with_no_room_to_save_says_so_and_keeps_the_earlier_table(finished):
    no_bytecode = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # The limit would cut it short, in the worker too.
    subprocess.run([sys.executable, "-c", CRAMPED_START, finished.folder], env=no_bytecode, check=True)
    status = finished.runs.latest().wait()
    assert status.state == "failed" and re.search("not written|disk is full", status.error)
    assert finished.runs.current().number == 1
    assert finished.runs.resume().wait().state == "finished"


def test_a_run_without_data_is_refused(project):
    with pytest.raises(InputError, match="no mentions"):
        project.runs.start()
    assert not project.runs.all()


def test_a_failing_job_gives_its_reason(project):
    status = project.jobs("checks").start(Path.read_text).wait()
    assert status.state == "failed" and "AttributeError" in status.error


def test_decisions_show_at_once_bind_the_next_run_and_can_be_taken_back(finished):
    before = finished.result()
    first, second, third = before.table["entity"][:3]
    finished.decide(decisions.merge_rows(before, [first, second]))
    finished.decide(decisions.fix_cell(finished.result(), third, "suffix", "Esq."))
    finished.seeds.rename_column("suffix", "ending")
    corrected = finished.result()
    assert len(corrected.table) == len(before.table) - 1
    assert len(compare(before, corrected).merged) == len(compare(corrected, before).split) == 1
    assert compare(before, corrected).changed.query("entity == @third")["now"].tolist() == ["Esq."]
    assert b"Esq." in finished.export_bytes("table", "csv")
    assert finished.runs.changes_since(finished.runs.current()) == ["seeds", "decisions"]

    run = finished.runs.start(Settings(sweeps=20))
    assert run.wait().state == "finished", run.status.error
    rerun = run.result()
    assert rerun.table.set_index("entity").at[third, "ending"] == "Esq."
    leads = [decisions.anchors(before, decisions.mentions_of(before, entity))[0] for entity in (first, second)]
    assert rerun.mentions["entity"].iloc[leads].nunique() == 1

    with pytest.raises(CanonError, match="rebuilt"):
        finished.decide(decisions.mark_junk(corrected, [0]), about=corrected)
    finished.runs.delete(run)
    for id_ in finished.decisions.all():
        finished.decisions.remove(id_)
    pd.testing.assert_frame_equal(finished.result().table, before.table)


def test_a_table_is_shown_only_with_its_own_data(finished):
    finished.decide(decisions.mark_junk(finished.result(), [0]))
    finished.add_data(pd.DataFrame({"mention": ["Ivo Brandt"]}))
    assert finished.result() is not None
    finished.add_data(pd.DataFrame({"mention": ["Ada Kell"]}), replace=True)
    assert finished.result() is None and not finished.decisions.all()
    finished.undo()
    assert finished.result().mentions["entity"].iat[0] == ""


def test_a_promoted_row_is_a_seed_with_its_id(finished):
    result = finished.result()
    first_seed, entity = result.seeds["entity"].iat[0], result.table["entity"].iat[-1]
    finished.decide(decisions.fix_cell(result, first_seed, "suffix", "Esq."))
    for promoted in entity, entity, first_seed:
        finished.promote(promoted)
    seeds = finished.seeds.frame()
    assert seeds["entity"].tolist() == [first_seed, *[""] * (len(result.seeds) - 1), entity]
    assert seeds["suffix"].iat[0] == "Esq."


def test_the_threshold_is_saved(finished):
    filled = (finished.result().table != "").sum().sum()
    finished.set_threshold(0.0)
    assert finished.result().info["threshold"] == 0 and (finished.result().table != "").sum().sum() >= filled


@pytest.mark.parametrize("ranked_in_a_click", [0, 10**6])
def test_the_queue_moves_on_after_each_answer_and_skip(finished, monkeypatch, ranked_in_a_click):
    monkeypatch.setattr(questions, "MENTIONS_RANKED_IN_A_CLICK", ranked_in_a_click)
    asked = []
    for same in False, None, True, False:
        asked.append(question := finished.questions()[0])
        result = finished.result()
        for side in question.left, question.right:
            assert set(result.mentions["entity"].iloc[list(side.mentions)]) == {side.entity}
        if same is None:
            finished.decisions.skip(question.key)
        else:
            finished.decide(answer(result, question, same))
    assert len({question.key for question in asked}) == 4
    for _ in asked:
        finished.undo()
    assert finished.questions()[0].key == asked[0].key


def test_exploring(finished):
    explorer = Explorer.of(finished.result())
    row = explorer.table.iloc[explorer.find("THIBAULT renee")[0]]
    assert row["last"] == "Thibault"
    assert len(explorer.find(only="seeds")) == len(finished.seeds.grid()) and not len(explorer.find("nobody at all"))
    firsts = explorer.table["first"].iloc[explorer.find(by="first", descending=False)].str.lower().tolist()
    assert firsts == sorted(firsts, key=lambda first: (not first, first))
    assert explorer.spellings(row["entity"])["mentions"].sum() == row["mention_count"]
    assert explorer.cell(row["entity"], "last")["probability"].sum() == pytest.approx(1, abs=0.01)
    mention = int(explorer.mentions(row["entity"])[0])
    (passage,) = explorer.passages([mention], finished.data)
    shown = (passage.left + passage.mention + passage.right).strip("…")
    assert shown in finished.data.texts([passage.doc_id])[passage.doc_id]


def test_an_abandoned_job_stops_without_its_help(project):
    with holding():
        job = project.jobs("tasks").start(import_module("held").deaf_job)
    job.abandon()
    assert job.status.state == "stopped"


def test_a_job_says_so_while_its_worker_compiles(project, tmp_path):
    with holding():
        held = import_module("held")
        warm_up = held.compile_until_released, str(tmp_path / "release")
        jobs.keep_ready(warm_up)
        job = project.jobs("tasks").start(held.deaf_job, warm_up=warm_up)
    try:
        for message in compiling.MESSAGE, "Busy":
            while job.wait(0.05).message != message:
                assert job.running and time.time() < job.started + 120
            (tmp_path / "release").touch()
    finally:
        job.kill()
