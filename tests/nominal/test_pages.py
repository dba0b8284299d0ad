"""The Tag, Annotate and Train pages in a browser."""

import json

import pytest

import canon

expect = pytest.importorskip("playwright.sync_api").expect

BOX = """([root, start, end]) => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = new Range();
  for (let node, offset = 0; (node = walker.nextNode()); ) {
    let unit = 0;
    for (const character of node.data) {
      if (offset === start) range.setStart(node, unit);
      unit += character.length;
      if (++offset === end) range.setEnd(node, unit);
    }
  }
  const box = range.getBoundingClientRect();
  return [box.left, box.right, box.top + box.height / 2];
}"""

# The server's answer to the last edit.
ANSWER = """(root) => {
  const editor = root.parentNode.spanEditor;
  editor.update({ ...editor.data, spans: JSON.parse(editor.sent), answered: editor.awaited }, editor.send);
}"""


def box(page, start, end):
    """The left, right and middle height of some characters on the screen."""
    return page.evaluate(BOX, [page.locator(".spans-text").element_handle(), start, end])


def drag(page, start, end, height, midway=lambda: None):
    page.mouse.move(start, height)
    page.mouse.down()
    page.mouse.move(end, height, steps=4)
    midway()
    page.mouse.up()


def test_tag_highlights_explains_and_downloads(server, visit):
    page = visit("tag", server.workspace.create("Paste"))
    expect(page.locator(".spans-text mark").first).to_have_attribute("data-label", "GPE")
    text = "<b>x</b> ![](x) 😀這家醫院的記者買了蘋果。"
    page.get_by_role("textbox", name="Chinese text").fill(text)
    page.locator(".st-key-tag-submit button").click()
    expect(page.locator(".spans-text mark")).to_have_text(["醫院", "記者"])
    expect(page.locator(".spans-text")).to_have_text(text)
    expect(page.locator(".spans-bar")).to_contain_text("Person (1)")

    page.locator(".spans-text mark").last.click()
    expect(page.get_by_role("heading", name="記者 · Person")).to_be_visible()
    expect(page.get_by_text("Whole phrase: 這家醫院的記者")).to_be_visible()
    expect(page.get_by_test_id("stTable").get_by_role("row")).to_have_count(9)
    left, _, height = box(page, 26, 27)
    page.mouse.click(left + 3, height)
    expect(page.get_by_role("heading", name="蘋果 · No entity")).to_be_visible()

    page.get_by_role("button", name="Download").first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save tagged.jsonl").click()
    assert [entity["start"] for entity in json.loads(download.value.path().read_bytes())["entities"]] == [19, 22]


def test_an_upload_is_tagged_and_sent_on_to_annotate(server, visit):
    page = visit("tag", server.workspace.create("Upload"))
    page.get_by_role("radio", name="Upload").click()
    data = "记者在机场采访了许多旅客。他们都说今天的天气非常好。".encode("gb18030")
    page.locator("input[type=file]").set_input_files({"name": "news.txt", "mimeType": "text/plain", "buffer": data})
    expect(page.locator(".spans-text mark")).to_have_text(["记者", "机场", "旅客"])
    page.get_by_role("button", name="Annotate").click()
    expect(page.get_by_text("0 of 2 sentences accepted")).to_be_visible()


def test_the_choice_of_names_holds_on_the_next_page(server, visit):
    page = visit("annotate", server.workspace.create("Names"))
    page.get_by_role("radio", name="Names").click()
    page.get_by_role("textbox", name="Paste text in any language").fill("Ada Kell sailed on the Petrel.")
    page.get_by_role("button", name="Add sentences").click()
    page.get_by_role("button", name="New type").click()
    page.get_by_role("textbox", name="Type").fill("ship")
    page.get_by_role("button", name="Add the type").click()
    expect(page.locator(".spans-bar")).to_contain_text("SHIP")
    page.get_by_role("link", name="Tag").first.click()
    page.locator(".spans-text mark", has_text="Dayton").click()
    expect(page.get_by_role("heading", name="Dayton · Place")).to_be_visible()


def test_annotate_by_mouse_and_key_with_undo(server, visit):
    project = server.workspace.create("Annotate")
    page = visit("annotate", project)
    page.get_by_role("textbox", name="Paste Chinese text").fill("😀𠮷田说医院关门")
    page.get_by_role("button", name="Add sentences").click()
    marks = page.locator(".spans-text mark")
    marks.click()
    page.keyboard.press("Delete")
    expect(page.get_by_text("Your changes are saved")).to_be_visible()
    expect(marks).to_have_count(0)

    left, right, height = box(page, 4, 7)
    drag(page, left + 2, right - 2, height)
    page.keyboard.press("1")
    expect(marks).to_have_text("医院关")
    handle = page.locator(".spans-handle").last.bounding_box()
    drag(page, handle["x"] + 3, box(page, 5, 6)[1] - 2, height, midway=lambda: page.locator(".spans").evaluate(ANSWER))
    expect(marks).to_have_text("医院")
    page.keyboard.press("f")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Every sentence is accepted")).to_be_visible()
    assert canon.Sentences(project).accepted()[0].spans == [canon.Span(4, 6, "FAC", "NOM")]

    page.reload()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("0 of 1 sentences accepted")).to_be_visible()
    assert canon.Sentences(project).accepted() == []


def test_train_compares_models_opens_errors_and_makes_the_tables(server, visit, small_corpus):
    project = server.workspace.create("Train")
    canon.Sentences(project).add(small_corpus)
    page = visit("train", project)
    page.get_by_text("Also learn from the default corpus").click()
    page.get_by_role("button", name="Train a model").click()
    page.get_by_role("button", name="Stop").or_(page.get_by_role("button", name="Use Model 1")).first.wait_for()
    taggers = canon.Taggers(project)
    assert taggers.latest_training().wait().state == "finished"
    expect(page.get_by_role("heading", name="Learning curve")).to_be_visible()
    expect(page.get_by_test_id("stTable").first).to_contain_text("Model 1")
    # The default model was trained on these sentences, so the new one scores worse and has to be chosen.
    page.get_by_role("button", name="Use Model 1").click()
    expect(page.get_by_text("Your sentences only")).to_be_visible()

    missed = len(taggers.current().scores(taggers.test_set()).cases("PER", "NONE"))
    page.locator('.mark-rect path[aria-label*="Tagged as: NONE; Your label: PER"]').click()
    expect(page.get_by_role("heading", name=f"Labelled PER, tagged NONE: {missed}")).to_be_visible()

    page.get_by_role("tab", name="The paper's tables").click()
    page.get_by_role("button", name="Make the four tables").click()
    expect(page.get_by_text("Table 4. A Gaussian prior against a count cut-off")).to_be_visible()
