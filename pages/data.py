import streamlit as st

from canon.ui import shell
from canon.ui.data import add, documents, evidence, finding, overview
from canon.ui.run.status import build_button, offer_to_add

actions = shell.header("Data", "The documents and the names that the table is built from.")
project = shell.project()
if project.data.size and actions.button("Next: seeds", icon=":material/arrow_forward:", icon_position="right"):
    shell.go_to("seeds")
if project.data.other_columns and project.runs.latest() is None:  # A spreadsheet needs no seeds.
    project.runs.get_ready()
    with actions:
        build_button(project)
with st.container():
    is_finding = finding.watch(project)
    offer_to_add(project)
if not project.data.log:
    if not is_finding:
        add.show(project)
    st.stop()
# A spreadsheet has no documents to read, and documents have no other columns.
second = "Columns as evidence" if project.data.other_columns else "Documents"
figures, texts, more = st.tabs(
    ["Overview", second, "Add more"],
    default=second if "document" in st.query_params or st.query_params.get("tab") == "evidence" else None,
    key=f"data tabs {len(project.data.parts)}",
    on_change="rerun",
)
if figures.open:
    with figures:
        overview.show(project.data)
elif texts.open:
    with texts:
        (evidence if project.data.other_columns else documents).show(project)
else:
    with more:
        add.show(project)
