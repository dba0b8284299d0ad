"""Traditional Chinese characters as simplified ones. OpenCC is loaded when it is first needed."""

from functools import cache
from typing import Any


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def simplified(text: str) -> str:
    return _converter().convert(text)
