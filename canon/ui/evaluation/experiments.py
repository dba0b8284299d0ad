"""Starting the paper's comparisons, and showing them."""

from typing import Any

import streamlit as st

from canon.evaluation import charts
from canon.evaluation.experiment import HEADINGS, MOST_RUNS, Experiment, Plan
from canon.evaluation.scoring import HEADLINE
from canon.evaluation.trials import SYSTEMS
from canon.models.paper.settings import PRESET_COLUMNS
from canon.ui import shell, tables
from canon.ui.evaluation import common
from canon.ui.text import plain
from canon.workspace.background.jobs import Job
from canon.workspace.evaluation import Scoring
from canon.workspace.project import Project
from canon.workspace.wording import ago


def show(project: Project, scoring: Scoring) -> Job | None:
    """Returns the experiment that is shown."""
    jobs = scoring.experiments()
    running = bool(jobs) and jobs[0].running
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.subheader("Compare the methods", anchor=False)
            st.caption(
                "The experiment of the paper behind Canon, on your data and without your decisions: both models, "
                "the published one with each of its parts switched off, and simpler methods."
            )
        with st.popover("Options", icon=":material/tune:"):
            options = _options(project)
        # Not a callback, which would miss an option that was typed just before the click.
        can_start = scoring.ready and not running
        if st.button("Run the comparisons", type="primary", icon=":material/play_arrow:", disabled=not can_start):
            shell.attempt(lambda: scoring.start_experiment(Plan(**options)))
            st.rerun()
    if not jobs:
        st.caption("None have been run yet. They run in the background, so you can leave this page.")
        return None
    numbered = {job.number: job for job in jobs}
    job = numbered.get(st.session_state.get(f"experiment {jobs[0].number}", 0), jobs[0])
    shell.watch(jobs[0] if running else job)
    is_shown = _is_up_to_date_or_wanted(scoring, job)
    if job.running:
        if is_shown:
            _live(scoring, job)
    else:
        if is_shown:
            _outcome(scoring.experiment(job), finished=True)
        with st.container(horizontal=True, vertical_alignment="center"):
            labels = {n: f"Experiment {n}, {ago(past.started)}" for n, past in numbered.items()}
            key = f"experiment {jobs[0].number}"
            st.selectbox(
                "Experiment",
                list(labels),
                format_func=labels.__getitem__,
                key=key,
                label_visibility="collapsed",
                width=280,
            )
            st.caption(plain(Plan(**job.arguments["plan"]).describe()))
            if st.button("Delete", icon=":material/delete:"):
                _delete(scoring, job)
    return job


@st.dialog("Delete the experiment?")
def _delete(scoring: Scoring, job: Job) -> None:
    """A dialog, which closes. A popover would stay open, and its button would then delete the next experiment."""
    st.write(f"Experiment {job.number} and its scores will be removed for good.")
    if st.button("Delete for good", type="primary"):
        shell.attempt(scoring.delete_experiment, job, notice=f"Deleted experiment {job.number}")
        st.rerun()


def _is_up_to_date_or_wanted(scoring: Scoring, job: Job) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        if not (reason := scoring.why_outdated(job)):
            return True
        st.warning(f"{reason} Its scores cannot be compared with today's. Run the comparisons again.")
        return st.toggle("Show the old scores", key=f"old scores {job.number}")


def _options(project: Project) -> dict[str, Any]:
    columns = tuple(project.seeds.columns)
    preset = next((name for name, published in PRESET_COLUMNS.items() if published == columns), None)
    systems = st.pills(
        "Methods",
        list(SYSTEMS),
        selection_mode="multi",
        default=list(SYSTEMS),
        format_func=SYSTEMS.__getitem__,
        width=460,
    )
    with st.container(horizontal=True, width=460):
        runs = st.number_input("Runs of each", 1, MOST_RUNS, Plan.runs)
        sweeps = st.number_input("Passes", 1, value=None, placeholder="Automatic")
        min_count = st.number_input("Fewest uses", 1, help="Spellings seen fewer times get no row. The paper has 5.")
    published = preset and st.toggle(f"Use the settings that the paper gives for {preset}")
    return {
        "systems": systems,
        "runs": runs,
        "sweeps": sweeps,
        "min_count": min_count,
        "preset": preset if published else None,
    }


@st.fragment(run_every=2)
def _live(scoring: Scoring, job: Job) -> None:
    _outcome(scoring.experiment(job), finished=False)


def _outcome(experiment: Experiment | None, *, finished: bool) -> None:
    if experiment is None:
        return
    for caveat in experiment.caveats() if finished else ():
        st.info(plain(caveat), icon=":material/info:")
    if experiment.scores.empty:
        return
    if "row_res" in experiment.scores:
        for column, what in zip(st.columns(2, border=True), ("row", "column"), strict=True):
            with column:
                st.markdown(f"**{what.capitalize()}s**")
                common.draw(charts.comparison(experiment, what))
        st.caption(
            "Up and to the right is better. A point is a run, and a curve is simple clustering as it merges more. "
            "Click a name to pick it out; hold Ctrl and scroll to zoom."
        )
    summary = experiment.summary_text().rename(columns={HEADINGS[name]: HEADLINE[name].label for name in HEADINGS})
    height = tables.height_for(len(summary), len(SYSTEMS))
    st.dataframe(summary, hide_index=True, height=height, row_height=tables.ROW_PIXELS, key="comparisons")
