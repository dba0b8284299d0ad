import time

import pytest
from playwright.sync_api import expect

from canon.sampling.settings import Settings
from canon.ui.tables import ROW_PIXELS

GUTTER_PIXELS = 32
REDRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Grid:
    """A Streamlit table, which is drawn on a canvas. Its cells can be read through its accessibility tree."""

    def __init__(self, page, key):
        self.page = page
        self.element = page.locator(f".st-key-{key}")

    def cell(self, text):
        return self.element.locator("[role=gridcell]").get_by_text(text, exact=True).first

    def click(self, row, x):
        """Click `x` pixels from the left in this row."""
        self.element.locator(f"[id^=glide-cell-][id$='-{row}']").first.wait_for(state="attached")
        self.click_line(row, x)

    def click_line(self, row, x):
        """Also reaches an editor's last line, which adds a row and has no cells."""
        canvas = self.element.locator("canvas").first
        position = {"x": x, "y": (row + 1.5) * ROW_PIXELS}
        canvas.hover(position=position, force=True)
        self.page.evaluate(REDRAWN)
        canvas.click(position=position, force=True, delay=30)

    def select(self, row, column, columns):
        """Select a cell of an editor whose columns are equally wide."""
        width = self.element.locator("canvas").first.bounding_box()["width"] - GUTTER_PIXELS
        self.click(row, GUTTER_PIXELS + (column + 0.5) * width / columns)
        expect(self.element.locator(f"#glide-cell-{column + 1}-{row}")).to_be_focused()

    def type(self, row, column, columns, text):
        self.select(row, column, columns)
        self.page.keyboard.press("Enter")
        self.fill_open_cell(text)

    def fill_open_cell(self, text):
        field = self.page.locator("#portal textarea")
        field.fill(text)
        self.page.evaluate(REDRAWN)
        field.press("Enter")
        field.wait_for(state="detached")
        self.let_go()

    def let_go(self):
        """Select nothing: a click on a selected cell would open it."""
        self.page.evaluate(REDRAWN)
        self.page.keyboard.press("Escape")


@pytest.fixture
def eventually():
    """`eventually(read, wanted)` waits until `read()` gives that. With nothing wanted, any true value will do."""

    def wait(read, wanted=None):
        deadline = time.monotonic() + 60
        while not (read() if wanted is None else read() == wanted):
            assert time.monotonic() < deadline, f"Found {read()!r}, not {wanted!r}"
            time.sleep(0.05)

    return wait


@pytest.fixture
def grid():
    return Grid


@pytest.fixture(scope="session")
def sample_with_run(server, tmp_path_factory):
    project = server.workspace.create_sample()
    status = project.runs.start(Settings(sweeps=40)).wait()
    assert status.state == "finished", status.error
    project.export(path := tmp_path_factory.mktemp("archive") / "sample.zip")
    return path


@pytest.fixture
def finished(server, sample_with_run):
    return server.workspace.import_archive(sample_with_run)
