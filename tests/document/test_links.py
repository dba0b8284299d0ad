"""What the fitted links do with kinds of names that are easily confused, and how they show their reasons."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

import canon
from canon.models.document.network import FACTORS, Weights, default_weights

WORDS = [f"{start}{end}" for start in ("ar", "el", "is", "on", "um") for end in ("ba", "do", "fi", "ku")]


def rows_of(result):
    return sorted(sorted(set(names)) for _, names in result.mentions.groupby("entity")["mention"])


def in_documents(*documents, **columns):
    lines = [(f"d{number}", name) for number, names in enumerate(documents) for name in names]
    return pd.DataFrame(lines, columns=["doc_id", "mention"]).assign(**columns)


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("PER", [["Interviewee 3"], ["Interviewee 4"], ["Interviewee 34"]]),
        ("PER", [["Henry Ashcroft 2nd", "Henry Ashcroft II"], ["Henry Ashcroft 3rd"]]),
        ("PER", [["Daniel Weber"], ["Daniela Weber"], ["Pavel Sokolov"], ["Pavla Sokolova"]]),
        ("PER", [["Lee Min-ho", "Min-ho Lee"], ["Lee Min-ji"]]),
        ("PER", [["Bansal R", "Rohit Bansal"], ["Mehra S"], ["Nikhil Mehra"]]),
        ("PER", [["Yousef Alhamdani", "Youssef El Hamdani", "Yusuf al-Hamdani"]]),
        ("PER", [["Dmitrii Zhuravlyov", "Dmitry Zhuravlev", "Дмитрий Журавлев"]]),
        ("ORG", [["Carpenters Local #22", "Carpenters Local 22"], ["Carpenters Local 222"]]),
        ("ORG", [["Bank of Niger"], ["Bank of Nigeria"], ["Orlen (HK) Ltd"], ["Orlen (UK) Ltd"]]),
        ("ORG", [["Ravenwood Corp.", "Ravenwood Corporation"], ["Ravenwood Mortgage Trust"]]),
        ("ORG", [["南京大学", "南大"], ["南京师范大学"]]),
        ("LOC", [["Guinea"], ["Equatorial Guinea"], ["Worcester"], ["Worcestershire"]]),
        ("LOC", [["Chichester"], ["Manchester"], ["Leeds"], ["Lewes"], ["Wilmington"], ["Bloomington"]]),
        ("PER", [["Ruth Dale"], ["Ruth Daly"], ["Simon Webb"], ["Simon Wood"]]),
        ("PER", [["Elena Duarte Pacheco"], ["Elena Pacheco Duarte"]]),
        ("LOC", [["U.K.", "United Kingdom"], ["Portland, Maine"], ["Portland, Oregon"]]),
    ],
)
def test_a_list_of_look_alikes_gets_the_right_rows(kind, rows):
    mentions = pd.DataFrame({"mention": [name for row in rows for name in row], "type": kind})
    assert rows_of(canon.infer(mentions)) == sorted(map(sorted, rows))


def test_a_full_name_that_recurs_in_a_few_documents_is_one_person():
    result = canon.infer(in_documents(["Ilse Marrow", "Owen Pell"], ["Ilse Marrow", "Ada Kell"], ["Owen Pell"]))
    assert len(result.table) == 3


def test_a_surname_follows_its_document_though_a_namesake_is_better_known():
    documents = [["Dovi Karsten", "Karsten"]] * 30 + [["Belun Karsten", "Karsten"]] * 3
    entity = canon.infer(in_documents(*documents)).mentions["entity"]
    assert entity[:60].nunique() == entity[60:].nunique() == 1
    assert entity.nunique() == 2


def test_two_much_used_bodies_are_not_joined_by_a_rare_name_that_holds_both():
    result = canon.infer(in_documents(*[["Varnex", "Quillon"]] * 40, ["Varnex Quillon"], type="ORG"))
    assert result.mentions["entity"][0] != result.mentions["entity"][1]


@pytest.mark.parametrize(("words", "rows"), [(", also known as ", 1), (" and her friend ", 2)])
def test_the_text_says_whether_two_names_are_one(words, rows):
    text = f"Carol Minter{words}Ruth Ansel, lives here."
    mentions = in_documents(["Carol Minter", "Ruth Ansel"], start=[0, text.index("Ruth")], type="PER")
    assert len(canon.infer(mentions, documents=pd.DataFrame({"doc_id": ["d0"], "text": [text]})).table) == rows


def test_an_unmarked_full_name_in_the_text_ties_two_lone_names():
    mentions = in_documents(["Harriet", "Miss Oakes"], type="PER")
    found = [
        len(canon.infer(mentions, documents=pd.DataFrame({"doc_id": ["d0"], "text": [text]})).table)
        for text in ("Harriet came in. Miss Oakes sat. It was Harriet Oakes who sang.", "Harriet came. Miss Oakes sat.")
    ]
    assert found == [1, 2]


def articles_about(name, subjects):
    """Three articles on each subject, which has words of its own. Only the one name is marked."""
    rng, texts = np.random.default_rng(0), []
    for subject in np.repeat(range(subjects), 3):
        words = [f"{'abcdefghijklmnopqrstuvwxyz'[subject]}{word}" for word in rng.choice(WORDS, 40)]
        texts.append(f"{name} {' '.join(words)}")
    mentions = in_documents(*[[name]] * len(texts), type="PER", start=0)
    return canon.infer(mentions, documents=pd.DataFrame({"doc_id": mentions["doc_id"], "text": texts}))


def test_a_search_for_a_very_common_name_gives_a_row_for_each_subject():
    entity = articles_about("Robert Jones", subjects=20).mentions["entity"]
    assert entity.nunique() >= 15
    assert (entity.groupby(entity.index // 3).nunique() == 1).mean() >= 0.9


def test_a_search_for_a_rare_name_gives_one_row():
    assert len(articles_about("Ottoline Fenwright", subjects=20).table) == 1


def test_one_given_name_in_two_books_is_two_people():
    surnames = iter(
        f"{start.title()}{end}wick" for start in ("bran", "hol", "tar", "mel", "dun", "cor") for end in "aeiou"
    )
    casts = [[f"{title} {name}" for name in islice(surnames, 6) for title in ("Mr.", "Mrs.", "Miss")] for _ in range(5)]
    books = [[[*cast, *["Clara"] * (number < 2)]] * 12 for number, cast in enumerate(casts)]
    books[0][0] = [*books[0][0], "Clara Whitlow"]
    mentions = canon.infer(in_documents(*(chapter for book in books for chapter in book), type="PER")).mentions
    claras = mentions[mentions["mention"] == "Clara"]["entity"]
    assert (claras[:12].nunique(), claras[12:].nunique(), claras.nunique()) == (1, 1, 2)


def test_a_full_name_is_one_person_under_any_office_or_nickname():
    forms = "Senator Robert K. Ainsley", "Sen. Bob Ainsley", "Majority Leader Robert Ainsley"
    assert len(canon.infer(in_documents(*([form] for form in forms))).table) == 1


def test_namesakes_splits_one_name_across_documents():
    mentions = in_documents(*[["Ivo Brandt", other] for other in ("Ada Kell", "Lena Voss", "Owen Farrow")])
    settings = canon.Settings(canon.DocumentSettings(namesakes=1e6))
    assert (len(canon.infer(mentions).table), len(canon.infer(mentions, settings=settings).table)) == (4, 6)


def test_the_evidence_adds_up_to_the_odds_of_a_link_that_has_no_rival():
    result = canon.infer(in_documents(["Ada Kell", "A. Kelle"]), settings=canon.Settings(sweeps=160, chains=8))
    options = result.alternatives(1).set_index("entity")
    joined = options.loc[result.mentions["entity"][0]]
    odds = np.exp(joined[[*FACTORS, "calibration"]].sum())
    assert joined["probability"] == pytest.approx(odds / (1 + odds), abs=0.05)


def test_a_row_of_doubtful_names_is_doubtful():
    mentions = in_documents(["Ada Kell", "Kell", "Owen Pell"], name_probability=[0.99, 0.55, 0.55])
    probability = canon.infer(mentions).mentions["probability"]
    assert probability[1] > 0.85
    assert probability[2] <= 0.55


def test_decisions_move_the_weights_towards_the_answers():
    firms = ["Varnex", "Quillon", "Tessaly", "Marrow", "Ardent", "Kelmor", "Brandel", "Norvik", "Pellam"]
    mentions = pd.DataFrame({"mention": [f"{firm}{end}" for firm in firms for end in (" Ltd", " Shipping Ltd")]})

    def last_pair_joins(answer):
        result = canon.infer(mentions, constraints=[answer(2 * i, 2 * i + 1) for i in range(len(firms) - 1)])
        return Weights.from_arrays(result.model_arrays), result.mentions["entity"].iloc[-2:].nunique() == 1

    (merged, joins), (parted, still_joins) = map(last_pair_joins, (lambda a, b: canon.Same((a, b)), canon.Different))
    assert (joins, still_joins) == (True, False)
    assert not np.array_equal(merged.links.linear, parted.links.linear)
    assert np.array_equal(merged.links.hidden, default_weights().links.hidden)


def test_one_odd_remark_does_not_join_two_much_used_names():
    text = "Kell, sometimes called Voss, spoke."
    mentions = in_documents(*[["Kell", "Voss"]] * 80, type="PER").assign(start=[0, text.index("Voss")] * 80)
    texts = [text, *["Kell spoke, and after, Voss."] * 79]
    documents = pd.DataFrame({"doc_id": mentions["doc_id"].unique(), "text": texts})
    assert len(canon.infer(mentions, documents=documents).table) == 2


def test_two_clubs_of_one_city_stay_apart_however_often_they_meet():
    names = ["Port Ansel Rovers", "Port Ansel Clippers", "Rovers", "Clippers"]
    assert len(canon.infer(in_documents(*[names] * 30, type="ORG")).table) == 2
