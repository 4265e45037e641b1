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
plan = click.argument("plan", type=PATH)
folder = click.argument("folder", type=PATH, metavar="DIR")
inputs = click.option("--data", type=PATH, metavar="PATH", help="The data file, or a folder with every input.")
data = click.option("--data", type=PATH, metavar="FILE", help="Use this file in place of the plan's data.file.")
out = click.option("--out", type=PATH, metavar="DIR", help="Where to write.  [default: output/<plan name>]")
cutoff = click.option("--cutoff", required=True, metavar="DATE", help="The last day that counts, as in 2013-06-28.")
open_only = click.option("--open-only", is_flag=True, help="Write the open report alone. The data need no arms.")
workers = click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", help="Threads for a simulation.  [default: one a core]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Simulate on this Dask cluster.")


def _joined(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> str | None:
    return ",".join(given) or None


FORMATS_HELP = f"Any of {','.join(FORMATS)}.  [default: all but draws]"
formats = click.option("--format", "formats", metavar="LIST", multiple=True, callback=_joined, help=FORMATS_HELP)


@click.group()
@click.version_option(reporter.__version__, prog_name="bayes-reporter")
def main() -> None:
    """Turn a trial's data and a short analysis plan into finished Bayesian documents."""
    atexit.register(gc.freeze)  # the last collection takes a tenth of a second
    gc.set_threshold(200_000)  # a run is short and makes many small objects, so frequent collection only costs time
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting a pool of threads costs more than it gives


def _writer(name: str, parameters: list[Callable[[Any], Any]]) -> None:
    """Add a command that writes files and prints nothing of its own. It calls the function of the same name."""

    def run(**options: Any) -> None:
        with running() as progress:
            _loaded(name)(progress=progress, **options)

    for parameter in reversed(parameters):
        run = parameter(run)
    main.command(name, help=_SUMMARIES[name])(run)


_SUMMARIES = {
    "demo": "Write every document for a simulated trial, with its plan and data to edit.",
    "analyze": "Fit the plan's models and write results.json.",
    "manuscript": "Write the manuscript and results.json.",
    "appendix": "Write the regulatory appendix, and what reproduces it.",
    "priors": "Write the models, priors and prior predictive checks for a statistical analysis plan. Reads no data.",
    "dsmb": "Write the open and the closed report for a data and safety monitoring board.",
    "simulate": "Write a design's operating characteristics. Reads no data.",
    "validate": "Run the known-answer cases on this installation, and write a report to file with a submission.",
}
_writer("demo", [out, formats])
_writer("analyze", [plan, data, out])
_writer("manuscript", [plan, data, out, formats])
_writer("appendix", [plan, data, out, formats, workers, scheduler])
_writer("priors", [plan, out, formats])
_writer("dsmb", [plan, cutoff, open_only, data, out, formats])
_writer("simulate", [plan, out, formats, workers, scheduler])
_writer("validate", [out, formats])


@main.command()
@folder
@inputs
@workers
@scheduler
def verify(**options: Any) -> None:
    """Repeat the analysis of an appendix folder, and compare every number and file."""
    with running() as progress:
        verification = reporter.verify(progress=progress, **options)
    click.echo(verification, err=True)


@main.command()
@folder
@click.option("--out", type=PATH, metavar="DIR", required=True, help="Where to write, outside the appendix folder.")
@inputs
def extract(**options: Any) -> None:
    """Write the data sets that the programs of an appendix folder read."""
    with running():
        reporter.extract(**options)


@main.command()
@click.argument("data", type=PATH)
@click.option("--sheet", help="The sheet of an Excel workbook.")
def init(**options: Any) -> None:
    """Print a commented starting plan for a data file."""
    with running():
        text = reporter.init(**options)
    click.echo(text.encode(), nl=False)  # UTF-8, as TOML requires, whatever the terminal's encoding


@main.command()
@plan
@data
def check(**options: Any) -> None:
    """List every problem in the plan and data, and say each prior in words. Shows no result by arm."""
    with running():
        words = reporter.check(**options)
    click.echo(words.encode(sys.stdout.encoding or "utf-8", "replace"))


def _loaded(command: str) -> Any:
    """The command's function. While its libraries load, another core compiles the templates of a long document."""

    def compile_templates() -> None:
        from reporter.render.templating import compile_ahead

        compile_ahead(command)

    tasks: list[Callable[[], Any]] = [partial(getattr, reporter, command), compile_templates]
    return in_processes(tasks if command in ("manuscript", "appendix", "dsmb") else tasks[:1])[0]
