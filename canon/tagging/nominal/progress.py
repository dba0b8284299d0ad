"""Telling a caller how far training has come."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from typing import TypeVar

from canon.parallel import meanwhile

Progress = Callable[[str, float], None]
"""Is told the name of the present step, and the share of all the work that is done."""
Advance = Callable[[float], None]
"""Is told the share of one piece of work that is done."""
First = TypeVar("First")
Second = TypeVar("Second")

LEAST_CHANGE = 0.005
WAITING_SECONDS = 0.2


def quietly(*_: object) -> None:
    """The callback that shows nothing."""


def part_of(advance: Advance, start: float, end: float) -> Advance:
    """The callback for a piece of work that takes the whole from the share `start` to `end`."""
    return lambda share: advance(start + share * (end - start))


def as_step(progress: Progress, step: str) -> Advance:
    """The callback that reports a step when it begins, and whenever its share has grown enough to be seen."""
    shown = -1.0

    def advance(share: float) -> None:
        nonlocal shown
        if share >= shown + LEAST_CHANGE:
            shown = share
            progress(step, share)

    return advance


def side_by_side(
    first: Callable[[Advance], First], second: Callable[[Advance], Second], advance: Advance
) -> tuple[First, Second]:
    """Do two pieces of work at once, and report their mean share from the caller's thread.

    If `advance` raises an error, as it does when a user stops a job, both pieces end.
    """
    shares, ended = [0.0, 0.0], threading.Event()

    def note_first(share: float) -> None:
        if ended.is_set():
            raise CancelledError
        shares[0] = share

    def note_second(share: float) -> None:
        shares[1] = share
        advance(sum(shares) / 2)

    other = meanwhile(first, note_first)
    try:
        result = second(note_second)
        while wait([other], WAITING_SECONDS).not_done:
            note_second(1)
        return other.result(), result
    finally:
        ended.set()
