import pandas as pd

from canon.models.document.settings import DocumentSettings
from canon.sampling.settings import Settings
from canon.workspace import intake

LETTER = "Dr. Ida Marsh wrote to Mr. Colm Reyes on Friday. Reyes did not answer."


def test_a_finder_that_is_not_installed_cannot_be_started(workspace, open_page, monkeypatch):
    monkeypatch.setattr("canon.ui.data.finding.find_spec", lambda name: None)
    page = open_page("data", workspace.create("Letters"))
    page.app.segmented_control[0].set_value("Paste").run()
    page.app.text_area[0].set_value(LETTER).run()
    page.set("radio", "How should Canon find the names?", "spacy")
    assert page.find("button", "Find the names").disabled
    assert "pip install" in page.text
    assert page.app.text_area[0].value == LETTER


def test_documents_outlast_a_finder_that_fails(workspace, open_page):
    project = workspace.create("Letters")
    documents = intake.read_pasted(LETTER, "documents").documents
    assert intake.add_documents(project, documents, model="none such").wait().state == "failed"
    page = open_page("data", project)
    page.press("Try again")
    assert project.jobs(intake.FINDING).latest().wait().state == "finished"
    assert project.data.documents["text"].tolist() == [LETTER]
    page.run()
    assert page.find("button", "Try again") is None


def test_the_words_next_to_a_name_are_the_ones_shown(workspace, open_page):
    project = workspace.create("Letters")
    before = ["After a long and rather tedious debate the chair thanked", "甲" * 30 + "主席感谢", "Dear", ""]
    project.add_data(pd.DataFrame({"mention": "Ida Marsh", "left": before}))
    shown = open_page("data", project).app.dataframe[0].value["left"].tolist()
    assert shown == ["…the chair thanked", "…" + "甲" * 8 + "主席感谢", "Dear", ""]


def test_an_evidence_column_is_forgotten_with_the_data_that_had_it(workspace, open_page):
    project = workspace.create("Members")
    project.add_data(pd.DataFrame({"mention": ["Ida Marsh", "Colm Reyes"], "Zip": ["04917", "12851"], "Fee": "5"}))
    project.runs.configure(Settings(DocumentSettings(evidence=["Zip"])))
    assert "only the names count" in open_page("data", project, tab="evidence").app.pills[0].label
    project.add_data(pd.DataFrame({"mention": ["Ida Marsh"], "Town": "Tarn Ridge"}), replace=True)
    assert project.runs.settings.model.evidence is None
