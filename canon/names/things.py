"""The grammar of the names of organisations, places and other things. Words keep their written order."""

from collections.abc import Sequence

from canon.names.parsed import Kind, Role
from canon.names.traits import Part, Token


def _is_legal_form(tokens: Sequence[Token], place: int) -> bool:
    """Many legal forms are also words or acronyms, so where one stands decides."""
    token, rest = tokens[place], tokens[place + 1 :]
    if not token.legal or token.hyphen:
        return False
    if not any(not (earlier.punctuation or earlier.link) for earlier in tokens[:place]):
        named = any(not (t.punctuation or t.link or t.organisation_head or t.ordinary) for t in rest)
        return named and not any(t.legal for t in rest) and (token.upper or not (token.known or token.ordinary))
    ends = not rest or rest[0].punctuation or rest[0].legal or rest[0].link
    return ends or token.dotted or token.letters or not (token.known or token.syllabic or token.capitals)


def _word_role(tokens: Sequence[Token], place: int, kind: Kind) -> Role:
    token, last = tokens[place], place == len(tokens) - 1
    if kind != Kind.LOC and _is_legal_form(tokens, place):
        return Role.LEGAL
    if token.number or token.ordinal:
        return Role.NUMBER
    ends_name = (last or tokens[place + 1].legal) and not tokens[place - 1].conjunction  # T&V has no number
    if token.roman and place and (not token.letter or (ends_name and not token.dotted)):
        return Role.NUMBER
    is_word = (token.capitals and not last and not tokens[place + 1].upper) or (token.hyphen and not place)  # LA Times
    if token.link and not (last or is_word):
        return Role.PARTICLE
    if token.qualifier:
        return Role.QUALIFIER
    if token.place_head or (token.organisation_head and kind != Kind.LOC):
        return Role.GENERIC
    return Role.WORD


def _start_of_aside(tokens: Sequence[Token], roles: list[Role], kind: Kind) -> int:
    """Where an address, a bracket at the end or another name begins."""
    for place, token in enumerate(tokens[1:-1], 1):
        legal_follows = Role.LEGAL in roles[place + 1 : place + 3]
        if token.comma and not legal_follows and (kind == Kind.LOC or roles[place - 1] == Role.LEGAL):
            return place
        if token.opening and place > 0 and Role.LEGAL not in roles[place:]:
            closing = next((p for p in range(place, len(tokens)) if tokens[p].closing), len(tokens) - 1)
            if closing == len(tokens) - 1 and (kind == Kind.LOC or not tokens[place + 1].place):
                return place
        if token.aside_marker and not token.link and not token.known:
            return place
    return len(tokens)


def read_thing(tokens: Sequence[Token], kind: Kind) -> list[Part]:
    roles = [_word_role(tokens, place, kind) for place in range(len(tokens))]
    aside = _start_of_aside(tokens, roles, kind)
    roles[aside:] = [role if role == Role.NUMBER and Role.LEGAL not in roles else Role.ASIDE for role in roles[aside:]]
    parts = [Part(place, role) for place, role in enumerate(roles) if not tokens[place].punctuation]
    if all(part.role in (Role.PARTICLE, Role.LEGAL, Role.ASIDE) for part in parts):
        return [Part(part.place, Role.WORD) for part in parts]
    return parts
