"""The grammar of people's names, second half: which of the name's words are given names, and which the surname."""

from collections.abc import Sequence

from canon.names.parsed import Role
from canon.names.traits import Part, Token

Unit = list[int]
"""The places of tokens that make one given name or one surname: Jean-Luc, van der Aster, Abdul Aziz."""


class NameOrder:
    def __init__(self, tokens: Sequence[Token], surname_first: bool) -> None:
        self.tokens = tokens
        self.surname_first = surname_first
        self.shouted = all(t.upper for t in tokens if not (t.punctuation or t.number or t.conjunction))

    def natural(self, places: list[int], titles: list[Token]) -> list[Part]:
        """The parts of a name that has no comma."""
        if self.is_index_style(places):
            return self._parts([places[-1:]], self._units(places[:-1], surname=True))
        units = self._units(places, surname=bool(titles) and len(places) == 2)
        if len(units) <= 1:
            return self._lone(units[0], titles) if units else []
        if count := self._leading_surnames(units):
            return self._parts(units[count:], units[:count])
        count = self._trailing_surnames(units, titles)
        return self._parts(units[: len(units) - count], units[len(units) - count :])

    def inverted(self, surname: list[int], given: list[int]) -> list[Part]:
        """The parts of a name such as Aster, Ludwig van der."""
        end = len(given)
        while end > 1 and self.tokens[given[end - 1]].particle and self.tokens[given[end - 1]].lower:
            end -= 1
        return self._parts(self._units(given[:end]), self._units(given[end:] + surname, surname=True))

    def is_index_style(self, places: list[int]) -> bool:
        """Whether the name is a surname and then initials, as lists of references write it: Kell AB."""
        if len(places) < 2:
            return False
        *words, last = (self.tokens[place] for place in places)
        if any(word.letter or word.letters for word in words) or (last.roman and not last.letter):
            return False
        if last.generation and last.dotted:
            return False
        capitals = last.capitals and not (last.known if self.shouted else last.leading_surname and words[0].syllabic)
        if not (last.letter or last.letters or (capitals and not (self.shouted and words[0].given))):
            return False
        units = self._units(places[:-1], surname=True)
        first = self._head(units[0])
        if len(units) > 1:
            return len(units) == 2 and first.family and not (last.generation or last.credential or last.roman)
        return (
            not first.given or (last.letters and not last.generation) or not (first.surely or last.roman or last.dotted)
        )

    def _is_particle(self, places: list[int], i: int, surname: bool) -> bool:
        """Van is a given name in Van Luong, and a particle in Piet Van Aster."""
        token = self.tokens[places[i]]
        if i == len(places) - 1:
            return False
        if (token.link and not (token.particle or token.known or token.capitals)) or (
            token.letter and token.lower and not self.tokens[places[-1]].lower
        ):
            return True
        if not token.particle or (i and self.tokens[places[i - 1]].hyphen and token.leading_surname):
            return False
        following = self.tokens[places[i + 1]]
        if (token.lower and not following.lower) or token.hyphen or (following.particle and i + 2 < len(places)):
            return True
        if i:
            return not (self.tokens[places[0]].leading_surname and token.syllabic and following.syllabic)
        return surname or not (token.known or token.syllabic) or (token.link and not following.leading_surname)

    def _units(self, places: list[int], surname: bool = False) -> list[Unit]:
        units: list[Unit] = []
        joins = False
        for i, place in enumerate(places):
            token = self.tokens[place]
            if joins:
                units[-1].append(place)
            else:
                units.append([place])
            joins = token.hyphen or token.bound or self._is_particle(places, i, surname)
        # Abdul Rahman alone is a given name and a surname.
        if len(units) == 1 and len(places) == 2 and self.tokens[places[0]].bound and not surname:
            return units if self.tokens[places[0]].hyphen else [places[:1], places[1:]]
        return units

    def _is_bound(self, unit: Unit, place: int) -> bool:
        token = self.tokens[place]
        return place != unit[-1] and (
            token.particle or token.link or (token.letter and token.lower and not token.hyphen)
        )

    def _head(self, unit: Unit) -> Token:
        return self.tokens[next(place for place in unit if not self._is_bound(unit, place))]

    def _is_initial(self, unit: Unit) -> bool:
        head = self._head(unit)
        return head.letter or head.letters

    def _lone(self, unit: Unit, titles: list[Token]) -> list[Part]:
        role = Role.LONE
        if titles and titles[-1].with_given_name:
            role = Role.LONE if self._head(unit).family or self._is_bound(unit, unit[0]) else Role.GIVEN
        elif (titles and not titles[-1].with_either_name) or self._is_bound(unit, unit[0]):
            role = Role.FAMILY
        return self._unit_parts(unit, role, initials=False)

    def _is_syllabic(self, units: list[Unit]) -> bool:
        """Whether the words could be a Chinese, Korean or Vietnamese given name."""
        return all(self.tokens[place].syllabic for unit in units for place in unit)

    def _leading_surnames(self, units: list[Unit]) -> int:
        """How many units at the start are the surname: 0 in the Western order."""
        heads = [self._head(unit) for unit in units]
        first, last = heads[0], heads[-1]
        if self._is_initial(units[0]):
            return 0
        capitals = [head.upper and not self._is_initial(unit) for head, unit in zip(heads, units, strict=True)]
        if any(capitals) and not self.shouted and not (first.capitals and not first.known):  # KELL Ada, Ada KELL
            return 0 if all(capitals) else capitals.index(False)
        if len(units) == 3 and last.patronymic and not heads[1].patronymic and not first.given:
            return 1
        if first.leading_surname and len(units[0]) == 1 and len(units) <= 4 and self._is_syllabic(units[1:]):
            if len(units[-1]) > 1 or not (last.leading_surname or last.family):
                return int(first.commonest_surname or not first.common_given or len(units[-1]) > 1 or len(units) > 2)
            if first.commonest_surname != last.commonest_surname:
                return int(first.commonest_surname and (last.leading_surname or len(units) > 2))
            return int(self.surname_first or (len(units) > 2 and first.commonest_surname))
        if self.surname_first:
            return int(first.leaning >= last.leaning)
        return int(len(units) == 2 and first.family and last.given and first.leaning - last.leaning >= 4)

    def _trailing_surnames(self, units: list[Unit], titles: list[Token]) -> int:
        """How many units at the end are the surname. Spanish and Portuguese names have two."""
        before, last = self._head(units[-2]), self._head(units[-1])
        if self._is_initial(units[-2]) or self._is_initial(units[-1]):
            return 1
        if len(units) == 2:
            both = before.iberian and before.family and (before.surely or bool(titles)) and last.iberian
            return 2 if both and not last.given else 1
        if self._is_bound(units[-2], units[-2][0]) and not before.given:
            return 2
        if before.iberian and last.iberian:
            return 1 if before.given and before.surely else 2
        return 2 if (before.iberian and before.family) or (last.iberian and not before.given and len(units) > 3) else 1

    def _unit_parts(self, unit: Unit, role: Role, initials: bool) -> list[Part]:
        return [
            Part(place, Role.PARTICLE)
            if self._is_bound(unit, place)
            and not (self.tokens[place].hyphen and role != Role.FAMILY and self.tokens[place].known)
            else Part(place, role, initials and self._are_initials(self.tokens[place]))
            for place in unit
        ]

    def _are_initials(self, token: Token) -> bool:
        return token.letters or (
            token.capitals and not (token.known and self.shouted) and not (self.shouted and token.syllabic)
        )

    def _parts(self, given: list[Unit], surnames: list[Unit]) -> list[Part]:
        eastern = len(given) > 1 and self._head(surnames[-1]).leading_surname and self._is_syllabic(given)
        if eastern and not any(map(self._is_initial, given)):  # Kyong Nam is one given name
            return [Part(place, Role.GIVEN) for unit in given for place in unit] + self._parts([], surnames)
        parts = []
        for i, unit in enumerate(given):
            parts += self._unit_parts(unit, Role.MIDDLE if i else Role.GIVEN, initials=True)
        for unit in surnames:
            parts += self._unit_parts(unit, Role.FAMILY, initials=False)
        return parts
