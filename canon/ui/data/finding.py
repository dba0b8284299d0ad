"""Choosing a finder for raw documents, and following its work."""

from importlib.util import find_spec
from typing import NamedTuple

import pandas as pd
import streamlit as st

from canon.errors import MissingExtraError
from canon.ui import shell
from canon.ui.text import plain
from canon.workspace import intake
from canon.workspace.background.jobs import Job
from canon.workspace.project import Project
from canon.workspace.tagging import retraining
from canon.workspace.wording import count

_FINDERS = {
    "builtin": ("Built in", "Quick. English, Chinese, and what you teach it."),
    "spacy": ("spaCy", "A trained model for one language."),
    "transformers": ("Hugging Face", "Any token classifier. Slow."),
    None: ("Do not look", "The project has their names already."),
}


class Choice(NamedTuple):
    """A `finder` of None means that no names are to be looked for."""

    finder: str | None = None
    model: str | None = None

    @property
    def is_missing(self) -> bool:
        return self.finder in ("spacy", "transformers") and find_spec(self.finder) is None


def choose(key: str, *, may_skip: bool) -> Choice:
    offered = [name for name in _FINDERS if name or may_skip]
    finder = st.radio(
        "How should Canon find the names?",
        offered,
        format_func=lambda name: _FINDERS[name][0],
        captions=[_FINDERS[name][1] + " Not installed." * Choice(name).is_missing for name in offered],
        horizontal=True,
        key=f"finder {key}",
    )
    if finder in ("builtin", None):
        return Choice(finder)
    if Choice(finder).is_missing:
        st.warning(plain(str(MissingExtraError(f"The {_FINDERS[finder][0]} finder", finder))))
        return Choice(finder)
    model = st.text_input(
        "Model",
        placeholder="A name or a folder; blank for the usual one",
        help="A Hugging Face model that is not on this computer is downloaded. Your text stays here.",
        width=420,
        key=f"finder's model {key}",
    )
    return Choice(finder, model or None)


def watch(project: Project) -> bool:
    """Show the documents whose names are still to be found. Returns whether a finder is at work."""
    jobs = intake.unfinished_findings(project)
    for job in jobs:
        shell.watch(job)
        if not job.running:
            _offer_again(project, job)
    for note in intake.finding_notes(project):
        st.warning(plain(note))
    return any(job.running for job in jobs)


def _offer_again(project: Project, job: Job) -> None:
    with st.container(border=True):
        st.write(f"The documents from {plain(job.arguments['source'])} are kept, but are not in the project yet.")
        choice = choose(f"again {job.number}", may_skip=False)
        with st.container(horizontal=True):
            if st.button("Try again", f"find again {job.number}", type="primary", disabled=choice.is_missing):
                shell.attempt(intake.find_again, project, job, *choice)
                st.rerun()
            arguments = intake.discard_finding, project, job
            st.button("Discard them", f"discard {job.number}", on_click=shell.attempt, args=arguments)


def offer_retraining(project: Project) -> None:
    """The button that teaches the built-in finder from the corrections, and what the last retraining did."""
    latest, corrections = project.jobs(retraining.RETRAINING).latest(), len(retraining.corrections(project))
    if latest:
        shell.watch(latest)
    if not (latest and latest.running):
        with st.container(horizontal=True, vertical_alignment="center"):
            arguments = retraining.start, project
            st.button("Retrain the finder", disabled=not corrections, on_click=shell.attempt, args=arguments)
            st.caption(
                f"It learns from the sections that hold your {count(corrections, 'correction')}, and searches the "
                "other text again. Your decisions stay."
                if corrections
                else "Correct the names in some documents, and the built-in finder can learn from them."
            )
    shell.link_to("annotate", "Teach it another language or type of name", ":material/school:", task="names")
    if (job := retraining.current(project)) and (report := retraining.report_of(job)):
        with st.expander(f"The retrained finder {report['summary']}"):
            if not report["scores"]:
                st.write("There were too few names to hold some out for scores. Correct more documents.")
                return
            table = pd.DataFrame(report["scores"]).T.set_axis(["Names", "F1 before", "F1 after"], axis=1)
            st.dataframe(table.rename_axis("Type"), width="content")
            st.caption("On a fifth of the corrected text, held out from a trial. Errors that you left favour “before”.")
