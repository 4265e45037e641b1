"""What `results.json` holds."""

from typing import Any, Literal

from pydantic import SerializerFunctionWrapHandler, model_serializer

from reporter.results.appendix import Departure, PriorImplications
from reporter.results.comparators import AugmentedEstimate, ClassicalRecord, Shrinkage
from reporter.results.computation import FitRecord, PosteriorCheckRecord, PriorCheckRecord
from reporter.results.estimates import ArmEstimate, Conclusion, Estimate, ExternalEstimate, Finding
from reporter.results.evidence import DiagnosticTestRecord, Evidence, ModelSelection
from reporter.results.harms import Harms
from reporter.results.monitoring import Look, Reading
from reporter.results.outcomes import OutcomeRecord
from reporter.results.priors import BorrowedWeight
from reporter.results.record import Record, decided
from reporter.results.remarks import Remarks, remark
from reporter.results.sensitivity import DeltaAnalysis, PriorTipping, Subgroups
from reporter.results.simulation import SimulationResults
from reporter.results.study import Arm, Characteristic, Flow, Guideline, SettingsRecord, StudyRecord


def _extended_fits(settings: SettingsRecord, fits: list[FitRecord]) -> int:
    return sum(fit.iterations > settings.iterations for fit in fits) if settings.iterations else 0


def _extended_burn_in(settings: SettingsRecord, fits: list[FitRecord]) -> bool:
    return settings.burn_in is not None and any(fit.burn_in > settings.burn_in for fit in fits)


class StudyResults(Record):
    format: Literal[1, 2] = 2
    software: dict[str, str]
    study: StudyRecord
    settings: SettingsRecord
    rules: dict[str, float]  # the thresholds behind findings and qualitative words
    flow: Flow
    arms: list[Arm]  # control first
    baseline: list[Characteristic]
    outcomes: list[OutcomeRecord]
    guidelines: list[Guideline]
    looks_planned: list[str]
    looks_by: str
    estimates: list[Estimate] = []
    classical: list[ClassicalRecord] = []
    external: list[ExternalEstimate] = []
    conclusions: list[Conclusion] = []
    findings: list[Finding] = []
    evidence: list[Evidence] = []
    tipping: list[PriorTipping] = []
    augmented: list[AugmentedEstimate] = []
    shrinkage: list[Shrinkage] = []
    selections: list[ModelSelection] = []
    by_arm: list[ArmEstimate] = []
    subgroups: list[Subgroups] = []
    borrowed: list[BorrowedWeight] = []
    deltas: list[DeltaAnalysis] = []
    harms: Harms | None = None
    diagnostic_tests: list[DiagnosticTestRecord] = []
    prior_checks: list[PriorCheckRecord] = []
    checks: list[PosteriorCheckRecord] = []
    fits: list[FitRecord] = []
    remarks: list[Remarks] = decided(remark)  # by outcome
    extended_fits: int = decided(_extended_fits)  # how many ran longer than the plan asked
    extended_burn_in: bool = decided(_extended_burn_in)

    # Only an appendix has these.
    implied: list[PriorImplications] = []
    departures: list[Departure] = []
    looks: list[Look] | None = None  # those that took place; null if the plan dates no record
    standing: list[Reading] = []  # the rules that apply at every report, on all the data
    simulation: SimulationResults | None = None

    @model_serializer(mode="wrap")
    def _without_absent_parts(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        absent = {"implied", "departures", "looks", "standing", "simulation"} - self.model_fields_set
        return {name: value for name, value in serialize(self).items() if name not in absent}
