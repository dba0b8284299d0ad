"""Starting the app, and killing it."""

import http.client
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from canon.paths import APP_FOLDER
from canon.sampling.settings import Settings

STREAMLIT_RUN = ("-m", "streamlit", "run", str(APP_FOLDER / "app.py"), "--server.port")


def listening(server):
    connections = psutil.Process(server.process.pid).net_connections()
    return {connection.laddr.ip for connection in connections if connection.status == psutil.CONN_LISTEN}


@pytest.mark.parametrize(("host", "status"), [("localhost", 200), ("rebound.invalid", 400)])
def test_canon_answers_on_loopback_only_and_checks_the_host(server, host, status):
    assert listening(server) == {"127.0.0.1"}
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    connection.request("GET", "/", headers={"Host": host})
    assert connection.getresponse().status == status
    connection.close()


def test_streamlit_run_opens_a_deep_link_on_the_sample_and_a_run_outlives_the_app(serve, visit, tmp_path):
    with serve(tmp_path, STREAMLIT_RUN) as first:
        assert listening(first) == {"127.0.0.1"}
        page = visit("run", at=first)
        expect(page.get_by_text("Ready to build the table")).to_be_visible()
        expect(page.get_by_test_id("stSidebarNav")).to_contain_text("Build a table")
        project = first.workspace.open(first.workspace.projects()[0].id)
        project.runs.configure(Settings(sweeps=10_000_000))
        page.get_by_role("button", name="Run").click()
        expect(page.get_by_text("the run carries on")).to_be_visible()
        page.close()
    run = project.runs.latest()
    was_running = run.running
    run.stop()
    assert was_running and run.wait().state == "stopped"
    assert len(project.result().table) > 10


def test_a_link_to_a_missing_project_or_row_says_so(visit, finished):
    expect(visit("inspect", finished, entity="gone", mention="x").get_by_text("has no row gone")).to_be_visible()
    finished.folder.rename(finished.folder.with_name("moved"))
    expect(visit("inspect", finished).get_by_text("not in this workspace")).to_be_visible()
