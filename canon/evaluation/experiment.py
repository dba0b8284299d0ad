"""The comparisons of §4 of the paper, as one experiment."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from dataclasses import asdict, dataclass
from functools import partial
from threading import Event
from typing import Any

import pandas as pd

from canon.corpus.encoding import encode
from canon.corpus.frames import as_text
from canon.errors import InputError
from canon.evaluation.clusters import gold_ids
from canon.evaluation.tables import reference_problems
from canon.evaluation.trials import BASELINES, CURVES, MENTION_SCORES, SYSTEMS, Data, Trial, run_trial
from canon.io.headers import MENTION_COLUMNS
from canon.sampling.executors import or_threads
from canon.sampling.remote import share

FORMAT = 1
MOST_RUNS = 100
SCORE_PAIRS = (("row_res", "row_ref"), ("column_res", "column_ref"), MENTION_SCORES)
HEADINGS = {
    "row_res": "Row S_res",
    "row_ref": "Row S_ref",
    "column_res": "Column S_res",
    "column_ref": "Column S_ref",
    "b3_f1": "B-cubed F1",
}


@dataclass(frozen=True)
class Plan:
    """What to compare.

    Attributes:
        systems: Names from `SYSTEMS`.
        runs: Runs of each sampled system, with seed numbers counting from `seed`. A baseline runs once.
        sweeps: The length of a run. By default each model decides.
        min_count: Spellings seen fewer times get no row. The paper has 5.
        preset: "politics" or "sports", for the paper's published settings.
        points: How many evenly spaced merges of a single-linkage curve are scored.
    """

    systems: Sequence[str] = tuple(SYSTEMS)
    runs: int = 3
    seed: int = 0
    sweeps: int | None = None
    min_count: int = 1
    preset: str | None = None
    points: int = 100

    def __post_init__(self) -> None:
        systems = [self.systems] if isinstance(self.systems, str) else self.systems
        object.__setattr__(self, "systems", tuple(dict.fromkeys(systems)))
        choices = ", ".join(SYSTEMS)
        problems = [
            f"There is no system “{name}”. Choose from: {choices}." for name in self.systems if name not in SYSTEMS
        ]
        if not self.systems:
            problems.append(f"Choose at least one system: {choices}.")
        if not 1 <= self.runs <= MOST_RUNS:
            problems.append(f"runs is {self.runs}, but must be from 1 to {MOST_RUNS}.")
        if self.points < 2:
            problems.append(f"points is {self.points}, but must be 2 or more.")
        if problems:
            raise InputError(problems)
        for trial in self.trials():
            trial.settings()

    def describe(self) -> str:
        parts = [f"{self.runs:,} run{'s' * (self.runs > 1)} of each model"]
        parts += [f"{self.sweeps:,} pass{'es' * (self.sweeps > 1)}"] if self.sweeps else []
        parts += [f"seed numbers from {self.seed}"] if self.seed else []
        parts += [f"spellings seen {self.min_count} times or more"] if self.min_count > 1 else []
        parts += [f"the paper's settings for {self.preset}"] if self.preset else []
        return ", ".join(parts)

    def trials(self) -> list[Trial]:
        """Every system's first run comes before any second one, so that a stopped experiment still compares."""
        return [
            Trial(system, run + 1, self.seed + run, self.sweeps, self.min_count, self.preset, self.points)
            for run in range(self.runs)
            for system in self.systems
            if not run or system not in BASELINES
        ]


@dataclass(frozen=True)
class Experiment:
    """An experiment, or as much of it as is done.

    Attributes:
        scores: `system`, `run`, `merges` (on a curve), `rows`, the scores and `seconds`, for each run or point.
        notes: Why a system is left out.
        done: From 0 to 1.
    """

    plan: Plan
    scores: pd.DataFrame
    notes: tuple[str, ...]
    done: float

    def caveats(self) -> list[str]:
        """What a reader must know before trusting the scores."""
        lines = [f"Left out: {note}" for note in self.notes]
        return lines + ["This experiment ended early. Only the runs that had finished are shown."] * (self.done < 1)

    def summary(self) -> pd.DataFrame:
        """Each system's mean scores, with their standard deviations over runs in the columns ending in `_sd`.

        A curve is shown at its best, which only the answers can pick: the row scores where their harmonic mean peaks,
        and likewise the column scores and the mention scores.
        """
        scores = self.scores
        if scores.empty:
            return pd.DataFrame(columns=["system", "runs"])
        runs = ["system", "run"]
        best = scores.drop_duplicates(runs).set_index(runs)[["seconds"]]
        for pair in reversed(SCORE_PAIRS):
            if pair[0] in scores:
                merit = 1 / (1 / scores[pair[0]] + 1 / scores[pair[1]])
                peaks = scores.loc[merit.groupby([scores[name] for name in runs]).idxmax()].set_index(runs)
                best = best.assign(**peaks[[*pair, "rows"]])
        names = [name for pair in SCORE_PAIRS for name in pair if name in scores]
        by_system = best.groupby("system", sort=False)
        parts = by_system.size().rename("runs"), by_system[["rows", *names, "seconds"]].mean()
        return pd.concat([*parts, by_system[names].std().add_suffix("_sd")], axis=1).reset_index()

    def summary_text(self) -> pd.DataFrame:
        """The summary, as it is shown."""
        summary = self.summary()
        shown = pd.DataFrame({"System": [SYSTEMS[s] + " (at its best)" * (s in CURVES) for s in summary["system"]]})
        if "rows" in summary:
            shown["Rows"] = [f"{rows:,.0f}" for rows in summary["rows"]]
        for name, heading in HEADINGS.items():
            if name in summary:
                spreads = ["" if pd.isna(sd) else f" ± {sd:.3f}" for sd in summary[f"{name}_sd"]]
                shown[heading] = [f"{mean:.3f}{spread}" for mean, spread in zip(summary[name], spreads, strict=True)]
        return shown

    def to_json(self) -> dict[str, Any]:
        records = self.scores.astype(object).where(self.scores.notna(), None).to_dict("records")
        return {"format": FORMAT, "plan": asdict(self.plan), "scores": records, "notes": self.notes, "done": self.done}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Experiment":
        if data["format"] > FORMAT:
            raise InputError("This experiment was saved by a newer version of Canon. Update Canon to open it.")
        return cls(Plan(**data["plan"]), pd.DataFrame(data["scores"]), tuple(data["notes"]), data["done"])


def run_experiment(
    mentions: pd.DataFrame,
    seeds: pd.DataFrame | None = None,
    *,
    reference: pd.DataFrame | None = None,
    gold: pd.DataFrame | pd.Series | None = None,
    documents: pd.DataFrame | None = None,
    plan: Plan | None = None,
    executor: Executor | None = None,
    progress: Callable[[Experiment], bool | None] | None = None,
) -> Experiment:
    """Run and score each system. The first five arguments are those of `infer` and `evaluate`.

    Args:
        plan: By default every system, three runs each.
        executor: Where the trials run; see `connect`. By default, a thread for each core.
        progress: Called a few times a second with the experiment so far. Return False to stop and keep that.
    """
    plan = plan or Plan()
    if reference is None and gold is None:
        raise InputError("There is nothing to score against. Give a reference table, gold ids or both.")
    encode(mentions, seeds, documents)
    if reference is not None and (problems := reference_problems(reference)):
        raise InputError(problems)
    ids = None if gold is None else gold_ids(gold, mentions)
    data = Data(mentions[mentions.columns.intersection(list(MENTION_COLUMNS))], seeds, documents, reference, ids)
    trials, notes = plan.trials(), []
    if not any((as_text(mentions[side]) != "").any() for side in ("left", "right") if side in mentions):
        if "linkage-context" in plan.systems:
            notes.append(f"{SYSTEMS['linkage-context']}: the mentions have no left or right context.")
        trials = [trial for trial in trials if trial.system != "linkage-context"]

    shares, stop = dict.fromkeys(trials, 0.0), Event()
    records: dict[Trial, list[dict[str, Any]]] = {}

    def watch(trial: Trial, done: float) -> bool:
        shares[trial] = done
        return not stop.is_set()

    def so_far() -> Experiment:
        order = sorted(records, key=lambda trial: (plan.systems.index(trial.system), trial.run))
        scores = pd.DataFrame([record for trial in order for record in records[trial]])
        done = 1.0 if len(records) == len(trials) else min(sum(shares.values()) / len(trials), 0.99)
        return Experiment(plan, scores, tuple(dict.fromkeys(notes)), done)

    with or_threads(executor) as pool:
        shared = share(pool, data)
        pending = {pool.submit(run_trial, shared, t, None if executor else partial(watch, t)): t for t in trials}
        try:
            while pending and not (progress and progress(so_far()) is False):
                for future in wait(pending, 0.3, FIRST_COMPLETED).done:
                    trial = pending.pop(future)
                    shares[trial], records[trial] = 1.0, []
                    try:
                        records[trial] = future.result()
                    except InputError as error:
                        notes.append(f"{SYSTEMS[trial.system]}: {error}")
        finally:
            stop.set()
            for future in pending:
                future.cancel()
    return so_far()
