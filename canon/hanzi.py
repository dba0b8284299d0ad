"""Chinese characters: which they are, and their simplified forms. OpenCC is loaded when it is first needed."""

from functools import cache
from typing import Any

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""Their ranges, for a character class of a regular expression."""


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def simplified(text: str) -> str:
    return _converter().convert(text)
