"""Fixtures. Ask for the least that a test looks at: `read` fits nothing, `run` words nothing, `word` draws nothing."""

# ruff: noqa: E402

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads: each core already has a worker

import gc
import pickle
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
import pytest

pytest.register_assert_rewrite("tests.support", "tests.monitored")

import reporter
from reporter.base import executor
from reporter.base.progress import silent
from reporter.commands.demo.simulated_trial import demo_files
from reporter.commands.project import Project
from reporter.estimation import imputation, study
from reporter.estimation.study import analyze_trial, describe_trial
from reporter.render.document import compose
from reporter.render.figures.catalog import Catalog
from reporter.render.html import serialize
from reporter.render.output_formats import Printer
from reporter.render.pdf import MissingLibraryError, load_weasyprint
from reporter.render.views import context
from reporter.trial.trial import Trial
from tests import monitored
from tests.reporter.reading import Folder
from tests.support import Report, assert_sound, measurements, read_page, shared


def pytest_collection_finish():
    """As in the command, collect garbage seldom, and never among the modules."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(scope="session", autouse=True)
def one_process():
    """Forked copies would compete with the other workers, and lose what they had loaded. A subprocess still forks.

    Each outcome's analysis is still pickled, as it must be to come back from a copy.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(study, "in_processes", lambda tasks: pickle.loads(pickle.dumps(executor.in_processes(tasks))))
        patch.setattr(executor, "MOST_PROCESSES", 1)
        yield


@pytest.fixture(scope="session")
def pango():
    """Skips a test that needs a PDF on a machine that cannot make one, except in CI."""
    try:
        load_weasyprint()
    except MissingLibraryError:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the Pango library is missing")


@pytest.fixture(scope="session", autouse=True)
def pdfs_need_pango(request):
    """Gives `pango` to each test that makes a PDF in this process. One that makes it in another must ask."""
    files = Printer.files

    def checked(printer, progress):
        if "pdf" in printer.formats:
            request.getfixturevalue("pango")
        return files(printer, progress)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Printer, "files", checked)
        yield


@pytest.fixture
def save(tmp_path):
    """Put a plan into a new folder, with rows given as a DataFrame, text or bytes. Returns the plan's path."""
    folders = count()

    def save(plan, data=None, name="data.csv"):
        folder = tmp_path / str(next(folders))
        folder.mkdir()
        (folder / "plan.toml").write_bytes(plan if isinstance(plan, bytes) else plan.encode())
        if data is not None:
            content = data if isinstance(data, str | bytes) else data.to_csv(index=False)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / "plan.toml"

    return save


@dataclass
class Reading:
    trial: Trial
    results: reporter.Results  # the counts and the priors


@pytest.fixture
def read(save):
    """Read a plan and its rows, and fit nothing."""

    def read(plan, data=None, name="data.csv"):
        project = Project.read(save(plan, data, name), None)
        return Reading(project.trial, describe_trial(project.plan, project.trial).results)

    return read


@pytest.fixture
def refusal(read):
    """The message with which a plan or its data is refused, before any fit."""

    def refusal(*arguments, **options):
        with pytest.raises(reporter.InputError) as refused:
            read(*arguments, **options)
        return str(refused.value)

    return refusal


@pytest.fixture
def run(save):
    """Run a plan, by default for its results alone. Any HTML that it writes is checked."""

    def run(plan, data=None, formats=(), name="data.csv"):
        path = save(plan, data, name)
        report = Report(reporter.manuscript(path, out=path.parent / "out", formats=formats), path.parent / "out")
        if "html" in formats:
            assert_sound(report.page)
        return report

    return run


@pytest.fixture
def word(save):
    """The checked text and tables of a manuscript. Its figures, which take most of the time, are not drawn."""

    def word(plan, data=None):
        project = Project.read(path := save(plan, data), None)
        analysis = analyze_trial(project.plan, project.trial, silent)
        seen = {"s": None, "text": project.text, "paper": project.plan.report.paper, "draw": Catalog(analysis.outcomes)}
        document = compose("manuscript", context(analysis.results) | seen, project.templates)
        page = serialize(document.root, "", dict.fromkeys(document.drawings, ""))
        path.with_name("manuscript.html").write_text(page, encoding="utf-8")
        report = Report(reporter.Results.of(analysis.results), path.parent)
        assert_sound(report.page)
        return report

    return word


@pytest.fixture
def write(run):
    """A whole manuscript in HTML."""
    return lambda plan, data=None: run(plan, data, "html")


@pytest.fixture
def appendix(tmp_path):
    """An appendix's results, with its files in `tmp_path / "out"`. Any document is checked."""

    def appendix(plan, rows=None, formats=()):
        (tmp_path / "plan.toml").write_text(plan)
        if rows is not None:
            rows.to_csv(tmp_path / "data.csv", index=False)
        results = reporter.appendix(tmp_path / "plan.toml", out=tmp_path / "out", formats=formats)
        if formats:
            assert_sound(read_page(tmp_path / "out/appendix.html"))
        return results

    return appendix


@pytest.fixture(scope="session")
def shared_report(tmp_path_factory):
    """The manuscript of one of the reference plans, built once in each worker. An `xdist_group` keeps it to one."""
    built = {}

    def report(name, formats="html"):
        if (name, formats) not in built:
            folder = tmp_path_factory.mktemp(name)
            results = reporter.manuscript(shared("plans", f"{name}.toml"), out=folder, formats=formats)
            built[name, formats] = Report(results, folder)
            assert_sound(built[name, formats].page)
        return built[name, formats]

    return report


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def demo(tmp_path):
    """The demo's plan and data, as a running trial."""
    for name, content in demo_files().items():
        (tmp_path / name).write_bytes(content)
    return monitored.Trial(tmp_path)


@pytest.fixture
def visits(tmp_path):
    """Writes the columns of `y` under these labels, and gives the participants."""

    def visits(y, labels=("Week 2", "Week 6", "Week 12")):
        rows = measurements(len(y))
        long = pd.DataFrame({"id": np.repeat(rows.id, len(labels)), "visit": [*labels] * len(y), "y": y.ravel()})
        long.to_csv(tmp_path / "visits.csv", index=False)
        return rows

    return visits


@pytest.fixture
def no_shift(monkeypatch):
    """For a test of imputation that looks at no shift of the imputed outcomes. Each refits every imputation."""
    monkeypatch.setattr(imputation, "SHIFTS", imputation.SHIFTS[:1])


@pytest.fixture
def largest_shift(monkeypatch):
    """For one that looks at none but the largest."""
    monkeypatch.setattr(imputation, "SHIFTS", (imputation.SHIFTS[0], imputation.SHIFTS[-1]))
