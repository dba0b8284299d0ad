import pandas as pd
import pytest

import canon

NEWS = (
    "{Norvik} chairman [Ivo Brandt] told {Parliament} on Monday that prices would rise.",
    "[Edda Falk], the governor, told the {Harbour Times} that she would not resign.",
    "[Oona Reyes] is a member of the {Liberty Party}. She is also a columnist for the {Harbour Times}.",
    "[Noor Salib], a spokesman for {Tessel Bank}, and [Gus Orrin] of the {Farmers Party} met.",
)


def likely(result):
    names = result.table.set_index("entity")["display_name"]
    found = result.affiliations[result.affiliations["probability"] >= 0.5]
    return set(zip(found["entity"].map(names), found["other"].map(names), strict=True))


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        (NEWS[0], {("Ivo Brandt", "Norvik")}),
        (NEWS[1], set()),
        ("[Ivo Brandt] is a chemist. He studied at {Aldmoor University}.", {("Ivo Brandt", "Aldmoor University")}),
        ("{Norvik} was founded by [Ivo Brandt] in 1950.", {("Ivo Brandt", "Norvik")}),
        ("{泰和机械}总裁[孟晓东]接受了{东方日报}的采访。", {("孟晓东", "泰和机械")}),
    ],
)
def test_people_are_tied_to_organisations_by_what_the_sentence_says(run, text, pairs):
    assert likely(run(text)) == pairs


def test_the_run_folder_gives_the_words_that_say_so(run, marked, tmp_path):
    canon.save_result(run(NEWS[0]), tmp_path / "run")
    best = pd.read_csv(tmp_path / "run" / "affiliations.csv").sort_values("probability").iloc[-1]
    assert marked(NEWS[0])[1]["text"][0][best["start"] : best["end"]] == "Norvik chairman Ivo Brandt"


def test_an_organisation_column_takes_what_is_stated_and_otherwise_stays_blank(run, cell_of):
    result = run(*NEWS, seeds={"first": ["Noor"], "last": ["Salib"], "organisation": ["Tessel Bank"]})
    assert cell_of(result, "Ivo Brandt", "organisation") == "Norvik"
    assert cell_of(result, "Edda Falk", "organisation") == ""


def test_a_much_named_person_needs_more_than_one_loose_statement(run, cell_of):
    loose = "[Ivo Brandt] spoke at {Norvik} on Monday, and later joined {Norvik}."
    seeds = {"first": ["Noor"], "last": ["Salib"], "organisation": ["Tessel Bank"]}
    others = [f"[Ivo Brandt] slept for {hours} hours." for hours in range(150)]
    assert cell_of(run(loose, NEWS[3], seeds=seeds), "Ivo Brandt", "organisation") == "Norvik"
    assert cell_of(run(loose, NEWS[3], *others, seeds=seeds), "Ivo Brandt", "organisation") == ""
    assert cell_of(run(*[NEWS[0]] * 8, NEWS[3], *others, seeds=seeds), "Ivo Brandt", "organisation") == "Norvik"


@pytest.mark.parametrize("heading", ["Party", "Side"])
def test_a_column_of_parties_takes_only_parties(run, cell_of, heading):
    result = run(*NEWS, seeds={"first": ["Gus"], "last": ["Orrin"], heading: ["Farmers Party"]})
    assert cell_of(result, "Oona Reyes", heading) == "Liberty Party"
    assert [cell_of(result, name, heading) for name in ("Edda Falk", "Ivo Brandt", "Harbour Times")] == [""] * 3


def test_two_linked_columns_each_take_their_own_organisation(run, cell_of):
    seeds = {"first": ["Gus", "Noor"], "last": ["Orrin", "Salib"], "party": ["Farmers Party", ""]}
    result = run(*NEWS, seeds=seeds | {"company": ["", "Tessel Bank"]})
    assert (cell_of(result, "Ivo Brandt", "party"), cell_of(result, "Ivo Brandt", "company")) == ("", "Norvik")
    assert cell_of(result, "Oona Reyes", "party") == "Liberty Party"


@pytest.mark.parametrize(("loyal", "expected"), [(True, "Quarrix"), (False, "")])
def test_nearness_counts_only_where_the_corpus_bears_it_out(loyal, expected, cell_of):
    firms = ["Quarrix", "Belloway", "Tundrel", "Ombrisk", "Vesparo", "Haldune"]
    given, family = ["Ada", "Ben", "Cleo", "Dirk", "Eve", "Finn"], ["Kell", "Orr", "Voss", "Pike", "Nash", "Lund"]
    people = [f"{one} {other}" for one in given for other in family]
    rows = [
        (f"{number}-{visit}", *name)
        for number, person in enumerate(people)
        for visit in range(3)
        for name in ((person, "PER"), (firms[(number + visit * (not loyal)) % 6], "ORG"))
    ]
    rows += [("once", "Zora Quist", "PER"), ("once", "Quarrix", "ORG")]
    seeds = pd.DataFrame({"first": ["Ada"], "last": ["Orr"], "employer": ["Belloway"]})
    result = canon.infer(pd.DataFrame(rows, columns=["doc_id", "mention", "type"]), seeds)
    assert cell_of(result, "Zora Quist", "employer") == expected


def test_an_affiliation_goes_with_its_mention(run):
    result = run(NEWS[0])
    assert likely(canon.apply_decisions(result, [canon.mark_junk(result, [0])])) == set()
