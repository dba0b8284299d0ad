import io
import zipfile

import pandas as pd

from canon.sampling.settings import Settings


def add(project, *names):
    project.add_data(pd.DataFrame({"mention": names}), source=f"the {names[0]} file")


def tables(project):
    return set(project.folder.glob("frames/*"))


def packed(project):
    project.export(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_table_stays_while_redo_can_bring_it_back_and_goes_afterwards(project):
    add(project, "Ada Kell")
    kept = tables(project)
    add(project, "Confidential Source")
    project.undo()
    project.tidy()
    project.redo()
    assert project.data.mentions["mention"].tolist() == ["Ada Kell", "Confidential Source"]
    project.undo()
    project.set_threshold(0.7)
    assert tables(project) == kept
    assert not any(b"Confidential" in contents for contents in packed(project).values())


def test_an_archive_leaves_out_a_table_that_an_interrupted_edit_wrote(project, workspace):
    add(project, "Ada Kell")
    stray = project.write_frame(pd.DataFrame({"mention": ["Owen Farrow"]}))
    assert f"frames/{stray}.parquet" not in packed(project)
    project.export(file := io.BytesIO())
    assert workspace.import_archive(file).data.figures["mentions"] == 1


def test_a_run_keeps_its_tables_until_it_is_deleted(project):
    add(project, "Ada Kell", "Kell")
    run = project.runs.start(Settings(sweeps=4))
    project.undo()
    project.set_threshold(0.7)
    assert run.wait().state == "finished"
    assert tables(project)
    project.runs.delete(run)
    assert not tables(project)
