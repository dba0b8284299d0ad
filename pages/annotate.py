import streamlit as st

from canon.ui import shell
from canon.ui.tagging import annotate, common
from canon.workspace.tagging.finders import Finders

actions = shell.header("Annotate", "Accept or correct a model's suggestions, starting where it is least sure.")
project = shell.project()
task = common.task_choice(project)
models = common.models_of(project, task)
sentences = models.sentences
if not len(sentences):
    with st.container(border=True):
        annotate.add_form(sentences)
    st.stop()
with actions:
    tagger = common.model_choice(project, task).load()
    if isinstance(models, Finders):
        annotate.type_button(models)
    annotate.add_button(sentences)
    common.download_menu(sentences.accepted, "accepted", disabled=not sentences.accepted_ids())
annotate.editor(sentences, tagger, models.types() if isinstance(models, Finders) else task.label_names)
annotate.report()
with st.expander("What to mark"):
    st.markdown(annotate.GUIDES[task])
annotate.accepted_list(sentences)
annotate.clear_button(sentences)
