import streamlit as st

from canon.ui import lookup, shell
from canon.workspace.linking import get_ready

actions = shell.header("Look up names", "Find the row that a new name means, or learn that there is none.")
project = shell.project()
with actions:
    in_list = lookup.chooses_list(project)
result = None if in_list else shell.result()
with st.container(border=True), shell.reporting():
    st.subheader("One name", anchor=False)
    lookup.one_name(project, result)
with st.container(border=True), shell.reporting():
    st.subheader("Many names", anchor=False)
    lookup.many_names(project, result)
with st.container(border=True):
    st.subheader("From OpenRefine", anchor=False)
    lookup.endpoint(project, in_list=in_list)
if not in_list:
    get_ready(project)
