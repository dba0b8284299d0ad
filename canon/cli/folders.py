"""Run folders on the command line: saying that one is unfinished, and writing to one in turn."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from canon.cli.console import tell
from canon.errors import UNFINISHED, CanonError


def is_finished(folder: Path) -> bool | None:
    """Whether the run in this folder went on to its end. None if the folder holds no run."""
    from canon.io.runs import read_run_info

    with suppress(CanonError):
        return read_run_info(folder).get("finished")
    return None


def warn_if_unfinished(folder: Path) -> None:
    if is_finished(folder) is False:
        tell(f"{folder}: {UNFINISHED} To finish it, repeat `canon run` with --resume.")


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """Keep other commands from replacing the run in this folder, and wait for any that is doing so."""
    from filelock import FileLock, Timeout

    from canon.io.runs import lock_file

    if not lock_file(folder).parent.is_dir():  # There is no run to lose.
        yield
        return
    lock = FileLock(lock_file(folder))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        tell(f"Waiting for another command that is changing {folder}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
