"""Looking names up in a project's table, and the switch that lets other programs do so."""

import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from canon.corpus.seeds import RESERVED_COLUMNS
from canon.errors import CanonError
from canon.io.files.atomic import write_text
from canon.io.runs import kind_columns
from canon.results.result import Result
from canon.workspace.project import Project
from canon.workspace.wording import count

if TYPE_CHECKING:
    from canon.review.link.linker import Linker

LIST_SERVICE = "list"
"""Under this part of its path, the endpoint serves the project's list in place of its table."""
SECRETS = ".endpoints"
_reading = threading.Lock()


@lru_cache(maxsize=3)
def _linker(result: Result) -> "Linker":
    from canon.review.link.linker import Linker

    return Linker(result)


def linker_of(project: Project, *, in_list: bool = False) -> "Linker":
    """A linker for the project's table with all its decisions, or for its list, shared between clicks and requests."""
    if in_list:
        return project.list.linker()
    if (result := project.result()) is None:
        raise CanonError("The project has no table yet. Start a run first.")
    with _reading:
        return _linker(result)


def get_ready(project: Project) -> None:
    """Make the linker in the background, while a name is being typed."""

    def make() -> None:
        with suppress(CanonError):  # The look-up that needs it reports this.
            linker_of(project)

    if not _reading.locked():
        threading.Thread(target=make, daemon=True).start()


def describe(row: Mapping[str, Any]) -> str:
    """One line that tells a table's row, or a list's entry, from its namesakes."""
    own = *RESERVED_COLUMNS, *kind_columns(row.keys())
    cells = [f"{column}: {cell}" for column, cell in row.items() if cell and column not in own]
    size = row.get("mention_count")
    return " · ".join([*cells, count(size, "mention")] if isinstance(size, int) else [f"id {row['entity']}", *cells])


class Endpoint:
    """A project's reconciliation endpoint, which is off until it is enabled.

    Its secret is kept beside the project's folder, so that no archive carries one out or brings one in.
    """

    def __init__(self, project: Project) -> None:
        self._id = project.id
        self._file = project.folder.parent / SECRETS / project.id

    @property
    def path(self) -> str | None:
        """What follows the app's address in the endpoint's URL. None while it is off."""
        secret = self._secret()
        return f"/reconcile/{self._id}/{secret}" if secret else None

    def enable(self) -> None:
        """Switch it on, under a new secret unless it is on already."""
        if not self._secret():
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            write_text(self._file, secrets.token_urlsafe(32), overwrite=True)

    def disable(self) -> None:
        """Switch it off. Its URL never works again."""
        self._file.unlink(missing_ok=True)

    def admits(self, secret: str) -> bool:
        own = self._secret()
        return bool(own) and secrets.compare_digest(own.encode(), secret.encode(errors="replace"))

    def _secret(self) -> str:
        try:
            return self._file.read_text("utf-8", "replace").strip()
        except FileNotFoundError:
            return ""
