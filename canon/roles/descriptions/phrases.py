"""Finding the noun phrases that may describe somebody, and the construction in which each stands.

Patterns are written in the symbols of canon/roles/symbols.py. Those that look to the left are written backwards.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Ints
from canon.roles.cast import ASIDE, Cast
from canon.roles.lexicon import lexicon
from canon.roles.reading import Reading
from canon.roles.symbols import ORGANISATION, PERSON, among


class Left(IntEnum):
    """What stands before a phrase."""

    OTHER = 0
    APPOSITION = 1  # Ada Kell, a senator
    COPULA = 2  # Ada Kell is a senator
    APPOINTED = 3  # Ada Kell was elected senator
    AS = 4  # Ada Kell served as senator
    OBJECT_AS = 5  # they chose Ada Kell as senator
    OPENING = 6  # the sentence's start
    OPENING_AS = 7  # As a senator, ...
    VERB = 8
    PREPOSITION = 9
    COMMA = 10
    NAME = 11  # 王芳教授
    AND = 12  # Ada Kell is well known in Ohio and a senator


PREDICATES = (Left.COPULA, Left.APPOINTED, Left.AS, Left.AND)
"""The constructions that tie a phrase to the subject of its clause."""


class Right(IntEnum):
    """What follows a phrase."""

    OTHER = 0
    TITLE = 1  # Senator Ada Kell
    APPOSITION = 2  # the senator, Ada Kell,
    COPULA = 3  # the senator is Ada Kell
    CLAUSE = 4  # A senator since 2004, Ada Kell ...
    LOOSE = 5  # a comma and a name, in any other way
    VERB = 6
    POSSESSIVE = 7
    NOUN = 8  # student loans
    OF = 9
    RELATIVE = 10  # a senator who


class Grammar(NamedTuple):
    """A group's name is a member of `Left` or `Right`, and the group matches the token that the phrase is tied to."""

    modifiers: re.Pattern[str]
    left: re.Pattern[str]
    right: re.Pattern[str]
    conjunction: re.Pattern[str]  # what may stand between two phrases that describe the same one


def _grammar(modifiers: str, left: list[str], right: list[str], conjunction: str) -> Grammar:
    return Grammar(*map(re.compile, (modifiers, "|".join(left), "|".join(right), conjunction)))


_ASIDE_BACKWARDS = r"(?:\)[^().]{0,40}\()"
_COMPLEMENT = r'(?:[fpo][tahk]?[jnCJKLO9gusT"-]{1,7}(?:&[CKLOn]{1,2})?){0,3}'
_TITLES = r"[TC]{0,2}?"
ENGLISH = _grammar(
    modifiers=r'(?:[jnCJKLOP9Tgru"-]|(?<=-)[a-z]|[a-z](?=-)|[eiv](?=[jyJ]?[tahmks])|(?<=j)y|(?<=j)[,&](?=j)|&(?=J)){0,9}',
    left=[
        rf"y*[,(:](?:9,)?{_ASIDE_BACKWARDS}?(?P<APPOSITION>[PO])",
        r"y*(?P<COPULA>b)",
        r"y*(?P<APPOINTED>B)|o(?P<APPOINTED_>B)",
        r"z(?P<OPENING_AS>[.\"])",
        r"z(?P<OBJECT_AS>[PG])(?=[evi])|(?P<OBJECT_AS_>[PG])B",
        r"y*&[^.bvec]{1,16}(?P<AND>b)",
        r"(?P<AS>z)",
        r'(?P<OPENING>[.":])',
        r"(?P<VERB>[veix])",
        r"(?P<PREPOSITION>[pfo])",
        r"(?P<COMMA>[,(])",
    ],
    right=[
        r'(?:f[CKLOg]{1,3}|-[pf]-[rT]|-[ve])?"?(?P<TITLE>[PO])',
        rf"{_COMPLEMENT}[,(:]{_TITLES}(?P<APPOSITION>[PO])(?=(?:f[OL])?[,.():])",
        rf"{_COMPLEMENT}(?:,?w?y*[bB]{{1,2}}|snb){_TITLES}(?P<COPULA>[PO])(?!s)",
        rf"[^,.bx]{{0,14}},{_TITLES}(?P<CLAUSE>[POHI])(?=y*[bxve])",
        rf"{_COMPLEMENT}[,(:]{_TITLES}(?P<LOOSE>[PO])",
        r"y*(?P<VERB>[bxve])",
        r"(?P<POSSESSIVE>s)",
        r"(?P<NOUN>[n-])",
        r"(?P<OF>f)",
        r"(?P<RELATIVE>,?w)",
    ],
    conjunction=rf"{_COMPLEMENT}{ASIDE}?(?:,?&y?|,)",
)
CHINESE = _grammar(
    modifiers=r"(?:[jnCJKLO9gr]|(?<=[^s])s(?=j)){0,6}",
    left=[
        r"y*(?P<COPULA>b)",
        r"x?(?P<APPOINTED>B)",
        r"z(?P<OPENING_AS>[.,\"])",
        r"(?P<AS>z)",
        r"(?P<NAME>P)",
        r"[(:](?P<APPOSITION>[PO])",
        r'(?P<OPENING>[.":,])',
        r"(?P<VERB>[vx])",
        r"(?P<PREPOSITION>p)",
    ],
    right=[
        r"[:\"]?(?P<TITLE>[PO])",
        r"y*[bB](?P<COPULA>[PO])(?![sr])",
        r",(?P<CLAUSE>[POH])",
        r"y*(?P<VERB>[bBxvp])",
        r"(?P<POSSESSIVE>s)",
        r"(?P<NOUN>[nr])",
    ],
    conjunction=r"&",
)
_CHINESE_CLAUSE = re.compile(r"[^.,bBzadP]{1,12}[ad]|[^.,bBzadP]{1,12}(?=[bB])")
"""Backwards from 的: the clause that qualifies a noun, as in 是一家生产电池的企业."""
DETERMINERS = "atdhmkqs"
_COMPLEMENT_OF_ROLE = re.compile(r"f[Cg]{1,2}(?![CKgn])|-[pf]-[rT]|-v|(?<=T)T")


@dataclass(frozen=True)
class Phrases:
    """Arrays by phrase, in the order of the text. Tokens are places in the `Reading`, or -1."""

    head: Ints  # the noun
    first: Ints  # the phrase's first token after its determiner
    kind: Ints
    determiner: Ints  # the symbol before `first`
    left: Ints
    right: Ints
    left_tie: Ints  # the token that the left construction equates with the phrase
    right_tie: Ints
    conjoined: Flags  # whether it takes its left construction from the phrase before, as in "a poet and senator"


def _heads(reading: Reading) -> Ints:
    """Nouns for a person or an organisation that end their phrase, or that are followed by a plain noun."""
    noun = reading.where("rTg")
    own, after, before = reading.symbol[noun], reading.symbol[noun + 1], reading.symbol[noun - 1]
    chinese = reading.chinese[reading.document(noun)]
    is_verb = (lexicon().sureness[reading.word[noun]] < 2) & among(before, "xHIYNw")
    modifies = among(after, "ug") | (among(after, "rT") & ~(chinese & (own == ord("g"))))
    modifies |= (after == ord("-")) & among(reading.symbol[noun + 2], "rT")
    ends_compound = (before == ord("-")) & among(reading.symbol[noun - 2], "pf")  # editor-in-chief
    in_name = (own == ord("g")) & among(before, "CKT") & ~chinese
    in_name[in_name] = [reading.text[start].isupper() for start in reading.start[noun[in_name]].tolist()]
    return noun[~(is_verb | modifies | ends_compound | in_name)]


def _constructions(kinds: type[IntEnum]) -> dict[str | None, int]:
    return {name + end: int(member) for name, member in kinds.__members__.items() for end in ("", "_")}


def _match(reading: Reading, head: Ints) -> Ints:
    """(6, phrases) each phrase's first token, its two constructions and their tokens, and whether it is conjoined."""
    symbols, backwards, size = reading.symbols, reading.backwards, len(reading.symbol)
    lefts, rights = _constructions(Left), _constructions(Right)
    found: list[int] = []
    last_head = 0
    for token, chinese in zip(head.tolist(), reading.chinese[reading.document(head)].tolist(), strict=True):
        grammar = CHINESE if chinese else ENGLISH
        edge = grammar.modifiers.match(backwards, size - token).end()  # type: ignore[union-attr]
        if chinese and backwards[edge] == "s" and (clause := _CHINESE_CLAUSE.match(backwards, edge + 1)):
            edge = clause.end() - (clause[0][-1] in "ad")
        first = size - edge
        while symbols[first] in '"-' or (
            symbols[first] == "P" and symbols[first - 1] in "Bev" and symbols[first + 1] != "-"
        ):
            first += 1
        edge = size - first
        # After an auxiliary or a subject, a word that is usually a noun is the verb: "she will challenge Sen. Kell".
        first += not chinese and symbols[first] == "n" and symbols[first - 1] in "xHIYw"
        if backwards[edge] == "s":  # the possessor belongs to the phrase: "the firm's founder"
            edge = grammar.modifiers.match(backwards, edge + 1).end()  # type: ignore[union-attr]
        edge += backwards[edge] in DETERMINERS
        left = grammar.left.match(backwards, edge)
        right = grammar.right.match(symbols, token + 1)
        found += (
            first,
            lefts[left.lastgroup] if left else 0,
            size - 1 - left.start(left.lastindex or 0) if left else -1,
            rights[right.lastgroup] if right else 0,
            right.start(right.lastindex or 0) if right else -1,
            size - edge - last_head < 24
            and grammar.conjunction.fullmatch(symbols, last_head + 1, size - edge) is not None,
        )
        last_head = token
    return np.array(found, np.int64).reshape(-1, 6).T


def find_phrases(cast: Cast) -> Phrases:
    reading = cast.reading
    head = _heads(reading)
    kind = np.where(reading.symbol[head] == ord("g"), ORGANISATION, PERSON)
    # A phrase whose document names nobody of its kind can describe nobody.
    wanted = cast.most_named(reading.document(head), kind) >= 0
    head, kind = head[wanted], kind[wanted]
    first, left, left_tie, right, right_tie, joined = _match(reading, head)

    by_subject = np.isin(left, PREDICATES)
    left_tie[by_subject] = cast.subject_before(left_tie[by_subject])
    left_tie[~by_subject & ~np.isin(left, (Left.APPOSITION, Left.OBJECT_AS, Left.NAME))] = -1
    right_tie[right > Right.LOOSE] = -1
    # "Kell's lawyer" may be in apposition to a person, but "Kell, Acme's lawyer" is not in apposition to Acme.
    other_kind = np.where(kind == PERSON, ord("O"), ord("P"))
    left[(left == Left.APPOSITION) & (reading.symbol[left_tie] == other_kind)] = Left.COMMA
    left_tie[left == Left.COMMA] = -1
    mismatched = (right_tie >= 0) & (reading.symbol[right_tie] == other_kind)
    right[mismatched], right_tie[mismatched] = Right.NOUN, -1

    conjoined = (joined > 0) & (kind == np.roll(kind, 1)) & (left != Left.APPOSITION)
    conjoined &= (reading.symbol[first - 1] != ord("h")) | np.roll(left == Left.COPULA, 1)  # "her son and her lawyer"
    place = np.arange(len(head))
    leader = np.maximum.accumulate(np.where(conjoined, 0, place))
    # "Poet and senator Ada Kell": a title's conjuncts share its name.
    determiner = reading.symbol[first - 1]
    shares_title = np.roll(conjoined & (right == Right.TITLE) & ~among(determiner, DETERMINERS), -1) & (right_tie < 0)
    right[shares_title], right_tie[shares_title] = Right.TITLE, np.roll(right_tie, -1)[shares_title]
    return Phrases(head, first, kind, determiner, left[leader], right, left_tie[leader], right_tie, conjoined)


def role_bounds(reading: Reading, phrases: Phrases, chosen: Ints) -> tuple[Ints, Ints]:
    """The first and last tokens of the roles that phrases name: "Finance Minister" in "the Dutch Finance Minister"."""
    head = phrases.head[chosen]
    first, growing = head.copy(), np.ones(len(head), np.bool_)
    english = ~reading.chinese[reading.document(head)]
    for step in range(1, 5):
        token = head - step
        belongs = among(reading.symbol[token], "nr-") | lexicon().in_role[reading.word[token]]
        # Before a noun in lower case, a capital marks a name: "Slate columnist".
        belongs |= among(reading.symbol[token], "CT") & (reading.symbol[head] == ord("T"))
        belongs |= (reading.symbol[token] == ord("g")) & english
        growing &= belongs & (token >= phrases.first[chosen]) & (reading.symbol[token - 1] != ord("9"))
        first -= growing
    first += reading.symbol[first] == ord("-")
    ends = (_COMPLEMENT_OF_ROLE.match(reading.symbols, token + 1) for token in head.tolist())
    return first, np.array(
        [end.end() - 1 if end else token for end, token in zip(ends, head.tolist(), strict=True)], np.int64
    )
