"""Why a span got its label."""

from dataclasses import dataclass
from typing import NamedTuple

NO_ENTITY = "NONE"


class Evidence(NamedTuple):
    """A feature of a candidate, and its weight for each class."""

    group: str
    observed: dict[str, str]
    weights: dict[str, float]

    def __str__(self) -> str:
        return "; ".join(f"{name}: {value}" for name, value in self.observed.items())


@dataclass(frozen=True)
class Explanation:
    """Why the span [start, end) got `label`, which is NONE if it was left untagged."""

    start: int
    end: int
    label: str
    probabilities: dict[str, float]
    evidence: list[Evidence]

    @property
    def rival(self) -> str:
        """The likeliest class other than the label."""
        return max((name for name in self.probabilities if name != self.label), key=self.probabilities.__getitem__)

    def drivers(self, count: int = 10) -> list[tuple[Evidence, float]]:
        """The features that moved the log odds of the label against its rival most, and by how much.

        Features that only note an absence hold for nearly every candidate, so they explain nothing and are left out.
        """
        telling = [item for item in self.evidence if set(item.observed.values()) != {"none"}]
        pulls = [(item, item.weights[self.label] - item.weights[self.rival]) for item in telling]
        return sorted(pulls, key=lambda pull: -abs(pull[1]))[:count]
