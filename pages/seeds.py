import streamlit as st

from canon.ui import seeds, shell

actions = shell.header(
    "Seeds", "A few rows that show Canon what belongs in each column. Optional for people, organisations and places."
)
project = shell.project()
run = project.runs.latest()
with actions:
    if run and run.running:
        shell.link_to("run", "A run is going. Your edits apply to the next one", ":material/progress_activity:")
    elif not project.data.size:
        shell.link_to("data", "Add data, to see what each seed explains", ":material/description:")
    elif st.button("Build the table", type="primary", icon=":material/play_arrow:"):
        if shell.attempt(project.runs.start):
            shell.go_to("run")
        st.rerun()
table = seeds.kind_tabs(project)
seeds.toolbar(project, table)
seeds.grid(project, table)
seeds.suggestions(project, table)
if project.data.size:
    project.runs.get_ready()
