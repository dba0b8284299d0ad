"""Telling which language each text is in, so that no network reads a language that it never learned."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from canon.errors import InputError
from canon.tagging.finders.layout import UNSPACED

# Languages that the identifier tells apart, and that one network reads.
SAME_LANGUAGE = {"pcm": "en", "wuu": "zh", "yue": "zh"}
NO_LANGUAGE = "zxx"
UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "my", "km")
SAMPLE_CHARACTERS, LEAST_WORDS, LEAST_LINE_WORDS, LEAST_CONFIDENCE = 600, 6, 5, 0.8
# Up to this share of a corpus may be in unknown languages. Those texts are skipped, and the rest is read.
MOST_SKIPPED_SHARE = 0.1
_WORD = re.compile(r"[^\s\d]*[^\W\d_][^\s\d]*")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _prose(text: str) -> str:
    """The ordinary words from the middle of a text. Names and lists of names say nothing about its language."""
    start = max(0, (len(text) - SAMPLE_CHARACTERS) // 2)
    words: list[str] = []
    for line in text[start : start + SAMPLE_CHARACTERS].splitlines():
        found = _WORD.findall(line)
        if len(found) + len(UNSPACED.findall(line)) // 2 >= LEAST_LINE_WORDS:
            in_capitals = line.isupper()
            words += [word.lower() for word in found if in_capitals or word == word.lower() or UNSPACED.search(word)]
    sample = " ".join(words)
    return sample if len(words) + len(UNSPACED.findall(sample)) // 2 >= LEAST_WORDS else ""


def identify(text: str) -> str | None:
    """The ISO 639 code of a text's language, or None if the text is too short or too mixed to tell."""
    if not (sample := _prose(text)):
        return None
    chances: dict[str, float] = {}
    for language, chance in _identifier().rank(sample)[:4]:
        language = SAME_LANGUAGE.get(language, language)
        chances[language] = chances.get(language, 0) + chance
    best = max(chances, key=chances.__getitem__)
    return best if chances[best] >= LEAST_CONFIDENCE and best != NO_LANGUAGE else None


def language_code(language: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}", code := language.strip().lower()):
        raise InputError(f"{language!r} is no language code. Give two or three letters, such as en, zh or fr.")
    return code


def languages_of(texts: Sequence[str], stated: str | None = None, usual: str = "en") -> list[str]:
    """Each text's language. One that cannot be identified takes the commonest language of the others, or `usual`."""
    if stated:
        return [language_code(stated)] * len(texts)
    identified = [identify(text) for text in texts]
    sizes: Counter[str] = Counter()
    for text, language in zip(texts, identified, strict=True):
        if language:
            sizes[language] += len(text)
    # A few stray texts do not speak for a corpus that is mostly too short to identify.
    total = sum(map(len, texts))
    commonest = next((language for language, size in sizes.most_common(1) if size > MOST_SKIPPED_SHARE * total), usual)
    return [language or commonest for language in identified]


def check_languages(
    texts: Sequence[str], ids: Sequence[str], languages: Sequence[str], known: Collection[str]
) -> list[str]:
    """Refuse a corpus with much text in unknown languages. If there is little, return a note on what is skipped."""
    unknown = [at for at, language in enumerate(languages) if language not in known]
    if not unknown:
        return []
    found = Counter(languages[at] for at in unknown)
    which = (
        f"Document {ids[unknown[0]]!r} is"
        if len(unknown) == 1
        else f"{len(unknown):,} of {len(texts):,} documents, such as {ids[unknown[0]]!r}, are"
    )
    problem = (
        f"{which} in a language that the finder does not know ({', '.join(code for code, _ in found.most_common(3))}). "
        f"It reads {', '.join(known)}."
    )
    remedy = (
        "Choose the spacy or transformers finder with a model for the language, or teach it to this finder: on "
        "the Annotate and Train pages, or with `canon train-finder`. "
        "If the language was misjudged, name it with `canon extract --language`."
    )
    if sum(len(texts[at]) for at in unknown) > MOST_SKIPPED_SHARE * sum(map(len, texts)):
        raise InputError(f"{problem} {remedy}")
    return [f"{problem} No names were taken from {'it' if len(unknown) == 1 else 'them'}. {remedy}"]
