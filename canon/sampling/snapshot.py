"""A run as it stood after one sweep."""

import time
from dataclasses import dataclass, field
from importlib.metadata import version
from platform import python_version

import numpy as np
import pandas as pd

from canon.models.base import Sample
from canon.parallel import meanwhile
from canon.results.corrections import bound_baseline, with_decisions
from canon.results.described import role_columns
from canon.results.frames import DECIMALS, Frames
from canon.results.naming import name_rows
from canon.results.result import Result
from canon.sampling.chains import Chain, Step
from canon.sampling.posterior import Posterior
from canon.sampling.problem import Problem
from canon.sampling.summary import posterior_state, read_roles, sample_state


@dataclass(frozen=True)
class Snapshot:
    """Later sweeps never change a snapshot.

    Attributes:
        sweep: The sweeps done so far.
        sweeps: The most that may be done.
        finished: Whether this is the last snapshot.
        seconds: The time since this call of `stream` began.
    """

    sweep: int
    sweeps: int
    finished: bool
    seconds: float
    resumed_from_sweep: int
    _problem: Problem = field(repr=False)
    _previous: Result | None = field(repr=False)
    _samples: tuple[tuple[Sample, ...], ...] = field(repr=False)
    _steps: tuple[tuple[Step, ...], ...] = field(repr=False)

    @classmethod
    def take(
        cls, problem: Problem, chains: list[Chain], previous: Result | None, finished: bool, resumed: int, began: float
    ) -> "Snapshot":
        # During burn-in nothing is kept yet, and the first chain's state stands in for the posterior.
        kept = tuple(tuple(chain.kept) for chain in chains)
        samples = kept if kept[0] else ((problem.model.sample(chains[0].state),),)
        steps = tuple(tuple(chain.steps) for chain in chains)
        seconds = time.perf_counter() - began
        return cls(
            len(steps[0]), problem.schedule.sweeps, finished, seconds, resumed, problem, previous, samples, steps
        )

    @property
    def trace(self) -> pd.DataFrame:
        """`chain`, `sweep`, `log_probability` and `rows`."""
        lines = [
            (chain, sweep, step.log_probability, step.rows)
            for chain, steps in enumerate(self._steps, 1)
            for sweep, step in enumerate(steps, 1)
        ]
        return pd.DataFrame(lines, columns=["chain", "sweep", "log_probability", "rows"])

    def table(self) -> pd.DataFrame:
        """The latest sample's table. A row's provisional id lasts while it holds its first mention."""
        sample = self._problem.completed(self._samples[0][-1])
        return Frames(sample_state(self._problem, sample)).table(threshold=0)

    def posterior(self) -> Posterior:
        return Posterior(self._problem, self._samples)

    def result(self) -> Result:
        """The summary of all the samples so far."""
        problem, settings = self._problem, self._problem.settings
        documents = meanwhile(lambda: problem.read_documents)
        posterior = self.posterior()
        fitted = meanwhile(problem.model.fitted, posterior.consensus)
        state = posterior_state(problem, posterior, self._previous)
        agreement = float(np.average(posterior.agreement, weights=problem.weight))
        del posterior  # naming the rows takes more memory than any other step
        state = name_rows(state, problem.inputs, np.arange(len(state.rows)))
        documents.result()
        state, findings = read_roles(problem, state)
        info = {
            "settings": settings.to_json(),
            "versions": {"python": python_version()}
            | {name: version(name) for name in ("canon-entities", "numba", "numpy", "pandas")},
            "input": problem.fingerprint,
            "threshold": settings.model.threshold if settings.threshold is None else settings.threshold,
            "sweeps": self.sweep,
            "finished": self.finished,
            "seconds": self.seconds,
            "seconds_per_sweep": float(np.median([step.seconds for steps in self._steps for step in steps])),
            "resumed_from_sweep": self.resumed_from_sweep,
            "chain_agreement": round(agreement, DECIMALS),
            "next_entity": state.next_entity,
            **problem.model.info,
        }
        if layout := problem.mentions.attrs.get("layout"):
            info["layout"] = layout
        if findings and (roles := role_columns(state.columns)):
            info["role_columns"] = roles
        baseline = bound_baseline(state, problem.decisions, self._previous)
        result = Result(
            state, baseline, problem.inputs, self.trace, info, model_arrays=fitted.result(), findings=findings
        )
        return with_decisions(result, problem.decisions)
