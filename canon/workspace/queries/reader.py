"""One document's names and descriptions, with the rows that they stand for."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from canon.results.state import texts_at
from canon.roles.locating import locate

if TYPE_CHECKING:
    from canon.workspace.explore import Explorer


def marks_of(explorer: "Explorer", doc_id: str, text: str) -> pd.DataFrame:
    result, described = explorer.result, explorer.result.described
    held = explorer.appearances.layout.mentions_in(doc_id)
    held = held[result.table_row[held] >= 0]
    start, end = locate(result.inputs.iloc[held], np.zeros(len(held), np.int64), [text])
    names = pd.DataFrame(
        {"start": start, "end": end, "row": result.state.row[held], "mention": held, "description": -1}
    )
    names = names[start >= 0].sort_values("start", kind="stable")

    own = np.flatnonzero(described.phrases["doc_id"] == doc_id)
    start, end = (described.phrases[side].to_numpy()[own] for side in ("start", "end"))
    # A title that lies within a name shows as the name. One that runs into a name ends where the name begins.
    next_name = np.searchsorted(names["end"].cummax(), start, "right")
    end = np.minimum(end, np.append(names["start"], len(text))[next_name])
    row = described.answers["row"].to_numpy()[own]
    phrases = pd.DataFrame({"start": start, "end": end, "row": row, "mention": -1, "description": own})
    marks = pd.concat([names, phrases[start < end]]).sort_values("start", kind="stable", ignore_index=True)
    marks = marks[marks["start"] >= marks["end"].cummax().shift(fill_value=0)].reset_index(drop=True)
    row = marks.pop("row").to_numpy()
    position = np.append(result.frames.rank, -1)[row]
    name = np.where(position >= 0, explorer.table["display_name"].array.take(position), "")
    return marks.assign(entity=texts_at(result.state.ids, row), name=name)


def meanings_of(explorer: "Explorer", description: int) -> pd.DataFrame:
    options = explorer.result.described.options
    own = options.iloc[slice(*options["phrase"].searchsorted([description, description + 1]))]
    entities = [*explorer.result.state.ids.take(own["row"]), ""]
    found = pd.DataFrame(
        {"entity": entities, "probability": [*own["probability"], max(1 - own["probability"].sum(), 0)]}
    )
    return found.sort_values("probability", ascending=False, kind="stable", ignore_index=True)
