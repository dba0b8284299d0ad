"""The tagger's pages in a browser: focus, dialogs, second tabs and leaving a page must lose nothing."""

import json
from pathlib import Path

import pytest

import canon
from canon import AnnotatedText
from canon.tagging.nominal.corpus import parse_inline

expect = pytest.importorskip("playwright.sync_api").expect

OLD_MODEL = Path(__file__).parent.parent / "fixtures" / "tagger-v1"
SELECT_ALL = "(text) => getSelection().selectAllChildren(text)"


def with_sentences(server, text):
    project = server.workspace.create("Sentences")
    canon.Sentences(project).add([AnnotatedText(text)])
    return project


def button(page, name):
    return page.get_by_role("button", name=name).last


def test_enter_accepts_after_a_click_on_undo_or_skip(server, visit):
    page = visit("annotate", with_sentences(server, "司机到了。护士来了。工厂停工了。"))
    text = page.locator(".spans-text")
    first = text.text_content()
    page.keyboard.press("Enter")
    expect(text).not_to_have_text(first)
    button(page, "Undo").click()
    expect(text).to_have_text(first)
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 3 sentences accepted")).to_be_visible()

    expect(text).not_to_have_text(first)
    second = text.text_content()
    button(page, "Skip").click()
    expect(text).not_to_have_text(second)
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 of 3 sentences accepted")).to_be_visible()
    expect(text).to_have_text(second)

    # A button that is reached with Tab still takes Enter.
    button(page, "Skip").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 of 2 sentences accepted")).to_be_visible()


def test_a_second_tab_cannot_overwrite_what_it_has_not_seen(server, visit):
    project = with_sentences(server, "司机到了。")
    sentences, page = canon.Sentences(project), visit("annotate", project)
    marks = page.locator(".spans-text mark")
    expect(marks).to_have_attribute("data-label", "PER")
    sentences.add([parse_inline("[司机/ORG]到了。")])
    page.keyboard.press("Enter")
    expect(page.get_by_text("changed in another tab")).to_be_visible()
    expect(marks).to_have_attribute("data-label", "ORG")
    assert sentences.accepted()[0].spans[0].label == "ORG"

    # Quick edits of its own are no conflict.
    marks.click()
    for key in "1345":
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Every sentence is accepted")).to_be_visible()
    assert sentences.accepted()[0].spans[0].label == "FAC"


def test_a_head_that_is_too_long_is_not_accepted(server, visit):
    project = with_sentences(server, "那位刚刚退休的司机到了")
    page = visit("annotate", project)
    text, marks = page.locator(".spans-text"), page.locator(".spans-text mark")
    text.evaluate(SELECT_ALL)
    page.keyboard.press("1")
    expect(page.get_by_text("has 11 characters")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("That was not saved")).to_be_visible()
    assert canon.Sentences(project).accepted() == []

    # On an accepted sentence the edit is refused, and leaves the screen.
    canon.Sentences(project).add([parse_inline("那位刚刚退休的[司机/PER]到了")])
    page.keyboard.press("Enter")
    expect(marks).to_have_text("司机")
    text.evaluate(SELECT_ALL)
    page.keyboard.press("1")
    expect(page.get_by_text("That was not saved")).to_be_visible()
    expect(marks).to_have_text("司机")


def test_tag_downloads_the_text_on_screen_and_keeps_its_input(server, visit):
    page = visit("tag", server.workspace.create("Tag"))
    marks, box = page.locator(".spans-text mark"), page.get_by_role("textbox", name="Chinese text")
    marks.first.wait_for()
    box.fill("护士来了。")
    button(page, "Download").click()
    with page.expect_download() as download:
        button(page, "Save tagged.jsonl").click()
    assert json.loads(download.value.path().read_bytes())["text"] == "护士来了。"
    page.keyboard.press("Escape")

    page.get_by_role("radio", name="Upload").click()
    files = {"road.txt": "司机到了。", "farm.txt": "农民在干活。"}
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )
    expect(page.get_by_text("One of 2 files")).to_be_visible()
    page.get_by_role("link", name="Train").click()
    button(page, "Train a model").wait_for()
    page.get_by_role("link", name="Tag").click()
    expect(page.get_by_text("One of 2 files")).to_be_visible()
    expect(marks).to_have_text("农民")
    page.get_by_role("radio", name="Paste").click()
    expect(box).to_have_value("护士来了。")


def test_a_model_is_downloaded_imported_renamed_and_deleted_alone(server, visit, tmp_path):
    project = server.workspace.create("Models")
    taggers = canon.Taggers(project)
    taggers.choose(taggers.import_model(OLD_MODEL))
    page = visit("train", project)
    with page.expect_download() as download:
        button(page, "Download").click()
    download.value.save_as(tmp_path / "from a friend.zip")
    button(page, "Import a model").click()
    dialog = page.get_by_role("dialog")
    dialog.locator("input[type=file]").set_input_files(tmp_path / "from a friend.zip")
    expect(page.get_by_text("Imported from from a friend.zip")).to_be_visible()
    expect(dialog).to_have_count(0)

    button(page, "Rename").click()
    dialog.get_by_role("textbox").fill("TAGGER-V1")
    button(page, "Save the name").click()
    expect(dialog).to_contain_text("belongs to another model")
    dialog.get_by_role("textbox").fill("*Ports*")
    button(page, "Save the name").click()
    expect(page.get_by_role("combobox", name="Model")).to_have_value("*Ports*")
    assert taggers.all()[-1].load().tag("司机到了。") == canon.load_tagger(OLD_MODEL).tag("司机到了。")

    button(page, "Delete").click()
    button(page, "Delete *Ports* for good").dblclick()
    expect(page.get_by_text("Deleted *Ports*")).to_be_visible()
    expect(dialog).to_have_count(0)
    assert [model.name for model in taggers.all()] == ["Default model", "tagger-v1"]
