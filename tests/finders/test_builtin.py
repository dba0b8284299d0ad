import pickle

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canon import find_mentions
from canon.errors import InputError
from canon.tagging.finders.builtin import builtin_spans, collect_evidence, find_spans


def names(texts, kind="PER"):
    found = find_mentions(texts)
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
        ("Mr. Hill spoke. They met on the Hill. Hill agreed.", ["Mr. Hill", "Hill"]),
        ("It was late in the long afternoon when the letter came for Edmund\nTarrow, who slept.", ["Edmund\nTarrow"]),
        ("Edmund Tarrow\nLena Farrow\n", ["Edmund Tarrow", "Lena Farrow"]),
        ("😀记者张伟说，王先生和贝拉克·奥巴马在高峰时段到了。", ["记者张伟", "王先生", "贝拉克·奥巴马"]),
        ("李明说他和赵铁柱去了上海。", ["李明", "赵铁柱"]),
    ],
)
def test_people(text, people):
    assert names(text) == people


def test_organisations():
    text = (
        "Quillon Holdings, Inc. hired from the University of Leeds. Varnex Corp.'s chief left, and Varnex fell. "
        "The Denver Otters won, and the Otters have a title. The Otters played well. 他在北京大学工作。"
    )
    expected = ["Quillon Holdings, Inc.", "University of Leeds", "Varnex Corp.", "Varnex", "Denver Otters"]
    assert names(text, "ORG") == [*expected, "Otters", "Otters", "北京大学"]


def test_other_documents_are_evidence():
    unclear = "They talked about Zorvath."
    assert names([unclear]) == []
    assert names([unclear, "Dr. Zorvath arrived."]) == ["Zorvath", "Dr. Zorvath"]


def test_columns_context_and_progress():
    calls = []
    documents = pd.DataFrame({"doc_id": ["007", "b"], "text": ["😀 We saw\nMr. Tarrow there.", None]})
    found = find_mentions(documents, progress=lambda *call: calls.append(call))
    assert found.to_dict("split", index=False) == {
        "columns": ["doc_id", "start", "end", "mention", "type", "left", "right"],
        "data": [["007", 9, 19, "Mr. Tarrow", "PER", "😀 We saw", "there."]],
    }
    assert calls == [(1, 2), (2, 2)]
    assert list(find_mentions([]).columns) == list(found.columns)


WORDS = (
    "Ada Kell Mr. Dr de van & of the Inc. Jr. III J. St. Bank Otters 's “Bo” , . \n 王 先生 · 阿 说 😀 İ ǅ A& 76ers in"
)
texts = st.lists(st.sampled_from([*WORDS.split(" "), *[" "] * 25]), max_size=30).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(texts, min_size=2, max_size=3))
def test_spans_are_sound_and_batches_change_nothing(corpus):
    whole = list(builtin_spans(corpus))
    evidence = pickle.loads(pickle.dumps(collect_evidence(corpus[1:]))).add(collect_evidence(corpus[:1]))
    assert list(find_spans(corpus, evidence)) == whole
    for text, spans in zip(corpus, whole, strict=True):
        edges = [edge for span in sorted(spans, key=lambda span: span.start) for edge in (span.start, span.end)]
        assert edges == sorted(edges)
        assert all(0 <= span.start < span.end <= len(text) for span in spans)


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ("Ada", {"finder": "other"}, "no finder called"),
        ("Ada", {"model": "en_core_web_sm"}, "takes no model"),
        (pd.DataFrame({"text": ["Ada"]}), {}, "doc_id"),
    ],
)
def test_bad_requests(documents, options, message):
    with pytest.raises(InputError, match=message):
        find_mentions(documents, **options)
