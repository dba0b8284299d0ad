"""Spreading work on texts over an executor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

BATCH_CHARACTERS = 200_000
MOST_BATCHES = 256

T = TypeVar("T")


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
