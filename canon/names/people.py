"""The grammar of people's names: telling the name itself from its titles, suffixes and asides.

It sees only the tokens' traits, so it runs once for each distinct sequence of them. titles.py reads what stands
before the name, and ordering.py tells given names from surnames.
"""

from collections.abc import Sequence

from canon.names.ordering import NameOrder
from canon.names.parsed import TITLE_ROLES, Role
from canon.names.titles import TitleReader
from canon.names.traits import Part, Token

# Titles come first, with a rank of 0, then the name's own words, then these.
_NAME_RANK = 1
_RANKS = {Role.SUFFIX: 2, Role.NUMBER: 2, Role.NICKNAME: 3, Role.ASIDE: 4}
_MOST_GIVEN_NAMES = 6


def read_person(tokens: Sequence[Token], surname_first: bool) -> list[Part]:
    """The parts of a name in their standard order. `surname_first` is the habit of the list that it comes from."""
    return _Reader(tokens, surname_first).read()


class _Reader(TitleReader):
    def __init__(self, tokens: Sequence[Token], surname_first: bool) -> None:
        super().__init__(tokens)
        self.order = NameOrder(tokens, surname_first, self.all_capitals)

    def read(self) -> list[Part]:
        segments = self._segments(self._without_brackets())
        while len(segments) > 1 and self._introduces(*segments[:2]):
            self._describe(segments.pop(0))
        first, *later = segments or [[]]
        later = [places for places in later if not self._take_suffixes(places, words_before=len(first))]
        name = self._without_ending(self.without_titles(first, before_comma=bool(later)), inverted=bool(later))
        titles = [self.tokens[part.place] for part in self.parts if part.role in TITLE_ROLES]
        if later and name and self._is_inverted(name, later[0], bool(titles)):
            given = self._without_ending(
                self.without_titles(later.pop(0), before_comma=True), inverted=True, are_given=True
            )
            named = self.order.inverted(name, given)
        else:
            named = self.order.natural(name, titles)
        for places in later:
            self._describe(places)
        ranked = [(_RANKS.get(part.role, 0), part.place, part) for part in self.parts]
        ranked += [(_NAME_RANK, i, part) for i, part in enumerate(named)]
        return [part for _, _, part in sorted(ranked)]

    def _words(self, start: int, end: int) -> list[int]:
        return [place for place in range(start, end) if not self.tokens[place].punctuation]

    def _without_brackets(self) -> list[int]:
        """Take out what stands in brackets or quotes, and whatever follows a slash or a word such as née."""
        kept: list[int] = []
        place, size = 0, len(self.tokens)
        while place < size:
            token = self.tokens[place]
            is_marker = (token.aside_marker and (token.lower or not token.known)) or (token.slash and len(kept) > 1)
            if is_marker and kept and place < size - 1:
                self.set_aside(self._words(place, size))
                break
            if token.opening or token.quote:
                ends = (p for p in range(place + 1, size) if self.tokens[p].closing or self.tokens[p].quote)
                end = next(ends, 0)
                if end and (kept or end < size - 1):  # it is closed, and does not hold the whole name
                    within_name = bool(kept) and end < size - 1 and not self.tokens[end + 1].punctuation
                    self._read_brackets(self._words(place + 1, end), may_be_nickname=token.quote or within_name)
                    place = end
            elif not (token.closing or token.slash):
                kept.append(place)
            place += 1
        return kept

    def _read_brackets(self, places: list[int], may_be_nickname: bool) -> None:
        if self._take_suffixes(places, words_before=2):
            return
        if len(places) == 1 and self.tokens[places[0]].salutation:
            self.give(places, Role.SALUTATION)
        elif may_be_nickname and len(places) <= 2 and all(self.named[place] for place in places):
            self.give(places, Role.NICKNAME)
        else:
            self.set_aside(places)

    def _segments(self, places: list[int]) -> list[list[int]]:
        """The stretches between commas."""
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
        if not self.has_name(places):
            return not (first.particle and len(places) == 1)
        before_name = places[: next(i for i, place in enumerate(places) if self.named[place])]
        is_office_of = any(self.tokens[p].link for p in before_name[1:]) and not (first.particle or first.salutation)
        plain_words = sum(self.plain[place] for place in places)
        return is_office_of or plain_words >= 2 or (self.plain[places[0]] and not first.title)

    def _introduces(self, first: list[int], second: list[int]) -> bool:
        """Whether the words before a comma only describe the person who is named after it."""
        if self._is_description(second):
            return False
        opening = self.tokens[first[0]]
        has_link = any(self.tokens[place].link for place in first[1:])
        could_be_name = opening.known or opening.particle or opening.salutation or opening.letter
        if has_link and not could_be_name and self.tokens[second[0]].salutation:
            return True
        titled_name = opening.title and self.has_name(first) and not (self.tokens[second[0]].title or len(second) > 1)
        return self._is_description(first) and not titled_name

    def _describe(self, places: list[int]) -> None:
        """Words beside the name are titles if that is all they are, as in Ada Kell, CEO."""
        tokens = [self.tokens[place] for place in places]
        if tokens[-1].title and all(token.title or token.modifier for token in tokens):
            self.give_titles(places)
        else:
            self.set_aside(places)

    def _suffix_role(self, place: int, words_before: int) -> Role | None:
        """SUFFIX for a generation and ASIDE for a degree. After a single word, many of them are names or initials."""
        token, after_full_name = self.tokens[place], words_before > 1
        if token.ordinal or (token.generation and (after_full_name or not token.known)):
            return Role.SUFFIX
        is_numeral = after_full_name and not token.dotted if token.letter else not (token.lower and token.known)
        if token.roman and is_numeral:
            return Role.SUFFIX
        if token.credential and (after_full_name or not (token.letters or token.capitals or token.known)):
            return Role.ASIDE
        return None

    def _take_suffixes(self, places: list[int], words_before: int) -> bool:
        """Give the words their roles if all are suffixes or degrees, and say whether they were."""
        roles = [role for place in places if (role := self._suffix_role(place, words_before))]
        if len(roles) == len(places):
            self.parts += map(Part, places, roles)
        return len(roles) == len(places)

    def _start_of_description(self, places: list[int]) -> int:
        """Where words that describe the person follow the name with no comma, as in Ada Kell of the Arden Times."""
        names = 0
        for i, place in enumerate(places):
            token, following = self.tokens[place], [self.tokens[p] for p in places[i + 1 :]]
            is_byname = token.link and names == 1 and len(following) == 1  # Robert of Chester
            is_wordy = token.link or token.ordinary or token.epithet or token.modifier
            is_wordy |= names > 1 and not token.known
            is_office_of = token.office and not token.known and bool(following) and following[0].link
            is_suffix = token.generation or token.roman or token.title
            if names and (is_office_of or (self.plain[place] and is_wordy and not (is_suffix or is_byname))):
                return i
            names += self.named[place]
        return len(places)

    def _is_title_after_name(self, places: list[int], i: int) -> bool:
        token, is_last = self.tokens[places[i]], i == len(places) - 1
        if not (i and token.title) or token.generation or (is_last and token.letters):
            return False
        if is_last and not self.plain[places[i]]:  # Many a surname is a title in some language.
            return token.after_name or (
                not token.known
                and sum(self.named[place] for place in places) > 1
                and not self.tokens[places[i - 1]].given
            )
        return not token.known or self.tokens[places[i - 1]].ordinal

    def _without_ending(self, places: list[int], inverted: bool, are_given: bool = False) -> list[int]:
        """Take off the description, numbers, titles and suffixes that follow a name, or its given names."""
        end = self._start_of_description(places)
        self.parts += [Part(place, Role.NUMBER if self.tokens[place].number else Role.ASIDE) for place in places[end:]]
        places, kept = places[:end], []
        for i, place in enumerate(places):
            token = self.tokens[place]
            if token.number or token.ordinal:
                self.give([place], Role.NUMBER if token.number else Role.SUFFIX)
            elif self._is_title_after_name(places, i):
                self.give_titles([place])
            else:
                kept.append(place)
        while len(kept) > 1 and (inverted or not self.order.is_index_style(kept)):
            # Henry V is a whole name, as Henry Kell V is; in Kell, Henry V the letter is an initial.
            is_whole = are_given or (self.tokens[kept[0]].given and self.tokens[kept[-1]].roman)
            role = self._suffix_role(kept[-1], words_before=len(kept) - 1 + is_whole)
            if not role or (are_given and self.tokens[kept[-1]].letter):
                break
            self.give([kept.pop()], role)
        return kept

    def _is_inverted(self, name: list[int], after: list[int], titled: bool) -> bool:
        """Whether what follows the comma is the given names, as in Kell, Ada, and no description."""
        given = [self.tokens[place] for place in after if self.named[place]]
        if not given or len(given) > _MOST_GIVEN_NAMES or self._is_description(after):
            return False
        surname = [self.tokens[place] for place in name if self.named[place]]
        words = sum(not token.hyphen for token in surname)
        if words <= 1:
            return not titled or given[0].given or given[0].letter
        if titled or (given[0].place and not given[0].given) or (self.tokens[after[0]].link and not given[0].given):
            return False
        if all(token.upper for token in surname) and not all(token.upper for token in given):
            return True
        if surname[0].given or surname[0].letter or surname[0].letters:
            return given[0].given and (not surname[0].surely or (given[0].surely and len(given) == 1))
        return words <= 3 and not any(token.ordinary for token in given)
