import io

import pandas as pd
import pytest

from canon.errors import InputError
from canon.results.decisions import merge_rows, rename_row
from canon.sampling.settings import Settings
from canon.workspace.explore import LEAST_DUPLICATE_PROBABILITY, Explorer

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")


def name_of(project, entity):
    return project.result().table.set_index("entity").at[entity, "display_name"]


def exported(project, what, only):
    return pd.read_csv(io.BytesIO(project.export_bytes(what, "csv", only=only)))


def test_a_new_name_is_exported_outlives_a_rerun_and_leaves_the_cells(finished):
    before = finished.result().table.iloc[0]
    finished.decide(rename_row(finished.result(), before["entity"], " The  Governor "))
    assert finished.result().table.iloc[0].to_dict() == {**before, "display_name": "The Governor"}
    assert finished.runs.start(Settings(sweeps=20)).wait().state == "finished"
    assert name_of(finished, before["entity"]) == "The Governor"
    assert "The Governor" in set(exported(finished, "aliases", "all")["display_name"])
    with pytest.raises(InputError, match="Type a name"):
        rename_row(finished.result(), before["entity"], " ")


def test_renamed_rows_can_be_merged_and_take_the_later_name(finished):
    entities = finished.result().table["entity"][:2].tolist()
    for entity, name in zip(entities, ["Earlier", "Later"], strict=True):
        finished.decide(rename_row(finished.result(), entity, name))
    finished.decide(merge := merge_rows(finished.result(), entities))
    assert name_of(finished, merge.entities[0]) == "Later"


def test_a_download_can_hold_only_the_people(project):
    names = ["Ada Kell", "Kell", "Harbour Trust", "Owen Farrow"]
    project.add_data(pd.DataFrame({"mention": names, "type": ["PER", "PER", "ORG", "PER"], "doc_id": "1"}))
    project.runs.start(Settings(sweeps=10)).wait()
    assert exported(project, "table", "people")["display_name"].tolist() == ["Ada Kell", "Owen Farrow"]
    assert exported(project, "mentions", "organisations")["mention"].tolist() == ["Harbour Trust"]
    with pytest.raises(InputError, match="people"):
        project.export_bytes("table", "csv", only="persons")


def test_review_does_not_ask_whether_an_organisation_is_a_person_of_another_name(project):
    names = ["Ada Kell", "Kell", "Guild", "Guild"] * 30
    types, documents = ["PER", "PER", "ORG", "ORG"] * 30, [str(at // 4) for at in range(len(names))]
    project.add_data(pd.DataFrame({"mention": names, "type": types, "doc_id": documents}))
    project.runs.start(Settings(sweeps=10)).wait()
    assert not [q for q in project.questions() if [q.left.label, q.right.label].count("Guild") == 1]


def test_a_merge_offers_namesakes_and_no_far_fetched_row(finished):
    explorer = Explorer.of(finished.result())
    first, *others = explorer.table.query("last == 'Sayre'")["entity"]
    assert others and set(others) <= set(offered := explorer.merge_candidates(first)) and first not in offered
    for entity in explorer.table["entity"]:
        assert (explorer.near_duplicates(entity)["probability"] >= LEAST_DUPLICATE_PROBABILITY).all()
