"""The errors that Canon raises on purpose. Their messages are written for users."""

from collections.abc import Iterable

MOST_PROBLEMS_SHOWN = 20

UNFINISHED = "This table is unfinished: its run was stopped early, so rows may be wrong and probabilities far too sure."


class CanonError(Exception):
    """Something that the user can put right. The command line prints it and exits with 2."""


class InputError(CanonError):
    """Everything that is wrong with some input. Each problem names its place, its value and a remedy."""

    def __init__(self, problems: str | Iterable[str]) -> None:
        self.problems = [problems] if isinstance(problems, str) else list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"- {problem}" for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if len(self.problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"- and {len(self.problems) - MOST_PROBLEMS_SHOWN:,} more")
        return "\n".join([f"{len(self.problems):,} problems:", *lines])


class MissingExtraError(CanonError):
    """A feature needs an optional dependency that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f'{feature} needs the {extra} extra. Install it from the Canon folder: pip install ".[{extra}]"'
