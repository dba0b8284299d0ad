"""Cutting mentions into tokens, in one order: titles, given names, surname, suffixes."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ragged
from canon.names import lexicon
from canon.names.words import ANY_HAN, HAN, Tokens, fold, split_on_spaces

_POSSESSIVE = re.compile(r"(?<=[\w.])\s?['’ʼ][sS]\s*$|(?<=s)['’]\s*$")
_ALIAS = re.compile(r"""(?<=\w\s)(?:["“(]|['‘])([^\W\d][\w.'’-]*?)["”)'’](?=\s+\w)""")
_ASIDE = re.compile(r"(?<=[\w.])(?=\s*[(\[<][^)\]>]*\W*$|,?\s(?:et al\b|n[ée]e\s|a\.?k\.?a\.?\s))")
_TOKEN = re.compile(r'"[^\s"]+"|,|[^\s,;·•・"“”()\[\]（）、，]+')
_LOOSE_MC = re.compile(r"(?<=\bMc) (?=[A-Z])")
_GLUED = re.compile(r"(?<=\w\.)(?=[A-Z][a-z]{2})")
_INITIALS = re.compile(r"(?:[^\W\d]\.-?)+|[^\W\d]")
_TWO_CAPITALS = re.compile("[A-Z]{2}")
_ALL_HAN = re.compile(f"[{HAN}]+")


def is_initials(form: str) -> bool:
    return form.isupper() and bool(_INITIALS.fullmatch(form) or _INITIALS.fullmatch(f"{form}."))


def is_alias(form: str) -> bool:
    """Whether the token was quoted inside a name, as in Margaret "Peggy" Voss."""
    return form.startswith('"')


def is_aside(form: str) -> bool:
    """Whether the token only describes a person whose name it follows, as in Ada Kell (Varnex) or Ada Kell, 42."""
    return form.startswith("(")


def is_han(text: str) -> bool:
    return bool(_ALL_HAN.fullmatch(text))


def join_name(parts: list[str]) -> str:
    """Write a person's given names and surname as one."""
    return (
        "".join(parts[::-1]) if len(parts) == 2 and len(parts[1]) <= 2 and is_han("".join(parts)) else " ".join(parts)
    )


def _is_plain(form: str) -> bool:
    """Whether the piece is a token as it stands, whatever its neighbours."""
    word = form.removesuffix(".")
    initials = len(word) == 1 or (len(word) == 2 and word.isupper())
    binds = word.lower() in lexicon.particles() or word in ("Mc", "nee", "aka")
    return not (initials or binds) and word.isascii() and word.isalnum()


class NameSplitter:
    """Splits names, helped by the other names of the corpus and by the seeds' cells."""

    def __init__(self, cells: Iterable[str]) -> None:
        self.cells = {fold(cell) for cell in cells}
        self.surnames = {cell for cell in self.cells if cell.partition(" ")[0] in lexicon.particles()}
        self.chinese_whole: set[str] = set()  # given names, and the parts of foreign names

    @cached_property
    def _chinese_titles(self) -> list[str]:
        seeded = {
            cell for cell in self.cells if is_han(cell) and len(cell) > 2 and cell[0] not in lexicon.chinese_surnames()
        }
        titles = lexicon.CHINESE_TITLES | seeded
        return sorted(titles | {f"副{title}" for title in titles}, key=lambda title: (-len(title), title))

    def _chinese(self, name: str) -> list[str]:
        titles: list[str] = []
        for title in self._chinese_titles:
            if name.endswith(title) and name != title:
                titles, name = [title], name.removesuffix(title)
                break
        surnames = lexicon.chinese_surnames()
        for title in self._chinese_titles:
            before, found, rest = name.partition(title)
            if not found or len(title) < 2 or len(rest) < 2:
                continue
            # 美国 in 美国总统奥巴马 only says whose the title is, but 中国律师协会 names no person.
            if not before or rest in self.chinese_whole or (rest[0] in surnames and len(rest) <= 3):
                titles, name = [title, *titles], rest
                break
        if name in self.chinese_whole:
            return [*titles, name]
        if name[0] in lexicon.CHINESE_FAMILIAR and name[1:] in surnames:
            return [*titles, name[0], name[1:]]
        for size in (2, 1):
            surname, given = name[:size], name[size:]
            if (surname in surnames or (size == 1 and surname in self.cells)) and len(given) <= 2:
                if len(given) == 2:
                    self.chinese_whole.add(given)
                return [*titles, given, surname] if given else [*titles, surname]
        return [*titles, name]

    def _join_particles(self, tokens: list[str]) -> list[str]:
        """de Varenne is one token. Van Luong is two, unless the corpus has it as a surname."""
        joined: list[str] = []
        for i in reversed(range(len(tokens))):
            token = tokens[i]
            if joined and joined[-1] != "," and fold(token) in lexicon.particles() and not is_initials(token):
                surname = f"{token} {joined[-1]}"
                follows_name = i > 0 and tokens[i - 1] != "," and fold(tokens[i - 1]) not in lexicon.titles()
                if token.islower() or follows_name or joined[-2:-1] == [","] or fold(surname) in self.surnames:
                    self.surnames.add(fold(surname))
                    joined[-1] = surname
                    continue
            joined.append(token)
        return joined[::-1]

    def split(self, name: str, personal: bool) -> list[str]:
        name = _GLUED.sub(" ", _POSSESSIVE.sub("", unicodedata.normalize("NFKC", name)))
        if not personal:
            return _tidy(_join_initials([token for token in _tokens(name.replace('"', " ")) if token != ","]))
        name, *rest = _ASIDE.split(_ALIAS.sub(r'"\1"', _LOOSE_MC.sub("", name)), maxsplit=1)
        asides: list[str] = []
        if ANY_HAN.search(name) and is_han(unspaced := "".join(name.split())):
            tokens = self._chinese(unspaced)
        else:
            tokens, asides = _uninvert(self._join_particles(_undot_degree(_tokens(name))))
            if len(tokens) > 1 and is_han("".join(tokens)) and "," not in name:
                self.chinese_whole.update(tokens)
            if len(tokens := _join_initials(tokens)) == 2:
                tokens = _initials_first(*tokens)
        asides += [token.strip('"') for text in rest for token in _tokens(text) if token != ","]
        return _tidy(tokens) + [token if _is_suffix(token) else f"({token}" for token in _tidy(asides)]


def _tokens(name: str) -> list[str]:
    """Words, commas and ampersands. Only a word inside the name keeps its quotes."""
    pieces = _TOKEN.findall(name)
    pieces = [piece if 0 < i < len(pieces) - 1 else piece.strip('"') for i, piece in enumerate(pieces)]
    return [piece for piece in pieces if piece in (",", "&") or fold(piece)]


def _tidy(tokens: list[str]) -> list[str]:
    return ["and" if token == "&" else _trim(token) for token in tokens]


def _trim(token: str) -> str:
    """Drop the punctuation around a token, but not an abbreviation's full stop."""
    return token if is_alias(token) else re.sub(r"^[\W_]+|(?<=[\w.])[-:!?*'’_/—–]+$", "", token)


def _is_suffix(token: str) -> bool:
    word = fold(token)
    if word in lexicon.generations() or word in lexicon.legal_forms():
        return not (token.istitle() and word in lexicon.name_frequencies() and word not in lexicon.generations())
    return word in lexicon.credentials() and not token.istitle() and (len(word) > 2 or word == "md")


def _undot_degree(tokens: list[str]) -> list[str]:
    """After a full name, M.D. is a degree and no initials."""
    if (
        len(set(tokens[:-1]) - {","}) > 1
        and is_initials(tokens[-1])
        and _is_suffix(bare := tokens[-1].replace(".", ""))
    ):
        return [*tokens[:-1], bare]
    return tokens


def _is_description(token: str) -> bool:
    word = fold(token)
    return word in ("the", "of") or (word in lexicon.titles() and word not in lexicon.name_frequencies())


def _uninvert(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The name with no commas, and any aside after it.

    Halloran, Dr. Petra, Jr. becomes Dr. Petra Halloran Jr., and Ada Kell, CEO becomes CEO Ada Kell.
    """
    if "," not in tokens:
        return tokens, []
    comma = tokens.index(",")
    before, after = tokens[:comma], [token for token in tokens[comma + 1 :] if token != ","]
    suffixes = [token for token in before[1:] + after if _is_suffix(token)]
    surname, given = ([token for token in side if token not in suffixes] for side in (before, after))
    named = [token for token in given if fold(token) not in lexicon.titles()]
    if not surname or all(map(_is_description, surname)) or (surname[-1].islower() and not "".join(after).islower()):
        return before + after, []  # The chairman, Ada Kell
    alike = all(token[0].isalpha() and token.islower() == surname[-1].islower() for token in given[:1])
    short = len(surname) == 1 or (len(surname) == 2 and len(named) == len(given) <= 2 and alike)
    if not named or (short and len(named) <= 3):
        return given + surname + suffixes, []
    return surname + suffixes, given


def _initials_first(word: str, letters: str) -> list[str]:
    """Kell A. and Kell AB, as lists of references write them, become A. Kell and A.B. Kell. Ada K. stays."""
    initials = f"{letters[0]}.{letters[1]}." if _TWO_CAPITALS.fullmatch(letters) and not word.isupper() else letters
    if not is_initials(initials) or fold(letters) in lexicon.generations() or fold(word) in lexicon.titles():
        return [word, letters]
    bearers = lexicon.name_frequencies().get(fold(word))
    is_surname = bearers.surname > bearers.female + bearers.male if bearers else len(initials) > 1
    return [initials, word] if is_surname and fold(word) not in lexicon.familiar_names() else [word, letters]


def _join_initials(tokens: list[str]) -> list[str]:
    joined: list[str] = []
    for token in tokens:
        if joined and is_initials(token) and is_initials(joined[-1]):
            joined[-1] += token if joined[-1].endswith(".") else f".{token}"
        else:
            joined.append(token)
    return joined


def _hyphenated_alike(names: pa.Array, personal: Flags) -> pa.Array:
    """Jean Paul Marat is read as Jean-Paul Marat is, if both occur."""
    joined = names.filter(pc.and_(pc.match_substring_regex(names, r"\pL-\pL.* |. .*\pL-\pL"), personal))
    if not len(joined):
        return names
    twins = pc.index_in(pc.utf8_lower(names), pc.utf8_lower(pc.replace_substring(joined, "-", " ")))
    return pc.coalesce(pc.if_else(personal, joined.take(twins), names), names)


def split_names(names: pa.Array, personal: Flags, splitter: NameSplitter) -> Tokens:
    """Most names are plain words between spaces. Only the rest are read one by one."""
    names = _hyphenated_alike(names, personal)
    places, forms = split_on_spaces(names)
    plain = np.fromiter(map(_is_plain, forms), np.bool_, len(forms))
    odd = np.unique(places.owners[~plain[places.values]])
    texts = names.take(odd).to_pylist()
    for _ in range(2):  # the first pass teaches the splitter which surnames and given names exist
        tokens = [splitter.split(text, flag) for text, flag in zip(texts, personal[odd].tolist(), strict=True)]

    index = {form: i for i, form in enumerate(forms)}
    redone = Ragged.from_lists([index.setdefault(token, len(index)) for token in name] for name in tokens)
    source = np.arange(places.size)
    source[odd] = places.size + np.arange(len(odd))
    both = Ragged.from_lengths(np.append(places.lengths, redone.lengths), np.append(places.values, redone.values))
    starts, values = both.take(source)
    used = np.bincount(values, minlength=len(index)) > 0
    renumbered = (np.cumsum(used) - 1).astype(np.int32)[values]
    return Tokens(Ragged(starts, renumbered), [form for form, keep in zip(index, used.tolist(), strict=True) if keep])
