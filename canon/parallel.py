"""Running independent steps side by side, in threads or in batches on an executor.

Threads help because NumPy, Arrow and the kernels release the GIL.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import chain, pairwise
from threading import Lock
from typing import ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

BATCH_CHARACTERS = 200_000
MOST_BATCHES = 256
MOST_THREADS = 4
"""Each step holds the interpreter for part of its time, so more threads would mostly wait."""


class _OneMatrixThread:
    """Keeps the matrix library from starting threads of its own, which would compete with ours for the cores.

    The limit is the whole process's, so it is lifted only when the last thread that needs it leaves.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users and os.environ.get("OPENBLAS_NUM_THREADS") != "1":
                from threadpoolctl import threadpool_limits

                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


one_matrix_thread = _OneMatrixThread()


def meanwhile(step: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> Future[T]:
    """Start a step in a thread of its own."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(step, *arguments, **named)
    thread.shutdown(wait=False)
    return future


def map_in_threads(step: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
    """The step's result for each item, in order."""
    items = list(items)
    if len(items) == 1:
        return [step(items[0])]
    with one_matrix_thread, ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
        return list(threads.map(step, items))


def map_batches(work: Callable[[Sequence[str]], T], texts: Sequence[str], executor: Executor | None) -> Iterator[T]:
    """The work's result for each run of texts, in order. With no executor, all the texts are one run."""
    if executor is None:
        return map(work, [texts])
    ends = np.cumsum([len(text) for text in texts])
    batch = ends // max(BATCH_CHARACTERS, ends.max(initial=0) // MOST_BATCHES)
    cuts = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(texts)]
    return executor.map(work, [texts[first:end] for first, end in pairwise(cuts)])


def _listed(work: Callable[[Sequence[str]], Iterable[T]], texts: Sequence[str]) -> list[T]:
    return list(work(texts))


def map_texts(
    work: Callable[[Sequence[str]], Iterable[T]], texts: Sequence[str], executor: Executor | None
) -> Iterator[T]:
    """The work's result for each text, in order."""
    return chain.from_iterable(map_batches(work if executor is None else partial(_listed, work), texts, executor))
