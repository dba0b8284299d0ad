"""The parts of the Review page."""

import streamlit as st

from canon.results.result import Result
from canon.review.queue import Question, Side, answer
from canon.ui import shell, tables
from canon.ui.records import side_by_side
from canon.ui.snippets import snippets
from canon.ui.text import heading, paragraph
from canon.workspace.explore import Explorer
from canon.workspace.project import Project
from canon.workspace.queries.records import compare_records
from canon.workspace.wording import count

DECISIONS_ON_A_PAGE = 8
MOST_SPELLINGS, MOST_EXAMPLES = 5, 3


def question(project: Project, result: Result) -> None:
    if not (queue := project.questions()):
        with st.container(border=True):
            st.subheader("Nothing left to ask", anchor=False)
            st.caption("Canon has no doubtful cases left. Look through the table, or download it.")
            shell.link_to("inspect", "Open the table", ":material/table_view:")
        return
    asked = queue[0]
    with st.container(border=True, key="question"):
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall"):
                st.subheader("Are these the same?", anchor=False)
                paragraph(asked.reason, quiet=True)
            _answers(project, result, asked)
        with st.container(horizontal=True, gap="xsmall"):
            st.badge(f"Settles {count(asked.settles, 'mention')}", color="green")
            st.badge("In one row now" if asked.together else "In separate rows now", color="gray")
        _sides(project, result, asked.left, asked.right)


def _sides(project: Project, result: Result, *sides: Side) -> None:
    """Mentions in their passages, or else a spreadsheet's records column by column."""
    lines = compare_records(result, *(side.mentions for side in sides)) if project.data.other_columns else []
    if lines:
        side_by_side(lines, *(f"{side.label} · {count(len(side.mentions), 'record')}" for side in sides))
    has_passages = not lines or not {"left", "right"}.isdisjoint(result.inputs.columns)
    for column, side in zip(st.columns(2, border=has_passages), sides, strict=True):
        with column:
            if has_passages:
                _side(project, result, side)
            shell.link_to("inspect", "See the row", ":material/table_view:", entity=side.entity)


def _answers(project: Project, result: Result, asked: Question) -> None:
    """The keys name the question, so that a second press meant for it never answers the next one."""

    def decide(same: bool) -> None:
        project.decide(answer(result, asked, same), about=result)

    for label, shortcut, icon, action in (
        ("Same", "S", "check", (decide, True)),
        ("Different", "D", "close", (decide, False)),
        ("Skip", "K", "skip_next", (project.decisions.skip, asked.key)),
    ):
        key = f"{label} {asked.key}"
        st.button(label, key, icon=f":material/{icon}:", shortcut=shortcut, on_click=shell.attempt, args=action)


def _side(project: Project, result: Result, side: Side) -> None:
    with st.container(gap="xxsmall"):
        heading(side.label)
        spellings = [f"{text} ({times:,})" for text, times in side.spellings[:MOST_SPELLINGS]]
        paragraph(f"{count(len(side.mentions), 'mention')}: {', '.join(spellings)}", quiet=True)
    snippets(Explorer.of(result).passages(list(side.examples)[:MOST_EXAMPLES], project.data, 100))


def skipped_button(project: Project) -> None:
    if skipped := len(project.decisions.skipped()):
        st.button(
            f"Ask the {skipped:,} skipped again", on_click=shell.attempt, args=(project.decisions.ask_skipped_again,)
        )


def decisions(project: Project) -> None:
    made = list(project.decisions.all().items())[::-1]
    st.subheader("Your decisions", anchor=False)
    if not made:
        st.caption("What you decide here or in Inspect is listed here. It shows at once and holds in every later run.")
        return
    with st.container(gap="xsmall", key="decisions"):
        for id_, decision in made[tables.page_of(len(made), DECISIONS_ON_A_PAGE, "decision pages")]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button("Take back", id_, size="small", on_click=shell.attempt, args=(project.decisions.remove, id_))
                paragraph(decision.description)
    tables.pager(len(made), DECISIONS_ON_A_PAGE, "decision pages", "decision")
