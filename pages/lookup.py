import streamlit as st

from canon.ui import lookup, shell
from canon.workspace.linking import linker_of

shell.header("Look up names", "Find the row that a new name means, or learn that the table has none.")
project = shell.project()
shell.result()
with st.spinner("Reading the table…"):
    linker = linker_of(project)
with st.container(border=True), shell.reporting():
    st.subheader("One name", anchor=False)
    lookup.one_name(linker)
with st.container(border=True), shell.reporting():
    st.subheader("A list", anchor=False)
    lookup.many_names(linker)
with st.container(border=True):
    st.subheader("From OpenRefine", anchor=False)
    lookup.endpoint(project)
