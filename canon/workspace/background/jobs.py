"""Long work in a process of its own, which outlives the page and the app that started it.

A job is a folder. The app writes `job.json`, `process.json` and the `stop` flag; the worker writes `status.json`
and the `compiling` flag.
"""

import json
import shutil
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import psutil

from canon.errors import CanonError
from canon.jit import compiling
from canon.workspace.storage import disk

State = Literal["running", "finished", "stopped", "failed"]
WarmUp = tuple[Callable[[str], object], str]
"""A module-level function that loads what some work needs, and its argument."""

PROCESS, COMPILING = "process.json", "compiling"
SECONDS_BETWEEN_REPORTS = 0.2


@dataclass(frozen=True)
class Status:
    """`fraction` is None until the work can tell; `detail` is whatever it reported; `error` is why it failed."""

    state: State
    message: str = ""
    fraction: float | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)
    error: str = ""


class StoppedError(Exception):
    """The user has asked the job to stop."""


class Job:
    """The app's view of a job, and the worker's: the work gets one as its first argument."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reported = 0.0
        self._report: dict[str, Any] = {}

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def project_folder(self) -> Path:
        return self.folder.parent.parent

    @property
    def arguments(self) -> dict[str, Any]:
        return _order(self.folder)["arguments"]

    @property
    def started(self) -> float:
        return _order(self.folder)["started"]

    @property
    def status(self) -> Status:
        alive = self._process() is not None  # Asked first: a worker writes its last status and then exits.
        try:
            saved = disk.read_json(self.folder / "status.json") or {"state": "running", "message": "Starting"}
        except CanonError as error:
            return Status("running" if alive else "failed", error=str(error))
        if saved["state"] == "running" and not alive:
            saved |= {"state": "failed", "error": self._cause_of_death()}
        elif saved["state"] == "running":
            with suppress(OSError):
                progress = (self.folder / COMPILING).read_text()
                saved["message"] = f"{compiling.MESSAGE} ({progress})" if progress else compiling.MESSAGE
        return Status(**saved)

    @property
    def running(self) -> bool:
        return self.status.state == "running"

    @property
    def stopping(self) -> bool:
        """Whether a stop was asked for. The work should check this often, save what it has and return."""
        return (self.folder / "stop").exists()

    def stop(self) -> None:
        with disk.reporting_full_disk():
            (self.folder / "stop").touch()

    def abandon(self) -> None:
        """Stop at once, for work that would have nothing to save."""
        self.stop()
        self.kill()
        if disk.read_json(self.folder / "status.json").get("state", "running") == "running":
            with disk.reporting_full_disk():
                self.record("stopped")

    def withdraw_stop(self) -> None:
        (self.folder / "stop").unlink(missing_ok=True)

    def kill(self) -> None:
        """End the worker at once."""
        if process := self._process():
            with suppress(psutil.NoSuchProcess):
                process.kill()
            while self._process():
                time.sleep(0.01)

    def wait(self, timeout: float | None = None) -> Status:
        """Block until the job has ended, or for `timeout` seconds."""
        began = time.monotonic()
        while (status := self.status).state == "running" and (timeout is None or time.monotonic() - began < timeout):
            time.sleep(0.05)
        return status

    def report(self, message: str, fraction: float | None = None, **detail: Any) -> None:
        """Tell the app how far the work is. Cheap: with an unchanged message it writes five times a second at most."""
        is_new = message != self._report.get("message")
        self._report = {"message": message, "fraction": fraction, "detail": detail}
        if is_new or time.monotonic() - self._reported >= SECONDS_BETWEEN_REPORTS:
            self.record("running")

    def advance(self, message: str, fraction: float) -> None:
        """Report progress, or raise StoppedError if the user has asked the job to stop."""
        if self.stopping:
            raise StoppedError
        self.report(message, fraction)

    def record(self, state: State, error: str = "") -> None:
        disk.write_json(self.folder / "status.json", {**self._report, "state": state, "error": error})
        self._reported = time.monotonic()

    def launch(self, work: Callable[..., object], warm_up: WarmUp | None = None) -> None:
        """Hand the job to a worker: the one that `keep_ready(warm_up)` started, or else a new one."""
        worker = _take_spare(warm_up) or _Worker.start()
        try:
            disk.write_json(self.folder / PROCESS, {"pid": worker.process.pid, "token": worker.token})
            self.withdraw_stop()
            for name in "status.json", COMPILING:
                (self.folder / name).unlink(missing_ok=True)
            worker.send({"work": _name(work), "folder": str(self.folder.absolute())})
        finally:
            worker.release()

    def _process(self) -> psutil.Process | None:
        with suppress(CanonError, KeyError, psutil.Error):
            saved = disk.read_json(self.folder / PROCESS)
            process = psutil.Process(saved["pid"])
            if process.cmdline()[-2:] == [_WORKER_MODULE, saved["token"]]:  # Process ids are reused.
                return process
        return None

    def _cause_of_death(self) -> str:
        if disk.is_full(self.folder):
            return disk.DISK_FULL
        log = self.folder / "log.txt"
        lines = log.read_text(errors="replace").strip().splitlines() if log.is_file() else []
        cause = next((line for line in lines if line.startswith("Fatal Python error")), "")
        return "The background process ended before it had finished. " + (
            cause or "It was killed, the computer was shut down, or memory ran out."
        )


@lru_cache(maxsize=256)
def _order(folder: Path) -> dict[str, Any]:
    """A job's `job.json`, which never changes. A run's holds every decision, so it can be long."""
    if not (order := disk.read_json(folder / "job.json")):
        raise CanonError("That run or task has been deleted, perhaps in another tab.")
    return order


def _is_whole(job: Job) -> bool:
    with suppress(CanonError):
        return bool(_order(job.folder))
    return False


class Jobs:
    """A project's jobs of one kind, numbered from 1."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def all(self) -> list[Job]:
        """Newest first, without the `damaged`."""
        return [job for job in self._listed() if _is_whole(job)]

    def damaged(self) -> list[Job]:
        """The jobs whose arguments cannot be read. They can only be deleted."""
        return [job for job in self._listed() if not _is_whole(job)]

    def _listed(self) -> list[Job]:
        jobs = [Job(path.parent) for path in self.folder.glob("*/job.json") if path.parent.name.isdecimal()]
        return sorted(jobs, key=lambda job: -job.number)

    def latest(self) -> Job | None:
        return next(iter(self.all()), None)

    def start(self, work: Callable[..., object], *, warm_up: WarmUp | None = None, **arguments: Any) -> Job:
        """Call `work(job, **arguments)` in the background. It is a module-level function; the arguments are JSON.

        The work keeps its output in `job.folder`. A `CanonError` that it raises becomes the status's `error`.
        """
        with disk.reporting_full_disk():
            job = self._new_job()
            try:
                disk.write_json(job.folder / "job.json", {"started": time.time(), "arguments": arguments})
                job.launch(work, warm_up)
            except BaseException:
                shutil.rmtree(job.folder, ignore_errors=True)
                raise
        return job

    def add_finished(self, **arguments: Any) -> Job:
        """A job with no worker, whose folder takes output that was made elsewhere."""
        with disk.reporting_full_disk():
            job = self._new_job()
            job.record("finished")
            disk.write_json(job.folder / "job.json", {"started": time.time(), "arguments": arguments})
        return job

    def delete(self, job: Job) -> None:
        """Remove a job and its output. Its empty folder stays, so that its number is not used again."""
        job.kill()
        (job.folder / "job.json").unlink(missing_ok=True)
        shutil.rmtree(job.folder)
        job.folder.mkdir()

    def _new_job(self) -> Job:
        self.folder.mkdir(exist_ok=True)
        while True:
            taken = [int(path.name) for path in self.folder.iterdir() if path.name.isdecimal()]
            folder = self.folder / str(max(taken, default=0) + 1)
            with suppress(FileExistsError):
                folder.mkdir()
                return Job(folder)


_WORKER_MODULE = "canon.workspace.background.worker"


@dataclass(frozen=True)
class _Worker:
    """A process that does what its standard input says, and exits when that is closed."""

    process: subprocess.Popen[str]
    token: str

    @classmethod
    def start(cls) -> "_Worker":
        token = uuid.uuid4().hex
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", _WORKER_MODULE, token],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()
        # Its command line is what marks it as alive, and that appears a moment after the process does.
        with suppress(psutil.Error):
            while process.poll() is None and token not in psutil.Process(process.pid).cmdline():
                time.sleep(0.001)
        return cls(process, token)

    def send(self, order: Mapping[str, str]) -> None:
        try:
            print(json.dumps(order), file=self.process.stdin, flush=True)
        except BrokenPipeError as error:
            raise CanonError("The background process could not start. Try again.") from error

    def release(self) -> None:
        if self.process.stdin:
            with suppress(BrokenPipeError):
                self.process.stdin.close()


_spares: dict[WarmUp, _Worker] = {}
_spares_lock = threading.Lock()


def keep_ready(warm_up: WarmUp) -> None:
    """Have a worker call `warm_up` and wait, so that the next job with the same `warm_up` starts at once."""
    with _spares_lock:
        if warm_up not in _spares:
            _spares[warm_up] = worker = _Worker.start()
            worker.send({"work": _name(warm_up[0]), "argument": warm_up[1]})


def _take_spare(warm_up: WarmUp | None) -> _Worker | None:
    with _spares_lock:
        worker = _spares.pop(warm_up, None) if warm_up else None
    return worker if worker and worker.process.poll() is None else None


def _name(function: Callable[..., object]) -> str:
    return f"{function.__module__}:{function.__qualname__}"
