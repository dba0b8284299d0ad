"""Writing files and folders so that a failure leaves what was there before."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import BinaryIO

from canon.errors import CanonError


def check_free(path: str | Path, *, overwrite: bool = False, folder: bool = False) -> Path:
    """Refuse a path that holds an earlier result. Call it before long work, to fail early."""
    path = Path(path).expanduser()
    if path.exists() and not (path.is_dir() if folder else path.is_file()):
        raise CanonError(f"{path} exists and is not a {'folder' if folder else 'file'}. Choose another name.")
    if file := next((parent for parent in path.parents if parent.is_file()), None):
        raise CanonError(f"{path} cannot be written, because {file} is not a folder. Choose another place.")
    if not overwrite and path.exists() and (not folder or any(path.iterdir())):
        raise CanonError(f"{path} already exists. Choose another name, or ask to replace it (--overwrite).")
    return path


def check_not_input(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse to write over what is being read, even where earlier output may be replaced."""
    for output, source in product(outputs, filter(None, inputs)):
        with suppress(OSError):  # one of them does not exist
            if output.expanduser().samefile(source.expanduser()):
                verb = "holds" if output.expanduser().is_dir() else "is"
                raise CanonError(f"{output} {verb} the input, which would be lost. Write the output somewhere else.")


@contextmanager
def atomic_file(path: str | Path, *, overwrite: bool = False) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the name `path` once the block has ended without an error."""
    target = check_free(path, overwrite=overwrite).resolve()
    draft = _draft(target.parent)
    try:
        with explained(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            check_free(path, overwrite=overwrite)
            draft.replace(target)
            _sync_folder(target.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_folder(path: str | Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty folder whose files appear at `path` once the block has ended without an error.

    In a folder that already exists, files of the same names are replaced and all others are kept.
    """
    target = check_free(path, overwrite=overwrite, folder=True).resolve()
    draft = _draft(target if target.exists() else target.parent)
    try:
        with explained(path):
            draft.mkdir(parents=True)
            yield draft
            files = [file for file in draft.rglob("*") if file.is_file()]
            with ThreadPoolExecutor() as threads:  # the system can then commit several files at once
                list(threads.map(_sync_file, files))
            if draft.parent == target:
                for file in files:
                    place = target / file.relative_to(draft)
                    place.parent.mkdir(parents=True, exist_ok=True)
                    file.replace(place)
            else:
                _sync_folder(draft)
                draft.replace(target)
            _sync_folder(draft.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_bytes(path: str | Path, data: bytes, *, overwrite: bool = False) -> None:
    with atomic_file(path, overwrite=overwrite) as file:
        file.write(data)


def write_text(path: str | Path, text: str, *, overwrite: bool = False) -> None:
    write_bytes(path, text.encode(), overwrite=overwrite)


def _draft(folder: Path) -> Path:
    return folder / f".canon-{secrets.token_hex(6)}.part"


def _sync_file(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise CanonError(f"{path} was not written: the disk is full. Free some space and try again.") from error
        raise CanonError(f"{path} was not written: {error.strerror or error}. Choose another place.") from error
