"""Adding mentions to a finished result."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import canon
from canon import io
from canon.results import decisions
from canon.review.growth import excerpt
from canon.review.records import match_records

EARLIER = (
    "Margaret Voss / Voss / Tobias Wren / Wren",
    "Margaret Voss / Ms. Voss / Ada Kell / Aron Kell",
    "Tobias Wren / Mr. Pike / Pike / C. Ashby / Katherine Lindqvist",
)


@pytest.fixture(autouse=True, params=[1, 5_000], ids=["from an excerpt", "from the whole"])
def sampled(request, monkeypatch):
    monkeypatch.setattr(excerpt, "LEAST_SAMPLED", request.param)


@pytest.fixture(scope="module")
def earlier(mentions_of):
    return canon.infer(mentions_of(*EARLIER))


@pytest.fixture(scope="module")
def later(mentions_of):
    def frame(*documents):
        new = mentions_of(*documents)
        return new.assign(doc_id="later " + new["doc_id"])

    return frame


def entity_of(result, name):
    return result.mentions.loc[result.mentions["mention"] == name, "entity"].iloc[0]


def check_whole(result):
    """The frames of a result agree with each other."""
    table, placed = result.table, result.mentions[result.mentions["entity"] != ""]
    ids = set(table["entity"])
    assert len(ids) == len(table)
    assert table["mention_count"].is_monotonic_decreasing
    assert placed["entity"].value_counts().to_dict() == dict(
        table.query("mention_count > 0")[["entity", "mention_count"]].to_numpy()
    )
    assert_frame_equal(result.with_threshold(result.info["threshold"]).table, table)
    own = result.options.drop_duplicates("group").set_index("group").loc[result.group[placed.index]]
    assert own[["entity", "probability"]].to_numpy().tolist() == placed[["entity", "probability"]].to_numpy().tolist()
    assert result.options["group"].is_monotonic_increasing
    assert not result.cells.duplicated(["entity", "column", "value"]).any()
    assert sorted(result.agreement["entity"]) == sorted(ids)
    for frame in result.cells, result.variants, result.links, result.near_duplicates, result.seeds:
        assert set(frame.filter(["entity", "other"]).to_numpy().ravel()) <= ids


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("Tobias Wren", "Tobias Wren"),
        ("Peggy Voss", "Margaret Voss"),
        ("VOSS, MARGARET", "Margaret Voss"),
        ("Mr. Kell", "Aron Kell"),
        ("Katherine Lindqvsit", "Katherine Lindqvist"),
    ],
)
def test_a_known_entity_is_found_under_another_name(earlier, later, name, known):
    result = canon.extend(earlier, later(f"{name} / Margaret Voss / Tobias Wren"))
    assert result.mentions["entity"].iloc[-3] == entity_of(earlier, known)
    assert len(result.table) == len(earlier.table)


def test_a_stranger_gets_an_id_that_no_row_has_had(earlier, later, cells_of):
    merged = canon.apply_decisions(earlier, [decisions.merge_rows(earlier, earlier.table["entity"][-2:].tolist())])
    result = canon.extend(merged, later("Anton Voss / Mr. Voss / —"))
    assert result.mentions["entity"][-3:].tolist() == [f"e{len(earlier.table) + 1}"] * 2 + [""]
    assert cells_of(result, "Anton Voss") == {"title": "Mr.", "first": "Anton", "last": "Voss"}
    check_whole(result)


def test_new_mentions_complete_a_row_and_the_comparison_says_so(earlier, later):
    result = canon.extend(
        earlier, later("Dr. Tobias J. Wren / Corin Ashby / Corin Ashby / Mr. Pike / Zora Quist / Margaret Voss")
    )
    found = canon.compare(earlier, result)
    assert sorted(found.changed[["name", "column", "was", "now"]].to_numpy().tolist()) == [
        ["Corin Ashby", "first", "C.", "Corin"],
        ["Tobias Wren", "middle", "", "J."],
        ["Tobias Wren", "title", "", "Dr."],
    ]
    assert found.added[["name", "mentions"]].to_numpy().tolist() == [["Zora Quist", 1]]
    assert found.grown["mentions"].tolist() == [2, 1, 1, 1]
    assert found.moved == 0
    variants = result.variants.set_index(["entity", "value"])["mention_count"]
    assert variants[entity_of(result, "Wren"), "Wren"] == 4


def test_a_known_document_is_continued(earlier):
    result = canon.extend(earlier, pd.DataFrame({"doc_id": ["d2"], "mention": ["Katherine"]}))
    assert entity_of(result, "Katherine") == entity_of(result, "Katherine Lindqvist")


def test_decisions_last(earlier, later):
    made, corrected = [], earlier
    for decide in (
        lambda r: decisions.merge_rows(r, [entity_of(r, "Ada Kell"), entity_of(r, "Mr. Pike")]),
        lambda r: decisions.split_row(r, [8]),
        lambda r: decisions.mark_junk(r, [11]),
        lambda r: decisions.fix_cell(r, entity_of(r, "Voss"), "first", "Greta"),
        lambda r: decisions.fix_cell(r, entity_of(r, "Aron Kell"), "title", ""),
    ):
        made.append(decide(corrected))
        corrected = canon.apply_decisions(earlier, made)
    new = later(*["Margaret Voss / Tobias Wren / Dr. Aron Kell / Ada Kell"] * 4)
    for given in (made, []):
        result = canon.extend(corrected, new, decisions=given)
        assert_frame_equal(result.mentions[: len(earlier.mentions)], corrected.mentions)
        assert result.cell(entity_of(result, "Voss"), "first").to_numpy().tolist() == [["Greta", 1]]
        assert result.mentions["entity"].iloc[-4] == entity_of(corrected, "Voss")
        assert result.cell(entity_of(result, "Aron Kell"), "title").empty
        check_whole(result)


def test_a_seed_gets_its_first_mention(mentions_of, later, model):
    seeds = pd.DataFrame([("z", "Zora", "Quist"), ("t", "Tobias", "Wren")], columns=["entity", "first", "last"])
    result = canon.extend(
        canon.infer(mentions_of(*EARLIER), seeds, settings=canon.Settings(model)), later("Zora Quist")
    )
    assert entity_of(result, "Zora Quist") == "z"
    check_whole(result)


def test_a_bare_list_takes_mentions_with_other_columns():
    earlier = canon.infer(pd.DataFrame({"mention": ["Ada Kell", "王小明", "Ada Kell"], "page": [1, 2, 3]}))
    result = canon.extend(earlier, pd.DataFrame({"entity": ["x", "y"], "mention": ["王小明教授", "Kell, Ada"]}))
    assert result.mentions.drop(columns=["mention", "probability"]).to_dict("list") == {
        "page": ["1", "2", "3", "", ""],
        "input_entity": ["", "", "", "x", "y"],
        "entity": ["e1", "e2", "e1", "e2", "e1"],
    }


def test_a_minimum_count_is_over_all_the_mentions(mentions_of, later):
    earlier = canon.infer(mentions_of(*EARLIER), settings=canon.Settings(min_count=2))
    result = canon.extend(earlier, later("Tobias Wren / Zora Quist"))
    assert result.mentions["entity"][-2:].tolist() == [entity_of(earlier, "Tobias Wren"), ""]


def test_mentions_with_no_word_change_no_row(earlier, later):
    assert_frame_equal(canon.extend(earlier, later("— / ?")).table, earlier.table)


def test_bad_input_is_refused(earlier):
    with pytest.raises(canon.InputError, match="no “mention” column"):
        canon.extend(earlier, pd.DataFrame({"name": ["Ada Kell"]}))


@pytest.mark.parametrize("sample", ["politics", "sports"])
def test_a_sample_grown_in_steps_is_nearly_as_good_as_one_run(samples, tmp_path, sample):
    mentions, seeds = io.read_mentions(samples / sample / "mentions.csv"), io.read_seeds(samples / sample / "seeds.csv")
    step = mentions["doc_id"].factorize()[0] * 3 // mentions["doc_id"].nunique()
    result = canon.infer(mentions[step == 0], seeds)
    for number in 1, 2:
        canon.save_result(result, tmp_path / str(number))
        before, result = result, canon.extend(canon.load_result(tmp_path / str(number)), mentions[step == number])
        assert_frame_equal(result.mentions[: len(before.mentions)], before.mentions)
        check_whole(result)
    reference = io.read_seeds(samples / sample / "reference.csv")
    grown, whole = (canon.evaluate(r, reference, mentions).scores for r in (result, canon.infer(mentions, seeds)))
    assert grown["b3_f1"] > whole["b3_f1"] - 0.03
    assert grown["row_res"] > whole["row_res"] - 0.04


def test_the_mentions_read_do_not_grow_with_the_corpus(monkeypatch, later):
    monkeypatch.setattr(excerpt, "LEAST_SAMPLED", 20)
    read = []
    for documents in 200, 2_000:
        names = np.tile(["Tobias Wren", "Wren", "Margaret Voss", "Ada Kell"], documents)
        corpus = pd.DataFrame({"mention": names, "doc_id": np.arange(len(names)) // 4})
        result = canon.extend(canon.infer(corpus, settings=canon.Settings(sweeps=4)), later("Tobias Wren"))
        assert entity_of(result, "Wren") == result.mentions["entity"].iloc[-1]
        read.append(result.info["earlier_mentions_read"])
    assert max(read) < 60


def test_a_player_who_moves_gets_all_of_the_new_teams_cells(mentions_of, later, cells_of):
    def typed(frame):
        return frame.assign(type=frame["mention"].str.contains("Foxes|Miners").map({True: "ORG", False: "PER"}))

    seeds = pd.DataFrame([("Gareth", "Pugh", "Cedar", "Bluff", "Miners")], columns=["first", "last", "a", "b", "team"])
    games = "Gareth Pugh / Cedar Bluff Miners / Mateo Quiroga / Miners", "Callum Reddick / Dunmarrow Foxes / Foxes"
    earlier = canon.infer(typed(mentions_of(*games)), seeds)
    assert cells_of(earlier, "Mateo Quiroga")["team"] == "Miners"
    result = canon.extend(earlier, typed(later(*["Mateo Quiroga / Dunmarrow Foxes"] * 4)))
    assert cells_of(result, "Mateo Quiroga") == {"first": "Mateo", "last": "Quiroga"} | cells_of(result, "Foxes")
    check_whole(result)


def test_a_listed_name_goes_where_its_spelling_went_before():
    names = pd.DataFrame({"mention": ["Ada Kell", "Aron Kell", "Kell", "A. Kell", "Tobias Wren", "Wren"]})
    earlier = canon.infer(names)
    result = canon.extend(earlier, names)
    assert_frame_equal(result.mentions[len(names) :].reset_index(drop=True), earlier.mentions)
    check_whole(result)


def test_a_record_is_found_by_its_columns_even_if_they_came_with_an_earlier_addition():
    def sheet(*lines):
        return pd.DataFrame([line.split(" / ") for line in lines], columns=["mention", "born", "e-mail"])

    earlier = canon.infer(
        sheet(*["Tobias Wren / 1984-10-27 / tw@example.org"] * 2, "Ada Kell / 1962-07-14 / ak@example.org")
    )
    grown = canon.extend(earlier, sheet("Odile Varenne / 1931-02-09 / odile.v@example.net"))
    result = canon.extend(
        grown, sheet("Odile Brandt / 9 Feb 1931 / odile.v@example.net").rename(columns={"born": "Born"})
    )
    assert result.inputs.columns.tolist() == ["mention", "born", "e-mail"]
    assert entity_of(result, "Odile Brandt") == entity_of(result, "Odile Varenne")
    record, row, _ = match_records(grown, result.inputs[-1:])
    assert (0, grown.state.row[-1]) in zip(record, row, strict=True)
    check_whole(result)
