"""Chinese names, from the segmenter's tags."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from canon.io.spans import Span
from canon.mentions import lexicon

HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_STRETCH = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff·•・]+")
NAME_TAGS = ("nr", "nrfg", "nrt")
PROPER_TAGS = (*NAME_TAGS, "ns", "nz", "nt")
DOTS = "·•・"
SPEECH = (
    "说",
    "說",
    "表示",
    "认为",
    "認為",
    "指出",
    "强调",
    "強調",
    "称",
    "稱",
    "告诉",
    "告訴",
    "介绍",
    "介紹",
    "回答",
)
_ORGANISATION = re.compile(
    ".*(公司|集团|集團|银行|銀行|大学|大學|学院|學院|中学|中學|医院|醫院|研究院|研究所|委员会|委員會|协会|協會|基金会|基金會|"
    "政府|法院|议会|議會|报社|日报|日報|电视台|電視台|俱乐部|俱樂部|组织|組織|联盟|聯盟)"
)
LONGEST_ORGANISATION = 5  # words
# Titles that come only after a name.
_FOLLOWING = ("先生", "女士", "小姐", "夫人", "太太", "同志", "阿姨", "叔叔", "总", "總")


class ChineseName(NamedTuple):
    span: Span
    name: str  # without titles
    sure: bool  # whether its own form or context confirms it


def chinese_candidates(text: str) -> Iterator[ChineseName]:
    if text.isascii() or not HAN.search(text):
        return
    import rjieba

    for stretch in _STRETCH.finditer(text):
        words, tags = zip(*rjieba.tag(stretch[0]), strict=True)
        starts = list(accumulate(map(len, words), initial=stretch.start()))
        at = free = 0
        while at < len(words):
            if end := _organisation_end(words, tags, at):
                yield ChineseName(Span(starts[at], starts[end], "ORG"), "", True)
            elif end := _person_end(words, tags, at):
                name = "".join(words[at:end])
                titled = at > free and words[at - 1] in lexicon.CHINESE_TITLES and words[at - 1] not in _FOLLOWING
                addressed = end < len(words) and words[end] in lexicon.CHINESE_TITLES
                speaks = end < len(words) and words[end].startswith(SPEECH)
                # The segmenter tags many ordinary words of two characters as names.
                sure = len(name) > 2 or titled or addressed or speaks
                end += addressed
                yield ChineseName(Span(starts[at - titled], starts[end], "PER"), name, sure)
            at, free = (end, end) if end else (at + 1, free)


def _organisation_end(words: tuple[str, ...], tags: tuple[str, ...], at: int) -> int:
    if tags[at] not in PROPER_TAGS:
        return 0
    for end in range(at + 1, min(at + LONGEST_ORGANISATION, len(words))):
        if tags[at] == "nt" and _ORGANISATION.fullmatch(words[at]):
            break
        if (tags[end][0] not in "nj" and tags[end] != "vn") or words[end] in lexicon.CHINESE_TITLES:
            break
        if _ORGANISATION.fullmatch(words[end]):
            return end + 1
    return at + 1 if tags[at] == "nt" and len(words[at]) > 2 else 0


def _person_end(words: tuple[str, ...], tags: tuple[str, ...], at: int) -> int:
    word, surnames = words[at], lexicon.chinese_surnames()
    following = words[at + 1] if at + 1 < len(words) else ""
    if tags[at] in PROPER_TAGS and word not in lexicon.CHINESE_TITLES and (end := _dotted_end(words, tags, at)):
        return end
    if word in surnames and following in lexicon.CHINESE_TITLES and tags[at] not in ("p", "c", "d", "v"):
        return at + 1
    if tags[at] not in NAME_TAGS or word in lexicon.CHINESE_TITLES:
        return 0
    if len(word) == 1:
        return at + 2 if word in surnames and 0 < len(following) < 3 and tags[at + 1] in NAME_TAGS else 0
    native = (word[0] in surnames and len(word) < 4) or word[:2] in surnames or word[1:] in lexicon.CHINESE_TITLES
    cued = (
        following in lexicon.CHINESE_TITLES or following in SPEECH or (at and words[at - 1] in lexicon.CHINESE_TITLES)
    )
    return at + 1 if native or cued or (tags[at] == "nrt" and len(word) > 2) else 0


def _dotted_end(words: tuple[str, ...], tags: tuple[str, ...], at: int) -> int:
    """The end of a foreign name whose parts are joined by dots. The segmenter often cuts a part in two."""
    end = at + 1
    if end + 1 < len(words) and len(words[end]) == 1 and words[end] not in DOTS and words[end + 1] in DOTS:
        end += 1
    dotted = False
    while end + 1 < len(words) and end < at + 12 and words[end] in DOTS:
        end, dotted = end + 2, True
        while end < min(len(words), at + 12) and tags[end] in ("nr", "nrt"):
            end += 1
    return end if dotted else 0
