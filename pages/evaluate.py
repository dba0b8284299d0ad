import streamlit as st

from canon.ui import shell
from canon.ui.evaluation import answers, common, experiments
from canon.workspace.evaluation import Scoring

actions = shell.header("Evaluate", "Score the table against answers that you trust, and compare the models.")
project = shell.project_with_data()
scoring = Scoring(project)
answers.choose(project, scoring)
scored = scoring.ready and project.runs.current() is not None
with st.container(), shell.reporting():
    if scored:
        shell.result()  # Warns of an unfinished table.
        answers.scores(scoring)
    elif scoring.ready:
        shell.link_to("run", "There is no table to score yet. Go to Run", ":material/play_circle:")
    else:
        st.caption("Add a reference table, true ids or both, and the scores appear here.")
experiment = experiments.show(project, scoring)
if scored or experiment:
    with actions:
        common.report_button(scoring, experiment)
