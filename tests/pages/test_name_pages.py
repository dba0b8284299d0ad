"""Teaching the name finder on the Tag, Annotate and Train pages, without a browser."""

import json
from itertools import product

import pandas as pd
import pytest

import canon
from canon import AnnotatedText
from canon.errors import InputError
from canon.io import Span, Upload
from canon.workspace import intake
from canon.workspace.background.jobs import Job
from canon.workspace.documents import Document
from canon.workspace.tagging import retraining

PEOPLE, SHIPS = ("Odile Ferrand", "Marc Tissier", "Léa Brun", "Yves Corbin"), ("Mistral", "Aurore", "Espadon")
FRAMES = ("Le capitaine {} est monté à bord du navire {} hier soir.", "Selon {}, le navire {} ne partira pas demain.")
UNSEEN = "Le capitaine Hugo Delmas est monté à bord du navire Cormoran, qui ne partira pas avant la fin de la semaine."


def french():
    for frame, *names in product(FRAMES, PEOPLE, SHIPS):
        text = frame.format(*names)
        starts = zip(map(text.index, names), names, ("PER", "SHIP"), strict=True)
        yield AnnotatedText(text, [Span(start, start + len(name), label) for start, name, label in starts])


def documents(**texts):
    return pd.DataFrame(texts.items(), columns=["doc_id", "text"])


def found_in(project, doc_id):
    mentions = project.data.mentions.drop(project.decisions.junk())
    return dict(mentions.loc[mentions["doc_id"] == doc_id, ["mention", "type"]].to_numpy().tolist())


@pytest.fixture
def project(workspace):
    return workspace.create("Ships")


@pytest.fixture
def work(monkeypatch):
    """`work()` does the job that was started last, in this process. Learning curves get two points."""
    started = []

    def launch(job, function, warm_up=None):
        started.append((job, function))
        job.record("finished")

    def work():
        job, function = started.pop()
        function(job, **job.arguments)
        job.record("finished")

    monkeypatch.setattr(Job, "launch", launch)
    monkeypatch.setattr("canon.workspace.tagging.tagger_jobs.CURVE_SHARES", (0,))
    return work


def test_a_new_language_and_type_are_trained_and_used_in_the_project(open_page, project, workspace, work):
    finders = canon.Finders(project)
    intake.add_documents(project, documents(refused=UNSEEN))
    with pytest.raises(InputError, match="Annotate and Train pages"):
        work()
    finders.sentences.add([*french()])
    page = open_page("train", project)
    page.press("Train a model")
    work()
    page.run()
    model = finders.current()
    assert model.name == "Model 1" and "PER, ORG, LOC, SHIP in the languages en, zh, fr" in page.text
    assert model.verdict()["f1"] > model.verdict()["rival_f1"]
    assert set(model.curve()["class"]) == {"PER", "SHIP", "All"}
    assert len(canon.Taggers(project).all()) == 1 and not len(canon.Sentences(project))

    intake.add_documents(project, documents(first=UNSEEN))
    work()
    assert found_in(project, "first") == {"Hugo Delmas": "PER", "Cormoran": "SHIP"}

    # A correction under Data is taught to this finder, and not to the shipped one, which knows no ships.
    seen = Document(project, "first").section(0)
    Document(project, "first").save(seen, [span for span in seen.spans.values() if span.label == "PER"])
    retraining.start(project)
    work()
    assert finders.current().name == "Model 2" and "SHIP" in finders.current().load().labels

    other = canon.Finders(workspace.create("Other"))
    assert other.import_model(Upload("ships.zip", model.archive())).load().labels == model.load().labels
    with pytest.raises(InputError, match="holds a finder, not a tagger"):
        canon.Taggers(project).import_model(Upload("ships.zip", model.archive()))


def test_finding_again_keeps_the_mentions_of_a_language_that_the_finder_lacks(open_page, project, work):
    texts = documents(en="The report says that Ada Kell has left the firm and moved to Leeds.", fr=UNSEEN)
    rows = [("en", 21, 29, "Ada Kell", "ORG", "0.6"), ("fr", 13, 24, "Hugo Delmas", "PER", "0.9")]
    columns = ["doc_id", "start", "end", "mention", "type", "name_probability"]
    project.add_data(pd.DataFrame(rows, columns=columns), texts)
    page = open_page("train", project, task="names")
    page.press("Find the names again")
    work()
    assert found_in(project, "en") == {"Ada Kell": "PER", "Leeds": "LOC"}
    assert found_in(project, "fr") == {"Hugo Delmas": "PER"}
    project.undo()
    assert found_in(project, "en") == {"Ada Kell": "ORG"}


def test_annotate_suggests_names_by_sentence_and_takes_new_types(open_page, project):
    page, finders = open_page("annotate", project, task="names"), canon.Finders(project)
    page.set("text_area", "Paste text in any language", "Prof. Ada Kell sailed on Monday. Nobody saw her leave.")
    page.press("Add sentences")
    finder = canon.load_finder()
    waiting = (finders.sentences.get(id_, finder) for id_, _ in finders.sentences.queue(finder))
    assert {s.text: [s.text[span.start : span.end] for span in s.spans] for s in waiting} == {
        "Prof. Ada Kell sailed on Monday.": ["Prof. Ada Kell"],
        "Nobody saw her leave.": [],
    }
    for name, problem in ("ship", ""), ("person", "the type PER"), ("none", "other than"), ("<b>", "one word"):
        page.find("text_input", "Type").set_value(name)
        page.press("Add the type")
        assert problem in page.text
    assert finders.types() == ["PER", "ORG", "LOC", "SHIP"]


def test_tag_explains_a_name_from_its_title(open_page, project):
    page = open_page("tag", project, task="names")
    (shown,) = page.app.session_state["tag.result"].pages["pasted text"]
    page.app.session_state["tag.click"] = shown, 0
    page.run()
    assert "token: Kell" in json.dumps(page.app.table[0].value.to_dict()).replace("\\", "")
