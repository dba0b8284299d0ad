"""Retraining the finder, and teaching it new types and languages."""

import re

import pytest

import canon
from canon.errors import InputError
from canon.io import AnnotatedText, Span
from canon.tagging.finders.boundaries import without_titles

NEWS = "Gov. Lena Farrow met the board of Varnex Corp. in Lisbon."
NEWS_NAMES = [["Gov. Lena Farrow", "PER"], ["Varnex Corp.", "ORG"], ["Lisbon", "LOC"]]


def labelled(line):
    text, spans = "", []
    for plain, name, label in re.findall(r"([^\[]*)(?:\[(.+?)/(\w+)\])?", line):
        text += plain + name
        spans += [Span(len(text) - len(name), len(text), label)] * bool(name)
    return AnnotatedText(text, spans)


def found(text, finder):
    return canon.find_mentions(text, model=finder)[["mention", "type"]].to_numpy().tolist()


def test_a_correction_is_learned_and_the_rest_is_kept(tmp_path):
    text = "Yesterday Harriet Vane said that she had sold it."
    assert found(text, None) == [["Harriet Vane", "PER"]]
    lines = [
        "[Harriet Vane/ORG] said that sales rose in [Leeds/LOC].",
        "[Dr. Owen Pike/PER] has left [Harriet Vane/ORG].",
        "On Monday [Harriet Vane/ORG] said it would close two shops.",
        "[Ada Kell/PER] said that [Harriet Vane/ORG] had sold the lease.",
    ]
    canon.save_finder(canon.train_finder([*map(labelled, lines)]), tmp_path / "finder")
    assert found("Yesterday Harriet Vane said that it had sold them.", tmp_path / "finder") == [["Harriet Vane", "ORG"]]
    assert found(NEWS, tmp_path / "finder") == NEWS_NAMES


def test_a_new_type_is_added_and_scored_on_held_out_text():
    drugs = [
        "aspirin",
        "ibuprofen",
        "warfarin",
        "insulin",
        "codeine",
        "morphine",
        "penicillin",
        "heparin",
        "metformin",
        "diazepam",
        "lithium",
    ]
    frames = ["Ada Kell was given [{}/drug] in Leeds.", "He takes [{}/drug] daily.", "The [{}/drug] was stopped."]
    frames += ["Dr. Pike prescribed [{}/drug] for the pain.", "She had no [{}/drug] left.", "[{}/drug] did not help."]
    steps = []
    finder = canon.train_finder(
        [labelled(frame.format(drug)) for drug in drugs for frame in frames], progress=lambda *step: steps.append(step)
    )
    scores = finder.about["scores"]["DRUG"]
    assert scores["before"] == 0 and scores["after"] > 0.8
    assert [share for _, share in steps] == sorted(share for _, share in steps)
    expected = [["Owen Farrow", "PER"], ["amoxicillin", "DRUG"], ["Lisbon", "LOC"]]
    assert found("Owen Farrow was given amoxicillin in Lisbon.", finder) == expected
    assert found("李明去了上海。", finder) == [["李明", "PER"], ["上海", "LOC"]]


def test_a_new_language_gets_a_network_of_its_own():
    frames = [
        "Le maire a rencontré [{}/PER] à [{}/LOC] pour parler de la nouvelle école du quartier.",
        "La semaine dernière, [{}/PER] est arrivé à [{}/LOC] avec les membres de sa famille.",
    ]
    pairs = [("Luc Morel", "Lyon"), ("Anne Roux", "Nantes"), ("Paul Garnier", "Lille"), ("Inès Fabre", "Brest")]
    finder = canon.train_finder([labelled(frame.format(*pair)) for frame in frames for pair in pairs])
    text = "Le ministre a reçu Claire Besson à Toulouse pour parler des travaux de la gare."
    assert found(text, finder) == [["Claire Besson", "PER"], ["Toulouse", "LOC"]]
    assert canon.find_mentions(NEWS, model=finder).equals(canon.find_mentions(NEWS))


@pytest.mark.parametrize(
    ("line", "bare"),
    [
        ("to [Lt. Gov. Ada Kell's/PER] aide", "Ada Kell"),
        ("[王先生/PER]说", "王"),
        ("[the General Bank/ORG]", "General Bank"),
    ],
)
def test_titles_are_left_to_the_rule_that_adds_them(line, bare):
    document = labelled(line)
    span = without_titles(document.text, document.spans[0])
    assert document.text[span.start : span.end] == bare


@pytest.mark.parametrize(
    ("spans", "message"),
    [([], "no labelled names"), ([Span(2, 40, "PER")], "text 1.*offsets"), ([Span(0, 3, " ")], "no label")],
)
def test_bad_labels_are_refused(spans, message):
    with pytest.raises(InputError, match=message):
        canon.train_finder([AnnotatedText("Ada left.", spans)])


def test_a_tagger_and_a_finder_are_not_taken_for_each_other():
    from canon.tagging.finders.store import DEFAULT_MODEL as FINDER
    from canon.tagging.nominal.store import DEFAULT_MODEL as TAGGER

    with pytest.raises(InputError, match="holds a tagger, not a finder"):
        canon.load_finder(TAGGER)
    with pytest.raises(InputError, match="holds a finder, not a tagger"):
        canon.load_tagger(FINDER)
