"""Floors on the samples, with default settings."""

from functools import cache

import pytest

import canon
from canon import io
from canon.paths import APP_FOLDER


@cache
def run(sample, seed=0, seeded=True):
    folder = APP_FOLDER / "sample_data" / sample
    mentions, texts = io.read_mentions(folder / "mentions.csv"), io.read_documents(folder / "documents.jsonl")
    seeds = io.read_seeds(folder / "seeds.csv") if seeded else None
    result = canon.infer(mentions, seeds, documents=texts, settings=canon.Settings(seed=seed))
    return result, canon.evaluate(result, io.read_seeds(folder / "reference.csv") if seeded else None, mentions).scores


@pytest.mark.parametrize(("sample", "mentions", "cells"), [("politics", 0.95, 0.85), ("sports", 0.95, 0.9)])
def test_three_seed_numbers_are_good_and_agree(sample, mentions, cells):
    scores = [run(sample, seed)[1] for seed in range(3)]
    found = [own["b3_f1"] for own in scores]
    assert min(found) >= mentions
    assert max(found) - min(found) <= 0.01
    assert min(own[name] for own in scores for name in ("row_res", "row_ref")) >= cells


def test_people_are_found_with_no_seeds():
    assert run("politics", seeded=False)[1]["b3_f1"] >= 0.95


@pytest.mark.parametrize("sample", ["politics", "sports"])
def test_sure_mentions_are_right(sample):
    mentions = run(sample)[0].mentions
    usual = mentions.groupby("entity")["gold_entity"].transform(lambda ids: ids.mode()[0])
    sure = mentions["probability"] >= 0.9
    assert sure.mean() >= 0.85
    assert (usual == mentions["gold_entity"])[sure].mean() >= 0.97


def test_players_get_their_teams_cells(samples):
    result, columns = run("sports")[0], ["city1", "city2", "team"]
    reference = io.read_seeds(samples / "sports" / "reference.csv").set_index("entity")
    people = result.mentions.query("type == 'PER'").groupby("gold_entity")["entity"].agg(lambda ids: ids.mode()[0])
    found = result.table.set_index("entity").loc[people, columns].to_numpy()
    assert (found == reference.loc[people.index, columns].to_numpy()).all(axis=1).mean() >= 0.9
