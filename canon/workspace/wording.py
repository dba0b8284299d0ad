"""Numbers and times in plain words."""

import time


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return count(max(round(seconds), 1), "second")
    if seconds < 90 * 60:
        return count(round(seconds / 60), "minute")
    return count(round(seconds / 3600), "hour")


def ago(moment: float) -> str:
    seconds = time.time() - moment
    if seconds < 90:
        return "just now"
    return f"{duration(seconds)} ago" if seconds < 86_400 else time.strftime("%d %b %Y", time.localtime(moment))


def percent(probability: float) -> str:
    """A probability that rounding never turns into a certainty."""
    if 0.995 <= probability < 1:
        return ">99%"
    return "<1%" if 0 < probability < 0.005 else f"{probability:.0%}"
