"""Families of the names of organisations and places."""

from fitting.invented.stock import (
    BODIES,
    HAN_BODIES,
    HAN_PLACES,
    HAN_TRADES,
    LEGAL_FORMS,
    NUMBERED,
    OPENERS,
    PLACE_ENDINGS,
    SIDES,
    TRADES,
    Chooser,
    Family,
    stock,
)
from rapidfuzz import process
from rapidfuzz.distance import OSA


class Things(Chooser):
    """Each method makes a family."""

    def firms(self) -> Family:
        word, (trade, other_trade), forms = self.word(), self.sample(TRADES, 2), self.choice(LEGAL_FORMS)
        name = self.choice([word, f"{word} {trade}", f"{word} {trade} {self.choice(TRADES)}"])
        clipped = name.replace(
            trade, self.choice([trade[:4], trade[0] + trade[-1], trade[0] + trade[1:].strip("aeiou")])
        )
        variants = [name, f"{name}, {self.choice(forms)}", f"{clipped} {forms[0]}".upper()]
        variants += [f"{name} {forms[0]}, {self.word()}", f"{name.replace(word, self.mistyped(word))} {forms[0]}"]
        others = [f"{word} {other_trade} {self.choice(forms)}", f"{name} {other_trade} {self.choice(BODIES)}"]
        return [[f"{name} {forms[0]}", *self.some(variants, 0.3)], *([other] for other in self.some(others, 0.4))]

    def two_trades(self) -> Family:
        word = self.choice([self.word(), self.choice(stock().any_family), self.choice(OPENERS)])
        return [
            [f"{word} {trade} {self.choice(['', self.choice(LEGAL_FORMS)[0]])}".strip()]
            for trade in self.sample(TRADES, 2)
        ]

    def numbered_bodies(self) -> Family:
        name, form = f"{self.word()} {self.choice(NUMBERED)}", self.choice(["", "", " LP", " LLC"])
        number = self.randrange(1, 99)
        numbers = self.choice([self.sample(["II", "III", "IV", "VI"], 2), [number, number * 10], [number, number + 1]])
        return [
            [f"{name} {own}{form}", *self.some([f"{name} No. {own}{form}", f"{name} {own}"], 0.3)] for own in numbers
        ]

    def bodies(self) -> Family:
        place, (body, other), (side, other_side) = self.word(), self.sample(BODIES, 2), self.sample(SIDES, 2)
        country = self.choice(stock().countries)[0]
        countries = [
            own for own, *_ in process.extract(country, [c[0] for c in stock().countries], scorer=OSA.distance)
        ]
        chain = self.word().upper()[:4]
        families: list[Family] = [
            [[f"{body} of {own}"] for own in countries[:2]],
            [[f"{place} ({own}) Ltd"] for own in self.sample(["UK", "US", "HK", "NZ", "Asia", "Europe"], 2)],
            [[f"{place} {body}"], [f"{self.person()[0]} {place} {body}"]],
            [[f"{place} {body}"], [f"{place} {other}"]],
            [[f"{self.choice(['', 'Port ', 'New '])}{place} {(team := self.word())}s", f"{team}s"]],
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
                self.choice([*TRADES, self.word()]),
            ]
        letters = "".join(word[0] for word in words)
        letters = self.choice([letters.upper(), letters.upper(), letters.replace("o", "of")])
        other = [[letters[:-1] + self.choice("XYZKQ")]] * (self.random() < 0.3)
        return [[" ".join(words), self.choice([letters, letters, ".".join(letters.upper()) + "."])], *other]

    def chinese_bodies(self) -> Family:
        place, (trade, other), body = self.choice(HAN_PLACES), self.sample(HAN_TRADES, 2), self.choice(HAN_BODIES)
        if self.random() < 0.5:
            return [[place + body, place[0] + body[0]], *[[place + other + body]] * (self.random() < 0.8)]
        trades = self.choice([[trade], [trade, self.choice(HAN_TRADES)]])
        letters = "".join(own[0] for own in trades) + body[0]
        short = self.some([place + letters, letters, place[0] + letters, place + "".join(trades)], 0.4)
        short += self.some(["和".join(trades) + body], 0.6)
        short += self.some([letters[:-1] + body[-1], place + letters[:-1] + body[-1]], 0.3)
        return [[place + "和".join(trades) + body, *short], *[[place + other + body]] * (self.random() < 0.5)]

    def places(self) -> Family:
        name = self.choice([self.word(), self.word(), self.choice(stock().countries)[0]])
        others = [f"{side} {name}" for side in self.sample(SIDES, 2)]
        others += [name + self.choice(PLACE_ENDINGS), self.word()[:5] + name.lower()]
        return [[name, *self.some([name.upper()], 0.3)], *([other] for other in self.some(others, 0.4))]

    def countries(self) -> Family:
        names = self.choice(self.choice([stock().countries, stock().usual_countries]))
        return [self.sample(names, min(len(names), 3))]

    def towns(self) -> Family:
        """Towns of one name in two regions."""
        name = self.word()
        return [[f"{name}, {region}"] for region in self.sample(stock().regions, 2)]
