"""Chinese names, from the segmenter's tags."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from canon.io.spans import Span
from canon.names import lexicon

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
PLACE_WORDS = ("在", "于", "於", "位于", "位於", "到", "从", "從", "前往", "来自", "來自", "抵达", "抵達")
_PLACE_END = re.compile("(?!市长|市長|州长|州長)[市州省岛島海河湖]|地区|地區")
# Common surnames that seldom begin an ordinary word.
PLAIN_SURNAMES = frozenset(
    "王李张張刘劉陈陳杨楊赵趙吴吳徐孙孫朱郭郑鄭邓鄧冯馮蒋蔣潘蔡袁彭吕呂卢盧姚崔谭譚廖贾賈邹鄒邱薛侯邵龚龔"
)
# The characters that spell foreign names by sound.
_SOUND = (
    "[阿埃艾爱愛安昂奥奧澳巴芭拜班邦保堡鲍鮑贝貝本比彼毕畢宾賓波伯博勃布查茨达達大戴黛丹道德登邓鄧迪狄蒂丁东東杜敦顿頓多厄恩尔爾"
    "法凡范菲费費芬丰冯佛夫弗福傅盖蓋甘冈岡高戈哥格葛根贡貢古瓜圭哈海汉漢翰豪赫黑亨洪侯胡华華怀懷惠霍基吉姬季加佳嘉贾賈杰傑捷金津卡"
    "凯凱坎康考柯科克肯库庫夸奎昆拉莱萊赖賴兰蘭朗劳勞勒雷蕾黎里理丽麗利莉莲蓮列烈林琳隆卢盧鲁魯路露伦倫罗羅洛马馬玛瑪迈邁麦麥曼芒梅"
    "门門蒙孟米密敏明摩莫墨默姆穆拿纳納娜奈南内內尼妮涅宁寧纽紐农努诺諾欧歐帕派潘庞培佩彭蓬皮珀普齐齊奇契恰乔喬切钦琴琼瓊丘让讓热"
    "瑞若撒萨薩塞赛賽桑瑟森沙莎珊尚绍紹舍申圣聖施什史士舒丝絲斯松苏蘇索塔泰坦汤湯唐陶特滕提廷汀图圖吐托脱娃瓦万萬旺威韦韋维維魏温溫文"
    "翁沃乌烏伍西希锡席夏肖谢謝辛欣休逊遜雅亚亞娅婭扬揚耶叶伊依易因英尤约約泽澤扎詹珍朱兹茲祖佐]"
)
_FOREIGN = re.compile(f"{_SOUND}{{2,}}")
_DOTTED = re.compile(f"{_SOUND}{{1,8}}(?:[{DOTS}]{_SOUND}{{1,8}}){{1,5}}")
LONGEST_ORGANISATION = 5  # words
# Titles that come only after a name.
_FOLLOWING = ("先生", "女士", "小姐", "夫人", "太太", "同志", "阿姨", "叔叔", "总", "總")


class ChineseName(NamedTuple):
    span: Span
    name: str  # without titles
    sure: bool  # whether its own form or context confirms it


class Token(NamedTuple):
    word: str
    tag: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.word)


def chinese_candidates(text: str) -> Iterator[ChineseName]:
    if text.isascii() or not HAN.search(text):
        return
    import rjieba

    for stretch in _STRETCH.finditer(text):
        words, tags = zip(*rjieba.tag(stretch[0]), strict=True)
        starts = accumulate(map(len, words), initial=stretch.start())
        tokens = [*map(Token, words, tags, starts), Token("", "x", stretch.end())]
        dotted = any(dot in stretch[0] for dot in DOTS)
        free = stretch.start()
        for at, token in enumerate(tokens[:-1]):
            if token.start < free:
                continue
            if dotted and (match := _DOTTED.match(text, token.start)):
                end = match.end()
            elif end := _organisation_end(tokens, at):
                free = end
                yield ChineseName(Span(token.start, end, "ORG"), "", True)
                continue
            else:
                end = _person_end(tokens, at)
            if end:
                before = tokens[at - 1] if at and tokens[at - 1].start >= free else None
                found = _person(text, token, end, before)
                free = found.span.end
                yield found


def _person(text: str, first: Token, end: int, before: Token | None) -> ChineseName:
    name = text[first.start : end]
    titled = before is not None and before.word in lexicon.CHINESE_TITLES and before.word not in _FOLLOWING
    lengths = (n for n in (3, 2) if text[end : end + n] in lexicon.CHINESE_TITLES)
    address = len(text[end : end + next(lengths, int(len(name) == 1))])
    # The segmenter tags many ordinary words, and many foreign places, as people.
    plain = name.lstrip("小老")[:1] in PLAIN_SURNAMES or (len(name) > 2 and name[0] in lexicon.chinese_surnames())
    located = before is not None and before.word in PLACE_WORDS
    whole = end == first.end and (plain or (len(name) > 2 and not located)) and not _PLACE_END.match(text, end)
    cued = titled or address > 0 or text.startswith(SPEECH, end)
    sure = whole or cued or any(dot in name for dot in DOTS) or (name[0] in PLAIN_SURNAMES and len(name) == 3)
    return ChineseName(Span(before.start if before and titled else first.start, end + address, "PER"), name, sure)


def _organisation_end(tokens: list[Token], at: int) -> int:
    first = tokens[at]
    if first.tag not in PROPER_TAGS:
        return 0
    if first.tag == "nt" and _ORGANISATION.fullmatch(first.word):
        return first.end
    for token in tokens[at + 1 : at + LONGEST_ORGANISATION]:
        if (token.tag[0] not in "nj" and token.tag != "vn") or token.word in lexicon.CHINESE_TITLES:
            break
        if _ORGANISATION.fullmatch(token.word):
            # "A German company" names none.
            return 0 if first.tag == "ns" and token.start == first.end and token.word in ("公司", "组织") else token.end
    return first.end if first.tag == "nt" and len(first.word) > 2 else 0


def _person_end(tokens: list[Token], at: int) -> int:
    (word, tag, _), following, surnames = tokens[at], tokens[at + 1], lexicon.chinese_surnames()
    if word in lexicon.CHINESE_TITLES or word in _countries():
        return 0
    if word in surnames:
        if following.word in lexicon.CHINESE_TITLES:
            return tokens[at].end if word in PLAIN_SURNAMES or tag not in ("p", "c", "d", "v") else 0
        # The segmenter cuts a name that is not in its dictionary after the surname.
        if (tag in NAME_TAGS or len(word) == 2) and 0 < len(following.word) < 3 and following.tag[0] not in "cpurx":
            if following.word in SPEECH:
                return 0
            if following.word[1:] in SPEECH:
                return following.end - 1
            last = tokens[at + 2]
            spelt = len(following.word) == len(last.word) == 1 and last.tag[0] in "na"
            return last.end if spelt else following.end
        return 0
    if tag not in NAME_TAGS or len(word) == 1 or (word.endswith(("人", "族", "语", "語")) and "夫人" not in word):
        return 0
    native = (word[0] in surnames and len(word) < 4) or word[:2] in surnames or word[1:] in lexicon.CHINESE_TITLES
    familiar = word[0] in lexicon.CHINESE_FAMILIAR and word[1:] in PLAIN_SURNAMES
    addressed = following.word in lexicon.CHINESE_TITLES or (len(word) == 3 and following.word in SPEECH)
    return tokens[at].end if native or familiar or addressed or _FOREIGN.fullmatch(word) else 0


@cache
def _countries() -> frozenset[str]:
    from faker.providers.address import zh_CN, zh_TW

    return frozenset([*zh_CN.Provider.countries, *zh_TW.Provider.countries])
