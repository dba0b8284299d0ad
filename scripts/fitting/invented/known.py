"""Families of well-known names. They show how real words, unlike invented ones, differ from their misspellings."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from fitting.invented.stock import Chooser, Family


@cache
def known_families() -> dict[str, list[Family]]:
    families = defaultdict(list)
    for line in Path(__file__).with_name("known_names.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, _, entities = line.partition(" ")
            families[kind].append([entity.split(" ; ") for entity in entities.split(" | ")])
    return families


class Known(Chooser):
    def _known(self, kind: str) -> Family:
        """Some of a family's entities, each under its fullest name and some of its others."""
        family = self.choice(known_families()[kind])
        chosen = self.sample(family, self.randint(min(2, len(family)), len(family)))
        return [[full, *self.some(others, 0.65), *self._misspelt(full)] for full, *others in chosen]

    def _misspelt(self, name: str) -> list[str]:
        word = max(name.split(), key=len)
        return [name.replace(word, self.mistyped(word))] if len(word) > 5 and self.random() < 0.1 else []

    def known_people(self) -> Family:
        return self._known("PER")

    def known_bodies(self) -> Family:
        return self._known("ORG")

    def known_places(self) -> Family:
        return self._known("LOC")
