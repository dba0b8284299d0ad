"""What other people's models call a person, an organisation and a place."""

import re
from collections.abc import Iterable

from canon.errors import InputError
from canon.io.annotations.conversion import mention_type
from canon.io.annotations.spans import split_label

# Labels in capitals and without separators, beside those that `mention_type` knows.
_LABELS = {
    "PER": "PER PERSNAME PERSONNAME PRS PS PSN NAME FULLNAME HUMAN PERSONNE PERSONA PESSOA NH 姓名",
    "ORG": "ORG ORGNAME OG GOVERNMENT INSTITUTION ORGANIZACAO GPEORG NI 机构名 组织名 法人名 公司",
    "LOC": "LOC LOCATION GPE FAC FACILITY PLACE PLACENAME GEOGNAME LC NS LOCAL CITY COUNTRY ADDRESS SCENE 地名 地点",
}
_TYPES = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
# The other classes of CoNLL and OntoNotes, which are known not to be people.
_OTHERS = "MISC NORP PRODUCT EVENT WORK_OF_ART LAW LANGUAGE DATE TIME PERCENT MONEY QUANTITY ORDINAL CARDINAL"
_SEPARATOR = re.compile(r"[-_. ]")


def type_of(label: str) -> str | None:
    """PER, ORG or LOC, or None for any other label. A subtype such as `person-actor` counts as its type."""
    label, kind = split_label(label)
    if kind in ("NOM", "PRO"):
        return None
    parts = _SEPARATOR.split(label)
    whole, first = (_TYPES.get(mention_type(name).upper()) for name in ("".join(parts), parts[0]))
    return whole or first


def check_labels(labels: Iterable[str], model: str) -> None:
    """Refuse a model that would find nothing, or that may call people by a label which Canon does not know."""
    types = {label: type_of(label) for label in sorted(set(labels))}
    unknown = [label for label, kind in types.items() if kind is None and label.upper() not in _OTHERS.split()]
    if "PER" not in types.values() and (unknown or not any(types.values())):
        shown = ", ".join(list(types)[:20]) or "none"
        raise InputError(
            f"The model {model!r} has no label that Canon knows for people. Its labels are: {shown}. "
            "Choose a model trained for named entities, or rename its labels to PER, ORG, LOC and MISC."
        )
