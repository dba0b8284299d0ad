"""Executors whose tasks run in other processes."""

from concurrent.futures import Executor
from typing import Any, TypeVar

T = TypeVar("T")


class Remote(Executor):
    """An executor whose tasks run in other processes, so that their arguments and results are copies."""

    def share(self, value: Any) -> Any:
        """Send a value once. Wherever the handle is an argument of `submit`, the task gets the value."""
        raise NotImplementedError


def share(executor: Executor, value: T) -> T:
    """What to pass to `submit` in place of a large value that many tasks only read."""
    return executor.share(value) if isinstance(executor, Remote) else value
