import pandas as pd
import pytest

from canon.results.format_1 import state_of_frames
from canon.results.result import Baseline, Result

COLUMNS = ["title", "first", "last"]
# document, mention, entity, probability, and the row that has the rest of the probability
MENTIONS = [
    ("a", "Ada Kell", "e1", 1.0, ""),
    ("a", "Kell", "e1", 0.95, "e2"),
    ("a", "Kell", "e1", 0.95, "e2"),
    ("b", "Ada Kell", "e1", 1.0, ""),
    ("b", "Mr. Kell", "e1", 0.55, "e2"),
    ("c", "Aron Kell", "e2", 1.0, ""),
    ("c", "Aron Kell", "e2", 1.0, ""),
    ("d", "Peggy", "e3", 0.6, "e4"),
    ("d", "Peggy", "e3", 0.6, "e4"),
    ("e", "Margaret Voss", "e4", 1.0, ""),
    ("e", "Dr. Voss", "e4", 1.0, ""),
    ("f", "Margaret Voss", "e4", 1.0, ""),
    ("f", "Tuesday", "e5", 1.0, ""),
]
TABLE = [
    ("e1", "Mr.", "Ada", "Kell", "Ada Kell", 5),
    ("e4", "Dr.", "Margaret", "Voss", "Margaret Voss", 3),
    ("e2", "", "Aron", "Kell", "Aron Kell", 2),
    ("e3", "", "Peggy", "", "Peggy", 2),
    ("e5", "", "", "Tuesday", "Tuesday", 1),
    ("e6", "", "Ivo", "Brandt", "Ivo Brandt", 0),
]


@pytest.fixture
def result():
    """A small result, written out so that no model decides what the tests see. e6 is a seed with no mentions."""
    mentions = pd.DataFrame(MENTIONS, columns=["doc_id", "mention", "entity", "probability", "other"])
    mentions["group"] = mentions.groupby(["doc_id", "mention"], sort=False).ngroup()
    groups = mentions.drop_duplicates("group")
    rest = groups[groups["other"] != ""].assign(entity=lambda g: g["other"], probability=lambda g: 1 - g["probability"])
    options = pd.concat([groups, rest]).sort_values("group", kind="stable")[["group", "entity", "probability"]]
    table = pd.DataFrame(TABLE, columns=["entity", *COLUMNS, "display_name", "mention_count"])
    cells = table.melt("entity", COLUMNS, "column").query("value != ''").assign(probability=0.9).reset_index(drop=True)
    shown = [
        sum(e == entity and value in m.split() for _, m, e, *_ in MENTIONS) for entity, _, value, _ in cells.values
    ]
    pairs = ["entity", "other", "probability"]
    frames = dict(  # noqa: C408
        table=table,
        mentions=mentions.drop(columns=["other", "group"]),
        cells=cells,
        variants=cells.drop(columns="probability").assign(mention_count=shown).query("mention_count > 0"),
        group=mentions[["group"]],
        options=options.assign(name=2.0, document=1.0, popularity=0.0, context=0.0).reset_index(drop=True),
        near_duplicates=pd.DataFrame([("e3", "e4", 0.4)], columns=pairs),
        links=pd.DataFrame([("e3", "e5", 0.7)], columns=pairs),
        agreement=table[["entity"]].assign(agreement=1.0),
        seeds=table.loc[[5], ["entity", *COLUMNS]],
    )
    state = state_of_frames(frames, next_entity=7)
    trace = pd.DataFrame({"chain": [0], "sweep": [1], "log_probability": [0.0], "rows": [6]})
    return Result(state, Baseline(state), mentions[["doc_id", "mention"]], trace, {"threshold": 0.5, "next_entity": 7})
