"""The settings of the paper's model. Importing this module loads no kernels."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

from canon.corpus.encoding import Corpus
from canon.errors import InputError
from canon.models.base import Model, Schedule
from canon.models.constraints import Bundles

_PUBLISHED = {"mu": 2e-8, "common_context": 0.0}
PRESETS: dict[str, dict[str, Any]] = {
    "politics": {
        **_PUBLISHED,
        "alpha": (1.0, 1.0, 1e-12, 1e-15, 1e-12, 1e-8),
        "transition_counts": (
            *((0, 1, 10), (0, 5, 5), (2, 0, 10), (2, 1, 10), (2, 3, 10)),
            *((2, 4, 5), (3, 0, 10), (3, 1, 10), (5, 1, 15)),
        ),
    },
    "sports": {
        **_PUBLISHED,
        "alpha": (1.0, 1.0, 1e-15, 1e-6, 1e-6),
        "transition_counts": ((0, 1, 10), (2, 3, 20), (3, 4, 10)),
    },
}
PRESET_COLUMNS = {
    "politics": ("first", "last", "title", "office", "suffix", "middle"),
    "sports": ("first", "last", "city1", "city2", "team"),
}
SWITCHES = ("features", "context", "noise", "transitions")
FEATURE_COUNT = 12


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _between(value: Any, low: float, high: float = math.inf) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value < high


def _whole(value: Any, low: int) -> bool:
    return isinstance(value, int) and _between(value, low)


def _list_of(value: Any, test: Any, length: int | None = None) -> bool:
    return isinstance(value, tuple) and length in (None, len(value)) and all(map(test, value))


def _is_count(item: Any) -> bool:
    return _list_of(item, lambda n: _between(n, 0), 3) and _whole(item[0], 0) and _whole(item[1], 0)


def _is_weights(item: Any) -> bool:
    return _list_of(item, lambda weight: _between(weight, -100, 100), FEATURE_COUNT)


@dataclass(frozen=True)
class PaperSettings:
    """The published model. A setting left at None comes from the preset or else from the seeds.

    Attributes:
        features: Choose columns by the shape of each word.
        context: Use the five words on each side of a mention.
        noise: Let a mention show a word that its row lacks.
        transitions: Let each word's column depend on the one before.
        infer_columns: The model of Eisenstein et al. (2011): all four switches off, and extra columns as needed.
        preset: "politics" or "sports", for the values published with each data set.
        alpha: For each column, how readily it takes a word that it has not held before.
        beta: For each column, the starting weights of the 12 features.
        tau: The starting concentration of the prior over rows.
        lam: The Dirichlet prior of the context, λ. The pseudo-count is λ - 1.
        mu: The L1 penalty on the feature weights.
        epsilon: The probability that a word is noise.
        transition_counts: Prior counts, as (from column, to column, count). Columns count from 0.
        transition_smoothing: A count added to every transition.
        common_context: The commonest context words are left out, up to this share of all context tokens.
        sweeps: The length of a run, unless the run sets another.
        burn_in: Sweeps discarded, out of `sweeps`.
        thin: One sweep in this many is kept.
        m_step_every: Sweeps between fits of τ and β; 0 keeps them fixed.
    """

    name: ClassVar[str] = "paper"
    threshold: ClassVar[float] = 0.8

    features: bool = True
    context: bool = True
    noise: bool = True
    transitions: bool = True
    infer_columns: bool = False
    preset: str | None = None
    alpha: tuple[float, ...] | None = None
    beta: tuple[tuple[float, ...], ...] | None = None
    tau: float = 1.0
    lam: float = 2.0
    mu: float | None = None
    epsilon: float = 1e-10
    transition_counts: tuple[tuple[int, int, float], ...] | None = None
    transition_smoothing: float = 0.1
    common_context: float | None = None
    sweeps: int = 500
    burn_in: int = 200
    thin: int = 10
    m_step_every: int = 50

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, _frozen(getattr(self, field.name)))
        tiny = 1e-30
        rules = [
            *((name, isinstance(getattr(self, name), bool), "true or false") for name in (*SWITCHES, "infer_columns")),
            ("preset", self.preset in tuple(PRESETS), " or ".join(PRESETS)),
            ("alpha", _list_of(self.alpha, lambda a: _between(a, tiny, 1e12)), "a list of numbers from 1e-30 to 1e12"),
            ("beta", _list_of(self.beta, _is_weights), f"lists of {FEATURE_COUNT} weights between -100 and 100"),
            ("tau", _between(self.tau, tiny, 1e12), "a number above 0"),
            ("lam", _between(self.lam, 1 + 1e-9, 1e12), "a number above 1"),
            ("mu", _between(self.mu, 0), "0 or more"),
            ("epsilon", _between(self.epsilon, tiny, 1), "at least 1e-30 and below 1"),
            ("transition_counts", _list_of(self.transition_counts, _is_count), "a list of [from, to, count]"),
            ("transition_smoothing", _between(self.transition_smoothing, 1e-9, 1e12), "a number above 0"),
            ("common_context", _between(self.common_context, 0, 1), "at least 0 and below 1"),
            ("sweeps", _whole(self.sweeps, 1), "a whole number, 1 or more"),
            ("burn_in", _whole(self.burn_in, 0), "a whole number, 0 or more"),
            ("thin", _whole(self.thin, 1), "a whole number, 1 or more"),
            ("m_step_every", _whole(self.m_step_every, 0), "a whole number, 0 or more"),
        ]
        unset = {field.name for field in fields(self) if field.default is None and getattr(self, field.name) is None}
        wrong = [
            f"{name} is {getattr(self, name)!r}, but must be {rule}."
            for name, ok, rule in rules
            if not ok and name not in unset
        ]
        if _whole(self.sweeps, 1) and _whole(self.burn_in, self.sweeps):
            wrong.append(f"burn_in is {self.burn_in}, but must be below sweeps ({self.sweeps}).")
        if wrong:
            raise InputError(wrong)

    def resolved(self) -> "PaperSettings":
        """These settings with the preset's values filled in, and the switches that `infer_columns` implies."""
        published = PRESETS.get(self.preset or "", {})
        changes = {name: value for name, value in published.items() if getattr(self, name) is None}
        if self.infer_columns:
            changes |= dict.fromkeys(SWITCHES, False)
        return replace(self, **changes)

    def schedule(self, sweeps: int | None) -> Schedule:
        """Another number of sweeps has burn-in in proportion; a shorter run is also thinned less."""
        total = sweeps or self.sweeps
        thin = max(1, self.thin * min(total, self.sweeps) // self.sweeps)
        return Schedule(total, self.burn_in * total // self.sweeps, thin)

    def build(self, corpus: Corpus, bundles: Bundles) -> Model:
        from canon.models.paper.model import PaperModel

        return PaperModel(corpus, bundles, self.resolved())
