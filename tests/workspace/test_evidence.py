"""The evidence beside a mention, and records set side by side."""

import numpy as np
import pandas as pd
import pytest

import canon
from canon.results.decisions import move_mentions
from canon.workspace.queries import evidence
from canon.workspace.queries.records import compare_records


def shown_probability(steps):
    assert steps["weight"][:-1].sum() == pytest.approx(steps["after"].iat[-1])
    return 1 / (1 + np.exp(-steps["after"].iat[-1]))


def test_the_steps_are_the_models_factors_and_end_at_the_probability(finished):
    result = finished.result()
    for mention in result.mentions["probability"].dropna().sort_values().index[::25]:
        for place, option in result.alternatives(mention).iterrows():
            steps = evidence.evidence_steps(result, mention, place)
            assert shown_probability(steps) == pytest.approx(option["probability"], abs=0.01)
            weights = steps.set_index("label")["weight"]
            assert weights[evidence.FACTOR_LABELS["name"]] == option["name"]
            assert weights.get(evidence.CALIBRATION, 0) == option["calibration"]


def test_a_decision_against_the_evidence_is_a_step_of_its_own(finished):
    options = finished.result().options
    unlikely = options[options["entity"] != ""].nsmallest(1, "name").iloc[0]
    mentions = np.flatnonzero(finished.result().group == unlikely["group"])
    finished.decide(move_mentions(finished.result(), mentions, unlikely["entity"]))
    steps = evidence.evidence_steps(finished.result(), int(mentions[0]), 0)
    assert evidence.DECISIONS in set(steps["label"])
    assert shown_probability(steps) > 0.99


def test_records_differ_in_their_values_and_not_in_their_spellings():
    sheet = pd.DataFrame(
        [
            ("Ida Marsh", "(207) 555-0140", "12 Heron Avenue", "a", ""),
            ("Ida Marsh", "207.555.0140", "14 Heron Avenue", "b", "x"),
            ("Colm Reyes", "(508) 555-0199", "9 Chapel Street", "c", ""),
        ],
        columns=["mention", "Phone", "Street", "document", "Note"],
    )
    model = canon.DocumentSettings(evidence=["Phone", "Street", "document"])
    result = canon.infer(sheet, settings=canon.Settings(model))
    lines = {line.heading: line for line in compare_records(result, [0], [1])}
    assert [line.verdict for line in lines.values()] == ["same", "same", "different", "different", ""]
    assert lines["Street"].sides[1] == [[("1", False), ("4", True), (" Heron Avenue", False)]]
    assert not lines["Note"].is_evidence
    assert list(evidence.evidence_steps(result, 1, 0)["label"][2:5]) == ["“Phone”", "“Street”", "“document”"]
