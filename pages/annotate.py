import streamlit as st

from canon.ui import shell
from canon.ui.nominal import annotate, common
from canon.workspace.tagging.annotations import Sentences

actions = shell.header("Annotate", "Accept or correct the tagger's suggestions, starting where it is least sure.")
project = shell.project()
sentences = Sentences(project)
if not len(sentences):
    with st.container(border=True):
        annotate.add_form(sentences)
    st.stop()
with actions:
    tagger = common.model_choice(project).load()
    annotate.add_button(sentences)
    common.download_menu(sentences.accepted, "accepted", disabled=not sentences.accepted_ids())
annotate.editor(sentences, tagger)
annotate.report()
with st.expander("What to mark"):
    st.markdown(annotate.GUIDE)
annotate.accepted_list(sentences)
annotate.clear_button(sentences)
