"""The table is the last run plus exactly the decisions in force, through reruns, additions and saving."""

from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import canon

FIXTURES = Path(__file__).parents[1] / "fixtures"
DOCUMENTS = (
    "Margaret Voss / Voss / Tobias Wren / Mr. Wren / Friday",
    "Margaret Voss / Ada Kell / Aron Kell / Kell / Ilse Marow",
    "Tobias Wren / Odile Varenne / Ms. Varenne / Friday",
    "Ada Kell / Ada Kell / Odile Varenne / Aron Kell",
)
SEEDS = pd.DataFrame([("Tobias", "Wren"), ("Odile", "Varenne"), ("Zora", "Quist")], columns=["first", "last"])


def mentions(*documents, prefix="d"):
    lines = [(f"{prefix}{n}", name, "PER") for n, text in enumerate(documents) for name in text.split(" / ")]
    return pd.DataFrame(lines, columns=["doc_id", "mention", "type"])


def rerun(previous, decisions):
    constraints = canon.constraints_of(decisions)
    return canon.infer(previous.inputs, SEEDS, constraints=constraints, previous=previous)


def uses(result, name):
    return result.mentions.index[result.mentions["mention"] == name].tolist()


def entity(result, name):
    return result.mentions["entity"][uses(result, name)[0]]


def row(result, name):
    return result.table.set_index("entity").loc[entity(result, name)]


@pytest.fixture(scope="module")
def first():
    return canon.infer(mentions(*DOCUMENTS), SEEDS)


DECISIONS = {
    "merge": lambda r: canon.merge_rows(r, [entity(r, "Margaret Voss"), entity(r, "Ada Kell")]),
    "merge seeds": lambda r: canon.merge_rows(r, [entity(r, "Tobias Wren"), entity(r, "Odile Varenne")]),
    "merge into an unmentioned seed": lambda r: canon.merge_rows(r, [entity(r, "Friday"), r.seeds["entity"][2]]),
    "split": lambda r: canon.split_row(r, uses(r, "Voss")),
    "move": lambda r: canon.move_mentions(r, uses(r, "Mr. Wren"), entity(r, "Margaret Voss")),
    "junk": lambda r: canon.mark_junk(r, uses(r, "Friday")),
    "junk a seed": lambda r: canon.mark_junk(r, canon.mentions_of(r, entity(r, "Tobias Wren"))),
    "fix": lambda r: canon.fix_cell(r, entity(r, "Ilse Marow"), "last", "Marrow"),
    "rename": lambda r: canon.rename_row(r, entity(r, "Ilse Marow"), "The Archivist"),
}


def sure_rows(result):
    """The table without the rows between which a run may move the bare “Kell”."""
    table = result.table[result.table["last"] != "Kell"].drop(columns="mention_count")
    return table.sort_values("entity", ignore_index=True)


@pytest.mark.parametrize("make", DECISIONS.values(), ids=DECISIONS)
def test_a_decision_outlives_a_rerun_and_saving_and_is_then_undone_at_once(first, make, tmp_path):
    decision = make(first)
    shown = canon.apply_decisions(first, [decision])
    assert not shown.table.equals(first.table)
    canon.save_result(rerun(rerun(shown, [decision]), [decision]), tmp_path / "run")
    later = canon.load_result(tmp_path / "run")
    assert later.decisions == (decision,)
    certain = first.mentions["mention"] != "Kell"
    for result, wanted in (later, shown), (canon.take_back(later, [decision]), first):
        assert result.mentions["entity"][certain].tolist() == wanted.mentions["entity"][certain].tolist()
        assert_frame_equal(sure_rows(result), sure_rows(wanted))
        assert_frame_equal(result.seeds, wanted.seeds)
    assert_frame_equal(sure_rows(rerun(later, [])), sure_rows(first))


def test_a_fixed_cell_corrects_the_rows_name(first):
    assert row(rerun(first, [DECISIONS["fix"](first)]), "Ilse Marow")["display_name"] == "Ilse Marrow"


def test_a_new_name_is_kept_for_look_up(first):
    assert rerun(first, [DECISIONS["rename"](first)]).chosen_names == {entity(first, "Ilse Marow"): "The Archivist"}


def test_junk_stays_junk_in_added_documents_until_it_is_taken_back(first):
    junk = DECISIONS["junk"](first)
    grown = canon.extend(canon.apply_decisions(first, [junk]), mentions("Friday / Margaret Voss", prefix="new"))
    for result in grown, rerun(grown, [junk]):
        assert set(result.mentions["entity"][uses(result, "Friday")]) == {""}
        assert set(canon.take_back(result, [junk]).mentions["entity"][uses(result, "Friday")]) == {
            entity(first, "Friday")
        }


def test_junk_on_one_use_leaves_later_uses_of_the_name(first):
    shown = canon.apply_decisions(first, [canon.mark_junk(first, uses(first, "Margaret Voss")[:1])])
    assert canon.extend(shown, mentions("Margaret Voss", prefix="new")).mentions["entity"].iloc[-1]


def test_undoing_a_merge_sorts_the_mentions_that_were_added_since(first):
    merge = DECISIONS["merge"](first)
    grown = canon.extend(canon.apply_decisions(first, [merge]), mentions("Ada Kell", "Margaret Voss", prefix="new"))
    assert grown.mentions["entity"][-2:].tolist() == [merge.entities[0]] * 2
    undone = canon.take_back(grown, [merge]).mentions["entity"][-2:]
    assert undone.tolist() == [entity(first, "Ada Kell"), entity(first, "Margaret Voss")]


def test_an_old_decision_is_taken_back_from_under_a_later_one(first):
    merge = DECISIONS["merge"](first)
    split = canon.split_row(canon.apply_decisions(first, [merge]), uses(first, "Voss"))
    undone = canon.take_back(rerun(first, [merge, split]), [merge])
    wanted = entity(first, "Margaret Voss"), entity(first, "Ada Kell"), split.entities[0]
    assert tuple(entity(undone, name) for name in ("Margaret Voss", "Ada Kell", "Voss")) == wanted


@pytest.mark.parametrize("has_previous", [True, False])
def test_mentions_given_their_own_row_join_no_other(first, has_previous):
    split = canon.split_row(first, uses(first, "Kell"))
    previous = first if has_previous else None
    result = canon.infer(first.inputs, SEEDS, constraints=canon.constraints_of([split]), previous=previous)
    assert row(result, "Kell")["mention_count"] == 1
    assert entity(result, "Kell") == split.entities[0] or not has_previous


def test_mentions_that_only_differ_from_their_row_may_find_another(first):
    result = rerun(first, [canon.split_row(first, uses(first, "Kell"), alone=False)])
    assert {entity(result, "Kell"), entity(first, "Kell")} == {entity(first, "Ada Kell"), entity(first, "Aron Kell")}


def test_a_description_tells_the_two_sides_apart(first):
    whole = canon.split_row(first, uses(first, "Margaret Voss"))
    assert whole.description == "Split 2 mentions of “Margaret Voss” from “Voss”"
    part = canon.split_row(first, uses(first, "Ada Kell")[:1])
    assert part.description.startswith("Split 1 mention of “Ada Kell” from the other ")


def test_a_decision_that_edits_no_row_is_kept(first, tmp_path):
    split, note = DECISIONS["split"](first), canon.Decision("note", "Checked by hand", ())
    canon.save_result(canon.apply_decisions(first, [note, split]), tmp_path / "run")
    loaded = canon.take_back(canon.load_result(tmp_path / "run"), [split])
    assert rerun(loaded, loaded.decisions).decisions == (note,)


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_run_opens_whole_and_can_be_corrected_rerun_and_extended(version):
    folder = FIXTURES / f"run-format-{version}"
    result = canon.load_result(folder)
    for name in "table", "mentions", "cells":
        saved = pd.read_csv(folder / f"{name}.csv", dtype="str", keep_default_na=False).drop(
            columns="probability", errors="ignore"
        )
        assert_frame_equal(getattr(result, name)[saved.columns].astype("str"), saved)
    one, other = result.table["entity"][:2]
    merged = canon.apply_decisions(result, [merge := canon.merge_rows(result, [one, other])])
    constraints = canon.constraints_of(merged.decisions)
    again = canon.infer(result.inputs, result.seeds, constraints=constraints, previous=merged)
    for later in again, canon.extend(merged, mentions("Zora Quist", prefix="new")):
        assert len({one, other} & set(later.table["entity"])) == 1
        assert {one, other} <= set(canon.take_back(later, [merge]).table["entity"])
