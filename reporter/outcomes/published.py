"""An estimate that someone has published, analyzed with a normal likelihood. It has no rows."""

from typing import Any

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.engine.model import Model
from analyses.models.one_parameter import Location
from analyses.models.row_model import EFFECT_SD
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.reader import Reader
from reporter.plan.outcomes.published import PublishedEstimate

UNKNOWN_SCALE = 10  # standard errors stand for the outcome's SD, as in a trial of 400


class PublishedModeler(Modeler[PublishedEstimate]):
    def model(self, design: Design, y: Array) -> Model:
        (estimate, se), expected = self.outcome.estimate_and_se(), self.outcome.expected
        scale = 1.0 if self.outcome.measure.is_ratio else expected.sd if expected else UNKNOWN_SCALE * se
        return Location(estimate, se, Normal(0, EFFECT_SD * scale), scale, arm=1)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        return {}

    @property
    def details(self) -> dict[str, Any]:
        stated = self.outcome.model_dump(include={"estimate", "log_estimate", "ci", "ci_level"})
        return stated | {"se": self.outcome.estimate_and_se()[1]}


TYPE = OutcomeType(Reader, PublishedModeler, timeline=None, missing_data=None)
