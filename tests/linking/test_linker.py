import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import canon
from canon.results.decisions import fix_cell, mark_junk, mentions_of, merge_rows, rename_row
from canon.review.link.queries import Query

KNOWN = {
    "Edmund Tarrow": [
        *("Tarrow", "TARROW", "Tarrow's", "Ed Tarrow", "E. Tarrow", "Tarrow, Edmund", "Tarrow Edmund"),
        *(
            "Edmnud Tarrow",
            "Edmund Tarow",
            "Dr. Edmund J. Tarrow",
            "Tarrow E.",
            "Edmund Tarrow (retired)",
            "Edmund Tarrow, PhD",
        ),
    ],
    "Odile de Varenne": ["Varenne", "de Varenne, Odile", "De Varenne"],
    "Van Luong": ["Luong"],
    "Margaret Voss": ["Peggy Voss", "Voss, M.", 'Margaret "Peggy" Voss'],
    "Mrs. Lena Brandt": ["Ms. Brandt", "L. Brandt"],
    "Alden Dunmore Jr.": ["Alden Dunmore Junior", "Dunmore, Alden, Jr."],
    "William Ashby": ["Bill Ashby", "Senator Ashby"],
    "王小明": ["王小明先生", "小明", "王 小明"],
    "李华": ["李华老师"],
    "Renée Ault": ["RENEE AULT"],
    "George W. Holt": ["George Holt", "George Walker Holt"],
    "Petra Halloran-Reyes": ["Petra Halloran"],
    "Port Ansel Herons": ["Herons"],
    "Bureau of Tidal Research": ["BTR"],
    "Acme Widgets Inc.": ["Acme Widgets"],
}
STRANGERS = [
    *("Quentin Marsh", "Zed Tarrow", "Mrs. Tarrow", "K. Tarrow", "Mr. Voss", "Edmund Voss", "George T. Holt"),
    *("Alden Dunmore Sr.", "王女士", "王大明", "Acme Foods", "Mr.", "", "...", "=1+1", "word " * 100),
]
NAMES = [*(name for names in KNOWN.values() for name in names), *STRANGERS]


def chances(linker, *arguments):
    answers = linker.link(*arguments, limit=10)
    return dict(zip(answers["entity"], answers["probability"], strict=True))


@pytest.mark.parametrize(("name", "spelling"), [(name, own) for own, names in KNOWN.items() for name in names])
def test_a_new_spelling_finds_its_row(linker, entity, name, spelling):
    assert linker.link(name)["entity"].item() == entity(spelling)


@pytest.mark.parametrize("name", STRANGERS)
def test_a_stranger_is_none_of_them(linker, name):
    assert chances(linker, name)[""] > 0.8


def test_an_initial_is_uncertain_between_two_rows(linker, entity):
    found = chances(linker, "A. Kell")
    assert found[entity("Ada Kell")] == pytest.approx(0.5, abs=0.1)
    assert found[entity("Aron Kell")] == pytest.approx(0.5, abs=0.1)
    assert sum(found.values()) == pytest.approx(1)


def test_context_decides_between_namesakes(linker, entity):
    assert chances(linker, ["Kell"], ["It was Aron Kell’s turn."])[entity("Aron Kell")] > 0.9
    beside = pd.DataFrame({"mention": ["Kell"], "left": ["Ada Kell rose. Then"], "right": ["spoke."]})
    assert chances(linker, beside)[entity("Ada Kell")] > 0.9


def test_a_type_keeps_people_and_things_apart(linker, entity):
    asked = pd.DataFrame({"mention": "Port Ansel Herons", "type": ["organization", "Person", "unheard of"]})
    assert linker.link(asked)["entity"].tolist() == [entity("Port Ansel Herons"), "", entity("Port Ansel Herons")]


def test_parts_of_names_complete_the_name(linker, entity):
    asked = pd.DataFrame({"mention": ["Kell", "Kell", "", "Ada"], "First": ["Aron", "Zed", "Peggy", "Ada"]})
    asked["last"] = ["", "", "Voss", "Kell"]
    assert linker.link(asked)["entity"].tolist() == [entity("Aron Kell"), "", entity("Voss"), entity("Ada Kell")]


def test_another_column_narrows_the_choice(mentions):
    seeds = pd.DataFrame({"first": ["Ada", "Aron"], "last": "Kell", "party": ["Green", "Blue"]})
    linker = canon.Linker(canon.infer(mentions[mentions["type"] == "PER"], seeds))
    asked = pd.DataFrame(
        {"mention": ["Kell", "A. Kell", "Ada Kell", ""], "party": ["blue", "Green Party", "Blue", "Blue"]}
    )
    answers = linker.link(asked)
    assert answers["display_name"].tolist() == ["Aron Kell", "Ada Kell", "Ada Kell", "Aron Kell"]
    assert answers["probability"].min() > 0.9


@settings(derandomize=True, max_examples=12, deadline=None, phases=[Phase.generate])
@given(
    st.lists(st.sampled_from([*NAMES, "Van Tarrow", "Tarrow Kell", "DeVarenne", "de Luong"]) | st.text(), max_size=30)
)
def test_the_endpoints_answers_do_not_depend_on_their_batch(linker, names):
    queries = [Query(name) for name in names]
    for query, together in list(zip(queries, linker.answers(queries), strict=True))[:4]:
        alone = linker.answers([query])[0]
        assert {a.entity: a.probability for a in together} == pytest.approx(
            {a.entity: a.probability for a in alone}, abs=1e-4
        )


def test_corrections_count(result, entity):
    decisions = [
        merge_rows(result, [entity("Tarrow"), entity("Slugger")]),
        fix_cell(result, entity("Voss"), "first", "Marjorie"),
        mark_junk(result, mentions_of(result, entity("Renée Ault"))),
    ]
    corrected = canon.apply_decisions(result, decisions)
    answers = canon.Linker(corrected).link(["Slugger", "Tarrow", "Marjorie Voss", "Margaret Voss", "Renée Ault"])
    assert answers["entity"].tolist() == [*[entity("Tarrow")] * 2, *[entity("Voss")] * 2, ""]


def test_a_chosen_name_is_found_and_a_junked_name_is_not(result, entity):
    surname = result.mentions.index[result.mentions["mention"] == "Voss"].tolist()
    decisions = [rename_row(result, entity("Slugger"), "Hollis Greenwade"), mark_junk(result, surname)]
    answers = canon.Linker(canon.apply_decisions(result, decisions)).link(["Hollis Greenwade", "Slugger", "voss"])
    assert answers["entity"].tolist() == [entity("Slugger"), entity("Slugger"), ""]


@pytest.mark.parametrize("model", [canon.DocumentSettings(), canon.PaperSettings()], ids=lambda model: model.name)
def test_either_model_and_a_seed_that_nothing_mentions(model):
    mentions = pd.DataFrame({"mention": ["Margaret Voss", "Edmund Tarrow"] * 5})
    seeds = pd.DataFrame({"first": ["Margaret", "Edmund", "Robert"], "last": ["Voss", "Tarrow", "Quill"]})
    result = canon.infer(mentions, seeds, settings=canon.Settings(model=model, sweeps=20))
    answers = canon.Linker(result).link(["Peggy Voss", "Bob Quill", "Zed Voss"])
    assert answers["display_name"].tolist() == ["Margaret Voss", "Robert Quill", ""]


def test_a_table_of_chinese_names_with_a_seed_that_nothing_mentions():
    seeds = pd.DataFrame({"surname": ["陈"], "given name": ["思远"], "title": [""]})
    result = canon.infer(pd.DataFrame({"mention": ["王小明", "王丽华", "欧阳文"]}), seeds)
    answers = canon.Linker(result).link(["陈思远教授", "欧阳老师", "王丽华女士", "陈小明"])
    rows = result.table.set_index("entity")["given name"]
    assert answers["entity"].map(rows).fillna("").tolist() == ["思远", "文", "丽华", ""]


def test_the_input_keeps_its_columns_and_index(linker):
    asked = pd.DataFrame({"mention": ["A. Kell", None], "entity": ["mine", "007"]}, index=[7, 9])
    answers = linker.link(asked, limit=5)
    assert list(answers.columns) == ["mention", "input_entity", "entity", "display_name", "probability"]
    assert answers.index.tolist() == [7, 7, 7, 9]
    assert answers["input_entity"].tolist() == ["mine", "mine", "mine", "007"]
    assert list(linker.link([]).columns) == ["mention", "entity", "display_name", "probability"]


def test_bad_input_is_explained(linker):
    with pytest.raises(canon.InputError, match="no “mention” column"):
        linker.link(pd.DataFrame({"who": ["Voss"]}))
    with pytest.raises(canon.InputError, match="limit is 1,000"):
        linker.link("x" * 1001)
    with pytest.raises(canon.InputError, match="2 names and 1 contexts"):
        linker.link(["Voss", "Kell"], ["text"])
    with pytest.raises(canon.InputError, match="at least 1"):
        linker.link("Voss", limit=0)
