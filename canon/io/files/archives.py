"""Folders and zip files, as lists of the files in them. Nothing is ever unpacked to disk."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePosixPath

from canon.errors import InputError
from canon.io.files import limits
from canon.io.files.sources import Source, Upload, name_of, open_source, size_of, suffix_of

Sources = Source | Sequence[Source]
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, UnicodeDecodeError, OSError)
SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}


def check_expansion(name: str, size: int) -> None:
    if size > limits.MOST_ARCHIVE_BYTES:
        raise InputError(
            f"{name} expands to {size / 1e6:,.0f} MB or more, and the limit is "
            f"{limits.MOST_ARCHIVE_BYTES / 1e6:,.0f} MB. Split it into smaller parts."
        )


def _check_count(name: str, files: int) -> None:
    if files > limits.MOST_FILES:
        raise InputError(
            f"{name} holds more than {limits.MOST_FILES:,} files, which is the limit. "
            "Put the documents in one JSON Lines file."
        )


@contextmanager
def open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    """Open a zip file whose contents are within the limits."""
    name = name_of(source)
    try:
        with open_source(source) as file, zipfile.ZipFile(file) as archive:
            entries = archive.infolist()
            _check_count(name, len(entries))
            check_expansion(name, sum(entry.file_size for entry in entries))
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{name} is protected by a password. Save it without one.")
            yield archive
    except ZIP_ERRORS as error:
        raise InputError(f"{name} is damaged or not a zip file ({error}). Save or download it again.") from None


def is_collection(sources: Sources) -> bool:
    """Whether this is a folder, a zip file or a list of sources, and not a single file."""
    if not isinstance(sources, str | Path | Upload):
        return True
    return suffix_of(sources) == ".zip" or (not isinstance(sources, Upload) and Path(sources).expanduser().is_dir())


def label_of(sources: Sources) -> str:
    if isinstance(sources, str | Path | Upload):
        return name_of(sources)
    return name_of(sources[0]) if len(sources) == 1 else f"the {len(sources):,} files"


def list_files(sources: Sources) -> dict[str, Source]:
    """Every visible file by its relative path, in natural order (2 before 10)."""
    if not isinstance(sources, str | Path | Upload):
        files: dict[str, Source] = {}
        for source in sources:
            for path, file in list_files(source).items():
                files[_unused_path(path, files)] = file
    elif not is_collection(sources):
        files = {Path(name_of(sources)).name: sources}
    elif not isinstance(sources, Upload) and Path(sources).expanduser().is_dir():
        files = _folder_files(Path(sources).expanduser())
    else:
        files = _zip_files(sources)
    return dict(sorted(files.items(), key=lambda item: _natural_key(item[0])))


def _natural_key(path: str) -> tuple[str, str]:
    """Numbers compare by value, and "a.txt" comes before "a copy.txt"."""
    stem = path.removesuffix(PurePosixPath(path).suffix) if not path[-1:].isdigit() else path
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), stem), path


def _unused_path(path: str, files: Mapping[str, Source]) -> str:
    """Files of one name from several folders are told apart as a file manager does it: a.txt, a (2).txt."""
    suffix = PurePosixPath(path).suffix
    numbered = (f"{path.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    return path if path not in files else next(other for other in numbered if other not in files)


def unread_note(name: str, paths: list[str]) -> list[str]:
    more = f" and {len(paths) - 5:,} more" if len(paths) > 5 else ""
    return [f"{name}: left out files of other kinds: {', '.join(paths[:5])}{more}."] if paths else []


def _is_visible(part: str) -> bool:
    return not part.startswith((".", "~$")) and part.lower() not in SYSTEM_FILES


def _folder_files(root: Path) -> dict[str, Source]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    files: dict[str, Source] = {}
    for folder, folders, names in os.walk(root, onerror=refuse):
        folders[:] = filter(_is_visible, folders)
        for path in (Path(folder, name) for name in names if _is_visible(name)):
            files[os.fsencode(path.relative_to(root).as_posix()).decode("utf-8", "backslashreplace")] = path
        _check_count(str(root), len(files))
    return files


def check_total_size(name: str, files: Sequence[Source]) -> None:
    check_expansion(name, sum(size_of(file) for file in files if isinstance(file, Upload) or Path(file).exists()))


def _zip_files(source: Source) -> dict[str, Source]:
    files: dict[str, Source] = {}
    with open_zip(source) as archive:
        for entry in archive.infolist():
            parts = [part for part in entry.filename.replace("\\", "/").split("/") if part not in ("", ".", "..")]
            if entry.is_dir() or not parts or not all(map(_is_visible, parts)):
                continue
            if (path := "/".join(parts)) in files:
                raise InputError(f"{name_of(source)} holds two files called {path}. Rename one.")
            with archive.open(entry) as member:  # never inflate more than the entry declares
                files[path] = Upload(f"{name_of(source)}/{path}", member.read(entry.file_size + 1))
    # Zipping a folder puts its name before every path. Without it, the zip and the folder give the same ids.
    shared = len(os.path.commonprefix([PurePosixPath(path).parts[:-1] for path in files]))  # noqa: RUF071
    return {path.split("/", shared)[-1]: file for path, file in files.items()}


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
