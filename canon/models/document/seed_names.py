"""The seeds as parsed names, and what their cells teach the parser."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from canon.arrays import Ints
from canon.corpus.encoding import Corpus
from canon.errors import InputError
from canon.models.document.layouts import Layout, Plan
from canon.names.conventions import listed_traits
from canon.names.lexicon import column_hint, word_facts
from canon.names.parsed import NAME_ROLES, Kind, Names, Role
from canon.names.parsing import Parser
from canon.names.traits import bits
from canon.names.words import flags, is_han

FEWEST_TEAMS = 0.02
"""The share of the mentions that must look like teams for the corpus to be taken to name any."""
_NO_NAME = np.log(2e-6)  # of the share of people who bear a word
_WRITTEN_ORDER = (Role.OFFICE, Role.SALUTATION, Role.GIVEN, Role.MIDDLE, Role.FAMILY, Role.SUFFIX)
_CHINESE_ORDER = (Role.FAMILY, Role.GIVEN, Role.MIDDLE, Role.OFFICE, Role.SALUTATION)
_ALREADY_READ = bits("salutation office modifier link particle")


def _own_roles(layout: Layout) -> dict[int, Role]:
    """The role of each column, except one that holds whole names."""
    by_role = layout.by_role
    whole = by_role.get(Role.GIVEN) if by_role.get(Role.GIVEN) == by_role.get(Role.FAMILY) else None
    return {column: role for role, column in sorted(by_role.items()) if column != whole}


def known_roles(plan: Plan) -> dict[str, Role]:
    """The role of each word that the seeds show in only one."""
    roles: dict[str, set[Role]] = {}
    for kind, layout in plan.layouts.items():
        own = np.flatnonzero(plan.seed_kinds == kind).tolist()
        for column, role in _own_roles(layout).items():
            for word in {word for seed in own for word in plan.seed_words[column][seed]}:
                listed = listed_traits().get(word, 0) & (bits("link particle") if role in NAME_ROLES else _ALREADY_READ)
                if not listed and role != Role.ASIDE and (len(word) > 1 or is_han(word)):
                    roles.setdefault(word, set()).add(role)
        # A dictionary word of a describing column, such as Democrat, is no name where it stands beside one.
        for column in layout.describing if kind == Kind.PER else ():
            words = sorted({word for seed in own for word in plan.seed_words[column][seed]})
            facts = word_facts(words)
            for word, plain in zip(
                words, facts.ordinary & (np.maximum(facts.given, facts.family) < _NO_NAME), strict=True
            ):
                if plain:
                    roles.setdefault(word, set()).add(Role.ASIDE)
    return {word: min(found) for word, found in sorted(roles.items()) if len(found) == 1}


def _seed_text(cells: tuple[str, ...], kind: Kind, layout: Layout) -> str:
    def in_order(roles: tuple[Role, ...]) -> list[str]:
        columns = dict.fromkeys(layout.by_role[role] for role in roles if role in layout.by_role)
        return [cells[column] for column in columns if cells[column]]

    if kind != Kind.PER:
        name = " ".join([cells[column] for column in layout.name_columns] + in_order((Role.LEGAL,)))
        return ", ".join([name, *in_order((Role.ASIDE,))])
    parts = in_order(_WRITTEN_ORDER)
    if not is_han("".join(parts)):
        return " ".join(parts)
    names = in_order((Role.GIVEN, Role.MIDDLE, Role.FAMILY))
    is_foreign = len(names) > 1 and len(names[-1]) > 2
    return "·".join(names) + "".join(in_order(_CHINESE_ORDER[3:])) if is_foreign else "".join(in_order(_CHINESE_ORDER))


def seed_names(corpus: Corpus, plan: Plan, parser: Parser) -> Names:
    """Each seed's cells, read as one name. A word's column, and not its place, says which part of a name it is."""
    kinds = [Kind(kind) for kind in plan.seed_kinds.tolist()]
    texts = [_seed_text(cells, kind, plan.layouts[kind]) for cells, kind in zip(corpus.seeds.rows, kinds, strict=True)]
    names = parser.parse(texts, plan.seed_kinds)
    role = names.role.copy()
    columns = {c: r for c, r in _own_roles(plan.layouts.get(Kind.PER, Layout({}))).items() if r in NAME_ROLES}
    for token, seed in enumerate(names.tokens.owners.tolist()):
        word = names.words[names.tokens.values[token]]
        typed = [own for column, own in columns.items() if word in plan.seed_words[column][seed]]
        if kinds[seed] == Kind.PER and len(typed) == 1 and role[token] != Role.PARTICLE:
            role[token] = typed[0]
    return replace(names, role=role)


def refuse_untyped_teams(corpus: Corpus, plan: Plan, names: Names) -> None:
    """With no types, a table of players would read the teams' names as people's."""
    hints = [column_hint(column) for column in corpus.seeds.columns]
    if corpus.types != [""] or "team" not in hints or {"given", "family"}.isdisjoint(hints):
        return

    def words_in_columns(*wanted: str) -> Ints:
        seeded = {
            w for hint, cells in zip(hints, plan.seed_words, strict=True) if hint in wanted for c in cells for w in c
        }
        found = np.array([word in seeded for word in names.words], np.bool_)[names.tokens.values]
        return np.bincount(names.tokens.owners[found], minlength=names.size)

    named = (words_in_columns("team") > 0) & (words_in_columns("team", "city") == names.tokens.lengths)
    after_article = flags(pc.match_substring_regex(corpus.left, r"\b[Tt]he\s*$"))
    if (teams := named[corpus.spelling] | after_article).mean() > FEWEST_TEAMS:
        example = corpus.spellings[np.bincount(corpus.spelling, teams).argmax()]
        raise InputError(
            f"Some mentions, such as “{example}”, seem to name teams, but none has a type, so they would be read as "
            "people. Give the mentions a type column (PER or ORG), or remove the seeds' column "
            f"“{corpus.seeds.columns[hints.index('team')]}”."
        )
