"""Telling people, organisations and places apart where the input gives no types."""

import re

import numpy as np
import pandas as pd
import pytest

from canon.corpus.encoding import encode
from canon.names.kinds import judging
from canon.names.parsed import Kind
from canon.names.parsing import Parser

PEOPLE = "Ada Kell / Owen Farrow / Mr. Tarrow / Petra Halloran / Ivo Lindqvist / Lucía Ortega / Dr. Voss / Mei Chen"


def kinds_in_list(text):
    names = text.split(" / ")
    untyped = np.full(len(names), -1)
    return [Kind(kind).name for kind in Parser.fit(names, untyped).parse(names, untyped).kind]


def corpus_of(*documents):
    """Each name stands in square brackets."""
    lines = [
        (str(number), found[1], *(re.sub(r"[][]", "", side) for side in (text[: found.start()], text[found.end() :])))
        for number, text in enumerate(documents)
        for found in re.finditer(r"\[(.*?)\]", text)
    ]
    return encode(pd.DataFrame(lines, columns=["doc_id", "mention", "left", "right"]))


def kinds_in_text(*documents):
    corpus = corpus_of(*documents)
    return {name: Kind(kind).name for name, kind in zip(corpus.spellings, corpus.names.kind, strict=True)}


def test_well_known_firms_and_towns_need_no_head_word():
    found = kinds_in_text(
        "[Ada Kell] left [Microsoft] for [Siemens], and moved from [Ipswich] to [Stuttgart]. [Owen Farrow] stayed."
    )
    assert list(found.values()) == ["PER", "ORG", "ORG", "LOC", "LOC", "PER"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("She was born in [Quarrendon], lives in [Quarrendon] and works near [Quarrendon].", "LOC"),
        ("[Quarrendon] said no. Later [Quarrendon] told us that [Quarrendon] was tired.", "PER"),
    ],
)
def test_the_words_beside_an_unknown_name_decide(text, kind):
    assert kinds_in_text(text, "[Ada Kell] met [Owen Farrow] in [Lisbon].")["Quarrendon"] == kind


def test_a_town_is_a_surname_in_a_story_about_such_a_person():
    other = "[Owen Farrow] flew to [Lisbon]."
    assert kinds_in_text("[Ada Sunderland] won. [Sunderland] said that she was glad.", other)["Sunderland"] == "PER"
    assert kinds_in_text("[Ada Kell] won in [Sunderland].", other)["Sunderland"] == "LOC"


def test_a_list_of_people_keeps_those_named_like_towns_and_shows_a_stray_firm():
    found = kinds_in_list(f"{PEOPLE} / Lancaster / Florence / Preston, Zwolin / Brixtow Qavendar / Varnex Ltd")
    assert found == ["PER"] * 12 + ["ORG"]


def test_a_list_of_firms_keeps_those_named_like_people():
    firms = " / ".join(f"{name} {form}" for name in ("Varnex", "Halden", "Quill") for form in ("Ltd", "Bank", "Inc."))
    assert set(kinds_in_list(f"{firms} / Morrison / Hartford")) == {"ORG"}


def test_chinese_names():
    assert kinds_in_list("王小明 / 欧阳修文 / 成都 / 岭东省 / 华通科技集团") == ["PER", "PER", "LOC", "LOC", "ORG"]


def test_a_saved_parser_remembers_what_the_text_showed():
    corpus = corpus_of("[Ada Sunderland] won in [Lisbon]. [Sunderland] said so, and [Sunderland] was right.")
    saved = Parser.from_arrays(corpus.parse(corpus.kinds, {})[0].to_arrays())
    assert saved.parse(["SUNDERLAND", "Ipswich"], np.full(2, -1)).kind.tolist() == [Kind.PER, Kind.LOC]


def test_the_weights_are_not_loaded_if_every_name_has_a_type(monkeypatch):
    monkeypatch.delattr(judging, "default_weights")
    names, kinds = ["Ipswich", "Ada Kell"], np.array([Kind.ORG, Kind.PER])
    parser = Parser.fit(names, kinds)
    assert parser.parse(names[::-1], kinds[::-1]).kind.tolist() == [Kind.PER, Kind.ORG]
