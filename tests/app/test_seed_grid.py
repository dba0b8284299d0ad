"""The seed grid and the project hold the same rows, whatever is done in the grid."""

import random
from itertools import count

import pandas as pd
from playwright.sync_api import expect

COLUMNS = ["first", "last"]
SHOWN_ROWS = """(element) => [...element.querySelectorAll("tbody tr")].map((row) =>
  [...row.querySelectorAll("[role=gridcell]")].map((cell) => cell.textContent))"""


class Session:
    """Edits the grid, and keeps in `rows` what it should then hold."""

    def __init__(self, grid, chance):
        self.grid, self.page, self.chance = grid, grid.page, chance
        self.rows = [["", ""]]
        self.words = (f"Name{number}" for number in count())

    def type(self):
        row, column = self.chance.randrange(len(self.rows)), self.chance.randrange(2)
        self.rows[row][column] = next(self.words)
        self.grid.type(row, column, 2, self.rows[row][column])

    def paste(self):
        first = self.chance.randrange(len(self.rows))
        block = [[next(self.words), next(self.words)] for _ in range(self.chance.randint(2, 3))]
        self.rows[first : first + len(block)] = block
        self.page.evaluate("(text) => navigator.clipboard.writeText(text)", "\n".join(map("\t".join, block)))
        self.grid.select(first, 0, 2)
        self.page.keyboard.press("Control+v")

    def add(self):
        """The new row's first cell opens for typing. It is filled or left blank."""
        self.grid.click_line(len(self.rows), 100)
        self.rows.append([self.chance.choice(["", next(self.words)]), ""])
        self.grid.fill_open_cell(self.rows[-1][0])

    def delete(self):
        if len(self.rows) == 1:
            self.add()
            return
        row = self.chance.randrange(len(self.rows))
        del self.rows[row]
        self.grid.click(row, 16)
        self.grid.element.get_by_role("button", name="Delete row").wait_for(state="attached")
        self.page.keyboard.press("Delete")

    def shown(self):
        return self.grid.element.evaluate(SHOWN_ROWS)


def test_a_random_sequence_of_edits(server, visit, grid, eventually):
    project = server.workspace.create("Letters")
    project.seeds.replace(pd.DataFrame(columns=COLUMNS))
    page = visit("seeds", project)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    session = Session(grid(page, "seed-grid"), random.Random(7))
    steps = [session.type, session.paste, session.add, session.delete] * 3
    session.chance.shuffle(steps)
    for step in [session.type, session.add, *steps, session.type]:
        step()
        filled = [row for row in session.rows if any(row)]
        eventually(lambda: project.seeds.frame().to_numpy().tolist(), filled)
        expect(page.get_by_test_id("stSidebarUserContent")).to_contain_text(project.next_undo().description)
        page.wait_for_selector("[data-test-script-state=notRunning]")
        session.grid.let_go()  # This also brings the accessibility tree up to date.
        expect(session.grid.element.locator("[role=gridcell][aria-selected=true]")).to_have_count(0)
        eventually(session.shown, session.rows)
    page.reload()
    eventually(session.shown, [*filled, ["", ""]])
