"""A spreadsheet goes in on the Data page, and comes back from Inspect."""

import io

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from canon.models.document.settings import DocumentSettings
from canon.sampling.settings import Settings

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")


def upload(page, name, text):
    page.locator("input[type=file]").set_input_files([{"name": name, "mimeType": "text/csv", "buffer": text.encode()}])


def test_a_sheet_comes_back_with_its_entities(server, visit):
    project = server.workspace.create("Gifts")
    page = visit("data", project)
    upload(page, "gifts.csv", "First name,Surname,Type,Sum\nIvo,Brandt,Raffle,-1.5\nIvo,Brandt,Pledge,20\nAl,Ek,,3\n")
    expect(page.get_by_text("3 mentions")).to_be_visible()
    page.get_by_role("button", name="Add to the project").click()
    expect(page.get_by_role("tab", name="Overview")).to_be_visible()
    page.get_by_role("button", name="Build the table").click()
    expect(page.get_by_text("Run 1 finished")).to_be_visible()

    page = visit("inspect", project)
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("button", name="Save mentions.csv")).to_be_visible()
    page.get_by_role("radio", name="Excel").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save mentions.xlsx").click()
    header, first, *_ = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values
    assert header == ("First name", "Surname", "Type", "Sum", "entity", "display_name", "probability")
    assert (*first[:4], first[5]) == ("Ivo", "Brandt", "Raffle", -1.5, "Ivo Brandt")


def test_the_header_switch_and_the_question_of_names_or_texts(server, visit):
    page = visit("data", server.workspace.create("Ringers"))
    upload(page, "ringers.csv", "Bellringer\nIvo Brandt\nPetra Holm\n")
    expect(page.get_by_text("3 mentions")).to_be_visible()
    page.get_by_text("The first row is a header").click()
    expect(page.get_by_text("2 mentions")).to_be_visible()
    page.get_by_text("The first row is a header").click()
    expect(page.get_by_text("3 mentions")).to_be_visible()

    page = visit("data", server.workspace.create("Letters"))
    upload(page, "letters.csv", "Name,Body\nIvo Brandt,A letter to Petra Holm\n")
    expect(page.get_by_text("both names and texts")).to_be_visible()
    page.get_by_text("A document", exact=True).click()
    expect(page.get_by_role("heading", name="1 document")).to_be_visible()


def test_other_columns_are_shown_as_evidence_and_can_be_overruled(server, visit, grid, eventually):
    project = server.workspace.create_sample("donors")
    assert project.runs.start().wait().state == "finished"
    page = visit("review", project)
    expect(page.locator(".canon-records").get_by_role("rowheader", name="Street")).to_be_visible()
    expect(page.locator(".canon-records mark").first).to_be_visible()

    page = visit("inspect", project, mention=0, column="Zip")
    expect(page.get_by_role("dialog").get_by_text("“E-mail”")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".st-key-cell").get_by_text("12851", exact=True)).to_be_visible()

    page = visit("run", project)
    page.get_by_role("link", name="Used as evidence").click()
    expect(page.get_by_text("Different value")).to_be_visible()
    page.get_by_role("radio", name="Choose myself").click()
    page.get_by_text("With none chosen").wait_for()
    page.locator("button").filter(has_text="Phone").click()
    eventually(lambda: project.runs.settings.model.evidence, ("E-mail", "Street", "Town", "Zip"))
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_text("Run 2 finished")).to_be_visible()
    assert "Phone" not in project.result().columns

    page.get_by_role("button", name="Advanced").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert project.runs.settings.model.evidence == ("E-mail", "Street", "Town", "Zip")


def test_markup_and_formulas_in_evidence_columns_stay_text(server, visit):
    headings = ["<b>x</b>", "=1+1", "![](x) **x**"]
    people = ["Ida Marsh", "I. Marsh", "Ida Marsh", "Colm Reyes", "C. Reyes", "Colm Reyes"]
    cells = ["<img src=x>", "<b>x</b>", "=SUM(A1)", "<b>y</b>", "=SUM(A1)", "@x"]
    project = server.workspace.create("Markup")
    project.add_data(pd.DataFrame({"mention": people} | {h: cells[at:] + cells[:at] for at, h in enumerate(headings)}))
    project.runs.configure(Settings(DocumentSettings(evidence=headings)))
    assert project.runs.start().wait().state == "finished"
    for name, query in ("data", {"tab": "evidence"}), ("run", {}), ("review", {}), ("inspect", {"mention": 0}):
        page = visit(name, project, **query)
        expect(page.get_by_text("<b>x</b>").filter(visible=True).first).to_be_visible()
        page.wait_for_selector("[data-test-script-state=notRunning]")
        assert page.locator("b, img:not([class*=Logo])").count() == 0
        assert page.locator("strong").get_by_text("x", exact=True).count() == 0
        page.close()
    for what in "workbook", "merged":
        book = openpyxl.load_workbook(io.BytesIO(project.export_bytes(what, "xlsx")))
        written = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
        assert "=1+1" in {cell.value for cell in written}
        assert "f" not in {cell.data_type for cell in written}


def test_a_changed_surname_is_looked_up_by_its_e_mail(server, visit):
    project = server.workspace.create_sample("donors")
    assert project.runs.start().wait().state == "finished"
    page = visit("lookup", project)
    page.get_by_role("combobox", name="Narrow by").click()
    page.get_by_role("option", name="E-mail").click()
    page.get_by_label("Its value").fill("OliviaT42@example.org")
    page.get_by_label("Name", exact=True).fill("Olivia Okonkwo")
    expect(page.get_by_text("E-mail +").first).to_be_visible()
    expect(page.get_by_role("link", name="Olivia Tremaine")).to_be_visible()
