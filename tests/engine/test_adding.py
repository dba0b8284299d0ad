"""Adding mentions through the command, a project and the pages."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import canon
from canon import io
from canon.results import decisions

NEW = pd.DataFrame({"doc_id": "late", "mention": ["Zora Quist", "Quist", "Miriam Halloway"], "type": "PER"})


@pytest.fixture
def run(command, samples):
    folder = samples / "politics"
    assert command("run", folder / "mentions.csv", "--seeds", folder / "seeds.csv", "--out", "run").returncode == 0
    io.write_table(NEW, "new.csv")
    return canon.load_result("run")


def test_the_command_lists_what_changed(command, run):
    done = command("add", "run", "new.csv", "--out", "grown", "--changes", "changes.csv")
    assert done.returncode == 0
    assert "Zora Quist (2)" in done.stdout
    assert io.read_table("changes.csv")[["change", "entity", "mentions"]].to_numpy().tolist() == [
        ["new row", f"e{len(run.table) + 1}", "2"],
        ["grew", run.seeds["entity"][0], "1"],
    ]
    assert Path("grown/mentions.csv").read_bytes().startswith(Path("run/mentions.csv").read_bytes())


def test_the_command_adds_text_in_place_when_asked_and_only_once(command, run):
    Path("late.txt").write_text("Gov. Miriam Halloway met Mr. Anton Quist on the steps. Quist said nothing.")
    assert command("add", "run", "late.txt", "--out", "run").returncode == 2
    assert command("add", "run", "late.txt", "--out", "run", "--overwrite").returncode == 0
    again = command("add", "run", "late.txt", "--out", "run", "--overwrite")
    assert again.returncode == 2
    assert "already has" in again.stderr
    grown = canon.load_result("run")
    assert (len(grown.mentions), len(grown.table)) == (len(run.mentions) + 3, len(run.table) + 1)


def started(workspace):
    project = workspace.create_sample()
    assert project.runs.start(canon.Settings(sweeps=20)).wait().state == "finished"
    return project


def test_a_project_keeps_its_decisions_and_adds_only_while_nothing_else_changed(tmp_path):
    project = started(canon.Workspace(tmp_path))
    with pytest.raises(canon.CanonError, match="whole run"):
        project.runs.extend()
    project.decide(decisions.merge_rows(project.result(), ["e3", "e4"]))
    before = project.result()
    project.add_data(NEW)
    project.seeds.add_column("party")
    assert project.runs.addable() == 0
    project.undo()
    assert project.runs.addable() == 3

    run = project.runs.extend()
    assert run.wait().state == "finished"
    assert project.result().mentions["entity"][:-3].tolist() == before.mentions["entity"].tolist()
    assert run.additions().added["name"].tolist() == ["Zora Quist"]
    assert run.additions().moved == 0
    assert project.runs.changes_since(run) == []


def test_the_pages_offer_to_add_and_show_what_changed(server, visit):
    project = started(server.workspace)
    project.add_data(NEW)
    page = visit("data", project)
    expect(page.get_by_text("The table lacks 3 new mentions")).to_be_visible()
    page.get_by_role("button", name="Add to the table").click()
    expect(page.get_by_role("tab", name="New rows (1)")).to_be_visible()
    expect(page.get_by_role("button", name="Add to the table")).to_have_count(0)
