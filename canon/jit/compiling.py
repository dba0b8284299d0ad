"""Whether this process is waiting for kernels to compile. This module does not import numba, which is slow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

MESSAGE = "Compiling. This happens once after installing, and can take a minute"
SECONDS_BETWEEN_LOOKS = 0.25

active = Event()
_counters: list[Callable[[], tuple[int, int]]] = []


def progress() -> str:
    """How far a batch has come, or "" outside one."""
    return "".join("{} of {} parts done".format(*count()) for count in _counters[:1])


def end() -> None:
    """Note that one kernel is compiled. A batch of them stays active to its end."""
    if not _counters:
        active.clear()


@contextmanager
def batch(count: Callable[[], tuple[int, int]]) -> Iterator[None]:
    """For the time in which several kernels are compiled. `count` says how many are done, and how many there are."""
    _counters.append(count)
    active.set()
    try:
        yield
    finally:
        _counters.remove(count)
        end()
