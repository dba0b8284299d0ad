"""Commands never lose a run folder's table, and say when it is unfinished."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import openpyxl
import pytest

import canon
from canon.cli.folders import taking_turns
from canon.errors import UNFINISHED

RUN = "run", "names.csv", "--out", "run"


@pytest.fixture(autouse=True)
def files(command):
    for file, name in ("names", "Ida Marsh"), ("second", "Colm Reyes"), ("third", "Bea Tanaka"):
        Path(f"{file}.csv").write_text(f"mention,gold_entity\n{name},{file}\n")


@contextmanager
def stopping_at_once():
    @contextmanager
    def pressed():
        stop = Event()
        stop.set()
        yield stop

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("canon.cli.run.stop_request", pressed)
        yield


def test_a_stopped_run_leaves_a_finished_table_until_it_is_resumed(command):
    assert command(*RUN, "--sweeps", 10).returncode == 0
    again = *RUN, "--sweeps", 30, "--overwrite"
    with stopping_at_once():
        assert command(*again).returncode == 130
    assert canon.load_result("run").info["sweeps"] == 10
    assert command(*again, "--resume").returncode == 0
    info = canon.load_result("run").info
    assert (info["sweeps"], info["resumed_from_sweep"]) == (30, 2)


def files_in(folder):
    return {path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("later", [["names.csv"], ["names.parquet", "--block-size", 1000]], ids=["whole", "blocks"])
def test_a_run_that_is_replaced_leaves_none_of_its_files_and_all_of_the_users(command, later):
    canon.io.write_table(canon.io.read_table("names.csv"), "names.parquet")
    Path("news.txt").write_text("Sen. Ida Marsh spoke at Tolliver Mills Ltd on Monday. The senator then left.")
    assert command("run", "news.txt", "--list", "second.csv", "--out", "run").returncode == 0
    assert {Path("descriptions.csv"), Path("affiliations.csv"), Path("ties.csv")} <= files_in("run")
    assert "would be lost" in command(*RUN, "--list", "run/ties.csv", "--overwrite").stderr
    own = {Path("notes.csv"), Path("detail/mine.parquet")}
    for name in own:
        Path("run", name).touch()
    with Path("run/detail/files.txt").open("a") as listed:
        listed.write("notes.csv\n../third.csv\n")
    for folder in "run", "fresh":
        assert command("run", *later, "--out", folder, "--overwrite").returncode == 0
    assert files_in("run") == files_in("fresh") | own
    assert Path("third.csv").exists()


def test_every_command_that_reads_an_unfinished_table_says_so(command):
    with stopping_at_once():
        assert command(*RUN, "--sweeps", 30).returncode == 130
    for line in (
        "export run --out table.xlsx",
        "link run Marsh",
        "evaluate run --gold names.csv --report report.html",
        "add run second.csv --out grown",
        "export grown --out grown.csv",
    ):
        done = command(*line.split())
        assert (done.returncode, UNFINISHED in done.stderr) == (0, True), line
    assert done.stdout.startswith("Wrote the unfinished table to grown.csv")
    workbook = openpyxl.load_workbook("table.xlsx")
    assert (workbook.sheetnames[0], workbook.active["A1"].value) == ("Table", UNFINISHED)
    report = Path("report.html").read_text("utf-8")
    assert UNFINISHED in report
    assert "<td>names.csv</td>" in report


def test_two_additions_at_once_are_both_kept(command):
    assert command(*RUN, "--sweeps", 10).returncode == 0
    add = [sys.executable, "-c", "from canon.cli import main; main()", "add", "run", "--out", "run", "--overwrite"]
    with taking_turns(Path("run")):
        adding = [
            subprocess.Popen([*add, file], stderr=subprocess.PIPE, text=True) for file in ("second.csv", "third.csv")
        ]
        assert all("Waiting for another command" in process.stderr.readline() for process in adding)
    for process in adding:
        process.communicate()
        assert process.returncode == 0
    assert set(canon.load_result("run").mentions["mention"]) == {"Ida Marsh", "Colm Reyes", "Bea Tanaka"}
