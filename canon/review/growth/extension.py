"""Placing new mentions: a small run on them and an excerpt of the earlier ones, which are held in their rows."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from canon.corpus.frames import as_text, document_problems, mention_problems
from canon.errors import InputError
from canon.models.constraints import NotEntity
from canon.results.corrections import apply_decisions
from canon.results.decisions import Decision, constraints_of
from canon.results.reassign import places_in
from canon.results.result import Result
from canon.review.growth.excerpt import take_excerpt, text_of
from canon.review.growth.splice import Splice, stacked
from canon.sampling.driver import stream
from canon.sampling.settings import Settings
from canon.sampling.snapshot import Snapshot

_READ_BY_MODELS = ["mention", "doc_id", "type", "left", "right", "start"]


class Extension:
    """New mentions for a result, to be run sweep by sweep. The arguments are those of `extend`."""

    def __init__(
        self,
        result: Result,
        mentions: pd.DataFrame,
        *,
        documents: pd.DataFrame | None = None,
        decisions: Sequence[Decision] = (),
    ) -> None:
        problems = mention_problems(mentions)
        if documents is not None and not problems:
            ids = pd.concat([text_of(frame, "doc_id").drop_duplicates() for frame in (mentions, result.mentions)])
            problems = document_problems(documents, ids.to_frame("doc_id") if "doc_id" in mentions else mentions)
        if problems:
            raise InputError(problems)
        self._earlier, self._new, self._decisions = result, mentions.copy(deep=False), decisions
        self._excerpt = excerpt = take_excerpt(result, mentions)
        old = result.mentions.filter(_READ_BY_MODELS).iloc[excerpt.positions]
        self._mentions = stacked(old, mentions.filter(_READ_BY_MODELS))
        self._documents = None
        if documents is not None:
            wanted = text_of(self._mentions, "doc_id").drop_duplicates()
            texts = documents[places_in(wanted, as_text(documents["doc_id"])) >= 0]
            self._documents = texts if len(texts) else None
        self._settings = Settings.from_json(result.info["settings"])

    def _left_out(self) -> NotEntity:
        """The new mentions that are junk, or whose spelling is too rare in all the mentions together."""
        size, left_out = len(self._earlier.mentions), np.zeros(len(self._new), np.bool_)
        for constraint in constraints_of(self._decisions):
            if isinstance(constraint, NotEntity):
                left_out[[m - size for m in constraint.mentions if 0 <= m - size < len(left_out)]] = True
        if self._settings.min_count > 1:
            both = pd.concat([text_of(frame, "mention") for frame in (self._earlier.mentions, self._new)])
            spelling = both.factorize()[0]
            left_out |= np.bincount(spelling)[spelling[size:]] < self._settings.min_count
        return NotEntity(tuple((len(self._excerpt.row) + np.flatnonzero(left_out)).tolist()))

    def stream(
        self, *, checkpoint: str | Path | None = None, executor: Executor | None = None
    ) -> Generator[Snapshot, None, None]:
        """The small run's snapshots. Pass the last to `result`."""
        left_out = self._left_out()
        twin = self._excerpt.twin.copy()
        twin[np.array(left_out.mentions, np.int64) - len(self._excerpt.row)] = -1
        return stream(
            self._mentions,
            self._excerpt.seeds,
            documents=self._documents,
            settings=replace(self._settings, min_count=1, threshold=self._earlier.info["threshold"]),
            constraints=[*replace(self._excerpt, twin=twin).constraints(), left_out],
            checkpoint=checkpoint,
            executor=executor,
        )

    def result(self, snapshot: Snapshot) -> Result:
        """The result for all the mentions."""
        spliced = Splice(self._earlier, self._excerpt, self._new, snapshot.result()).result()
        return apply_decisions(spliced, self._decisions)


def extend(
    result: Result,
    mentions: pd.DataFrame,
    *,
    documents: pd.DataFrame | None = None,
    decisions: Sequence[Decision] = (),
) -> Result:
    """Add mentions to a result, with its seeds and settings. Each joins a row or starts one.

    The earlier mentions keep their positions, rows and probabilities, and every row keeps its id.

    Args:
        result: A run's result, corrected or not. It is not changed.
        mentions: The new mentions only. A `doc_id` that the result has already continues that document.
        documents: `doc_id` and `text`, for the new documents and as many of the earlier ones as are at hand.
        decisions: All decisions so far, so that a fixed cell holds even against what the new mentions show.
    """
    extension = Extension(result, mentions, documents=documents, decisions=decisions)
    return extension.result(deque(extension.stream(), maxlen=1)[0])
