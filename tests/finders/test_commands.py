"""From raw text to an export, through the command line."""

import sys

import pytest

from canon import io
from canon.cli import main


@pytest.fixture
def canon(monkeypatch, tmp_path):
    def run(command):
        monkeypatch.setattr(sys, "argv", ["canon", *command.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    monkeypatch.chdir(tmp_path)
    io.write_text("texts/a.txt", "Edmund Tarrow joined Varnex Corp. in May. Mr. Tarrow's desk is new.")
    return run


def test_extract(canon, capsys):
    assert canon("extract texts --out mentions.csv") == 0
    assert io.read_mentions("mentions.csv")[["doc_id", "start", "mention", "type"]].to_numpy().tolist() == [
        ["a", "0", "Edmund Tarrow", "PER"],
        ["a", "21", "Varnex Corp.", "ORG"],
        ["a", "42", "Mr. Tarrow", "PER"],
    ]
    assert canon("extract texts --out mentions.csv") == 2
    assert "already exists" in capsys.readouterr().err
    assert canon("extract texts --out mentions.csv --overwrite") == 0
    assert canon("extract nothing.txt --out other.csv") == 2


def test_export(canon, capsys):
    assert canon("run texts --out run --sweeps 4") == 0
    assert canon("export run --out all.xlsx") == 0
    assert "Mr. Tarrow" in io.read_table("all.xlsx", sheet="Aliases")["alias"].tolist()
    assert canon("export run --out tasks.json") == 2
    assert "--documents" in capsys.readouterr().err
    assert canon("export run --out brat --format brat --documents texts") == 0
    first, *_, last = io.read_annotations("brat")[0].spans
    assert first.entity == last.entity is not None


def test_retraining_from_a_corrected_mention_table(canon, capsys):
    assert canon("extract texts --out mentions.csv") == 0
    mentions = io.read_mentions("mentions.csv")
    io.write_table(mentions.assign(type=mentions["type"].replace("ORG", "EMPLOYER")), "corrected.csv")
    assert canon("train-finder corrected.csv --documents texts --out mine") == 0
    assert "Trained on 3 names" in capsys.readouterr().out
    assert canon("extract texts --model mine --out again.csv") == 0
    assert io.read_mentions("again.csv")["type"].tolist() == ["PER", "EMPLOYER", "PER"]
    assert canon("train-finder corrected.csv --documents texts --out mine") == 2

    io.write_text("more/b.txt", "Lena Farrow joined Varnex Corp. in June.")
    assert canon("run texts --finder-model mine --out run --sweeps 4") == 0
    assert canon("add run more --finder-model mine --out grown") == 0
    assert io.read_table("grown/mentions.csv")["type"].tolist() == ["PER", "EMPLOYER", "PER", "PER", "EMPLOYER"]
    assert canon("run mentions.csv --finder-model mine --out other") == 2
    assert "is for raw documents" in capsys.readouterr().err
