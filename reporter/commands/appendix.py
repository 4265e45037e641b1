"""`reporter appendix`: the regulatory appendix, and what reproduces it."""

import json
import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Self

from reporter.base import limits
from reporter.base.errors import InputError
from reporter.base.files import Locate, read_bytes
from reporter.base.formats import DEFAULT_FORMATS, DOCUMENTS, chosen_formats
from reporter.base.output import checksum
from reporter.base.progress import Progress, log, silent
from reporter.commands.common import SIMULATED, DataSource, Formats, PathLike, out_folder, replacement, write_files
from reporter.commands.project import Project
from reporter.commands.results import Results
from reporter.estimation.study import Analysis, analyze_trial, software
from reporter.monitoring.history import History
from reporter.regulatory.folder import FRAME, ORIGIN, frame_checksum
from reporter.regulatory.programs import program_models
from reporter.regulatory.record import appendix_results
from reporter.render.output_formats import Written
from reporter.render.templating import environment
from reporter.results.analysis import StudyResults
from reporter.results.appendix import MANIFEST, PLAN, RESULTS, TABLE, AppendixManifest
from reporter.results.flat import flat_table
from reporter.simulation.characteristics import simulate_design
from reporter.simulation.trial_design import read_design
from reporter.simulation.workers import Resources
from reporter.trial.dataset import Replacement

TOOLS = {"brms": "r", "jags": "r", "sas": "sas", "stata": "do"}  # with the suffix of their programs
TYPESETTING = ("Jinja2", "Matplotlib", "WeasyPrint", "pikepdf", "python-docx")


def appendix(
    plan: PathLike,
    *,
    data: DataSource = None,
    out: PathLike | None = None,
    formats: Formats = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Results:
    """Write the regulatory appendix, `results.json`, and what reproduces them."""
    chosen, folder, path = chosen_formats(formats, DOCUMENTS, DEFAULT_FORMATS), out_folder(out, plan), Path(plan)
    resources = Resources(folder / SIMULATED, workers, scheduler)
    made = Appendix.of(path, path.parent.joinpath, replacement(data), resources, progress)
    written = made.write(chosen, progress)
    run = made.project.run_name(made.analysis.results)
    write_files(folder, written.files | {ORIGIN: made.origin(path, folder)}, run)
    if written.failure:
        log.warning(written.failure)
    if History(folder).issues("closed"):
        log.warning("%s also holds closed monitoring reports. Send on only the files that %s lists.", folder, MANIFEST)
    return Results.of(made.results)


@dataclass(frozen=True)
class Inputs:
    """What an appendix is made from, with the checksum of each file."""

    project: Project
    plan: bytes
    places: dict[str, Path]
    manifest: AppendixManifest  # with no file yet

    @classmethod
    def read(cls, path: Path, locate: Locate, data: Replacement) -> Self:
        places = {data.name: data} if isinstance(data, Path) else {}
        project = Project.read(path, data, lambda name: places.setdefault(name, locate(name)))
        checksums = {name: checksum(place.read_bytes()) for name, place in places.items() if place.is_file()}
        if data is not None and not isinstance(data, Path):
            checksums[FRAME] = frame_checksum(data)
        plan = read_bytes(path, limits.PLAN_BYTES)
        manifest = AppendixManifest(
            software=software() | {name: version(name) for name in TYPESETTING},
            seed=project.plan.study.seed,
            plan=path.name,
            plan_sha256=checksum(plan),
            inputs=checksums,
            data=data.name if isinstance(data, Path) else project.plan.data.file if data is None else FRAME,
        )
        return cls(project, plan, places, manifest)


@dataclass(frozen=True)
class Appendix(Inputs):
    """An appendix's results, ready to be written."""

    analysis: Analysis  # as the manuscript has it
    results: StudyResults

    @classmethod
    def of(cls, path: Path, locate: Locate, data: Replacement, resources: Resources, progress: Progress) -> Self:
        progress("Reading the plan and the data")
        inputs = Inputs.read(path, locate, data)
        if not (plan := inputs.project.plan).outcomes:
            raise InputError.at("outcomes", "is missing. An appendix documents the analysis of an outcome.")
        if plan.simulation:
            read_design(plan)  # so that its faults come before any work
        analysis = analyze_trial(plan, inputs.project.trial, progress)
        simulated = simulate_design(plan, resources, progress) if plan.simulation else None
        results = appendix_results(plan, analysis.with_results(simulation=simulated), locate, data, progress)
        return cls(**vars(inputs), analysis=analysis, results=results)

    def write(self, formats: Collection[str], progress: Progress) -> Written:
        """Every file of the appendix folder, with its manifest. Nothing is yet put on disk."""
        plan, record = self.project.plan, self.results.to_json()
        programs = _programs(self.analysis, self.project.templates)
        letter = plan.report.model_copy(update={"paper": "letter", "layout": "article"})
        project, data = replace(self.project, plan=plan.model_copy(update={"report": letter})), self.manifest.data
        sources = {key: [] if each.is_summarized else [data, each.file] for key, each in plan.outcomes.items()}
        sources["adverse_events"] = [data, plan.adverse_events.file if plan.adverse_events else None]
        estimands = {key: outcome.estimand for key, outcome in plan.outcomes.items()}
        files_of = {key: list(dict.fromkeys(filter(None, names))) for key, names in sources.items()}
        seen = {"manifest": self.manifest, "estimands": estimands, "sources": files_of, "programs": programs}
        written = project.render("appendix", replace(self.analysis, results=self.results), formats, progress, **seen)
        files = written.files | {program["path"]: program["text"].encode() for program in programs}
        files |= {RESULTS: record.encode(), TABLE: flat_table(json.loads(record)), PLAN: self.plan}
        made = sorted(set(formats) - ({"pdf"} if written.failure else set()))
        checksums = {name: checksum(content) for name, content in sorted(files.items())}
        listed = {"formats": made, "text_sha256": checksum(written.text.encode()), "files": checksums}
        manifest = self.manifest.model_copy(update=listed)
        return replace(written, files=files | {MANIFEST: manifest.to_json().encode()})

    def origin(self, plan: Path, folder: Path) -> bytes:
        """Each input's path from the folder and in full, so that the two may be moved together or apart."""
        places = {name: place.resolve() for name, place in (self.places | {PLAN: plan}).items()}
        return json.dumps({name: _ways(folder.resolve(), place) for name, place in places.items()}, indent=1).encode()


def _ways(folder: Path, place: Path) -> list[str]:
    relative = [os.path.relpath(place, folder)] if place.drive == folder.drive else []
    return relative if place.is_relative_to(folder) else [*relative, str(place)]


def _programs(analysis: Analysis, overrides: Path | None) -> list[dict[str, str]]:
    """Each fit's program in each tool, as the `outcome`, `model`, `prior`, `tool`, `path` and `text`."""
    jinja, programs = environment({}, overrides, html=False), []
    for key, model in program_models(analysis).items():
        for tool, suffix in TOOLS.items():
            text = jinja.get_template(f"programs/{tool}.{suffix}").render(fit=model, tool=tool).strip() + "\n"
            programs.append(key.fields | {"tool": tool, "path": f"programs/{tool}/{model.name}.{suffix}", "text": text})
    return programs
