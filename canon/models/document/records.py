"""The arrays that the kernels work on. Fields that are read together share a record."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.arrays import Ints

Records = NDArray[Any]

IDENTIFIES, DESCRIBES, RECURS, CONNECTS, SHOWS = range(5)
"""What the values of a cell do: conflict, add up, recur, tie a row's names together, or nothing."""


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


GROUP = _record(
    passage_first="i4",
    passage_end="i4",
    reading_first="i4",
    reading_end="i4",
    name="i4",
    topic="i4",  # the narrowest, or -1
    unit="i4",  # its bundle or seed, which moves as a whole; -1 if it is free
    kin="i4",  # the groups with its spelling on its broad topic; -1 if it is the only one
    weight="i2",
    seed="i1",
    fullness="i1",
    log_tables="f4",  # the entities that a later mention in its passage chooses among
    log_pull="f4",  # its name's share of the fame of its surname's bearers in the passage
    anchor_rate="f4",  # split-merge attempts in a sweep
    kin_rate="f4",  # attempts in a sweep to move it with its kin
)
READING = _record(
    first="i4",
    end="i4",
    log_first="f4",
    log_later="f4",
    log_beside="f4",  # for each full name at its table
    bare="i4",  # a lone surname
)
VALUE = _record(
    cell="i2",
    does="i1",
    letters="i1",  # of initials; 0 for a word
    initial="i4",  # the first letter, in cells that take initials
    log_prior="f4",
    log_conflict="f4",
    share="f4",  # of a value that recurs: its share of all the uses of its cell
    variant_first="i4",
    variant_end="i4",
    mask="i8",  # of a value that connects: the core slots that a name shows together
    column="i4",
    appeal="f4",  # a cell shows the value with the most uses times appeal
)
VARIANT = _record(value="i4", log_once="f4", log_each="f4")
TOPIC = _record(parent="i4", log_new="f4", log_total="f4")

SEAT = _record(row="i4", reading="i4", next="i4", previous="i4", visit_rate="f4")
ROW = _record(first="i4", node="i4", fame="i4", seeds="i4", next_free="i4")
NODE = _record(value="i4", count="i4", next="i4")
COUNT = _record(key="i8", count="i4")
TOTALS = _record(free_row="i4", row_top="i4", free_node="i4", node_top="i4", rows="i8", random="u8", log="f8")


class Terms(NamedTuple):
    """What the density is made of."""

    groups: Records
    readings: Records
    reading_values: Ints
    values: Records  # numbered cell by cell
    variants: Records
    topics: Records
    log_new: float  # the concentration of the process over entities
    log_total: float  # the normaliser of one choice of entity


class Index(NamedTuple):
    """Where to look for a group's partners. Each pair of arrays is ragged."""

    source_starts: Ints  # for each name, the lists that hold names compatible with it
    sources: Ints
    list_starts: Ints  # for each list, its groups in order
    listed: Ints
    unit_starts: Ints  # for each unit, its groups
    unit_groups: Ints
    apart_starts: Ints  # for each unit, a group of each unit that it must not meet
    apart: Ints
    kin_starts: Ints
    kin: Ints


class Seating(NamedTuple):
    """A chain's state."""

    seats: Records  # for each group; a row's groups form a linked list
    rows: Records
    nodes: Records  # a row's values and their counts form a linked list, in order of value
    counts: Records  # a hash table of tables by row and topic
    totals: Records  # one record
    scratch: Ints  # (values, 3) a value, and its count before and after a change

    @classmethod
    def empty(cls, terms: Terms, levels: int) -> "Seating":
        groups, readings = terms.groups, terms.readings
        seats = np.zeros(len(groups), SEAT)
        seats["row"], seats["reading"], seats["visit_rate"] = -1, groups["reading_first"], 1
        totals = np.zeros(1, TOTALS)
        totals["free_row"] = totals["free_node"] = -1
        nodes = np.zeros(len(groups) * int((readings["end"] - readings["first"]).max()), NODE)
        counts = np.zeros(
            1 << int(1.1 * (levels * (groups["topic"] >= 0).sum() + (groups["kin"] >= 0).sum())).bit_length(), COUNT
        )
        return cls(seats, np.zeros(len(groups) + 2, ROW), nodes, counts, totals, np.zeros((len(terms.values), 3), "i4"))
