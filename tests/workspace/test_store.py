import errno
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from canon.errors import CanonError


def set_value(project, value):
    with project.edit(f"Set {value}") as edit:
        edit.set("key", value)


def test_undo_and_redo_walk_the_history(project):
    for value in 1, 2, 3:
        set_value(project, value)
    assert [project.undo().description, project.undo().description] == ["Set 3", "Set 2"]
    assert project.get("key") == 1
    project.redo()
    assert project.get("key") == 2
    set_value(project, 4)
    assert [step.description for step in project.history()] == ["Set 4", "Set 2", "Set 1"]
    with pytest.raises(CanonError, match="nothing to redo"):
        project.redo()
    project.return_to(project.history()[-1])
    assert project.get("key") == 1


def test_items_keep_their_order_through_changes_and_undo(project):
    with project.edit("Add") as edit:
        first, second, _ = (edit.add("list", value) for value in "abc")
    with project.edit("Change") as edit:
        edit.add("list", "A", first)
        edit.remove("list", second)
    assert list(project.items("list").values()) == ["A", "c"]
    project.undo()
    assert list(project.items("list").values()) == ["a", "b", "c"]


def test_a_failed_edit_saves_nothing(project):
    with pytest.raises(ZeroDivisionError), project.edit("Half") as edit:
        edit.set("key", 1)
        edit.set("other", 1 / 0)
    assert (project.get("key"), project.history()) == (None, [])


def test_frames_keep_their_text(project):
    frame = pd.DataFrame({"cell": ["NULL", "NA", "nan", "None", "007", "", "陈"]}, dtype="str")
    with project.edit("Save") as edit:
        edit.set("table", project.write_frame(frame))
    copy = project.read_frame(project.get("table"))
    copy.loc[0, "cell"] = "changed by a reader"
    pd.testing.assert_frame_equal(project.read_frame(project.get("table")), frame)


def test_undo_refuses_to_take_back_another_tabs_edit(project, workspace):
    set_value(project, 1)
    seen = project.next_undo()
    set_value(workspace.open(project.id), 2)
    with pytest.raises(CanonError, match="another tab"):
        project.undo(seen)
    assert project.get("key") == 2


def test_writers_never_lose_each_others_edits(project, workspace):
    def increase(_):
        tab = workspace.open(project.id)
        with tab.edit("Count") as edit:
            edit.set("count", tab.get("count", 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increase, range(40)))
    assert project.get("count") == 40


SAVER = """
import itertools, pathlib, sys
from canon.workspace.storage.store import Store
store = Store(pathlib.Path(sys.argv[1]))
for number in itertools.count(store.get("a", 0) + 1):
    with store.edit("Save") as edit:
        edit.set("a", number)
        edit.set("filler", "x" * 50_000)
        edit.set("b", number)
    print(number, flush=True)
"""


def test_a_kill_during_saves_loses_no_saved_edit(project):
    for delay in 0.0, 0.003, 0.011, 0.029:
        with subprocess.Popen([sys.executable, "-c", SAVER, project.folder], stdout=subprocess.PIPE) as saver:
            first = saver.stdout.readline()
            time.sleep(delay)
            saver.kill()
            confirmed = int((first + saver.stdout.read()).split()[-1])
        project.check()
        assert project.get("a") == project.get("b") >= confirmed


def test_a_full_disk_is_named_and_loses_nothing(project, monkeypatch):
    set_value(project, "kept")
    connect = sqlite3.connect

    def cramped(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")
        return database

    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        patch.setattr(os, "fsync", no_room)
        with pytest.raises(CanonError, match="disk is full"):
            set_value(project, "x" * 100_000)
        for save in project.add_data, project.list.set:
            with pytest.raises(CanonError, match=r"^The disk is full"):
                save(pd.DataFrame({"mention": ["Ada Kell"]}))
        assert project.get("key") == "kept"
    assert not list((project.folder / "frames").iterdir())
    set_value(project, "later")
    assert len(project.history()) == 2
