"""Steps that do not depend on each other, side by side. NumPy, Arrow and the kernels leave the other cores free."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

MOST_THREADS = 4
"""Each step holds the interpreter for part of its time, so more threads would mostly wait."""


def meanwhile(step: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> Future[T]:
    """Start a step in a thread of its own."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(step, *arguments, **named)
    thread.shutdown(wait=False)
    return future


def map_in_threads(step: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
    """The step's result for each item, in order."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
        return list(threads.map(step, items))
