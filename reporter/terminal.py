"""What a command shows while it runs, and when it fails."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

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
        _fail("\n".join(lines), status=2)
    except ReporterError as error:
        _fail(error)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        mend = "Check that the disk, and the folder for temporary files, have room and can be written."
        _fail(f"{error.strerror or error}{place}. Earlier output is as it was. {mend}")
    except MemoryError:
        _fail("Ran out of memory. Close other programs, or ask for fewer outcomes or draws.")
    except KeyboardInterrupt:
        _fail("Interrupted. Earlier output is as it was.")
    finally:
        log.removeHandler(handler)


def _fail(message: object, status: int = 1) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(status)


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
