"""The input options of the commands."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from canon import io
from canon.cli import cli
from canon.errors import InputError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def canon(line):
    outcome = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.output


def test_two_sheets_go_in_and_come_back_as_one():
    Path("a.csv").write_text("Zed,Why,type\nHolm,Petra,Raffle\nBrandt,Ivo,Pledge\n")
    Path("b.csv").write_text("Zed,Why,type\nHolm,Petra,Pledge\n")
    canon("run a.csv b.csv --column Why --column Zed --sweeps 10 --out run")
    assert io.read_table("run/mentions.csv")["mention"].tolist() == ["Petra Holm", "Ivo Brandt", "Petra Holm"]
    canon("export run --what mentions --out back.csv")
    back = io.read_table("back.csv")
    assert list(back.columns) == ["Zed", "Why", "type", "source_table", "entity", "display_name", "probability"]
    assert back["display_name"].tolist() == ["Petra Holm", "Ivo Brandt", "Petra Holm"]
    canon("export run --what merged --out merged.xlsx")
    assert io.read_table("merged.xlsx")["Zed"].tolist() == ["Holm", "Brandt"]


def test_a_second_table_of_texts_without_ids_is_added_once():
    Path("may.csv").write_text("text\nDr. Petra Holm said no.\n")
    Path("june.csv").write_text("text\nMr. Ivo Brandt said yes.\n")
    canon("run may.csv --sweeps 10 --out run")
    canon("add run june.csv --out run --overwrite")
    assert io.read_table("run/mentions.csv")["doc_id"].tolist() == ["1", "june-1"]
    for again in "may.csv", "june.csv":
        with pytest.raises(InputError, match="already has"):
            canon(f"add run {again} --out run --overwrite")
