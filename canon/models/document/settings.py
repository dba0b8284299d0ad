"""The document model's settings."""

from dataclasses import dataclass
from typing import ClassVar

from canon.corpus.encoding import Corpus
from canon.errors import InputError
from canon.models.base import Model, Schedule
from canon.models.constraints import Bundles

MOST_SWEEPS = 160
BURN_IN_SHARE = 1 / 80
MOST_SAMPLES = 160


@dataclass(frozen=True)
class DocumentSettings:
    """Settings of the document model. All else is estimated from the corpus.

    Attributes:
        context: Whether documents on different subjects count against two mentions being one entity.
        namesakes: Multiplies the odds that a known name belongs to somebody new. Raise it to split more.
        evidence: The headings of the other columns that tell entities apart, as a list; an empty list uses none.
            By default, a table without documents uses those that prove useful.
    """

    name: ClassVar[str] = "document"
    threshold: ClassVar[float] = 0.5

    context: bool = True
    namesakes: float = 1.0
    evidence: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        problems = []
        if not isinstance(self.context, bool):
            problems.append(f"context is {self.context!r}, but must be true or false.")
        if not isinstance(self.namesakes, int | float) or not 1e-6 <= self.namesakes <= 1e6:
            problems.append(f"namesakes is {self.namesakes!r}, but must be a number from 0.000001 to 1000000.")
        if isinstance(self.evidence, list | tuple) and all(isinstance(heading, str) for heading in self.evidence):
            object.__setattr__(self, "evidence", tuple(dict.fromkeys(self.evidence)))
        elif self.evidence is not None:
            problems.append(f'evidence is {self.evidence!r}, but must be a list of headings, such as ["zip"].')
        if problems:
            raise InputError(problems)

    def schedule(self, sweeps: int | None) -> Schedule:
        total = sweeps or MOST_SWEEPS
        burn_in = int(total * BURN_IN_SHARE)
        return Schedule(total, burn_in, -(-(total - burn_in) // MOST_SAMPLES), stops_when_settled=sweeps is None)

    def build(self, corpus: Corpus, bundles: Bundles) -> Model:
        from canon.models.document.building import build_model

        return build_model(corpus, bundles, self.context, self.namesakes, self.evidence)
