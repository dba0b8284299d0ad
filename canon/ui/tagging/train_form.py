"""The top of the Train page: each task's settings, the button that trains, and the job's progress."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from canon.tagging.nominal.files import read_dictionary
from canon.tagging.nominal.settings import GROUPS, PAPER_CUTOFF, PARSERS, TaggerSettings
from canon.ui import shell
from canon.ui.tagging import common, model_bar
from canon.workspace.project import Project
from canon.workspace.tagging import retraining
from canon.workspace.tagging.finders import Finders
from canon.workspace.tagging.taggers import Taggers
from canon.workspace.wording import count

SYSTEMS = {"Canon's": TaggerSettings(), "The paper's": TaggerSettings.paper()}
SMOOTHINGS = ("Gaussian prior", "Prior chosen by cross-validation", f"Count cut-off of {PAPER_CUTOFF}")
PARSER_NAMES = {"chunker": "Built in", "spacy": "spaCy's parser"}
GROUP_HELP = """
- **simple**: the word, its neighbours and their parts of speech
- **syntactic**: the words around its noun phrase
- **semantic**: its category in the dictionary
- **character**: the characters in and around it
- **context**: the names and verbs that go with it
- **cluster**: the group of similar words that it is in
- **network**: a small neural network that reads the sentence. Training is quicker without it.
"""


def form(taggers: Taggers | Finders, accepted: int) -> None:
    job = taggers.latest_training()
    with st.container(border=True):
        top = st.container(horizontal=True, vertical_alignment="center")
        top.markdown(f"**{accepted:,}** accepted sentence{'s' * (accepted != 1)}", width="content")
        start = _finder_settings(taggers, top) if isinstance(taggers, Finders) else _tagger_settings(taggers, top)
        busy = bool(job and job.running)
        if top.button("Train a model", type="primary", icon=":material/model_training:", disabled=busy or not accepted):
            shell.attempt(start)
            st.rerun()
        if not accepted:
            shell.link_to("annotate", "Accept some sentences first, or add a labelled corpus", ":material/edit:")
        if job:
            shown = taggers.all(), taggers.current()
            shell.watch(job, is_slow=True, until=lambda: (taggers.all(), taggers.current()) != shown)
            model_bar.verdict(taggers, job.number)


def _tagger_settings(taggers: Taggers, top: Any) -> Callable[[], object]:
    """Draw the settings, and return what starts a training with them."""
    with_corpus = top.toggle(
        "Also learn from the default corpus",
        True,
        help="Switch it off if your labels follow other guidelines.",
        **_kept("corpus"),
    )
    top.space("stretch")
    with top.popover("Settings", icon=":material/tune:"):
        system = st.radio("System", SYSTEMS, horizontal=True, **_kept("system"))
        base = SYSTEMS[system]
        groups = st.pills(
            "Features", GROUPS, selection_mode="multi", default=base.groups, help=GROUP_HELP, **_kept(system)
        )
        smoothing = st.radio("Smoothing", SMOOTHINGS, **_kept("smoothing"))
        parser = st.radio(
            "Noun phrases", PARSERS, format_func=PARSER_NAMES.__getitem__, horizontal=True, **_kept("parser")
        )
        files = common.uploads(
            "train.dictionary", "Your own dictionary", "A table with the columns word and category.", several=False
        )

    def start() -> None:
        settings = replace(base, groups=tuple(groups), parser=parser)
        taggers.train(
            settings.with_cutoff() if smoothing == SMOOTHINGS[2] else settings,
            with_default_corpus=with_corpus,
            choose_variance=smoothing == SMOOTHINGS[1],
            dictionary=read_dictionary(files[0]) if files else None,
        )

    return start


def _finder_settings(finders: Finders, top: Any) -> Callable[[], object]:
    """Draw the settings, and return what starts a training with them."""
    top.space("stretch")
    with top.popover("Settings", icon=":material/tune:"):
        language = st.text_input(
            "Language",
            placeholder="Identified from the text",
            help="A code such as fr, if all the sentences are in one language and Canon mistakes it.",
            **_kept("language"),
        )
        # A model that was trained here has seen the test set, so its successors could not be scored.
        bases = {model.name: model for model in finders.all() if model.is_imported or not model.number}
        base = st.selectbox("Start from", bases, help="Import a finder to continue from it.", **_kept("base"))
    return lambda: finders.train(language=language.strip() or None, base=bases[base])


def _kept(name: str) -> dict[str, Any]:
    """The arguments that keep a widget's value while the user is on another page."""
    return {"key": f"train.{name}", "persist_state": "session"}


def find_again(project: Project) -> None:
    """Put the finder in use to work on the project's documents."""
    documents, job = project.data.documents, project.jobs(retraining.FINDING_AGAIN).latest()
    with st.container(horizontal=True, vertical_alignment="center"):
        if documents is None:
            shell.link_to("data", "Add documents under Data, and the model in use finds their names", ":material/add:")
            return
        arguments = retraining.start_finding_again, project
        st.button("Find the names again", disabled=bool(job and job.running), on_click=shell.attempt, args=arguments)
        st.caption(
            f"The model in use reads any documents that you add. This also has it search the project's "
            f"{count(len(documents), 'document')} again. Your corrections and decisions stay."
        )
    if job:
        shell.watch(job)
        if report := retraining.report_of(job):
            st.caption(f"The last search {report['summary']}.")
