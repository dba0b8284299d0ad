import pytest
from typer.testing import CliRunner

import canon
from canon import io
from canon.cli import cli


@pytest.fixture(scope="module")
def link(result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linking") / "run"
    canon.save_result(result, folder)
    return lambda *arguments: CliRunner().invoke(
        cli, ["link", str(folder), *map(str, arguments)], catch_exceptions=False
    )


def test_names_are_answered_as_csv(link, entity):
    answers = io.read_table(io.Upload("out.csv", link("Voss, Peggy", "Zed Voss").stdout_bytes))
    assert answers[["mention", "entity"]].to_numpy().tolist() == [["Voss, Peggy", entity("Voss")], ["Zed Voss", ""]]


def test_a_file_is_narrowed_by_its_columns_and_nothing_is_overwritten(link, tmp_path):
    names, out = tmp_path / "names.csv", tmp_path / "answers.xlsx"
    names.write_text("Who;FIRST;id\nKell;Aron;007\nMarsh;;008\n", "utf-16")
    assert "Linked 1 of 2 names" in link("--file", names, "--column", "who", "--out", out).output
    assert list(io.read_table(out).columns[:3]) == ["Who", "FIRST", "id"]
    assert io.read_table(out)[["id", "display_name"]].to_numpy().tolist() == [["007", "Aron Kell"], ["008", ""]]
    with pytest.raises(canon.CanonError, match="exists"):
        link("Voss", "--out", out)


@pytest.mark.parametrize(("arguments", "message"), [((), "either names or --file"), (["names.csv"], "Put --file")])
def test_mistakes_are_explained(link, arguments, message):
    with pytest.raises(canon.InputError, match=message):
        link(*arguments)
