"""What a trial sets out to show. Verdicts, tipping points, monitoring and simulation all judge a `Claim`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.base.measures import Measure

HIGH = 0.95  # a "high" probability; its complement is "unlikely"
ClaimKind = Literal["criterion", "benefit", "harm"]
SIDES: tuple[Literal["benefit", "harm"], ...] = ("benefit", "harm")
Region = tuple[float, float]  # on the model's scale; either end may be infinite


class Margin(NamedTuple):
    """A distance from no effect, on the model's scale of its measure."""

    measure: Measure
    size: float


@dataclass(frozen=True)
class Claim:
    """The claim that a measure lies in a region, with a posterior probability above a threshold."""

    kind: ClaimKind
    measure: Measure
    region: Region
    threshold: float = HIGH
    has_margin: bool = False

    def is_met(self, probability: Array | float) -> Index:
        return np.asarray(probability > self.threshold)
