import json
import sys

import pytest

from canon.cli import main
from canon.io.runs import FORMAT_VERSION
from canon.paths import APP_FOLDER


@pytest.fixture
def canon(monkeypatch, capsys, tmp_path, flawed):
    """Runs the command in a folder that holds run/, reference.csv and gold.csv."""
    (output, reference), run = flawed, tmp_path / "run"
    run.mkdir()
    output.table.to_csv(run / "table.csv", index=False)
    output.mentions.drop(columns="gold_entity").to_csv(run / "mentions.csv", index=False)
    output.mentions[["mention", "gold_entity"]].to_csv(tmp_path / "gold.csv", index=False)
    reference.to_csv(tmp_path / "reference.csv", index=False, sep=";")
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["canon", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return call


def test_evaluate_prints_the_scores(canon):
    code, out, _ = canon("evaluate", "run", "--reference", "reference.csv", "--gold", "gold.csv", "--json")
    scores = json.loads(out)
    assert code == 0
    assert scores["row_res"] == scores["row_ref"] == pytest.approx((2 / 3 + 2 / 3 + 1) / 4)
    assert scores["link_accuracy"] == pytest.approx(9 / 14)
    assert {"column_res", "column_ref", "b3_f1"} <= set(scores)
    assert "spare row" in canon("evaluate", "run", "--gold", "gold.csv")[1]


def test_a_table_is_its_own_perfect_reference(canon):
    scores = json.loads(canon("evaluate", "run", "--reference", "run/table.csv", "--json")[1])
    assert [scores[name] for name in ("row_res", "row_ref", "column_res", "column_ref")] == [1] * 4


def test_the_kind_of_apostrophe_does_not_count(canon, tmp_path):
    (tmp_path / "run/table.csv").write_text("entity,first,last\ne1,Niamh,O'Varra\n", "utf-8")
    (tmp_path / "reference.csv").write_text("first,last\nNiamh,O’Varra\n", "utf-8")
    assert json.loads(canon("evaluate", "run", "--reference", "reference.csv", "--json")[1])["row_res"] == 1


def test_an_empty_line_in_a_bare_list_of_ids_is_an_unknown_id(canon, tmp_path):
    (tmp_path / "ids.csv").write_text("Gold Entity\n\n" + "a\n" * 6 + "\n" + "b\n" * 7)
    assert json.loads(canon("evaluate", "run", "--gold", "ids.csv", "--json")[1])["mentions"] == 13


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "Give --reference, --gold or both"),
        (["elsewhere", "--gold", "gold.csv"], "There is no elsewhere"),
        (["run", "--gold", "reference.csv"], "reference.csv has no “gold_entity” column"),
        (["run", "--gold", "gold.csv", "--report", "reference.csv"], "already exists"),
        (["run", "--gold", "gold.csv", "--report", "gold.csv"], "is the input"),
    ],
)
def test_bad_input_exits_with_a_message(canon, arguments, message):
    code, _, error = canon("evaluate", *arguments)
    assert (code, message in error) == (2, True)


def test_a_run_of_a_newer_format_is_refused(canon, tmp_path):
    (tmp_path / "run/run.json").write_text(f'{{"format": {FORMAT_VERSION + 1}}}')
    code, _, error = canon("evaluate", "run", "--gold", "gold.csv")
    assert code != 0 and "newer Canon" in error


def test_the_experiment_prints_a_table_and_writes_a_report(canon, tmp_path):
    mentions = APP_FOLDER / "sample_data" / "sports" / "mentions.csv"
    code, out, _ = canon("experiment", mentions, "--system", "fingerprint", "--report", "report.html")
    assert (code, out.split()[:4]) == (0, ["System", "Rows", "B-cubed", "F1"])
    assert "<td>Fingerprint</td>" in (tmp_path / "report.html").read_text("utf-8")
