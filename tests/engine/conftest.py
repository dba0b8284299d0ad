import sys
from subprocess import CompletedProcess

import pandas as pd
import pytest

import canon
from canon.cli import main
from canon.paths import APP_FOLDER


def _mentions_of(*documents):
    rows = [(f"d{i}", name) for i, names in enumerate(documents) for name in names.split(" / ")]
    return pd.DataFrame(rows, columns=["doc_id", "mention"], dtype="str")


def _clusters(result):
    placed = result.mentions[result.mentions["entity"] != ""]
    return sorted(sorted(set(names)) for _, names in placed.groupby("entity")["mention"])


def _cells_of(result, name):
    entity = result.mentions.loc[result.mentions["mention"] == name, "entity"].iloc[0]
    row = result.table.set_index("entity").loc[entity, result.columns]
    return row[row != ""].to_dict()


@pytest.fixture(scope="session")
def mentions_of():
    """A frame of mentions from one text for each document, with " / " between the names."""
    return _mentions_of


@pytest.fixture(scope="session")
def clusters():
    """Each row's distinct spellings, all sorted."""
    return _clusters


@pytest.fixture(scope="session")
def cells_of():
    """The filled cells of the row that holds a spelling."""
    return _cells_of


@pytest.fixture(params=[canon.DocumentSettings, canon.PaperSettings], ids=["document", "paper"])
def model(request):
    return request.param()


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `canon` in this process, in an empty folder. Gives the exit code, the output and the error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["canon", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return CompletedProcess(arguments, ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def samples():
    return APP_FOLDER / "sample_data"
