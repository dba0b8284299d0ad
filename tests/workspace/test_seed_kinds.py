"""Each kind of entity has a seed table of its own, and a run takes them as one."""

import io

import openpyxl
import pandas as pd
import pytest

import canon
from canon.io.exports.kinds import kind_tables

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")

NAMES = pd.DataFrame(
    [("Dr. Ida Marsh", "PER"), ("Ida Marsh", "PER"), ("Tolliver Mills Ltd", "ORG"), ("Tarn Ridge, Maine", "LOC")],
    columns=["mention", "type"],
)


def test_a_type_column_sends_each_seed_to_the_table_of_its_kind(project):
    given = pd.DataFrame(
        [("Ida", "Marsh", "", "", "Person"), ("", "", "Tolliver Mills", "", "ORG"), ("", "", "", "Tarn Ridge", "LOC")],
        columns=["first", "last", "firm", "town", "Type"],
    )
    project.seeds.replace(given)
    assert {kind: table.grid().to_dict("records") for kind, table in project.seeds.by_kind().items()} == {
        "people": [{"first": "Ida", "last": "Marsh"}],
        "organisations": [{"firm": "Tolliver Mills"}],
        "places": [{"town": "Tarn Ridge"}],
    }
    assert project.seeds.frame()["type"].tolist() == ["PER", "ORG", "LOC"]
    project.undo()
    assert project.seeds.frame().empty


def test_a_seed_for_one_kind_leaves_the_other_kinds_their_columns(project):
    project.seeds.by_kind()["organisations"].add_rows(pd.DataFrame({"name": ["Tolliver Mills"], "sector": "Paper"}))
    tables = kind_tables(canon.infer(NAMES, project.seeds.frame()).table)
    assert {kind: list(table.columns[1:-3]) for kind, table in tables.items()} == {
        "people": ["title", "first", "middle", "last", "suffix"],
        "organisations": ["name", "legal form", "sector"],
        "places": ["place", "region"],
    }
    assert tables["people"]["last"].tolist() == ["Marsh"]
    assert tables["organisations"][["sector", "mention_count"]].to_numpy().tolist() == [["Paper", 1]]


def test_a_column_called_type_is_refused_only_beside_another_kind(project):
    project.seeds.replace(pd.DataFrame({"last": ["Marsh"], "type": ["Patron"]}))
    assert not project.seeds.problems()
    project.seeds.by_kind()["places"].add_rows(pd.DataFrame({"place": ["Tarn Ridge"]}))
    assert "Rename that column" in project.seeds.problems()[0]


def test_each_kind_is_promoted_and_exported_with_its_own_columns(project):
    project.add_data(NAMES)
    assert project.runs.start().wait().state == "finished"
    project.promote(project.result().mentions["entity"].iat[3])
    assert project.seeds.by_kind()["places"].grid().to_numpy().tolist() == [["Tarn Ridge", "Maine"]]

    header = project.export_bytes("table", "csv", only="places").decode("utf-8-sig").splitlines()[0]
    assert header.replace('"', "") == "entity,place,region,display_name,mention_count,type"
    book = openpyxl.load_workbook(io.BytesIO(project.export_bytes("workbook", "xlsx")))
    assert book.sheetnames == ["People", "Organisations", "Places", "Mentions", "Aliases"]
    header, firm = book["Organisations"].values
    assert header[:4] == ("entity", "name", "legal form", "display_name")
    assert dict(zip(header, firm, strict=True))["name probability"] == 1
