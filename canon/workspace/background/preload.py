"""Loading a project in the background, before the first click needs it."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from canon.errors import CanonError
from canon.workspace.data import Part
from canon.workspace.explore import Explorer
from canon.workspace.project import Project
from canon.workspace.queries import seed_advice


def preload(project: Project) -> None:
    """Cheap to call at every click: it starts work only when data was added or a run has ended."""
    with suppress(CanonError):  # The page that needs a damaged file reports it.
        if project.data.size:
            run = project.runs.current()
            _start(project.folder, tuple(project.data.parts), run and run.result_folders()[-1])


@lru_cache(maxsize=3)
def _start(folder: Path, parts: tuple[Part, ...], result_folder: Path | None) -> None:
    threading.Thread(target=_load, args=(Project(folder),), daemon=True).start()


def _load(project: Project) -> None:
    with suppress(CanonError):
        if (result := project.result()) is not None:
            explorer = Explorer.of(result)
            explorer.page(explorer.find("a", only=explorer.filters[1])[:1])
            _ = explorer.columns_of
            project.questions()
        _ = project.data.figures
        seed_advice.explained(project.data, project.seeds.grid())
        seed_advice.suggested(project.data, project.seeds.grid())
