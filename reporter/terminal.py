"""What a command shows while it runs, and when it fails."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from reporter.base.errors import InputError, ReporterError
from reporter.base.progress import Progress, silent


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # looked up now, so that it lands above a progress display


@contextmanager
def running() -> Iterator[Progress]:
    """Show progress and messages, and turn a failure into words and an exit status."""
    log, handler = logging.getLogger("reporter"), _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with _progress() as progress:
            yield progress
    except InputError as error:
        count = len(error.problems)
        lines = [f"{count} problem{'s' * (count > 1)} to mend:", *(f"  {problem}" for problem in error.problems)]
        click.echo("\n".join(lines), err=True)
        sys.exit(2)
    except ReporterError as error:
        click.echo(error, err=True)
        sys.exit(1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        mend = "Check that the disk, and the folder for temporary files, have room and can be written."
        click.echo(f"{error.strerror or error}{place}. Earlier output is as it was. {mend}", err=True)
        sys.exit(1)
    except MemoryError:
        click.echo("Ran out of memory. Close other programs, or ask for fewer outcomes or draws.", err=True)
        sys.exit(1)
    except KeyboardInterrupt:
        click.echo("Interrupted. Earlier output is as it was.", err=True)
        sys.exit(1)
    finally:
        log.removeHandler(handler)


@contextmanager
def _progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    # It refreshes on no thread of its own, which would keep the work from being shared among processes.
    with Live(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False) as display:
        yield lambda step: display.update(Text(f"{step}…"), refresh=True)
