"""The folder that holds a user's projects."""

import os
import re
import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO

from canon.errors import CanonError
from canon.workspace.background.jobs import PROCESS, Job
from canon.workspace.project import Project
from canon.workspace.samples import SAMPLES, load_sample
from canon.workspace.storage.archive import unpack_archive
from canon.workspace.storage.disk import reporting_full_disk
from canon.workspace.storage.store import DATABASE, Store

PARTIAL = ".partial"
SECONDS_UNTIL_ABANDONED = 86_400
_ID = re.compile("[0-9a-f]{12}")
_welcoming = threading.Lock()


@dataclass(frozen=True)
class Listing:
    """A project in the workspace. If it cannot be opened, `problem` says why."""

    id: str
    name: str
    changed: float
    problem: str = ""


class Workspace:
    """Projects in a folder: the one given, else `$CANON_WORKSPACE`, else `Canon` in the home folder."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder or os.environ.get("CANON_WORKSPACE") or "~/Canon").expanduser().absolute()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def projects(self) -> list[Listing]:
        """Every project, the last changed first."""
        folders = [path.parent for path in self.folder.glob(f"*/{DATABASE}") if _ID.fullmatch(path.parent.name)]
        return sorted(map(_listing, folders), key=lambda listing: -listing.changed)

    def open(self, id_: str) -> Project:
        return Project(self._folder(id_))

    def create(self, name: str) -> Project:
        with self._new_folder() as (draft, id_):
            Store.initialise(draft)
            Project(draft).rename(self._unused(name))
        return self.open(id_)

    def create_sample(self, sample: str = "politics") -> Project:
        """A new project that holds one of `SAMPLES`, ready to run."""
        if sample not in SAMPLES:
            raise CanonError(f"There is no sample “{sample}”. Choose one of: {', '.join(SAMPLES)}.")
        with self._new_folder() as (draft, id_):
            Store.initialise(draft)
            project = Project(draft)
            project.rename(self._unused(SAMPLES[sample]))
            load_sample(project, sample)
        return self.open(id_)

    def welcome(self) -> None:
        """Give a workspace that has never had a project the first sample, and clear away what a crash left."""
        with _welcoming:
            if not (marker := self.folder / ".welcomed").exists():
                if not self.projects():
                    self.create_sample()
                marker.touch()
            for leftover in self.folder.glob("[0-9a-f]" * 12 + PARTIAL):
                with suppress(OSError):
                    if time.time() - leftover.stat().st_ctime > SECONDS_UNTIL_ABANDONED:
                        shutil.rmtree(leftover)

    def import_archive(self, archive: str | Path | IO[bytes]) -> Project:
        """Add an exported project as a new one. No existing project is touched."""
        if isinstance(archive, str | Path):
            with Path(archive).open("rb") as file:
                return self.import_archive(file)
        with self._new_folder() as (draft, id_):
            unpack_archive(archive, draft)
            project = Project(draft)
            project.check()
            project.rename(self._unused(project.name))
        return self.open(id_)

    def delete(self, id_: str) -> None:
        """End the project's jobs and remove it for good. This works on a damaged project too."""
        folder = self._folder(id_)
        for path in folder.glob(f"*/*/{PROCESS}"):
            Job(path.parent).kill()
        shutil.rmtree(folder.rename(folder.with_suffix(PARTIAL)))

    def _folder(self, id_: str) -> Path:
        if not _ID.fullmatch(id_) or not (self.folder / id_).is_dir():
            raise CanonError("That project is not in this workspace. It may have been deleted.")
        return self.folder / id_

    def _unused(self, name: str) -> str:
        taken = {listing.name for listing in self.projects()}
        name = name.strip()
        return next(option for n in count(1) if (option := f"{name} ({n})" if n > 1 else name) not in taken)

    @contextmanager
    def _new_folder(self) -> Iterator[tuple[Path, str]]:
        """A folder that joins the workspace, under the id, only if the block ends well."""
        id_ = uuid.uuid4().hex[:12]
        draft = self.folder / f"{id_}{PARTIAL}"
        try:
            with reporting_full_disk():
                draft.mkdir()
                yield draft, id_
                draft.rename(self.folder / id_)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _listing(folder: Path) -> Listing:
    changed = max(path.stat().st_mtime for path in (folder / DATABASE, folder / "runs") if path.exists())
    try:
        return Listing(folder.name, Project(folder).name, changed)
    except CanonError as error:
        return Listing(folder.name, f"Project {folder.name}", changed, str(error))
