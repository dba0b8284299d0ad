"""What `canon run` promises: its files, its refusals and one result for one seed number."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import canon
from canon import io
from canon.io.runs import FORMAT_VERSION

TABLES = ("table.csv", "mentions.csv", "cells.csv")
NAMES = "doc_id,mention\n1,Ada Kell\n1,Kell\n2,Tobias Wren\n2,Mr. Wren\n2,Ada Kell\n"
MAIN = "from canon.cli import main; main()"
# The run signals itself at its 25th checkpoint, so it is stopped in the middle on a machine of any speed.
STOPPING = f"""
import itertools, os, signal
from canon.sampling import driver

def save_and_stop(*arguments, save=driver.save_checkpoint, count=itertools.count(1)):
    save(*arguments)
    if next(count) == 25:
        signal.raise_signal(int(os.environ["STOP"]))

driver.CHECKPOINT_SECONDS = driver.SECONDS_PER_MILLION_GROUPS = 0
driver.save_checkpoint = save_and_stop
{MAIN}
"""


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def tables(folder):
    return {name: (Path(folder) / name).read_bytes() for name in TABLES}


def info(folder):
    return json.loads((Path(folder) / "run.json").read_text("utf-8"))


@pytest.fixture
def names(command):
    Path("names.csv").write_text(NAMES)
    return "names.csv"


@pytest.fixture
def politics(samples):
    folder = samples / "politics"
    return [folder / "mentions.csv", "--seeds", folder / "seeds.csv", "--documents", folder / "documents.jsonl"]


def test_the_files_and_their_columns(command, politics, model):
    assert command("run", *politics, "--model", model.name, "--out", "out").returncode == 0
    table, mentions, cells = (rows(f"out/{name}") for name in TABLES)
    assert table[0] == ["entity", *rows(politics[2])[0], "display_name", "mention_count", "type"]
    assert cells[0] == ["entity", "column", "value", "probability"]
    assert mentions[0][-2:] == ["entity", "probability"]
    assert [row[:-2] for row in mentions] == rows(politics[0])
    assert all(0 < float(row[-1]) <= 1 for row in mentions[1:] + cells[1:])
    assert [int(row[-2]) for row in table[1:]] == [sum(m[-2] == row[0] for m in mentions) for row in table[1:]]
    assert sum(int(row[-2]) for row in table[1:]) == len(mentions) - 1
    about = info("out")
    assert (about["settings"]["model"], about["resumed_from_sweep"], about["format"]) == (model.name, 0, 2)
    assert about["seconds_per_sweep"] > 0
    assert "canon-entities" in about["versions"]
    assert not Path("out/checkpoint.npz").exists()


def test_other_columns_pass_through_and_clashing_ones_are_renamed(command):
    given = [["entity", "mention", "probability", "input_entity", "note"], ["x", " Ada Kell ", "007", "y", 'a,"b"\nc']]
    with Path("in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(given)
    assert command("run", "in.csv", "--out", "out").returncode == 0
    header, line = rows("out/mentions.csv")
    assert header == [
        "input_input_entity",
        "mention",
        "input_probability",
        "input_entity",
        "note",
        "entity",
        "probability",
    ]
    assert line[:-2] == given[1]


def test_texts_that_look_like_something_else_stay_text(command):
    odd = ["NULL", "NA", "nan", "None", "007", "=1+1", "**x**", "<b>x</b>"]
    Path("in.csv").write_text("mention,doc_id\n" + "".join(f"{text},{text}\n" for text in odd))
    Path("seeds.csv").write_text("entity,first,last\n007,NA,NULL\nnan,None,007\n")
    assert command("run", "in.csv", "--seeds", "seeds.csv", "--out", "out").returncode == 0
    assert [row[:2] for row in rows("out/mentions.csv")[1:]] == [[text, text] for text in odd]
    result = canon.load_result("out")
    assert result.mentions["mention"].tolist() == odd
    seeded = result.table.set_index("entity").loc[["007", "nan"], ["first", "last"]]
    assert seeded.to_numpy().tolist() == [["NA", "NULL"], ["None", "007"]]


def test_a_table_serves_as_seeds_and_as_a_reference(command, politics):
    command("run", *politics, "--out", "first")
    assert command("run", politics[0], "--seeds", "first/table.csv", "--out", "second").returncode == 0
    first, second = (canon.load_result(folder) for folder in ("first", "second"))
    assert list(second.table.columns) == list(first.table.columns)
    assert (second.mentions["entity"] == first.mentions["entity"]).mean() > 0.95
    scores = json.loads(command("evaluate", "first", "--reference", "first/table.csv", "--json").stdout)
    assert [scores[name] for name in ("row_res", "row_ref", "column_res", "column_ref")] == pytest.approx([1] * 4)


def test_gold_ids_never_reach_a_model(command, politics, model):
    io.write_table(io.read_mentions(politics[0]).drop(columns="gold_entity"), "blind.csv")
    for source, out in (politics[0], "seen"), ("blind.csv", "blind"):
        command("run", source, *politics[1:], "--model", model.name, "--sweeps", 20, "--out", out)
    assert tables("seen") | {"mentions.csv": b""} == tables("blind") | {"mentions.csv": b""}
    assert [row[-2:] for row in rows("seen/mentions.csv")] == [row[-2:] for row in rows("blind/mentions.csv")]


@pytest.mark.parametrize("sweeps", [1, 2, 7, 301])
def test_sweeps_run_exactly(command, names, model, sweeps):
    assert (
        command("run", names, "--model", model.name, "--sweeps", sweeps, "--chains", 3, "--out", "out").returncode == 0
    )
    assert info("out")["sweeps"] == sweeps
    assert canon.load_result("out").trace.groupby("chain").size().tolist() == [sweeps] * 3


def test_one_message_lists_every_problem(command):
    Path("in.csv").write_text(f"doc_id,mention\n1,Ada Kell\n1,{'long ' * 5_000}\n")
    Path("seeds.csv").write_text("entity,first,last\na,Ada,Kell\nb,?,\na,Bo,Kell\n")
    done = command("run", "in.csv", "--seeds", "seeds.csv", "--documents", "absent.jsonl", "--out", "out")
    assert done.returncode == 2
    assert done.stderr.count("canon:") == 1
    for place in "in.csv, row 3", "seeds.csv, row 3", "seeds.csv, row 4", "absent.jsonl":
        assert place in done.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--sweeps", 0, "--chains", 0], ["sweeps", "chains"]),
        (["--model", "other"], ["other", "document, paper"]),
        (["--set", "colour=red"], ["colour"]),
        (["--preset", "ships"], ["ships", "organisations"]),
        (["--seeds", "names.csv"], ["names.csv"]),
    ],
)
def test_bad_options_are_named(command, names, options, named):
    done = command("run", names, "--out", "out", *options)
    assert done.returncode == 2
    assert all(text in done.stderr for text in named)


@pytest.mark.parametrize("options", [[], ["--resume"]])
def test_a_result_is_replaced_only_when_asked(command, names, options):
    command("run", names, "--out", "out")
    before = tables("out")
    Path("out/notes.txt").write_text("mine")
    Path(names).write_text(NAMES + "3,Zora Quist\n")
    assert command("run", names, "--out", "out", *options).returncode == 2
    assert tables("out") == before
    assert command("run", names, "--out", "out", "--overwrite").returncode == 0
    assert b"Quist" in tables("out")["table.csv"]
    assert Path("out/notes.txt").read_text() == "mine"


def test_the_input_is_not_replaced_by_the_output(command):
    Path("mentions.csv").write_text(NAMES)
    assert command("run", "mentions.csv", "--out", ".").returncode == 2
    assert Path("mentions.csv").read_text() == NAMES


def test_resuming_with_no_checkpoint_starts_from_nothing(command, names):
    assert command("run", names, "--out", "out", "--resume").returncode == 0
    assert info("out")["resumed_from_sweep"] == 0


def launch(*arguments, code=MAIN, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", code, "run", *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_the_hash_seed_does_not_matter(samples, tmp_path, model):
    folder = samples / "sports"
    given = [folder / "mentions.csv", "--seeds", folder / "seeds.csv", "--documents", folder / "documents.jsonl"]
    for number in "12":
        options = ["--model", model.name, "--seed", 5, "--sweeps", 30, "--out", tmp_path / number]
        assert launch(*given, *options, PYTHONHASHSEED=number).wait() == 0
    assert tables(tmp_path / "1") == tables(tmp_path / "2")


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)], ids=["ctrl-c", "kill"]
)
def test_a_resumed_run_equals_an_unbroken_one(command, politics, model, stop, code):
    arguments = [*politics, "--model", model.name, "--sweeps", 200]
    assert command("run", *arguments, "--out", "unbroken").returncode == 0
    assert launch(*arguments, "--out", "broken", code=STOPPING, STOP=str(int(stop))).wait() == code

    assert command("run", *arguments, "--out", "broken").returncode == 2
    assert "other settings" in command("run", *arguments, "--seed", 1, "--out", "broken", "--resume").stderr
    assert command("run", *arguments, "--out", "broken", "--resume").returncode == 0
    assert tables("broken") == tables("unbroken")
    assert info("broken")["resumed_from_sweep"] == 25
    files = {*TABLES, "descriptions.csv", "affiliations.csv", "run.json", "detail"}
    assert {path.name for path in Path("broken").iterdir()} == files


def test_a_damaged_checkpoint_is_refused(command, names):
    Path("out").mkdir()
    Path("out/checkpoint.npz").write_bytes(b"PK\3\4 cut short")
    done = command("run", names, "--out", "out", "--resume")
    assert done.returncode == 2
    assert "damaged" in done.stderr


@pytest.fixture
def stored(command):
    return Path(shutil.copytree(Path(__file__).parents[1] / "fixtures" / "run-format-1", "stored"))


def test_a_run_of_format_1_can_be_opened_and_added_to(command, stored, cells_of):
    result = canon.load_result(stored)
    assert cells_of(result, "Mr. Wren") == {"title": "Mr.", "first": "Tobias", "last": "Wren"}
    assert result.alternatives(1)["entity"][0] == "e1"
    Path("new.csv").write_text("doc_id,mention\n3,Tobias Wren\n")
    assert command("add", stored, "new.csv", "--out", "out").returncode == 0
    assert rows("out/mentions.csv")[-1][-2] == "e2"


def test_a_run_of_a_newer_format_is_refused(command, stored, names):
    (stored / "run.json").write_text(json.dumps(info(stored) | {"format": FORMAT_VERSION + 1}))
    for arguments in ["add", stored, names, "--out", "out"], ["run", names, "--out", stored, "--resume"]:
        done = command(*arguments)
        assert done.returncode == 2
        assert "newer Canon" in done.stderr


@pytest.mark.parametrize("name", [*TABLES, "run.json", "detail/options.parquet", "detail/group.parquet"])
@pytest.mark.parametrize("kept", [0, 0.5, 0.9, None])
def test_a_file_that_is_cut_short_or_missing_is_named(stored, name, kept):
    content = (stored / name).read_bytes()
    (stored / name).unlink()
    if kept is not None:
        (stored / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(canon.CanonError, match=Path(name).name):
        canon.load_result(stored)


@pytest.mark.parametrize("name", TABLES)
def test_a_table_cut_within_its_last_cell_is_refused(stored, name):
    (stored / name).write_bytes((stored / name).read_bytes().rstrip()[:-1])
    with pytest.raises(canon.CanonError, match=name):
        canon.load_result(stored)
