"""Working out what the table's columns are for. Each kind of entity has a layout: the column that each role fills."""

from dataclasses import dataclass, field

import numpy as np

from canon.arrays import Ints
from canon.corpus.encoding import Corpus
from canon.corpus.seeds import DEFAULT_COLUMNS
from canon.models.document.headings import Column, describe_columns
from canon.names import conventions
from canon.names.lexicon import column_hint, word_facts
from canon.names.parsed import Kind, Role, kind_of
from canon.names.words import is_han

_PERSONAL_HINTS = {"given": Role.GIVEN, "middle": Role.MIDDLE, "family": Role.FAMILY, "suffix": Role.SUFFIX}
_LINKED_HINTS = ("team", "city")
_DESCRIBING_HINTS = ("describing", "place", "region", "organisation", *_LINKED_HINTS)
_NOUNS = {Kind.PER: "person", Kind.ORG: "organisation", Kind.LOC: "place", Kind.OTHER: "other"}


@dataclass(frozen=True)
class Layout:
    by_role: dict[Role, int]  # a role with no column is left out
    name_columns: tuple[int, ...] = ()  # of a thing: they share the words of its name, in this order
    describing: tuple[int, ...] = ()  # these hold no part of a name, and are known only by their seeds' words

    @property
    def columns(self) -> list[int]:
        return sorted({*self.by_role.values(), *self.name_columns, *self.describing})


@dataclass
class Plan:
    """The table's columns, and how each kind fills them."""

    columns: list[str]
    main_kind: Kind  # of the seed table's rows, unless they have types
    seed_kinds: Ints
    seed_words: list[list[list[str]]]  # for each seed column and each seed, the keys of the cell's words
    layouts: dict[Kind, Layout] = field(default_factory=dict)
    linked_kind: Kind | None = None  # whose rows fill some columns of the main kind's rows, as teams do for players

    @property
    def linked_columns(self) -> list[int]:
        return [] if self.linked_kind is None else self.layouts[self.linked_kind].columns

    def add_kind(self, kind: Kind) -> None:
        """Give a kind its default columns, unless the seed table has some for it."""
        if kind in self.layouts:
            return
        columns = []
        for heading in DEFAULT_COLUMNS[kind]:
            hint = column_hint(heading)
            while heading.casefold() in (column.casefold() for column in self.columns):
                heading = f"{_NOUNS[kind]} {heading}"
            columns.append(Column(len(self.columns), hint, [], np.zeros(1), np.nan, np.empty(0, np.int8), False))
            self.columns.append(heading)
        self.layouts[kind] = _layout(kind, columns)


def _in_order(columns: list[Column]) -> list[Column]:
    """Sort the columns that the corpus places. The others keep their places in the table."""
    placed = iter(sorted((c for c in columns if not np.isnan(c.place)), key=lambda c: c.place))
    return [c if np.isnan(c.place) else next(placed) for c in columns]


def _person_layout(columns: list[Column]) -> Layout:
    by_role: dict[Role, int] = {}

    def free(fitting: list[Column]) -> list[Column]:
        return [c for c in fitting if c.number not in by_role.values()]

    def claim(role: Role, fitting: list[Column]) -> None:
        if role not in by_role and free(fitting):
            by_role[role] = free(fitting)[0].number

    for hint, role in _PERSONAL_HINTS.items():
        claim(role, [c for c in columns if c.hint == hint])
    titles = [c for c in columns if c.holds_titles]
    claim(Role.SUFFIX, [c for c in columns if not c.whole_names and c.mostly(conventions.words("person.generations"))])
    claim(Role.SALUTATION, [c for c in titles if c.mostly(conventions.words(*conventions.SALUTATIONS))])
    claim(Role.OFFICE, [c for c in columns if c.hint == "office"])
    claim(Role.SALUTATION, [c for c in columns if c.hint == "salutation"])
    claim(Role.OFFICE, titles)
    claim(Role.NICKNAME, [c for c in columns if c.hint == "nickname"])

    rest = _in_order([c for c in free(columns) if c.hint not in _DESCRIBING_HINTS])
    spelt_out = [c for c in rest if not c.holds_initials]
    named = [c for c in spelt_out if c.kinds.any() or not np.isnan(c.place)] or spelt_out
    # Unless its cells show that it holds whole names, a column needs two of three signs.
    whole = [c for c in spelt_out if c.whole_names or (c.hint == "name") + (not c.words) + (len(named) == 1) > 1]
    if whole and {Role.GIVEN, Role.FAMILY}.isdisjoint(by_role):
        best = max(whole, key=lambda c: (c.hint == "name", -c.number))
        by_role = dict.fromkeys((Role.GIVEN, Role.MIDDLE, Role.FAMILY), best.number) | by_role
    if len(named) == 1 and named[0].place < 0.5:
        claim(Role.GIVEN, named)
    # Beside a column that is known to hold one part, another must not stand where that part does.
    claim(Role.FAMILY, [c for c in named[::-1] if not (Role.GIVEN in by_role and c.place == 0)])
    claim(Role.GIVEN, [c for c in named if c.place != 1])
    claim(Role.MIDDLE, [c for c in rest if c.holds_initials or (c.kinds.any() and 0 < c.place < 1)])

    titled = [c for role in (Role.SALUTATION, Role.OFFICE) for c in columns if c.number == by_role.get(role)]
    if titled and titled[0].hint != "office":
        by_role = dict.fromkeys((Role.SALUTATION, Role.OFFICE), titled[0].number) | by_role
    return Layout(by_role, describing=tuple(c.number for c in free(columns)))


def _thing_layout(kind: Kind, columns: list[Column]) -> Layout:
    by_role = {}
    if legal := [c for c in columns if c.holds_legal_forms]:
        by_role[Role.LEGAL] = legal[0].number
    if kind == Kind.LOC and (regions := [c for c in columns[1:] if c.hint == "region"]):
        by_role[Role.ASIDE] = regions[0].number
    rest = [c for c in columns if c.number not in by_role.values()]
    own_hints = ("name", "place" if kind == Kind.LOC else "organisation")
    whole = [c for c in rest if c.hint in own_hints]
    named = [c for c in rest if c.hint not in ("describing", "region") and (c.kinds.any() or not c.words)]
    # Beside a column for the name, only one whose words begin names, as HMS does, holds a part of it.
    if whole:
        named = [c for c in named if c.place == 0 and c.kinds.any() and not c.hint] + whole[:1]
    ordered = tuple(c.number for c in (named if whole else _in_order(named or rest[:1])))
    return Layout(by_role, ordered, tuple(c.number for c in rest if c.number not in ordered))


def _layout(kind: Kind, columns: list[Column]) -> Layout:
    return _person_layout(columns) if kind == Kind.PER else _thing_layout(kind, columns)


def _hinted_kind(columns: list[Column]) -> Kind | None:
    hints = {c.hint for c in columns}
    if hints & {"given", "family"}:
        return Kind.PER
    if any(c.holds_legal_forms for c in columns) or columns[0].hint == "organisation":
        return Kind.ORG
    return Kind.LOC if columns[0].hint == "place" else None


def _looks_personal(column: Column) -> bool:
    """Whether the column's words are titles or people's names, by the word lists alone."""
    if column.holds_titles or column.mostly({s for s in conventions.written("person.surnames") if is_han(s)}):
        return True
    first_words = [cell[0] for cell in column.cells if cell]
    facts = word_facts(first_words)
    given = (facts.given > np.log(2e-6)) & (facts.given > facts.family - 1)
    return 2 * (given & (column.cell_kinds[: len(given)] == Kind.PER)).sum() > len(first_words)


def _main_kind(columns: list[Column], kinds: Ints) -> Kind:
    """The kind that the seed table is about. `kinds` holds the given kind of each spelling, or -1."""
    hinted = _hinted_kind(columns)
    evidenced = [int(c.kinds.argmax()) for c in columns if c.kinds.any() and not c.holds_titles]
    typed = [kind for kind in evidenced if kind < len(Kind)]
    if hinted == Kind.PER or Kind.PER in typed:
        return Kind.PER
    if typed or hinted:
        return Kind(typed[0]) if typed else Kind(hinted or 0)
    if not evidenced and (kinds >= 0).any():
        return Kind(int(np.bincount(kinds[kinds >= 0]).argmax()))
    named = [c for c in columns if c.hint not in _DESCRIBING_HINTS] or columns
    if any(map(_looks_personal, named)):
        return Kind.PER
    first = named[0]
    if len(first.cell_kinds) and (first.whole_names or len(named) == 1 or first.hint == "name"):
        return Kind(int(np.bincount(first.cell_kinds).argmax()))
    return Kind.OTHER if any(c.words for c in named) or len(named) > 1 else Kind.PER


def _linked(columns: list[Column], main: Kind, kinds: Ints) -> tuple[Kind | None, list[Column]]:
    """The columns whose words are those of another kind's names, and that kind."""
    others = [Kind(kind) for kind in np.unique(kinds).tolist() if kind not in (-1, main, Kind.PER)]
    linked = [
        c
        for c in columns
        if not c.holds_titles
        and c.hint not in (*_PERSONAL_HINTS, "name", "legal")
        and (c.kinds.argmax() in others if c.kinds.any() else c.hint in _LINKED_HINTS)
    ]
    if not others or not linked or len(linked) == len(columns):
        return None, []
    return max(others, key=lambda kind: (sum(c.kinds[kind] for c in linked), kind == Kind.ORG)), linked


def _columns_of(kind: Kind, columns: list[Column], seed_kinds: Ints) -> list[Column]:
    """In a table with seeds of several kinds, those that this kind's seeds fill, and blank ones that suit it."""
    suiting = {column_hint(heading) for heading in DEFAULT_COLUMNS[kind]} | ({"office"} if kind == Kind.PER else set())
    own = []
    for c in columns:
        filled = np.array([bool(cell) for cell in c.cells])
        if (filled & (seed_kinds == kind)).any() or (not c.words and c.hint in suiting):
            cells = [cell if of == kind else [] for cell, of in zip(c.cells, seed_kinds, strict=True)]
            own.append(c._replace(cells=cells, whole_names=c.whole_names or c.hint == "name"))
    return own


def plan_table(corpus: Corpus, kinds: Ints) -> Plan:
    """Find what the seed table's columns are for. `kinds` holds the given kind of each spelling, or -1."""
    seeds, columns = corpus.seeds, describe_columns(corpus, kinds)
    main = _main_kind(columns, kinds)
    seed_kinds = np.array([kind_of(name) for name in seeds.types or [""] * len(seeds.rows)], np.int8)
    if (seed_kinds >= 0).any():
        has_blank_columns = _hinted_kind(columns) == main and any(_columns_of(main, columns, seed_kinds))
        main = main if main in seed_kinds or (seed_kinds < 0).any() or has_blank_columns else Kind(seed_kinds[0])
    seed_kinds[seed_kinds < 0] = main
    plan = Plan(list(seeds.columns), main, seed_kinds, [c.cells for c in columns])
    if (seed_kinds != main).any():
        others = np.unique(seed_kinds[seed_kinds != main])
        for kind in map(Kind, others.tolist()):
            plan.layouts[kind] = _layout(kind, _columns_of(kind, columns, seed_kinds))
        columns, kinds = _columns_of(main, columns, seed_kinds), kinds[~np.isin(kinds, others)]
    plan.linked_kind, linked = _linked(columns, main, kinds)
    plan.layouts[main] = _layout(main, [c for c in columns if all(c is not other for other in linked)])
    if plan.linked_kind is not None:
        plan.layouts[plan.linked_kind] = Layout({}, tuple(c.number for c in _in_order(linked)))
    return plan
