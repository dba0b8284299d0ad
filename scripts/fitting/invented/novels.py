"""A shelf of invented novels of manners, as the mentions of each chapter."""

import pandas as pd
from fitting.invented.stock import RANKS, Chooser, stock

from canon.names import lexicon

Character = dict[str, float]
"""The names by which a character goes, each with its share of the uses."""


class Novelist(Chooser):
    def _man(self, given: str, family: str, title: str, is_young: bool) -> Character:
        if title == "Sir":
            return {f"Sir {given}": 20, f"Sir {given} {family}": 2}
        names = {f"{title} {family}": 10, f"{given} {family}": 1, f"{title} {given} {family}": 0.5, family: 1}
        return names | {given: 10 * is_young}

    def _younger_son(self, given: str, family: str) -> Character:
        return {given: 10, f"{given} {family}": 1, f"Mr. {given} {family}": 2}

    def _daughter(self, given: str, family: str, is_eldest: bool) -> Character:
        addressed = {f"Miss {family}": 6} if is_eldest else {f"Miss {given}": 2}
        return {given: 12, f"{given} {family}": 1, f"Miss {given} {family}": 0.3} | addressed

    def as_written(self, character: Character) -> Character:
        """Authors differ in how often they give a whole name, and some characters have a pet name."""
        in_full = self.choice([0.05, 0.3, 1])
        written = {name: share * (in_full if share <= 2 else 1) for name, share in character.items()}
        first, share = next(iter(character.items()))
        pet_names = [nickname.title() for formal, nickname in lexicon.nickname_pairs() if formal == first.lower()]
        return written | ({self.choice(pet_names): share} if pet_names and self.random() < 0.25 else {})

    def household(self, men: list[str], women: list[str]) -> list[Character]:
        """Takes the given names from the lists. Only the head is called by his surname, and only one daughter."""
        family, title = self.word(), self.choice(["Mr.", "Mr.", "Mr.", "Sir", self.choice(RANKS)])
        is_young = self.random() < 0.4
        members = [self._man(men.pop(), family, title, is_young)]
        if not is_young:
            members.append({f"{'Lady' if title == 'Sir' else 'Mrs.'} {family}": 1})
            members += [self._younger_son(men.pop(), family) for _ in range(self.choice([0, 0, 1]))]
        return members + [self._daughter(women.pop(), family, n == 0) for n in range(self.choice([0, 1, 1, 2, 3]))]


def invented_novels(books: int, chapters: int, seed: int) -> pd.DataFrame:
    """The books draw on the same few given names, and some characters are never named in full."""
    novelist, lines = Novelist(seed), []
    for book in range(books):
        men, women = novelist.sample(stock().male[:25], 14), novelist.sample(stock().female[:30], 18)
        cast = [novelist.as_written(member) for _ in range(6) for member in novelist.household(men, women)]
        novelist.shuffle(cast)
        for chapter in range(chapters):
            for number in dict.fromkeys(int(len(cast) * novelist.random() ** 2) for _ in range(8)):
                names = novelist.choices(
                    list(cast[number]), list(cast[number].values()), k=novelist.choice([1, 1, 2, 5])
                )
                lines += [(f"{book}-{chapter}", name, "PER", f"{book}-{number}") for name in names]
    return pd.DataFrame(lines, columns=["doc_id", "mention", "type", "gold_entity"])
