import random

import pandas as pd
import pytest

import canon

REPORT = (
    "Transport Minister [Edda Falk] opened the bridge on Monday. The minister said that it was late. "
    "[Ivo Brandt], an engineer, disagreed with [Falk]. A passenger complained."
)
ROLES = {"first": ["Noor"], "last": ["Salib"], "role": ["Mayor"]}


def described(result):
    return dict(zip(result.descriptions["text"], result.descriptions["entity"], strict=True))


@pytest.fixture(scope="module")
def report(run):
    return run(REPORT, seeds=ROLES)


@pytest.mark.parametrize(
    ("text", "phrase", "name"),
    [
        ("[Ivo Brandt] thanked the sculptor [Edda Falk] for it.", "the sculptor", "Edda Falk"),
        ("[Ivo Brandt] thanked [Edda Falk], a retired judge.", "a retired judge", "Edda Falk"),
        ("[Ivo Brandt] came with his sister, [Edda Falk].", "his sister", "Edda Falk"),
        ("[Mary Falk] met [John Brandt] in 1990. She is a poet and a translator.", "a translator", "Mary Falk"),
        ("{Norvik}, a Swedish paper group, sued [Ivo Brandt].", "a Swedish paper group", "Norvik"),
        ("{Norvik} cut its forecast on Monday. The company blamed the weather.", "The company", "Norvik"),
        ("{泰和机械}昨天公布了业绩。该公司的利润下降了一成。", "该公司", "泰和机械"),
        ("[孟晓东]昨天会见了总理[卢卡申]。", "总理", "卢卡申"),
        ("[孟曉東]昨天會見了總理[盧卡申]。", "總理", "盧卡申"),
    ],
)
def test_a_description_goes_to_the_row_that_it_describes(run, entity_of, text, phrase, name):
    result = run(text)
    assert described(result)[phrase] == entity_of(result, name)


@pytest.mark.parametrize("words", ["He will face", "Few who support"])
def test_a_verb_before_a_title_is_no_part_of_the_role(run, cell_of, words):
    assert cell_of(run(f"{words} Mayor [Edda Falk] in May.", seeds=ROLES), "Edda Falk", "role") == "Mayor"


def test_descriptions_fill_the_role_in_full_and_count_apart_from_names(report, entity_of, cell_of):
    assert described(report)["The minister"] == entity_of(report, "Falk")
    assert described(report)["A passenger"] == ""
    assert cell_of(report, "Falk", "role") == "Transport Minister"
    assert cell_of(report, "Ivo Brandt", "role") == "engineer"
    assert cell_of(report, "Falk", "mention_count") == 2


def test_a_title_inside_a_name_is_completed_from_the_text(run, cell_of):
    result = run("The Danish Justice [Minister Edda Falk] resigned.", seeds=ROLES)
    assert cell_of(result, "Minister Edda Falk", "role") == "Justice Minister"


def test_given_names_salutations_and_contractions_are_no_descriptions(run):
    assert run("“Go.” [Jock Reilly] waved to Miss [Falk]. “[Edda], don’t go.”").descriptions.empty


def test_a_seeds_role_stays(run, cell_of):
    assert cell_of(run("[Noor Salib], a dentist, spoke.", seeds=ROLES), "Noor Salib", "role") == "Mayor"


def test_a_description_among_the_mentions_starts_no_row(run, entity_of):
    result = run("Governor [Edda Falk] spoke. [The governor] left early, and so did [the Joker] and [a reporter].")
    assert sorted(result.table["mention_count"]) == [1, 1]
    assert entity_of(result, "The governor") == entity_of(result, "a reporter") == ""
    assert described(result)["The governor"] == entity_of(result, "Edda Falk")


def test_names_in_a_lower_case_list_are_not_taken_for_descriptions():
    result = canon.infer(pd.DataFrame({"mention": ["the reading company", "baker", "ann baker"]}))
    assert (result.mentions["entity"] != "").all()


def test_mentions_without_offsets_are_found_in_their_documents(marked, report):
    mentions, documents = marked(REPORT)
    result = canon.infer(mentions.drop(columns=["start", "end"]), pd.DataFrame(ROLES), documents=documents)
    assert result.descriptions.equals(report.descriptions)


def test_descriptions_follow_a_merge(report, entity_of):
    merged = canon.apply_decisions(report, [canon.merge_rows(report, report.mentions["entity"].unique())])
    assert described(merged)["The minister"] == described(merged)["an engineer"] == entity_of(merged, "Falk")


def test_a_correction_is_a_decision_that_outlives_saving_and_reruns(report, run, entity_of, cell_of, tmp_path):
    start = int(report.descriptions.set_index("text").at["an engineer", "start"])
    decision = canon.correct_description(report, "d0", start, start + 1, "")
    corrected = canon.apply_decisions(report, [decision])
    canon.save_result(corrected, tmp_path / "run")
    rerun = run(REPORT, seeds=ROLES, constraints=canon.constraints_of([decision]), previous=corrected)
    for result in corrected, canon.load_result(tmp_path / "run"), rerun:
        assert described(result)["an engineer"] == cell_of(result, "Ivo Brandt", "role") == ""
    assert pd.read_csv(tmp_path / "run" / "descriptions.csv").set_index("text")["entity"].isna()["an engineer"]
    assert canon.take_back(corrected, [decision]).descriptions.equals(report.descriptions)

    again = canon.correct_description(corrected, "d0", start, start + 1, entity_of(report, "Falk"))
    assert described(canon.apply_decisions(corrected, [again]))["an engineer"] == entity_of(report, "Falk")


def test_a_span_with_no_description_is_refused(report):
    with pytest.raises(canon.InputError, match="no description"):
        canon.correct_description(report, "d0", 30, 33, "")


def test_added_documents_are_read_and_the_earlier_ones_kept(report, marked, entity_of, cell_of):
    mentions, documents = marked("The pianist [Oona Reyes] thanked [Edda Falk].", first=1)
    grown = canon.extend(report, mentions, documents=documents)
    assert described(grown) == described(report) | {"The pianist": entity_of(grown, "Oona Reyes")}
    assert cell_of(grown, "Oona Reyes", "role") == "pianist"


def test_any_text_gives_spans_that_quote_it(run):
    pieces = ["[Edda Falk]", "{Norvik}", "the", "judge", "firm", "of", "'s", "'", ",", ".", "(", ")", "-", '"', "\n"]
    pieces += ["is", "a", "and", "he", "his", "𠮷", "\0", "总统", "的", "Dr.", "é"]
    draw = random.Random(4)
    texts = [
        "".join(draw.choice(pieces) + draw.choice(["", " ", " "]) for _ in range(size % 40)) for size in range(300)
    ]
    result = run(*texts)
    assert len(result.descriptions) > 50
    for found in result.descriptions.itertuples():
        text = texts[int(found.doc_id[1:])].translate(dict.fromkeys(b"[]{}"))
        assert " ".join(text[found.start : found.end].split()) == found.text != ""
    assert (result.affiliations["start"].between(0, result.affiliations["end"] - 1)).all()
