"""The hyperparameters that the paper sets by hand, taken from the settings or derived from the seeds."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from canon.arrays import Floats, Ints, sum_by_pair
from canon.errors import InputError
from canon.io.headers import header_key
from canon.models.paper import features
from canon.models.paper.data import Vocabulary
from canon.models.paper.features import CAPITAL, FIRST, LAST
from canon.models.paper.fitting import fit_beta, log_choice
from canon.models.paper.settings import PRESET_COLUMNS, PaperSettings
from canon.names.lexicon import column_hint

SPARE_COLUMNS = 6
"""The most columns that `infer_columns` may add."""
SEED_PENALTY = 0.002
"""The L1 penalty of the fit to the seeds, which has few examples to go on."""
OPEN_SHARE = 1 / 3
"""An open column has at least this share of the words that the richest column has."""
CLOSED_ALPHA = 0.01
TRANSITION_COUNT = 10.0
"""The prior count of a transition that the seeds show, which is the usual one among the published counts."""

_INITIAL, _ALONE = features.shape("A."), FIRST | LAST
_TYPICAL = {
    "salutation": (features.shape("Mr.") | FIRST, features.shape("Miss") | FIRST, _INITIAL | FIRST),
    "office": (_INITIAL | FIRST, CAPITAL | FIRST),
    "given": (CAPITAL | FIRST,),
    "middle": (CAPITAL, _INITIAL),
    "family": (CAPITAL | LAST, CAPITAL | _ALONE),
    "suffix": (features.shape("Jr.") | LAST, features.shape("III") | LAST),
    "city": (CAPITAL | FIRST, CAPITAL),
    "team": (CAPITAL | LAST, CAPITAL | _ALONE),
    "legal": (CAPITAL | LAST, _INITIAL | LAST),
}
"""What a word looks like under a heading that names a part of a name, for columns that no mention illustrates."""


@dataclass(frozen=True)
class Priors:
    alpha: Floats  # (columns,)
    beta: Floats  # (columns, 12) the starting weights
    transitions: Floats  # (columns, columns) Dirichlet counts


def explained(vocabulary: Vocabulary, counts: Ints) -> dict[int, list[int]]:
    """The column of each word (-1 if unknown) in the spellings that one seed row explains.

    A row explains a spelling if it holds all its words, or two of them.
    """
    tokens = vocabulary.tokens
    places: dict[int, dict[int, int]] = defaultdict(dict)
    for (row, column), value in np.ndenumerate(vocabulary.seed_cells):
        if value >= 0:
            places[int(value)].setdefault(row, column)
    found = {}
    for spelling in np.unique(tokens.owners[np.isin(tokens.values, list(places))]).tolist():
        held = [places.get(value, {}) for value in tokens.at(spelling).tolist()]
        rows = set().union(*sorted(held, key=len)[: max(len(held) - 1, 1)])  # A row with two words has a rarer one.
        matches, row = max(((sum(row in cells for cells in held), -row) for row in rows), default=(0, 0))
        if counts[spelling] and matches >= min(2, len(held)):
            found[spelling] = [cells.get(-row, -1) for cells in held]
    return found


def _examples(
    vocabulary: Vocabulary, columns: tuple[str, ...], counts: Ints, paths: dict[int, list[int]]
) -> list[tuple[int, int, float]]:
    """Features, column and weight of the words that the starting weights are fitted to."""
    tokens, bits = vocabulary.tokens, vocabulary.bits
    examples = [
        (int(bits[tokens.starts[spelling] + i]), column, 1 + np.log(counts[spelling]))
        for spelling, path in paths.items()
        for i, column in enumerate(path)
        if column >= 0
    ]
    usual = int(np.bincount(bits & (features.PERSON | features.ORGANISATION), minlength=1).argmax())
    present = int(np.bitwise_or.reduce(bits))
    missing = CAPITAL & ~present  # Some scripts and some corpora have no capitals.
    for column in sorted(set(range(len(columns))) - {column for _, column, _ in examples}):
        hint = column_hint(columns[column])
        kind = (features.ORGANISATION if hint in ("city", "team", "legal") else features.PERSON) & present
        shown = [pattern | (kind or usual) for pattern in _TYPICAL.get(hint, ())]
        shown = shown or bits[np.isin(tokens.values, vocabulary.seed_cells[:, column])].tolist()
        if not shown:  # Take the header to be in reading order. A lone word may be either end of a name.
            place = FIRST * (column == 0) | LAST * (column == len(columns) - 1)
            shown = [CAPITAL | usual | ends for ends in (place, _ALONE * bool(place))]
        examples += [(pattern & ~missing, column, 2 / len(shown)) for pattern in shown]
    return examples


def _starting_beta(examples: list[tuple[int, int, float]], columns: int) -> Floats:
    bits, column, weight = map(np.array, zip(*examples, strict=True))
    distinct, pattern = np.unique(bits, return_inverse=True)
    counts = np.zeros((len(distinct), columns))
    np.add.at(counts, (pattern, column), weight)
    return fit_beta(features.unpack(distinct), counts, SEED_PENALTY, np.zeros((columns, len(features.FEATURES))))


def _alpha(vocabulary: Vocabulary, beta: Floats, paths: dict[int, list[int]]) -> Floats:
    """A column is open if shape sends many different words to it, and then its α is their number.

    Where shape cannot tell two columns apart (Barack Obama, President Obama), the word goes to the one whose
    seed values better identify their rows: most spellings with Barack are explained by a seed, few with President.
    """
    tokens, size = vocabulary.tokens, len(vocabulary.values)
    known = np.bincount(tokens.values, np.isin(tokens.owners, list(paths)), size)
    telling = (known + 0.5) / (np.bincount(tokens.values, minlength=size) + 1)
    variety = np.array([telling[np.unique(cells[cells >= 0])].sum() for cells in vocabulary.seed_cells.T])
    distinct, pattern = np.unique(vocabulary.bits, return_inverse=True)
    likeliest = (log_choice(features.unpack(distinct), beta) + 2 * np.log(variety + 0.1)).argmax(axis=1)
    words = np.bincount(sum_by_pair(likeliest[pattern], tokens.values)[0], minlength=len(variety))
    return np.where(words >= OPEN_SHARE * words.max(), np.maximum(words, 1), CLOSED_ALPHA)


def _is_same_column(published: str, column: str) -> bool:
    """Whether a seed column is the published one, perhaps under another heading: "Surname" for "last"."""
    return header_key(column) == header_key(published) or column_hint(column) == column_hint(published) != ""


def _check(settings: PaperSettings, columns: tuple[str, ...]) -> None:
    have = f"the seeds have {len(columns)} columns ({', '.join(columns)})"
    wanted = PRESET_COLUMNS.get(settings.preset or "", columns)
    if len(wanted) != len(columns) or not all(map(_is_same_column, wanted, columns)):
        raise InputError(
            f"The {settings.preset} preset is for the columns {', '.join(wanted)}, but {have}. "
            "Use those columns in that order, or no preset."
        )
    problems = [
        f"{name} has {len(value)} entries, but {have}. Give one for each column."
        for name, value in (("alpha", settings.alpha), ("beta", settings.beta))
        if value is not None and len(value) != len(columns)
    ] + [
        f"transition_counts names column {max(a, b)}, but {have}. Count them from 0."
        for a, b, _ in settings.transition_counts or ()
        if max(a, b) >= len(columns)
    ]
    if problems:
        raise InputError(problems)


def derive_priors(settings: PaperSettings, vocabulary: Vocabulary, columns: tuple[str, ...], counts: Ints) -> Priors:
    """`counts` holds the number of mentions of each spelling."""
    _check(settings, columns)
    size = len(columns) + SPARE_COLUMNS * settings.infer_columns
    paths = explained(vocabulary, counts)
    alpha = np.full(size, CLOSED_ALPHA)
    seed_beta = _starting_beta(_examples(vocabulary, columns, counts, paths), len(columns))
    alpha[: len(columns)] = settings.alpha or _alpha(vocabulary, seed_beta, paths)
    beta = np.zeros((size, len(features.FEATURES)))
    if settings.features:
        beta[:] = settings.beta or seed_beta
    transitions = np.full((size, size), float(settings.transition_smoothing))
    given = settings.transition_counts
    if given is None:
        steps = {step for path in paths.values() for step in pairwise(path) if min(step) >= 0}
        given = tuple((a, b, TRANSITION_COUNT) for a, b in sorted(steps))
    for a, b, count in given:
        transitions[a, b] += count
    return Priors(alpha, beta, transitions)
