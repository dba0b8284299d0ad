"""A spreadsheet goes in on the Data page, and comes back from Inspect."""

import io

import openpyxl
from playwright.sync_api import expect

from canon.sampling.settings import Settings


def upload(page, name, text):
    page.locator("input[type=file]").set_input_files([{"name": name, "mimeType": "text/csv", "buffer": text.encode()}])


def test_a_sheet_comes_back_with_its_entities(server, visit):
    project = server.workspace.create("Gifts")
    page = visit("data", project)
    upload(page, "gifts.csv", "First name,Surname,Type,Sum\nIvo,Brandt,Raffle,-1.5\nIvo,Brandt,Pledge,20\nAl,Ek,,3\n")
    expect(page.get_by_text("3 mentions")).to_be_visible()
    page.get_by_role("button", name="Add to the project").click()
    expect(page.get_by_role("tab", name="Overview")).to_be_visible()
    assert project.runs.start(Settings(sweeps=10)).wait().state == "finished"

    page = visit("inspect", project)
    page.get_by_role("button", name="Download").click()
    page.get_by_text("Linked mentions").click()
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
