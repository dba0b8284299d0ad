"""What users do, in a real browser."""

import csv
import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from canon.sampling.settings import Settings

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")

ENDLESS = Settings(sweeps=10_000_000)


def button(page, name):
    """A button by its label, whatever its icon and shortcut."""
    return page.locator("button:not([kind=header])").filter(has=page.get_by_text(name, exact=True)).filter(visible=True)


def menu(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def downloaded(page):
    button(page, "Download").click()
    with page.expect_download() as download:
        button(page, "Save table.csv").click()
    page.keyboard.press("Escape")
    return list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))


def test_edit_a_seed_and_see_a_run_finish(server, visit, grid, eventually):
    project = server.workspace.create_sample()
    page = visit("seeds", project)
    expect(grid(page, "seed-counts").element).to_contain_text("mentions")
    grid(page, "seed-grid").type(0, 1, 6, "Hxqzzway")
    expect(page.get_by_text("No mention fits")).to_be_visible()
    button(page, "Undo").click()
    expect(page.get_by_text("No mention fits")).to_be_hidden()
    expect(grid(page, "seed-grid").cell("Halloway")).to_be_attached()
    grid(page, "seed-grid").type(2, 4, 6, "Esq.")
    eventually(lambda: "Esq." in set(project.seeds.frame()["suffix"]))
    button(page, "Build the table").click()
    expect(page.get_by_text("Run 1 finished")).to_be_visible(timeout=150_000)
    assert project.result().table.query("suffix == 'Esq.'")["last"].tolist() == ["Okonjo"]


def test_seeds_typed_during_a_run_survive_a_reload_and_the_run_is_found_again(server, visit, grid, eventually):
    project = server.workspace.create_sample()
    project.runs.configure(ENDLESS)
    page = visit("", project)
    button(page, "Build the table").click()
    expect(grid(page, "live-table").cell("Halloway")).to_be_attached(timeout=150_000)
    menu(page, "Seeds")
    expect(grid(page, "seed-counts").element).to_contain_text("mentions")
    for row, text in enumerate(["Ada", "Bo", "陈"]):
        grid(page, "seed-grid").type(row, 0, 6, text)
    eventually(lambda: project.seeds.frame()["first"][:3].tolist() == ["Ada", "Bo", "陈"])
    page.reload()
    for text in "Ada", "Bo", "陈":
        expect(grid(page, "seed-grid").cell(text)).to_be_attached()
    menu(page, "Run")
    page.reload()
    button(page, "Stop").click()
    expect(page.get_by_text("Run 1 stopped")).to_be_visible()
    assert project.result() is not None
    button(page, "Resume").click()
    expect(button(page, "Stop")).to_be_visible()
    project.runs.latest().kill()
    expect(page.get_by_text("ended before it had finished")).to_be_visible()


def test_correct_then_rerun_then_export(finished, visit, grid, eventually):
    table = finished.result().table
    page = visit("inspect", finished)
    expect(grid(page, "entities").cell(table["last"].iat[1])).to_be_attached()
    grid(page, "entities").click(1, 90)
    expect(page.locator(".st-key-row .canon-heading")).to_have_text(table["display_name"].iat[1])
    button(page, "Merge…").click()
    page.get_by_role("dialog").get_by_placeholder("Type a name").fill(table["display_name"].iat[0])
    expect(page.get_by_role("dialog").get_by_role("radiogroup")).to_contain_text(table["display_name"].iat[0])
    button(page, "Merge").click()
    eventually(finished.decisions.all)
    merged = finished.result().table.iloc[0]

    page = visit("inspect", finished, entity=merged["entity"], column="suffix")
    page.get_by_label("The right value").fill("007")
    button(page, "Fix the cell").click()
    expect(grid(page, "entities").cell("007")).to_be_attached()
    assert downloaded(page)[0]["mention_count"] == str(table["mention_count"][:2].sum())

    menu(page, "Run")
    button(page, "Run again").click()
    expect(page.get_by_text("Run 2 finished")).to_be_visible()
    top = downloaded(page)[0]
    assert (top["entity"], top["suffix"]) == (merged["entity"], "007")
    page.get_by_text("Compare two runs").click()
    expect(page.get_by_role("tab", name=re.compile(r"Merged \([1-9]"))).to_be_visible()


def test_a_mention_shows_its_evidence_and_can_be_split_off(finished, visit, eventually):
    rows = len(finished.result().table)
    page = visit("inspect", finished)
    page.get_by_role("tab", name="Mentions").click()
    page.locator(".canon-snippets button").first.click()
    expect(page.get_by_role("dialog").get_by_text("All together")).to_be_visible()
    button(page, "Give it its own row").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    eventually(lambda: len(finished.result().table) == rows + 1)


def test_review_by_keyboard(finished, visit, eventually):
    page = visit("review", finished)
    for key, noted in ("k", "Skipped a question"), ("s", re.compile("Merged|Moved|Confirmed")):
        expect(page.locator(".st-key-question").get_by_text("See the row")).to_have_count(2)
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.keyboard.press(key)
        expect(page.get_by_test_id("stSidebarUserContent")).to_contain_text(noted)
    button(page, "Take back").click()
    eventually(lambda: not finished.decisions.all())


def test_review_keys_answer_once_and_never_under_a_dialog(finished, visit):
    page = visit("review", finished)

    def settle(skipped):
        expect(button(page, f"Ask the {skipped} skipped again")).to_be_visible()
        page.wait_for_selector("[data-test-script-state=notRunning]")

    expect(page.locator(".st-key-question").get_by_text("See the row")).to_have_count(2)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.keyboard.down("k")
    settle(1)
    for _ in range(5):
        page.keyboard.down("k")  # A key that is down already repeats.
    page.keyboard.up("k")
    button(page, "Download").click()
    expect(button(page, "Save table.csv")).to_be_visible()
    page.keyboard.press("s")
    page.keyboard.press("d")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("k")
    settle(2)
    assert (len(finished.decisions.skipped()), finished.decisions.all()) == (2, {})


def test_two_tabs_keep_each_others_seeds(server, visit, grid, eventually):
    project = server.workspace.create_sample()
    tabs = [visit("seeds", project) for _ in range(2)]
    for row, page in enumerate(tabs):
        page.bring_to_front()
        expect(grid(page, "seed-counts").element).to_contain_text("mentions")
        grid(page, "seed-grid").type(row, 4, 6, f"Tab{row}")
    eventually(lambda: project.seeds.frame()["suffix"][:2].tolist() == ["Tab0", "Tab1"])
    expect(grid(tabs[1], "seed-grid").cell("Tab0")).to_be_attached()


def test_a_new_project_from_documents_and_a_table(server, visit):
    page = visit("")
    button(page, "New project").click()
    page.get_by_label("Name", exact=True).fill("Letters")
    button(page, "Create").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Data")
    project = server.workspace.open(re.search("project=(\\w+)", page.url)[1])
    letter = "Dr. Renée Ault wrote to Mr. Owen Farrow on Monday, from the café. Farrow never answered."
    page.locator("input[type=file]").set_input_files(
        [{"name": "letter.txt", "mimeType": "text/plain", "buffer": letter.encode("cp1252")}]
    )
    expect(page.get_by_text(re.compile("Read as (cp1252|iso8859-1)"))).to_be_visible()
    button(page, "Find the names").click()
    expect(page.get_by_text("Commonest spellings")).to_be_visible()
    assert "Dr. Renée Ault" in set(project.data.mentions["mention"])

    page.get_by_role("tab", name="Add more").click()
    page.locator("input[type=file]").set_input_files(
        [{"name": "list.csv", "mimeType": "text/csv", "buffer": b"Name;Box\nAda Kell;007\nIvo Brandt;8\n"}]
    )
    button(page, "Add to the project").click()
    expect(page.get_by_text("list.csv: 2 mentions")).to_be_visible()
    assert project.data.mentions[["mention", "Box"]].iloc[-2].tolist() == ["Ada Kell", "007"]


def test_export_delete_and_import_a_project(server, visit, finished):
    page = visit("", finished)
    card = page.locator(f".st-key-project-{finished.id}")
    with page.expect_download() as download:
        card.get_by_role("button", name="Export").filter(visible=True).click()
    archive = Path(download.value.path()).read_bytes()
    card.get_by_role("button", name="Delete").click()
    button(page, "Delete for good").click()
    expect(card).to_be_hidden()
    assert not finished.folder.exists()
    button(page, "Import").click()
    page.locator("input[type=file]").set_input_files(
        [{"name": "a.zip", "mimeType": "application/zip", "buffer": archive}]
    )
    expect(button(page, "Open the table")).to_be_visible()


def test_markup_in_names_stays_text(server, visit, grid):
    names = ["=1+1", "**x**", "![](x)", "<b>x</b>", "<img src=x>", ":red[x] www.x.org -> :smile:"]
    text = " | ".join(names)
    project = server.workspace.create("**x** <b>x</b> ![](x)")
    mentions = pd.DataFrame({"mention": names, "doc_id": "<i>d</i>", "start": [text.index(name) for name in names]})
    mentions["end"] = mentions["start"] + mentions["mention"].str.len()
    mentions["gold_entity"] = ["<b>x</b>", "**x**"] * 3
    project.add_data(mentions, pd.DataFrame({"doc_id": ["<i>d</i>"], "text": [text]}), source="![](x)")
    project.seeds.replace(pd.DataFrame({"**c**": ["![](x)"], "last": ["<b>x</b>"]}))
    assert project.runs.start(Settings(sweeps=10)).wait().state == "finished"
    entity = project.result().mentions["entity"].iat[3]

    def check(page, shown):
        expect(page.get_by_text(shown).filter(visible=True).first).to_be_visible()
        page.wait_for_selector("[data-test-script-state=notRunning]")
        active = page.locator("b, i:not(:empty), img:not([class*=Logo]), a[href*='x.org']")
        assert active.count() == page.locator("strong").get_by_text("x", exact=True).count() == 0

    check(page := visit("", project), "**x** <b>x</b> ![](x)")
    for name, shown in ("Data", "![](x): 6 mentions"), ("Seeds", "Double-click"), ("Review", "Your decisions"):
        menu(page, name)
        check(page, shown)
    for name, shown in ("Run", "All runs"), ("Evaluate", "In the right row"), ("Error analysis", "Error analysis"):
        menu(page, name)
        check(page, shown)
    for name, shown in ("Look up names", "Download"), ("Tag", "<img src=x>"):
        menu(page, name)
        expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.locator("textarea").fill("\n".join(names))
        page.locator("textarea").press("Control+Enter")
        check(page, shown)
    button(page, "Annotate").click()
    check(page, "sentences accepted")
    check(visit("data", project, document="<i>d</i>"), "<img src=x>")
    check(page := visit("inspect", project, entity=entity, column="**c**", mention=3), "<b>x</b>")
    button(page, "Not a name").click()
    check(page, "Marked 1 mention of “<b>x</b>” as junk")


def test_mentions_are_added_and_removed_in_the_document_view(server, visit, eventually):
    project = server.workspace.create("Letters")
    mentions = pd.DataFrame({"doc_id": ["a"], "start": 2, "end": 10, "mention": "Ada Kell"})
    project.add_data(mentions, pd.DataFrame({"doc_id": ["a"], "text": "😀 Ada Kell met Brandt"}))
    page = visit("data", project, document="a")
    page.locator(".spans-text mark").wait_for()
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.evaluate("document.fonts.ready")
    box = page.locator(".spans-text mark").bounding_box()
    page.mouse.dblclick(box["x"] + box["width"] + 55, box["y"] + box["height"] / 2)
    page.keyboard.press("1")
    eventually(lambda: project.data.size == 2)
    assert project.data.mentions.loc[1, ["mention", "start", "end"]].tolist() == ["Brandt", "15", "21"]
    expect(page.get_by_text("2 mentions", exact=True)).to_be_visible()
    page.locator(".spans-text mark").first.click()
    page.keyboard.press("Delete")
    expect(page.get_by_text("1 mention", exact=True)).to_be_visible()
    assert project.decisions.junk().tolist() == [0]


def test_cells_pasted_from_a_spreadsheet_become_seeds(server, visit, grid, eventually):
    project = server.workspace.create("Letters")
    page = visit("seeds", project)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('Dr.\\tAda\\t\\tKell\\n\\tNA\\t\\tNone\\n\\t007\\t\\tnan')")
    grid(page, "seed-grid").select(0, 0, len(project.seeds.columns))
    page.keyboard.press("Control+v")
    eventually(lambda: len(project.seeds.frame()) == 3)
    assert project.seeds.frame()[["first", "last"]].to_numpy().tolist() == [
        ["Ada", "Kell"],
        ["NA", "None"],
        ["007", "nan"],
    ]


def test_rename_a_row_and_junk_several(finished, visit, grid, eventually):
    first, second, third = finished.result().table["entity"][:3]
    page = visit("inspect", finished, entity=first)
    button(page, "Rename").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("The Governor")
    button(page, "Save the name").click()
    expect(page.get_by_role("heading", name="The Governor")).to_be_visible()
    for row in 1, 2:
        page.wait_for_selector("[data-test-script-state=notRunning]")
        grid(page, "entities").click(row, 16)
        page.wait_for_url(f"**entity={second}")
    button(page, "Mark them as junk").click()
    eventually(lambda: len(finished.decisions.all()) == 2)
    assert not finished.result().mentions["entity"].isin([second, third]).any()


def test_a_run_with_a_damaged_record_is_named_and_deleted(finished, visit, eventually):
    (finished.folder / "runs/1/job.json").write_text("{")
    page = visit("run", finished)
    expect(page.get_by_text("The record of run 1 is damaged")).to_be_visible()
    button(page, "Delete it").click()
    button(page, "Delete for good").click()
    eventually(lambda: not finished.runs.damaged())


def test_a_pasted_list_of_companies_needs_no_choices(server, visit):
    project = server.workspace.create("Suppliers")
    page = visit("data", project)
    page.get_by_role("radio", name="Paste").click()
    page.locator("textarea").fill("Acme, Inc.\nACME Corporation\nAcme Corp.\nGeneral Motors")
    button(page, "Preview").click()
    button(page, "Add to the project").click()
    expect(page.get_by_text("pasted text: 4 mentions")).to_be_visible()
    assert project.runs.start().wait().state == "finished"
    assert project.result().table["name"].str.lower().tolist() == ["acme", "general motors"]


def test_the_panel_follows_a_tick_after_a_cell_was_clicked(finished, visit, grid):
    entities = finished.result().table["entity"]
    page = visit("inspect", finished)
    for row, x in (1, 90), (2, 16), (3, 90):
        page.wait_for_selector("[data-test-script-state=notRunning]")
        grid(page, "entities").click(row, x)
        expect(page.locator(".st-key-row").get_by_text(re.compile(rf"id {entities.iat[row]}\b"))).to_be_visible()


def test_a_decision_about_a_mention_can_cover_its_spelling(finished, visit, eventually):
    mentions = finished.result().mentions
    alike = max(mentions.groupby(["entity", "mention"]).indices.values(), key=len)
    page = visit("inspect", finished, mention=alike[0])
    page.get_by_text(f"All {len(alike)} of").click()
    expect(page.get_by_role("radio", name=f"All {len(alike)} of")).to_be_checked()
    button(page, "Not a name").click()
    eventually(finished.decisions.all)
    assert finished.decisions.junk().tolist() == alike.tolist()
