import streamlit as st

from canon.ui import shell
from canon.ui.run import past, settings, status

actions = shell.header("Run", "Canon goes over the mentions again and again, until the table settles.")
project = shell.project_with_data()
run = status.latest_run(project)
with actions:
    if st.button("Advanced", icon=":material/tune:"):
        settings.dialog(project)
    status.start_button(project, run)
with st.container():
    past.damaged(project)
status.show(project, run)
past.show(project)
