"""The grammar of people's names, first half: telling the name itself from its titles, suffixes and asides.

It sees only the tokens' traits, so it runs once for each distinct sequence of them.
"""

from collections.abc import Sequence

from canon.names.ordering import NameOrder
from canon.names.parsed import Role
from canon.names.traits import Part, Token

_ORDER = {Role.SALUTATION: 0, Role.OFFICE: 0, Role.SUFFIX: 2, Role.NUMBER: 2, Role.NICKNAME: 3, Role.ASIDE: 4}
_NAME = 1  # where the name's own words come in that order


def read_person(tokens: Sequence[Token], surname_first: bool) -> list[Part]:
    """The parts of a name in their standard order. `surname_first` is the habit of the list that it comes from."""
    return _Reader(tokens, surname_first).read()


class _Reader:
    """Each step takes some places from a list of them, gives them roles, and returns the rest."""

    def __init__(self, tokens: Sequence[Token], surname_first: bool) -> None:
        self.tokens = tokens
        self.cased = any(not (t.lower or t.punctuation or t.number or t.ordinal or t.conjunction) for t in tokens)
        self.order = NameOrder(tokens, surname_first)
        self.parts: list[Part] = []

    def read(self) -> list[Part]:
        segments = self._segments(self._without_brackets())
        while len(segments) > 1 and self._is_description(segments[0]) and not self._is_description(segments[1]):
            self._describe(segments.pop(0))
        first, *later = segments or [[]]
        later = [places for places in later if not self._take_if_suffixes(places, len(first))]
        title_count = len(self.parts)
        name = self._without_ending(self._without_titles(first, inverted=bool(later)))
        titled = any(part.role in (Role.SALUTATION, Role.OFFICE) for part in self.parts[title_count:])
        if later and name and self._is_inverted(name, later[0], titled):
            given = self._without_ending(self._without_titles(later.pop(0), inverted=True), inverted=True)
            named = self.order.inverted(name, given)
        else:
            titles = [self.tokens[part.place] for part in self.parts if part.role in (Role.SALUTATION, Role.OFFICE)]
            named = self.order.natural(name, titles)
        for places in later:
            self._describe(places)
        ranked = [(_ORDER.get(part.role, 0), part.place, part) for part in self.parts]
        ranked += [(_NAME, i, part) for i, part in enumerate(named)]
        return [part for _, _, part in sorted(ranked)]

    def _give(self, places: Sequence[int], role: Role) -> None:
        self.parts += [Part(place, role) for place in places]

    def _is_plain_word(self, place: int) -> bool:
        """Whether the token is written or listed as no name would be."""
        token = self.tokens[place]
        if token.particle or token.letter or (place and self.tokens[place - 1].hyphen and not token.epithet):
            return False
        return (token.lower and self.cased) or (token.link and not (token.known or token.capitals)) or token.epithet

    def _is_name_word(self, place: int) -> bool:
        token = self.tokens[place]
        no_name = token.number or token.ordinal or token.particle or (token.title and not token.known)
        return not (no_name or token.punctuation or self._is_plain_word(place))

    def _without_brackets(self) -> list[int]:
        """Take out what stands in brackets or quotes, and whatever follows a word such as née."""
        kept: list[int] = []
        place, size = 0, len(self.tokens)
        while place < size:
            token = self.tokens[place]
            if token.aside_marker and kept and place < size - 1 and (token.lower or not token.known):
                self._give([p for p in range(place, size) if not self.tokens[p].punctuation], Role.ASIDE)
                break
            if token.opening or token.quote:
                ends = (p for p in range(place + 1, size) if self.tokens[p].closing or self.tokens[p].quote)
                if (end := next(ends, 0)) and (kept or end < size - 1):
                    inside = [p for p in range(place + 1, end) if not self.tokens[p].punctuation]
                    within_name = bool(kept) and end < size - 1 and not self.tokens[end + 1].punctuation
                    self._read_brackets(inside, token.quote or within_name)
                    place = end
            elif not (token.closing):
                kept.append(place)
            place += 1
        return kept

    def _read_brackets(self, places: list[int], may_be_nickname: bool) -> None:
        if self._take_if_suffixes(places, 2):
            return
        if len(places) == 1 and self.tokens[places[0]].salutation:
            self._give(places, Role.SALUTATION)
        elif may_be_nickname and len(places) <= 2 and all(map(self._is_name_word, places)):
            self._give(places, Role.NICKNAME)
        else:
            self._set_aside(places)

    def _set_aside(self, places: Sequence[int]) -> None:
        """Years still tell namesakes apart."""
        self.parts += [Part(place, Role.NUMBER if self.tokens[place].year else Role.ASIDE) for place in places]

    def _segments(self, places: list[int]) -> list[list[int]]:
        segments: list[list[int]] = [[]]
        for place in places:
            if self.tokens[place].comma:
                segments.append([])
            else:
                segments[-1].append(place)
        return [segment for segment in segments if segment]

    def _is_description(self, places: list[int]) -> bool:
        """Whether the words say who somebody is without naming them: the chairman, President of Varnex."""
        first = self.tokens[places[0]]
        if not any(map(self._is_name_word, places)):
            return not (first.particle and len(places) == 1)
        opening = next(i for i, place in enumerate(places) if self._is_name_word(place))
        linked = any(self.tokens[place].link for place in places[1:opening])
        return (
            linked or sum(map(self._is_plain_word, places)) >= 2 or (self._is_plain_word(places[0]) and not first.title)
        )

    def _describe(self, places: list[int]) -> None:
        """Words beside the name are titles if that is all they are, as in Ada Kell, CEO."""
        tokens = [self.tokens[place] for place in places]
        if tokens[-1].title and all(token.title or token.modifier for token in tokens):
            self._give_titles(places)
        else:
            self._set_aside(places)

    def _suffix_role(self, place: int, words_before: int) -> Role | None:
        token = self.tokens[place]
        if token.ordinal or (token.roman and not token.letter and not (token.lower and token.known)):
            return Role.SUFFIX
        if token.generation and not (token.known and words_before < 2):
            return Role.SUFFIX
        if token.roman and token.letter and not token.dotted and words_before > 1:
            return Role.SUFFIX
        if token.credential and (words_before > 1 or not (token.letters or token.capitals or token.known)):
            return Role.ASIDE
        return None

    def _take_if_suffixes(self, places: list[int], words_before: int) -> bool:
        roles = [role for place in places if (role := self._suffix_role(place, words_before))]
        if len(roles) == len(places):
            self.parts += map(Part, places, roles)
        return len(roles) == len(places)

    def _is_title(self, places: list[int], i: int, inverted: bool) -> bool:
        """Whether the word is a title here. Some are names too: Dean Oakes, Mr. King, Mary Bishop Voss."""
        token, after = self.tokens[places[i]], [self.tokens[place] for place in places[i + 1 :]]
        if not token.title or (token.generation and not after and i > 0):
            return False
        if token.letters and not (token.dotted or self.order.shouted or token.office) and len(after) < 2:
            return False
        if not token.known or token.dotted or (token.lower and self.cased):
            return True
        if not after or (token.hyphen and not after[0].title):
            return False
        if after[0].link or (after[0].title and not after[0].known):
            return True
        before = [self.tokens[place] for place in places[:i]]
        before_full_name = len(after) > 1 and (after[0].given or not token.common_given)
        if before and not (before[-1].title or before[-1].modifier or before[-1].lower):
            return before_full_name and not before[0].given and after[0].given
        if token.common_given and not (token.salutation and token.office):
            return before_full_name or (token.with_given_name and after[0].given and after[0].surely)
        return not inverted or len(after) > 1

    def _give_titles(self, places: Sequence[int]) -> None:
        """Give roles to a run that ends in a title. The words that do not make up the title are asides."""
        within = False  # a title has begun
        for i, place in enumerate(places):
            token = self.tokens[place]
            if token.title or (token.modifier and (within or all(self._may_modify(p) for p in places[i + 1 :]))):
                following = self.tokens[places[min(i + 1, len(places) - 1)]]
                self._give(
                    [place],
                    Role.SALUTATION
                    if token.salutation or (token.modifier and following.salutation and not token.title)
                    else Role.OFFICE,
                )
                within = True
            else:
                self._give([place], Role.PARTICLE if within and token.link else Role.ASIDE)

    def _may_modify(self, place: int) -> bool:
        token = self.tokens[place]
        return token.title or token.modifier or token.link

    def _without_titles(self, places: list[int], inverted: bool) -> list[int]:
        end = 0
        for i, place in enumerate(places):
            if self._is_title(places, i, inverted):
                named = [p for p in places[end:i] if self._is_name_word(p) and not self.tokens[p].modifier]
                if named and (self.tokens[named[0]].given or not any(map(self._is_name_word, places[i + 1 :]))):
                    break  # the title follows the name
                end = i + 1
            elif end and self._is_name_word(place) and self.tokens[place].known and not self.tokens[place].modifier:
                break
        end = self._end_of_office(places, end)
        self._give_titles(places[:end])
        rest = places[end:]

        # Then come epithets, as in the late Ada Kell. The last plain word before any name word ends them.
        named = [i for i, place in enumerate(rest) if self._is_name_word(place)]
        if not named:
            return rest
        start = max((i + 1 for i in range(named[0]) if self._is_plain_word(rest[i])), default=0)
        if start and self.tokens[rest[start - 1]].given and len(named) == 1 and not self.tokens[rest[named[0]]].given:
            start -= 1  # a given name that lacks its capital
        while self._is_epithet(rest[start:]):
            start += 1
        if start == 1 and self.tokens[rest[0]].link:
            self._give(rest[:1], Role.PARTICLE)
        else:
            self._set_aside(rest[:start])
        return rest[start:]

    def _is_epithet(self, places: list[int]) -> bool:
        """Whether the first word is a dictionary word before a whole name, as in Actress Ada Kell."""
        first, *rest = (self.tokens[place] for place in places)
        plain = first.ordinary and not (first.particle or first.bound or first.dotted or first.given)
        return plain and len(rest) > 1 and (rest[0].given or (rest[0].ordinary and len(rest) > 2))

    def _end_of_office(self, places: list[int], end: int) -> int:
        """An office may go on after its head, as in Secretary of State and Conseiller fédéral."""
        if not end or not self.tokens[places[end - 1]].office:
            return end
        for i in range(end, len(places) - 1):
            token = self.tokens[places[i]]
            if token.modifier and (not token.known or self.tokens[places[i - 1]].link):
                end = i + 1
            elif not token.link:
                break
        return end

    def _without_ending(self, places: list[int], inverted: bool = False) -> list[int]:
        """Take off a description, numbers, suffixes and titles that follow the name."""
        for i, place in enumerate(places[1:], 1):
            token = self.tokens[place]
            follows_name = any(map(self._is_name_word, places[:i]))
            described = self._is_plain_word(place) and not (token.generation or token.roman or token.title)
            described &= token.link or token.ordinary or token.epithet or token.modifier
            if follows_name and described and not (token.link and i == len(places) - 2 and i == 1):
                self.parts += [Part(p, Role.NUMBER if self.tokens[p].number else Role.ASIDE) for p in places[i:]]
                places = places[:i]
                break
        kept = []
        for i, place in enumerate(places):
            token, last = self.tokens[place], i == len(places) - 1
            if token.number:
                self._give([place], Role.NUMBER)
            elif token.ordinal:
                self._give([place], Role.SUFFIX)
            elif (
                i
                and token.title
                and not token.generation
                and ((token.after_name and last) or not token.known)
                and not (last and token.letters)
            ):
                self._give_titles([place])
            else:
                kept.append(place)
        while len(kept) > 1 and not (not inverted and self.order.is_index_style(kept)):
            before = len(kept) - 1 + (inverted or self.tokens[kept[0]].given)
            if not (
                role := self._suffix_role(
                    kept[-1], before - (inverted and self.tokens[kept[-1]].upper and not self.tokens[kept[-1]].roman)
                )
            ):
                break
            if inverted and self.tokens[kept[-1]].letter:
                break
            self._give([kept.pop()], role)
        return kept

    def _is_inverted(self, name: list[int], after: list[int], titled: bool) -> bool:
        """Whether what follows the comma is the given names, as in Kell, Ada, and no description."""
        words = [self.tokens[place] for place in after if self._is_name_word(place)]
        if not words or len(words) > 6 or self._is_description(after):
            return False
        surname = [self.tokens[place] for place in name if self._is_name_word(place)]
        units = sum(not token.hyphen for token in surname)
        if units <= 1:
            return not titled or words[0].given or words[0].letter
        if titled or (words[0].place and not words[0].given):
            return False
        if all(token.upper for token in surname) and not all(token.upper for token in words):
            return True
        if surname[0].given or surname[0].letter or surname[0].letters:
            return (words[0].given and not surname[0].surely) or (words[0].given and words[0].surely and len(words) < 2)
        return units <= 3 and not any(token.ordinary for token in words)
