"""Run, Inspect and Look up show the table that the project holds."""

import pandas as pd
import pytest

from canon import io
from canon.errors import UNFINISHED
from canon.results.decisions import rename_row
from canon.sampling.settings import Settings

NEWCOMERS = pd.DataFrame({"mention": ["Ida Marsh"] * 200})


def names_shown(page):
    return page.app.dataframe[0].value["display_name"].tolist()


def test_a_stopped_run_replaces_a_finished_table_only_by_choice_and_is_then_marked(finished, open_page):
    stopped = finished.runs.start(Settings(sweeps=10_000_000))
    stopped.stop()
    assert stopped.wait().state == "stopped"
    assert finished.runs.current().number == 1
    page = open_page("run", finished)
    assert UNFINISHED not in page.text
    page.press("Use the unfinished table")
    assert finished.runs.current().number == 2
    assert UNFINISHED in page.text
    for name in "review", "lookup", "evaluate", "errors", "inspect":
        page = open_page(name, finished)
        assert UNFINISHED in page.text, name
    page.press("Download")
    assert page.find("download_button", "Save unfinished-table.csv")
    page.press("Use the finished table")
    assert finished.runs.current().number == 1
    assert UNFINISHED not in page.text


def test_run_shows_the_corrections(finished, open_page):
    result = finished.result()
    finished.decide(rename_row(result, result.table["entity"].iat[0], "The Chair"))
    assert names_shown(open_page("run", finished))[0] == "The Chair"


def test_run_follows_an_addition_that_is_undone(finished, open_page):
    finished.add_data(NEWCOMERS)
    page = open_page("run", finished)
    page.press("Add to the table")
    assert finished.runs.latest().wait().state == "finished"
    page.run()
    assert names_shown(page)[0] == "Ida Marsh"
    finished.undo()
    page.run()
    assert "Run 1 finished" in page.text
    assert "new mentions changed" not in page.text
    assert names_shown(page)[:5] == finished.result().table["display_name"][:5].tolist()


def test_run_shows_no_table_of_replaced_data(finished, open_page):
    finished.add_data(NEWCOMERS, replace=True)
    page = open_page("run", finished)
    assert "Ready to build the table" in page.text
    (runs,) = page.app.dataframe
    assert runs.value["State"].tolist() == ["finished, other data"]


@pytest.mark.parametrize("name", ["run", "inspect"])
def test_new_settings_need_a_whole_run(finished, open_page, name):
    finished.add_data(NEWCOMERS)
    finished.runs.configure(Settings(min_count=3))
    page = open_page(name, finished)
    assert page.find("button", "Add to the table") is None
    assert "changed the data and the settings" in page.text


def test_a_new_search_lets_go_of_the_chosen_row(finished, open_page):
    first, second = finished.result().table.head(2).to_dict("records")
    page = open_page("inspect", finished, entity=first["entity"])

    def junk_buttons():
        return [button.key for button in page.app.button if button.label == "Junk"]

    assert junk_buttons() == [f"junk {first['entity']}"]
    page.set("text_input", "Search", "no such name")
    assert junk_buttons() == []
    page.set("text_input", "Search", second["display_name"])
    assert junk_buttons() == [f"junk {second['entity']}"]


def test_typed_names_are_looked_up_beside_a_file(finished, open_page):
    page = open_page("lookup", finished)
    listed = io.table_bytes(pd.DataFrame({"mention": ["Walt Okonjo"], "office": "Mayor"}), "csv")
    page.set("file_uploader", "Names in a file", ("names.csv", listed, "text/csv"))
    page.set("text_area", "Names, one on each line", "Miriam Halloway")
    answers = page.app.dataframe[0].value
    assert answers["mention"].tolist() == ["Miriam Halloway", "Walt Okonjo"]
    assert (answers["entity"] != "").all()
