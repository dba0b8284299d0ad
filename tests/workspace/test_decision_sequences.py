"""Whatever a user does in whatever order, a project's table shows exactly the decisions in force."""

import numpy as np
import pandas as pd
import pytest

import canon
from canon.results.rules import NAME, standing
from canon.workspace import runs

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")

PEOPLE = ("Margaret Voss", "Tobias Wren", "Ada Kell", "Odile Varenne", "Ivo Brandt", "Petra Halloran")
SETTINGS = canon.Settings(sweeps=8, chains=1)


def add_documents(project, number, people=PEOPLE):
    """Only full names and their surnames in the same document, so that no run doubts who is who."""
    names = [name for person in people for name in (person, person.split()[-1])]
    project.add_data(pd.DataFrame({"doc_id": f"d{number}", "mention": names, "type": "PER"}))


def start(project):
    add_documents(project, 0)
    add_documents(project, 1)
    project.seeds.replace(pd.DataFrame([person.split() for person in PEOPLE[:3]], columns=["first", "last"]))
    project.runs.start(SETTINGS)
    return project.result()


def random_decision(rng, result):
    one, other = rng.choice(result.table["entity"], 2)
    held, word = canon.mentions_of(result, one), str(rng.choice(["Una", "Vic"]))
    make, *arguments = [
        (canon.merge_rows, [one, other]),
        (canon.keep_apart, one, other),
        (canon.split_row, held[-1:]),
        (canon.move_mentions, [rng.integers(len(result.mentions))], other),
        (canon.fix_cell, one, "first", word),
        (canon.rename_row, one, f"{word} the Elder"),
        (canon.mark_junk, held),
        (canon.mark_junk, held[:1]),
    ][rng.integers(8)]
    return make(result, *arguments)


def assert_in_force(result, decisions):
    entity, table = result.mentions["entity"].to_numpy(), result.table.set_index("entity")
    counts = result.mentions["entity"].value_counts().reindex(table.index, fill_value=0)
    assert counts.tolist() == table["mention_count"].tolist()
    assert set(entity) <= {"", *table.index}
    wanted, may_be_junk = {}, np.zeros(len(entity), np.bool_)
    for rule in reversed(list(standing(decisions))):
        rows = [set(entity[side]) for side in rule.sides]
        if rule.decision.kind == "junk":
            assert rows == [{""}]
            may_be_junk[rule.sides[0]] = True
            may_be_junk |= result.mentions["mention"].isin(rule.decision.spellings).to_numpy()
            continue
        assert all(len(side) == 1 and side != {""} for side in rows), rule.decision.description
        assert len(set().union(*rows)) == (len(rows) if rule.decision.separates else 1), rule.decision.description
        wanted |= {(entity[rule.sides[0][0]], column): value for column, value in rule.cells}
    assert not (entity == "")[~may_be_junk].any()
    assert {cell: table.at[cell] for cell in wanted} == wanted
    for column, invented in ("first", "Una|Vic"), (NAME, "Elder"):
        assert all((row, column) in wanted for row in table.index[table[column].str.contains(invented)])


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_edits_and_runs(workspace, project, seed):
    rng, original = np.random.default_rng(seed), start(project)
    floor = project.next_undo()
    steps = ["decide"] * 5 + ["undo", "undo", "redo", "rerun", "rerun", "add", "restart"]
    for number, step in enumerate(rng.choice(steps, 22), 2):
        if step == "decide":
            try:
                project.decide(random_decision(rng, project.result()))
            except canon.InputError:
                continue
        elif step == "undo" and project.next_undo() != floor:
            project.undo()
        elif step == "redo" and project.next_redo():
            project.redo()
        elif step == "rerun":
            project.runs.start(SETTINGS)
        elif step == "add":
            add_documents(project, number, rng.choice(PEOPLE, 2, replace=False))
            project.runs.extend()
            floor = project.next_undo()
        elif step == "restart":
            before = project.result()
            runs._loaded.cache_clear()
            runs._corrected.cache_clear()
            project = canon.Project(project.folder)
            pd.testing.assert_frame_equal(project.result().table, before.table)
        assert_in_force(project.result(), list(project.decisions.all().values()))

    for id_ in project.decisions.all():
        project.decisions.remove(id_)
    result = project.result()
    assert_in_force(result, [])
    assert result.mentions["entity"][: len(original.mentions)].tolist() == original.mentions["entity"].tolist()
    assert set(result.seeds["entity"]) == set(original.seeds["entity"])


def test_a_fixed_cell_follows_its_column_through_renaming(project):
    start(project)
    for old, new in ("first", "spare"), ("last", "first"), ("spare", "last"):
        project.seeds.rename_column(old, new)

    def fix(column, value):
        result = project.result()
        project.decide(canon.fix_cell(result, result.mentions["entity"][0], column, value))

    def columns_with(value):
        cells = project.result().cells
        return cells["column"][cells["value"] == value].tolist()

    fix("first", "Una")
    assert columns_with("Una") == ["first"]
    project.runs.start(SETTINGS)
    assert columns_with("Una") == ["last"]
    project.undo()
    project.undo()
    fix("last", "Vic")
    project.runs.start(SETTINGS)
    assert columns_with("Vic") == ["spare"]
