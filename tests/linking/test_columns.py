"""Other columns find a row whose name has changed, in a run's table and in a list alike."""

import pandas as pd
import pytest

import canon

HEADINGS = ["mention", "email", "born", "street", "zip", "member"]
MEMBERS = [
    ("Lena Roth", "lena.r@example.org", "1984-10-27", "8 Mill Lane", "94110", "MB-4471"),
    ("Roth, Lena", "lena.r@example.org", "1984-10-27", "8 Mill Ln", "94110", "MB-4471"),
    ("Odile Varnhagen", "ov@example.net", "1931-02-09", "91 Quay Road", "10027", "MB-9018"),
    ("Peter Lund", "pl@example.com", "1960-05-30", "5 Bank Street", "60614", "MB-2203"),
    ("Delta Cement Ltd", "sales@delta.example", "", "7 Kiln Road", "30301", "MB-7750"),
]
QUERIES = {
    "a married name": (("Lena Okafor", "Lena.R@example.org", "", "", "", ""), "Lena"),
    "a married name at a new home": (("Lena Okafor", "", "27 Oct 1984", "2 Elm Road", "02139", "MB-4471"), "Lena"),
    "a move": (("Odile Varnhagen", "", "9 Feb 1931", "2 Elm Road", "02139", ""), "Odile"),
    "a renamed firm": (("Bluewave Systems Ltd", "", "", "7 Kiln Rd", "", "MB-7750"), "Delta"),
    "a husband": (("Emeka Roth", "lena.r@example.org", "", "8 Mill Lane", "94110", ""), ""),
    "a twin": (("Clara Roth", "", "1984-10-27", "8 Mill Lane", "94110", ""), ""),
    "a colleague": (("Peter Osei", "", "", "5 Bank Street", "60614", ""), ""),
    "another firm in the building": (("Orchid Air Ltd", "", "", "7 Kiln Road", "30301", ""), ""),
    "a stranger with her given name": (("Lena Okafor", "lo@example.org", "", "", "", ""), ""),
}


@pytest.fixture(scope="module", params=["table", "list"])
def linker(request):
    members = pd.DataFrame(MEMBERS, columns=HEADINGS)
    return canon.Linker(canon.infer(members) if request.param == "table" else members.drop(index=1))


@pytest.mark.parametrize("case", QUERIES)
def test_columns_find_changed_names_and_no_housemates(linker, case):
    query, wanted = QUERIES[case]
    found = linker.link(pd.DataFrame([query], columns=HEADINGS), details=True).iloc[0]
    assert (wanted in found["display_name"]) if wanted else found["entity"] == "", found["evidence"]


def test_a_result_is_tied_to_a_list_by_its_columns():
    gifts = pd.DataFrame({"mention": ["Lena Okafor", "Tom Reyes"], "email": ["lena.r@example.org", "tr@example.org"]})
    ties = canon.Linker(pd.DataFrame(MEMBERS[1:], columns=HEADINGS)).tie(canon.infer(gifts))
    assert ties.set_index("display_name")["list_name"].to_dict() == {"Lena Okafor": "Roth, Lena", "Tom Reyes": ""}
