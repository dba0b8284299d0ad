import streamlit as st

from canon.ui import shell
from canon.ui.tagging import common, tag

actions = shell.header("Tag", "See what a model finds in a text, and why.")
project = shell.open_project()
task = common.task_choice(project)
with actions:
    tagger = common.model_choice(project, task).load()
left, right = st.columns([3, 2])
with left:
    files = tag.source(task)
    with actions:
        tag.correct_button(project, task, files)
    tagged = tag.tagged(files, tagger, project)
    with actions:
        common.download_menu(lambda: tagged.documents, "tagged")
    page, explanation = tag.result(tagged, task)
with right.container(border=True, gap="xsmall", key="explanation"):
    tag.explain(page, explanation, tagger, task)
