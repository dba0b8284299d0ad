"""Projects that users have saved must keep opening. The fixture is never regenerated."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_project_of_format_1_opens_with_its_run_and_decisions_and_runs_again(workspace):
    project = workspace.import_archive(ROOT / "tests/fixtures/project-format-1.canon.zip")
    assert (project.name, project.data.size, project.runs.settings.seed) == ("Letters", 10, 1)
    assert project.seeds.frame().to_dict("records") == [{"title": "Dr.", "first": "Ada", "last": "Kell"}]
    assert [decision.kind for decision in project.decisions.all().values()] == ["merge", "cell", "junk"]
    saved = project.result()
    status = project.runs.start().wait()
    assert status.state == "finished", status.error
    for result in saved, project.result():
        entity = result.mentions.set_index("mention")["entity"]
        assert entity["Birdie"] == entity["Dr. Ada Kell"] and entity["Monday"] == ""
        assert result.table.set_index("entity").at[entity["Renée Ault"], "title"] == "Prof."
    assert project.undo().description == "Added the mention “Ivo Brandt”"


def test_a_project_of_format_2_opens(workspace):
    project = workspace.import_archive(ROOT / "tests/fixtures/project-format-2.canon.zip")
    assert project.data.mentions["mention"].tolist() == ["Ida Marsh", "Marsh"]
    assert project.seeds.frame().to_dict("records") == [{"first": "Ida", "last": "Marsh"}]
    assert project.undo().description == "Went back to the finished table"


def test_a_changed_project_of_format_1_takes_the_new_number(workspace):
    project = workspace.import_archive(ROOT / "tests/fixtures/project-format-1.canon.zip")
    project.seeds.add_column("born")
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_the_documented_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/workbench.md").read_text("utf-8"), re.DOTALL)
    exec(example, {})
    assert (tmp_path / "politics.canon.zip").is_file()
