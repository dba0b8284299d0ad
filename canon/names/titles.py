"""The grammar of people's names, first step: the titles and epithets that stand before a name."""

from collections.abc import Sequence

from canon.names.parsed import Role
from canon.names.traits import Part, Token


class TitleReader:
    """Methods take a list of places in `tokens`, give roles to some of them in `parts`, and return the rest."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.parts: list[Part] = []
        words = [t for t in tokens if not (t.punctuation or t.number or t.ordinal or t.conjunction)]
        self.has_capitals = not all(word.lower for word in words)
        self.all_capitals = all(word.upper for word in words)
        self.plain: list[bool] = []  # for each token, whether it is written or listed as no name would be
        for place in range(len(tokens)):
            self.plain.append(self._is_plain(place))
        self.named = [not plain and _may_be_name(token) for plain, token in zip(self.plain, tokens, strict=True)]

    def _is_plain(self, place: int) -> bool:
        token = self.tokens[place]
        continues_name = place > 0 and self.tokens[place - 1].hyphen and not self.plain[place - 1]  # Dae-won
        if token.particle or token.letter or (continues_name and not token.epithet):
            return False
        is_link = token.link and not (token.known or token.capitals or place == len(self.tokens) - 1)  # Kim Jong Un
        return (token.lower and self.has_capitals) or is_link or token.epithet

    def has_name(self, places: Sequence[int]) -> bool:
        return any(self.named[place] for place in places)

    def give(self, places: Sequence[int], role: Role) -> None:
        self.parts += [Part(place, role) for place in places]

    def set_aside(self, places: Sequence[int]) -> None:
        """Years still tell namesakes apart."""
        self.parts += [Part(place, Role.NUMBER if self.tokens[place].year else Role.ASIDE) for place in places]

    def give_titles(self, places: Sequence[int]) -> None:
        """Give roles to a run that ends in a title. The words that do not make up the title are asides."""
        tokens = [self.tokens[place] for place in places]
        begun = False
        for i, token in enumerate(tokens):
            leads_to_title = all(later.title or later.modifier or later.link for later in tokens[i + 1 :])
            if token.title:
                role = Role.SALUTATION if token.salutation else Role.OFFICE
            elif token.modifier and i + 1 < len(tokens) and tokens[i + 1].salutation:  # Right Honourable; her aunt
                role = Role.ASIDE if self.plain[places[i]] else Role.SALUTATION
            elif token.modifier and (begun or leads_to_title):
                role = Role.OFFICE
            else:
                role = Role.PARTICLE if begun and token.link else Role.ASIDE
            begun |= role in (Role.SALUTATION, Role.OFFICE)
            self.give([places[i]], role)

    def without_titles(self, places: list[int], before_comma: bool) -> list[int]:
        end = 0
        for i, place in enumerate(places):
            token = self.tokens[place]
            if self._is_title(places, i, before_comma):
                names = [self.tokens[p] for p in places[end:i] if self.named[p] and not self.tokens[p].modifier]
                if names and (names[0].given or (end and names[0].letter) or not self.has_name(places[i + 1 :])):
                    break  # this title follows the name
                end = i + 1
            elif end and self.named[place] and token.known and not token.modifier:
                break
        end = self._end_of_office(places, end)
        self.give_titles(places[:end])
        return self._without_epithets(places[end:], after_office=end > 0 and self.tokens[places[end - 1]].office)

    def _is_title(self, places: list[int], i: int, before_comma: bool) -> bool:
        """Whether the word is a title here. Some are names too: Dean Oakes, Mr. King, Mary Bishop Voss."""
        tokens = [self.tokens[place] for place in places]
        before, token, after = tokens[:i], tokens[i], tokens[i + 1 :]
        if not token.title or (before and not after and (token.generation or token.letters)):  # Kell Sr., Kell MS
            return False
        if token.letters and not (token.dotted or token.office or self.all_capitals or len(after) > 1):  # MS Dhoni
            return False
        if not token.known or token.dotted or self.plain[places[i]] or (before and before[-1].ordinal and after):
            return True
        if not after or (token.hyphen and not after[0].title):
            return False
        if after[0].link or (after[0].title and not after[0].known):
            return True
        if before and not (before[-1].title or before[-1].modifier or self.plain[places[i - 1]]):
            return len(after) > 1 and after[0].given and not before[0].given
        if token.common_given and before and before[-1].office:  # Mayor Earl Ray Voss
            return False
        if token.common_given:
            return after[0].given and (len(after) > 1 or (token.with_given_name and after[0].surely))
        if token.with_given_name and len(after) == 1 and after[0].leaning == 2:  # King Vidor is no king
            return False
        return len(after) > 1 or not before_comma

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

    def _without_epithets(self, places: list[int], after_office: bool) -> list[int]:
        """Take off the words before the name that are no title, as in the late Ada Kell."""
        tokens = [self.tokens[place] for place in places]
        names = [i for i, place in enumerate(places) if self.named[place]]
        if not names:
            return places
        start = max((i + 1 for i in range(names[0]) if self.plain[places[i]]), default=0)
        if start and tokens[start - 1].given and len(names) == 1 and not tokens[names[0]].given:
            start -= 1  # a given name that lacks its capital
        if after_office and tokens[0].link:  # Mayor of Arden Ada Kell
            start = next((i for i in names[1:-1] if tokens[i].given or tokens[i].letter), start)
        while _begins_with_epithet(tokens[start:]):
            start += 1
        if start == 1 and tokens[0].link:
            self.give(places[:1], Role.PARTICLE)
        else:
            self.set_aside(places[:start])
        return places[start:]


def _may_be_name(token: Token) -> bool:
    is_title = token.title and not token.known
    return not (is_title or token.punctuation or token.number or token.ordinal or token.particle)


def _begins_with_epithet(tokens: list[Token]) -> bool:
    """Whether the first word is a dictionary word or a country before a whole name, as in Pianist Ada Kell."""
    first, *rest = tokens
    plain = (first.ordinary or (first.place and not first.known)) and not (first.particle or first.bound or first.given)
    return plain and len(rest) > 1 and (rest[0].given or (rest[0].ordinary and len(rest) > 2))
