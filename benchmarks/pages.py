"""Time the workbench's clicks in a real browser.

    python benchmarks/pages.py FOLDER [--sweeps N] [--model paper] [--workspace DIR]

FOLDER holds mentions.csv and seeds.csv, and may hold documents.jsonl. A click is timed in the browser, from the
press until the page has been redrawn. Beside it stands the server's CPU time, which a busy machine distorts less.
"""

import argparse
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Locator, Page, sync_playwright

from canon import io
from canon.sampling.settings import Settings, model_settings
from canon.ui.tables import ROW_PIXELS
from canon.workspace.evaluation import Scoring
from canon.workspace.project import Project
from canon.workspace.workspace import Workspace

ROUNDS = 3
MILLISECONDS_TO_WAIT = 120_000
STOPWATCH = """
window.times = {};
for (const kind of ["pointerup", "keydown"]) addEventListener(kind, () => times.pressed = performance.now(), true);
new MutationObserver((changes) => {
  if (changes.at(-1).target.dataset.testScriptState === "notRunning") times.drawn = performance.now();
}).observe(document, { subtree: true, attributeFilter: ["data-test-script-state"] });
// The quickest reruns end before the page has shown that they began, so the server's last message counts too.
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); this.addEventListener("message", () => times.heard = performance.now()); }
};
"""
SETTLED = """times.heard > times.pressed && performance.now() - times.heard > 400
    && document.querySelector("[data-test-script-state=notRunning]") !== null"""


class Clicks:
    def __init__(self, page: Page, server: psutil.Process) -> None:
        self.page, self.server = page, server
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def time(self, name: str, action: Callable[[], object]) -> None:
        self.page.wait_for_timeout(300)
        self.page.evaluate("window.times = {}")
        cpu = sum(self.server.cpu_times()[:2])
        action()
        self.page.wait_for_function(SETTLED, polling=100)
        seconds = self.page.evaluate("Math.max(times.drawn ?? 0, times.heard) - times.pressed") / 1000
        self.times[name].append((seconds, sum(self.server.cpu_times()[:2]) - cpu))
        if self.page.get_by_test_id("stException").count():
            raise RuntimeError(self.page.get_by_test_id("stException").inner_text())

    def button(self, name: str) -> Locator:
        labelled = self.page.get_by_role("button").filter(has=self.page.get_by_text(name, exact=True))
        return labelled.filter(visible=True).first

    def open(self, name: str) -> None:
        self.time(f"Open {name}", self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click)

    def tab(self, name: str) -> None:
        self.time(f"  {name} tab", self.page.get_by_role("tab", name=name).click)

    def search(self, text: str, placeholder: str = "Search names") -> None:
        self.page.get_by_placeholder(placeholder).fill(text)
        self.page.keyboard.press("Enter")

    def cell(self, row: int, x: int) -> None:
        canvas = self.page.locator(".st-key-entities canvas").first
        canvas.hover(position={"x": x, "y": (row + 1.5) * ROW_PIXELS}, force=True)
        canvas.click(position={"x": x, "y": (row + 1.5) * ROW_PIXELS}, force=True, delay=30)


def tour(clicks: Clicks, round_: int, word: str) -> None:
    page = clicks.page
    clicks.open("Data")
    clicks.tab("Documents")
    clicks.open("Seeds")
    clicks.time("  Add a seed", clicks.button("Add").click)
    clicks.open("Run")
    clicks.open("Inspect")
    clicks.time("  Click a row", partial(clicks.cell, round_ + 1, 90))
    clicks.time("  Click a cell", partial(clicks.cell, round_, 380))
    clicks.tab("Related rows")
    clicks.tab("Mentions")
    clicks.time("  Click a mention", page.locator(".canon-snippets button").first.click)
    clicks.time("  Mark it as junk", clicks.button("Not a name").click)
    clicks.time("  Undo", clicks.button("Undo").click)
    clicks.time("  Sort by name", partial(clicks.cell, -1, 90))
    clicks.time("  Next page", page.get_by_role("button", name="Next page").first.click)
    clicks.time("  Search", partial(clicks.search, word))
    clicks.time("  Clear the search", partial(clicks.search, ""))
    clicks.time("  Download", clicks.button("Download").click)
    page.keyboard.press("Escape")
    clicks.open("Review")
    clicks.time("  Answer", clicks.button("Same").click)
    clicks.time("  Skip", clicks.button("Skip").click)
    clicks.open("Look up names")
    clicks.time("  Look up a name", partial(clicks.search, word, "As it is written"))
    clicks.open("Profile")
    clicks.open("Reader")
    if (marks := page.locator(".spans-text mark")).count():
        clicks.time("  Click a name", marks.nth(round_).click)
    clicks.open("Network")
    if (links := page.locator("svg g[aria-label*=' and ']")).count():
        clicks.time("  Click a link", partial(links.last.press, "Enter"))
    clicks.open("Evaluate")
    clicks.open("Error analysis")
    clicks.open("Projects")
    page.reload()  # Forgets the order.
    page.get_by_text("All projects").wait_for()


def first_table(clicks: Clicks, project: Project) -> float:
    """Seconds from pressing Run until rows show."""
    clicks.open("Run")
    clicks.page.wait_for_timeout(8000)  # A user reads the page, while a worker loads the kernels.
    clicks.button("Run again").click()
    began = time.perf_counter()
    clicks.page.get_by_text("the run carries on").or_(clicks.page.get_by_text("Run 2 finished")).wait_for()
    clicks.page.locator(".st-key-live-table canvas").first.wait_for()
    seconds = time.perf_counter() - began
    project.runs.delete(project.runs.all()[0])
    return seconds


def prepare(workspace: Workspace, folder: Path, settings: Settings) -> Project:
    """A project with one run. It is reused if the workspace has it, without the last benchmark's edits."""
    for listing in workspace.projects():
        if listing.name == folder.name and (project := workspace.open(listing.id)).runs.current():
            project.return_to(next(s for s in project.history(10_000) if s.at < project.runs.all()[-1].started))
            return project
    project, texts = workspace.create(folder.name), folder / "documents.jsonl"
    project.add_data(io.read_mentions(folder / "mentions.csv"), io.read_documents(texts) if texts.exists() else None)
    project.seeds.replace(io.read_seeds(folder / "seeds.csv"))
    if (reference := folder / "reference.csv").exists():
        Scoring(project).set_reference(io.read_seeds(reference))
    project.runs.configure(settings)
    if (status := project.runs.start().wait()).state != "finished":
        raise RuntimeError(status.error)
    return project


def wait_until_listening(server: psutil.Popen, port: int) -> None:
    while not any(c.status == psutil.CONN_LISTEN and c.laddr.port == port for c in server.net_connections()):
        time.sleep(0.2)
        if server.poll() is not None:
            raise RuntimeError("The workbench did not start.")


def measure(workspace: Workspace, project: Project) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from canon.cli import main; main()", "--no-browser", f"--port={port}"]
    server = psutil.Popen([*command, f"--workspace={workspace.folder}"], stdout=subprocess.DEVNULL)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1440, "height": 1000})
            page.set_default_timeout(MILLISECONDS_TO_WAIT)
            page.add_init_script(STOPWATCH)
            wait_until_listening(server, port)
            page.goto(f"http://127.0.0.1:{port}/?project={project.id}")
            page.get_by_text("All projects").wait_for()
            page.wait_for_timeout(8000)
            clicks = Clicks(page, server)
            for round_, spelling in enumerate(project.data.spellings["spelling"][:ROUNDS]):
                tour(clicks, round_, spelling)
            report(project, clicks)
            print(f"First live table: {first_table(clicks, project):.1f} s")
    finally:
        server.kill()


def report(project: Project, clicks: Clicks) -> None:
    print(
        f"{project.name}: {project.data.size:,} mentions, server memory {clicks.server.memory_info().rss / 1e9:.1f} GB"
    )
    print(f"{'Click (ms)':24}{'first':>8}{'CPU':>7}{'later':>8}{'CPU':>7}")
    for name, (first, *rest) in clicks.times.items():
        figures = [*first, *map(statistics.median, zip(*rest, strict=True))]
        print(f"{name:24}" + "{:8.0f}{:7.0f}{:8.0f}{:7.0f}".format(*(1000 * figure for figure in figures)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sweeps", type=int)
    parser.add_argument("--model", default="document")
    parser.add_argument("--workspace", type=Path, help="keep the project here, to skip its run next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(options.workspace or scratch)
        settings = Settings(model_settings(options.model), sweeps=options.sweeps)
        measure(workspace, prepare(workspace, options.folder, settings))


if __name__ == "__main__":
    main()
