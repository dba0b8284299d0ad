"""The grammar of people's names, last step: which of the name's words are given names, and which the surname."""

from collections.abc import Sequence

from canon.names.parsed import Role
from canon.names.traits import Part, Token

Unit = list[int]
"""The places of tokens that make one given name or one surname: Jean-Luc, van der Aster, Abdul Aziz."""


class NameOrder:
    def __init__(self, tokens: Sequence[Token], surname_first: bool, all_capitals: bool) -> None:
        self.tokens, self.surname_first, self.all_capitals = tokens, surname_first, all_capitals

    def natural(self, places: list[int], titles: list[Token]) -> list[Part]:
        """The parts of a name that has no comma."""
        if self.is_index_style(places):
            return self._parts([places[-1:]], self._units(places[:-1], is_surname=True))
        # Mr. Van Hollen has only a surname, but Mr. Ben Voss has a given name too.
        is_surname = (
            len(places) == 2 and bool(titles) and titles[-1].salutation and not self.tokens[places[0]].common_given
        )
        units = self._units(places, is_surname)
        if len(units) <= 1:
            return self._lone(units[0], titles) if units else []
        if count := self._leading_surnames(units):
            return self._parts(units[count:], units[:count])
        count = self._trailing_surnames(units)
        return self._parts(units[:-count], units[-count:])

    def inverted(self, surname: list[int], given: list[int]) -> list[Part]:
        """The parts of a name such as Aster, Ludwig van der."""
        end = len(given)
        while end > 1 and self.tokens[given[end - 1]].particle and self.tokens[given[end - 1]].lower:
            end -= 1
        return self._parts(self._units(given[:end]), self._units(given[end:] + surname, is_surname=True))

    def is_index_style(self, places: list[int]) -> bool:
        """Whether the name is a surname and then initials, as lists of references write it: Kell AB."""
        if len(places) < 2:
            return False
        *words, last = (self.tokens[place] for place in places)
        is_suffix = (last.roman and not last.letter) or (last.generation and last.dotted)
        if is_suffix or any(word.letter or word.letters for word in words):
            return False
        if self.all_capitals:  # KELL AB, but not ADA LEE
            may_be_initials = last.capitals and not (last.known or words[0].given)
        else:  # Kell AB, but not Wei LI
            may_be_initials = last.capitals and not (last.known and (last.leading_surname or words[0].given))
        if not (last.letter or last.letters or may_be_initials):
            return False
        units = self._units(places[:-1], is_surname=True)
        first = self._head(units[0])
        if len(units) > 1:
            two_surnames = len(units) == 2 and first.family and not self._head(units[1]).given
            return two_surnames and not (last.generation or last.credential or last.roman)
        if not first.given or (last.letters and not last.generation):
            return True
        return not (first.surely or last.roman or last.dotted)  # Ada K. and Henry V stay as they are

    def _is_particle(self, places: list[int], i: int, is_surname: bool) -> bool:
        """Van is a given name in Van Luong, and a particle in Piet Van Aster."""
        if i == len(places) - 1:
            return False
        token, following = self.tokens[places[i]], self.tokens[places[i + 1]]
        if token.letter and token.lower and not following.lower:  # the v. of G. v. Aster
            return True
        if not token.particle:
            return token.link and not (token.known or token.capitals)
        is_marked = (token.lower and not following.lower) or token.hyphen or token.attached
        if is_marked or (following.particle and i + 2 < len(places)):
            return True
        if i:  # Văn is a name in Nguyễn Văn Hùng
            return not (self.tokens[places[0]].leading_surname and token.syllabic and following.syllabic)
        if following.leading_surname and token.syllabic:
            return False
        return is_surname or not token.known or (token.link and not token.given)

    def _units(self, places: list[int], is_surname: bool = False) -> list[Unit]:
        units: list[Unit] = []
        joins = False
        for i, place in enumerate(places):
            if joins:
                units[-1].append(place)
            else:
                units.append([place])
            token = self.tokens[place]
            is_bound = token.bound and (is_surname or len(places) > 2)  # Abdul Rahman alone has a surname
            joins = token.hyphen or is_bound or self._is_particle(places, i, is_surname)
        return units

    def _binds(self, unit: Unit, place: int) -> bool:
        """Whether the token is a particle of its unit. The Do of Do-won is none."""
        token = self.tokens[place]
        is_syllable = token.hyphen and token.syllabic and self.tokens[unit[-1]].syllabic
        is_letter = token.letter and token.lower and not token.hyphen
        return place != unit[-1] and (token.particle or token.link or is_letter) and not is_syllable

    def _head(self, unit: Unit) -> Token:
        return self.tokens[next(place for place in unit if not self._binds(unit, place))]

    def _is_initial(self, unit: Unit) -> bool:
        head = self._head(unit)
        return head.letter or head.letters

    def _is_syllabic(self, units: list[Unit]) -> bool:
        """Whether the words could be a Chinese, Korean or Vietnamese given name."""
        return all(self.tokens[place].syllabic for unit in units for place in unit)

    def _lone(self, unit: Unit, titles: list[Token]) -> list[Part]:
        role, has_particle = Role.LONE, self._binds(unit, unit[0])
        if titles and titles[-1].with_given_name:
            role = Role.LONE if self._head(unit).family or has_particle else Role.GIVEN
        elif has_particle or (titles and not titles[-1].with_either_name):
            role = Role.FAMILY
        return self._unit_parts(unit, role)

    def _leading_surnames(self, units: list[Unit]) -> int:
        """How many units at the start are the surname: 0 in the Western order."""
        heads = [self._head(unit) for unit in units]
        first, last = heads[0], heads[-1]
        if self._is_initial(units[0]) or (first.capitals and not first.known):
            return 0
        capitals = [head.upper and not self._is_initial(unit) for head, unit in zip(heads, units, strict=True)]
        if any(capitals) and not self.all_capitals:  # KELL Ada, or Ada KELL
            return 0 if all(capitals) or (first.given and first.surely) else capitals.index(False)
        if len(units) == 3 and last.patronymic and not (heads[1].patronymic or first.given):
            return 1
        if first.leading_surname and len(units[0]) == 1 and len(units) <= 4 and self._is_syllabic(units[1:]):
            return int(self._is_eastern_order(units))
        if self.surname_first:
            return int(first.leaning >= last.leaning)
        if len(units) == 3 and last.letter:  # SMITH JOHN A
            return int(first.family and heads[1].given)
        return int(first.leaning == 2 and all(head.leaning == -2 for head in heads[1:]))

    def _is_eastern_order(self, units: list[Unit]) -> bool:
        """Whether a name that may begin with a Chinese, Korean or Vietnamese surname does. Many fit either end."""
        first, last = self._head(units[0]), self._head(units[-1])
        if len(units[-1]) > 1:
            return True
        if not (last.leading_surname or last.family):
            return first.commonest_surname or len(units) > 2 or not first.common_given
        if first.commonest_surname != last.commonest_surname:
            return first.commonest_surname and (last.leading_surname or len(units) > 2)
        return self.surname_first or (len(units) > 2 and first.commonest_surname)

    def _trailing_surnames(self, units: list[Unit]) -> int:
        """How many units at the end are the surname. Spanish and Portuguese names have two."""
        before, last = self._head(units[-2]), self._head(units[-1])
        if self._is_initial(units[-2]) or self._is_initial(units[-1]):
            return 1
        if len(units) == 2:
            has_two = before.iberian and last.iberian and before.family and last.family and not before.title
        elif self._binds(units[-2], units[-2][0]) and not before.given:
            has_two = True
        elif before.iberian and last.iberian:
            has_two = before.leaning > -2
        else:
            has_two = (before.iberian and before.family) or (last.iberian and not before.given and len(units) > 3)
        return 1 + has_two

    def _are_initials(self, token: Token) -> bool:
        may_be_name = self.all_capitals and (token.known or token.syllabic)
        return token.letters or (token.capitals and not may_be_name)

    def _unit_parts(self, unit: Unit, role: Role) -> list[Part]:
        is_given = role in (Role.GIVEN, Role.MIDDLE)
        return [
            Part(place, Role.PARTICLE)
            if self._binds(unit, place)
            else Part(place, role, is_given and self._are_initials(self.tokens[place]))
            for place in unit
        ]

    def _parts(self, given: list[Unit], surnames: list[Unit]) -> list[Part]:
        is_eastern = self._head(surnames[-1]).leading_surname and self._is_syllabic(given)
        if is_eastern and not any(map(self._is_initial, given)):  # Kyong Nam is one given name
            parts = [Part(place, Role.GIVEN) for unit in given for place in unit]
        else:
            roles = (Role.MIDDLE if i else Role.GIVEN for i in range(len(given)))
            parts = [part for unit, role in zip(given, roles, strict=True) for part in self._unit_parts(unit, role)]
        return parts + [part for unit in surnames for part in self._unit_parts(unit, Role.FAMILY)]
