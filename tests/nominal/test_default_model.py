"""The tagger and the data that ship with Canon."""

import importlib.util
import os
import pickle
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import canon
from canon.tagging.nominal.corpus import parse_inline, split_fold
from canon.tagging.nominal.lexicon import DATA, shipped_table
from canon.tagging.nominal.settings import CLASSES, LABELS
from canon.tagging.nominal.text import fold

PORT = "上海仍然是中国第一大的集装箱港口。"


def triples(spans):
    return [(span.start, span.end, span.label) for span in spans]


@pytest.mark.parametrize(
    "line",
    [
        "上海仍然是中国第一大的集装箱[港口/GPE]。",
        "广州的集装箱[港口/FAC]，去年前9个月的吞吐量排名第5位。",
        "这对发展中[国家/GPE]很不公平。",
        "该[公司/ORG][发言人/PER]说，[老师/PER]和[学生/PER]们都很满意。",
        "他在北京大学读书，住在五洲大酒店。",
        "他被送往康复[中心/FAC]。",
        "该[中心/ORG]宣布了结果。",
        "两[国/GPE][总统/PER]在[机场/FAC]会面。",
    ],
)
def test_sentences_outside_the_corpus(tagger, corpus, line):
    sentence = parse_inline(line)
    assert sentence.text not in {document.text for document in corpus}
    assert triples(tagger.tag(sentence.text)) == triples(sentence.spans)


@pytest.mark.parametrize(
    ("text", "head"),
    [("😀𠮷田说医院关门", (4, 6)), ("他说…这家ＩＴ公司上市", (7, 9)), ("\ud800\0\t 这家公司上市", (6, 8))],
)
def test_offsets_count_code_points_of_the_original(tagger, text, head):
    assert [(span.start, span.end) for span in tagger.tag(text)] == [head]


def test_traditional_characters_get_the_same_labels(tagger):
    assert tagger.tag("這家醫院很大") == tagger.tag("这家医院很大")
    assert [(span.start, span.end) for span in tagger.tag("這家醫院很大")] == [(2, 4)]


def test_a_head_may_cross_a_wrapped_line(tagger):
    text = "据报道，在昨天下午举行的新闻发布会上，一位发\r\n言人证实了这个消息。"
    assert [text[span.start : span.end] for span in tagger.tag(text)] == ["发\r\n言人"]


@pytest.mark.parametrize(
    ("text", "extent"),
    [
        (PORT, "中国第一大的集装箱港口"),
        ("他见到了三位年轻的记者。", "三位年轻的记者"),
        ("他说孩子们很高兴。", "孩子们"),
    ],
)
def test_extents(tagger, text, extent):
    assert text[slice(*tagger.tag(text)[-1].extent)] == extent


def test_a_text_is_tagged_alike_alone_in_a_batch_and_in_a_long_document(tagger, corpus):
    texts = [document.text for document in corpus[::8]]
    together = tagger.tag_texts(texts)
    assert together[::20] == [tagger.tag(text) for text in texts[::20]]
    long = "\n\n".join(texts)
    heads = [(text[s.start : s.end], s.probability) for text, spans in zip(texts, together, strict=True) for s in spans]
    assert [(long[s.start : s.end], s.probability) for s in tagger.tag(long)] == heads


def test_a_tagger_can_be_sent_to_another_process(tagger):
    assert pickle.loads(pickle.dumps(tagger)).tag(PORT) == tagger.tag(PORT)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text(st.sampled_from("国家人们醫院的是公司。，\n\r “”😀Ａ1") | st.characters(), max_size=40))
def test_any_text_gives_ordered_spans_within_it(tagger, text):
    assert len(fold(text)) == len(text)
    position = 0
    for span in tagger.tag(text):
        assert position <= span.start < span.end <= len(text)
        assert 0 <= span.extent[0] <= span.start and span.end <= span.extent[1] <= len(text)
        assert tagger.explain(text, span.start).label == span.label
        position = span.end


def test_text_without_any_punctuation(tagger):
    assert len(tagger.tag("一位记者来了" * 3000)) > 2900


def test_an_explanation_gives_six_probabilities_and_names_the_equation(tagger):
    explanation = tagger.explain("你好。" + PORT, 18)
    assert (explanation.start, explanation.end, explanation.label) == (17, 19, "GPE")
    assert tuple(explanation.probabilities) == CLASSES
    assert sum(explanation.probabilities.values()) == pytest.approx(1, abs=1e-5)
    assert explanation.probabilities["GPE"] == pytest.approx(tagger.tag(PORT)[0].probability, abs=1e-4)
    assert any("equated with: name of a country" in str(item) and pull > 0 for item, pull in explanation.drivers())
    assert tagger.explain(PORT, 12).label == "NONE"
    assert tagger.explain(PORT, 16) is None


def test_explanations_show_no_codes(tagger, corpus):
    texts = [document.text for document in corpus[::700] if not re.search("[0-9A-Za-z]", document.text)]
    for text, spans in zip(texts, tagger.tag_texts(texts), strict=True):
        for item in (item for span in spans[:1] for item in tagger.explain(text, span.start).evidence):
            assert not re.search(r"[a-z]\.[a-z]|: [a-z]{1,2}(;|$)|PER|ORG|GPE|LOC|FAC|\d\d\d", str(item))


def test_the_corpus_is_large_varied_and_well_formed(corpus):
    texts = [document.text for document in corpus]
    assert len(set(texts)) == len(texts) >= 4000
    assert sum(map(len, texts)) >= 130_000
    counts = Counter(span.label for document in corpus for span in document.spans)
    assert min(counts[label] for label in LABELS) >= 600
    assert sum(not document.spans for document in corpus) >= 1000
    assert not [text for text in texts if set(text) & set("[]/")]


def test_the_dictionary_is_large_and_carries_its_licence():
    dictionary = shipped_table("dictionary.tsv")
    assert sum(not category.startswith(("other", "name")) for category in dictionary.values()) >= 15_000
    assert [dictionary[word] for word in ("记者", "沙滩", "上海")] == ["person", "place", "name.polity"]
    assert "CC BY-SA 4.0" in (DATA / "NOTICE.md").read_text(encoding="utf-8")


def test_the_model_is_as_new_as_the_corpus(tagger, corpus):
    labels = Path(__file__).parents[2] / "scripts" / "nominal" / "training.tsv"
    others = [line.split("\t") for line in labels.read_text(encoding="utf-8").splitlines()]
    counts = Counter(span.label for document in corpus for span in document.spans)
    counts.update(head.split()[-1] for line in others for head in line[4:])
    characters = sum(len(document.text) for document in corpus) + sum(int(line[3]) - int(line[2]) for line in others)
    assert tagger.about == {"texts": len(corpus) + len(others), "characters": characters, "heads": counts}
    assert canon.score_tagger(tagger, corpus[::5]).exact["All"].f1 > 0.97


def test_a_quarter_of_the_corpus_teaches_more_than_the_papers_system_learns(corpus):
    rest, training = split_fold(corpus, 0, 4)
    ours, papers = (
        canon.score_tagger(canon.train_tagger(training, settings), rest[::3]).overlap["All"].f1
        for settings in (canon.TaggerSettings(), canon.TaggerSettings.paper())
    )
    assert ours > 0.83
    assert ours > papers + 0.05


@pytest.mark.skipif(not importlib.util.find_spec("zh_core_web_sm") and not os.environ.get("CI"), reason="needs spaCy")
def test_spacy_supplies_phrases(tagger, small_corpus):
    parsing = replace(tagger, settings=replace(tagger.settings, parser="spacy"))
    text = "你好。 警方逮捕了昨天在银行抢劫的男子。"
    extents = {text[span.start : span.end]: text[slice(*span.extent)] for span in parsing.tag(text)}
    assert extents["男子"].endswith("银行抢劫的男子") and "逮捕" not in extents["男子"]
    trained = canon.train_tagger(small_corpus[:80], canon.TaggerSettings.paper(parser="spacy"))
    assert canon.score_tagger(trained, small_corpus[:80]).overlap["All"].f1 > 0.6
