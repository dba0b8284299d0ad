import io

import networkx as nx
import pandas as pd
import pytest

import canon
from canon.workspace.explore import Explorer
from canon.workspace.workspace import Workspace

TEXTS = (
    "{Norvik} chairman [Ivo Brandt] met Mayor [Edda Falk]. The chairman left early.",
    "[Edda Falk] wrote to [Ivo Brandt]. " + "Nothing happened. " * 30 + "[Oona Reyes] sang.",
)


@pytest.fixture(scope="module")
def explorer(marked):
    mentions, documents = marked(*TEXTS)
    dates = mentions["doc_id"].map({"d0": "2030-01-05", "d1": "2030-04-20"})
    return Explorer(canon.infer(mentions.assign(Date=dates), documents=documents))


def test_a_profile_gathers_what_the_documents_say(explorer, entity_of):
    profile = explorer.profile(entity_of(explorer.result, "Ivo Brandt"))
    assert profile.roles[["role", "uses"]].to_numpy().tolist() == [["chairman", 2]]
    assert profile.affiliations["name"].tolist() == ["Norvik"]
    assert profile.companions[["name", "documents"]].to_numpy().tolist() == [["Edda Falk", 2], ["Norvik", 1]]
    assert sorted(profile.documents["doc_id"]) == ["d0", "d1"]
    assert profile.timeline["mentions"].tolist() == [1, 0, 0, 1]
    assert explorer.profile(entity_of(explorer.result, "Norvik")).affiliations["name"].tolist() == ["Ivo Brandt"]


def test_the_reader_marks_names_and_descriptions_without_overlaps(explorer, marked):
    text = marked(*TEXTS)[1]["text"][0]
    marks = explorer.marks("d0", text)
    assert [(text[mark.start : mark.end], mark.name) for mark in marks.itertuples()] == [
        ("Norvik", "Norvik"),
        ("chairman", "Ivo Brandt"),
        ("Ivo Brandt", "Ivo Brandt"),
        ("Mayor", "Edda Falk"),
        ("Edda Falk", "Edda Falk"),
        ("The chairman", "Ivo Brandt"),
    ]
    meanings = explorer.meanings(marks["description"].iat[-1])
    assert meanings["name"].iat[0] == "Ivo Brandt"
    assert meanings["probability"].sum() == pytest.approx(1)


def test_the_network_is_filtered_and_exported(explorer, entity_of):
    assert explorer.network().size == 3
    assert explorer.network(["PER"]).size == explorer.network(least=2).size == 1
    assert explorer.network(around=entity_of(explorer.result, "Oona Reyes")).size == 0
    graph = nx.read_graphml(io.BytesIO(explorer.network().graphml()))
    brandt, falk = (entity_of(explorer.result, name) for name in ("Ivo Brandt", "Edda Falk"))
    assert (graph.nodes[falk]["label"], graph.edges[brandt, falk]["weight"]) == ("Edda Falk", 2)
    assert pd.read_csv(io.BytesIO(explorer.network().edge_list()))["Weight"].tolist() == [2, 1, 1]
    assert explorer.meetings(falk, brandt)[["doc_id", "start", "end"]].to_numpy().tolist() == [
        ["d0", 16, 46],
        ["d1", 0, 29],
    ]


def test_a_bare_list_has_profiles_and_an_empty_network():
    explorer = Explorer(canon.infer(pd.DataFrame({"mention": ["Ivo Brandt", "Edda Falk"]})))
    profile = explorer.profile("e1")
    assert len(profile.names) == 1
    assert all(frame.empty for frame in (profile.roles, profile.companions, profile.documents, profile.timeline))
    assert explorer.network().size == 0


def test_the_chinese_sample_shows_names_descriptions_and_roles(tmp_path, cell_of, entity_of):
    project = Workspace(tmp_path).create_sample("chinese")
    result = canon.infer(project.data.mentions, project.seeds.frame(), documents=project.data.documents)
    assert [cell_of(result, "卢静仪", column) for column in ("role", "organisation")] == ["董事长", "海岳建设"]
    assert result.descriptions.set_index("text").at["该银行", "entity"] == entity_of(result, "汇川银行")


def test_a_name_that_is_wrapped_over_two_lines_is_one_spelling():
    result = canon.infer(pd.DataFrame({"doc_id": "a", "mention": ["Edda Falk", "Edda\r\nFalk", "Falk"]}))
    (entity,) = result.table["entity"]
    spellings = Explorer.of(result).spellings(entity)
    assert dict(zip(spellings["spelling"], spellings["mentions"], strict=True)) == {"Edda Falk": 2, "Falk": 1}
    assert canon.mentions_of(result, entity, ["Edda Falk"]).tolist() == [0, 1]
