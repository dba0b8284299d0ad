"""The tagger's classes, and the choices that shape a model."""

import math
from dataclasses import dataclass, replace
from typing import Any

from canon.errors import InputError
from canon.tagging.engine.explanation import NO_ENTITY

LABELS = ("PER", "ORG", "GPE", "LOC", "FAC")
CLASSES = (*LABELS, NO_ENTITY)
LABEL_NAMES = {
    "PER": "Person",
    "ORG": "Organisation",
    "GPE": "Geo-political entity",
    "LOC": "Location",
    "FAC": "Facility",
}

PAPER_GROUPS = ("simple", "syntactic", "semantic")
GROUPS = (*PAPER_GROUPS, "character", "context", "cluster", "network")
PARSERS = ("chunker", "spacy")
PAPER_CUTOFF = 5


@dataclass(frozen=True)
class TaggerSettings:
    """How a tagger is trained.

    variance: of the Gaussian prior on the weights. None trains without a prior.
    cutoff: features seen this often or less are dropped.
    groups: the feature groups in use.
    hidden_candidates: also consider spans inside and across the segmenter's words.
    tune_threshold: choose the decision threshold on held-out sentences, in place of taking the likeliest class.
    parser: where noun phrases come from, a chunker over the tags or spaCy's parser.
    """

    variance: float | None = 0.3
    cutoff: int = 0
    groups: tuple[str, ...] = GROUPS
    hidden_candidates: bool = True
    tune_threshold: bool = True
    parser: str = "chunker"

    def __post_init__(self) -> None:
        object.__setattr__(self, "groups", tuple(self.groups))
        choices = ", ".join(GROUPS)
        problems = [f"There is no feature group {g!r}. Choose from {choices}." for g in self.groups if g not in GROUPS]
        if not self.groups:
            problems.append(f"Every feature group is off. Keep at least one of {choices}.")
        if self.variance is not None and not 0 < self.variance < math.inf:
            problems.append(f"The variance is {self.variance}. Give a number above 0, such as 1.")
        if self.cutoff < 0:
            problems.append(f"The cut-off is {self.cutoff}. Give 0 or more.")
        if self.parser not in PARSERS:
            problems.append(f"There is no parser {self.parser!r}. Choose {' or '.join(PARSERS)}.")
        if problems:
            raise InputError(problems)

    @classmethod
    def paper(cls, **changes: Any) -> "TaggerSettings":
        """The system of Chen, Xue and Palmer: the segmenter's words, three feature groups, the likeliest class."""
        return replace(cls(1.0, groups=PAPER_GROUPS, hidden_candidates=False, tune_threshold=False), **changes)

    def with_cutoff(self, cutoff: int = PAPER_CUTOFF) -> "TaggerSettings":
        """The count cut-off model: rare features are dropped, and there is no prior."""
        return replace(self, variance=None, cutoff=cutoff)

    def without(self, *groups: str) -> "TaggerSettings":
        replace(self, groups=groups or self.groups)  # Refuses a misspelt group.
        return replace(self, groups=tuple(group for group in self.groups if group not in groups))
