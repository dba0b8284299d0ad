import streamlit as st

from canon.ui import lookup, shell
from canon.workspace.linking import get_ready

shell.header("Look up names", "Find the row that a new name means, or learn that the table has none.")
project, result = shell.project(), shell.result()
with st.container(border=True), shell.reporting():
    st.subheader("One name", anchor=False)
    lookup.one_name(project, result.columns)
with st.container(border=True), shell.reporting():
    st.subheader("A list", anchor=False)
    lookup.many_names(project, is_finished=result.info["finished"])
with st.container(border=True):
    st.subheader("From OpenRefine", anchor=False)
    lookup.endpoint(project)
get_ready(project)
