import streamlit as st

from canon.ui import shell
from canon.ui.nominal import common, tag

actions = shell.header("Tag", "Find the common nouns in Chinese text that refer to people, organisations and places.")
project = shell.open_project()
with actions:
    tagger = common.model_choice(project).load()
left, right = st.columns([3, 2])
with left:
    files = tag.source()
    tagged = tag.tagged(files, tagger, project)
    with actions:
        tag.correct_button(project, files)
        common.download_menu(lambda: tagged.documents, "tagged")
    page, explanation = tag.result(tagged)
with right.container(border=True, gap="xsmall", key="explanation"):
    tag.explain(page, explanation, tagger)
