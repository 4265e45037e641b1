"""The keys that every outcome has in a plan, and what follows from them alone."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Annotated, ClassVar, Literal, TypeVar

import numpy as np
from pydantic import Field

from analyses.core.arrays import Array
from reporter.base import limits
from reporter.base.measures import MEASURES, Measure
from reporter.plan.beliefs import Link, on_model_scale
from reporter.plan.claims import Claim, Margin
from reporter.plan.data_source import Source
from reporter.plan.estimand_and_criteria import (
    EffectSize,
    Estimand,
    ExternalDraws,
    Hypothesis,
    Success,
    hypothesis_faults,
)
from reporter.plan.outcomes.faults import covariate_faults, prior_faults, threshold_faults, value_faults
from reporter.plan.priors import PriorSet, StandardFamily
from reporter.plan.section import Fault, Number, Positive, Section, Text, either

P = TypeVar("P", float, Array)
ModelName = Literal["unadjusted", "adjusted"]
Candidates = Annotated[Literal["all"] | list[list[str]], either('"all", or lists such as [[], ["age"]]')]

ROW_KEYS = frozenset({"column", "date", "due", *Source.model_fields})
COMPARISON_KEYS = frozenset({"important", "family", "one_sided", "prior_odds"})
REGRESSION_KEYS = frozenset({"adjust", "primary_model", "candidates", "cluster", "subgroups", "missing"})


class Missing(Section):
    """An outcome's `missing` table, which asks for multiple imputation."""

    method: Literal["impute"] = Field(description='Write method = "impute".')
    imputations: Annotated[int, Field(ge=5, le=limits.IMPUTATIONS)] = 40


class Expected(Section):
    """The mean and SD that an outcome is expected to have, which scale default priors before there are data."""

    mean: Number = 0.0
    sd: Positive = Field(description="Give the outcome's expected SD.")


class Outcome(Source):
    """One entry under [outcomes]. Each type adds its own keys, and says which of these apply."""

    options: ClassVar[frozenset[str]] = ROW_KEYS | COMPARISON_KEYS | REGRESSION_KEYS  # of these, the keys that apply
    roles: ClassVar[tuple[str, ...]] = ("effect", "intercept", "covariates", "cluster_sd")  # that a plan may state
    compares_arms: ClassVar[bool] = True  # or else it describes a single group
    has_visits: ClassVar[bool] = False  # so that a participant has several rows
    has_events: ClassVar[bool] = False
    has_follow_up: ClassVar[bool] = False  # so that information grows for as long as participants are followed
    needs_scale: ClassVar[bool] = False  # whether default priors depend on the outcome's unit
    intercept_link: ClassVar[Link] = "identity"

    type: str
    column: str | None = None
    label: Text | None = None
    unit: Text | None = None
    better: Literal["lower", "higher"] | None = Field(description='Say which is better: better = "lower" or "higher".')
    expected: Expected | None = None
    important: EffectSize | None = None
    adjust: list[str] = Field(default=[], max_length=limits.COVARIATES)
    primary_model: ModelName = "unadjusted"
    candidates: Candidates | None = None
    cluster: str | None = None
    subgroups: list[str] = Field(default=[], max_length=limits.PRIORS)
    missing: Missing | None = None
    date: str | None = None
    due: Annotated[float, Field(ge=0)] | None = None
    success: Success | None = None
    one_sided: bool = False
    prior_odds: Positive | None = None
    hypotheses: dict[str, Hypothesis] = Field(default={}, max_length=limits.PRIORS)
    priors: dict[str, PriorSet] = Field(default={}, max_length=limits.PRIORS)
    family: StandardFamily | None = None
    estimand: Estimand = Estimand()
    draws: list[ExternalDraws] = Field(default=[], max_length=limits.PRIORS)

    # Its data

    @property
    def summaries(self) -> Mapping[str, Section]:
        """Each group's summary statistics, if the plan holds them."""
        return {}

    @property
    def is_summarized(self) -> bool:
        """Whether the plan itself holds the data."""
        return bool(self.summaries)

    @property
    def columns(self) -> list[str]:
        """The columns that it reads from its own rows."""
        return [*filter(None, [self.column, self.date]), *self.where]

    @property
    def participant_columns(self) -> list[str]:
        """The columns that it reads from the participants' file."""
        return [*self.adjust, *self.subgroups, *filter(None, [self.cluster])]

    @property
    def visit_labels(self) -> list[str]:
        return []

    @property
    def primary_visit_label(self) -> str | None:
        return None

    @property
    def candidate_sets(self) -> list[list[str]]:
        """The covariates of each model to be compared."""
        if self.candidates == "all":
            return [list(each) for size in range(len(self.adjust) + 1) for each in combinations(self.adjust, size)]
        return self.candidates or []

    # Its effect, and the claims about it

    @property
    @abstractmethod
    def measure(self) -> Measure:
        """The measure of the model's own effect."""

    @property
    def derived_measures(self) -> tuple[Measure, ...]:
        """The further measures that follow from the model's parameters."""
        return ()

    @property
    def null(self) -> float | None:
        """The value of the effect that divides benefit from harm, on the model's scale."""
        return 0.0

    @property
    def benefit_sign(self) -> int:
        """The sign of a beneficial effect."""
        return 1 if self.better == "higher" else -1

    def p_benefit(self, p_below_null: P) -> P:
        """The probability of a benefit, from that of an effect below the null value."""
        return p_below_null if self.benefit_sign < 0 else 1 - p_below_null

    def margin(self, stated: dict[str, float] | None) -> Margin | None:
        """The margin that the plan states under `important` or `success.margin`."""
        for name, value in (stated or {}).items():
            measure = MEASURES[name] if name else self.measure
            return Margin(measure, abs(measure.to_model_scale(value)))
        return None

    @property
    def success_margin(self) -> Margin | None:
        return self.margin(self.success.margin if self.success else None)

    def claim(self, side: Literal["benefit", "harm"], margin: Margin | None = None) -> Claim:
        """The claim of a benefit or a harm, of at least the margin if there is one."""
        measure, size = margin or (self.measure, 0.0)
        sign = self.benefit_sign * measure.orientation * (1 if side == "benefit" else -1)
        edge = (self.null or 0) + sign * size
        return Claim(side, measure, (edge, np.inf) if sign > 0 else (-np.inf, edge), has_margin=margin is not None)

    @property
    def criterion(self) -> Claim | None:
        """The claim that the plan makes under `success`."""
        if self.success is None:
            return None
        margin, aim = self.success_margin, self.success.aim
        sign = 1 if aim == "superiority" else -1
        claim = self.claim("benefit", margin and Margin(margin.measure, sign * margin.size))
        region = (-margin.size, margin.size) if margin and aim == "equivalence" else claim.region
        return replace(claim, kind="criterion", region=region, threshold=self.success.probability)

    # Its priors

    def link(self, role: str) -> Link:
        """How a belief about a parameter maps to the model's scale."""
        if role == "intercept":
            return self.intercept_link
        return "log" if role in ("effect", "covariates") and self.measure.is_ratio else "identity"

    @property
    def historical_statistic(self) -> str | None:
        """The key that a historical control arm must have. None if this outcome cannot borrow."""
        return None

    @cached_property
    def standard_priors(self) -> dict[str, PriorSet]:
        """The priors that `family` adds, by key."""
        if self.family is None:
            return {}
        return self.family.priors(on_model_scale(self.family.powered_for, self.link("effect")), self.measure.is_ratio)

    @property
    def stated_priors(self) -> dict[str, PriorSet]:
        """The plan's own priors and then the standard ones, by key. Empty where the defaults apply."""
        return self.priors | self.standard_priors

    @property
    def prior_labels(self) -> dict[str, str]:
        """Each prior's label by its key, the primary one first. With none stated, those of the defaults."""
        stated = {key: prior.label or key.replace("_", " ") for key, prior in self.stated_priors.items()}
        return stated or {"weak": "weakly informative"} | ({"skeptical": "skeptical"} if self.compares_arms else {})

    @property
    def primary_prior(self) -> str:
        return next(iter(self.prior_labels))

    @property
    def criterion_prior(self) -> str:
        """The prior under which the criterion is judged."""
        return (self.success.prior if self.success else None) or self.primary_prior

    def faults(self) -> Iterator[Fault]:
        if inapplicable := sorted(self.model_fields_set & (Outcome.options - self.options)):
            yield from ((key, f'does not apply to type = "{self.type}". Remove it.') for key in inapplicable)
            return
        if self.is_summarized:
            for key in sorted(self.model_fields_set & (ROW_KEYS | REGRESSION_KEYS)):
                yield key, "needs rows of data, but this outcome is given as summaries. Remove one or the other."
        yield from threshold_faults(self, "important", self.important)
        yield from threshold_faults(self, "success.margin", self.success.margin if self.success else None)
        yield from covariate_faults(self)
        yield from hypothesis_faults(self.hypotheses)
        yield from list(value_faults(self)) or prior_faults(self)

    def monitoring_faults(self) -> Iterator[Fault]:
        """What is wrong only if the outcome is monitored or simulated."""
        return iter(())
