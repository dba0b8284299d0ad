"""People, organisations and places, each with a table of its own."""

import pandas as pd
from playwright.sync_api import expect

NAMES = [("Dr. Ida Marsh", "PER")] * 3 + [("Tolliver Mills Ltd", "ORG")] * 2 + [("Tarn Ridge, Maine", "LOC")]


def headings(page, key):
    return page.locator(f".st-key-{key} [data-testid=stDataFrame]").filter(visible=True).locator("[role=columnheader]")


def test_each_kind_has_its_seeds_and_its_tab(server, visit, grid, eventually):
    project = server.workspace.create("Mills")
    project.add_data(pd.DataFrame(NAMES, columns=["mention", "type"]))
    page = visit("seeds", project)
    page.get_by_role("tab", name="Places").click()
    expect(grid(page, "seed-grid").element).to_contain_text("region")
    page.wait_for_selector("[data-test-script-state=notRunning]")
    grid(page, "seed-grid").type(0, 0, 2, "Tarn Ridge")
    expect(grid(page, "seed-counts").cell("1 mention")).to_be_attached()
    assert project.seeds.frame()[["place", "type"]].to_numpy().tolist() == [["Tarn Ridge", "LOC"]]

    page.get_by_role("button", name="Build the table").click()
    expect(page.get_by_text("Run 1 finished")).to_be_visible(timeout=150_000)
    page.get_by_role("tab", name="Organisations").click()
    expect(headings(page, "live-table")).to_have_text(["Name", "Mentions", "name", "legal form"])

    page.get_by_role("button", name="Open the table").click()
    own = ["Name", "Mentions ↓", "Sure"]
    expect(headings(page, "entities")).to_contain_text([*own, "title", "first", "middle", "last", "suffix"])
    page.get_by_role("tab", name="Organisations").click()
    expect(page.locator(".st-key-row .canon-heading")).to_have_text("Tolliver Mills Ltd")
    expect(grid(page, "entities").element).not_to_contain_text("suffix")
    page.get_by_placeholder("Search names").fill("tarn")
    page.get_by_role("button", name="1 match under Places").click()
    expect(grid(page, "entities").cell("Maine")).to_be_attached()

    page = visit("inspect", project, mention=3)
    expect(grid(page, "entities").cell("Tolliver Mills")).to_be_attached()
