"""A project as one zip file."""

import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO

from canon.errors import CanonError, InputError
from canon.workspace.background.jobs import PROCESS
from canon.workspace.storage.disk import reporting_full_disk
from canon.workspace.storage.store import DATABASE, Store

MOST_FILES = 100_000
MOST_BYTES = 50 << 30
MOST_EXPANSION = 200
BYTES_ALWAYS_ALLOWED = 64 << 20

_SAFE_PATH = re.compile(r"(?:\w[\w.-]*/)*(?:\w[\w.-]*)?")
_LEFT_OUT = (DATABASE, PROCESS, "log.txt", "stop")


def write_archive(store: Store, file: IO[bytes]) -> None:
    """Pack the project. The database is copied first, and only the tables that it or a job names go in."""
    with (
        reporting_full_disk(),
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        tables = set(store.folder.glob("frames/*"))  # Listed early as well, to notice one that is deleted meanwhile.
        store.copy_database(Path(scratch, DATABASE))
        named = Store(Path(scratch)).names(store.folder)
        archive.write(Path(scratch, DATABASE), DATABASE)
        for path in sorted({*tables, *store.folder.glob("*/**/*")}):
            name = path.relative_to(store.folder).as_posix()
            is_table = name.startswith("frames/")
            is_kept = path.stem in named if is_table else path.name not in _LEFT_OUT
            if is_kept and _SAFE_PATH.fullmatch(name) and not path.is_symlink():
                try:
                    archive.write(path, name)
                except FileNotFoundError as error:  # A running job replaces its own files as it goes.
                    if is_table:
                        raise CanonError("The project changed while it was being packed. Export it again.") from error


def unpack_archive(file: IO[bytes], folder: Path) -> None:
    """Check an archive and unpack it into an empty folder."""
    try:
        with reporting_full_disk(), zipfile.ZipFile(file) as archive:
            _check(archive.infolist(), file.seek(0, 2), shutil.disk_usage(folder).free)
            archive.extractall(folder, [name for name in archive.namelist() if Path(name).name != PROCESS])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, FileExistsError, NotADirectoryError) as error:
        raise InputError(
            "This is not a whole project archive: it is damaged, cut short or another kind of file. "
            "Export the project again."
        ) from error


def _check(members: list[zipfile.ZipInfo], packed: int, free: int) -> None:
    size = sum(member.file_size for member in members)
    if DATABASE not in (member.filename for member in members):
        raise InputError("This zip file is not a Canon project. To load documents from a zip, use the Data page.")
    if unsafe := [member.filename for member in members if not _SAFE_PATH.fullmatch(member.filename)]:
        raise InputError(f"The archive holds the unsafe path “{unsafe[0]}”, so it was not opened. Export it again.")
    if len(members) > MOST_FILES or size > min(MOST_BYTES, max(BYTES_ALWAYS_ALLOWED, MOST_EXPANSION * packed)):
        raise InputError(
            f"The archive would expand to {size / 1e6:,.0f} MB in {len(members):,} files, so it was not opened. The "
            f"limits are {MOST_EXPANSION} times its own size, {MOST_BYTES >> 30} GB and {MOST_FILES:,} files."
        )
    if size > free:
        raise InputError(f"The project needs {size / 1e6:,.0f} MB, and the disk has {free / 1e6:,.0f} MB free.")
