"""From a profile to the reader and the network, in a real browser."""

import networkx as nx
import pandas as pd
from playwright.sync_api import expect

from canon.sampling.settings import Settings


def test_follow_a_quote_to_the_reader_and_correct_its_description(finished, visit, eventually):
    page = visit("profile", finished)
    page.get_by_placeholder("Type a name").fill("Raghunathan")
    page.get_by_role("button", name="Raghunathan").first.click()
    expect(page.locator(".canon-heading")).to_contain_text("Raghunathan")
    expect(page.locator(".canon-passage mark").first).to_contain_text("budget director", ignore_case=True)

    page.get_by_role("link", name="politics-01").first.click()
    page.locator(".spans-text mark", has_text="budget director").click()
    side = page.locator(".st-key-reader-side")
    expect(side).to_contain_text("Profile of Priya Raghunathan")
    side.get_by_text("Nobody who is named").click()
    side.get_by_role("button", name="It means nobody").click()
    expect(page.locator(".spans-text mark", has_text="budget director")).to_have_attribute("data-label", "–")
    eventually(lambda: [decision.kind for decision in finished.decisions.all().values()], ["describe"])

    page.locator(".spans-text mark", has_text="Brandvold").last.click()
    side.get_by_role("button", name="Confirm as").click()
    eventually(lambda: len(finished.decisions.all()), 2)


def test_a_link_of_the_network_opens_its_passages(finished, visit):
    page = visit("network", finished)
    link = page.locator("svg g[aria-label*=' and ']").last
    one, other = link.get_attribute("aria-label").rpartition(":")[0].split(" and ")
    link.press("Enter")
    expect(page.locator(".st-key-network-side .canon-heading")).to_have_text(f"{one} and {other}")
    expect(page.locator(".st-key-network-side mark").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="GraphML").click()
    assert {one, other} <= set(nx.get_node_attributes(nx.read_graphml(download.value.path()), "label").values())
    page.get_by_role("button", name=one, exact=True).locator("circle").click()
    expect(page.get_by_role("link", name=f"Profile of {one}")).to_be_visible()


def test_a_type_of_the_users_own_stays_text_in_the_network(server, visit):
    project = server.workspace.create("Ships")
    names = {"mention": ["Ida Marsh", "Sea Wren"], "type": ["PER", "**SHIP**"], "doc_id": "log"}
    project.add_data(pd.DataFrame(names))
    assert project.runs.start(Settings(sweeps=4)).wait().state == "finished"
    expect(visit("network", project).locator("button").filter(has_text="**SHIP**")).to_be_visible()
