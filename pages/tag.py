import streamlit as st

from canon.ui import shell
from canon.ui.nominal import common, tag

actions = shell.header("Tag", "Find the common nouns in Chinese text that refer to people, organisations and places.")
project = shell.open_project()
with actions:
    tagger = common.model_choice(project).load()
left, right = st.columns([3, 2])
with left:
    documents = tag.source()
    tagged = tag.tagged(documents, tagger, project)
    with actions:
        tag.correct_button(project, documents)
        common.download_menu(lambda: tagged, "tagged")
    page, explanation = tag.result(tagged, tagger)
with right.container(border=True, gap="xsmall", key="explanation"):
    tag.explain(page, explanation, tagger)
