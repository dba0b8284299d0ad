"""An evaluation as HTML: the matched rows, and the whole report as one file that works offline."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import jinja2
import pandas as pd

from canon.arrays import Ints
from canon.evaluation.experiment import Experiment
from canon.evaluation.mistakes import COST
from canon.evaluation.scoring import Evaluation
from canon.evaluation.tables import TableComparison

MOST_LISTED = 5_000
"""The report lists this many errors and rows, the worst first."""


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("canon.evaluation")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True).get_template(name)


def pairs_html(tables: TableComparison, pairs: Ints, link: Callable[[str], str] | None = None) -> str:
    """These matched rows side by side, each word marked. `link` gives the address of an entity."""
    words: dict[int, list[Any]] = {pair: [] for pair in pairs.tolist()}
    for word in tables.words[tables.words["pair"].isin(pairs)].itertuples():
        words[word.pair].append(word)
    ours, theirs = list(tables.ours.cells.columns), list(tables.theirs.cells.columns)
    rows = [
        {
            **row,
            "address": link and link(row["entity"]),
            "ours": [word for column in ours for word in marked if word.column == column],
            "theirs": [word for column in theirs for word in marked if word.reference_column == column],
            "cells": [[word.reference_column, word.column] for word in marked],
        }
        for row, marked in zip(tables.pairs.iloc[pairs].to_dict("records"), words.values(), strict=True)
    ]
    return _template("pairs.html").render(rows=rows)


def describe_settings(settings: Mapping[str, Any]) -> str:
    """A run's settings, as `Settings.to_json` gives them, in one line."""
    flat = {name: value for name, value in settings.items() if name != "options"} | settings.get("options", {})
    return ", ".join(f"{name} {'automatic' if value is None else value}" for name, value in flat.items())


def report_html(
    evaluation: Evaluation | None = None,
    experiment: Experiment | None = None,
    *,
    title: str = "Evaluation",
    about: Mapping[str, object] | None = None,
    caveats: Sequence[str] = (),
) -> str:
    """Scores, errors, matched rows and an experiment's comparisons, with the charts' code built in.

    `about` names what was scored and against what, such as {"Reference": "true.csv"}. It heads the report, with the
    `caveats`. An entry without a value is left out.
    """
    import altair as alt
    import vl_convert

    from canon.evaluation import charts

    drawn: dict[str, charts.Chart] = {}
    parts: dict[str, Any] = {}
    if evaluation:
        drawn["kinds"] = charts.kinds(evaluation)
        errors = evaluation.errors.head(MOST_LISTED)
        bins: dict[int, list[int]] = {}
        if (found := evaluation.overlap) and not found.reliability.empty:
            drawn["reliability"] = charts.reliability(found)
            listed = pd.DataFrame({"piece": found.piece, "bin": found.bins}).drop_duplicates()
            for piece, bin_ in listed[listed["piece"].isin(errors["piece"])].to_numpy().tolist():
                bins.setdefault(piece, []).append(bin_)
        parts |= {"errors": errors.to_dict("records"), "bins": bins}
        if tables := evaluation.tables:
            drawn["confusion"] = charts.confusion(tables)
            parts["pairs"] = pairs_html(tables, tables.worst_pairs()[:MOST_LISTED])
    if experiment and "row_res" in experiment.scores:
        drawn |= {f"{what}s": charts.comparison(experiment, what) for what in ("row", "column")}
    specifications = {
        name: chart.specification
        | {"data": {"values": json.loads(chart.data.to_json(orient="records"))}, "description": chart.description}
        | {"width": "container", "height": chart.height, "autosize": "fit"}
        for name, chart in drawn.items()
    }
    return _template("report.html").render(
        title=title,
        about={name: value for name, value in (about or {}).items() if value},
        caveats=caveats,
        date=time.strftime("%Y-%m-%d"),
        evaluation=evaluation,
        experiment=experiment,
        cost=COST,
        most=MOST_LISTED,
        charts=specifications,
        selection=charts.SELECTION,
        library=vl_convert.javascript_bundle(vl_version=alt.SCHEMA_VERSION.rpartition(".")[0]),  # type: ignore[call-arg]
        **parts,
    )
