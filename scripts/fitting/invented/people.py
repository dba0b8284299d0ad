"""Families of people's names."""

import re
from collections import defaultdict

from fitting.invented.stock import (
    BODIES,
    CAREERS,
    COUNTED,
    EPITHETS,
    HAN_GIVEN,
    HAN_SOUNDS,
    HAN_SURNAMES,
    HAN_TITLES,
    KOREAN_SURNAMES,
    MISREADINGS,
    OFFICES,
    PINYIN,
    PINYIN_SURNAMES,
    RANKS,
    RESPELLINGS,
    SALUTATIONS,
    SIDES,
    SUFFIXES,
    SYLLABLES,
    TRADES,
    VIETNAMESE,
    Chooser,
    Family,
    listed,
    stock,
)
from rapidfuzz import process
from rapidfuzz.distance import OSA

from canon.names import conventions, lexicon
from canon.names.profiles import phonetic_keys


class People(Chooser):
    """Each public method makes a family."""

    def _forms(self, given: str, family: str, sex: str) -> list[str]:
        full, initial = f"{given} {family}", self.choice("ABCDEFGHJLMPRSTW")
        short = [nick.title() for formal, nick in lexicon.nickname_pairs() if given.lower() == formal]
        usual = [family, f"{self.choice(SALUTATIONS[sex])} {family}", f"{self.choice(OFFICES)} {family}"]
        rare = [f"{family}, {given}", f"{given[0]}. {family}", f"{family} {given[0]}", f"{given} {initial}. {family}"]
        rare += [f"{self.choice(OFFICES)} {full}", f"{given} {self.mistyped(family)}", f"{family} {given}"]
        usual += [f"{self.choice(short)} {family}"] * 2 if short else []
        rare += [f"{family} {given[0]}{initial}", f"{given[:4]} {family}", f"{full} {self.choice(TRADES)}"][
            : self.randrange(4)
        ]
        rare += [f"{self.choice(EPITHETS)} {full}"]
        return [full, *self.some(usual, 0.35), *self.some(rare, 0.14)]

    def relatives(self) -> Family:
        given, family, sex = self.person()
        given = self.word() if self.random() < 0.3 else given  # a given name that no list has
        other, _, its_sex = self.person()
        second = self.choice([[f"{other} {family}"], [f"{other} {family}"], [f"{given} {self.word()}"]])
        if its_sex != sex and self.random() < 0.5:
            second = [f"{self.choice(SALUTATIONS[its_sex])} {family}"]
        elif other[0] != given[0] and self.random() < 0.3:
            second = [self.choice([f"{family} {other[0]}", f"{other[0]}. {family}", f"{family} {other[0]}R"])]
        return [self._forms(given, family, sex), *[second] * (other != given and self.random() < 0.5)]

    def public_figure(self) -> Family:
        """One full name as papers write it: with or without an office, a middle initial, a suffix or a nickname."""
        given, family, _ = self.person()
        given = self.choice([given, self.common(stock().male[:60])])
        short = [own[1].title() for own in conventions.groups("person.nicknames") if own[0] == given.lower()]
        short += [nick.title() for formal, nick in lexicon.nickname_pairs() if given.lower() == formal][:3]
        middle, suffix = self.choice(["", *[f" {self.choice('ADEFHJLRW')}."] * 2]), self.choice(["", "", "", " Jr."])
        formal, usual = f"{given}{middle} {family}", f"{self.choice([given, *short])} {family}"
        names, offices = [formal + suffix, formal, f"{given} {family}", usual, usual], self.choice(CAREERS)
        forms = [f"{self.choice(['', *offices])} {self.choice(names)}".strip() for _ in range(self.randrange(2, 6))]
        return [list(dict.fromkeys(forms))]

    def two_careers(self) -> Family:
        """Namesakes whom their middle initials, and so their titles, tell apart."""
        given, family, _ = self.person()
        people = zip(self.sample(OFFICES[: self.choice([3, len(OFFICES)])], 2), self.sample("AEJLMR", 2), strict=True)
        return [
            [
                f"{title} {given} {initial}. {family}",
                *self.some([f"{title} {given} {family}", f"{title} {family}"], 0.7),
            ]
            for title, initial in people
        ]

    def other_sex(self) -> Family:
        given, family, sex = self.person()
        salutation = self.choice(SALUTATIONS["female" if sex == "male" else "male"][:3])
        return [[f"{given} {family}"], [f"{salutation} {family}"]]

    def initials(self) -> Family:
        """An index of authors, where an initial tells bearers of one surname apart."""
        given, family, _ = self.person()
        other, middle = (
            self.choice([letter for letter in "ABCDEFGHJKLMNPRSTVW" if letter != given[0]]),
            self.choice("AEJLMR"),
        )
        style = self.choice(["{0} {1}", "{1}. {0}", "{0}, {1}.", "{0} {1}{2}", "{1}. {2}. {0}"])
        return [
            [f"{given} {family}", *self.some([style.format(family, given[0], middle)], 0.5)],
            [style.format(family, other, middle)],
        ]

    def household(self) -> Family:
        """A couple, or two relatives who are told apart by their offices, and the family as a whole."""
        (given, family, _), (other, middle, _), offices = self.person(), self.person(), self.sample(OFFICES, 2)
        daughter = self.common(stock().female)
        families: list[Family] = [
            [[f"{self.choice(RANKS)} {family}"], [f"{self.choice(SALUTATIONS['female'])} {family}"]],
            [
                [f"{office} {own} {family}", f"{office} {family}"]
                for office, own in zip(offices, (given, other), strict=True)
            ],
            [[f"{daughter} {family}", *[daughter] * 3, f"Miss {family}"], [f"Mrs. {family}"] * 3],
            [[f"{self.choice(['Mrs.', 'Miss'])} {daughter} {family}", f"Ms. {family}"]],
            [
                [f"Mr. {self.common(stock().male)} {family}", f"Mr. {family}"],
                [f"Mrs. {daughter} {family}", f"Mrs. {family}"],
            ],
            [[f"{given} {family}"], [f"the {family}s"]],
            *[[[f"{given} {middle} {family}"], [f"{self.choice(['Mr.', 'Mr.', 'Mrs.', 'Dr.'])} {middle}"]]] * 2,
        ]
        return self.choice(families)

    def misread(self) -> Family:
        given, family, sex = self.person()
        wrong = self.changed(family, MISREADINGS)
        return [
            [f"{given} {family}", self.choice([wrong, f"{SALUTATIONS[sex][0]} {wrong}"]), *self.some([family], 0.5)]
        ]

    def two_real_names(self) -> Family:
        given, family, _ = self.person()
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
        family = self.common(stock().family)
        near = [own for own, *_ in process.extract(family, stock().family[:6000], scorer=OSA.distance, limit=9)][1:]
        other = self.choice([own for own in near if OSA.distance(own, family) > 1 or own[0] != family[0]] or near)
        start = self.choice(["", "Mr. ", "Mrs. ", f"{self.person()[0]} "])
        return [[start + own] * self.choice([1, 1, 2, 4]) for own in (family, other)]

    def two_short_surnames(self) -> Family:
        """Common surnames that differ in one letter."""
        family = self.common(short := [own for own in stock().any_family if len(own) <= 5])
        near = [own for own in short if len(own) == len(family) and OSA.distance(own, family) == 1]
        given = self.person()[0]
        return [[f"{given} {own}"] for own in [family, *self.sample(near, min(len(near), 1))]]

    def two_short_given_names(self) -> Family:
        """Common given names that differ in one vowel."""
        short = [own for own in stock().male[:400] + stock().female[:400] if len(own) <= 4]
        alike = defaultdict(list)
        for given in short:
            alike[re.sub("[aeiou](?=.)", "_", given)].append(given)
        family = self.word()
        return [[f"{given} {family}"] for given in self.sample(self.choice([v for v in alike.values() if v[1:]]), 2)]

    def siblings(self) -> Family:
        """Rhyming given names, which no list need have."""
        start, end = self.choice(PINYIN + SYLLABLES)[:2].title(), self.choice(listed("esh, an, ita, il, een, ar, ina"))
        family, title = self.word(), self.choice(["", "Mr. ", "Dr. "])
        return [
            [f"{title}{start}{letter}{end} {family}"] for letter in self.choice(["jm", "rd", "nk", "lb", "sv", "hk"])
        ]

    def neighbours(self) -> Family:
        """Two things whose names differ in one word, which may look like the other."""
        words, place = self.choice([TRADES, BODIES, stock().family[:6000]]), self.word()
        word = self.choice(words)
        other = self.choice([own for own, *_ in process.extract(word, words, scorer=OSA.distance, limit=6)][1:])
        start = self.choice(["", f"{place} ", f"{self.choice(SIDES)} {place} "])
        return [[start + own] * self.choice([1, 2, 4]) for own in (word, other)]

    def feminine_surname(self) -> Family:
        family = self.word().rstrip("aeiou") + self.choice(["ov", "ev", "in"])
        given = self.choice(listed("Alexandr, Valentin, Stanislav, Yaroslav, Valerian, Miroslav"))
        return [[f"{given} {family}"], [f"{given}a {family}a"]]

    def generations(self) -> Family:
        given, family, _ = self.person()
        if self.random() < 0.3:
            years = self.sample(range(1700, 1950), 2)
            return [[f"{given} {family} ({year}-{year + self.randrange(30, 80)})"] for year in years]
        if self.random() < 0.4:
            elder = [form for form in self._forms(given, family, "male") if form != family]
            return [elder, [f"{given} {family} {self.choice(['III', 'IV', 'V'])}"]]
        return [
            [f"{given} {family} {form}" for form in [own[0], *self.some(own[1:], 0.4)]]
            for own in self.sample(SUFFIXES, 2)
        ]

    def numbered_people(self) -> Family:
        word, width = self.choice(COUNTED), self.choice([1, 3])
        return [[f"{word} {number:0{width}}"] for number in self.sample(range(1, 30), 3)]

    def two_surnames(self) -> Family:
        (given, _, sex), (first, second) = self.person(), self.sample(stock().iberian, 2)
        given += self.choice(["", f" {self.common(getattr(stock(), sex))}"])
        short = [f"{given} {first}", f"{first} {second}", f"{first} {second}, {given}", first, f"Dr. {first}"]
        others = self.some([f"{given} {second} {first}", f"{given} {first} {self.choice(stock().iberian)}"], 0.45)
        return [[f"{given} {first} {second}", *self.some(short, 0.45)], *([other] for other in others)]

    def syllabic(self) -> Family:
        surnames, syllables = self.choice([(KOREAN_SURNAMES, SYLLABLES), (PINYIN_SURNAMES, PINYIN)])
        family, (a, b) = self.choice(surnames), self.sample(syllables, 2)
        nearest = [own for own, *_ in process.extract(b, syllables, scorer=OSA.distance, limit=3) if own != b]
        nearest += [own for own in syllables if own[0] == b[0] and own != b]
        styles = ["{0} {1}-{2}", "{1}-{2} {0}", "{0}, {1} {3}", "{0} {1} {3}", "{0} {1}{2}", "{1}{2} {0}"]
        chosen = self.sample(styles + styles[4:5] * 4 * (syllables is PINYIN), self.choice([1, 2]))
        both = [[s.format(family, a.title(), own, own.title()) for s in chosen] for own in (b, self.choice(nearest))]
        return both if self.random() < 0.8 else [[*both[0], f"{self.choice(['Mr.', 'Ms.', 'President'])} {family}"]]

    def toned(self) -> Family:
        start = self.choice(listed("Trần Văn, Lê Thị, Phạm Minh, Hoàng Văn"))
        return [[f"{start} {given}"] for given in self.sample(self.choice(VIETNAMESE), 2)]

    def transliterated(self) -> Family:
        given, family, _ = self.person()
        family = self.changed(family, [own.split("/") for own in listed("u/ü, o/ö, o/ø, a/å")], self.random() < 0.25)
        changes = RESPELLINGS + [change[::-1] for change in RESPELLINGS]
        particles = self.choice([[""], [""], ["al-", "Al ", "el-", "Al"]])

        def respelt() -> str:
            first, last = (self.changed(word, changes, self.choice([0, 1, 1, 2])) for word in (given, family))
            particle = self.choice(particles)
            return f"{first} {particle}{last.lower() if particle == 'Al' else last}"

        return [[f"{given} {particles[0]}{family}", respelt(), *self.some([respelt()], 0.5)]]

    def chinese_people(self) -> Family:
        title, surname = self.choice(HAN_TITLES), self.choice(HAN_SURNAMES)
        if self.random() < 0.5:
            given, family = ("".join(self.sample(HAN_SOUNDS, 3)) for _ in range(2))
            return [[f"{given}·{family}", *self.some([family, family + title, f"{title}{given}·{family}", given], 0.5)]]
        a, b, c = self.sample(HAN_GIVEN, 3)
        own = [surname + a + b, *self.some([surname + title, surname + a + b + title, a + b], 0.4)]
        return [own, *([other] for other in self.some([surname + a + c, surname + c + b], 0.3))]

    def pen_names(self) -> Family:
        (given, family, _), (other, its_family, _) = self.person(), self.person()
        return [[f"{given} {family}", self.choice([f"{other} {its_family}", f"{other} {its_family}", other])]]
