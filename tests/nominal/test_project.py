"""Annotating and training within a project."""

import pytest

import canon
from canon import AnnotatedText, Span
from canon.tagging.nominal.corpus import parse_inline, with_default_corpus
from canon.tagging.nominal.text import pages_of, split_sentences
from canon.workspace.background.jobs import Job
from canon.workspace.tagging.tagger_jobs import train_job


@pytest.fixture
def project(tmp_path):
    return canon.Workspace(tmp_path).create("Chinese")


def test_sentences_come_least_sure_first_and_skipped_last(project, tagger, corpus):
    sentences = canon.Sentences(project)
    text = "".join(document.text for document in corpus[:3]) + "学校很大。今天下雨。今天下雨。"
    assert sentences.add([AnnotatedText(text)]) == 5
    assert sentences.add([AnnotatedText(text)]) == 0
    ids, doubts = zip(*sentences.queue(tagger), strict=True)
    assert list(doubts) == sorted(doubts, reverse=True) and doubts[0] > doubts[-1]
    assert [id_ for id_, _ in sentences.queue(tagger, skipped={ids[0]})] == [*ids[1:], ids[0]]


def test_a_correction_is_saved_accepted_and_undone(project, tagger):
    sentences = canon.Sentences(project)
    sentences.add([AnnotatedText("记者来了。")])
    ((id_, _),) = sentences.queue(tagger)
    assert sentences.get(id_, tagger).spans[0].label == "PER"
    sentences.save(id_, [Span(0, 2, "ORG")])
    assert (sentences.get(id_, tagger).spans[0].label, sentences.accepted()) == ("ORG", [])
    sentences.save(id_, [], accept=True)
    assert (sentences.queue(tagger), sentences.accepted()) == ([], [AnnotatedText("记者来了。", [], id_)])
    project.undo()
    project.undo()
    assert sentences.get(id_, tagger).suggested
    with pytest.raises(canon.InputError, match="not within"):
        sentences.save(id_, [Span(0, 9, "PER")])


def test_imported_labels_are_accepted_but_a_taggers_are_not(project, tagger):
    sentences = canon.Sentences(project)
    labelled = parse_inline("下雨了。 [记者/PER]来了。")
    sentences.add(tagger.tag_documents([labelled]))
    assert sentences.accepted() == []
    assert sentences.add([labelled]) == len(sentences) == 2
    assert [(d.text, d.spans) for d in sentences.accepted()] == [
        ("下雨了。", []),
        ("记者来了。", [Span(0, 2, "PER", "NOM")]),
    ]
    sentences.clear()
    assert len(sentences) == 0
    project.undo()
    assert len(sentences.accepted()) == 2


def test_sentences_that_a_span_joins_stay_together():
    parts = split_sentences(parse_inline("好。一位[记\n者/PER]来了。好"))
    assert [(part.text, [part.text[s.start : s.end] for s in part.spans]) for part in parts] == [
        ("好。", []),
        ("一位记\n者来了。", ["记\n者"]),
        ("好", []),
    ]


def test_pages_keep_every_head_and_extent(tagger, corpus):
    documents = tagger.tag_documents([AnnotatedText(" \n".join(d.text for d in corpus[i : i + 9])) for i in (0, 9, 18)])
    pages = list(pages_of(documents, 200))

    def marked(texts):
        return [(d.text[s.start : s.end], d.text[slice(*s.extent)]) for d in texts for s in d.spans]

    assert len(pages) > 3
    assert marked(pages) == marked(documents)


def test_one_correction_overrules_the_corpus_and_the_default_model(monkeypatch, small_corpus, tagger):
    monkeypatch.setattr("canon.tagging.nominal.corpus.default_corpus", lambda: small_corpus)
    correction = parse_inline("那家[公司/FAC]很远。")
    assert tagger.tag(correction.text)[0].label == "ORG"
    assert canon.train_tagger(with_default_corpus([correction]), start=tagger).tag(correction.text)[0].label == "FAC"


def test_a_trained_model_is_scored_on_sentences_that_it_has_not_seen(project, small_corpus):
    taggers = canon.Taggers(project)
    with pytest.raises(canon.InputError, match="too little"):
        taggers.train()
    added = canon.Sentences(project).add(small_corpus)
    assert taggers.train(with_default_corpus=False).wait().state == "finished"
    default, model = taggers.all()
    assert taggers.current() == default  # It was trained on these sentences, and so scores better.
    assert model.load().about["texts"] == added

    test = taggers.test_set()
    unseen, seen = model.scores(test).overlap["All"].f1, canon.score_tagger(model.load(), test).overlap["All"].f1
    assert 0.6 < unseen < 0.9 < seen
    curve = model.curve().query("`class` == 'All'")
    assert curve["sentences"].tolist()[-1] == added - len(test)
    assert len(curve) == 3 and curve["f1"].tolist()[-1] == unseen

    taggers.choose(model)
    assert taggers.current() == model
    taggers.delete(model)
    assert taggers.all() == [default]


def test_a_stop_during_the_learning_curve_keeps_the_model(project, small_corpus, monkeypatch):
    canon.Sentences(project).add(small_corpus)
    monkeypatch.setattr(Job, "launch", lambda *_: None)
    monkeypatch.setattr(Job, "report", lambda job, message, _: "learning curve" in message and job.stop())
    taggers = canon.Taggers(project)
    job = taggers.train(canon.TaggerSettings.paper(), with_default_corpus=False)
    train_job(job, **job.arguments)
    assert job.stopping and taggers.all()[-1].name == "Model 1" and taggers.all()[-1].curve().empty
