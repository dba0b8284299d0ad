import streamlit as st

from canon.ui import shell
from canon.ui.nominal import train
from canon.workspace.tagging.annotations import Sentences
from canon.workspace.tagging.taggers import Taggers

shell.header("Train", "Teach the Chinese tagger your corrections, and see whether they helped.")
project = shell.project()
taggers, accepted = Taggers(project), len(Sentences(project).accepted_ids())
train.form(taggers, accepted)
models, tables = st.tabs(["Models", "The paper's tables"])
with models:
    train.comparison(taggers)
with tables:
    train.paper_tables(taggers, accepted)
