"""Priors as a plan states them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from pydantic import Field

from analyses.core.distributions import Beta, Distribution, Gamma, Half, InverseGammaVariance, Normal, StudentT
from reporter.base.errors import listed, quoted
from reporter.plan.beliefs import Belief, Link
from reporter.plan.borrowing import Borrow
from reporter.plan.section import Fault, Number, Positive, Section, Text

OnCoefficients = Literal["normal", "student_t", "cauchy"]
OnSpreads = Literal["half_normal", "half_t", "half_cauchy", "uniform", "exponential"]
DistributionName = Literal[OnCoefficients, "inverse_gamma", OnSpreads, "beta"]


@dataclass(frozen=True)
class Parameterization:
    """One way to state a distribution: its keys, in the order that `build` takes and the documents print."""

    family: DistributionName
    keys: tuple[str, ...]
    build: Callable[..., Distribution]


FORMS = (
    Parameterization("normal", ("mean", "sd"), Normal),
    Parameterization("normal", ("mean", "variance"), lambda mean, variance: Normal(mean, math.sqrt(variance))),
    Parameterization("student_t", ("df", "location", "scale"), StudentT),
    Parameterization("student_t", ("df", "mean", "scale"), StudentT),
    Parameterization("cauchy", ("location", "scale"), lambda location, scale: StudentT(1, location, scale)),
    Parameterization("cauchy", ("mean", "scale"), lambda location, scale: StudentT(1, location, scale)),
    Parameterization("inverse_gamma", ("shape", "scale"), InverseGammaVariance),
    Parameterization("half_normal", ("scale",), lambda scale: Half(Normal(0, scale))),
    Parameterization("half_normal", ("sd",), lambda scale: Half(Normal(0, scale))),
    Parameterization("half_t", ("df", "scale"), lambda df, scale: Half(StudentT(df, 0, scale))),
    Parameterization("half_cauchy", ("scale",), lambda scale: Half(StudentT(1, 0, scale))),
    Parameterization("uniform", ("lower", "upper"), lambda lower, upper: Beta(1, 1, lower, upper)),
    Parameterization("uniform", ("upper",), lambda upper: Beta(1, 1, 0, upper)),
    Parameterization("beta", ("alpha", "beta"), Beta),
    Parameterization("exponential", ("mean",), lambda mean: Gamma(1, mean)),
    Parameterization("exponential", ("rate",), lambda rate: Gamma(1, 1 / rate)),
)
ON_COEFFICIENTS, ON_SPREADS = get_args(OnCoefficients), get_args(OnSpreads)


# The power of the unit that each key carries, for autoscaling
POWERS = {"sd": 1, "variance": 2, "scale": 1, "lower": 1, "upper": 1, "rate": -1}


class StatedPrior(Belief):
    """One distribution, by its parameters or by a belief."""

    dist: DistributionName = "normal"
    mean: Number | None = None
    sd: Positive | None = None
    variance: Positive | None = None
    df: Annotated[float, Field(ge=1, lt=1e6)] | None = None
    location: Number | None = None
    scale: Positive | None = None
    shape: Positive | None = None
    rate: Positive | None = None
    lower: Number | None = None
    upper: Positive | None = None
    alpha: Positive | None = None
    beta: Positive | None = None
    centered: bool = False
    autoscale: bool = False

    def resolve(self, key: str, link: Link, unit: float) -> tuple[Parameterization, dict[str, float]]:
        """The parameterization and its values by key, for the prior under `key`. Raises `ValueError` if none fits.

        `unit` multiplies the spread, if it is autoscaled.
        """
        is_sd = key.endswith("_sd") and "." not in key
        spreads = ("inverse_gamma",) if key == "residual_variance" else ON_SPREADS if is_sd else ()
        families = ("beta",) if link == "proportion" else spreads or ON_COEFFICIENTS
        family = "beta" if link == "proportion" and "dist" not in self.model_fields_set else self.dist
        if family not in families:
            raise ValueError(f"`dist` cannot be {quoted(family)} here. Use {listed([*map(quoted, families)])}")
        if self.centered and key != "intercept":
            raise ValueError("`centered` applies only to the intercept. Remove it")
        keys = self.model_fields_set - {"dist", "centered", "autoscale"}
        forms = [form for form in FORMS if form.family == family]
        if keys & set(Belief.model_fields):
            if spreads or self.autoscale or keys - set(Belief.model_fields) != ({"df"} & set(forms[0].keys)):
                fault = "a belief takes no parameters but a t's `df`, and suits neither a spread nor `autoscale`"
                raise ValueError(fault)
            fitted = self.fitted(link, 1 if family == "cauchy" else self.df)
            return forms[0], dict(zip(forms[0].keys, [*filter(None, [self.df]), *fitted], strict=True))
        form = next((form for form in forms if set(form.keys) == keys), None)
        if form is None:
            choices = "; or ".join(", ".join(each.keys) for each in forms)
            raise ValueError(f"a {family} prior takes exactly these keys: {choices}")
        if family == "uniform" and not 0 <= (self.lower or 0) < (self.upper or 0):
            raise ValueError("`lower` must be at least 0, and below `upper`")
        if family == "exponential" and self.mean is not None and self.mean <= 0:
            raise ValueError("`mean` must be greater than 0")
        if family == "beta" and self.autoscale:
            raise ValueError("a beta prior has no scale to adjust. Remove `autoscale`")
        powers = POWERS | {"exponential": {"mean": 1}, "inverse_gamma": {"scale": 2}}.get(family, {})
        return form, {name: getattr(self, name) * unit ** (self.autoscale * powers.get(name, 0)) for name in form.keys}


class PriorSet(Section):
    """A named set of priors, one for each role that a parameter can play."""

    label: Text | None = None
    rationale: Text | None = None
    effect: StatedPrior | None = None
    intercept: StatedPrior | None = None
    covariates: StatedPrior | None = None
    coefficients: dict[str, StatedPrior] = {}
    residual_sd: StatedPrior | None = None
    residual_variance: StatedPrior | None = None
    cluster_sd: StatedPrior | None = None
    borrow: Borrow | None = None

    @property
    def entries(self) -> list[tuple[str, str, StatedPrior]]:
        """Each stated prior with its key and its role, those for single covariates first."""
        own = [(f"coefficients.{name}", "covariates", stated) for name, stated in self.coefficients.items()]
        by_key = {key: value for key, value in self if isinstance(value, StatedPrior)}
        return own + [(key, key.replace("variance", "sd"), stated) for key, stated in by_key.items()]

    def entry(self, role: str, column: str | None) -> tuple[str, StatedPrior] | None:
        """The key and the prior that apply to a parameter of this role and covariate, if one is stated."""
        for key, own_role, stated in self.entries:
            if own_role == role and ("." not in key or key == f"coefficients.{column}"):
                return key, stated
        return None

    def faults(self) -> Iterator[Fault]:
        if self.borrow and self.intercept:
            yield "borrow", "gives the prior on the intercept. Remove `intercept`."
        if self.residual_sd and self.residual_variance:
            yield "residual_sd", "and `residual_variance` describe the same parameter. Keep one."


Strength = Literal["weak", "moderate", "strong"]

AGAINST: dict[Strength, float] = {"weak": 0.30, "moderate": 0.15, "strong": 0.05}  # the probability of the other side
NEUTRAL_LOG_RATIO: dict[Strength, float] = {"weak": 5, "moderate": 0.355, "strong": 0.205}


class StandardFamily(Section):
    """The standard family of priors of Zampieri and others (2021), from the effect that a trial was powered for."""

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
