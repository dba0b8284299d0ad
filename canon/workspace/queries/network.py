"""The network of who appears with whom."""

import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from canon.io.tables.formats import table_bytes

if TYPE_CHECKING:
    from canon.workspace.explore import Explorer

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Network:
    """Rows, and links between those that appear together.

    Attributes:
        nodes: `entity`, `name`, `type`, `mentions`: the rows that have a link.
        edges: `entity`, `other`, `documents`, the strongest first.
        size: How many links passed the filters. `edges` may hold only the strongest.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    size: int

    def graph(self) -> Any:
        """An undirected `networkx.Graph`, with the attribute names that Gephi reads."""
        import networkx as nx

        graph = nx.Graph()
        for entity, name, kind, mentions in self.nodes.to_numpy().tolist():
            graph.add_node(entity, label=_NOT_IN_XML.sub("", name), type=_NOT_IN_XML.sub("", kind), mentions=mentions)
        graph.add_weighted_edges_from(self.edges.to_numpy().tolist())
        return graph

    def graphml(self) -> bytes:
        import networkx as nx

        nx.write_graphml(self.graph(), file := io.BytesIO(), named_key_ids=True)
        return file.getvalue()

    def edge_list(self) -> bytes:
        """A CSV file with the headings that Gephi reads, and the two rows' names."""
        source, target, weight = (column for _, column in self.edges.items())
        name = self.nodes.set_index("entity")["name"]
        columns = {"Source": source, "Target": target, "Type": "Undirected", "Weight": weight}
        columns |= {"source_name": source.map(name), "target_name": target.map(name)}
        return table_bytes(pd.DataFrame(columns), "csv", for_spreadsheet=True)


def network_of(
    explorer: "Explorer", kinds: Collection[str] | None, least: int, around: str | None, most: int | None
) -> Network:
    one, other, strength = explorer.appearances.links
    table, kind = explorer.table, explorer.result.row_kinds
    wanted = np.ones(len(table), np.bool_) if kinds is None else kind.isin(list(kinds)).to_numpy(copy=True)
    strong = strength >= least
    at_centre = np.zeros(len(one), np.bool_)
    if around is not None:
        centre = explorer.position(around)
        at_centre = strong & ((one == centre) | (other == centre))
        wanted &= np.bincount(np.append(one[at_centre], other[at_centre]), minlength=len(table)) > 0
        wanted[centre] = True
    chosen = np.flatnonzero(strong & wanted[one] & wanted[other])
    # Around one row, its own links are the last to be left out.
    shown = chosen[
        np.argsort(-(strength[chosen] + at_centre[chosen] * len(explorer.result.inputs)), kind="stable")[:most]
    ]
    shown = shown[np.argsort(-strength[shown], kind="stable")]
    rows, ids = np.union1d(one[shown], other[shown]), table["entity"].array
    nodes = {
        "entity": ids,
        "name": table["display_name"].array,
        "type": kind.array,
        "mentions": table["mention_count"].array,
    }
    edges = {"entity": ids.take(one[shown]), "other": ids.take(other[shown]), "documents": strength[shown]}
    return Network(
        pd.DataFrame({name: own.take(rows) for name, own in nodes.items()}), pd.DataFrame(edges), len(chosen)
    )
