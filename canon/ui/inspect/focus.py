"""What Inspect is looking at. It is kept in the address, so that a reload or a link finds it again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from canon.results.decisions import Decision
from canon.results.result import Result
from canon.ui import shell
from canon.workspace.explore import Explorer
from canon.workspace.project import Project


@dataclass(frozen=True)
class Focus:
    project: Project
    explorer: Explorer
    entity: str | None
    column: str | None
    mention: int | None

    @classmethod
    def from_address(cls, project: Project, result: Result) -> "Focus":
        explorer, query = Explorer.of(result), st.query_params
        number = query.get("mention", "")
        mention = (
            int(number) if number.isdecimal() and len(number) < 12 and int(number) < len(result.mentions) else None
        )
        entity = query.get("entity") or (None if mention is None else result.mentions["entity"].iat[mention])
        column = query.get("column") if query.get("column") in result.columns else None
        return cls(project, explorer, entity or None, column, mention)

    @property
    def revision(self) -> str:
        """Changes whenever the table does."""
        return self.explorer.id

    def decide(self, make: Callable[..., Decision], *arguments: Any) -> None:
        """Save the decision `make(result, *arguments)`, and look at the row that results."""

        def save() -> None:
            decision = make(self.explorer.result, *arguments)
            self.project.decide(decision, about=self.explorer.result)
            shell.notify(decision.description)
            stays = self.entity if decision.kind in ("junk", "move", "different", "describe") else decision.entities[0]
            result = self.project.result()
            is_there = result is not None and (result.table["entity"] == stays).any()
            # A junked row gives way to a note: another row's Junk button must not slip under a second click.
            look_at(stays if is_there else next(iter(decision.entities), stays), self.column)

        if not shell.attempt(save):
            look_at(self.entity, self.column)


def look_at(entity: str | None, column: str | None = None, mention: int | None = None) -> None:
    st.query_params.from_dict(shell.address(entity=entity, column=column, mention=mention))
