"""Fixtures for tests that use projects, and for those that drive the workbench in a real browser."""

import gc
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest

SECONDS_TO_START = 90
MILLISECONDS_TO_WAIT = 60_000
NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
# The headless shell is the same engine without the browser's own windows, and takes about a third less time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# With no graphics card, drawing spinners would take the processor from the app that the test is waiting for.
NO_ANIMATION = """addEventListener("DOMContentLoaded", () => {
  const rules = "animation-duration: 0s !important; animation-iteration-count: 1 !important;"
    + "transition-duration: 0s !important;";
  const style = Object.assign(document.createElement("style"), {textContent: `*, *::before, *::after {${rules}}`});
  document.head.append(style);
})"""


def pytest_configure():
    gc.set_threshold(200_000)  # As in the commands. With every library loaded, each full collection is slow.


@dataclass
class Server:
    url: str
    workspace: object
    process: subprocess.Popen


@contextmanager
def serving(folder, command=("-c", "from canon.cli import main; main()", "--no-browser", "--port")):
    from canon.workspace.workspace import Workspace

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    workspace = Workspace(folder)
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, *command, str(port)],
            env={**os.environ, "CANON_WORKSPACE": str(folder)},
            cwd=folder,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + SECONDS_TO_START
        while not _answers(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", workspace, process)
    finally:
        process.kill()
        process.wait()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def finished_archive(tmp_path_factory):
    """The politics sample with a run, packed so that each test can import a copy of its own."""
    from canon.sampling.settings import Settings
    from canon.workspace.workspace import Workspace

    folder = tmp_path_factory.mktemp("finished")
    project = Workspace(folder).create_sample()
    status = project.runs.start(Settings(sweeps=30)).wait()
    assert status.state == "finished", status.error
    project.export(folder / "project.zip")
    return folder / "project.zip"


@pytest.fixture(scope="module")
def jobs_in_this_process():
    """A job that the test starts runs at once, which saves the seconds that a worker takes to start.

    It is for modules that only need a finished run or experiment. Jobs that the app starts still get workers.
    """

    def launch(job, work, warm_up=None):
        work(job, **job.arguments)
        job.record("finished")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("canon.workspace.background.jobs.Job.launch", launch)
        yield


@pytest.fixture(scope="session")
def serve():
    """`with serve(folder) as server` starts another app, for tests that kill it or start it another way."""
    return serving


@pytest.fixture(scope="session")
def browser():
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need chromium on the PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=MILLISECONDS_TO_WAIT)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=[NO_OTHER_HOSTS, "--disable-gpu"])
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """One app for all browser tests. Each test makes its own project in `server.workspace`."""
    with serving(tmp_path_factory.mktemp("workspace")) as started:
        yield started
    for listing in started.workspace.projects():
        started.workspace.delete(listing.id)


@pytest.fixture
def visit(browser, server):
    """`visit("inspect", project, entity="e1")` opens a page in a new tab.

    The test fails if a page shows a traceback at its end, or has asked another host for anything.
    """
    context = browser.new_context(viewport={"width": 1440, "height": 1000})
    context.set_default_timeout(MILLISECONDS_TO_WAIT)
    context.add_init_script(NO_ANIMATION)
    foreign = []

    def note(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:")):
            foreign.append(request.url)

    context.on("request", note)

    def open_tab(path="", project=None, *, at=server, **query):
        page = context.new_page()
        page.goto(f"{at.url}/{path}?{urlencode({'project': project.id, **query} if project else query)}")
        page.get_by_role("heading", level=1).wait_for()
        return page

    yield open_tab
    tracebacks = [text for page in context.pages for text in page.get_by_test_id("stException").all_inner_texts()]
    context.close()
    assert not tracebacks
    assert not foreign
