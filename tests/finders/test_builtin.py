"""The finder that ships with Canon."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canon import find_mentions, load_finder, parallel
from canon.errors import InputError

FRENCH = "Le maire a rencontré les habitants du quartier mardi soir, et il leur a promis une nouvelle école."
ENGLISH = "The mayor, Edmund Tarrow, met the people of the district on Tuesday, and he promised them a new school. "


def names(texts, kind="PER", **options):
    found = find_mentions(texts, **options)
    return found.loc[found["type"] == kind, "mention"].tolist()


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Edmund Tarrow's dog bit Mr. Tarrow. Tarrow’s hand hurt.", ["Edmund Tarrow", "Mr. Tarrow", "Tarrow"]),
        ("Odile de Varenne met Van Luong. Later de Varenne left.", ["Odile de Varenne", "Van Luong", "de Varenne"]),
        ("Alden Dunmore, Jr. and Alden Dunmore III spoke.", ["Alden Dunmore, Jr.", "Alden Dunmore III"]),
        ('Margaret "Peggy" Voss met J.R. Kell and A. Kell.', ['Margaret "Peggy" Voss', "J.R. Kell", "A. Kell"]),
        ("Yesterday Ohio Gov. Lena Farrow met Vice President Ault.", ["Gov. Lena Farrow", "Vice President Ault"]),
        ("Niamh O’Varra and Rene\u0301e Ault agreed.", ["Niamh O’Varra", "Rene\u0301e Ault"]),
        ("They met Secretary of State Owen Farrow.", ["Secretary of State Owen Farrow"]),
        (
            "Secretary of State Zelphira Farrow said so. Mr. Farrow left.",
            ["Secretary of State Zelphira Farrow", "Mr. Farrow"],
        ),
        ("By Ada Kell/Owen Farrow, at example.org/by/Lena.", ["Ada Kell", "Owen Farrow"]),
        ("PETRA HALLORAN: Thank you.", ["PETRA HALLORAN"]),
        ("Will you go to New York in May? The General Assembly meets on King Street.", []),
        ("The farm belongs to Walter and Edith Brannock.", ["Walter", "Edith Brannock"]),
        ("😀记者张伟说，王先生和贝拉克·奥巴马在高峰时段到了。", ["张伟", "王先生", "贝拉克·奥巴马"]),
        ("李明说他和赵铁柱去了上海。", ["李明", "赵铁柱"]),
        ("默克爾週五會見了薩科齊。", ["默克爾", "薩科齊"]),
    ],
)
def test_people(text, people):
    assert names(text) == people


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("It was late in the long afternoon when the letter came for Edmund\nTarrow, who slept.", ["Edmund\nTarrow"]),
        ("The inquest heard from Cornelia Brack-\r\nenridge on Friday.", ["Cornelia Brack-\r\nenridge"]),
        ("> > I passed the figures on to Edmund\n> > Tarrow, who has not replied.", ["Edmund\n> > Tarrow"]),
        ("Edmund Tarrow\nLena Farrow\nKwame Boateng\n", ["Edmund Tarrow", "Lena Farrow", "Kwame Boateng"]),
        ("Edmund Tarrow\tLena Farrow", ["Edmund Tarrow", "Lena Farrow"]),
        ("JUDGE MARTIN OAKES STEPS DOWN AFTER LONG INQUIRY", ["JUDGE MARTIN OAKES"]),
        ("i spoke to jennifer alvarez about the lease yesterday", ["jennifer alvarez"]),
        ("Tbe chairrnan, Mr. Wi1liam Harcourt, said tbat he agreed.", ["Mr. Wi1liam Harcourt"]),
    ],
)
def test_text_as_it_comes(text, people):
    assert names(text) == people


def test_organisations_and_places():
    text = (
        "Quillon Holdings, Inc. hired from the University of Leeds. Varnex Corp.'s chief left for Peru, "
        "and Varnex fell. Abbot Finch and Co Ltd wrote to the Equality and Human Rights Commission. "
        "他在北京大学工作，住在天津。"
    )
    firms = ["Quillon Holdings, Inc.", "University of Leeds", "Varnex Corp.", "Varnex", "Abbot Finch and Co Ltd"]
    assert names(text, "ORG") == [*firms, "Equality and Human Rights Commission", "北京大学"]
    assert names(text, "LOC") == ["Peru", "天津"]


def test_context_tells_the_type_of_an_unknown_name():
    assert names("Rep. Quenneby said that she would vote against it.") == ["Rep. Quenneby"]
    assert names("Quenneby cut its dividend after profits fell.", "ORG") == ["Quenneby"]
    assert names("The town of Quenneby lies on the coast.", "LOC") == ["Quenneby"]
    assert names("Oh! Nelly, do come in, cried Miss Fairholme.") == ["Nelly", "Miss Fairholme"]
    assert names("刘宏远电子昨天发布了年报，净利润大幅增长。", "ORG") == ["刘宏远电子"]


def test_threads_give_the_same_names_and_stop_when_asked(monkeypatch):
    texts = [ENGLISH, "他在北京大学工作，住在天津，每天早上都坐火车去上班。", "Tarrow has left Varnex Corp."] * 3
    alone = find_mentions(texts)
    monkeypatch.setattr("canon.tagging.finders.finder.CHUNK_CHARACTERS", 50)
    monkeypatch.setattr(parallel, "BATCH_CHARACTERS", 50)
    assert find_mentions(texts).equals(alone)
    with pytest.raises(ZeroDivisionError):
        find_mentions(texts, progress=lambda done, total: 1 / 0)


def test_other_mentions_are_evidence():
    def chance(*texts):
        found = find_mentions(texts)
        return found.loc[(found["start"] == 18) & (found["type"] == "PER"), "name_probability"].sum()

    unclear = "They talked about Zorvath."
    assert chance(unclear) < chance(f"{unclear}\n\nThe singer Ilona Zorvath said so.")


def test_a_surname_is_a_person_where_its_full_name_is_one():
    found = find_mentions(["Judge Helen Corvex met the board of Ambrel Inc. on Friday. Later, Corvex sued Ambrel."])
    assert found.loc[found["mention"] == "Corvex", "type"].tolist() == ["PER"]


def test_columns_context_and_progress():
    calls = []
    documents = pd.DataFrame({"doc_id": ["007", "b"], "text": ["😀 We saw\nMr. Tarrow there.", None]})
    found = find_mentions(documents, progress=lambda *call: calls.append(call))
    assert found.to_dict("split", index=False) == {
        "columns": ["doc_id", "start", "end", "mention", "type", "left", "right", "name_probability"],
        "data": [["007", 9, 19, "Mr. Tarrow", "PER", "😀 We saw", "there.", pytest.approx(1, abs=0.5)]],
    }
    assert calls == [(1, 2), (2, 2)]
    assert list(find_mentions([]).columns) == list(found.columns)


def test_an_unknown_language_is_refused_with_the_way_forward():
    with pytest.raises(InputError, match=r"Document '1' is in a language .* \(fr\).*train-finder"):
        find_mentions(FRENCH)
    with pytest.raises(InputError, match=r"\(ja\)"):
        find_mentions("首相は火曜日に記者会見を開き、新しい経済対策について説明した。")
    assert names(f"{FRENCH} Edmund Tarrow said so.", language="en")[-1] == "Edmund Tarrow"


def test_a_stray_document_in_another_language_is_skipped_and_named():
    found = find_mentions([ENGLISH * 12, FRENCH])
    assert set(found["doc_id"]) == {"1"}
    assert "Document '2'" in found.attrs["notes"][0]


def test_foreign_names_are_not_a_foreign_language():
    listed = ["Jean-Pierre Dubois", "Marie de la Tour", "François Lefèvre", "Hélène Moreau", "Benoît Girard"]
    assert names("\n".join(listed)) == listed


def test_an_explanation_points_at_the_words_that_mattered():
    text = "The village of Zorvath was flooded."
    explanation = load_finder().explain(text, 15)
    assert (text[explanation.start : explanation.end], explanation.label) == ("Zorvath", "LOC")
    assert sum(explanation.probabilities.values()) == pytest.approx(1)
    assert "token: village" in {str(item) for item, pull in explanation.drivers(3) if pull > 0}
    assert load_finder().explain(text, 24) is None


WORDS = "Ada Kell Mr. de & of the Inc. Jr. J. 's “Bo” , . - > | 王 先生 · 说 。 😀 İ ǅ a@b.c"
WORDS += " \n \r \f \t \xad \u0301 \x00"
texts = st.lists(st.sampled_from([*WORDS.split(" "), *[" "] * 20]), max_size=30).map("".join)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(texts, min_size=2, max_size=3))
def test_spans_are_sound_and_batches_change_nothing(corpus):
    finder, languages = load_finder(), ["en"] * len(corpus)
    whole = finder.find(corpus, languages)
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as executor:
        patch.setattr(parallel, "BATCH_CHARACTERS", 1)
        assert finder.find(corpus, languages, executor) == whole
    for text, spans in zip(corpus, whole, strict=True):
        edges = [edge for span in spans for edge in (span.start, span.end)]
        assert edges == sorted(edges)
        assert all(0 <= span.start < span.end <= len(text) and 0 < span.probability <= 1 for span in spans)


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ("Ada", {"finder": "other"}, "no finder called"),
        ("Ada", {"model": "en_core_web_sm"}, "no finder in en_core_web_sm.*spaCy"),
        ("Ada", {"language": "French"}, "no language code"),
        ("Ada", {"language": "fr"}, "does not know"),
        ("Ada", {"finder": "spacy", "language": "fr"}, "takes no language"),
        (pd.DataFrame({"text": ["Ada"]}), {}, "doc_id"),
    ],
)
def test_bad_requests(documents, options, message):
    with pytest.raises(InputError, match=message):
        find_mentions(documents, **options)
