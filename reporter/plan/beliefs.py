"""A prior stated as a belief, on the scale that readers see."""

import math
from typing import Annotated, Literal

from pydantic import Field

from analyses.core import elicitation
from analyses.core.distributions import Normal, StudentT
from analyses.core.elicitation import Quantile
from reporter.plan.section import Number, Positive, Probability, Section

# How readers' values map to the model's: unchanged; a ratio or rate; a risk as log odds; a proportion as itself
Link = Literal["identity", "log", "logit", "proportion"]
WAYS = (
    "a belief is `between` with `probability`; or `below` or `above` with `probability` and either `mode` or, for a "
    "proportion, `sample_size`; or two `quantiles`"
)


def on_model_scale(value: float, link: Link) -> float:
    """A value as readers see it, on the model's scale. Raises `ValueError` if the link cannot take it."""
    if link == "log" and value <= 0:
        raise ValueError(f"{value:g} is not possible here. Give a value above 0, on the scale that readers see")
    if link in ("logit", "proportion") and not 0 < value < 1:
        raise ValueError(f"{value:g} is not a proportion between 0 and 1. Write 0.4 for 40%")
    return math.log(value) if link == "log" else math.log(value / (1 - value)) if link == "logit" else value


class Belief(Section):
    """The keys that state a prior by probabilities, such as a range that holds 95%, and not by its parameters."""

    between: Annotated[list[Number], Field(min_length=2, max_length=2)] | None = None
    below: Number | None = None
    above: Number | None = None
    probability: Probability | None = None
    mode: Number | None = None
    sample_size: Positive | None = None
    quantiles: Annotated[dict[str, Number], Field(min_length=2, max_length=2)] | None = None

    @property
    def belief(self) -> dict[str, float]:
        """The stated values, for the record. Two quantiles become a range with the probability below each end."""
        stated = {key: getattr(self, key) for key in Belief.model_fields if isinstance(getattr(self, key), float)}
        if self.between:
            stated |= {"lower": self.between[0], "upper": self.between[1]}
        if self.quantiles:
            (p, lower), (q, upper) = self._stated_quantiles()
            stated |= {"lower": lower, "upper": upper, "below_lower": p, "below_upper": q}
        return stated

    def _stated_quantiles(self) -> list[Quantile]:
        keys, p = self.model_fields_set & set(Belief.model_fields), self.probability or 0
        if self.between and keys == {"between", "probability"}:
            if self.between[0] >= self.between[1]:
                raise ValueError("the range is reversed or empty. Put its lower end first")
            return [((1 - p) / 2, self.between[0]), ((1 + p) / 2, self.between[1])]
        if self.quantiles and keys == {"quantiles"}:
            if not all(map(_is_percentage, self.quantiles)):
                raise ValueError('name each quantile by its percentage, as in { "10%" = 0.2, "90%" = 0.6 }')
            return sorted((float(key[:-1]) / 100, value) for key, value in self.quantiles.items())
        if len(keys) == 3 and "probability" in keys and keys & {"mode", "sample_size"}:
            if self.below is not None:
                return [(p, self.below)]
            if self.above is not None:
                return [(1 - p, self.above)]
        raise ValueError(WAYS)

    def fitted(self, link: Link, df: float | None) -> tuple[float, float]:
        """The parameters that meet the belief: a beta's two shapes for a proportion, or else location and scale.

        The latter are those of a t with `df`, or of a normal if that is None.
        """
        points = [(p, on_model_scale(value, link)) for p, value in self._stated_quantiles()]
        mode = None if self.mode is None else on_model_scale(self.mode, link)
        found: tuple[float, float] | None
        if link == "proportion":
            if self.sample_size:
                beta = elicitation.beta_with_size(self.sample_size, points[0])
            elif mode is None:
                beta = elicitation.beta_through(*points)
            else:
                beta = elicitation.beta_with_mode(mode, points[0])
            found = (beta.alpha, beta.beta) if beta else None
        elif self.sample_size:
            raise ValueError("`sample_size` applies only to a proportion. Give the most likely value as `mode`")
        else:
            standard = Normal(0, 1) if df is None else StudentT(df, 0, 1)
            found = elicitation.location_and_scale(standard, points[0], points[-1] if mode is None else (0.5, mode))
        if found is None:
            raise ValueError("no distribution meets this belief: its values and probabilities contradict each other")
        return found


def _is_percentage(text: str) -> bool:
    return text.endswith("%") and text[:-1].replace(".", "", 1).isdecimal() and 0 < float(text[:-1]) < 100
