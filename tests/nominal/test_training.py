"""The classifier, its settings, scores, stored models and experiments."""

import json
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import canon
from canon import AnnotatedText, InputError, Span, TaggerSettings
from canon.tagging.engine.hashing import KeyTable, SpanKeys, keys_of
from canon.tagging.nominal import maxent
from canon.tagging.nominal.corpus import parse_inline
from canon.tagging.nominal.progress import side_by_side
from canon.tagging.nominal.scoring import score_spans
from canon.tagging.nominal.settings import GROUPS

FIXTURE = Path(__file__).parent.parent / "fixtures" / "tagger-v1"


@pytest.mark.parametrize("variance", [0.1, 1.0])
def test_fitted_weights_balance_the_data_against_the_prior(variance):
    random = np.random.default_rng(0)
    features, labels = (random.random((200, 12)) < 0.3).astype(float), random.integers(3, size=200)
    weights = maxent.fit(sparse.csr_array(features), labels, 3, variance=variance, tolerance=1e-12)
    expected = np.exp(features @ weights)
    expected /= expected.sum(axis=1, keepdims=True)
    assert features.T @ (np.eye(3)[labels] - expected) == pytest.approx(weights / variance, abs=0.03)


def test_keys_depend_on_the_string_alone_and_are_found_again():
    words = [f"词{number}" for number in range(5000)]
    keys = keys_of(words)
    assert SpanKeys("😀 词17。")(np.array([2]), np.array([5])) == keys[17]
    found = KeyTable(keys[:3000]).find(keys)
    assert found.tolist() == [*range(3000), *[-1] * 2000]


def test_the_papers_features(small_corpus):
    sentence = parse_inline("他们参观了一座大型[仓库/FAC]以后离开。")
    tagger = canon.train_tagger([sentence, *small_corpus], TaggerSettings.paper(), dictionary={"倉庫": "building"})
    assert [str(item) for item in tagger.explain(sentence.text, 9).evidence] == [
        "word: 仓库",
        "part of speech: noun",
        "word before: 大型",
        "word after: 以后",
        "part of speech before: attributive adjective",
        "part of speech after: word of position",
        "part of speech before: attributive adjective; word: 仓库",
        "word: 仓库; part of speech after: word of position",
        "last character: 库",
        "word before the phrase: 了",
        "part of speech before the phrase: particle",
        "word after the phrase: 以后",
        "part of speech after the phrase: word of position",
        "meaning: building",
        "word before: 大型; meaning: building",
        "part of speech before: attributive adjective; meaning: building",
        "meaning: building; word after: 以后",
        "meaning: building; part of speech after: word of position",
    ]


@pytest.mark.parametrize("group", GROUPS)
def test_each_feature_group_has_a_switch(small_corpus, group):
    tagger = canon.train_tagger(small_corpus[:40], TaggerSettings(tune_threshold=False).without(group))
    first = next(document for document in small_corpus if document.spans)
    used = {item.group for item in tagger.explain(first.text, first.spans[0].start).evidence}
    assert used == set(GROUPS) - {group}


def test_only_hidden_candidates_find_a_head_inside_a_word():
    corpus = [parse_inline(line) for line in ["发展中[国家/GPE]需要资金。", "这个[国家/GPE]很小。", "天气很好。"] * 5]
    assert canon.train_tagger(corpus, TaggerSettings.paper()).tag("发展中国家需要资金。") == []
    assert [span.start for span in canon.train_tagger(corpus).tag("发展中国家需要资金。")] == [3]


@pytest.mark.parametrize(("times", "kept"), [(5, False), (6, True)])
def test_the_cut_off_drops_features_seen_five_times_or_less(times, kept):
    corpus = [parse_inline("[记者/PER]来了。")] * times + [parse_inline("[医生/PER]买了苹果。")] * 9
    tagger = canon.train_tagger(corpus, TaggerSettings.paper().with_cutoff())
    assert ("word: 记者" in map(str, tagger.explain("记者来了。", 0).evidence)) == kept


def test_the_threshold_is_tuned_only_with_enough_heads(small_tagger, small_corpus):
    assert 0.1 <= small_tagger.threshold <= 0.7
    assert canon.train_tagger(small_corpus[:5]).threshold is None


def test_continued_training_learns_corrections_and_keeps_the_rest(tagger, corpus):
    lines = ["[机器人/PER]在[车间/FAC]里工作。", "那个[机器人/PER]说话了。", "他们买了一台[机器人/PER]。"]
    question, others = "新来的机器人很忙。", corpus[1::60]
    assert tagger.tag(question) == []
    continued = canon.train_tagger([*map(parse_inline, lines)] * 3 + corpus[::60], start=tagger)
    assert [(span.start, span.end, span.label) for span in continued.tag(question)] == [(3, 6, "PER")]
    before, after = (canon.score_tagger(model, others).exact["All"].f1 for model in (tagger, continued))
    assert after > before - 0.02
    assert continued.threshold == tagger.threshold and "continued" in continued.summary()


@pytest.mark.parametrize("change", [{"settings": TaggerSettings.paper()}, {"dictionary": {"仓库": "building"}}])
def test_continued_training_cannot_change_what_the_model_reads(tagger, small_corpus, change):
    with pytest.raises(InputError, match="trained further"):
        canon.train_tagger(small_corpus, start=tagger, **change)


@pytest.mark.parametrize("tune", [False, True])
def test_progress_moves_in_small_steps_while_the_network_trains(small_corpus, tune):
    shares = []
    canon.train_tagger(small_corpus[:60], TaggerSettings(tune_threshold=tune), progress=lambda _, s: shares.append(s))
    assert shares == sorted(shares) and shares[-1] == 1
    assert sum(0.2 < share < 0.8 for share in shares) > 15


def test_an_error_in_the_progress_callback_ends_both_pieces_of_work():
    ended = threading.Event()

    def endless(advance):
        try:
            while not ended.wait(0.001):
                advance(0.5)
        finally:
            ended.set()

    with pytest.raises(ZeroDivisionError):
        side_by_side(endless, lambda advance: advance(0.1), lambda share: share / 0)
    assert ended.wait(60)


def test_names_are_not_learnt_as_nominals():
    corpus = [AnnotatedText("北京的记者", [Span(0, 2, "GPE", "NAM"), Span(3, 5, "per")])] * 4
    assert [(span.start, span.label) for span in canon.train_tagger(corpus).tag("北京的记者")] == [(3, "PER")]


def test_every_bad_span_is_reported():
    with pytest.raises(InputError) as caught:
        canon.train_tagger([AnnotatedText("记者", [Span(0, 2, "MISC")]), AnnotatedText("记者", [Span(1, 9, "PER")])])
    assert ["text 1" in caught.value.problems[0], "text 2" in caught.value.problems[1]] == [True, True]
    with pytest.raises(InputError, match="no nominal mentions"):
        canon.train_tagger([AnnotatedText("记者")])


@pytest.mark.parametrize(
    "bad", [{"variance": 0}, {"variance": np.nan}, {"groups": ()}, {"parser": "x"}, {"cutoff": -1}]
)
def test_bad_settings(bad):
    with pytest.raises(InputError):
        TaggerSettings(**bad)


def test_heads_match_above_a_third_and_only_once():
    gold = [Span(0, 4, "PER"), Span(5, 8, "ORG"), Span(10, 12, "FAC"), Span(14, 16, "LOC"), Span(17, 19, "GPE", "NAM")]
    found = [Span(0, 2, "PER"), Span(2, 4, "PER"), Span(7, 8, "ORG"), Span(10, 12, "ORG"), Span(14, 16, "LOC")]
    scores = score_spans([AnnotatedText("字" * 20, gold)], [found])
    assert scores.overlap["PER"] == (0.5, 1.0, pytest.approx(2 / 3), 1, 2)
    assert scores.overlap["ORG"].f1 == 0
    assert (scores.overlap["All"].f1, scores.exact["All"].f1) == pytest.approx((4 / 9, 2 / 9))
    assert scores.confusion().loc["FAC", "ORG"] == scores.confusion().loc["ORG", "NONE"] == 1
    assert [pair.found for pair in scores.cases("NONE", "PER")] == [found[1]]


def test_a_saved_tagger_tags_exactly_as_before(small_tagger, corpus, tmp_path):
    canon.save_tagger(small_tagger, tmp_path / "model")
    texts = [document.text for document in corpus[1::40]]
    assert canon.load_tagger(tmp_path / "model").tag_texts(texts) == small_tagger.tag_texts(texts)
    with pytest.raises(canon.CanonError, match="already exists"):
        canon.save_tagger(small_tagger, tmp_path / "model")


def test_a_model_of_format_1_still_gives_its_recorded_result():
    recorded = json.loads((FIXTURE / "expected.json").read_text(encoding="utf-8"))
    spans = canon.load_tagger(FIXTURE).tag(recorded["text"])
    assert [[span.start, span.end, span.label] for span in spans] == recorded["spans"]
    assert [span.probability for span in spans] == pytest.approx(recorded["probabilities"], abs=2e-3)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", lambda data: data.replace(b'"format_version": 1', b'"format_version": 2'), "newer Canon"),
        ("model.json", lambda data: data[:50], "damaged"),
        ("model.json", lambda data: b"[]", "damaged"),
        ("arrays.npz", lambda data: data[:-9], "damaged"),
    ],
)
def test_newer_and_damaged_models_are_refused(tmp_path, name, change, message):
    folder = shutil.copytree(FIXTURE, tmp_path / "model")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(canon.CanonError, match=message):
        canon.load_tagger(folder)


def test_cross_validation_rejects_a_prior_that_is_far_too_tight(small_corpus):
    scores = canon.cross_validate_variance(small_corpus, TaggerSettings.paper(), variances=[0.001, 1.0], folds=3)
    assert list(scores) == [1.0, 0.001]


def test_the_four_tables_bear_out_the_papers_findings(corpus):
    first, second, third, fourth = (table.loc["All"] for table in canon.tagger_tables(corpus[::3]).values())
    assert first["Gaussian prior", "F"] > first["Count cut-off", "F"]
    assert second["Gaussian prior", "F"] > second["Without semantic features", "F"]
    assert third["Gaussian prior", "F"] == fourth["Gaussian prior", "F"] > first["Gaussian prior", "F"]
    with pytest.raises(InputError, match="too small"):
        canon.tagger_tables(corpus[:1])
