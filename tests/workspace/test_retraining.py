"""Retraining a project's finder from the corrections in its documents."""

from dataclasses import replace

import pandas as pd
import pytest

import canon
from canon.errors import InputError
from canon.results.decisions import Decision
from canon.workspace import decisions, intake
from canon.workspace.documents import Document
from canon.workspace.tagging import retraining

TEXTS = {
    "corrected": "Harriet Vane said that sales rose in Leeds. Dr. Owen Pike has left Harriet Vane.",
    "other": "Ada Kell said that Harriet Vane had closed two shops.",
    "decided": "Lena Farrow said that Harriet Vane had left.",
}


def types_of(project, name):
    mentions = project.data.mentions
    return mentions[mentions["mention"] == name].groupby("doc_id")["type"].agg(set).to_dict()


def test_corrections_teach_the_finder_and_decisions_stay(workspace):
    project, documents = workspace.create("Shops"), pd.DataFrame(TEXTS.items(), columns=["doc_id", "text"])
    project.add_data(canon.find_mentions(documents), documents)
    with pytest.raises(InputError, match="nothing to learn"):
        retraining.start(project)
    document = Document(project, "corrected")
    seen = document.section(0)
    is_shop = [seen.text[span.start : span.end] == "Harriet Vane" for span in seen.spans.values()]
    document.save(
        seen, [replace(s, label="ORG") if shop else s for s, shop in zip(seen.spans.values(), is_shop, strict=True)]
    )
    last = project.data.size - 1
    with project.edit("Apart") as edit:
        edit.add(decisions.KEY, Decision("different", "Apart", ((last - 1,), (last,))).to_json())
    before, made = types_of(project, "Harriet Vane"), project.decisions.all()
    assert before == {"corrected": {"ORG"}, "other": {"PER"}, "decided": {"PER"}}

    assert retraining.start(project).wait().state == "finished"
    assert types_of(project, "Harriet Vane") == before | {"other": {"ORG"}}
    assert project.decisions.all() == made
    assert len(retraining.corrections(project)) == 2

    later = pd.DataFrame({"doc_id": ["later"], "text": ["Colm Reyes said that Harriet Vane had closed."]})
    assert intake.add_documents(project, later).wait().state == "finished"
    assert types_of(project, "Harriet Vane")["later"] == {"ORG"}

    project.undo()
    project.undo()
    assert (types_of(project, "Harriet Vane"), retraining.current_model(project)) == (before, None)
