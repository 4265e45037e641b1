"""The commands, as functions. Each logs what it wrote to the `reporter` logger."""

import logging
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from reporter.analysis.outcome import Progress
from reporter.analysis.study import analyze_trial
from reporter.data.trial import load_trial
from reporter.formats import chosen_formats
from reporter.output import checksum, publish
from reporter.plan.reading import read_plan
from reporter.results import Results

__all__ = ["Results", "analyze", "demo", "manuscript"]

PathLike = str | os.PathLike[str]
Formats = str | Iterable[str] | None

log = logging.getLogger("reporter")


def _silent(step: str) -> None:
    pass


def analyze(
    plan: PathLike, *, data: PathLike | None = None, out: PathLike | None = None, progress: Progress = _silent
) -> Results:
    """Fit the plan's models and write `results.json` under `out`, by default `output/<plan name>`."""
    return manuscript(plan, data=data, out=out, formats=(), progress=progress)


def manuscript(
    plan: PathLike,
    *,
    data: PathLike | None = None,
    out: PathLike | None = None,
    formats: Formats = None,
    progress: Progress = _silent,
) -> Results:
    """Write the manuscript in `formats` (by default, all) and `results.json`."""
    return _manuscript(Path(plan), data, out, chosen_formats(formats), progress, inputs={})


def demo(*, out: PathLike | None = None, formats: Formats = None, progress: Progress = _silent) -> Results:
    """Write every document for a simulated trial, with its plan and data beside them."""
    from reporter.demo_trial import PLAN, demo_files

    inputs = demo_files()
    with tempfile.TemporaryDirectory() as folder:
        for name, content in inputs.items():
            (Path(folder) / name).write_bytes(content)
        return _manuscript(Path(folder) / PLAN, None, out, chosen_formats(formats), progress, inputs)


def _manuscript(
    path: Path,
    data: PathLike | None,
    out: PathLike | None,
    formats: set[str],
    progress: Progress,
    inputs: Mapping[str, bytes],
) -> Results:
    progress("Reading the plan and the data")
    plan = read_plan(path)
    analysis = analyze_trial(plan, load_trial(plan, path.parent, None if data is None else Path(data)), progress)
    files = {"results.json": analysis.results.to_json().encode()}
    run = checksum(files["results.json"] + repr(plan).encode())
    failure = None
    if formats:
        from reporter.documents.writing import write_document

        documents, failure = write_document("manuscript", plan, analysis, formats, progress)
        files |= documents
    folder = Path("output", path.stem) if out is None else Path(out)
    for message in publish(folder, {**files, **inputs}, run, inputs):
        log.warning(message)
    log.info(
        "Wrote %s in %s", ", ".join(sorted({"".join(name.partition("/")[:2]) for name in [*files, *inputs]})), folder
    )
    if failure and formats == {"pdf"}:
        raise failure
    if failure:
        log.warning(failure)
    return analysis.results
