"""Placing new mentions: a small run on them and an excerpt of the earlier ones, which are held in their rows."""

import zlib
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from canon.corpus.frames import as_text, document_problems, mention_problems
from canon.errors import InputError
from canon.io.headers import find_column
from canon.models.constraints import NotEntity
from canon.models.document.settings import DocumentSettings
from canon.results.corrections import bound_baseline, joined, with_decisions
from canon.results.frames import as_inputs
from canon.results.result import Result
from canon.results.rules import Decision, constraints_of, fitting
from canon.results.state import TableState, places_in
from canon.review.growth.addition import add_answer
from canon.review.growth.excerpt import take_excerpt, text_of
from canon.review.records import evidence_columns
from canon.roles.findings import Findings, ReadDocuments, kinds_of, no_findings, updated
from canon.sampling.driver import stream
from canon.sampling.settings import Settings
from canon.sampling.snapshot import Snapshot

if TYPE_CHECKING:
    from canon.tagging.nominal.tagger import Tagger

KEPT_INFO = ("settings", "threshold", "layout", "columns")
"""What the earlier result says of these stays true of the whole."""


def stacked(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """One frame after the other. A column that one lacks, or that has two types, becomes text."""
    columns = [*earlier.columns, *later.columns.difference(earlier.columns, sort=False)]
    mixed = [c for c in columns if c not in earlier or c not in later or earlier[c].dtype != later[c].dtype]
    frames = [frame.reindex(columns=columns) for frame in (earlier, later)]
    for frame in frames:
        for column in mixed:
            frame[column] = as_text(frame[column])
    return pd.concat(frames, ignore_index=True)


def _with_known_headings(mentions: pd.DataFrame, result: Result) -> pd.DataFrame:
    """The table, with a heading such as “E-mail” spelt as the run's evidence column “email” is."""
    new = [heading for heading in mentions if isinstance(heading, str) and heading not in result.inputs]
    missing = [heading for heading in evidence_columns(result) if heading not in mentions]
    return mentions.rename(columns={own: heading for heading in missing if (own := find_column(new, heading))})


class Extension:
    """New mentions for a result, to be run sweep by sweep. The arguments are those of `extend`."""

    def __init__(
        self,
        result: Result,
        mentions: pd.DataFrame,
        *,
        documents: pd.DataFrame | None = None,
        tagger: "Tagger | None" = None,
        decisions: Sequence[Decision] = (),
    ) -> None:
        problems = mention_problems(mentions)
        if documents is not None and not problems:
            ids = pd.concat([text_of(frame, "doc_id").drop_duplicates() for frame in (mentions, result.mentions)])
            problems = document_problems(documents, ids.to_frame("doc_id") if "doc_id" in mentions else mentions)
        if problems:
            raise InputError(problems)
        mentions = _with_known_headings(mentions, result)
        self._decisions = joined(result.decisions, decisions)
        result = with_decisions(result, fitting(self._decisions, len(result.inputs)))
        self._earlier, self._new = result, as_inputs(mentions)
        self._excerpt = excerpt = take_excerpt(result, mentions)
        old = result.inputs.iloc[excerpt.positions]
        self._mentions = stacked(old, self._new)
        self._documents, self._tagger = None, tagger
        if documents is not None:
            wanted = text_of(self._mentions, "doc_id").drop_duplicates()
            texts = documents[places_in(wanted, as_text(documents["doc_id"])) >= 0]
            self._documents = texts if len(texts) else None
        self._settings = Settings.from_json(result.info["settings"])
        if isinstance(model := self._settings.model, DocumentSettings):  # an excerpt is too little to choose columns by
            self._settings = replace(self._settings, model=replace(model, evidence=evidence_columns(result)))

    def _left_out(self) -> NotEntity:
        """The new mentions that are junk, or whose spelling is too rare in all the mentions together."""
        size, left_out = len(self._earlier.mentions), np.zeros(len(self._new), np.bool_)
        for constraint in constraints_of(self._decisions):
            if isinstance(constraint, NotEntity):
                left_out[[m - size for m in constraint.mentions if 0 <= m - size < len(left_out)]] = True
                left_out |= self._new["mention"].isin(constraint.spellings).to_numpy()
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
            tagger=self._tagger,
            settings=replace(self._settings, min_count=1, threshold=self._earlier.info["threshold"]),
            constraints=[*replace(self._excerpt, twin=twin).constraints(), left_out],
            checkpoint=checkpoint,
            executor=executor,
        )

    def result(self, snapshot: Snapshot) -> Result:
        """The result for all the mentions."""
        earlier, answer = self._earlier, snapshot.result()
        inputs = stacked(earlier.inputs, self._new)
        undecided = replace(earlier.state, fixed_cells={}, chosen_names={})
        state = add_answer(undecided, self._excerpt, answer.state, inputs)
        both_inputs = f"{earlier.info['input']} {answer.info['input']}"
        info = {
            **earlier.info,
            **{name: value for name, value in answer.info.items() if name not in KEPT_INFO},
            "finished": earlier.info["finished"] and answer.info["finished"],
            "input": f"{zlib.crc32(both_inputs.encode()):08x}",
            "next_entity": state.next_entity,
            "extended_from": len(earlier.inputs),
            "earlier_mentions_read": len(self._excerpt.row),
        }
        baseline = bound_baseline(state, earlier.decisions, earlier)
        grown = replace(
            earlier, state=state, baseline=baseline, inputs=inputs, trace=answer.trace, info=info, decisions=()
        )
        return with_decisions(replace(grown, findings=self._findings(state, inputs)), self._decisions)

    def _findings(self, state: TableState, inputs: pd.DataFrame) -> Findings:
        """The earlier findings, with each document that has new mentions read again."""
        earlier = self._earlier.findings
        if self._documents is None:
            return earlier
        touched = text_of(self._new, "doc_id").drop_duplicates()
        texts = self._documents[places_in(touched, as_text(self._documents["doc_id"])) >= 0]
        kinds = kinds_of(np.array(state.kinds)[state.kind], state.group)
        read = ReadDocuments.read(inputs, texts, kinds, tagger=self._tagger)
        return updated(earlier or no_findings(), read.find(state.row), read.doc_ids)


def extend(
    result: Result,
    mentions: pd.DataFrame,
    *,
    documents: pd.DataFrame | None = None,
    tagger: "Tagger | None" = None,
    decisions: Sequence[Decision] = (),
) -> Result:
    """Add mentions to a result, with its seeds, settings and decisions. Each joins a row or starts one.

    The earlier mentions keep their positions, rows and probabilities, and every row keeps its id.

    Args:
        result: A run's result, corrected or not. It is not changed.
        mentions: The new mentions only. A `doc_id` that the result has already continues that document.
        documents: `doc_id` and `text`, for the new documents and as many of the earlier ones as are at hand.
        tagger: The nominal tagger that finds descriptions in Chinese documents, in place of the default one.
        decisions: Decisions to apply as well as those that the result has.
    """
    extension = Extension(result, mentions, documents=documents, tagger=tagger, decisions=decisions)
    return extension.result(deque(extension.stream(), maxlen=1)[0])
