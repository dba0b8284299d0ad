"""Looking names up in a user's own list, and tying a table's rows to it."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import canon
from canon import io
from canon.cli import cli
from canon.models.fitted import FittedModel
from canon.results.decisions import constraints_of, merge_rows
from canon.review.link import stored
from canon.review.link.ties import tie_row

pytestmark = pytest.mark.usefixtures("jobs_in_this_process")

ROSTER = """Member no,Name,Also known as,Country,Born
007,"ESCALANTE RUIZ, Tobias",El Tordo; Toby Escalante,Peru,1961-03-02
008,"QASSIMI, Mounir",,Morocco,1970-07-09
009,"WREN, Tom",,Canada,1950-01-15
010,"WREN, Tom",,Kenya,1988-11-20
011,"TARROW, Edmund",,Ireland,
"""


@pytest.fixture
def roster(tmp_path):
    (path := tmp_path / "roster.csv").write_text(ROSTER)
    return path


@pytest.fixture(scope="module")
def listed():
    return canon.Linker(io.read_list(io.Upload("roster.csv", ROSTER.encode())))


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("Tobias Escalante", "007"),
        ("El Tordo", "007"),
        ("Munir Kassimi", "008"),
        ("Ed Tarrow", "011"),
        ("Ann Prior", ""),
    ],
)
def test_a_name_finds_its_entry_by_the_lists_id(listed, name, entry):
    assert listed.link(name)["entity"].item() == entry


def test_namesakes_stay_two_entries_and_columns_choose_between_them(listed):
    alone = listed.link("Tom Wren", limit=2).set_index("entity")["probability"]
    assert alone["009"] == pytest.approx(alone["010"]) == pytest.approx(0.5, abs=0.05)
    for column, value, entry in ("country", "KENYA", "010"), ("born", "15 January 1950", "009"):
        answer = listed.link(pd.DataFrame({"mention": ["Tom Wren"], column: [value]}), details=True).iloc[0]
        assert (answer["entity"], answer["match"]) == (entry, "sure")
        assert f"{column.title()} +" in answer["evidence"]
    assert listed.link(["Wren"], ["Wren flew home to Kenya."])["entity"].item() == "010"


def test_a_relative_at_the_same_address_is_another_person():
    home = {"address": "14 Larch Road", "phone": "312 555 0141", "email": "wrens@example.org"}
    linker = canon.Linker(pd.DataFrame([{"name": "Tom Wren", **home}]))
    assert linker.link(pd.DataFrame([{"mention": "Beatrix Wren", **home}]))["entity"].item() == ""


def test_the_nearest_entry_comes_however_unlikely(listed):
    answer = listed.link("Zelda Tarrowby", details=True).iloc[0]
    assert (answer["entity"], answer["match"], answer["nearest_entity"]) == ("", "none of them", "011")
    assert answer["nearest_probability"] < 0.1
    assert answer["evidence"].startswith("name -")
    assert listed.link("Zelda Tarrowby", limit=2)["entity"].tolist()[:2] == ["", "011"]


def test_a_batch_of_strangers_makes_a_weak_match_less_likely(listed):
    names = ["Tarrow", *(f"Stranger{a}{b}" for a in "abcdefghij" for b in "klmnopqrst")]
    alone = listed.link("Tarrow")["probability"].item()
    among = listed.link(names, limit=2).set_index("entity").iloc[:2]["probability"]["011"]
    assert among < alone - 0.1
    assert listed.link(names, share=0.8)["probability"].iloc[0] == pytest.approx(alone, abs=1e-4)


def test_the_shapes_of_a_list():
    repeated = pd.DataFrame(
        {"id": [1, 1, np.nan], "name": ["Ada Kell", "Ada Wren", "Bo Lund"], "town": ["", "Ely", ""]}
    )
    linker = canon.Linker(repeated)
    assert linker.link(["Ada Wren", "Bo Lund"])["entity"].tolist() == ["1", "entry 3"]
    assert linker.row("1") == {"entity": "1", "display_name": "Ada Kell", "town": "Ely"}
    parts = pd.DataFrame({"Team ID": "t1", "First name": ["Ada", "Aron"], "Surname": "Kell"})
    assert canon.Linker(parts).link(["Aron Kell"])["entity"].item() == "2"
    assert canon.Linker(["Ada Kell", "Bo Lund"]).link("Lund, Bo")["entity"].item() == "2"
    with pytest.raises(canon.InputError, match="--list-column"):
        canon.Linker(pd.DataFrame({"a": ["Ada Kell"], "b": ["Bo Lund"]}))
    with pytest.raises(canon.InputError, match="holds no names"):
        canon.Linker(pd.DataFrame({"name": [" "]}))


def test_a_long_list_is_indexed_once_until_it_changes(roster, monkeypatch):
    monkeypatch.setattr(stored, "FEWEST_NAMES", 1)
    first = canon.Linker(roster).link("Munir Kassimi", limit=3)
    with monkeypatch.context() as patch:
        patch.delattr(FittedModel, "of")
        assert canon.Linker(roster).link("Munir Kassimi", limit=3).equals(first)
    roster.write_text(ROSTER.replace("TARROW, Edmund", "LUND, Bo"))
    assert canon.Linker(roster).link("Bo Lund")["entity"].item() == "011"
    roster.with_name(f"roster.csv{stored.SUFFIX}").write_bytes(b"PK\x03\x04 cut short")
    assert canon.Linker(roster).link("Bo Lund")["entity"].item() == "011"


def test_a_file_of_inverted_names_is_read_whole(roster, tmp_path):
    (names := tmp_path / "names.csv").write_text("Tarrow, Edmund\nQassimi, Mounir\nPrior, Ann\n")
    answers = io.read_table(io.Upload("out.csv", run("link", roster, "--file", names).stdout_bytes))
    assert answers["entity"].tolist() == ["011", "008", ""]
    assert answers["list_Country"].tolist() == ["Ireland", "Morocco", ""]
    with pytest.raises(canon.CanonError):
        run("link", roster, "Ada", "--out", roster, "--overwrite")
    assert roster.read_text() == ROSTER


def test_a_run_is_tied_to_a_list_and_its_exports_carry_it(roster, tmp_path):
    (tmp_path / "gifts.csv").write_text("Donor;Country\nTom Wren;Kenya\nEd Tarrow;Ireland\nAnn Prior;Chile\n")
    (tmp_path / "more.csv").write_text("Donor;Country\nMounir Qassimi;Morocco\n")
    assert "Tied 2 of 3 rows" in run("run", tmp_path / "gifts.csv", "--list", roster, "--out", tmp_path / "run").output
    run("add", tmp_path / "run", tmp_path / "more.csv", "--out", tmp_path / "later")
    assert set(io.read_table(tmp_path / "later" / "ties.csv")["list_id"]) == {"010", "011", "", "008"}
    for ending in "csv", "xlsx":
        run("export", tmp_path / "run", "--what", "mentions", "--out", tmp_path / f"out.{ending}")
        found = io.read_table(tmp_path / f"out.{ending}")
        assert found["list_id"].tolist() == ["010", "011", ""]
        assert found["list_Born"].tolist() == ["1988-11-20", "", ""]
        assert found["list_probability"].iloc[2] == ""
    run("run", tmp_path / "gifts.csv", "--out", tmp_path / "run", "--overwrite")
    assert not (tmp_path / "run" / "ties.csv").exists()


def test_a_tie_uses_the_rows_full_name_and_its_documents(listed):
    rows = [("a", "Tom Wren", "PER"), ("a", "Canada", "LOC"), ("b", "Zed Tarrow", "PER"), *[("b", "Tarrow", "PER")] * 5]
    result = canon.infer(pd.DataFrame(rows, columns=["doc_id", "mention", "type"]))
    found = listed.tie(result).set_index("display_name")["list_id"]
    assert found.to_dict() == {"Zed Tarrow": "", "Tom Wren": "009", "Canada": ""}


def test_answers_about_ties_are_decisions(listed):
    mentions = pd.DataFrame({"mention": ["Tom Wren", "Edmund Tarrow", "Slugger", "Slugger"]})
    result = canon.infer(mentions)
    wren, tarrow, slugger = result.mentions["entity"][:3]
    ties = listed.ties(result)
    assert ties.doubtful() == [wren]
    kenyan = next(own for own in ties.candidates(wren) if own.entry == "010")
    decisions = [tie_row(result, wren, kenyan), tie_row(result, tarrow, None, ties.candidates(tarrow))]
    decided = canon.apply_decisions(result, decisions)
    assert ties.renewed(decided).doubtful() == []
    assert listed.tie(decided).set_index("entity")["list_id"].to_dict() == {wren: "010", tarrow: "", slugger: ""}

    decisions.append(merge_rows(decided, [slugger, wren]))
    again = canon.infer(mentions, constraints=constraints_of(decisions))
    assert sorted(listed.tie(again)["list_id"]) == ["", "010"]
    other = canon.Linker(pd.DataFrame({"id": ["010", "012"], "name": ["Bo Lund", "Edmund Tarrow"]}))
    assert other.tie(decided).set_index("entity")["list_id"].to_dict() == {wren: "", tarrow: "012", slugger: ""}


def test_the_pages(visit, server):
    from playwright.sync_api import expect

    project = server.workspace.create("With a list")
    project.add_data(pd.DataFrame({"mention": ["Tom Wren", "Edmund Tarrow", "Ann Prior"]}))
    project.runs.start(canon.Settings()).wait()
    page = visit("list", project)
    upload = {"name": "roster.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("5 entries with 7 names")).to_be_visible()
    page.get_by_role("button", name="Use this list").click()
    expect(page.get_by_text("rows on the list")).to_be_visible()
    page.get_by_role("link", name="Review 1 doubtful tie").click()
    expect(page.get_by_text("Country: Kenya")).to_be_visible()
    page.get_by_role("button", name="This one").nth(1).click()
    expect(page.get_by_text("No doubtful ties are left")).to_be_visible()
    expect(page.get_by_text("Tied Tom Wren to WREN, Tom (id 010 of the list)").first).to_be_visible()
    table = io.read_table(io.Upload("table.csv", project.export_bytes("table", "csv")))
    assert table.set_index("display_name")["list_Country"].to_dict() == {
        "Tom Wren": "Kenya",
        "Edmund Tarrow": "Ireland",
        "Ann Prior": "",
    }

    page = visit("list", project)
    page.get_by_role("link", name="Look names up in it").click()
    page.get_by_label("Name", exact=True).fill("Munir Kassimi")
    expect(page.get_by_text("QASSIMI, Mounir")).to_be_visible()
    upload = {
        "name": "names.csv",
        "mimeType": "text/csv",
        "buffer": b"First Name,Last Name\nEd,Tarrow\nHannah,Tarrow\n",
    }
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("1 of 2 names linked")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=True).click()
    assert list(pd.read_csv(download.value.path()).columns[:3]) == ["First Name", "Last Name", "entity"]
