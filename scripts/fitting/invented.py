"""Invented corpora, for the ways of writing names that the labelled sets show too seldom.

A family is a few entities whose names look alike, each with its spellings, the usual one first.
"""

import random
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import pandas as pd
import pycountry
from rapidfuzz import process
from rapidfuzz.distance import OSA

from canon.names import lexicon
from canon.names.profiles import phonetic_keys

Family = list[list[str]]


def _split(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


SALUTATIONS = {"male": _split("Mr., Mr, Herr, Monsieur, Sir"), "female": _split("Mrs., Ms., Miss, Frau, Madame")}
OFFICES = _split("Dr., Senator, President, Gov., Judge, Professor, Captain, General, Mayor, Rev., Prime Minister")
RANKS = _split("General, Colonel, Captain, Major, Admiral, Dr., Rev., Professor, Judge")
EPITHETS = _split("Veteran, Billionaire, Rookie, Two-Time Champion, Republican, Ohio Native, Nobel Laureate")
SUFFIXES = [_split(own) for own in ("Jr., Junior", "II, 2nd", "III, 3rd", "IV, 4th", "Sr., Senior")]
SYLLABLES = _split("min, jae, hyun, soo, ji, young, ho, sung, jin, hee, won, dong, chol, nam, il, yong, su, ok, kyung")
KOREAN_SURNAMES = _split("Kim, Lee, Park, Choi, Jung, Kang, Ri, Yoon, Han, Cho")
PINYIN = _split("wei, ming, xiao, jian, hua, ping, jun, li, yan, hong, guo, qiang, feng, ying, lan, zhi, wen, xin")
PINYIN_SURNAMES = _split("Wang, Li, Zhang, Liu, Chen, Yang, Zhao, Huang, Zhou, Wu")
VIETNAMESE = [_split(own) for own in ("Dũng, Dụng, Dưng", "Thủy, Thúy, Thụy", "Tuấn, Tuân, Tuần", "Hòa, Hỏa, Hóa")]
RESPELLINGS = [
    own.split("/")
    for own in _split(
        "u/ou, u/o, i/ee, i/y, e/a, ai/ay, ei/ey, y/ii, y/iy, v/w, v/ff, k/q, k/c, kh/h, j/dj, j/zh, sh/ch, sh/sch, "
        "s/ss, m/mm, d/dd, l/ll, f/ph, g/gh, t/th, e/ye, ks/x, ts/tz, a/ah, ü/ue, ö/oe, ä/ae, ø/oe, å/aa"
    )
]
MISREADINGS = [own.split("/") for own in _split("l/1, l/i, o/0, e/c, s/f, n/u, h/b, rn/m, m/rn, i/l, t/l, a/n, u/ii")]
LEGAL_FORMS = [
    own.split("/")
    for own in _split(
        "Inc/Inc./Incorporated, Ltd/Ltd./Limited, Corp/Corp./Corporation, LLC/L.L.C., LP/L.P., GmbH/G.m.b.H., AG/A.G., "
        "SA/S.A., BV/B.V., plc/PLC, Co/Company, SpA/S.p.A."
    )
]
TRADES = _split(
    "Energy, Realty, Capital, Motors, Foods, Mining, Insurance, Logistics, Electric, Chemical, Steel, Health, Media, "
    "Water, Paper, Airlines, Shipping, Software, Bottling, Leasing, Research, Railway, Gas, Land, Trading, Finance"
)
BODIES = _split(
    "Bank, University, College, Hospital, Museum, Council, Institute, Foundation, Society, School, Church, Trust, "
    "Academy, Library, Orchestra, Association, Agency, Commission"
)
OPENERS = _split("National, Federal, Royal, International, General, United, Central, First, American, European")
SIDES = _split("North, South, East, West, New, Upper, Lower, Northern, Western, Southern, Little, Old")
COUNTED = _split("Subject, Speaker, Respondent, Witness, Student, Donor, Case, Interviewee, Officer, User, Juror")
NUMBERED = _split("Fund, Local, District, Precinct, Lodge, Post, Chapter, Partners, School, Division, Branch")
PLACE_ENDINGS = _split("shire, ton, ia, land, ville, burg, field, a, stan")
HAN_PLACES = _split("南京, 武汉, 天津, 浙江, 上海, 山东, 四川, 湖南, 广州, 中国, 西安, 河北, 云南, 重庆")
HAN_TRADES = _split(
    "交通, 理工, 工业, 外国语, 师范, 农业, 工商, 科技, 建设, 医科, 财经, 电力, 航空, 环境, 卫生, 教育, 石油, 监督"
)
HAN_BODIES = _split("大学, 银行, 委员会, 研究所, 协会, 医院, 集团, 学院, 管理局")
HAN_GIVEN, HAN_SURNAMES = "明华伟芳军丽强静平建国文志红海燕", "王李张刘陈杨赵黄周吴"
HAN_SOUNDS, HAN_TITLES = "克尔斯特德拉里诺维奇布朗森米勒安娜罗", _split("先生, 教授, 总统, 主任, 部长, 市长")
ALIAS_WORDS = [", also known as ", ", known as ", ", a.k.a. ", ", formerly ", ", alias ", ", widely known as "]
LIST_WORDS = [" and ", ", ", " and her cousin ", " with ", " or ", " and his partner, "]


class Stock(NamedTuple):
    male: list[str]
    female: list[str]
    family: list[str]
    iberian: list[str]
    countries: list[list[str]]


@cache
def stock() -> Stock:
    table = pd.read_csv(str(files("canon.names") / "data" / "words.csv.gz"), keep_default_na=False)
    table = table[table["word"].str.fullmatch("[a-z]{3,}") & (table["ordinary"] == 0)]

    def commonest(part: str, count: int, rivals: list[str]) -> list[str]:
        own = table[table[part] > 3 * table[rivals].sum(axis=1)]
        return own.nlargest(count, part)["word"].str.title().tolist()

    fields = "name", "official_name", "common_name", "alpha_3"
    countries = [[getattr(c, field) for field in fields if hasattr(c, field)] for c in pycountry.countries]
    return Stock(
        commonest("male", 3000, ["female", "family"]),
        commonest("female", 3000, ["male", "family"]),
        commonest("family", 20000, ["male", "female"]),
        commonest("iberian", 500, ["male", "female"]),
        [own for own in countries if "," not in own[0]],
    )


class Inventor(random.Random):
    """Each public method makes a family."""

    def _some(self, items: list[str], chance: float) -> list[str]:
        return [item for item in items if self.random() < chance]

    def _common(self, words: list[str]) -> str:
        return words[int(len(words) * self.random() ** 3)]

    def _word(self) -> str:
        if self.random() < 0.5:
            return self._common(stock().family)
        return self.choice(stock().family)[:4] + self.choice(stock().family).lower()[-4:]

    def _changed(self, word: str, changes: list[list[str]], times: int = 1) -> str:
        for _ in range(times):
            if fitting := [change for change in changes if change[0] in word.lower()]:
                word = word.lower().replace(*self.choice(fitting), 1).capitalize()
        return word

    def _mistyped(self, word: str) -> str:
        at = self.randrange(1, len(word) - 1)
        slips = word[at + 1] + word[at] + word[at + 2 :], word[at + 1 :], word[at] + word[at:]
        return self._changed(word, MISREADINGS) if self.random() < 0.5 else word[:at] + self.choice(slips)

    def _forms(self, given: str, family: str, sex: str) -> list[str]:
        full, initial = f"{given} {family}", self.choice("ABCDEFGHJLMPRSTW")
        short = [nick.title() for formal, nick in lexicon.nickname_pairs() if given.lower() == formal]
        usual = [family, f"{self.choice(SALUTATIONS[sex])} {family}", f"{self.choice(OFFICES)} {family}"]
        rare = [f"{family}, {given}", f"{given[0]}. {family}", f"{family} {given[0]}", f"{given} {initial}. {family}"]
        rare += [f"{self.choice(OFFICES)} {full}", f"{given} {self._mistyped(family)}", f"{family} {given}"]
        rare += [f"{self.choice(short)} {family}"] * 3 if short else []
        rare += [f"{family} {given[0]}{initial}", f"{given[:4]} {family}", f"{full} {self.choice(TRADES)}"][
            : self.randrange(4)
        ]
        rare += [f"{self.choice(EPITHETS)} {full}"]
        return [full, *self._some(usual, 0.35), *self._some(rare, 0.14)]

    def _person(self) -> tuple[str, str, str]:
        sex = self.choice(["male", "female"])
        return self._common(getattr(stock(), sex)), self._word(), sex

    def relatives(self) -> Family:
        given, family, sex = self._person()
        given = self._word() if self.random() < 0.3 else given  # a given name that no list has
        other, _, its_sex = self._person()
        second = self.choice([[f"{other} {family}"], [f"{other} {family}"], [f"{given} {self._word()}"]])
        if its_sex != sex and self.random() < 0.5:
            second = [f"{self.choice(SALUTATIONS[its_sex])} {family}"]
        elif other[0] != given[0] and self.random() < 0.3:
            second = [self.choice([f"{family} {other[0]}", f"{other[0]}. {family}", f"{family} {other[0]}R"])]
        return [self._forms(given, family, sex), *[second] * (other != given and self.random() < 0.5)]

    def initials(self) -> Family:
        """An index of authors, where an initial tells bearers of one surname apart."""
        given, family, _ = self._person()
        other, middle = (
            self.choice([letter for letter in "ABCDEFGHJKLMNPRSTVW" if letter != given[0]]),
            self.choice("AEJLMR"),
        )
        style = self.choice(["{0} {1}", "{1}. {0}", "{0}, {1}.", "{0} {1}{2}", "{1}. {2}. {0}"])
        return [
            [f"{given} {family}", *self._some([style.format(family, given[0], middle)], 0.5)],
            [style.format(family, other, middle)],
        ]

    def household(self) -> Family:
        """A couple, or two relatives who are told apart by their offices, and the family as a whole."""
        (given, family, _), (other, middle, _), offices = self._person(), self._person(), self.sample(OFFICES, 2)
        daughter = self._common(stock().female)
        families: list[Family] = [
            [[f"{self.choice(RANKS)} {family}"], [f"{self.choice(SALUTATIONS['female'])} {family}"]],
            [
                [f"{office} {own} {family}", f"{office} {family}"]
                for office, own in zip(offices, (given, other), strict=True)
            ],
            [[f"{daughter} {family}", *[daughter] * 3, f"Miss {family}"], [f"Mrs. {family}"] * 3],
            [[f"{given} {family}"], [f"the {family}s", *self._some([f"{family}s"], 0.3)]],
            [[f"{given} {middle} {family}"], [f"{self.choice(['Mr.', 'Mrs.', 'Dr.'])} {middle}"]],
        ]
        return self.choice(families)

    def misread(self) -> Family:
        given, family, sex = self._person()
        wrong = self._changed(family, MISREADINGS)
        return [
            [f"{given} {family}", self.choice([wrong, f"{SALUTATIONS[sex][0]} {wrong}"]), *self._some([family], 0.5)]
        ]

    def two_real_names(self) -> Family:
        given, family, _ = self._person()
        near = process.extract(given, stock().male + stock().female, scorer=OSA.distance, limit=6)
        sounds = dict(
            zip(words := [own for own, *_ in near], phonetic_keys([own.lower() for own in words]), strict=True)
        )
        others = [
            own for own in words if sounds[own] != sounds[given] or (own in stock().male) != (given in stock().male)
        ]
        others += [own for own in words if len(own) == len(given) <= 4 and own[-1] == given[-1] and own != given] * 2
        others = [own for own in others if not (own.startswith(given) and len(own) > len(given) + 1)]
        title = self.choice(["", "", "Dr. ", "Mr. " if given in stock().male else "Ms. "])
        return [[f"{title}{own} {family}"] for own in [given, *self.sample(others, min(len(others), 1))]]

    def two_real_surnames(self) -> Family:
        family = self._common(stock().family)
        near = [own for own, *_ in process.extract(family, stock().family[:6000], scorer=OSA.distance, limit=9)][1:]
        other = self.choice([own for own in near if OSA.distance(own, family) > 1] or near)
        start = self.choice(["", "Mr. ", "Mrs. ", f"{self._person()[0]} "])
        return [[start + own] * self.choice([1, 1, 2, 4]) for own in (family, other)]

    def neighbours(self) -> Family:
        """Two things whose names differ in one word, which may look like the other."""
        words, place = self.choice([TRADES, BODIES, stock().family[:6000]]), self._word()
        word = self.choice(words)
        other = self.choice([own for own, *_ in process.extract(word, words, scorer=OSA.distance, limit=6)][1:])
        start = self.choice(["", f"{place} ", f"{self.choice(SIDES)} {place} "])
        return [[start + own] * self.choice([1, 2, 4]) for own in (word, other)]

    def feminine_surname(self) -> Family:
        family = self._word().rstrip("aeiou") + self.choice(["ov", "ev", "in"])
        given = self.choice(_split("Alexandr, Valentin, Stanislav, Yaroslav, Valerian, Miroslav"))
        return [[f"{given} {family}"], [f"{given}a {family}a"]]

    def generations(self) -> Family:
        given, family, _ = self._person()
        if self.random() < 0.3:
            years = self.sample(range(1700, 1950), 2)
            return [[f"{given} {family} ({year}-{year + self.randrange(30, 80)})"] for year in years]
        if self.random() < 0.4:
            elder = [form for form in self._forms(given, family, "male") if form != family]
            return [elder, [f"{given} {family} {self.choice(['III', 'IV', 'V'])}"]]
        return [
            [f"{given} {family} {form}" for form in [own[0], *self._some(own[1:], 0.4)]]
            for own in self.sample(SUFFIXES, 2)
        ]

    def numbered_people(self) -> Family:
        word, width = self.choice(COUNTED), self.choice([1, 3])
        return [[f"{word} {number:0{width}}"] for number in self.sample(range(1, 30), 3)]

    def two_surnames(self) -> Family:
        (given, _, sex), (first, second) = self._person(), self.sample(stock().iberian, 2)
        given += self.choice(["", f" {self._common(getattr(stock(), sex))}"])
        short = [f"{given} {first}", f"{first} {second}", f"{first} {second}, {given}", first, f"Dr. {first}"]
        others = self._some([f"{given} {second} {first}", f"{given} {first} {self.choice(stock().iberian)}"], 0.35)
        return [[f"{given} {first} {second}", *self._some(short, 0.45)], *([other] for other in others)]

    def syllabic(self) -> Family:
        surnames, syllables = self.choice([(KOREAN_SURNAMES, SYLLABLES), (PINYIN_SURNAMES, PINYIN)])
        family, (a, b) = self.choice(surnames), self.sample(syllables, 2)
        nearest = [own for own, *_ in process.extract(b, syllables, scorer=OSA.distance, limit=4) if own != b]
        styles = ["{0} {1}-{2}", "{1}-{2} {0}", "{0}, {1} {3}", "{0} {1} {3}", "{0} {1}{2}", "{1}{2} {0}"]
        chosen = self.sample(styles, self.choice([1, 2]))
        both = [[s.format(family, a.title(), own, own.title()) for s in chosen] for own in (b, self.choice(nearest))]
        return both if self.random() < 0.7 else [[*both[0], f"{self.choice(['Mr.', 'Ms.', 'President'])} {family}"]]

    def toned(self) -> Family:
        start = self.choice(_split("Trần Văn, Lê Thị, Phạm Minh, Hoàng Văn"))
        return [[f"{start} {given}"] for given in self.sample(self.choice(VIETNAMESE), 2)]

    def transliterated(self) -> Family:
        given, family, _ = self._person()
        family = self._changed(family, [own.split("/") for own in _split("u/ü, o/ö, o/ø, a/å")], self.random() < 0.25)
        changes = RESPELLINGS + [change[::-1] for change in RESPELLINGS]
        particles = self.choice([[""], [""], ["al-", "Al ", "el-", "Al"]])

        def respelt() -> str:
            first, last = (self._changed(word, changes, self.choice([0, 1, 1, 2])) for word in (given, family))
            particle = self.choice(particles)
            return f"{first} {particle}{last.lower() if particle == 'Al' else last}"

        return [[f"{given} {particles[0]}{family}", respelt(), *self._some([respelt()], 0.5)]]

    def chinese_people(self) -> Family:
        title, surname = self.choice(HAN_TITLES), self.choice(HAN_SURNAMES)
        if self.random() < 0.5:
            given, family = ("".join(self.sample(HAN_SOUNDS, 3)) for _ in range(2))
            return [
                [f"{given}·{family}", *self._some([family, family + title, f"{title}{given}·{family}", given], 0.5)]
            ]
        a, b, c = self.sample(HAN_GIVEN, 3)
        own = [surname + a + b, *self._some([surname + title, surname + a + b + title, a + b], 0.4)]
        return [own, *([other] for other in self._some([surname + a + c, surname + c + b], 0.3))]

    def firms(self) -> Family:
        word, (trade, other_trade), forms = self._word(), self.sample(TRADES, 2), self.choice(LEGAL_FORMS)
        name = self.choice([word, f"{word} {trade}", f"{word} {trade} {self.choice(TRADES)}"])
        clipped = name.replace(
            trade, self.choice([trade[:4], trade[0] + trade[-1], trade[0] + trade[1:].strip("aeiou")])
        )
        variants = [name, f"{name}, {self.choice(forms)}", f"{clipped} {forms[0]}".upper()]
        variants += [f"{name} {forms[0]}, {self._word()}", f"{name.replace(word, self._mistyped(word))} {forms[0]}"]
        others = [f"{word} {other_trade} {self.choice(forms)}", f"{name} {other_trade} {self.choice(BODIES)}"]
        return [[f"{name} {forms[0]}", *self._some(variants, 0.3)], *([other] for other in self._some(others, 0.4))]

    def numbered_bodies(self) -> Family:
        name, form = f"{self._word()} {self.choice(NUMBERED)}", self.choice(["", "", " LP", " LLC"])
        number = self.randrange(1, 99)
        numbers = self.choice([self.sample(["II", "III", "IV", "VI"], 2), [number, number * 10], [number, number + 1]])
        return [
            [f"{name} {own}{form}", *self._some([f"{name} No. {own}{form}", f"{name} {own}"], 0.3)] for own in numbers
        ]

    def bodies(self) -> Family:
        place, (body, other), (side, other_side) = self._word(), self.sample(BODIES, 2), self.sample(SIDES, 2)
        country = self.choice(stock().countries)[0]
        countries = [
            own for own, *_ in process.extract(country, [c[0] for c in stock().countries], scorer=OSA.distance)
        ]
        chain = self._word().upper()[:4]
        families: list[Family] = [
            [[f"{body} of {own}"] for own in countries[:2]],
            [[f"{place} ({own}) Ltd"] for own in self.sample(["UK", "US", "HK", "NZ", "Asia", "Europe"], 2)],
            [[f"{place} {body}"], [f"{self._person()[0]} {place} {body}"]],
            [[f"{place} {body}"], [f"{place} {other}"]],
            [[f"{chain} {side} {place}", f"{side} {place} {chain}"], [f"{chain} {other_side} {place}"]],
            [[f"Department of {(trade := self.choice(TRADES))}", f"{trade} Department"]],
        ]
        return self.choice(families)

    def acronyms(self) -> Family:
        words = [self.choice(OPENERS), *self.sample(TRADES, self.choice([1, 2])), self.choice(BODIES)]
        if self.random() < 0.3:
            words = [
                self.choice(["Department", "Bank", "Ministry", "University"]),
                "of",
                self.choice([*TRADES, self._word()]),
            ]
        letters = "".join(word[0] for word in words)
        letters = self.choice([letters.upper(), letters.upper(), letters.replace("o", "of")])
        other = [[letters[:-1] + self.choice("XYZKQ")]] * (self.random() < 0.3)
        return [[" ".join(words), self.choice([letters, letters, ".".join(letters.upper()) + "."])], *other]

    def chinese_bodies(self) -> Family:
        place, (trade, other), body = self.choice(HAN_PLACES), self.sample(HAN_TRADES, 2), self.choice(HAN_BODIES)
        if self.random() < 0.4:
            return [[place + body, place[0] + body[0]], *[[place + other + body]] * (self.random() < 0.8)]
        trades = self.choice([[trade], [trade, self.choice(HAN_TRADES)]])
        letters = "".join(own[0] for own in trades) + body[0]
        short = self._some([place + letters, letters, place[0] + letters, place + "".join(trades)], 0.4)
        return [[place + "和".join(trades) + body, *short], *[[place + other + body]] * (self.random() < 0.5)]

    def places(self) -> Family:
        name = self.choice([self._word(), self._word(), self.choice(stock().countries)[0]])
        others = [f"{side} {name}" for side in self.sample(SIDES, 2)]
        others += [name + self.choice(PLACE_ENDINGS), self._word()[:5] + name.lower()]
        return [[name, *self._some([name.upper()], 0.3)], *([other] for other in self._some(others, 0.4))]

    def countries(self) -> Family:
        names = self.choice(stock().countries)
        return [[names[0], *self._some(names[1:-1], 0.8)]]

    def pen_names(self) -> Family:
        (given, family, _), (other, its_family, _) = self._person(), self._person()
        return [[f"{given} {family}", self.choice([f"{other} {its_family}", other])]]


KINDS: dict[str, list[Callable[[Inventor], Family]]] = {
    "PER": [
        *[Inventor.relatives] * 7,
        *[Inventor.household] * 4,
        *[Inventor.initials] * 2,
        *[Inventor.two_real_names, Inventor.transliterated, Inventor.generations, Inventor.two_surnames] * 2,
        *[Inventor.two_real_surnames, Inventor.two_real_names] * 2,
        *[Inventor.syllabic, Inventor.chinese_people, Inventor.misread] * 2,
        *[Inventor.feminine_surname, Inventor.numbered_people, Inventor.toned],
    ],
    "ORG": [
        *[Inventor.firms, Inventor.bodies] * 3,
        *[Inventor.chinese_bodies, Inventor.neighbours] * 3,
        Inventor.numbered_bodies,
        Inventor.acronyms,
    ],
    "LOC": [Inventor.places, Inventor.places, Inventor.countries, Inventor.neighbours],
}


def _in_sentences(inventor: Inventor, mentions: pd.DataFrame, stated: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One document. Some neighbours are joined by words that say whether they are one entity."""
    text, starts, entities = "", [], mentions["gold_entity"].tolist()
    for i, name in enumerate(mentions["mention"]):
        same = i > 0 and entities[i] == entities[i - 1]
        if name in stated or (same and inventor.random() < 0.1):
            text += inventor.choice([*ALIAS_WORDS, " ("] if name not in stated else ALIAS_WORDS)
        elif i and not same and inventor.random() < 0.4:
            text += inventor.choice(LIST_WORDS)
        else:
            text += " said so. " * inventor.randrange(1, 30)
        starts.append(len(text))
        text += name
    return mentions.assign(doc_id="d", start=starts), pd.DataFrame({"doc_id": ["d"], "text": [text]})


def invented_corpora(count: int, seed: int = 0) -> Iterator[tuple[pd.DataFrame, pd.DataFrame | None]]:
    """Mentions with `gold_entity`, and documents: bare lists, one document, a few, or one for each name."""
    inventor = Inventor(seed)
    for number in range(count):
        layout = ("list", "document", "text", "list", "document", "apart", "mixed")[number % 7]
        kinds = inventor.choice([["PER"], ["PER"], ["ORG"], ["PER", "PER", "ORG", "LOC"]])
        lines, stated = [], []
        for _ in range(inventor.choice([2, 8, 30, 70])):
            kind = inventor.choice(kinds)
            has_pen_name = layout == "text" and kind == "PER" and inventor.random() < 0.15
            family = inventor.pen_names() if has_pen_name else inventor.choice(KINDS[kind])(inventor)
            stated += family[0][1:] * has_pen_name
            for names in family:
                entity = f"e{len(lines)}"
                lines += [(name, kind, entity) for name in names + names[:1] * (inventor.random() < 0.2)]
        mentions = pd.DataFrame(lines, columns=["mention", "type", "gold_entity"])
        mentions = mentions[mentions.groupby("mention")["gold_entity"].transform("first") == mentions["gold_entity"]]
        mentions = mentions.drop(columns=["type"] * ("LOC" not in kinds and inventor.random() < 0.5))
        if layout == "text":
            yield _in_sentences(inventor, mentions, stated)
        else:
            documents = {
                "document": "d",
                "apart": mentions.index.astype(str),
                "mixed": inventor.choices("abcde", k=len(mentions)),
            }
            yield (mentions if layout == "list" else mentions.assign(doc_id=documents[layout])), None


def invented_archive(documents: int, seed: int) -> pd.DataFrame:
    """Years of news, in which many people share a surname or a given name.

    A document names a person in full, and then briefly. A few are so famous that they need no introduction, and
    their surname means them even beside a relative's full name.
    """
    inventor = Inventor(seed)
    surnames = [inventor._word() for _ in range(max(documents // 2, 60))]
    givens = [inventor._person()[::2] if inventor.random() < 0.5 else (inventor._word(), "male") for _ in range(300)]
    people = [(*inventor._common(givens), inventor._common(surnames)) for _ in range(max(2 * documents, 30))]
    beats = [inventor.sample(people, 30) for _ in range(len(people) // 30)]
    famous = [inventor._person() for _ in range(3)]
    relatives = [[f"{inventor._person()[0]} {family}" for _ in range(2)] for _, family, _ in famous]
    lines = []
    for document in range(documents):
        beat = inventor._common(beats)
        named = []
        for given, sex, family in dict.fromkeys([*(inventor._common(beat) for _ in range(5)), inventor.choice(people)]):
            full, titled = f"{given} {family}", f"{SALUTATIONS[sex][0]} {family}"
            later = inventor._some([family, family, titled, f"{inventor.choice(OFFICES)} {family}"], 0.3)
            named += [(name, full) for name in inventor.choices([full, titled, family], [20, 1, 1]) + later]
        for (given, family, sex), own in zip(famous, relatives, strict=True):
            if inventor.random() < 0.15:
                full, titled = f"{given} {family}", f"{SALUTATIONS[sex][0]} {family}"
                names = inventor._some([full, f"President {full}", f"President {family}", titled], 0.3) + [
                    family
                ] * inventor.randrange(1, 6)
                named += [(name, full) for name in names] + [(name, name) for name in inventor._some(own, 0.12)]
        lines += [(str(document), name, "PER", entity) for name, entity in named]
    return pd.DataFrame(lines, columns=["doc_id", "mention", "type", "gold_entity"])
