"""Priors as a plan states them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from analyses.distributions import Beta, Distribution, Gamma, Half, InverseGammaVariance, Normal, StudentT
from reporter.errors import listed, quoted
from reporter.plan.section import Fault, Number, Positive, Section, Text

Family = Literal[
    "normal", "student_t", "cauchy", "inverse_gamma", "half_normal", "half_t", "half_cauchy", "uniform", "exponential"
]


@dataclass(frozen=True)
class Form:
    """One way to state a distribution: its keys, in the order that `build` takes and the documents print."""

    family: Family
    keys: tuple[str, ...]
    build: Callable[..., Distribution]


FORMS = (
    Form("normal", ("mean", "sd"), Normal),
    Form("normal", ("mean", "variance"), lambda mean, variance: Normal(mean, math.sqrt(variance))),
    Form("student_t", ("df", "location", "scale"), StudentT),
    Form("student_t", ("df", "mean", "scale"), StudentT),
    Form("cauchy", ("location", "scale"), lambda location, scale: StudentT(1, location, scale)),
    Form("cauchy", ("mean", "scale"), lambda location, scale: StudentT(1, location, scale)),
    Form("inverse_gamma", ("shape", "scale"), InverseGammaVariance),
    Form("half_normal", ("scale",), lambda scale: Half(Normal(0, scale))),
    Form("half_normal", ("sd",), lambda scale: Half(Normal(0, scale))),
    Form("half_t", ("df", "scale"), lambda df, scale: Half(StudentT(df, 0, scale))),
    Form("half_cauchy", ("scale",), lambda scale: Half(StudentT(1, 0, scale))),
    Form("uniform", ("lower", "upper"), lambda lower, upper: Beta(1, 1, lower, upper)),
    Form("uniform", ("upper",), lambda upper: Beta(1, 1, 0, upper)),
    Form("exponential", ("mean",), lambda mean: Gamma(1, mean)),
    Form("exponential", ("rate",), lambda rate: Gamma(1, 1 / rate)),
)
ON_COEFFICIENTS: tuple[Family, ...] = ("normal", "student_t", "cauchy")
ON_SPREADS: tuple[Family, ...] = ("half_normal", "half_t", "half_cauchy", "uniform", "exponential")


class Stated(Section):
    """One distribution."""

    dist: Family = "normal"
    mean: Number | None = None
    sd: Positive | None = None
    variance: Positive | None = None
    df: Positive | None = None
    location: Number | None = None
    scale: Positive | None = None
    shape: Positive | None = None
    rate: Positive | None = None
    lower: Number | None = None
    upper: Positive | None = None
    centered: bool = False

    @property
    def form(self) -> Form | None:
        keys = self.model_fields_set - {"dist", "centered"}
        return next((form for form in FORMS if form.family == self.dist and set(form.keys) == keys), None)

    def faults(self) -> Iterator[Fault]:
        if self.form is None:
            ways = "; or ".join(", ".join(form.keys) for form in FORMS if form.family == self.dist)
            yield "", f"a {self.dist} prior takes exactly these keys: {ways}."
        elif self.dist == "uniform" and not 0 <= (self.lower or 0) < (self.upper or 0):
            yield "lower", "must be at least 0, and below `upper`."
        elif self.dist == "exponential" and self.mean is not None and self.mean <= 0:
            yield "mean", "must be greater than 0."
        elif self.df is not None and self.df < 1:
            yield "df", "must be at least 1, which gives the Cauchy distribution."

    @property
    def parameters(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in self.form.keys} if self.form else {}

    def distribution(self) -> Distribution:
        assert self.form is not None
        return self.form.build(*self.parameters.values())


class Prior(Section):
    """A named set of priors, one for each role that a parameter can play."""

    label: Text | None = None
    rationale: Text | None = None
    effect: Stated | None = None
    intercept: Stated | None = None
    covariates: Stated | None = None
    coefficients: dict[str, Stated] = {}
    residual_sd: Stated | None = None
    residual_variance: Stated | None = None

    @property
    def by_role(self) -> dict[str, Stated]:
        roles = {key: value for key, value in self if isinstance(value, Stated)}
        if variance := roles.pop("residual_variance", None):
            roles["residual_sd"] = variance
        return roles

    def faults(self) -> Iterator[Fault]:
        if self.residual_sd and self.residual_variance:
            yield "residual_sd", "and `residual_variance` describe the same parameter. Keep one."
        entries = {key: value for key, value in self if isinstance(value, Stated)}
        for key, stated in (
            entries | {f"coefficients.{name}": each for name, each in self.coefficients.items()}
        ).items():
            families = {"residual_variance": ("inverse_gamma",), "residual_sd": ON_SPREADS}.get(key, ON_COEFFICIENTS)
            if stated.dist not in families:
                yield f"{key}.dist", f"cannot be {quoted(stated.dist)} here. Use {listed([*map(quoted, families)])}."
            if stated.centered and key != "intercept":
                yield f"{key}.centered", "applies only to the intercept. Remove it."
