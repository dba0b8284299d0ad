import pandas as pd
import pytest

import canon

PEOPLE = [
    "Edmund Tarrow / Mr. Tarrow / Tarrow",
    "Odile de Varenne / Captain de Varenne / Van Luong",
    "Margaret Voss / Voss",
    "Mr. Owen Brandt / Mrs. Lena Brandt / Mr. Brandt",
    "Ada Kell / Aron Kell",
    "Alden Dunmore Jr. / Alden Dunmore III",
    "William Ashby / Sen. Ashby",
    "王小明 / 王先生 / 李华",
    "Renée Ault / George W. Holt / Petra Halloran-Reyes",
    "Slugger",
]
THINGS = ["Port Ansel Herons", "Bureau of Tidal Research", "Acme Widgets Inc."]


@pytest.fixture(scope="session")
def mentions():
    rows = [(f"d{i}", name, "PER") for i, names in enumerate(PEOPLE) for name in names.split(" / ")]
    return pd.DataFrame([*rows, *(("things", name, "ORG") for name in THINGS)], columns=["doc_id", "mention", "type"])


@pytest.fixture(scope="session")
def result(mentions):
    return canon.infer(mentions)


@pytest.fixture(scope="session")
def linker(result):
    return canon.Linker(result)


@pytest.fixture(scope="session")
def entity(result):
    """The entity that the run gave to a spelling."""
    return dict(zip(result.mentions["mention"], result.mentions["entity"], strict=True)).__getitem__
