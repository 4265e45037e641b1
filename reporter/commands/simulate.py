"""`reporter simulate`: a design's operating characteristics."""

from pathlib import Path

from reporter.base.formats import DOCUMENTS, chosen_formats
from reporter.base.progress import Progress, silent
from reporter.commands.common import SIMULATED, Formats, PathLike, out_folder
from reporter.commands.project import Project
from reporter.estimation.study import describe_trial
from reporter.plan.reading import read_plan
from reporter.results.simulation import SimulationResults
from reporter.simulation.characteristics import simulate_design
from reporter.simulation.trial_design import read_design, scaled_plan
from reporter.simulation.workers import Resources


def simulate(
    plan: PathLike,
    *,
    out: PathLike | None = None,
    formats: Formats = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> SimulationResults:
    """Write the design's operating characteristics and `simulation.json`. It reads no data file.

    It runs on `workers` threads, by default one for each core, or on the Dask cluster at `scheduler`.
    """
    chosen, folder = chosen_formats(formats, DOCUMENTS, DOCUMENTS), out_folder(out, plan)
    whole = read_plan(Path(plan))
    design, (first, *_) = read_design(whole)
    project = Project.planned(scaled_plan(whole, design, first.scenario, first.effect), Path(plan).parent)
    simulated = simulate_design(whole, Resources(folder / SIMULATED, workers, scheduler), progress)
    analysis = describe_trial(project.plan, project.trial).with_results(simulation=simulated)
    project.write("simulation", analysis, folder, chosen, progress)
    return simulated
