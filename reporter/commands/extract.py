"""`reporter extract`: the data sets that an appendix's programs read."""

from pathlib import Path

from reporter.base.errors import InputError, ReporterError
from reporter.commands.appendix import Inputs
from reporter.commands.common import DataSource, PathLike, replacement, write_files
from reporter.estimation.study import describe_trial
from reporter.regulatory.folder import AppendixFolder
from reporter.regulatory.programs import data_sets
from reporter.results.appendix import PLAN


def extract(folder: PathLike, out: PathLike, *, data: DataSource = None) -> None:
    """Write the data sets that the programs of an appendix folder read. They hold participants' values."""
    source = AppendixFolder.open(Path(folder), replacement(data))
    if Path(out).resolve().is_relative_to(source.path.resolve()):
        raise InputError.at("--out", "is within the appendix folder, which holds no participant's data. Name another.")
    project = Inputs.read(source.path / PLAN, source.locate, source.data).project
    if differences := [*source.tampering(), *source.changed_inputs()]:
        raise ReporterError(" ".join([*differences, "Nothing was extracted."]))

    if not (files := data_sets(describe_trial(project.plan, project.trial))):
        raise InputError.at(str(folder), "has no programs, so there is nothing to extract.")
    write_files(Path(out), files, None)
