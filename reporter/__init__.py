"""Finished Bayesian documents from a trial's data and a short analysis plan."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reporter.base.errors import InputError, ReporterError

__version__ = "0.2.0.dev0"
_HOMES = {
    "Results": "results.analysis",
    "analyze": "commands.manuscript",
    "appendix": "commands.appendix",
    "check": "commands.manuscript",
    "demo": "commands.demo.command",
    "dsmb": "commands.dsmb",
    "extract": "commands.appendix",
    "init": "commands.init",
    "manuscript": "commands.manuscript",
    "priors": "commands.manuscript",
    "simulate": "commands.simulate",
    "validate": "commands.validate.command",
    "verify": "commands.appendix",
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
    from reporter.commands.appendix import appendix, extract, verify
    from reporter.commands.demo.command import demo
    from reporter.commands.dsmb import dsmb
    from reporter.commands.init import init
    from reporter.commands.manuscript import analyze, check, manuscript, priors
    from reporter.commands.simulate import simulate
    from reporter.commands.validate.command import validate
    from reporter.results.analysis import StudyResults as Results


def __getattr__(name: str) -> Any:
    """Load each job on first use, so that `reporter --help` needs no numerical library."""
    if name in _HOMES:
        return getattr(import_module(f"reporter.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'reporter' has no attribute {name!r}")
