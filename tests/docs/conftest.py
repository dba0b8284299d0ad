"""The documentation, cut into pages and code blocks."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest
import typer

from canon.cli import cli

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELLS = ("", "sh", "bash", "console")


@dataclass(frozen=True)
class Block:
    language: str
    code: str

    @property
    def commands(self):
        """The lines of a shell block that start with a program that the docs use."""
        lines = [line.removeprefix("$ ").strip() for line in self.code.replace("\\\n", " ").splitlines()]
        wanted = re.compile(r"(canon|make|python|echo|printf)( |$)")
        return [line for line in lines if self.language in SHELLS and wanted.match(line)]


@dataclass(frozen=True)
class Page:
    path: Path

    @property
    def text(self):
        return self.path.read_text("utf-8")

    @property
    def prose(self):
        return FENCE.sub("", self.text)

    @property
    def blocks(self):
        return [Block(*found) for found in FENCE.findall(self.text)]

    @property
    def commands(self):
        return [shlex.split(line, comments=True) for block in self.blocks for line in block.commands]


def pytest_generate_tests(metafunc):
    if "any_page" in metafunc.fixturenames:
        paths = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "sample_data" / "README.md"]
        names = sorted(path.relative_to(ROOT).as_posix() for path in paths)
        metafunc.parametrize("any_page", [Page(ROOT / name) for name in names], ids=names)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def page():
    return lambda name: Page(ROOT / name)


@pytest.fixture(scope="session")
def commands():
    return typer.main.get_command(cli).commands
