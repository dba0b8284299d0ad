import streamlit as st

from canon.ui import downloads, lists, shell

actions = shell.header("Match a list", "See which rows of the table are on a list of your own.")
project = shell.project()
if project.list.source is None:
    with st.container(border=True), shell.reporting():
        lists.add(project)
    st.stop()
with st.container(border=True):
    lists.summary(project)
result = shell.result()
with actions:
    downloads.menu(project)
lists.tied_rows(project, result)
