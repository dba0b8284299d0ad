"""The Tag, Annotate and Train pages, without a browser."""

import json
from pathlib import Path

import pytest

import canon
from canon import AnnotatedText, TaggerSettings, io
from canon.io.files.archives import zip_bytes
from canon.tagging.nominal.corpus import default_corpus, parse_inline
from canon.workspace.background.jobs import Job

OLD_MODEL = Path(__file__).parent.parent / "fixtures" / "tagger-v1"
PLAIN = "农民在田里干活。"


@pytest.fixture
def project(workspace):
    return workspace.create("Chinese")


@pytest.fixture
def sentences(project):
    return canon.Sentences(project)


@pytest.fixture
def taggers(project, monkeypatch):
    """Their jobs run at once, in this process."""

    def launch(job, work, warm_up=None):
        work(job, **job.arguments)
        job.record("finished")

    monkeypatch.setattr(Job, "launch", launch)
    return canon.Taggers(project)


def labelled(*lines, format="jsonl"):
    return io.annotation_bytes([parse_inline(line, f"d{number}") for number, line in enumerate(lines)], format)


def as_json(*records):
    return "\n".join(map(json.dumps, records)).encode()


def upload(page, files):
    page.set("file_uploader", "Files", [(name, data, "text/plain") for name, data in files.items()])


def add(page, files):
    if page.find("button", "Add text"):
        page.press("Add text")
        page.find("button", "Add text").click()  # AppTest draws a dialog only in a run that opens it.
    upload(page, files)
    if opener := page.find("button", "Add text"):
        opener.click()
    page.press("Add sentences")


def accepted(sentences):
    return {d.text: [(d.text[s.start : s.end], s.label) for s in d.spans] for d in sentences.accepted()}


def record(*entities):
    return {"text": "司机到了。", "entities": [{"start": 0, "end": 2, "label": "PER", **entity} for entity in entities]}


LABELLED = labelled("[司机/PER]到了。", "雨停了。")
TASK = {"result": [{"value": {"start": 0, "end": 2, "labels": ["PER"]}}]}


@pytest.mark.parametrize(
    "files",
    [
        {"a.jsonl": LABELLED, "b.jsonl": as_json({"text": PLAIN, "entities": []})},
        {"a.jsonl": LABELLED, "b.txt": PLAIN.encode()},
        {"all.zip": zip_bytes({"a.jsonl": LABELLED, "b.csv": f"text\n{PLAIN}".encode(), "logo.png": b"\x89PNG\0"})},
        {"a.jsonl": LABELLED + as_json({"text": PLAIN})},
        {"a.jsonl": LABELLED, "b.jsonl": as_json(record({"probability": 0.9}) | {"text": PLAIN})},
        {"a.zip": labelled("[司机/PER]到了。", "雨停了。", format="brat"), "b.txt": PLAIN.encode()},
        {
            "tasks.json": as_json(
                {"data": {"text": "司机到了。"}, "annotations": [TASK]},
                {"data": {"text": "雨停了。"}, "annotations": [{"result": []}]},
                {"data": {"text": PLAIN}, "annotations": []},
            )
        },
    ],
    ids=["two files", "plain text", "zip", "one file", "a tagger's", "brat", "Label Studio"],
)
def test_text_that_nobody_labelled_is_not_accepted_with_labelled_text(open_page, project, sentences, files):
    page = open_page("annotate", project)
    add(page, files)
    assert accepted(sentences) == {"司机到了。": [("司机", "PER")], "雨停了。": []}
    assert "Added 1 sentence to annotate. Accepted 2 sentences" in page.text
    project.undo()
    assert len(sentences) == 0


def test_a_corrected_copy_changes_the_labels_and_says_how_many(open_page, project, sentences):
    sentences.add([parse_inline("[银行/FAC]关门了。[护士/PER]来了。"), parse_inline("[车站/FAC]到了。")])
    sentences.save(sentences.accepted_ids()[2], [], accept=True)
    before = accepted(sentences)
    page = open_page("annotate", project)
    add(page, {"fixed.jsonl": labelled("[银行/ORG]关门了。", "[护士/PER]来了。", "[车站/LOC]到了。")})
    assert accepted(sentences) == before | {"银行关门了。": [("银行", "ORG")], "车站到了。": [("车站", "LOC")]}
    assert "Changed the labels of 2 sentences" in page.text and "Left 1 sentence" in page.text
    assert "Added" not in page.text
    project.undo()
    assert accepted(sentences) == before


def test_an_imported_head_that_is_too_long_waits_to_be_shortened(open_page, project, sentences):
    page = open_page("annotate", project)
    add(page, {"a.jsonl": labelled("[那位刚刚退休的老厂长/PER]来了。", "[司机/PER]到了。")})
    assert list(accepted(sentences)) == ["司机到了。"]
    assert "Did not accept 1 sentence" in page.text and "has 10 characters" in page.text


def test_one_sentence_is_unaccepted_removed_and_added_again(open_page, project, sentences):
    sentences.add([parse_inline("[司机/PER]到了。[护士/PER]来了。")])
    first = sentences.accepted_ids()[0]
    page = open_page("annotate", project)
    page.app.session_state["annotate.opened"] = first
    page.run()
    page.press("Un-accept")
    assert list(accepted(sentences)) == ["护士来了。"] and len(sentences) == 2
    assert sentences.get(first, None).spans[0].label == "PER"
    page.press("Remove sentence")
    assert len(sentences) == 1 and "Every sentence is accepted" in page.text
    assert sentences.add([AnnotatedText("司机到了。")]) == 1
    assert sentences.get(first, canon.load_tagger()).suggested
    for _ in range(3):
        project.undo()
    assert len(accepted(sentences)) == 2


def test_the_sentence_on_screen_stays_when_another_model_comes_into_use(open_page, project, sentences, taggers):
    sentences.add([AnnotatedText(document.text) for document in default_corpus()[:40]])
    page = open_page("annotate", project)
    shown = page.find("button", "Skip").key
    taggers.choose(taggers.import_model(OLD_MODEL))
    assert sentences.queue(taggers.current().load())[0][0] not in shown
    page.run()
    assert page.find("button", "Skip").key == shown
    page.press("Skip")
    assert page.find("button", "Skip").key != shown


def test_tag_keeps_each_file_under_its_name(open_page, project):
    page = open_page("tag", project)
    page.app.segmented_control[1].set_value("Upload")
    page.run()
    upload(page, {"farm.txt": PLAIN.encode(), "road.jsonl": as_json(record(), {"text": "雨停了。"})})
    assert page.find("selectbox", "One of 2 files").options == ["farm.txt", "road.jsonl"]
    result = page.app.session_state["tag.result"]
    assert [document.doc_id for document in result.documents] == ["farm", "road-1", "road-2"]
    assert [part.text for part in result.pages["farm.txt"]] == [PLAIN]
    page.set("multiselect", "Files in use", ["road.jsonl"])
    assert list(page.app.session_state["tag.result"].pages) == ["road.jsonl"]


def test_a_worse_model_is_not_put_in_use_and_a_better_one_is(open_page, project, sentences, taggers):
    # These labels follow other guidelines than the default model's, and a cut-off of 99 drops every feature.
    sentences.add([parse_inline(f"第{number}天[司机/ORG]带着苹果、香蕉和[护士/PER]。") for number in range(24)])
    taggers.train(TaggerSettings.paper().with_cutoff(99), with_default_corpus=False)
    page = open_page("train", project)
    assert "Model 1 is ready, but Default model is in use. Its F was 0.000" in page.text
    taggers.train(TaggerSettings.paper().without("syntactic"), with_default_corpus=False)
    page.run()
    assert taggers.current().name == "Model 2" and "is ready, but" not in page.text
    assert "features (simple, semantic)" in page.text and "Your sentences only" in page.text
    taggers.delete(taggers.current())
    assert taggers.current().name == "Default model"


def test_an_experiment_that_cannot_be_scored_waits_to_be_chosen(open_page, project, sentences, taggers):
    sentences.add([parse_inline("[司机/PER]到了。")])
    assert taggers.test_set() == []
    taggers.train(TaggerSettings.paper(), with_default_corpus=False)
    page = open_page("train", project)
    assert "no held-out mentions" in page.text
    page.press("Use Model 1")
    assert taggers.current().name == "Model 1"


def test_a_damaged_model_can_be_deleted_but_not_used(open_page, project, sentences, taggers):
    sentences.add(default_corpus()[:20])
    model = taggers.import_model(OLD_MODEL)
    (model.folder / "model" / "arrays.npz").write_bytes(b"")
    page = open_page("train", project)
    page.set("selectbox", "Model", model.name)
    page.press("Use this model")
    assert "is damaged" in page.text and taggers.current().number == 0
    assert not page.find("button", "Delete").disabled


def test_the_papers_tables_go_with_their_sentences(open_page, project, sentences, taggers):
    sentences.add(default_corpus()[:80])
    page = open_page("train", project)
    page.press("Make the four tables")
    assert "Table 4" in page.text
    sentences.remove(sentences.accepted_ids()[0])
    page.run()
    assert "Table 4" not in page.text and "have changed" in page.text
    sentences.clear()
    page.run()
    assert "Table 4" not in page.text
    project.undo()
    project.undo()
    page.run()
    assert "Table 4" in page.text
