"""The Network page."""

from pathlib import Path
from typing import Any

import streamlit as st

from canon.ui import shell, tables
from canon.ui.inspect.focus import Focus, look_at
from canon.ui.snippets import passage
from canon.ui.span_editor import COLOURS
from canon.ui.text import heading, letter_widths, paragraph, plain, shorten
from canon.workspace.queries.network import Network
from canon.workspace.queries.profiles import quotes
from canon.workspace.wording import count

MOST_DRAWN = 60
PASSAGES_ON_A_PAGE = 4
KINDS = {"PER": "People", "ORG": "Organisations", "LOC": "Places"}
_SCRIPT = (Path(__file__).parent.parent / "assets" / "network.js").read_text("utf-8")


def show(focus: Focus, actions: Any) -> None:
    if not focus.project.data.figures["documents"]:
        shell.empty_state(
            "This project has no documents",
            "A network links the rows that a text names together.",
            "data",
            "Add data",
        )
    explorer = focus.explorer
    around = focus.entity if focus.entity and explorer.row(focus.entity) is not None else None
    present = explorer.result.row_kinds.unique().tolist()
    colours = {kind: COLOURS[number % len(COLOURS)] for number, kind in enumerate(dict.fromkeys([*KINDS, *present]))}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = st.pills(
            "Kinds", present, selection_mode="multi", default=present, format_func=lambda kind: plain(_kind_name(kind))
        )
        least = st.number_input("Together in at least (documents)", min_value=1, width=230)
        if around:
            st.button("Show everyone", icon=":material/close:", on_click=look_at, args=(None,))
            shell.link_to("profile", f"Profile of {explorer.name(around)}", ":material/badge:", entity=around)
    network = explorer.network(kinds, least, around, MOST_DRAWN)
    if not network.size:
        st.info("No two such rows appear together so often. Rows appear together where a document names them closely.")
        return
    with actions:
        for label, name, make in (
            ("Edge list", "network.csv", Network.edge_list),
            ("GraphML", "network.graphml", Network.graphml),
        ):
            st.download_button(
                label,
                lambda make=make: make(explorer.network(kinds, least, around)),  # type: ignore[misc]
                name,
                on_click="ignore",
                icon=":material/download:",
            )
    pair = [st.query_params.get(side, "") for side in ("one", "other")]
    sides = st.container(horizontal=True, wrap=False)
    with sides.container(border=True):
        _draw(network, colours, pair, around)
        drawn = f"The strongest {MOST_DRAWN} of " * (network.size > MOST_DRAWN) + count(network.size, "link")
        tables.legend({_kind_name(kind): colours[kind] for kind in kinds}, f"{drawn}. The downloads hold them all.")
    with sides.container(border=True, width=340, key="network-side"):
        if all(explorer.row(entity) is not None for entity in pair):
            _passages(focus, *pair)
        else:
            st.caption("Click a link to read where the two appear together.")


def _kind_name(kind: str) -> str:
    return KINDS.get(kind, kind or "Others")


def _draw(network: Network, colours: dict[str, str], pair: list[str], around: str | None) -> None:
    import networkx as nx

    def clicked() -> None:
        if entities := st.session_state["network"].get("clicked"):
            place = (
                {"entity": around, "one": entities[0], "other": entities[1]}
                if entities[1:]
                else {"entity": entities[0]}
            )
            st.query_params.from_dict(shell.address(**place))

    graph = network.graph()
    # Parts that are not joined get a fixed distance, or they would fly apart and squeeze the rest.
    # The root of each distance spreads close groups out, which leaves room for their labels.
    steps = dict(nx.all_pairs_shortest_path_length(graph))
    apart = max(max(own.values()) for own in steps.values()) + 1
    place = nx.kamada_kawai_layout(
        graph, {one: {other: steps[one].get(other, apart) ** 0.6 for other in graph} for one in graph}
    )
    nodes = []
    for entity, name, kind, mentions in network.nodes.to_numpy().tolist():
        label = shorten(name, 26)
        nodes.append([entity, label, colours[kind], mentions, *place[entity].round(3).tolist(), letter_widths(label)])
    component = st.components.v2.component("canon_network", html="<div></div>", js=_SCRIPT)
    data = {"nodes": nodes, "edges": network.edges.to_numpy().tolist(), "chosen": pair}
    component(key="network", data=data, on_clicked_change=clicked)


def _passages(focus: Focus, entity: str, other: str) -> None:
    explorer, data, key = focus.explorer, focus.project.data, f"meetings {entity} {other}"
    heading(f"{explorer.name(entity)} and {explorer.name(other)}")
    meetings = explorer.meetings(entity, other)
    shown = meetings.iloc[tables.page_of(len(meetings), PASSAGES_ON_A_PAGE, key)]
    around_first = explorer.passages(shown["mention"].to_numpy(), data, 120)
    for start, quote, fallback in zip(shown["start"], quotes(shown, data), around_first, strict=True):
        with st.container(gap="xxsmall"):
            passage(quote if quote.mention and start >= 0 else fallback)
            if quote.mention:
                shell.link_to(
                    "reader", shorten(quote.doc_id, 30), ":material/menu_book:", document=quote.doc_id, offset=start
                )
            else:
                paragraph(quote.doc_id, quiet=True)
    tables.pager(len(meetings), PASSAGES_ON_A_PAGE, key, "document")
