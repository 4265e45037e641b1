"""The `reporter` command."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import reporter
from reporter.base.executor import in_processes
from reporter.base.formats import FORMATS
from reporter.terminal import running

PATH = click.Path(path_type=Path, readable=False)
plan_argument = click.argument("plan", type=PATH)
folder_argument = click.argument("folder", type=PATH, metavar="DIR")
inputs_option = click.option("--data", type=PATH, metavar="PATH", help="The data file, or a folder with every input.")
data_option = click.option("--data", type=PATH, metavar="FILE", help="Use this file in place of the plan's data.file.")
out_option = click.option("--out", type=PATH, metavar="DIR", help="Where to write.  [default: output/<plan name>]")
workers_option = click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", help="Threads for a simulation.  [default: one a core]"
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Simulate on this Dask cluster.")
format_option = click.option(
    "--format",
    "formats",
    metavar="LIST",
    multiple=True,
    callback=lambda _c, _p, given: ",".join(given) or None,
    help=f"Any of {','.join(FORMATS)}.  [default: all but draws]",
)


@click.group()
@click.version_option(reporter.__version__, prog_name="bayes-reporter")
def main() -> None:
    """Turn a trial's data and a short analysis plan into finished Bayesian documents."""
    atexit.register(gc.freeze)  # the last collection takes a tenth of a second
    gc.set_threshold(200_000)  # a run is short and makes many small objects, so frequent collection only costs time
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting a pool of threads costs more than it gives


@main.command()
@out_option
@format_option
def demo(**options: Any) -> None:
    """Write every document for a simulated trial, with its plan and data to edit."""
    with running() as progress:
        reporter.demo(progress=progress, **options)


@main.command()
@plan_argument
@data_option
@out_option
def analyze(plan: Path, **options: Any) -> None:
    """Fit the plan's models and write results.json."""
    with running() as progress:
        reporter.analyze(plan, progress=progress, **options)


@main.command()
@plan_argument
@data_option
@out_option
@format_option
def manuscript(plan: Path, **options: Any) -> None:
    """Write the manuscript and results.json."""
    with running() as progress:
        _loaded("manuscript")(plan, progress=progress, **options)


@main.command()
@plan_argument
@data_option
@out_option
@format_option
@workers_option
@scheduler_option
def appendix(plan: Path, **options: Any) -> None:
    """Write the regulatory appendix, and what reproduces it."""
    with running() as progress:
        _loaded("appendix")(plan, progress=progress, **options)


@main.command()
@folder_argument
@inputs_option
@workers_option
@scheduler_option
def verify(folder: Path, **options: Any) -> None:
    """Repeat the analysis of an appendix folder, and compare every number and file."""
    with running() as progress:
        verification = reporter.verify(folder, progress=progress, **options)
    click.echo(verification, err=True)


@main.command()
@folder_argument
@click.option("--out", type=PATH, metavar="DIR", required=True, help="Where to write, outside the appendix folder.")
@inputs_option
def extract(folder: Path, **options: Any) -> None:
    """Write the data sets that the programs of an appendix folder read."""
    with running():
        reporter.extract(folder, **options)


@main.command()
@plan_argument
@out_option
@format_option
def priors(plan: Path, **options: Any) -> None:
    """Write the models, priors and prior predictive checks for a statistical analysis plan. Reads no data."""
    with running() as progress:
        reporter.priors(plan, progress=progress, **options)


@main.command()
@plan_argument
@click.option("--cutoff", required=True, metavar="DATE", help="The last day that counts, as in 2013-06-28.")
@click.option("--open-only", is_flag=True, help="Write the open report alone. The data need no arms.")
@data_option
@out_option
@format_option
def dsmb(plan: Path, **options: Any) -> None:
    """Write the open and the closed report for a data and safety monitoring board."""
    with running() as progress:
        _loaded("dsmb")(plan, progress=progress, **options)


@main.command()
@plan_argument
@out_option
@format_option
@workers_option
@scheduler_option
def simulate(plan: Path, **options: Any) -> None:
    """Write a design's operating characteristics. Reads no data."""
    with running() as progress:
        reporter.simulate(plan, progress=progress, **options)


@main.command()
@out_option
@format_option
def validate(**options: Any) -> None:
    """Run the known-answer cases on this installation, and write a report to file with a submission."""
    with running() as progress:
        reporter.validate(progress=progress, **options)


@main.command()
@click.argument("data", type=PATH)
@click.option("--sheet", help="The sheet of an Excel workbook.")
def init(data: Path, sheet: str | None) -> None:
    """Print a commented starting plan for a data file."""
    with running():
        plan = reporter.init(data, sheet=sheet)
    click.echo(plan.encode(), nl=False)  # UTF-8, as TOML requires, whatever the terminal's encoding


@main.command()
@plan_argument
@data_option
def check(plan: Path, data: Path | None) -> None:
    """List every problem in the plan and data, and say each prior in words. Shows no result by arm."""
    with running():
        words = reporter.check(plan, data=data)
    click.echo(words.encode(sys.stdout.encoding or "utf-8", "replace"))


def _loaded(document: str) -> Any:
    """The job that writes it. While its libraries load, another core compiles its templates."""

    def compile_templates() -> None:
        from reporter.render.templating import compile_ahead

        compile_ahead(document)

    tasks: list[Callable[[], Any]] = [partial(getattr, reporter, document), compile_templates]
    return in_processes(tasks)[0]
