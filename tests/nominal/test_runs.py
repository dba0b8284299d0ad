"""A user's own tagger finds the descriptions in that user's runs."""

import pandas as pd
import pytest

import canon
from canon.tagging.nominal.corpus import parse_inline

TEXT = "云岭集团今天上市。董事长林若溪今天抵达。董事长说，这家公司很满意。"
MENTIONS = pd.DataFrame({"doc_id": "a", "mention": ["云岭集团", "林若溪"], "type": ["ORG", "PER"]})
DOCUMENTS = pd.DataFrame({"doc_id": ["a"], "text": TEXT})


@pytest.fixture(scope="module")
def firms_only(tmp_path_factory):
    """The folder of a tagger that has learnt to mark organisations and no people."""
    lines = ["董事长说，这家[公司/ORG]很满意。", "董事长今天抵达。"] * 10
    folder = tmp_path_factory.mktemp("tagger") / "model"
    canon.save_tagger(canon.train_tagger([*map(parse_inline, lines)], canon.TaggerSettings.paper()), folder)
    return folder


def describes_the_chairman(result):
    return "董事长" in set(result.descriptions["text"])


def test_a_run_and_an_addition_use_the_tagger_that_they_are_given(firms_only):
    tagger = canon.load_tagger(firms_only)
    assert describes_the_chairman(canon.infer(MENTIONS, documents=DOCUMENTS))
    result = canon.infer(MENTIONS, documents=DOCUMENTS, tagger=tagger)
    assert set(result.descriptions["text"]) == {"这家公司"}
    more, texts = MENTIONS.assign(doc_id="b"), DOCUMENTS.assign(doc_id="b")
    assert describes_the_chairman(canon.extend(result, more, documents=texts))
    assert not describes_the_chairman(canon.extend(result, more, documents=texts, tagger=tagger))


def test_a_projects_runs_use_its_chosen_tagger(firms_only, tmp_path):
    project = canon.Workspace(tmp_path).create("Chinese")
    project.add_data(MENTIONS, DOCUMENTS)
    taggers = canon.Taggers(project)
    taggers.choose(model := taggers.import_model(firms_only))
    (run := project.runs.start()).wait()
    assert set(project.result().descriptions["text"]) == {"这家公司"}
    assert project.runs.changes_since(run) == []
    taggers.delete(model)
    assert project.runs.changes_since(run) == ["tagger"]
