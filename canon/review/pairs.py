"""The pairs of sides that may be worth a question, and the features by which the queue judges each."""

from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, first_by, lookup, pair_keys, sorted_distinct
from canon.results.result import Result
from canon.review.company import counts, highest, row_vectors, unit_length
from canon.review.regression import OTHER_ROW, OWN_ROW, TWO_ROWS
from canon.review.sides import LEAST_DOUBT, choose_sides
from canon.review.spellings import spellings_of
from canon.review.values import Values

UNLIKE, ALIKE = -10.0, 6.0
"""The log odds of two names are held between these. Names that the fitted model does not offer have the first."""
NAMESAKES, COMPANIONS, ROWS_WITH_COMPANIONS = 6, 4, 400
SPELLINGS_READ, KEYS_READ = 4, 48
"""A side is known by its commonest spellings, and by its commonest documents or values."""


def _at(matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(matrix[rows, columns]).ravel() if len(rows) else np.empty(0)


def _log_odds(probability: Floats) -> Floats:
    return logit(np.clip(probability, 0.003, 0.997))


class Pairs:
    """Side `part[i]` set against the row `other[i]`, or against the rest of it if that is its own row."""

    def __init__(self, result: Result) -> None:
        self._result, self._spellings = result, spellings_of(result)
        self._evidence = Values(result)
        self.sides = sides = choose_sides(result, self._spellings.of_mention, self._evidence.parting())
        self._groups = sides.tally(result.group, len(result.state.kind))
        self._uses = sides.tally(self._spellings.of_mention, len(self._spellings.words))
        self._documents = sides.tally(self._spellings.document, self._spellings.document.max() + 1)
        self._kind = result.row_kinds.to_numpy()[sides.table_row]

        parts = np.arange(sides.rows, len(sides.home))
        found = [(self._pulls > LEAST_DOUBT).nonzero(), (parts, sides.home[parts])]
        found += [(rows.owners, rows.values) for rows in (self._namesakes(), self._companions(), self._sharers())]
        part, other = map(np.concatenate, zip(*found, strict=True))
        # Of two rows, the smaller is the part.
        keys = sorted_distinct(pair_keys(np.maximum(part, other), np.minimum(part, other))[part != other])
        self.part, self.other = keys >> 32, keys & 0xFFFFFFFF
        at_home = sides.home[self.part] == self.other
        self.case = np.select([self.part < sides.rows, at_home], [TWO_ROWS, OWN_ROW], OTHER_ROW)
        self._other_size = sides.size[self.other] - (self.case == OWN_ROW) * sides.size[self.part]

    @property
    def stake(self) -> Floats:
        """For each pair, about how many mentions' worth of B-cubed error goes if the table is wrong about it."""
        sides = self.sides
        size, home, there = sides.size[self.part], sides.size[sides.home[self.part]], sides.size[self.other]
        return size * (home - size) / home + (self.case != OWN_ROW) * size * there / (size + there)

    @cached_property
    def subjects(self) -> tuple[Floats, Floats]:
        """Each row's vector, and each document's sum of those."""
        presence = self._documents[: self.sides.rows].sign()
        vectors = row_vectors(presence)
        return vectors, presence.T @ vectors

    def features(self) -> pd.DataFrame:
        size = self.sides.size
        found = {"constant": np.ones(len(self.part)), "size": np.log(size[self.part])}
        found |= {"size of the other": np.log(self._other_size), "one mention": size[self.part] == 1}
        found |= {"group": self.sides.is_group[self.part]}
        found |= self._by_posterior() | self._by_name() | self._by_company() | self._by_columns()
        found |= {
            "overlap and name": found["overlap"] * (found["best name"] - UNLIKE) / -UNLIKE,
            "halves and overlap": found["halves of a name"] * found["overlap"],
            "person and name": found["person"] * found["best name"],
        }
        return pd.DataFrame(found).astype(np.float64)

    def _mean_over_options(self, values: Floats) -> sparse.csr_array:
        """Sides by rows: the mean over the side's mentions of a value that each line of the state's options has."""
        state, sides = self._result.state, self.sides
        row = sides.of_rows(lookup(self._result.frames.rank, state.options["row"].to_numpy()))
        group = state.options["group"].to_numpy()
        options = counts(group[row >= 0], row[row >= 0], (len(state.kind), sides.rows), values[row >= 0])
        return (self._groups @ options).multiply(1 / sides.size[:, None]).tocsr()

    @cached_property
    def _pulls(self) -> sparse.csr_array:
        """Sides by rows: the share of the side's mentions that the posterior gives to the row."""
        state, rank = self._result.state, self._result.frames.rank
        pulls, near = self._mean_over_options(state.options["probability"].to_numpy()), state.near_duplicates
        one, other = (self.sides.of_rows(rank[near[side]]) for side in ("row", "other"))
        both = np.minimum(one, other) >= 0
        return pulls.maximum(counts(one[both], other[both], pulls.shape, near["probability"].to_numpy()[both]))

    @cached_property
    def _alike(self) -> tuple[Ragged, Floats]:
        """For each side, the lines of the spellings' pairs that start from it, and its share of each one's spelling."""
        own = highest(self._uses, SPELLINGS_READ)
        lines = self._spellings.lines.take(own.values)
        share = _at(self._uses, own.owners, own.values) / self.sides.size[own.owners]
        return Ragged.from_pairs(own.owners[lines.owners], lines.values, own.size), share[lines.owners]

    @cached_property
    def _values(self) -> tuple[sparse.csr_array, Ints]:
        """Sides by the values of the columns that were evidence, and the column of each value."""
        return self._groups @ self._evidence.of_groups, self._evidence.column

    def _namesakes(self) -> Ragged:
        """For each side, the rows with the most similar names."""
        lines, pairs = self._alike[0], self._spellings.pairs
        holders = highest(self._uses[: self.sides.rows].T, NAMESAKES).take(pairs["other"].to_numpy()[lines.values])
        side, line = lines.owners[holders.owners], lines.values[holders.owners]
        log_odds = pairs["log_odds"].to_numpy()[line].clip(None, ALIKE)
        kept = (holders.values != self.sides.home[side]) & (log_odds > np.where(side < self.sides.rows, UNLIKE, -4))
        return highest(counts(side[kept], holders.values[kept], self._pulls.shape, np.exp(log_odds[kept])), NAMESAKES)

    def _companions(self) -> Ragged:
        """For each of the largest rows, the larger ones of its kind that share most of its documents."""
        present = self._documents[: min(self.sides.rows, ROWS_WITH_COMPANIONS)].sign()
        kind = self._kind[: present.shape[0]]
        near = (present @ present.T).toarray() * (kind[:, None] == kind) / present.sum(axis=1) ** 0.5
        return highest(sparse.csr_array(np.tril(near, k=-1)), COMPANIONS)

    def _sharers(self) -> Ragged:
        """For each row, the larger ones that share most of its rare values."""
        present = self._values[0][: self.sides.rows].sign()
        rare = present[:, present.sum(axis=0) <= COMPANIONS]
        return highest(sparse.tril(rare @ rare.T, k=-1), COMPANIONS)

    def _opposite(self, tally: sparse.csr_array, keys: Ragged) -> Floats:
        """Beside `keys.values`, which has a list for each pair: how many mentions across from the part have the key."""
        found, within = _at(tally, self.other[keys.owners], keys.values), self.case[keys.owners] == OWN_ROW
        found[within] -= _at(tally, self.part[keys.owners[within]], keys.values[within])
        return found

    def _sum(self, lists: Ragged, values: Floats | Flags) -> Floats:
        return np.bincount(lists.owners, values, len(self.part)).astype(np.float64)

    def _by_posterior(self) -> dict[str, Floats]:
        state, part, other, home = self._result.state, self.part, self.other, self.sides.home
        sure = _at(self._pulls, np.arange(len(home)), home)
        # The model's log odds for a row against a row of the group's own, before any calibration.
        total = state.evidence[:, [term != "calibration" for term in state.terms]].sum(axis=1)
        log_odds = np.append(total, UNLIKE)[state.options["evidence"]].clip(UNLIKE, -UNLIKE)
        evidence, weighed = map(self._mean_over_options, (log_odds, np.ones(len(log_odds))))
        return {
            "pull": _log_odds(_at(self._pulls, part, other)),
            "pull back": _log_odds(_at(self._pulls, other, home[part])),
            "pull of other rows": _log_odds(self._pulls.sum(axis=1) - sure)[part],
            "sure of the part": _log_odds(sure)[part],
            "sure of the other": _log_odds(sure)[other],
            "weighed": _at(weighed, part, other),
            "evidence": _at(evidence, part, other),
            "evidence at home": _at(evidence, part, home[part]),
        }

    def _by_name(self) -> dict[str, Floats]:
        spellings, (lines, share), part, other = self._spellings, self._alike, self.part, self.other
        places = Ragged(lines.starts, np.arange(len(share))).take(part)
        pairs = {name: column.to_numpy()[lines.values[places.values]] for name, column in spellings.pairs.items()}
        across = self._opposite(self._uses, Ragged(places.starts, pairs["other"]))
        weight = share[places.values] * across / self._other_size[places.owners]

        def best(values: Floats, least: float) -> Floats:
            values = np.where(across > 0, values, least)
            return np.append(values, least)[best_by(places.owners, values, len(part))]

        main = highest(self._uses, 1).values
        is_short, sex, saluted = spellings.words[main] < 2, spellings.sex[main], spellings.saluted[main]
        is_person, name = self._kind[other] == "PER", best(pairs["log_odds"], UNLIKE).clip(UNLIKE, ALIKE)
        claim = expit(name) * (self.case != OWN_ROW)
        rivals = np.bincount(part, claim, len(main))[part] - claim
        return {
            "best name": name,
            "usual name": _log_odds(self._sum(places, weight * expit(pairs["log_odds"]))),
            "no name alike": name <= UNLIKE,
            "rival names": np.log1p(rivals.clip(0)),
            "same spelling": self._opposite(self._uses, Ragged(np.arange(len(part) + 1), main[part])) > 0,
            "same letters": best(pairs["shared"], 0),
            "letters within": best(pairs["within"], 0),
            "one word": is_short[part],
            "one word in the other": is_short[other],
            "one word of a person": is_person & (is_short[part] != is_short[other]),
            "halves of a name": is_person & is_short[part] & is_short[other] & (saluted[part] != saluted[other]),
            "person": is_person,
            "place": self._kind[other] == "LOC",
            "other kind": self._kind[self.sides.home[part]] != self._kind[other],
            "sexes": sex[part] * sex[other],
        }

    def _by_company(self) -> dict[str, Floats]:
        part, other, within = self.part, self.other, self.case == OWN_ROW
        present = self._documents.sign()
        documents, subject = present.sum(axis=1), present @ unit_length(self.subjects[1])
        own = highest(self._documents, KEYS_READ).take(part)
        overlap = self._sum(own, self._opposite(self._documents, own) > 0) / own.lengths
        apart = within * (1 - overlap)  # the share of the part's documents that the rest of its row lacks
        across = subject[other] - apart[:, None] * subject[part]
        return {
            "documents": np.log(documents[part]),
            "overlap": overlap,
            "overlap of the other": overlap * documents[part] / np.maximum(documents[other], documents[part]),
            "subject": np.einsum("ij,ij->i", unit_length(subject[part]), unit_length(across)),
        }

    def _by_columns(self) -> dict[str, Floats]:
        values, column = self._values
        holders = values[: self.sides.rows].sign().sum(axis=0)
        own = highest(values, KEYS_READ).take(self.part)
        is_shared = self._opposite(values, own) > 0
        # A value says the more, the fewer other rows have it. Each column speaks by its best shared value.
        rarity = is_shared / np.sqrt(np.maximum(holders[own.values] - (self.case[own.owners] != OWN_ROW), 1))
        cell, cells = pd.factorize(pair_keys(own.owners, column[own.values]))
        best, pair = rarity[best_by(cell, rarity, len(cells))], own.owners[first_by(cell, len(cells))]
        filled = np.maximum(np.bincount(pair, minlength=len(self.part)), 1)
        return {
            "columns": np.full(len(self.part), len(column) > 0),
            "shared values": np.bincount(pair, best, len(self.part)) / filled,
            "unshared values": np.bincount(pair, best == 0, len(self.part)) / filled,
            **self._evidence.features(values, self.part, self.other, partial(self._opposite, values)),
        }
