"""The options that choose a table's evidence columns, and the lines that say which were used."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from canon.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from canon.sampling.settings import Settings

Evidence = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A column that tells entities apart. Repeatable. By default, all that help."),
]
NoEvidence = Annotated[bool, typer.Option("--no-evidence", help="Go by the names alone.")]


def evidence_option(headings: list[str] | None, none: bool, model: str) -> dict[str, Any]:
    """The model's setting for these options."""
    if headings and none:
        raise InputError("--evidence names columns, and --no-evidence uses none. Give one of them.")
    if headings and model != "document":
        raise InputError(f"The {model} model reads only names. Leave out --evidence or --model.")
    return {"evidence": headings or []} if (headings or none) and model == "document" else {}


def with_own_headings(settings: "Settings", mentions: "pd.DataFrame") -> "Settings":
    """The settings, with each evidence column spelt as the table spells it."""
    from canon.io.columns import require_column
    from canon.models.document.settings import DocumentSettings

    if not isinstance(settings.model, DocumentSettings) or not settings.model.evidence:
        return settings
    headings = tuple(require_column(mentions, typed) for typed in settings.model.evidence)
    return replace(settings, model=replace(settings.model, evidence=headings))


def evidence_lines(info: Mapping[str, Any]) -> list[str]:
    if not (columns := info.get("columns")):
        return []
    used = ", ".join(f"{own['column']} ({own['kind']})" for own in columns if own["used"])
    left_out = ", ".join(own["column"] for own in columns if not own["used"])
    lines = [f"Evidence: the name, {used}." if used else "Evidence: the name alone."]
    return [*lines, f"Left out: {left_out}. Choose columns with --evidence."] if left_out else lines
