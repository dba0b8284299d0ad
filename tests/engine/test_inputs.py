"""Whatever users bring: little data, their own columns, and things other than people."""

from itertools import permutations

import pandas as pd
import pytest

import canon
from canon.corpus.seeds import DEFAULT_COLUMNS, PRESETS

PEOPLE = (
    "Dr. Ilse Marrow / Marrow / Tobias Wren / Wren",
    "Ilse Marrow / Dr. Marrow / Prof. Anselm Pike / Pike",
    "Tobias Wren / Anselm Pike / Prof. Pike",
)
FIRMS = (
    "Norvik Shipping Ltd. / Norvik Shipping / Norvik / Halden Mills Inc.",
    "Halden Mills / Halden Mills, Inc. / Brauer Optik GmbH / Brauer Optik",
    "Norvik Shipping Ltd / Norvik Foods Ltd. / Brauer Optik GmbH",
)


def table(columns, *rows):
    return pd.DataFrame(rows, columns=columns, dtype="str")


def test_no_seeds_give_the_columns_of_people(mentions_of, cells_of):
    result = canon.infer(mentions_of(*PEOPLE))
    assert result.columns == list(PRESETS["people"])
    assert sorted(result.table["display_name"].str.split().str[-1]) == ["Marrow", "Pike", "Wren"]
    assert cells_of(result, "Pike") == {"title": "Prof.", "first": "Anselm", "last": "Pike"}


def test_a_bare_list_of_names(clusters):
    names = ["Ilse Marrow", "Tobias Wren", "Marrow, Ilse", "T. Wren", "Dr. Ilse Marrow", "Anselm Pike", "Tobias Wren"]
    assert clusters(canon.infer(pd.DataFrame({"mention": names}))) == [
        ["Anselm Pike"],
        ["Dr. Ilse Marrow", "Ilse Marrow", "Marrow, Ilse"],
        ["T. Wren", "Tobias Wren"],
    ]


@pytest.mark.parametrize("name", ["Ilse Marrow", "Marrow", "X", "Mr.", "007", "王", "=1+1"])
def test_a_single_mention(model, name):
    result = canon.infer(pd.DataFrame({"mention": [name]}), settings=canon.Settings(model))
    assert result.table[["display_name", "mention_count"]].to_numpy().tolist() == [[name, 1]]
    assert result.mentions["probability"].tolist() == [1]


def test_a_mention_with_no_word_keeps_its_line_and_gets_no_row(model):
    names = ["Ilse Marrow", "", "—", None, "Ilse Marrow"]
    result = canon.infer(pd.DataFrame({"mention": names}), settings=canon.Settings(model))
    assert result.mentions["entity"].tolist() == ["e1", "", "", "", "e1"]


def test_the_callers_frames_and_their_index_do_not_matter(mentions_of):
    mentions = mentions_of(*PEOPLE)
    odd = mentions.assign(doc_id=mentions["doc_id"].str[1:].astype(int)).astype({"mention": "category"})
    odd.index = [7] * len(odd)
    before = odd.copy()
    pd.testing.assert_frame_equal(canon.infer(odd).table, canon.infer(mentions).table)
    pd.testing.assert_frame_equal(odd, before)


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("names", [("title", "first", "last"), ("Anrede", "Vorname", "Nachname"), ("c", "b", "a")])
def test_columns_with_any_names_in_any_order(mentions_of, cells_of, names, order):
    seeds = table(names, ("Dr.", "Ilse", "Marrow")).iloc[:, list(order)]
    result = canon.infer(mentions_of(*PEOPLE), seeds)
    assert result.columns == list(seeds.columns)
    assert len(result.table) == 3
    assert cells_of(result, "Pike") == dict(zip(names, ("Prof.", "Anselm", "Pike"), strict=True))


@pytest.mark.parametrize("heading", ["name", "who"])
def test_one_column_for_the_whole_name(mentions_of, heading):
    result = canon.infer(mentions_of(*PEOPLE), table([heading], ["Ilse Marrow"]))
    assert sorted(result.table[heading]) == ["Anselm Pike", "Ilse Marrow", "Tobias Wren"]


@pytest.mark.parametrize("column", ["value", "column", "probability", "row", "index", "type"])
def test_a_column_may_be_named_like_one_of_canons_own(mentions_of, cells_of, column):
    result = canon.infer(mentions_of(*PEOPLE), table(["first", column], ("Ilse", "Marrow")))
    assert cells_of(result, "Wren") == {"first": "Tobias", column: "Wren"}


def test_a_seed_that_nobody_mentions_keeps_its_row(mentions_of, model):
    seeds = table(["first", "last"], ("Ilse", "Marrow"), ("Zora", "Quist"))
    result = canon.infer(mentions_of(*PEOPLE), seeds, settings=canon.Settings(model))
    assert result.table.iloc[-1][["first", "last", "mention_count"]].tolist() == ["Zora", "Quist", 0]


@pytest.mark.parametrize(
    "seeds",
    [
        canon.preset("organisations"),
        table(["name", "legal form"], ("Norvik Shipping", "Ltd.")),
        table(["Rechtsform", "Firma"], ("Ltd.", "Norvik Shipping")),
    ],
    ids=["preset", "seeds", "other columns"],
)
@pytest.mark.parametrize("kind", ["", "ORG"])
def test_organisations(mentions_of, clusters, cells_of, seeds, kind):
    result = canon.infer(mentions_of(*FIRMS).assign(type=kind), seeds)
    assert clusters(result) == [
        ["Brauer Optik", "Brauer Optik GmbH"],
        ["Halden Mills", "Halden Mills Inc.", "Halden Mills, Inc."],
        ["Norvik", "Norvik Shipping", "Norvik Shipping Ltd", "Norvik Shipping Ltd."],
        ["Norvik Foods Ltd."],
    ]
    name, form = seeds.columns[:: -1 if "Firma" in seeds else 1]
    assert cells_of(result, "Halden Mills") == {name: "Halden Mills", form: "Inc."}


def test_an_acronym_joins_its_organisation(mentions_of):
    mentions = mentions_of("Northern Rail Authority / NRA", "Northern Rail Authority / the NRA")
    assert canon.infer(mentions, canon.preset("organisations")).table["name"].tolist() == ["Northern Rail Authority"]


def test_cars_by_make_and_model(mentions_of, clusters, cells_of):
    mentions = mentions_of(
        "Velora Sprint / Sprint / Kestrel Nomad / Nomad",
        "Velora Tundrix / Tundrix / Velora Sprint",
        "Kestrel Nomad / Kestrel Aria / Aria / Velora Tundrix",
    )
    result = canon.infer(mentions, table(["model", "make"], ("Sprint", "Velora")))
    assert clusters(result) == [
        ["Aria", "Kestrel Aria"],
        ["Kestrel Nomad", "Nomad"],
        ["Sprint", "Velora Sprint"],
        ["Tundrix", "Velora Tundrix"],
    ]
    assert cells_of(result, "Nomad") == {"make": "Kestrel", "model": "Nomad"}


def test_ships_by_prefix_and_name(mentions_of, clusters, cells_of):
    mentions = mentions_of("HMS Valiant / Valiant / USS Corvane", "HMS Dauntless / Dauntless / USS Corvane / Corvane")
    result = canon.infer(mentions, table(["prefix", "ship"], ("HMS", "Valiant")))
    assert clusters(result) == [["Corvane", "USS Corvane"], ["Dauntless", "HMS Dauntless"], ["HMS Valiant", "Valiant"]]
    assert cells_of(result, "Dauntless") == {"prefix": "HMS", "ship": "Dauntless"}


def test_players_get_their_teams_from_the_preset(mentions_of, cells_of):
    mentions = mentions_of(
        "Mateo Quiroga / Dunmarrow Foxes / Quiroga / Foxes",
        "Gareth Pugh / Cedar Bluff Miners / Pugh / Miners",
        "Dunmarrow Foxes / Mateo Quiroga",
        "Gareth Pugh / Miners",
    )
    mentions["type"] = mentions["mention"].str.contains("Foxes|Miners").map({True: "ORG", False: "PER"})
    result = canon.infer(mentions, canon.preset("players"))
    assert cells_of(result, "Quiroga") == {"first": "Mateo", "last": "Quiroga", "city": "Dunmarrow", "team": "Foxes"}
    assert cells_of(result, "Pugh") == {"first": "Gareth", "last": "Pugh", "city": "Cedar Bluff", "team": "Miners"}


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_places_every_mention_with_both_models(mentions_of, model, preset):
    mentions = mentions_of(*PEOPLE, *FIRMS, "王小明 / 王先生")
    result = canon.infer(mentions, canon.preset(preset), settings=canon.Settings(model))
    others = {heading for headings in DEFAULT_COLUMNS.values() for heading in headings}
    assert result.columns[: len(PRESETS[preset])] == list(PRESETS[preset])
    assert others.issuperset(result.columns[len(PRESETS[preset]) :])
    assert result.table["mention_count"].sum() == len(mentions)


@pytest.mark.parametrize(
    ("seeds", "columns"),
    [
        (canon.preset("chinese"), ("surname", "given name", "title")),
        (None, ("last", "first", "title")),
        (table(["姓", "名", "称谓"], ("李", "华", "教授")), ("姓", "名", "称谓")),
        (table(["c", "a", "b"], ("教授", "李", "华")), ("a", "b", "c")),
    ],
    ids=["preset", "no seeds", "seeds", "other columns"],
)
def test_a_chinese_name_is_cut_into_surname_given_name_and_title(mentions_of, cells_of, seeds, columns):
    result = canon.infer(mentions_of("王小明 / 王先生 / 王小明教授"), seeds)
    assert result.mentions["entity"].nunique() == 1
    surname, given, title = (cells_of(result, "王小明").get(column) for column in columns)
    assert (surname, given) == ("王", "小明")
    assert title in ("教授", "先生")


def test_chinese_namesakes_and_long_surnames(mentions_of, clusters, cells_of):
    mentions = mentions_of("王小明 / 小明 / 王丽 / 欧阳修文 / 欧阳先生", "陈静 / 陈女士 / 王小明")
    result = canon.infer(mentions, canon.preset("chinese"))
    assert clusters(result) == sorted(
        map(sorted, [["王小明", "小明"], ["王丽"], ["欧阳修文", "欧阳先生"], ["陈静", "陈女士"]])
    )
    assert cells_of(result, "欧阳先生") == {"surname": "欧阳", "given name": "修文", "title": "先生"}


def test_a_seed_that_nobody_mentions_still_tells_the_columns_apart(mentions_of, cells_of):
    result = canon.infer(mentions_of("Tobias Wren"), table(["b", "a"], ("Smith", "John")))
    assert cells_of(result, "Tobias Wren") == {"b": "Wren", "a": "Tobias"}


def test_one_column_for_whole_chinese_names(mentions_of):
    result = canon.infer(mentions_of("王小明 / 王先生 / 李华"), table(["name"], ["李华"]))
    assert result.table["name"].tolist() == ["王小明", "李华"]
