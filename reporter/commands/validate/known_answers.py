"""Run each case as a user would, from a plan to its stored results."""

import json
import platform
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from reporter.base.executor import in_processes
from reporter.base.progress import log
from reporter.commands.analyze import analyze
from reporter.commands.dsmb import dsmb
from reporter.commands.simulate import simulate
from reporter.commands.validate.reference_models import MODELS, SIZE
from reporter.estimation.study import software
from reporter.results.flat import flatten
from reporter.results.validation import KnownAnswer, Validation, ValidationCase

HERE = Path(__file__).parent
ERRORS = 4  # the distance allowed from JAGS, in its Monte Carlo errors


def run_known_answers() -> Validation:
    stated = tomllib.loads((HERE / "cases.toml").read_text(encoding="utf-8"))["cases"]
    tasks = [partial(_stated, each) for each in stated] + [partial(_model, each) for each in MODELS]
    with _quietly():
        found = in_processes(tasks)
    checks = [check for case in found for check in case.checks]
    return Validation(
        software=software(),
        platform=f"{platform.system()} {platform.release()}, {platform.machine()}",
        time=datetime.now(UTC).replace(microsecond=0),
        checks=len(checks),
        failures=sum(not check.passed for check in checks),
        cases=found[: len(stated)],
        models=found[len(stated) :],
    )


@contextmanager
def _quietly() -> Iterator[None]:

    was, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was


def _attempt(job: Callable[[Path], dict[str, Any]]) -> tuple[dict[str, Any], str | None]:
    """A fault of any kind is a result to report."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            return job(Path(folder)), None
        except Exception as error:
            return {}, f"{type(error).__name__}: {error}"


def _stated(case: dict[str, Any]) -> ValidationCase:
    def run(folder: Path) -> dict[str, Any]:
        (plan := folder / "plan.toml").write_text(f'study.title = "A case"\n{case["plan"]}', encoding="utf-8")
        if case.get("job") == "dsmb":
            rows = pd.DataFrame(case["rows"]).assign(day="2000-01-01").reset_index(names="id")
            dsmb(plan, "2001-01-01", data=rows, out=folder, formats=())
            record = (folder / "2001-01-01/closed/results.json").read_text(encoding="utf-8")
        elif case.get("job") == "simulate":
            record = simulate(plan, out=folder, formats=()).to_json()
        else:
            record = analyze(plan, out=folder).to_json()
        return {each.path: each.value for each in flatten(json.loads(record))}

    values, error = _attempt(run)
    checks = [KnownAnswer.of(name, expected, gap, values.get(path)) for name, path, expected, gap in case["checks"]]
    return ValidationCase(title=case["title"], source=case["source"], checks=checks, error=error)


def _model(name: str) -> ValidationCase:
    model, theirs = MODELS[name], json.loads((HERE / "jags.json").read_bytes())[name]

    def run(folder: Path) -> dict[str, Any]:
        estimates = map(dict, analyze(model.write(folder, SIZE), out=folder / "out").estimates)
        return next(each for each in estimates if ({"model": model.model} | model.fields).items() <= each.items())

    (ours, error), gap = _attempt(run), ERRORS * theirs["sd"] / theirs["ess"] ** 0.5
    checks = [KnownAnswer.of(label, theirs[key], gap, ours.get(key)) for key, label in (("mean", "Mean"), ("sd", "SD"))]
    return ValidationCase(title=name, source="JAGS 4.3", checks=checks, error=error)
