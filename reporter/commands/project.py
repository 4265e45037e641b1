"""A plan with everything that it names, read and checked before any work starts."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from reporter.base.errors import InputError, Problems
from reporter.base.files import Locate
from reporter.base.output import checksum
from reporter.base.progress import Progress, log
from reporter.commands.common import write_files
from reporter.commands.results import Results
from reporter.estimation.study import Analysis
from reporter.plan.reading import read_plan
from reporter.plan.schema import Plan
from reporter.render.prose import read_prose
from reporter.render.views import context
from reporter.results.analysis import StudyResults
from reporter.results.simulation import SimulationResults
from reporter.tables.notes import Note
from reporter.trial.dataset import Dataset, Replacement
from reporter.trial.loading import load_trial
from reporter.trial.trial import Trial, planned_trial

if TYPE_CHECKING:
    from reporter.render.output_formats import Written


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
        """The project before there are data."""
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

    def run_name(self, record: StudyResults | SimulationResults) -> str:
        """The name under which the output folder knows a run. It is equal for two whose files belong together."""
        kind = "Results" if isinstance(record, StudyResults) else "Simulated"
        return f"{kind}:{checksum(f'{record.to_json()}{self.plan!r}{self.text!r}'.encode())}"

    def render(
        self, name: str, analysis: Analysis, formats: Collection[str], progress: Progress, **more: object
    ) -> "Written":
        """The files of a document. Its templates also see `more`."""
        from reporter.render.document import compose
        from reporter.render.draws import draws_files
        from reporter.render.figures.catalog import Catalog
        from reporter.render.output_formats import in_formats

        progress(f"Wording the {name}")
        seen = context(analysis.results, prospective=not analysis.results.estimates and name != "manuscript") | more
        seen |= {"text": self.text, "paper": self.plan.report.paper, "draw": Catalog(analysis.outcomes)}
        seen |= {"s": analysis.results.simulation}
        written = in_formats(compose(name, seen, self.templates), name, self.plan.report, formats, progress)
        return replace(written, files=written.files | dict(draws_files(analysis) if "draws" in formats else ()))

    def write(
        self, name: str, analysis: Analysis, folder: Path, formats: Collection[str], progress: Progress
    ) -> Results:
        """Write a document with its stored record, which is that of the simulation if there is one."""
        simulated = analysis.results.simulation
        stem, record = (name, simulated) if simulated else ("results", analysis.results)
        written = self.render(name, analysis, formats, progress) if formats else None
        files = {f"{stem}.json": record.to_json().encode()} | (written.files if written else {})
        write_files(folder, files, self.run_name(record), extended=["results.json"])
        if written and written.failure:
            log.warning(written.failure)
        return Results.of(analysis.results)


def templates_of(plan: Plan, locate: Locate) -> Path | None:
    """The user's own folder of templates, if the plan names one."""
    templates = None if plan.report.templates is None else locate(plan.report.templates)
    if templates and not templates.is_dir():
        raise InputError.at("report.templates", f"{templates} is not a folder. The path starts from the plan's folder.")
    return templates
