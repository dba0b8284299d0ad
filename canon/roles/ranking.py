"""Turning claims that may all be true, such as a person's several roles, into one cell's distribution."""

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints

LEAST_SHARE_OF_LONGER = 0.25


def first_true(owner: Ints, support: Floats, probability: Floats) -> Floats:
    """For each claim, the probability that it is the best supported of its owner's true claims."""
    order = np.lexsort([-support, owner])
    false = np.log1p(-np.minimum(probability[order], 1 - 1e-9))
    all_before_false = np.exp(pd.Series(false).groupby(owner[order]).cumsum().to_numpy() - false)
    found = np.empty(len(order))
    found[order] = probability[order] * all_before_false
    return found


def fullest_roles(row: pd.Series, role: pd.Series) -> pd.Series:
    """Each role in the way that its row writes it most, with "minister" as "Finance Minister" where the row has that.

    A bare noun stays a role of its own where it is used far more often than its commonest longer form.
    """
    uses = pd.DataFrame({"row": row, "role": role})
    forms = uses.value_counts().rename("uses").reset_index()
    forms["key"] = forms["role"].str.lower().str.rstrip(".")
    forms["noun"] = forms["key"].str.replace(r"^.* ", "", regex=True)
    alike = forms.groupby(["row", "key"], sort=False)
    forms = forms.assign(spelling=alike["role"].transform("first"), uses=alike["uses"].transform("sum"))
    is_bare = forms["key"] == forms["noun"]
    longer = forms[~is_bare].sort_values("uses", ascending=False, kind="stable").drop_duplicates(["row", "noun"])
    longer = forms[["row", "noun"]].merge(longer, "left", on=["row", "noun"])
    completed = is_bare & (longer["uses"] >= LEAST_SHARE_OF_LONGER * forms["uses"])
    forms["fullest"] = forms["spelling"].mask(completed, longer["spelling"])
    return uses.merge(forms, "left", on=["row", "role"])["fullest"].set_axis(role.index)
