"""What a result says about its own doubts, and the constraints that overrule them."""

import numpy as np
import pandas as pd
import pytest

import canon
from canon import Different, FixedCell, NotEntity, Same

SEEDS = pd.DataFrame([("Ms.", "Ada", "Kell")], columns=["title", "first", "last"])
DOCUMENTS = (
    "Ada Kell / Kell / Aron Kell / A. Kell",
    "Ada Kell / Ms. Kell / Tobias Wren / Wren / Wren",
    "Tobias Wren / Ilse Marrow / Tuesday",
    "Ilse Marrow / Marrow / Aron Kell",
)
AGAINST_THE_EVIDENCE = [
    Same((2, 10)),
    Different(6, 9),
    Different(7, 8),
    NotEntity((11,)),
    FixedCell(0, "title", "Dame"),
]


@pytest.fixture
def result(mentions_of, model):
    return canon.infer(mentions_of(*DOCUMENTS), SEEDS, settings=canon.Settings(model))


def test_each_cell_is_a_distribution_whose_best_value_fills_the_table(result):
    assert result.cells["probability"].between(0, 1).all()
    assert result.cells.groupby(["entity", "column"])["probability"].sum().max() <= 1.001
    for row in result.table.to_dict("records"):
        for column in result.columns:
            cell = result.cell(row["entity"], column)
            assert cell["probability"].is_monotonic_decreasing
            sure = cell[cell["probability"] >= result.info["threshold"]]
            assert row[column] == next(iter(sure["value"]), "")


def test_each_mention_lists_its_rows_with_the_evidence_for_them(result):
    terms = ["name", "document", "popularity", "context"]
    terms += ["calibration"] * (result.info["settings"]["model"] == "document")
    for position, mention in result.mentions.iterrows():
        options = result.alternatives(position)
        assert list(options.columns) == ["entity", "probability", *terms]
        assert options.loc[0, ["entity", "probability"]].tolist() == [mention["entity"], mention["probability"]]
        assert options["probability"].sum() <= 1.001
        assert set(options["entity"]) <= {"", *result.table["entity"]}
        assert np.isfinite(options.iloc[:, 2:].to_numpy()).all()


def test_the_evidence_for_a_surname_is_its_name_and_its_document(mentions_of):
    evidence = canon.infer(mentions_of(*DOCUMENTS), SEEDS).alternatives(13).iloc[0]
    assert evidence["name"] > 0
    assert evidence["document"] > 0


def test_rows_that_may_be_one_are_paired(mentions_of):
    result = canon.infer(
        mentions_of(
            "Ada Kell",
            "Aron Kell",
            "A. Kell",
            "Tobias Wren",
            "Kell",
            "Wren",
            "John Smith",
            "J. Smith",
            "Smith",
            "James Smith",
        )
    )
    surname = result.table.set_index("entity")["display_name"].str.split().str[-1]
    pairs = result.near_duplicates
    assert len(pairs)
    assert pairs["probability"].is_monotonic_decreasing
    assert pairs["entity"].map(surname).tolist() == pairs["other"].map(surname).tolist()


def test_chains_report_their_agreement(result):
    assert result.agreement["entity"].tolist() == result.table["entity"].tolist()
    assert result.agreement["agreement"].between(0, 1).all()
    assert 0.5 < result.info["chain_agreement"] <= 1
    assert set(result.trace["chain"]) == {1, 2}


def test_constraints_hold_in_every_sample(mentions_of, model):
    settings = canon.Settings(model, sweeps=60)
    *_, last = canon.stream(mentions_of(*DOCUMENTS), SEEDS, settings=settings, constraints=AGAINST_THE_EVIDENCE)
    problem, samples = last._problem, [sample for chain in last._samples for sample in chain]
    assert len(samples) > 10
    assert problem.model.group[11] == -1
    for sample in map(problem.completed, samples):
        row = sample.row[problem.model.group]
        assert row[2] == row[10]
        assert row[6] != row[9]
        assert row[7] != row[8]
        assert problem.values[sample.cells[row[0], 0]] == "Dame"


def test_constraints_hold_in_the_result_at_every_sweep(mentions_of, model):
    settings = canon.Settings(model, sweeps=12)
    for snapshot in canon.stream(mentions_of(*DOCUMENTS), SEEDS, settings=settings, constraints=AGAINST_THE_EVIDENCE):
        result = snapshot.result()
        entity = result.mentions["entity"]
        assert entity[2] == entity[10]
        assert entity[6] != entity[9]
        assert entity[7] != entity[8]
        assert entity[11] == ""
        assert result.cell(entity[0], "title").to_numpy().tolist() == [["Dame", 1]]
        assert "Tuesday" not in snapshot.table()["display_name"].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_mentions_that_all_differ_get_a_row_each(mentions_of, model, seed):
    apart = [Different(a, b) for a in range(4) for b in range(a)]
    mentions = mentions_of("Ada Kell / Ada Kell / Kell", "Ada Kell / Kell")
    result = canon.infer(mentions, SEEDS, settings=canon.Settings(model, seed=seed), constraints=apart)
    assert result.mentions["entity"][:4].nunique() == 4


def test_a_cell_can_be_fixed_empty(mentions_of, cells_of, model):
    fixed = [FixedCell(6, "first", "")]
    result = canon.infer(mentions_of(*DOCUMENTS), SEEDS, settings=canon.Settings(model), constraints=fixed)
    assert "first" not in cells_of(result, "Tobias Wren")


@pytest.mark.parametrize(
    ("constraints", "named"),
    [
        ([Same((0, 2)), Different(2, 0)], ["Ada Kell", "Aron Kell"]),
        ([Same((0, 1)), Same((1, 6)), Different(0, 6)], ["Ada Kell", "Tobias Wren"]),
        ([Different(6, 6)], ["Tobias Wren"]),
        ([NotEntity((11,)), Same((10, 11))], ["Tuesday"]),
        ([NotEntity((11,)), FixedCell(11, "first", "Tue")], ["Tuesday"]),
        ([Same((0, 1)), FixedCell(0, "first", "Ada"), FixedCell(1, "first", "Eve")], ["first", "Ada", "Eve"]),
        ([FixedCell(0, "team", "Foxes")], ["team"]),
        ([Same((0, 99))], ["99"]),
    ],
)
def test_contradictions_are_refused_by_name(mentions_of, model, constraints, named):
    with pytest.raises(canon.InputError) as refusal:
        canon.infer(mentions_of(*DOCUMENTS), SEEDS, settings=canon.Settings(model), constraints=constraints)
    assert all(text in str(refusal.value) for text in named)


def test_a_rerun_keeps_the_ids_of_the_previous_result(mentions_of):
    earlier = canon.infer(mentions_of(*DOCUMENTS), SEEDS)
    later = canon.infer(mentions_of(*DOCUMENTS, *["Zora Quist / Ilse Marrow"] * 9), SEEDS, previous=earlier)
    sure = earlier.mentions["probability"] > 0.9
    assert later.mentions["entity"][: len(sure)][sure].tolist() == earlier.mentions["entity"][sure].tolist()
    assert later.mentions["entity"].iloc[-2] not in set(earlier.table["entity"])
