"""The dialog for a run's settings. A model's own settings are drawn from its dataclass."""

import inspect
import json
import re
from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from canon.sampling.settings import MODELS, MOST_CHAINS, Settings, model_settings
from canon.ui import shell
from canon.ui.text import plain
from canon.workspace.project import Project

MODEL_LABELS = {"document": "Document model", "paper": "Paper's model"}
_MODEL_NOTES = {
    "document": "The default, and best for most text. Reads each document as a whole, and knows nicknames.",
    "paper": "The model of Yogatama, Sim and Smith, to compare with or to reproduce their work.",
}


@st.dialog("Advanced settings", width="medium")
def dialog(project: Project) -> None:
    saved = project.runs.settings
    st.caption("The defaults suit most text. These apply from the next whole run.")
    name = st.radio(
        "Model",
        list(MODELS),
        list(MODELS).index(saved.model.name),
        format_func=MODEL_LABELS.__getitem__,
        captions=[_MODEL_NOTES[name] for name in MODELS],
    )
    grid = st.grid(2)
    common: dict[str, Any] = {
        "sweeps": grid.number_input(
            "Passes over the data", 1, None, saved.sweeps, 50, placeholder="Automatic", help="Also called sweeps."
        ),
        "chains": grid.number_input(
            "Independent attempts",
            1,
            MOST_CHAINS,
            saved.chains,
            help="Chains. Where they disagree, Canon is less sure.",
        ),
        "seed": grid.number_input("Random seed", 0, None, saved.seed, help="The same number gives the same table."),
        "min_count": grid.number_input(
            "Times a spelling must occur", 1, None, saved.min_count, help="Rarer spellings get no row."
        ),
    }
    with st.expander("The model's own settings"):
        options = _model_options(name, asdict(saved.model) if name == saved.model.name else {})  # type: ignore[call-overload]
    scheduler = st.text_input(
        "Dask scheduler",
        project.runs.scheduler,
        placeholder="None: work on this computer",
        help="Such as `tls://HOST:8786`. Every project's runs, name finding, tagging and experiments then send "
        "their text to that cluster.",
    )
    with st.container(horizontal=True, horizontal_alignment="right"):
        reset, save = st.button("Use the defaults"), st.button("Save", type="primary")
    if reset or save:
        with shell.reporting():
            project.runs.scheduler = "" if reset else scheduler
            project.runs.configure(
                Settings() if reset else replace(saved, model=model_settings(name, options), **common)
            )
            st.rerun()


def _model_options(name: str, saved: dict[str, Any]) -> dict[str, Any]:
    notes = dict(re.findall(r"^    (\w+): (.+(?:\n {8}.+)*)", inspect.getdoc(MODELS[name]) or "", re.MULTILINE))
    grid, options = st.grid(3, min_column_width=150, vertical_alignment="bottom"), {}
    for option, default in asdict(MODELS[name]()).items():  # type: ignore[call-overload]
        value, label = saved.get(option, default), option.replace("_", " ")
        shared: dict[str, Any] = {"help": plain(" ".join(notes.get(option, "").split())), "key": f"{name}.{option}"}
        if option == "evidence":
            options[option] = value
            st.caption("The columns that count as evidence are chosen on the Data page.")
        elif isinstance(default, bool):
            options[option] = grid.toggle(label, value, **shared)
        else:
            shown = "" if value is None else value if isinstance(value, str) else json.dumps(value)
            typed = grid.text_input(label, shown, placeholder="Automatic", **shared).strip()
            options[option] = _parsed(typed) if typed else default
    return options


def _parsed(typed: str) -> Any:
    try:
        return json.loads(typed)
    except ValueError:
        return typed


def summary(settings: Settings) -> str:
    """How these settings differ from the defaults."""
    given, usual = settings.to_json(), Settings(type(settings.model)()).to_json()
    given, usual = ({**data.pop("options"), **data} for data in (given, usual))
    if given.get("evidence") is not None:
        given["evidence"] = " + ".join(given["evidence"]) or "none"
    return ", ".join(f"{name} {value}" for name, value in given.items() if value != usual[name]) or "defaults"
