"""The background process. It reads orders from the app that started it, one JSON object a line."""

import faulthandler
import json
import os
import pkgutil
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from canon.errors import CanonError
from canon.jit import compiling
from canon.workspace.background.jobs import COMPILING, Job
from canon.workspace.storage.disk import reporting_full_disk


def perform(work: str, job: Job) -> None:
    """Do the work and record how it ended."""
    try:
        with reporting_full_disk():
            with (job.folder / "log.txt").open("w") as log:
                os.dup2(log.fileno(), sys.stderr.fileno())
            faulthandler.enable()
            pkgutil.resolve_name(work)(job, **job.arguments)
    except CanonError as error:
        job.record("failed", str(error))
    except MemoryError:
        job.record("failed", "Memory ran out. Close other programs, or try with less data.")
    except Exception as error:
        job.record("failed", f"{type(error).__name__}: {error}\nThe details are in {job.folder / 'log.txt'}.")
        traceback.print_exc()
    else:
        job.record("stopped" if job.stopping else "finished")


def _flag_compiling(folder: Path) -> None:
    while compiling.active.wait():
        while compiling.active.is_set():
            with suppress(OSError):
                (folder / COMPILING).write_text(compiling.progress())
            time.sleep(compiling.SECONDS_BETWEEN_LOOKS)
        with suppress(OSError):
            (folder / COMPILING).unlink()


def _receive(orders: SimpleQueue[dict[str, str] | None]) -> None:
    """Orders are read in a thread of their own, so that a job can say why it waits while a warm-up compiles."""
    try:
        for order in map(json.loads, sys.stdin):
            if "folder" in order:
                threading.Thread(target=_flag_compiling, args=(Path(order["folder"]),), daemon=True).start()
            orders.put(order)
    finally:
        orders.put(None)


def main() -> None:
    orders: SimpleQueue[dict[str, str] | None] = SimpleQueue()
    threading.Thread(target=_receive, args=(orders,), daemon=True).start()
    while order := orders.get():
        if "folder" in order:
            perform(order["work"], Job(Path(order["folder"])))
        else:
            # Whatever spoils a warm-up spoils the job too, which has somewhere to report it.
            with suppress(Exception):
                pkgutil.resolve_name(order["work"])(order["argument"])


if __name__ == "__main__":
    main()
