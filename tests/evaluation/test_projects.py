import pandas as pd
import pytest

from canon.errors import InputError
from canon.evaluation.experiment import Plan
from canon.results.decisions import merge_rows
from canon.sampling.settings import Settings
from canon.workspace.evaluation import Scoring
from canon.workspace.workspace import Workspace


@pytest.fixture
def project(tmp_path):
    return Workspace(tmp_path).create_sample("politics")


def test_a_saved_table_scores_later_changes(project):
    assert project.runs.start(Settings(sweeps=10)).wait().state == "finished"
    scoring = Scoring(project)
    assert 0.5 < scoring.evaluate().scores["row_ref"] < 1
    scoring.save_table_as_reference()
    assert scoring.evaluate().errors.empty
    project.decide(merge_rows(project.result(), project.result().table["entity"][:2]))
    assert scoring.evaluate().errors["kind"][0] == "merged"
    project.undo()
    project.undo()
    assert scoring.reference_source == "the sample"


def test_gold_ids_follow_the_data(project):
    scoring, size = Scoring(project), project.data.size
    scoring.set_gold("doc_id")
    with pytest.raises(InputError, match="no column “id”"):
        scoring.set_gold("id")
    project.add_data(pd.DataFrame({"mention": ["Ivo Brandt"]}))
    assert scoring.gold()[[0, size]].tolist() == ["politics-01", ""]
    project.add_data(pd.DataFrame({"mention": ["Ada Kell"]}), replace=True)
    assert (scoring.gold(), scoring.reference(), scoring.ready) == (None, None, False)
    with pytest.raises(InputError, match="nothing to score against"):
        scoring.start_experiment()


def test_an_experiment_is_kept_in_the_project(project):
    assert Scoring(project).start_experiment(Plan(["fingerprint"])).wait().state == "finished"
    scoring = Scoring(Workspace(project.folder.parent).open(project.id))
    (job,) = scoring.experiments()
    assert scoring.experiment(job).summary()["system"].tolist() == ["fingerprint"]
    scoring.delete_experiment(job)
    assert scoring.experiments() == []
