"""The standard family of priors of Zampieri and others (2021), from the effect that a trial was powered for."""

from typing import Literal

from pydantic import Field

from analyses.core.distributions import Normal
from reporter.plan.priors import PriorSet, StatedPrior
from reporter.plan.section import Number, Section

Strength = Literal["weak", "moderate", "strong"]

AGAINST: dict[Strength, float] = {"weak": 0.30, "moderate": 0.15, "strong": 0.05}  # the probability of the other side
NEUTRAL_LOG_RATIO: dict[Strength, float] = {"weak": 5, "moderate": 0.355, "strong": 0.205}


class StandardFamily(Section):
    powered_for: Number = Field(description="Give the effect that the trial was powered for, as readers see it.")
    strengths: list[Strength] = Field(default=["weak", "moderate", "strong"], min_length=1)

    def priors(self, effect: float, is_ratio: bool) -> dict[str, PriorSet]:
        """The family's priors by key, for an `effect` on the model's scale.

        For a difference, a neutral prior is as wide as the optimistic one.
        """
        priors = {}
        for stance, mean in (("neutral", 0.0), ("optimistic", effect), ("pessimistic", -effect)):
            for strength in self.strengths:
                sd = abs(effect) / Normal(0, 1).central(1 - 2 * AGAINST[strength])[1]
                stated = StatedPrior(mean=mean, sd=float(NEUTRAL_LOG_RATIO[strength]) if is_ratio and not mean else sd)
                priors[f"{stance}_{strength}"] = PriorSet(label=f"{strength} {stance}", effect=stated)
        return priors
