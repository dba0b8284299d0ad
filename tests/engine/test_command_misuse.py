"""Mistakes at the command line get a message, and cost no file."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

import canon
from canon import io

TEXT = "Gov. Miriam Halloway met Dr. Renée Ault. Halloway left."
INTERRUPTED_TRAINING = """
import time, canon
from canon.cli import main
from canon.parallel import meanwhile

def train(*arguments, **options):
    meanwhile(time.sleep, 600)
    raise KeyboardInterrupt

canon.train_tagger = train
main()
"""


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misuse")
    io.write_text(folder / "docs.jsonl", json.dumps({"doc_id": "d", "text": TEXT}))
    io.write_text(folder / "late.txt", "Dr. Renée Ault spoke again.")
    io.write_text(folder / "teams.csv", "Goalie,Team\nAult,Owls\n")
    io.write_text(folder / "quiet.txt", "nothing here")
    labelled = [canon.AnnotatedText("记者来了。", [canon.Span(0, 2, "PER")], "zh")]
    io.write_annotations(labelled, folder / "brat")
    mentions = canon.find_mentions(io.read_documents(folder / "docs.jsonl"))
    io.write_table(mentions, folder / "mentions.csv")
    canon.save_result(canon.infer(mentions), folder / "run")
    return folder


@pytest.fixture
def run(command, prepared):
    shutil.copytree(prepared, ".", dirs_exist_ok=True)
    return lambda line: command(*line.split())


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run mentions.csv --out . --overwrite", "mentions.csv is the input"),
        ("run mentions.csv --seeds run/table.csv --out run --overwrite", "table.csv is the input"),
        ("add run mentions.csv --out . --overwrite", "is the input"),
        ("add run late.txt --out new --changes late.txt --overwrite", "is the input"),
        ("extract docs.jsonl --out ./run/../docs.jsonl --overwrite", "is the input"),
        ("export run --out run/mentions.csv --overwrite", "is the input"),
        ("export run --out docs.jsonl --documents docs.jsonl --overwrite", "is the input"),
        ("link run --file mentions.csv --out mentions.csv --overwrite", "is the input"),
        ("evaluate run --reference teams.csv --report teams.csv --overwrite", "is the input"),
        ("experiment mentions.csv --report mentions.csv --overwrite", "is the input"),
        ("tag brat/zh.ann --out brat --overwrite", "brat holds the input"),
        ("add run late.txt --out new --changes new/table.csv", "one of the result's own files"),
        ("add run absent.txt --out new --changes changes.pdf", "cannot be written as .pdf"),
        ("tag absent.txt --out tagged.csv", "cannot be written as .csv"),
        ("run absent.csv --out late.txt/run", "late.txt is not a folder"),
        ("run mentions.csv --out run --resume --seed 1", "other settings"),
        ("run quiet.txt --out new", "No names were found in quiet.txt"),
        ("link run --file teams.csv", "--column, from: Goalie, Team"),
        ("run mentions.csv --out new --list-id Team", "none is given"),
        ("link run Ault --list-column Goalie", "none is given"),
        ("--workspace elsewhere run mentions.csv --out new", "are for the workbench"),
        ("link run Ren\udce9e", "terminal's encoding"),
        ("export run --out tasks.json --documents late.txt", "mentions.csv, row 2: no document"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, line, message):
    before, done = files(), run(line)
    assert (done.returncode, files()) == (2, before)
    assert message in done.stderr


@pytest.mark.parametrize("line", ["--workspace mine --no-browser app", "app --workspace mine --no-browser"])
def test_the_workbenchs_options_count_before_and_after_its_command(command, monkeypatch, line):
    monkeypatch.setenv("CANON_WORKSPACE", "usual")
    monkeypatch.setattr("streamlit.web.cli.main", Mock())
    assert command(*line.split()).returncode == 0
    assert os.environ["CANON_WORKSPACE"] == str(Path("mine").absolute())


def test_a_checkpoint_is_offered_and_outlasts_a_bad_option(run):
    Path("run/checkpoint.npz").touch()
    assert "--resume" in run("run mentions.csv --out run").stderr
    assert run("run mentions.csv --out run --overwrite --preset ships").returncode == 2
    assert Path("run/checkpoint.npz").exists()


@pytest.mark.parametrize("content", ['{"format": 1}', '"run"'])
def test_a_run_description_without_its_fields_is_damaged(run, content):
    Path("run/run.json").write_text(content)
    assert "run.json is damaged" in run("link run Ault").stderr


def test_a_renamed_column_of_a_run_is_named(run):
    table = Path("run/table.csv")
    table.write_bytes(table.read_bytes().replace(b"display_name", b"Name"))
    assert "lost its column display_name" in run("export run --out all.xlsx").stderr


def test_a_run_that_is_cut_short_is_not_scored(run):
    table = Path(shutil.copy("run/table.csv", "reference.csv"))
    Path("run/table.csv").write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:2]))
    assert "but the run wrote 2" in run("evaluate run --reference reference.csv").stderr


def test_an_exported_workbook_serves_as_a_reference(run):
    run("export run --out all.xlsx")
    assert json.loads(run("evaluate run --reference all.xlsx --json").stdout)["row_ref"] == 1


def test_json_lines_with_documents_are_annotations(run):
    run("export run --out spans.jsonl --documents docs.jsonl")
    assert len(io.read_annotations("spans.jsonl")[0].spans) == 3


def test_a_text_file_says_how_it_was_read(run):
    assert "read as running text" in run("run late.txt --out new").stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "Kell, Ada\nVoss, Bo\nAda Kell\n"),
        ("list.csv", "No.,Name\n1,Ada Kell\n2,Bo Voss\n3,Ms. Kell\n"),
        ("list.csv", "Company\nVarnex Ltd\nQuillon Inc\nVARNEX\n"),
    ],
)
def test_lists_as_people_type_them(run, name, text):
    Path(name).write_text(text)
    assert "2 entities from 3 mentions" in run(f"run {name} --out new").stdout


def test_mentions_whose_document_is_not_given_are_noted(run):
    Path("two.csv").write_text("doc_id,mention\nd,Halloway\nlost,Ada Kell\n")
    assert "lacks 1 document of two.csv, such as “lost”" in run("run two.csv --documents docs.jsonl --out new").stderr


def test_a_full_disk_names_the_run_folder_and_keeps_the_earlier_run(run, monkeypatch):
    monkeypatch.setattr("canon.io.tables.delimited._write_rows", Mock(side_effect=OSError(errno.ENOSPC, "No space")))
    before = files()
    assert "canon: run was not written: the disk is full" in run("run mentions.csv --out run --overwrite").stderr
    assert files() == before


def test_a_run_in_the_home_folder_can_be_read_back(run, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run("run mentions.csv --out=~/new").returncode == 0
    assert run("link ~/new Ault").returncode == run("evaluate ~/new --reference run/table.csv").returncode == 0


def test_a_terminal_without_accents_does_not_stop_a_command(run):
    line = [sys.executable, "-c", "from canon.cli import main; main()", "add", "run", "late.txt", "--out", "new"]
    assert subprocess.run(line, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True).returncode == 0


def test_ctrl_c_does_not_wait_for_the_training_threads(run):
    line = [sys.executable, "-c", INTERRUPTED_TRAINING, "train", "brat", "--out", "model"]
    assert subprocess.run(line, capture_output=True, timeout=60).returncode == 130
    assert not Path("model").exists()
