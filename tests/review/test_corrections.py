import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import canon
from canon.errors import InputError
from canon.models.constraints import Same
from canon.paths import APP_FOLDER
from canon.results.corrections import apply_decisions, check_decision
from canon.results.decisions import (
    Decision,
    constraints_of,
    fix_cell,
    group_of,
    keep_apart,
    mark_junk,
    mentions_of,
    merge_rows,
    move_mentions,
    split_row,
)
from canon.results.result import Baseline


class Desk:
    """Makes decisions one after another, as a page does."""

    def __init__(self, result):
        self.run, self.shown, self.decisions = result, result, []

    def decide(self, build, *arguments):
        decision = build(self.shown, *arguments)
        check_decision(self.shown, self.decisions, decision)
        self.decisions.append(Decision.from_json(json.loads(json.dumps(decision.to_json()))))
        self.shown = apply_decisions(self.run, self.decisions)
        assert_whole(self.shown)
        assert_equal(apply_decisions(self.shown, self.decisions), self.shown)
        return decision

    def row(self, entity):
        return self.shown.table.set_index("entity").loc[entity].drop("type").tolist()


def assert_equal(a, b):
    for name in "table", "mentions", "cells", "variants", "options", "near_duplicates", "links", "agreement", "seeds":
        pd.testing.assert_frame_equal(getattr(a, name), getattr(b, name))
    assert np.array_equal(a.group, b.group)
    assert a.info == b.info


def assert_whole(result):
    """Every frame tells the same story."""
    ids = set(result.table["entity"])
    counts = result.mentions["entity"].value_counts().reindex(result.table["entity"], fill_value=0)
    assert counts.tolist() == result.table["mention_count"].tolist()
    assert len(ids) == len(result.table)
    assert not result.table.isna().any(axis=None)
    assert set(result.agreement["entity"]) == ids
    for frame in result.cells, result.variants, result.options, result.near_duplicates, result.links, result.mentions:
        assert {*frame["entity"], *frame.get("other", ())} <= ids | {""}
    assert result.options["group"].is_monotonic_increasing
    own = result.options.drop_duplicates("group").set_index("group").reindex(result.group)
    assert own["entity"].fillna("").tolist() == result.mentions["entity"].tolist()
    np.testing.assert_allclose(own["probability"], result.mentions["probability"])
    pd.testing.assert_frame_equal(result.with_threshold(result.info["threshold"]).table, result.table)


@pytest.fixture
def desk(result):
    return Desk(result)


def test_a_merge_keeps_the_larger_rows_id_and_pools_its_words(desk):
    decision = desk.decide(merge_rows, ["e3", "e4"])
    assert decision.description == "Merged “Peggy” into “Margaret Voss”"
    assert desk.row("e4") == ["Dr.", "Margaret", "Voss", "Margaret Voss", 5]
    assert desk.shown.mentions["probability"][7] == pytest.approx(1)
    assert set(desk.shown.variants.query("entity == 'e4' and column == 'first'")["value"]) == {"Margaret", "Peggy"}
    assert desk.shown.near_duplicates.empty
    assert desk.shown.links.values.tolist() == [["e4", "e5", 0.7]]


def test_a_merge_binds_whole_sure_groups_and_leaves_doubtful_ones_free(result):
    assert constraints_of([merge_rows(result, ["e1", "e2"])]) == [Same((0, 3, 1, 2, 5, 6))]


def test_a_split_takes_its_words_to_a_new_row(desk):
    decision = desk.decide(split_row, mentions_of(desk.shown, "e1", ["Mr. Kell"]))
    assert decision.entities[0] == "e7"
    assert desk.row("e7") == ["Mr.", "", "Kell", "Mr. Kell", 1]
    assert desk.row("e1") == ["", "Ada", "Kell", "Ada Kell", 4]
    assert desk.shown.info["next_entity"] == 8


def test_one_mention_moves_without_its_group(desk):
    assert group_of(desk.shown, 1).tolist() == [1, 2]
    desk.decide(move_mentions, [1], "e2")
    assert desk.shown.mentions["entity"][:3].tolist() == ["e1", "e2", "e1"]
    assert desk.shown.alternatives(1)[["entity", "probability", "name"]].values.tolist() == [["e2", 1, 2], ["e1", 0, 2]]
    assert group_of(desk.shown, 2).tolist() == [2]


def test_a_move_fills_an_empty_cell(desk):
    desk.decide(move_mentions, [4], "e2")
    assert desk.row("e2") == ["Mr.", "Aron", "Kell", "Aron Kell", 3]


def test_a_seed_with_no_mentions_can_take_some(desk):
    desk.decide(merge_rows, ["e5", "e6"])
    assert desk.row("e6") == ["", "Ivo", "Brandt", "Ivo Brandt", 1]
    assert "e5" not in set(desk.shown.table["entity"])


def test_a_seed_may_lack_a_column_that_the_model_added(result):
    state = replace(result.state, seeds=result.seeds.drop(columns="title"))
    desk = Desk(replace(result, state=state, baseline=Baseline(state)))
    desk.decide(move_mentions, [4], "e6")
    assert desk.row("e6")[:3] == ["Mr.", "Ivo", "Brandt"]


def test_junk_loses_its_row_and_can_be_given_one_again(desk):
    desk.decide(mark_junk, [12])
    assert desk.shown.mentions["entity"][12] == ""
    assert "e5" not in set(desk.shown.table["entity"])
    desk.decide(move_mentions, [12], "e4")
    assert desk.shown.mentions["entity"][12] == "e4"


def test_a_fixed_cell_holds_at_any_threshold_and_the_last_value_wins(desk):
    desk.decide(fix_cell, "e1", "first", "Adah")
    desk.decide(fix_cell, "e1", "first", "Adela")
    desk.decide(fix_cell, "e1", "title", "")
    assert desk.row("e1") == ["", "Adela", "Kell", "Adela Kell", 5]
    assert desk.shown.with_threshold(1).table["first"].tolist()[:2] == ["Adela", ""]


def test_moving_an_anchor_does_not_drag_its_row_along(desk):
    desk.decide(merge_rows, ["e3", "e4"])
    desk.decide(move_mentions, [7], "e2")
    assert desk.shown.mentions["entity"][5:10].tolist() == ["e2", "e2", "e2", "e4", "e4"]
    assert [set(c.mentions) for c in constraints_of(desk.decisions)] == [{8, 9, 10, 11}, {5, 6, 7}]


@pytest.mark.parametrize(
    "earlier",
    [[(keep_apart, "e3", "e4")], [(fix_cell, "e3", "first", "Peg"), (fix_cell, "e4", "first", "Meg")]],
)
def test_a_contradiction_is_refused_by_name(desk, earlier):
    made = [desk.decide(*step) for step in earlier]
    with pytest.raises(InputError, match=made[0].description):
        desk.decide(merge_rows, ["e3", "e4"])


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ((merge_rows, ["e1", "e1"]), "two or more"),
        ((merge_rows, ["e1", "e99"]), "no row “e99”"),
        ((split_row, [5, 6]), "every mention"),
        ((split_row, [0, 5]), "several rows"),
        ((mark_junk, []), "at least one"),
        ((mark_junk, [13]), "no mention 13"),
        ((fix_cell, "e1", "age", "3"), "no column “age”"),
        ((fix_cell, "e6", "first", "Ivor"), "in the seeds"),
    ],
)
def test_nonsense_is_refused(desk, step, message):
    with pytest.raises(InputError, match=message):
        desk.decide(*step)


def test_a_decision_from_a_newer_version_is_refused(result):
    with pytest.raises(InputError, match="newer version"):
        Decision.from_json(mark_junk(result, [0]).to_json() | {"format": 3})


def random_step(rng, shown):
    a, b = rng.choice(shown.table["entity"], 2, replace=len(shown.table) < 2)
    some = rng.choice(len(shown.mentions), rng.integers(1, 3))
    steps = [
        (merge_rows, [a, b]),
        (keep_apart, a, b),
        (split_row, some[:1]),
        (move_mentions, some, a),
        (fix_cell, a, "first", str(rng.choice(["Una", "Vic", ""]))),
        (mark_junk, some[:1]),
    ]
    return steps[rng.integers(len(steps))]


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_decisions_leaves_a_whole_result(desk, seed):
    rng = np.random.default_rng(seed)
    while len(desk.decisions) < 7:
        try:
            desk.decide(*random_step(rng, desk.shown))
        except InputError:
            continue
    assert not desk.shown.mentions.equals(desk.run.mentions)


@pytest.mark.parametrize("model", [canon.DocumentSettings(), canon.PaperSettings()], ids=lambda model: model.name)
def test_decisions_bind_a_rerun_and_ids_last(model):
    folder = APP_FOLDER / "sample_data" / "politics"
    mentions, seeds = (pd.read_csv(folder / f"{name}.csv", dtype=str) for name in ("mentions", "seeds"))
    settings = canon.Settings(model, sweeps=30)
    desk = Desk(canon.infer(mentions, seeds, settings=settings))
    top = desk.shown.table["entity"].tolist()
    others = [entity for entity in top if entity not in set(desk.shown.seeds["entity"])]
    merge = desk.decide(merge_rows, others[:2])
    split = desk.decide(split_row, group_of(desk.shown, mentions_of(desk.shown, others[2])[0]))
    desk.decide(fix_cell, others[3], "middle", "Q.")
    junk = desk.decide(mark_junk, mentions_of(desk.shown, others[4]))

    constraints = constraints_of(desk.decisions)
    rerun = canon.infer(mentions, seeds, settings=settings, constraints=constraints, previous=desk.shown)
    entity = rerun.mentions["entity"]
    assert {entity[m] for side in merge.sides for m in side} == {merge.entities[0]}
    (parted,), (kept,) = ({entity[m] for m in side} for side in split.sides)
    assert parted != kept == split.entities[1]
    assert {entity[m] for m in junk.sides[0]} == {""}
    assert rerun.table.set_index("entity").at[others[3], "middle"] == "Q."
    assert apply_decisions(rerun, desk.decisions).mentions["entity"].equals(entity)
