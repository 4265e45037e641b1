"""The frozen record of an analysis, stored as `results.json`. Every number in prose and tables comes from it."""

from typing import TYPE_CHECKING, Literal

from pydantic import ConfigDict

from reporter.results.computation import FitRecord, PosteriorCheckRecord, PriorCheckRecord
from reporter.results.estimates import (
    ArmEstimate,
    AugmentedEstimate,
    ClassicalRecord,
    Conclusion,
    Estimate,
    ExternalEstimate,
    Finding,
    Shrinkage,
)
from reporter.results.evidence import DiagnosticTestRecord, Evidence, ModelSelection
from reporter.results.harms import Harms
from reporter.results.outcomes import OutcomeRecord
from reporter.results.priors import BorrowedWeight
from reporter.results.record import Record
from reporter.results.sensitivity import DeltaAnalysis, PriorTipping, Subgroups
from reporter.results.study import Arm, Characteristic, Flow, Guideline, SettingsRecord, StudyRecord

if TYPE_CHECKING:
    import pandas as pd


class StudyResults(Record):
    model_config = ConfigDict(extra="allow")  # an appendix adds fields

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

    def to_frame(self) -> "pd.DataFrame":
        """One row for each estimate, with each limit and probability in a column of its own."""
        import pandas as pd

        rows = [estimate.model_dump(exclude={"point", "interval", "decimals"}) for estimate in self.estimates]
        for row in rows:
            for name in ("hpd", "eti"):
                row[f"{name}_lower"], row[f"{name}_upper"] = row.pop(name)
            important = row.pop("p_important") or {}
            row |= {f"p_important_{side}": important.get(side) for side in ("benefit", "neither", "harm")}
        frame = pd.DataFrame(rows)
        first = [name for name in ("outcome", "model", "prior", "arm", "visit", "subgroup", "measure") if name in frame]
        return frame[[*first, *frame.columns.drop(first)]]

    def __repr__(self) -> str:
        return f"<Results of {self.study.title!r}: {len(self.estimates)} estimates, {len(self.findings)} findings>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from reporter.render.excerpts import notebook_view

        return notebook_view(self)


Results = StudyResults
