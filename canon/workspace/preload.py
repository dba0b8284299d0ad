"""Loading a large project in the background, before the first click needs it."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from canon.errors import CanonError
from canon.workspace import seed_advice
from canon.workspace.data import Data
from canon.workspace.explore import Explorer
from canon.workspace.project import Project

LEAST_MENTIONS = 100_000


def preload(project: Project) -> None:
    """Cheap to call at every click: it starts work only when the data or the current run is new."""
    with suppress(CanonError):  # The page that needs a damaged file reports it.
        if project.data.size >= LEAST_MENTIONS:
            run = project.runs.current()
            _start(project.folder, project.data, run and run.result_folders()[-1])


@lru_cache(maxsize=3)
def _start(folder: Path, data: Data, result_folder: Path | None) -> None:
    threading.Thread(target=_load, args=(Project(folder), data), daemon=True).start()


def _load(project: Project, data: Data) -> None:
    with suppress(CanonError):
        if (result := project.result()) is not None:
            Explorer.of(result).page(Explorer.of(result).find("a")[:1])
            project.questions()
        _ = data.figures
        seed_advice.explained(data, project.seeds.grid())
        seed_advice.suggested(data, project.seeds.frame())
