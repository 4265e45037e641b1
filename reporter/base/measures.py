"""Measures of effect. A ratio is modeled as its logarithm, and shown to readers as itself."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    """A way to express an effect: its scale, its null value, its orientation and how it is printed."""

    name: str  # as plans and stored results have it
    is_ratio: bool = False
    is_percentage: bool = False  # stored as a proportion, and shown times 100
    is_proportion: bool = False  # of one group, and so between 0 and 1
    orientation: int = 1  # -1 if it falls as the model's effect rises
    shares_sign: bool = True  # whether it always agrees with the model's effect on a direction

    @property
    def model_name(self) -> str:
        """The name of the quantity on the model's scale."""
        return f"log_{self.name}" if self.is_ratio else self.name

    @property
    def null(self) -> float:
        """The value at which two arms are alike, as readers see it."""
        return 1.0 if self.is_ratio else 0.0

    @property
    def factor(self) -> int:
        """What a stored value is multiplied by when it is printed."""
        return 100 if self.is_percentage else 1

    def to_reader_scale(self, value: float) -> float:
        return math.exp(max(-690.0, min(value, 690.0))) if self.is_ratio else value

    def to_model_scale(self, value: float) -> float:
        return math.log(value) if self.is_ratio else value


NUMBER, RATIO = Measure("parameter"), Measure("ratio", is_ratio=True)  # for values that are no effect
_MEASURES = (
    NUMBER,
    RATIO,
    *map(Measure, ("mean", "mean_difference", "rate", "rate_difference")),
    *(Measure(f"{each}_ratio", is_ratio=True) for each in ("odds", "risk", "hazard", "rate", "geometric_mean")),
    Measure("proportion", is_percentage=True, is_proportion=True),
    Measure("risk_difference", is_percentage=True),
    # These rise as the hazard falls. Where survival curves cross, they need not agree with the hazard ratio.
    Measure("survival_difference", is_percentage=True, orientation=-1, shares_sign=False),
    Measure("rmst_difference", orientation=-1, shares_sign=False),
)
BY_MODEL_NAME = {each.model_name: each for each in _MEASURES}
# By name. Under its `model_name`, a ratio's logarithm is a plain number, as is a value with no measure.
MEASURES = {name: Measure(name) for name in ("", *BY_MODEL_NAME)} | {each.name: each for each in _MEASURES}
