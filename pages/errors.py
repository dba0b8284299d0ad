import streamlit as st

from canon.ui import shell
from canon.ui.evaluation import common, errors
from canon.workspace.evaluation import Scoring

actions = shell.header(
    "Error analysis", "What the table gets wrong, and what each error costs. Open one to correct it."
)
project, _ = shell.project(), shell.result()
scoring = Scoring(project)
if not scoring.ready:
    shell.empty_state(
        "There is nothing to compare with", "Add a reference table or true ids.", "evaluate", "Go to Evaluate"
    )
evaluation = common.evaluation(scoring)
with actions:
    common.report_button(scoring)
if evaluation.tables is None:
    errors.ranked(evaluation)
    st.stop()
ranked, matched, unmatched = st.tabs(["Errors", "Matched rows", "Unmatched rows"], key="error tabs", on_change="rerun")
if ranked.open:
    with ranked:
        errors.ranked(evaluation)
elif matched.open:
    with matched:
        errors.matched(project, evaluation.tables)
else:
    with unmatched:
        errors.unmatched(evaluation.tables)
