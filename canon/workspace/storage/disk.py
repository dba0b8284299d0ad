"""A project's small JSON files, and what to say when a file is damaged or the disk is full."""

import errno
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from canon.errors import CanonError
from canon.io.files.atomic import write_text

DISK_FULL = "The disk is full, so this was not saved. All that you saved before is safe. Free some space and try again."
LEAST_FREE_BYTES = 1 << 20


@contextmanager
def reporting_full_disk() -> Iterator[None]:
    """Give one message for a full disk, without the paths of a project's inner files."""
    try:
        yield
    except (OSError, CanonError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise CanonError(DISK_FULL) from error
        raise


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < LEAST_FREE_BYTES


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data), overwrite=True)


def read_json(path: Path) -> dict[str, Any]:
    """The file's contents, or nothing if it has not been written."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise damaged(path) from error


def damaged(path: Path) -> CanonError:
    return CanonError(f"The file {path} is damaged or cut short. Restore it from a backup, or import an archive.")
