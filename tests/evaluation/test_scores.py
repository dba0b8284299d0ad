from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

from canon.errors import InputError
from canon.evaluation.scoring import Output, evaluate
from canon.evaluation.tables import compare_tables


def by_gold(gold, found, **columns):
    mentions = pd.DataFrame({"mention": "x", "entity": list(found), **columns})
    return evaluate(Output(pd.DataFrame(), mentions), gold=pd.Series(list(gold)))


def test_the_papers_example_rewards_one_full_row():
    columns = ["first", "last", "city1", "city2", "team"]
    reference = pd.DataFrame([["Kobe", "Bryant", "Los", "Angeles", "Lakers"]], columns=columns)
    split = pd.DataFrame([["Kobe", "Bryant", "", "", ""], ["", "", "Los", "Angeles", "Lakers"]], columns=columns)
    scores = compare_tables(split, reference).scores
    assert (scores["row_res"], scores["row_ref"]) == pytest.approx((0.3, 0.6))
    assert (scores["column_res"], scores["column_ref"]) == (1, 1)


def test_case_full_stops_blank_rows_and_ids_do_not_count():
    table = pd.DataFrame({"entity": ["e1", "e2"], "name": ["SEN  ada", None], "mention_count": [3, 0]})
    assert compare_tables(table, pd.DataFrame({"Name": ["Sen. Ada"]})).scores["row_res"] == 1


def test_accents_may_be_composed_or_not_and_an_extra_column_is_named():
    output = Output(pd.DataFrame({"name": ["Renée"]}), pd.DataFrame({"mention": ["Renée"], "entity": ["e1"]}))
    gold = pd.DataFrame({"mention": ["Rene\u0301e"], "gold_entity": ["a"]})
    evaluation = evaluate(output, pd.DataFrame({"name": gold["mention"], "notes": ["checked"]}), gold)
    assert evaluation.scores["row_ref"] == 0.5
    assert evaluation.coverage().endswith("their words count: notes.")


def test_an_empty_table_scores_nothing(flawed):
    output, reference = flawed
    evaluation = evaluate(Output(output.table.head(0), output.mentions), reference)
    assert evaluation.scores["row_ref"] == 0
    assert len(evaluation.tables.unmatched_reference) == 4
    assert evaluation.errors.empty


@pytest.mark.parametrize("seed", range(5))
def test_mention_scores_follow_their_definitions(seed):
    rng = np.random.default_rng(seed)
    gold = rng.choice(list("abcdef"), 60)
    found = np.where(rng.random(60) < 0.6, gold, rng.choice(list("abcdefgh"), 60))
    evaluation = by_gold(gold, found)
    scores = evaluation.scores
    keys, rows = ([set(np.flatnonzero(labels == name)) for name in set(labels)] for labels in (gold, found))
    shared = np.array([[len(key & row) for row in rows] for key in keys])
    assert scores["b3_precision"] == pytest.approx((shared**2 / shared.sum(axis=0)).sum() / 60)
    assert scores["b3_recall"] == pytest.approx((shared.T**2 / shared.sum(axis=1)).sum() / 60)
    true, given = ({pair for members in sets for pair in combinations(sorted(members), 2)} for sets in (keys, rows))
    assert scores["pairwise_f1"] == pytest.approx(2 * len(true & given) / (len(true) + len(given)))
    assert scores["ceaf_m"] == pytest.approx(shared[linear_sum_assignment(shared, True)].sum() / 60)
    dice = 2 * shared / (shared.sum(axis=1)[:, None] + shared.sum(axis=0))
    assert scores["ceaf_e_recall"] == pytest.approx(dice[linear_sum_assignment(dice, True)].sum() / len(keys))
    assert evaluation.errors["cost"].sum() == pytest.approx(100 - 50 * (scores["b3_precision"] + scores["b3_recall"]))


def test_a_blank_gold_id_is_unknown_and_a_blank_entity_stands_alone():
    scores = by_gold(["a", "a", "", " ", "b", "b"], ["x", "x", "x", "x", "", ""]).scores
    assert (scores["mentions"], scores["b3_precision"], scores["b3_recall"]) == (4, 1, 0.75)


def test_each_type_is_scored_on_its_own_mentions():
    scores = by_gold("aabb", "xxxx", type=["PER", "person", "ORG", "ORG"]).to_json()
    assert scores["b3_precision"] == 0.5
    assert {kind: part["b3_f1"] for kind, part in scores["by_type"].items()} == {"PER": 1, "ORG": 1}


def test_intervals_hold_the_score_and_resample_whole_documents():
    gold = np.repeat(np.arange(40), 10).astype(str)
    found = np.where(np.arange(400) < 100, np.arange(1000, 1400).astype(str), gold)
    by_document, by_mention = by_gold(gold, found, doc_id=gold), by_gold(gold, found)
    low, high = by_document.intervals["b3_recall"]
    assert (low + high) / 2 == pytest.approx(by_document.scores["b3_recall"], abs=0.02)
    assert high - low > 2 * np.ptp(by_mention.intervals["b3_recall"])
    assert by_gold("ab", "xy", doc_id="only").intervals == {}


def test_calibration_compares_stated_with_observed():
    evaluation = by_gold("aaaa", "xxxy", probability=[0.95] * 4)
    assert evaluation.scores["calibration_error"] == pytest.approx(0.2)
    assert evaluation.overlap.reliability.values.tolist() == [[9, 0.95, 0.75, 4]]


def test_each_word_is_marked(flawed):
    tables = compare_tables(flawed[0].table, flawed[1])
    marks = tables.words.assign(entity=tables.pairs["entity"].array[tables.words["pair"].to_numpy()])
    assert marks.set_index(["entity", "word"])["mark"].to_dict() == {
        ("e1", "ADA"): "right",
        ("e1", "Kell"): "right",
        ("e1", "Mr."): "wrong",
        ("e2", "Bo"): "right",
        ("e2", "Voss"): "right",
        ("e2", "Dr."): "missing",
        ("e3", "Ault"): "misplaced",
        ("e3", "Di"): "misplaced",
    }
    assert (tables.unmatched["entity"].tolist(), tables.unmatched_reference["entity"].tolist()) == (["e4"], ["cy"])
    assert tables.pairs["entity"][tables.worst_pairs([("last", "first")])].tolist() == ["e3"]


def test_errors_have_a_kind_and_a_place(flawed):
    output, reference = flawed
    evaluation = evaluate(output, reference, output.mentions)
    errors = evaluation.errors
    assert errors["cost"].is_monotonic_decreasing
    assert {tuple(row) for row in errors[["kind", "entity", "other", "column", "mention"]].values} == {
        ("split", "e4", "e1", "", 4),
        ("merged", "e2", "", "", 9),
        ("wrong link", "e1", "e3", "", 13),
        ("wrong cell", "e1", "", "title", -1),
        ("wrong cell", "e2", "", "title", -1),
        ("wrong cell", "e3", "", "first", -1),
        ("wrong cell", "e3", "", "last", -1),
    }
    assert "“Bo Voss” (e2) has nothing in title, but the reference has “Dr.”." in set(errors["description"])
    assert evaluation.errors_where(bins=[5])["kind"].tolist() == ["split"]
    assert evaluation.errors_where(["merged"], [5]).empty


def test_a_reference_alone_shows_a_spare_row(flawed):
    errors = evaluate(*flawed).errors_where(["split"])
    assert errors[["entity", "other"]].values.tolist() == [["e4", "e1"]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda gold: gold.head(3), "has 3 rows, but the run has 15"),
        (lambda gold: gold[::-1], "row 14: the mention is “Someone”"),
        (lambda gold: gold.drop(columns="gold_entity"), "no “gold_entity” column"),
        (lambda gold: gold.assign(gold_entity=""), "no gold ids"),
    ],
)
def test_gold_that_does_not_fit_is_refused(flawed, spoil, message):
    with pytest.raises(InputError, match=message):
        evaluate(flawed[0], gold=spoil(flawed[0].mentions))


def test_a_reference_that_is_none_is_refused(flawed):
    output, reference = flawed
    for wrong, message in (
        (reference.head(0), "holds no names"),
        (output.mentions, "looks like mentions"),
        (None, "nothing"),
    ):
        with pytest.raises(InputError, match=message):
            evaluate(output, wrong)
