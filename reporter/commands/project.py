"""A plan with everything that it names, read and checked before any work starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

from reporter.base.errors import InputError, Problems
from reporter.base.files import Locate
from reporter.base.output import checksum
from reporter.plan.reading import read_plan
from reporter.plan.schema import Plan
from reporter.render.prose import read_prose
from reporter.results.record import Record
from reporter.tables.notes import Note
from reporter.trial.dataset import Dataset, Replacement
from reporter.trial.loading import load_trial
from reporter.trial.trial import Trial, planned_trial


@dataclass(frozen=True)
class Project:
    plan: Plan
    trial: Trial
    text: SimpleNamespace
    templates: Path | None
    notes: Sequence[Note] = ()  # on how the data were read

    @classmethod
    def read(cls, path: Path, data: Replacement, locate: Locate | None = None) -> "Project":
        plan, locate = read_plan(path), locate or path.parent.joinpath
        dataset = Dataset(plan, locate, data)
        return replace(cls._of(plan, locate, lambda: load_trial(plan, dataset)), notes=dataset.notes)

    @classmethod
    def planned(cls, plan: Plan, folder: Path) -> "Project":
        """Before there are data."""
        return cls._of(plan, folder.joinpath, lambda: planned_trial(plan))

    @classmethod
    def _of(cls, plan: Plan, locate: Locate, load: Callable[[], Trial]) -> "Project":
        problems = Problems()
        with problems:
            templates = templates_of(plan, locate)
        with problems:
            text = read_prose(plan.text, locate)
        with problems:
            trial = load()
        problems.stop_if_any()
        return cls(plan, trial, text, templates)

    def run(self, record: Record) -> str:
        """Equal for two runs whose files belong together."""
        return f"{type(record).__name__}:{checksum(f'{record.to_json()}{self.plan!r}{self.text!r}'.encode())}"


def templates_of(plan: Plan, locate: Locate) -> Path | None:
    templates = None if plan.report.templates is None else locate(plan.report.templates)
    if templates and not templates.is_dir():
        raise InputError.at("report.templates", f"{templates} is not a folder. The path starts from the plan's folder.")
    return templates
