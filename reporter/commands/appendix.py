"""The regulatory appendix, and what a reviewer does with it."""

from pathlib import Path

from reporter.base.errors import InputError, ReporterError
from reporter.base.formats import DEFAULT_FORMATS, DOCUMENTS, chosen_formats
from reporter.base.progress import Progress, silent
from reporter.commands.common import SIMULATED, Data, Formats, PathLike, log, out_folder, replacement, write_files
from reporter.estimation.study import describe_trial
from reporter.monitoring.history import History
from reporter.regulatory.folder import ORIGIN, Appendix, Inputs
from reporter.regulatory.programs import data_sets
from reporter.regulatory.verification import AppendixFolder, Verification, VerificationError, verify_folder
from reporter.results.appendix import MANIFEST, PLAN, AppendixResults
from reporter.simulation.workers import Resources


def appendix(
    plan: PathLike,
    *,
    data: Data = None,
    out: PathLike | None = None,
    formats: Formats = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> AppendixResults:
    """Write the regulatory appendix, `results.json`, and what reproduces them."""
    chosen, folder, path = chosen_formats(formats, DOCUMENTS, DEFAULT_FORMATS), out_folder(out, plan), Path(plan)
    resources = Resources(folder / SIMULATED, workers, scheduler)
    made = Appendix.of(path, path.parent.joinpath, replacement(data), resources, progress)
    written = made.write(chosen, progress)
    write_files(folder, written.files | {ORIGIN: made.origin(path, folder)}, made.project.run(made.analysis.results))
    if written.failure:
        log.warning(written.failure)
    if History(folder).issues("closed"):
        log.warning("%s also holds closed monitoring reports. Send on only the files that %s lists.", folder, MANIFEST)
    return made.results


def verify(
    folder: PathLike,
    *,
    data: Data = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Verification:
    """Repeat the analysis of an appendix folder. A real difference raises a `ReporterError` that names it.

    `data` is the participants' data, or a folder with every input, if they are not where the plan had them.
    """
    found = verify_folder(
        AppendixFolder.open(Path(folder), replacement(data)), Resources(None, workers, scheduler), progress
    )
    if found.differences:
        raise VerificationError(found)
    return found


def extract(folder: PathLike, out: PathLike, *, data: Data = None) -> None:
    """Write the data sets that the programs of an appendix folder read. They hold participants' values."""
    source = AppendixFolder.open(Path(folder), replacement(data))
    if Path(out).resolve().is_relative_to(source.path.resolve()):
        raise InputError.at("--out", "is within the appendix folder, which holds no participant's data. Name another.")
    inputs = Inputs.read(source.path / PLAN, source.locate, source.data)
    if differences := [*source.tampering(), *source.changed_inputs()]:
        raise ReporterError(" ".join([*differences, "Nothing was extracted."]))
    project = inputs.project
    if not (files := data_sets(describe_trial(project.plan, project.trial))):
        raise InputError.at(str(folder), "has no programs, so there is nothing to extract.")
    write_files(Path(out), files, None)
