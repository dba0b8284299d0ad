import pandas as pd
import pytest

from canon.evaluation.scoring import Output
from canon.paths import APP_FOLDER


@pytest.fixture(scope="session")
def sample():
    """The politics sample's mentions, seeds and reference."""
    folder = APP_FOLDER / "sample_data" / "politics"
    names = "mentions", "seeds", "reference"
    return {name: pd.read_csv(folder / f"{name}.csv", dtype=str, keep_default_na=False) for name in names}


@pytest.fixture
def flawed():
    """An output with one error of each kind, and its reference. The mentions carry their gold ids."""
    reference = pd.DataFrame(
        [("ada", "Ada", "Kell", ""), ("bo", "Bo", "Voss", "Dr."), ("cy", "Cy", "Voss", ""), ("di", "Di", "Ault", "")],
        columns=["entity", "first", "last", "title"],
    )
    table = pd.DataFrame(
        [
            ("e1", "ADA", "Kell", "Mr.", "Ada Kell"),
            ("e2", "Bo", "Voss", "", "Bo Voss"),
            ("e3", "Ault", "Di", "", "<b>Di</b> Ault"),
            ("e4", "Ada", "", "", "Ada"),
        ],
        columns=[*reference.columns, "display_name"],
    )
    rows = [
        *[("Ada Kell", "ada", "e1", 1.0)] * 4,
        *[("Ada", "ada", "e4", 0.55)] * 2,
        *[("Bo Voss", "bo", "e2", 1.0)] * 3,
        *[("Cy Voss", "cy", "e2", 0.75)] * 2,
        *[("Di Ault", "di", "e3", 1.0)] * 2,
        ("Ault", "di", "e1", 0.35),
        ("Someone", "", "e1", 1.0),
    ]
    mentions = pd.DataFrame(rows, columns=["mention", "gold_entity", "entity", "probability"])
    return Output(table, mentions.assign(doc_id=[f"d{i % 5}" for i in range(len(rows))])), reference
