import pandas as pd
import pytest
from playwright.sync_api import expect

from canon import io
from canon.evaluation.experiment import Plan
from canon.workspace.evaluation import Scoring

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")


def upload_reference(page, table):
    page.set("file_uploader", "Reference table", ("roster.csv", io.table_bytes(table, "csv"), "text/csv"))


def shows_comparisons(page):
    return any("System" in shown.value for shown in page.app.dataframe)


def test_an_experiment_is_outdated_by_another_reference(finished, open_page):
    scoring = Scoring(finished)
    assert scoring.start_experiment(Plan(["fingerprint"])).wait().state == "finished"
    page = open_page("evaluate", finished)
    assert shows_comparisons(page)
    assert "The paper's comparisons" in scoring.report()

    upload_reference(page, pd.DataFrame({"first": ["Walter"], "last": ["Okonjo"]}))
    assert not shows_comparisons(page)
    report = scoring.report()
    assert "The paper's comparisons" not in report
    for caveat in "changed the reference since experiment 1", "The reference is shorter", "model-labelled":
        assert caveat in page.text
        assert caveat in report
    assert "<td>roster.csv</td>" in report
    assert "sweeps 30" in report

    finished.undo()
    page.run()
    assert shows_comparisons(page)


def test_ids_in_a_reference_are_not_scored(finished, open_page):
    table = finished.result().table[list(finished.result().columns)]
    ids = {"id": range(len(table)), "Member ID": "m7", "wikidataId": "Q1"}
    page = open_page("evaluate", finished)
    upload_reference(page, table.assign(**ids))
    assert [metric.value for metric in page.app.metric[:4]] == ["1.000"] * 4


def test_the_sample_has_whole_surnames_and_offices_in_its_reference(workspace):
    """A reference that cut "de Souza" to "Souza" would call the right cell wrong."""
    for sample in "politics", "sports":
        project = workspace.create_sample(sample)
        rows = Scoring(project).reference().set_index("entity")
        for name, entity in project.data.mentions[["mention", "gold_entity"]].to_numpy():
            particles = {word for word in name.split() if word.islower()}
            assert particles <= set(" ".join(rows.loc[entity]).split()), name


def test_deleting_an_experiment_never_offers_the_next_one(server, visit):
    project = server.workspace.create_sample()
    scoring = Scoring(project)
    for _ in range(2):
        assert scoring.start_experiment(Plan(["fingerprint"])).wait().state == "finished"
    page = visit("evaluate", project)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Deleted experiment 2")).to_be_visible()
    expect(page.get_by_role("button", name="for good")).to_be_hidden()
    assert [job.number for job in scoring.experiments()] == [1]
