import streamlit as st

from canon.ui import shell
from canon.ui.tagging import common, train, train_form
from canon.workspace.tagging.finders import Finders

shell.header("Train", "Teach a model your corrections, and see whether they helped.")
project = shell.project()
models = common.models_of(project, common.task_choice(project))
accepted = len(models.sentences.accepted_ids())
train_form.form(models, accepted)
if isinstance(models, Finders):
    train_form.find_again(project)
    train.comparison(models)
else:
    st.caption("The model in use also finds the descriptions in this project's runs on Chinese documents.")
    comparison, tables = st.tabs(["Models", "The paper's tables"])
    with comparison:
        train.comparison(models)
    with tables:
        train.paper_tables(models, accepted)
