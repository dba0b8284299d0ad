"""Steps that do not depend on each other, side by side. NumPy, Arrow and the kernels leave the other cores free."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def meanwhile(step: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> Future[T]:
    """Start a step in a thread of its own."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(step, *arguments, **named)
    thread.shutdown(wait=False)
    return future
