"""The settings of a run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from canon.errors import InputError
from canon.models.base import ModelSettings
from canon.models.document.settings import DocumentSettings
from canon.models.paper.settings import PaperSettings

MODELS: dict[str, type[ModelSettings]] = {"document": DocumentSettings, "paper": PaperSettings}
MOST_CHAINS = 64


def model_settings(name: str, options: Mapping[str, Any] | None = None) -> ModelSettings:
    """The settings of the model with this name."""
    if name not in MODELS:
        raise InputError(f"There is no model “{name}”. Choose one of: {', '.join(MODELS)}.")
    known = asdict(MODELS[name]())  # type: ignore[call-overload]
    if unknown := [option for option in options or {} if option not in known]:
        raise InputError(
            f"The {name} model has no setting “{option}”. It has: {', '.join(known)}." for option in unknown
        )
    return MODELS[name](**(options or {}))


@dataclass(frozen=True)
class Settings:
    """How to run.

    Attributes:
        model: `DocumentSettings()` or `PaperSettings()`.
        sweeps: Run exactly this many, with burn-in in proportion. By default the model decides.
        chains: Independent samplers, run in parallel.
        seed: One seed number gives one result.
        threshold: The probability that a value needs to fill its cell. By default the model decides.
        min_count: Mentions whose spelling is seen fewer times get no row.
    """

    model: ModelSettings = field(default_factory=DocumentSettings)
    sweeps: int | None = None
    chains: int = 2
    seed: int = 0
    threshold: float | None = None
    min_count: int = 1

    def __post_init__(self) -> None:
        rules = [
            ("sweeps", self.sweeps is None or self.sweeps >= 1, "1 or more"),
            ("chains", 1 <= self.chains <= MOST_CHAINS, f"from 1 to {MOST_CHAINS}"),
            ("seed", self.seed >= 0, "0 or more"),
            ("threshold", self.threshold is None or 0 <= self.threshold <= 1, "from 0 to 1"),
            ("min_count", self.min_count >= 1, "1 or more"),
        ]
        if wrong := [f"{name} is {getattr(self, name)}, but must be {rule}." for name, ok, rule in rules if not ok]:
            raise InputError(wrong)

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return {**fields, "model": self.model.name, "options": fields["model"]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Settings":
        rest = {name: value for name, value in data.items() if name not in ("model", "options")}
        return cls(model_settings(data["model"], data["options"]), **rest)
