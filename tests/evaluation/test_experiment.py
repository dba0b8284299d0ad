import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from canon.corpus.encoding import encode
from canon.errors import InputError
from canon.evaluation.experiment import Experiment, Plan, run_experiment
from canon.evaluation.trials import SYSTEMS
from canon.models.baselines import linkage
from canon.models.baselines.columns import RuleColumns
from canon.models.baselines.fingerprint import fingerprint_clusters


def corpus_of(*names, **columns):
    return encode(pd.DataFrame({"mention": names, **columns}))


def run(sample, plan, **options):
    mentions = sample["mentions"]
    return run_experiment(mentions, sample["seeds"], reference=sample["reference"], gold=mentions, plan=plan, **options)


def test_fingerprints_ignore_case_order_accents_and_punctuation():
    assert fingerprint_clusters(corpus_of("Renée O'Ault", "OAULT, renee", "Ault")).tolist() == [0, 0, 1]


def test_rules_make_columns_and_add_one_for_a_second_value():
    corpus = corpus_of("Mr. Ada B. Kell Jr.", "Sen. Kell", "Sen. Kell", "Port Herons", type=["PER"] * 3 + ["ORG"])
    table = RuleColumns(corpus).table(np.array([0, 0, 1]))
    assert list(table.columns) == ["title", "title 2", "first", "middle", "last", "suffix", "organisation"]
    assert table.values.tolist() == [["Sen.", "Mr.", "Ada", "B.", "Kell", "Jr.", ""], [""] * 6 + ["Port Herons"]]


@pytest.mark.parametrize(("distance", "first_merge"), [("edit", [0, 1]), ("context", [0, 2])])
def test_single_linkage_merges_the_nearest_first(distance, first_merge):
    corpus = corpus_of("Ada Kell", "Ada Kelly", "Voss", right=["won the race", "baked bread", "won the cup"])
    steps = dict(linkage.single_linkage(corpus, np.arange(3), distance, range(3)))
    assert [len(set(steps[merges])) for merges in range(3)] == [3, 2, 1]
    assert len(set(steps[1][first_merge])) == 1


def test_each_ablation_turns_off_its_own_switch():
    models = {trial.system: trial.settings().model for trial in Plan(runs=1).trials()}
    for switch in "features", "context", "noise", "transitions":
        assert [name for name, model in models.items() if not getattr(model, switch, True)] == [f"no-{switch}"]
    assert [name for name, model in models.items() if getattr(model, "infer_columns", False)] == ["eisenstein"]


def test_every_system_is_run_scored_and_kept(sample):
    experiment = run(sample, Plan(runs=2, sweeps=12, points=5))
    summary = experiment.summary().set_index("system")
    assert (experiment.done, list(summary.index)) == (1, list(SYSTEMS))
    assert summary["runs"].tolist() == [2] * 7 + [1] * 3
    assert summary.at["document", "b3_f1"] > summary.at["fingerprint", "b3_f1"] + 0.1
    curve = experiment.scores.query("system == 'linkage-edit'")
    assert (len(curve), curve["merges"].iloc[0], curve["rows"].iloc[-1]) == (5, 0, 1)
    kept = Experiment.from_json(json.loads(json.dumps(experiment.to_json(), allow_nan=False)))
    assert kept.plan == experiment.plan
    pd.testing.assert_frame_equal(kept.summary_text(), experiment.summary_text())


def test_another_executor_gives_the_same_scores(sample):
    class Remote(ThreadPoolExecutor):
        def submit(self, *call):
            return super().submit(*pickle.loads(pickle.dumps(call)))

    plan = Plan(["paper", "fingerprint"], runs=2, sweeps=6)
    with Remote(1) as executor:
        here, there = run(sample, plan), run(sample, plan, executor=executor)
    pd.testing.assert_frame_equal(here.scores.drop(columns="seconds"), there.scores.drop(columns="seconds"))


def test_stopping_keeps_the_finished_runs(sample):
    experiment = run(sample, Plan(["fingerprint", "paper"], sweeps=10**7), progress=lambda so_far: so_far.scores.empty)
    assert experiment.scores["system"].tolist() == ["fingerprint"]
    assert experiment.done < 1


def test_a_baseline_that_cannot_run_is_left_out_with_its_reason(sample, monkeypatch):
    monkeypatch.setattr(linkage, "MOST_SPELLINGS", 3)
    bare = sample | {"mentions": sample["mentions"].drop(columns=["left", "right"])}
    experiment = run(bare, Plan(["linkage-edit", "linkage-context", "fingerprint"]))
    assert experiment.scores["system"].tolist() == ["fingerprint"]
    assert ["no left or right" in experiment.notes[0], "limit is 3" in experiment.notes[1]] == [True, True]


@pytest.mark.parametrize(
    "options", [{"systems": ["best"]}, {"systems": []}, {"runs": 0}, {"sweeps": 0}, {"preset": "x"}]
)
def test_a_bad_plan_is_refused(options):
    with pytest.raises(InputError):
        Plan(**options)


def test_a_plan_takes_one_system_by_its_name():
    assert Plan("fingerprint").systems == ("fingerprint",)
