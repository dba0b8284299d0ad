import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from canon.errors import InputError
from canon.models.paper import features, fitting, priors
from canon.models.paper.data import read_contexts
from canon.models.paper.settings import PaperSettings


def test_the_published_schedule_keeps_every_tenth_sweep_after_200():
    schedule = PaperSettings().schedule(None)
    assert [n for n in range(1, schedule.sweeps + 1) if schedule.keeps(n)] == list(range(210, 501, 10))
    assert PaperSettings().schedule(50).burn_in == 20
    assert PaperSettings().schedule(1).keeps(1)


def test_settings_survive_json_and_override_their_preset():
    settings = PaperSettings(preset="sports", mu=3, transition_counts=[[0, 1, 2.5]])
    assert PaperSettings(**json.loads(json.dumps(asdict(settings)))) == settings
    assert (settings.resolved().mu, settings.resolved().alpha[2]) == (3, 1e-15)


def test_every_wrong_setting_is_named():
    with pytest.raises(InputError) as error:
        PaperSettings(noise="no", preset=["x"], alpha=[1, 0], lam=1, epsilon=float("nan"), burn_in=500)
    named = [problem.split()[0] for problem in error.value.problems]
    assert named == ["noise", "preset", "alpha", "lam", "epsilon", "burn_in"]


def test_each_word_gets_its_features(build):
    model = build(pd.DataFrame({"mention": ["Mr. Kell III", "Bank of 1901", "Jr"], "type": ["PER", "ORG", ""]}))
    found = [np.flatnonzero(model.patterns[pattern]).tolist() for pattern in model.names.pattern]
    assert found == [[0, 1, 4, 6, 7, 10], [4, 10], [2, 3, 4, 10], [0, 4, 11], [9, 11], [2, 5, 11], [0, 2, 4, 8]]


def test_beta_meets_the_conditions_for_an_l1_optimum():
    rng = np.random.default_rng(0)
    patterns, counts = features.unpack(rng.integers(4096, size=30)), rng.poisson(3.0, (30, 4)).astype(float)
    beta = fitting.fit_beta(patterns, counts, 2.0, np.zeros((4, 12)))
    slope = (counts - np.exp(fitting.log_choice(patterns, beta)) * counts.sum(axis=1, keepdims=True)).T @ patterns
    used = np.abs(beta) > 1e-6
    assert 0 < used.sum() < used.size
    assert slope[used] == pytest.approx(2.0 * np.sign(beta[used]), abs=0.05)
    assert np.abs(slope[~used]).max() < 2.05


def test_tau_makes_the_observed_number_of_rows_the_expected_one():
    tau = fitting.fit_tau(40.5, 1000, 3, 1.0)
    assert sum(tau / (tau + 3 + i) for i in range(1000)) == pytest.approx(40.5, rel=1e-3)


def test_priors_follow_the_seeds(build):
    people = [(f"Fay{a}", f"Lo{a}") for a in "abcdefghij"]
    mentions = [f"{first} {last}" for first, last in people] + [f"Mayor {last}" for _, last in people]
    seeds = pd.DataFrame({"a": ["Mayor", ""], "b": ["Loa", "Lob"], "c": ["Faya", "Fayb"]})
    found = build(mentions, seeds).priors
    assert (found.alpha > priors.CLOSED_ALPHA).tolist() == [False, True, True]
    assert np.argwhere(found.transitions > 1).tolist() == [[0, 1], [2, 1]]


def test_the_commonest_context_words_are_left_out():
    context = np.array([[0, 0, 1, 1], [0, 0, 2, -1], [0, 3, 2, -1]])
    assert read_contexts(context, 2.0, 0.5).starts.tolist() == [0, 2, 3, 5]
    assert read_contexts(context, 2.0, 0.0).starts.tolist() == [0, 4, 7, 10]
