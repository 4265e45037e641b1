"""Finished Bayesian documents from a trial's data and a short analysis plan."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reporter.base.errors import InputError, ReporterError
from reporter.base.version import VERSION

if TYPE_CHECKING:
    from reporter.commands.analyze import analyze
    from reporter.commands.appendix import appendix
    from reporter.commands.check import check
    from reporter.commands.demo import demo
    from reporter.commands.dsmb import dsmb
    from reporter.commands.extract import extract
    from reporter.commands.init import init
    from reporter.commands.manuscript import manuscript
    from reporter.commands.priors import priors
    from reporter.commands.results import Results
    from reporter.commands.simulate import simulate
    from reporter.commands.validate import validate
    from reporter.commands.verify import verify

__version__ = VERSION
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


def __getattr__(name: str) -> Any:
    """Load each command on first use, so that `reporter --help` needs no numerical library."""
    if name in __all__:
        return getattr(import_module(f"reporter.commands.{name.lower()}"), name)
    raise AttributeError(f"module 'reporter' has no attribute {name!r}")
