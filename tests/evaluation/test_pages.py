import re

import pytest
from playwright.sync_api import expect

from canon.evaluation.experiment import Plan
from canon.results.decisions import fix_cell, merge_rows
from canon.sampling.settings import Settings
from canon.workspace.evaluation import Scoring

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")

MARKUP = "<b>x</b> ![](x) </script>"


@pytest.fixture(scope="module")
def project(server):
    """A table that differs from its reference by one merge and one cell."""
    project = server.workspace.create_sample("politics")
    assert project.runs.start(Settings(sweeps=10)).wait().state == "finished"
    Scoring(project).save_table_as_reference()
    first, second, third = project.result().table["entity"][:3]
    project.decide(merge_rows(project.result(), [first, second]))
    project.decide(fix_cell(project.result(), third, "middle", MARKUP))
    return project


def click_mark(page, label):
    """Click the topmost mark at the middle of the one with this label."""
    mark = page.locator(f'[aria-roledescription][aria-label*="{label}"]').first
    mark.scroll_into_view_if_needed()
    mark.click(force=True)


def test_a_chart_filters_the_errors_and_an_error_opens_in_inspect(visit, project):
    page = visit("errors", project)
    errors = page.locator(".st-key-errors")
    expect(errors).to_contain_text("which is mostly")
    click_mark(page, "kind: wrong cell")
    expect(errors).not_to_contain_text("which is mostly")
    errors.locator(".stHorizontalBlock", has_text=MARKUP).get_by_role("button", name="Open").click()
    expect(page).to_have_url(re.compile(r"/inspect\?.*column=middle"))


def test_the_heatmap_filters_the_matched_rows(visit, project):
    page = visit("errors", project)
    page.get_by_role("tab", name="Matched rows", exact=True).click()
    rows = page.locator(".canon-pairs tbody tr")
    expect(rows).to_have_count(15)
    click_mark(page, "Column in the table: middle; In the reference: (nowhere)")
    expect(rows.filter(has_text="<b>x</b>").get_by_role("img", name="wrong", exact=True)).to_have_count(3)
    expect(rows).not_to_have_count(15)
    page.get_by_role("tab", name="Unmatched rows").click()
    expect(page.get_by_text("Only in the reference: 1")).to_be_visible()


def test_a_reference_is_uploaded_and_the_comparisons_run_from_one_button(visit, server):
    project = server.workspace.create_sample("sports")
    Scoring(project).set_reference(None)
    page = visit("evaluate", project)
    page.get_by_text("Reference: none").click()
    upload = page.locator(".st-key-reference-table input[type=file]")
    upload.set_input_files({"name": "empty.csv", "mimeType": "text/csv", "buffer": b"first,last\n"})
    expect(page.get_by_text("holds no names")).to_be_visible()
    expect(page.get_by_text("11.0B")).to_have_count(0)
    upload.set_input_files({"name": "true.csv", "mimeType": "text/csv", "buffer": b"first;last\nMateo;Quiroga\n"})
    expect(page.get_by_text("Reference: true.csv")).to_be_visible()
    page.get_by_role("button", name="Options").click()
    page.get_by_role("spinbutton", name="Passes").fill("3")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Run the comparisons").click()
    expect(page.get_by_text("3 runs of each model, 3 passes")).to_be_visible(timeout=300_000)
    expect(page.get_by_test_id("stVegaLiteChart").filter(has_text="Eisenstein et al.")).to_have_count(2)


def test_the_report_works_offline(visit, project, browser, tmp_path):
    Scoring(project).start_experiment(Plan(["fingerprint", "linkage-edit"], points=4)).wait()
    page = visit("evaluate", project)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    download.value.save_as(tmp_path / "report.html")
    with browser.new_context(offline=True) as context:
        report, faults = context.new_page(), []
        report.on("pageerror", lambda error: faults.append(error))
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.locator(".chart svg")).to_have_count(5)
        expect(report.locator("#errors")).to_contain_text(MARKUP)
        click_mark(report, "kind: merged")
        expect(report.locator("#errors tbody tr:visible")).to_have_count(1)
        click_mark(report, "Column in the table: middle; In the reference: (nowhere)")
        assert 0 < report.locator(".canon-pairs tbody tr:visible").count() < 3
        assert not faults
