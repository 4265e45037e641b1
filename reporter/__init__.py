"""Finished Bayesian documents from a trial's data and a short analysis plan."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reporter.errors import InputError, ReporterError

__version__ = "0.2.0.dev0"
_HOMES = {
    "Results": "results",
    "analyze": "jobs.analysis",
    "appendix": "jobs.submission",
    "check": "jobs.analysis",
    "demo": "jobs.example",
    "dsmb": "jobs.board",
    "extract": "jobs.submission",
    "init": "jobs.start",
    "manuscript": "jobs.analysis",
    "priors": "jobs.analysis",
    "simulate": "jobs.design",
    "validate": "jobs.installation",
    "verify": "jobs.submission",
}
__all__ = [
    "InputError",
    "ReporterError",
    "Results",
    "analyze",
    "appendix",
    "check",
    "demo",
    "dsmb",
    "extract",
    "init",
    "manuscript",
    "priors",
    "simulate",
    "validate",
    "verify",
]

if TYPE_CHECKING:
    from reporter.jobs.analysis import analyze, check, manuscript, priors
    from reporter.jobs.board import dsmb
    from reporter.jobs.design import simulate
    from reporter.jobs.example import demo
    from reporter.jobs.installation import validate
    from reporter.jobs.start import init
    from reporter.jobs.submission import appendix, extract, verify
    from reporter.results import Results


def __getattr__(name: str) -> Any:
    """Load each job on first use, so that `reporter --help` needs no numerical library."""
    if name in _HOMES:
        return getattr(import_module(f"reporter.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'reporter' has no attribute {name!r}")
