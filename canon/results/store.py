"""Saving a result as a run folder, and opening it again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from canon.arrays import Ints
from canon.io.runs import RunReader, write_detail, write_index, write_run
from canon.results.corrections import decided_state
from canon.results.format_1 import DETAIL_FRAMES, state_of_frames
from canon.results.joining import join_states
from canon.results.result import Baseline, Result
from canon.results.rules import Decision
from canon.results.state import TableState

_STATE_FRAMES = ("rows", "seeds", "options", "parts", "cells", "links", "near_duplicates")
_STATE_LABELS = ("columns", "terms", "kinds")


def save_result(
    result: Result, folder: str | Path, *, overwrite: bool = False, ties: pd.DataFrame | None = None
) -> None:
    """Write table.csv, mentions.csv, cells.csv and run.json. The posterior and the decisions go under detail/.

    `ties`, from `Linker.tie`, are written as ties.csv.
    """
    baseline = result.baseline
    states = {"run": baseline.state} | ({"unbound": baseline.unbound} if baseline.unbound else {})
    tables = {name: getattr(result, name) for name in ("table", "mentions", "cells")}
    if result.findings:
        tables |= {"descriptions": result.descriptions, "affiliations": result.affiliations}
    details = {"trace": result.trace} | {f"findings-{name}": frame for name, frame in result.findings.items()}
    tables |= {} if ties is None else {"ties": ties}
    details |= {} if result.listed is None else {"list": result.listed}
    for label, state in states.items():
        details |= {f"{label}-{name}": frame for name, frame in _frames_of(state).items()}
    index = {
        "states": {label: _labels_of(state) for label, state in states.items()},
        "has_model": bool(result.model_arrays),
        "findings": list(result.findings),
        "has_list": result.listed is not None,
        "decisions": [decision.to_json() for decision in result.decisions],
        "bound": [decision.to_json() for decision in baseline.bound],
    }
    write_run(folder, result.info, tables, details, index, result.model_arrays, overwrite=overwrite)


def save_block(folder: Path, block: int, state: TableState, mentions: Ints) -> dict[str, Any]:
    """Write one block's state, whose mentions have these positions. Returns its entry for `save_block_index`."""
    for name, frame in (_frames_of(state) | {"positions": pd.DataFrame({"position": mentions})}).items():
        write_detail(folder, f"block-{block}-{name}", frame)
    return _labels_of(state)


def save_block_ids(folder: Path, block: int, ids: pd.Index) -> None:
    """Write the ids that a block's rows have in the whole table."""
    write_detail(folder, f"block-{block}-ids", pd.DataFrame({"entity": ids}))


def save_block_index(
    folder: Path, blocks: Sequence[Any], decisions: Sequence[Decision], model_arrays: Mapping[str, NDArray[Any]]
) -> None:
    write_detail(folder, "trace", pd.DataFrame(columns=["chain", "sweep", "log_probability", "rows"], dtype=float))
    bound = [decision.to_json() for decision in decisions]
    index = {"states": {}, "blocks": blocks, "has_model": True, "findings": [], "decisions": bound, "bound": bound}
    write_index(folder, index, model_arrays)


def load_result(folder: str | Path) -> Result:
    """Open a run folder of any format, with the decisions that it was saved with."""
    run = RunReader(folder)
    tables = {name: run.table(name) for name in ("table", "mentions", "cells")}
    inputs, trace = tables["mentions"].drop(columns=["entity", "probability"]), run.detail("trace")
    if run.format == 1:
        state = state_of_frames(tables | {name: run.detail(name) for name in DETAIL_FRAMES}, run.info["next_entity"])
        return Result(state, Baseline(state), inputs, trace, run.info)

    with run.index() as index:
        states = {label: _read_state(run, label, labels) for label, labels in index["states"].items()}
        if "blocks" in index:
            states["run"] = _read_blocks(run, index["blocks"], len(inputs))
        bound, decisions = (tuple(map(Decision.from_json, index[name])) for name in ("bound", "decisions"))
        findings = {name: run.detail(f"findings-{name}") for name in index["findings"]}
        listed = run.detail("list") if index.get("has_list") else None
        arrays = run.model_arrays() if index["has_model"] else {}
        baseline = Baseline(states["run"], bound, states.get("unbound"))
    state = decided_state(baseline, decisions, inputs)
    return Result(state, baseline, inputs, trace, run.info, decisions, arrays, findings, listed)


def _labels_of(state: TableState) -> dict[str, Any]:
    return {name: getattr(state, name) for name in (*_STATE_LABELS, "next_entity")}


def _read_blocks(run: RunReader, blocks: Sequence[Mapping[str, Any]], size: int) -> TableState:
    states, mentions = [], []
    for block, labels in enumerate(blocks):
        state, ids = _read_state(run, f"block-{block}", labels), run.detail(f"block-{block}-ids")["entity"]
        seeds = state.seeds.assign(entity=ids.array.take(state.ids.get_indexer(state.seeds["entity"])))
        states.append(replace(state, rows=state.rows.assign(entity=ids), seeds=seeds))
        mentions.append(run.detail(f"block-{block}-positions")["position"].to_numpy())
    return join_states(states, mentions, size, run.info["next_entity"])


def _frames_of(state: TableState) -> dict[str, pd.DataFrame]:
    return {name: getattr(state, name) for name in _STATE_FRAMES} | {
        "values": pd.DataFrame({"value": state.values}),
        "mentions": pd.DataFrame({"group": state.group}),
        "groups": pd.DataFrame({"kind": state.kind}),
        "evidence": pd.DataFrame(state.evidence).rename(columns=str),
    }


def _read_state(run: RunReader, label: str, labels: Mapping[str, Any]) -> TableState:
    def read(name: str) -> pd.DataFrame:
        return run.detail(f"{label}-{name}")

    columns, terms, kinds = (tuple(labels[name]) for name in _STATE_LABELS)
    return TableState(
        columns=columns,
        values=pd.Index(read("values")["value"], dtype="str").rename(None),
        terms=terms,
        kinds=kinds,
        group=read("mentions")["group"].to_numpy(),
        kind=read("groups")["kind"].to_numpy(),
        evidence=read("evidence").to_numpy(),
        next_entity=labels["next_entity"],
        **{name: read(name) for name in _STATE_FRAMES},
    )
