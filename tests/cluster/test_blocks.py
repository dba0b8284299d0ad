import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import canon
from canon import io
from canon.io.tables.partitions import needs_partitions, partitions
from canon.results.corrections import with_decisions
from canon.sampling.blocks import block, plan

GIVEN = ["Ada", "Owen", "Petra", "Hugo", "Ilse", "Tobias", "Nora", "Felix", "Clara", "Edmund", "Vera", "Oscar"]
SYLLABLES = [c + v for c in "bdfklmnrstvz" for v in "aeiou"]


def invented(documents, seed=0):
    """Documents on twelve subjects, each with its own cast, in which given names and surnames recur."""
    rng = np.random.default_rng(seed)
    surnames = ["".join(rng.choice(SYLLABLES, 4)).title() for _ in range(90)]
    people = [(rng.choice(GIVEN), rng.choice(surnames)) for _ in range(120)]
    rows = []
    for document in range(documents):
        for person in document % 12 + 12 * rng.choice(10, 4, replace=False):
            first, last = people[person]
            later = rng.choice([last, f"Dr. {last}", f"Sen. {last}"], rng.integers(3))
            rows += [(f"d{document}", name, "PER", f"p{person}") for name in [f"{first} {last}", *later]]
    return pd.DataFrame(rows, columns=["doc_id", "mention", "type", "gold_entity"], dtype="str")


@pytest.fixture
def in_blocks(tmp_path):
    def run(mentions, seeds=None, *, name="out", **options):
        io.write_table(mentions, tmp_path / "mentions.parquet", overwrite=True)
        info = canon.infer_in_blocks(tmp_path / "mentions.parquet", tmp_path / name, seeds, **options)
        tables = [io.read_table(tmp_path / name / f"{table}.csv") for table in ("table", "mentions", "cells")]
        return info, *(table.reset_index(drop=True) for table in tables)

    return run


def b3_f1(found):
    found = found[(found["gold_entity"] != "") & (found["type"] == "PER")]
    shared = found.groupby(["gold_entity", "entity"])["entity"].transform("size")
    recall, precision = ((shared / found.groupby(c)[c].transform("size")).mean() for c in ("gold_entity", "entity"))
    return 2 * precision * recall / (precision + recall)


def test_blocks_score_as_a_run_in_memory_does(in_blocks):
    mentions = invented(400).sample(frac=1, random_state=0).sort_values("gold_entity", kind="stable")
    mentions = mentions.assign(start=mentions.index * 10)
    info, table, found, cells = in_blocks(mentions, block_size=800)
    assert len(info["blocks"]) >= 4
    assert max(info["blocks"]) < 900
    assert b3_f1(found) == pytest.approx(b3_f1(canon.infer(mentions).mentions), abs=0.005)
    assert b3_f1(found) > 0.9

    assert found["mention"].tolist() == mentions["mention"].tolist()
    assert table["entity"].tolist() == [f"e{n + 1}" for n in range(len(table))]
    counts = table.set_index("entity")["mention_count"].astype(int)
    assert counts.is_monotonic_decreasing
    assert counts.to_dict() == found["entity"].value_counts().to_dict()
    assert cells[cells["column"] == "last"].drop_duplicates("entity")["value"].tolist() == table["last"].tolist()


def assert_opens_as_written(folder, table, found):
    result = canon.load_result(folder)
    assert result.table.astype("str").to_numpy().tolist() == table.to_numpy().tolist()
    assert result.mentions["entity"].tolist() == found["entity"].tolist()
    return result


def test_the_folder_serves_look_up_export_and_corrections(in_blocks, tmp_path, command):
    _, table, found, cells = in_blocks(invented(30), block_size=60)
    result = assert_opens_as_written(tmp_path / "out", table, found)
    assert result.cells["value"].tolist() == cells["value"].tolist()
    assert result.alternatives(len(found) - 1)["entity"].iloc[0] == found["entity"].iloc[-1]
    names = (table["first"] + " " + table["last"]).iloc[:10]
    assert canon.Linker(result).link(names.tolist())["entity"].tolist() == table["entity"].iloc[:10].tolist()
    assert command("export", tmp_path / "out", "--out", tmp_path / "table.csv") == 0
    assert io.read_table(tmp_path / "table.csv")["entity"].tolist() == table["entity"].tolist()
    merged = with_decisions(result, [canon.merge_rows(result, ["e1", "e2"])])
    assert len(merged.table) == len(table) - 1


def test_decisions_hold_across_blocks(in_blocks, tmp_path):
    mentions = invented(30)
    before = in_blocks(mentions, block_size=60, name="before")[2]
    result = canon.load_result(tmp_path / "before")
    decisions = [
        canon.merge_rows(result, ["e1", "e2", "e3"]),
        canon.fix_cell(result, "e4", "first", "Zora"),
        canon.mark_junk(result, canon.mentions_of(result, "e5")),
    ]
    apart = np.flatnonzero(before["entity"] == "e6")[:2].tolist()
    constraints = [*canon.constraints_of(decisions), canon.Different(*apart)]
    _, table, found, _ = in_blocks(mentions, block_size=60, constraints=constraints)
    now = found["entity"].groupby(before["entity"]).first()
    assert now["e1"] == now["e2"] == now["e3"]
    assert table.set_index("entity").loc[now["e4"], "first"] == "Zora"
    assert now["e5"] == ""
    assert found["entity"][apart].nunique() == 2
    assert len(assert_opens_as_written(tmp_path / "out", table, found).decisions) == 3


def test_a_stopped_run_goes_on_with_the_unfinished_blocks(in_blocks, tmp_path, monkeypatch):
    info, *whole = in_blocks(invented(30), block_size=60)
    solved, solve, room = [], block.solve, 2

    def limited(*arguments):
        if len(solved) == room:
            raise KeyboardInterrupt
        solved.append(arguments)
        return solve(*arguments)

    monkeypatch.setattr(block, "solve", limited)
    paths = tmp_path / "mentions.parquet", tmp_path / "stopped"
    with ThreadPoolExecutor(1) as thread, pytest.raises(KeyboardInterrupt):
        canon.infer_in_blocks(*paths, block_size=60, executor=thread)
    room = 100
    canon.infer_in_blocks(*paths, block_size=60)
    assert len(solved) == len(info["blocks"]) > 2
    for name, table in zip(("table", "mentions", "cells"), whole, strict=True):
        assert io.read_table(paths[1] / f"{name}.csv").to_numpy().tolist() == table.to_numpy().tolist()
    assert not list(paths[1].glob(".*"))


@pytest.mark.parametrize("people", [[], ["Ada Kell", "Owen Farr"]])
def test_each_kind_has_its_default_columns(in_blocks, people):
    firms = ["Orchid Travel Ltd", "Delta Cement AG", "Orchid Travel Ltd", "Vox Mills Inc."]
    mentions = pd.DataFrame({"mention": firms + people, "type": ["ORG"] * 4 + ["PER"] * len(people)})
    info, table, _, _ = in_blocks(mentions, block_size=2)
    assert len(info["blocks"]) > 1
    assert table.to_dict("list") == canon.infer(mentions).table.astype("str").to_dict("list")
    assert table["name"].iloc[0] == "Orchid Travel"


def test_other_columns_part_namesakes_and_join_changed_names(in_blocks, tmp_path, sheet):
    info, table, found, _ = in_blocks(sheet, block_size=250)
    assert len(info["blocks"]) > 2
    assert "email" in table
    # No person is split, though a fifth change their names and each block is full of namesakes.
    assert found.groupby("gold_entity")["entity"].nunique().max() == 1
    assert b3_f1(found) > 0.97
    assert_opens_as_written(tmp_path / "out", table, found)
    by_name = in_blocks(
        sheet, name="names", block_size=250, settings=canon.Settings(canon.DocumentSettings(evidence=()))
    )
    assert b3_f1(by_name[2]) < 0.9


def test_short_names_and_typos_reach_their_bearers_block(in_blocks):
    names = [
        ("a", "Ilse Marrowgate", "Ilse", "Marrowgate"),
        ("b", "Ilse Tarrowby", "Ilse", "Tarrowby", "Tarrowby"),
        ("c", "Ilse Marrowgate", "Marrowgatte"),
        ("d", "Margaret Vossberg", "Peggy"),
    ]
    rows = [(doc, name, "PER") for doc, *own in names for name in own]
    own = pd.DataFrame(rows, columns=["doc_id", "mention", "type"])
    mentions = pd.concat([own, invented(3).drop(columns="gold_entity")])
    info, _, found, _ = in_blocks(mentions, block_size=6)
    assert len(info["blocks"]) > 4
    assert found["entity"].factorize()[0][: len(own)].tolist() == [0, 0, 0, 1, 1, 1, 1, 0, 0, 2, 2]


def test_teams_are_linked_across_blocks(in_blocks, sports):
    whole = canon.infer(sports.mentions, sports.seeds, documents=sports.documents).table
    info, table, _, _ = in_blocks(sports.mentions, sports.seeds, documents=sports.documents, block_size=180)
    both = whole[whole["last"] != ""].merge(table, on="display_name")
    assert len(info["blocks"]) == 3
    assert (both["team_x"] != "").sum() > 20
    assert (both["team_x"] == both["team_y"]).mean() >= 0.9


def test_seeds_keep_their_ids_and_no_row_is_lost(in_blocks):
    seeds = pd.DataFrame(
        {"entity": ["e7", "", "Q1"], "first": ["Ada", "Owen", "Nobody"], "last": ["Kell", "Farr", "Known"]}
    )
    names = [
        "Owen Farr",
        "",
        "Ada Kell",
        "...",
        "Rare Name",
        "Owen Farr",
        "Ada Kell",
        "Vera Holt",
        "Vera Holt",
        "Vera Holt",
    ]
    mentions = pd.DataFrame({"Mention": names, "entity": range(len(names))})
    _, table, found, _ = in_blocks(mentions, seeds, block_size=2, settings=canon.Settings(min_count=2))
    assert dict(zip(table["entity"], table["last"], strict=True)) == {
        "e8": "Holt",
        "e7": "Kell",
        "e9": "Farr",
        "Q1": "Known",
    }
    assert found["entity"].tolist() == ["e9", "", "e7", "", "", "e9", "e7", "e8", "e8", "e8"]
    assert found["input_entity"].tolist() == list("0123456789")


def test_a_chain_of_variants_is_cut_to_fit_the_blocks():
    chain = np.column_stack([np.arange(99), np.arange(1, 100)])
    block = plan.pack(np.ones(100, np.int64), chain, 10)
    assert np.bincount(block).tolist() == [10] * 10
    assert np.count_nonzero(np.diff(block)) == 9


def test_partitions_cover_a_folder_in_order(tmp_path):
    for number in 10, 2:
        frame = pd.DataFrame({"mention": [f"{number}-{row}" for row in range(25)]})
        frame.to_parquet(tmp_path / f"part.{number}.parquet", row_group_size=7)
    parts = [partition.read() for partition in partitions(tmp_path, 10)]
    assert needs_partitions(tmp_path)
    assert not needs_partitions(tmp_path / "part.2.parquet")
    assert [len(part) for part in parts] == [10, 10, 5] * 2
    assert pd.concat(parts)["mention"].tolist() == [f"{number}-{row}" for number in (2, 10) for row in range(25)]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda m: m.drop(columns="mention"), {}, "no column called mention"),
        (lambda m: m.assign(mention="..."), {}, "No mention is left"),
        (lambda m: m.iloc[:0], {}, "No mention is left"),
        (lambda m: m.assign(mention=m["mention"].mask(m.index == 12, "x" * 5000)), {}, "row 13"),
        (lambda m: m, {"settings": canon.Settings(canon.PaperSettings())}, "Only the document model"),
        (lambda m: m, {"documents": pd.DataFrame({"doc_id": ["z"], "text": ["Text."]})}, "none of the mentions"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(in_blocks, tmp_path, change, options, message):
    with pytest.raises(canon.InputError, match=message):
        in_blocks(change(invented(3)), block_size=10, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["mentions.parquet"]


def test_a_result_is_replaced_only_on_request_and_then_wholly(in_blocks, tmp_path):
    in_blocks(invented(6), block_size=20)
    with pytest.raises(canon.CanonError, match="already exists"):
        in_blocks(invented(2))
    _, _, found, _ = in_blocks(invented(2), overwrite=True)
    assert pd.read_parquet(tmp_path / "out/parts/mentions")["entity"].tolist() == found["entity"].tolist()
    assert canon.load_result(tmp_path / "out").mentions["entity"].tolist() == found["entity"].tolist()
    assert not list(tmp_path.glob("out/detail/block-1-*"))


def test_the_command_runs_a_folder_in_blocks(command, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    invented(10).to_parquet(tmp_path / "in/0.parquet")
    assert command("run", tmp_path / "in", "--out", tmp_path / "out") == 0
    assert len(json.loads((tmp_path / "out/run.json").read_text())["blocks"]) == 1
    capsys.readouterr()
    assert command("evaluate", tmp_path / "out", "--json") == 0
    assert json.loads(capsys.readouterr().out)["b3_f1"] > 0.9
