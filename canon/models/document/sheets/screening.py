"""Choosing the columns that say something about the entity, by how often they agree where a rare name is repeated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, first_by
from canon.corpus.column_kinds import PERSONAL_KINDS, ColumnKind
from canon.corpus.columns import Column, number_records
from canon.models.document.sheets.commonness import commonness
from canon.models.document.sheets.fields import FAMILY, GIVEN, WHOLE_NAME, Field
from canon.models.document.sheets.levels import Level, Style
from canon.models.document.sheets.priors import COLUMN_PRIORS, Scope

MOST_PAIRS = 5000
FEWEST_PAIRS = 10
RARE_NAME = 0.05
"""The expected number of namesakes below which a name is rare."""
SOUGHT_NAMESAKES = 8
"""The namesakes that a common name is taken to have while the columns are judged."""
LEDGER_YEARS, FIRST_LEDGER_YEAR = 15, 1990
FEW_HOLDERS = 3
LEAST_STABILITY = {Scope.ENTITY: 0.15, Scope.HOME: 0.1, Scope.UNKNOWN: 0.15, Scope.RECORD: 0.65}
"""The least agreement within an entity, as a share of the way from chance to always."""

EMPTY = "It is empty, or holds one value only."
SERIAL = "No value comes twice."
VARIES = "It varies among the records of one entity."
UNPROVEN = "Too few names are repeated to show that it stays the same for one entity."


class Repeats(NamedTuple):
    """Pairs of records with one name."""

    left: Ints
    right: Ints
    same_entity: float  # the share of them that namesakes do not explain


def _expected_namesakes(names: Sequence[Field]) -> Floats:
    """For each record, how many entities would have its name if given names and surnames met at random."""
    whole = names[WHOLE_NAME]
    one_of_each = first_by(whole.value + 1, len(whole.keys) + 1)
    one_of_each = one_of_each[one_of_each >= 0]
    expected = np.full(len(whole.value), float(len(one_of_each)))
    for field in names[GIVEN], names[FAMILY]:
        expected *= np.bincount(field.value[one_of_each] + 1, minlength=len(field.keys) + 1)[field.value + 1]
        expected /= len(one_of_each) + 20
    return np.where(names[FAMILY].value >= 0, expected, 0)


def _repeats(names: Sequence[Field], eligible: Flags, rng: np.random.Generator) -> Repeats:
    name, expected = names[WHOLE_NAME].value, _expected_namesakes(names)
    rare = rng.permutation(np.flatnonzero(eligible & (expected <= max(RARE_NAME, float(np.quantile(expected, 1 / 3))))))
    by_name = rare[np.argsort(name[rare], kind="stable")]
    repeated = np.flatnonzero(name[by_name[1:]] == name[by_name[:-1]])
    by_chance = np.minimum(expected[rare], 1).sum()
    chosen = rng.permutation(repeated)[:MOST_PAIRS]
    same_entity = 1 - by_chance / max(len(repeated), 1)
    if len(chosen):  # the table may have been searched for by name
        same_entity *= np.mean(1 / (1 + SOUGHT_NAMESAKES * commonness(names)[by_name[chosen]]))
    return Repeats(by_name[chosen], by_name[chosen + 1], max(same_entity, 0.05))


def _agreement(field: Field, left: Ints, right: Ints) -> tuple[int, int]:
    """How many of the pairs agree, and in how many both cells are filled."""
    used, value = np.unique(np.append(field.value[left], field.value[right]), return_inverse=True)
    blank = int(len(used) > 0 and used[0] < 0)
    few = Field(field.prior, value - blank, field.keys.take(used[blank:]))
    level = few.compare(np.arange(len(left)), len(left) + np.arange(len(left)))[0]
    least = {Style.ITEMS: Level.SLIGHTLY, Style.WORDS: Level.PART}.get(field.prior.style, Level.SAME)
    return int(np.count_nonzero(level <= least)), int(np.count_nonzero(level != Level.MISSING))


def _goes_with_names(field: Field, names: Sequence[Field]) -> bool:
    """Whether most records that share a value also share a part of the name, as with a donor's id and not a batch's."""
    filled = np.flatnonzero(field.value >= 0)
    first = first_by(field.value[filled], len(field.keys), filled)[field.value[filled]]
    one, other = filled[first < filled], first[first < filled]
    alike = np.any([(name.value[one] == name.value[other]) & (name.value[one] >= 0) for name in names], axis=0)
    return bool(alike.mean() > 0.5)


def _may_be_of_records(column: Column, pairs: int) -> bool:
    """Invoice numbers look like postcodes, and the dates of an old ledger like dates of birth."""
    if column.kind not in (ColumnKind.POSTCODE, ColumnKind.BIRTH_DATE):
        return False
    numbers = [key for key in column.keys[:MOST_PAIRS].to_pylist() if key.isascii() and key.isdigit()]
    if column.kind == ColumnKind.POSTCODE or not numbers:
        return bool(numbers) and pairs > 1
    years = [int(key[:4]) for key in numbers]
    are_recent_years = min(years) >= FIRST_LEDGER_YEAR and max(map(len, numbers)) == 4
    return max(years) - min(years) <= LEDGER_YEARS and (pairs > 1 or (pairs > 0 and are_recent_years))


def _objection(column: Column, names: Sequence[Field], repeats: Repeats, rng: np.random.Generator) -> str:
    field = Field.of(column, column.value)
    scope, filled = field.prior.scope, np.flatnonzero(field.value >= 0)
    presumed = scope == Scope.HOME or (scope == Scope.ENTITY and field.prior.style == Style.DATE)
    if len(field.keys) == len(filled) and field.prior.style == Style.CODE and not presumed:
        return SERIAL
    agreeing, pairs = _agreement(field, repeats.left, repeats.right)
    if pairs < FEWEST_PAIRS:
        if not agreeing and repeats.same_entity > 0.5 and _may_be_of_records(column, pairs):
            return VARIES
        if presumed or (scope == Scope.ENTITY and _goes_with_names(field, names)):
            return ""
        return "" if scope == Scope.UNKNOWN and 2 * agreeing >= pairs > 0 else UNPROVEN
    chance = min(np.divide(*_agreement(field, *rng.choice(filled, (2, MOST_PAIRS)))), 0.999)
    excess = agreeing / pairs - chance
    stability = excess / (1 - chance) / repeats.same_entity
    if presumed:
        return VARIES if stability < LEAST_STABILITY[scope] and repeats.same_entity > 0.5 else ""
    significant = excess > 3 * np.sqrt(chance * (1 - chance) / pairs)
    return "" if significant and stability >= LEAST_STABILITY[scope] else VARIES


def _may_be_one_entitys(column: Column, names: Sequence[Field]) -> bool:
    """Whether a column's only value is of a personal kind and has few holders, so that it still ties them."""
    holders = np.unique(names[WHOLE_NAME].value[column.value >= 0])
    return column.kind in PERSONAL_KINDS and len(holders) <= FEW_HOLDERS


def _first_copies(columns: Sequence[Column], name: Ints) -> Flags:
    """All records but the later copies of a whole transaction, as when two files overlap."""
    transactions = [c.value for c in columns if COLUMN_PRIORS[c.kind].scope == Scope.RECORD]
    if len(transactions) < 2:
        return np.ones(len(name), np.bool_)
    record = number_records([name, *(column.value for column in columns)])
    return first_by(record, len(record))[record] == np.arange(len(record))


def objections(columns: Sequence[Column], names: Sequence[Field], *, chosen: bool) -> list[str]:
    """For each column, why it is left out, or "". Those that the user has `chosen` need only hold something."""
    repeats = _repeats(names, _first_copies(columns, names[WHOLE_NAME].value), np.random.default_rng(0))
    found: list[str] = []
    for place, column in enumerate(columns):
        used = (other for other, objection in zip(columns[:place], found, strict=True) if not objection)
        twin = next((c for c in used if c.keys.equals(column.keys) and np.array_equal(c.value, column.value)), None)
        if len(column.keys) < (1 if chosen or _may_be_one_entitys(column, names) else 2):
            found.append(EMPTY)
        elif twin:
            found.append(f"It repeats “{twin.heading}”.")
        else:
            found.append("" if chosen else _objection(column, names, repeats, np.random.default_rng(0)))
    return found
