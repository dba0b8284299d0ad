from dataclasses import replace

import streamlit as st

from canon.ui import downloads, shell
from canon.ui.inspect import mention, row, table
from canon.ui.inspect.focus import Focus
from canon.ui.run.status import staleness

actions = shell.header("Inspect", "Click a row or a cell to see why it is there, and put right what is wrong.")
focus = Focus.from_address(shell.project(), shell.result())
with actions:
    table.threshold_control(focus)
    downloads.menu(focus.project)
staleness(focus.project)
sides = st.container(horizontal=True, wrap=False)
with sides.container():
    first = table.show(focus)
if entity := focus.entity or first:
    focus = replace(focus, entity=entity)
    with sides.container(border=True, width=372, key="row"):
        row.show(focus, entity)
if focus.mention is not None:
    mention.show(focus, focus.mention)
