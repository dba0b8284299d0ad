"""Assembling the terms of the density from the readings and the estimates."""

from math import log

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged
from canon.models.document.estimates import Estimates
from canon.models.document.readings import ADDRESSES, FEMALE, MALE, Readings
from canon.models.document.records import (
    CONNECTS,
    DESCRIBES,
    GROUP,
    IDENTIFIES,
    READING,
    RECURS,
    SHOWS,
    TOPIC,
    VALUE,
    VARIANT,
    Records,
    Terms,
)
from canon.models.document.schema import CORE_ROLES, HIDDEN, Role
from canon.models.document.variants import Kind
from canon.names import lexicon
from canon.names.tokens import join_name
from canon.names.words import number

CONFLICT = 1e-9
"""The weight of each use of a value that contradicts its cell."""
SEX_CONFLICT = 1e-7
ADDRESS_CONFLICT = 1e-10
STRAY_WORD = 1e-3
VARIANT_WEIGHTS = {Kind.NICKNAME: (0.2, 1), Kind.PART: (0.03, 1), Kind.SHORT: (0.2, 1), Kind.TYPO: (0.02, 0.1)}
VARIANT_WEIGHTS |= {Kind.TITLE: (1, 1), Kind.MIDDLE: VARIANT_WEIGHTS[Kind.PART]}
"""Paid once by a cell that shows the variant, and again for each use."""
RANK_AND_MR = (0.1, 0.5)
MRS_AND_LADY = (0.1, 0.1)  # a first lady is also a Mrs.
SHORT_APPEAL = 0.1
GIVEN_NAME_ONLY = 20.0
"""The weight of a row that shows no surname. Somebody known from elsewhere is seldom brought in by given name."""
BESIDE_FULL_NAME = 6.0
"""A given name that the corpus mostly uses alone is this much likelier at a table that has it in a full name."""
FAMILIAR = len(ADDRESSES)
"""One more form of address: a given name alone. It suits a Miss or a Mr., and less a Mrs. or a Sir."""
FAMILIAR_THOUGH_TITLED = 0.25
BARE = 2
"""A third value beside the sexes, which a bare surname shows. Like an initial, it fits either."""
_DOES = dict.fromkeys((Role.SALUTATION, Role.TAG, Role.LEGAL), DESCRIBES) | {Role.OFFICE: SHOWS, Role.ALIAS: SHOWS}


def _whole_names(readings: Readings) -> tuple[Ints, list[str], int]:
    """Where one column takes people's whole names: each reading's whole name, their texts, and the column."""
    own = [
        s for s, slot in enumerate(readings.schema.slots) if slot.layout == 0 and Role.GIVEN <= slot.role <= Role.FAMILY
    ]
    columns = [readings.schema.slots[s].column for s in own]
    if not own or columns[0] != columns[-1] or columns[0] == HIDDEN:
        return np.full(len(readings.value), -1), [], HIDDEN
    parts = readings.value[:, [s for s, column in zip(own, columns, strict=True) if column != HIDDEN]]
    code, texts = number([join_name([readings.shown[v] for v in row if v >= 0]) for row in parts.tolist()])
    return np.where((parts >= 0).any(axis=1), code, -1), texts, columns[0]


def _cell(size: int, does: int, prior: float = 1, conflict: float = 1) -> Records:
    values = np.zeros(size, VALUE)
    values["does"], values["column"] = does, HIDDEN
    values["log_prior"], values["log_conflict"] = np.log(prior), np.log(conflict)
    return values


def _own_values(estimates: Estimates, found: Ints, whole_column: int) -> Records:
    readings, slots = estimates.readings, estimates.readings.schema.slots
    own = _cell(len(readings.slot), IDENTIFIES, conflict=CONFLICT)
    own["cell"], own["log_prior"] = readings.slot, estimates.log_priors()
    own["does"] = np.array([_DOES.get(slot.role, IDENTIFIES) for slot in slots])[readings.slot]
    own["column"] = np.array([HIDDEN if slot.column == whole_column else slot.column for slot in slots])[readings.slot]
    own["initial"] = [ord(words[0]) for words in readings.words]
    lengths = np.array([len(words) for words in readings.words])
    own["letters"] = np.minimum(lengths, 9) * readings.initials
    own["appeal"] = np.where(readings.initials, SHORT_APPEAL, 1) * (1 + lengths / 1e3)
    own["appeal"][found[found[:, 2] == Kind.SHORT, 1]] *= SHORT_APPEAL
    own["appeal"][found[np.isin(found[:, 2], [Kind.TITLE, Kind.MIDDLE]), 1]] *= SHORT_APPEAL**3
    return own


def _offices(estimates: Estimates, own: Records) -> tuple[Records, Ints]:
    """Each person's reading shows an office or none, and a row tends to show the same again."""
    readings = estimates.readings
    office = readings.value[:, readings.schema.where(Role.OFFICE)].max(axis=1, initial=-1)
    code, distinct = pd.factorize(office)
    offices = _cell(len(distinct), RECURS)
    uses = estimates.total("offices", np.bincount(code[estimates.reading], minlength=len(distinct)), distinct) + 0.5
    every = estimates.total("groups", estimates.groups.size) + len(distinct) / 2
    offices["share"], offices["log_prior"] = uses / every, np.append(own["log_prior"], 0)[distinct]
    return offices, code if len(distinct) > 1 or uses[0] < every else np.full(len(code), -1)


def _values(estimates: Estimates, found: Ints) -> tuple[Records, Records, Ints, list[str]]:
    """The records of all values and of their variants, each reading's values, and the texts that cells show.

    After the readings' own values come whole names, sexes, addresses, offices and shapes, each in a cell of its own.
    """
    readings = estimates.readings
    whole, whole_texts, whole_column = _whole_names(readings)
    own = _own_values(estimates, found, whole_column)
    offices, office = _offices(estimates, own)
    own["log_prior"][own["does"] == SHOWS] = 0
    wholes = _cell(len(whole_texts), SHOWS)
    wholes["column"], wholes["appeal"] = whole_column, 1e-6
    wholes["appeal"][whole[(whole >= 0) & (readings.fullness > 1)]] = 1
    shape, masks = pd.factorize((readings.core >= 0) @ (1 << np.arange(readings.core.shape[1])))
    shapes = _cell(len(masks), CONNECTS)
    shapes["mask"] = masks
    given = [i for i, s in enumerate(readings.schema.where(*CORE_ROLES)) if readings.schema.slots[s].role == Role.GIVEN]
    shapes["log_prior"][np.isin(masks, [1 << i for i in given])] = np.log(GIVEN_NAME_ONLY)
    sexes, addresses = (
        _cell(3, IDENTIFIES, 0.5, SEX_CONFLICT),
        _cell(len(ADDRESSES) + 1, IDENTIFIES, 1, ADDRESS_CONFLICT),
    )
    sexes[["log_prior", "letters", "initial"]][BARE] = 0, 1, -1
    addresses[["letters", "initial"]][FAMILIAR] = 1, -1
    familiar = np.isin(masks, [1 << i for i in given])[shape] & estimates.goes_by_given_name

    blocks, table = [own], [readings.value]
    sex = np.where(readings.bare, BARE, readings.sex)
    for block, codes in (
        (wholes, whole),
        (sexes, sex),
        (addresses, np.where(familiar, FAMILIAR, readings.address)),
        (offices, office),
        (shapes, shape),
    ):
        block["cell"] = len(readings.schema.slots) + len(blocks)
        table.append(np.where(codes >= 0, codes.astype(np.int32) + sum(map(len, blocks)), -1)[:, None])
        blocks.append(block)
    values, texts = np.concatenate(blocks, dtype=VALUE), [*readings.shown, *whole_texts]

    address = {title: len(texts) + len(sexes) + i for i, title in enumerate(ADDRESSES)}
    ranked = [(address["rank"], address[title]) for title in ("mr", "sir", "lord")]
    implied = {(a, b): RANK_AND_MR for pair in ranked for a, b in (pair, pair[::-1])}
    implied[address["mrs"], address["lady"]] = implied[address["lady"], address["mrs"]] = MRS_AND_LADY
    for title, value in address.items():
        implied[value, len(texts) + len(sexes) + FAMILIAR] = (
            1,
            FAMILIAR_THOUGH_TITLED if title in lexicon.FORMAL_TITLES else 1,
        )
    implied[len(texts) + FEMALE, len(texts) + BARE] = 1, estimates.bare_women()
    implied[len(texts) + MALE, len(texts) + BARE] = 1, 1
    pairs = np.vstack([found[:, :2], list(implied)])
    weights = np.vstack([np.array([VARIANT_WEIGHTS[kind] for kind in Kind])[found[:, 2]], list(implied.values())])
    starts, order = Ragged.from_pairs(pairs[:, 0], np.arange(len(pairs)), len(values))
    values["variant_first"], values["variant_end"] = starts[:-1], starts[1:]
    variants = np.zeros(len(pairs), VARIANT)
    variants["value"] = pairs[order, 1]
    variants["log_once"], variants["log_each"] = np.log(weights[order]).T
    return values, variants, np.hstack(table), texts


def build_terms(
    estimates: Estimates, found: Ints, unit: Ints, seeded: Ints, namesakes: float
) -> tuple[Terms, list[str]]:
    """The terms, and the text of each value that a cell can show. `seeded` lists the seeds' groups."""
    readings, groups = estimates.readings, estimates.groups
    values, variants, table, texts = _values(estimates, found)
    shown = Ragged.from_lengths((table >= 0).sum(axis=1), table[table >= 0])

    reading = np.zeros(len(table), READING)
    reading["first"], reading["end"] = shown.starts[:-1], shown.starts[1:]
    lexical = readings.strays * np.log(STRAY_WORD) + np.where(
        readings.fullness[readings.best][readings.name] > 1, readings.weight / 2, 0
    )
    reading["log_first"], reading["log_later"] = (lexical + form for form in estimates.forms())
    reading["log_beside"] = log(BESIDE_FULL_NAME) * estimates.goes_by_given_name
    reading["bare"] = (readings.surname >= 0) & (readings.fullness == 1)

    group = np.zeros(groups.size, GROUP)
    passages = Ragged.from_lengths(np.bincount(groups.passage), groups.passage).starts
    group["passage_first"], group["passage_end"] = passages[groups.passage], passages[groups.passage + 1]
    group["reading_first"], group["reading_end"] = readings.starts[groups.name], readings.starts[groups.name + 1]
    group["name"], group["weight"], group["unit"], group["topic"] = (
        groups.name,
        groups.weight,
        unit,
        estimates.topics[:, -1],
    )
    group["fullness"] = readings.fullness[estimates.reading]
    group["log_tables"], group["log_pull"] = estimates.log_tables(), estimates.log_pull()
    group["seed"][seeded] = 1
    group["kin"] = estimates.kin

    parent, new, total = estimates.topic_processes()
    topic = np.zeros(len(parent), TOPIC)
    topic["parent"], topic["log_new"], topic["log_total"] = parent, np.log(new), np.log(total)
    log_new, log_total = np.log(estimates.corpus_process()).tolist()
    return Terms(group, reading, shown.values, values, variants, topic, log_new + log(namesakes), log_total), texts
