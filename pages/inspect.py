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
    chosen = table.show(focus)
if chosen:
    focus = replace(focus, entity=chosen[0])
    with sides.container(border=True, width=372, key="row"):
        if len(chosen) > 1:
            row.show_several(focus, chosen)
        else:
            row.show(focus, chosen[0])
if focus.mention is not None:
    mention.show(focus, focus.mention)
