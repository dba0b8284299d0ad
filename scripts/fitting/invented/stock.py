"""The words that names are invented from, and the random choices among them."""

import random
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pycountry

Family = list[list[str]]
USUAL_NAMES = Path(__file__).parents[2] / "place-names.txt"


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


SALUTATIONS = {"male": listed("Mr., Mr, Herr, Monsieur, Sir"), "female": listed("Mrs., Ms., Miss, Frau, Madame")}
OFFICES = listed("Dr., Senator, President, Gov., Judge, Professor, Captain, General, Mayor, Rev., Prime Minister")
CAREERS = [
    own.split("/")
    for own in listed(
        "Rep./Representative/Speaker, Sen./Senator/Majority Leader, Gov./Governor/Mayor, Judge/Justice/Chief Justice, "
        "Dr./Professor/Dean, Secretary/Ambassador/Gen., Chairman/Chief Executive/President, Prime Minister/Premier"
    )
]
RANKS = listed("General, Colonel, Captain, Major, Admiral, Dr., Rev., Professor, Judge")
EPITHETS = listed("Veteran, Billionaire, Rookie, Two-Time Champion, Republican, Ohio Native, Nobel Laureate")
SUFFIXES = [listed(own) for own in ("Jr., Junior", "II, 2nd", "III, 3rd", "IV, 4th", "Sr., Senior")]
SYLLABLES = listed("min, jae, hyun, soo, ji, young, ho, sung, jin, hee, won, dong, chol, nam, il, yong, su, ok, kyung")
KOREAN_SURNAMES = listed("Kim, Lee, Park, Choi, Jung, Kang, Ri, Yoon, Han, Cho")
PINYIN = listed("wei, ming, xiao, jian, hua, ping, jun, li, yan, hong, guo, qiang, feng, ying, lan, zhi, wen, xin")
PINYIN_SURNAMES = listed("Wang, Li, Zhang, Liu, Chen, Yang, Zhao, Huang, Zhou, Wu")
VIETNAMESE = [listed(own) for own in ("Dũng, Dụng, Dưng", "Thủy, Thúy, Thụy", "Tuấn, Tuân, Tuần", "Hòa, Hỏa, Hóa")]
RESPELLINGS = [
    own.split("/")
    for own in listed(
        "u/ou, u/o, i/ee, i/y, e/a, ai/ay, ei/ey, y/ii, y/iy, v/w, v/ff, k/q, k/c, kh/h, j/dj, j/zh, sh/ch, sh/sch, "
        "s/ss, m/mm, d/dd, l/ll, f/ph, g/gh, t/th, e/ye, ks/x, ts/tz, a/ah, ü/ue, ö/oe, ä/ae, ø/oe, å/aa"
    )
]
MISREADINGS = [own.split("/") for own in listed("l/1, l/i, o/0, e/c, s/f, n/u, h/b, rn/m, m/rn, i/l, t/l, a/n, u/ii")]
LEGAL_FORMS = [
    own.split("/")
    for own in listed(
        "Inc/Inc./Incorporated, Ltd/Ltd./Limited, Corp/Corp./Corporation, LLC/L.L.C., LP/L.P., GmbH/G.m.b.H., AG/A.G., "
        "SA/S.A., BV/B.V., plc/PLC, Co/Company, SpA/S.p.A."
    )
]
TRADES = listed(
    "Energy, Realty, Capital, Motors, Foods, Mining, Insurance, Logistics, Electric, Chemical, Steel, Health, Media, "
    "Water, Paper, Airlines, Shipping, Software, Bottling, Leasing, Research, Railway, Gas, Land, Trading, Finance"
)
BODIES = listed(
    "Bank, University, College, Hospital, Museum, Council, Institute, Foundation, Society, School, Church, Trust, "
    "Academy, Library, Orchestra, Association, Agency, Commission"
)
OPENERS = listed("National, Federal, Royal, International, General, United, Central, First, American, European")
SIDES = listed("North, South, East, West, New, Upper, Lower, Northern, Western, Southern, Little, Old")
COUNTED = listed("Subject, Speaker, Respondent, Witness, Student, Donor, Case, Interviewee, Officer, User, Juror")
NUMBERED = listed("Fund, Local, District, Precinct, Lodge, Post, Chapter, Partners, School, Division, Branch")
PLACE_ENDINGS = listed("shire, ton, ia, land, ville, burg, field, a, stan")
HAN_PLACES = listed("南京, 武汉, 天津, 浙江, 上海, 山东, 四川, 湖南, 广州, 中国, 西安, 河北, 云南, 重庆")
HAN_TRADES = listed(
    "交通, 理工, 工业, 外国语, 师范, 农业, 工商, 科技, 建设, 医科, 财经, 电力, 航空, 环境, 卫生, 教育, 石油, 监督"
)
HAN_BODIES = listed("大学, 银行, 委员会, 研究所, 协会, 医院, 集团, 学院, 管理局")
HAN_GIVEN, HAN_SURNAMES = "明华伟芳军丽强静平建国文志红海燕", "王李张刘陈杨赵黄周吴"
HAN_SOUNDS, HAN_TITLES = "克尔斯特德拉里诺维奇布朗森米勒安娜罗", listed("先生, 教授, 总统, 主任, 部长, 市长")
ALIAS_WORDS = [", also known as ", ", known as ", ", a.k.a. ", ", formerly ", ", alias ", ", widely known as "]
LIST_WORDS = [" and ", ", ", " and her cousin ", " with ", " or ", " and his partner, "]


class Stock(NamedTuple):
    male: list[str]
    female: list[str]
    family: list[str]
    any_family: list[str]  # dictionary words and given names among them
    iberian: list[str]
    countries: list[list[str]]
    usual_countries: list[list[str]]
    regions: list[str]


@cache
def stock() -> Stock:
    table = pd.read_csv(str(files("canon.names") / "data" / "words.csv.gz"), keep_default_na=False)
    table = table[table["word"].str.fullmatch("[a-z]{3,}")]
    any_family = table.nlargest(3000, "family")["word"].str.title().tolist()
    table = table[table["ordinary"] == 0]

    def commonest(part: str, count: int, rivals: list[str]) -> list[str]:
        own = table[table[part] > 3 * table[rivals].sum(axis=1)]
        return own.nlargest(count, part)["word"].str.title().tolist()

    fields = "name", "official_name", "common_name"
    countries = [[getattr(c, field) for field in fields if hasattr(c, field)] for c in pycountry.countries]
    usual = [line.partition(" ") for line in USUAL_NAMES.read_text("utf-8").splitlines()]
    return Stock(
        commonest("male", 3000, ["female", "family"]),
        commonest("female", 3000, ["male", "family"]),
        commonest("family", 20000, ["male", "female"]),
        any_family,
        commonest("iberian", 500, ["male", "female"]),
        [own for own in countries if "," not in own[0]],
        [
            [pycountry.countries.get(alpha_2=code).name, *names.split(", ")]
            for code, _, names in usual
            if len(code) == 2
        ],
        [region.name for region in pycountry.subdivisions.get(country_code="US")],
    )


class Chooser(random.Random):
    def some(self, items: list[str], chance: float) -> list[str]:
        return [item for item in items if self.random() < chance]

    def common(self, words: list[str]) -> str:
        return words[int(len(words) * self.random() ** 3)]

    def word(self) -> str:
        if self.random() < 0.5:
            return self.common(stock().family)
        return self.choice(stock().family)[:4] + self.choice(stock().family).lower()[-4:]

    def changed(self, word: str, changes: list[list[str]], times: int = 1) -> str:
        for _ in range(times):
            if fitting := [change for change in changes if change[0] in word.lower()]:
                word = word.lower().replace(*self.choice(fitting), 1).capitalize()
        return word

    def mistyped(self, word: str) -> str:
        at = self.randrange(1, len(word) - 1)
        slips = word[at + 1] + word[at] + word[at + 2 :], word[at + 1 :], word[at] + word[at:]
        return self.changed(word, MISREADINGS) if self.random() < 0.5 else word[:at] + self.choice(slips)

    def person(self) -> tuple[str, str, str]:
        sex = self.choice(["male", "female"])
        return self.common(getattr(stock(), sex)), self.word(), sex
