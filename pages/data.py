import streamlit as st

from canon.ui import shell
from canon.ui.data import add, documents, finding, overview
from canon.ui.run.status import offer_to_add

actions = shell.header("Data", "The documents and the names that the table is built from.")
project = shell.project()
if project.data.size and actions.button("Next: seeds", icon=":material/arrow_forward:", icon_position="right"):
    shell.go_to("seeds")
with st.container():
    is_finding = finding.watch(project)
    offer_to_add(project)
if not project.data.log:
    if not is_finding:
        add.show(project)
    st.stop()
figures, texts, more = st.tabs(
    ["Overview", "Documents", "Add more"],
    default="Documents" if "document" in st.query_params else None,
    key=f"data tabs {len(project.data.parts)}",
    on_change="rerun",
)
if figures.open:
    with figures:
        overview.show(project.data)
elif texts.open:
    with texts:
        documents.show(project)
else:
    with more:
        add.show(project)
