import os
from itertools import count

import pytest

pytest.register_assert_rewrite("tests.support")

import reporter  # noqa: E402
from reporter.render.pdf import MissingLibraryError, load_weasyprint  # noqa: E402
from reporter.render.printing import Printer  # noqa: E402
from tests.support import Report, assert_sound, shared  # noqa: E402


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
def run(tmp_path):
    """Run a plan on rows given as a DataFrame, text or bytes. Any HTML that it writes is checked."""
    folders = count()

    def run(plan, data=None, formats=(), name="data.csv"):
        folder = tmp_path / str(next(folders))
        folder.mkdir()
        (folder / "plan.toml").write_bytes(plan if isinstance(plan, bytes) else plan.encode())
        if data is not None:
            content = data if isinstance(data, str | bytes) else data.to_csv(index=False)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        report = Report(reporter.manuscript(folder / "plan.toml", out=folder / "out", formats=formats), folder / "out")
        if "html" in formats:
            assert_sound(report.page)
        return report

    return run


@pytest.fixture
def write(run):
    return lambda plan, data=None: run(plan, data, "html")


@pytest.fixture
def refusal(run):
    """The message with which a plan or its data is refused."""

    def refusal(*arguments, **options):
        with pytest.raises(reporter.InputError) as refused:
            run(*arguments, **options)
        return str(refused.value)

    return refusal


@pytest.fixture(scope="session")
def shared_report(tmp_path_factory):
    """The manuscript of one of the reference plans, built once."""
    built = {}

    def report(name, formats="html"):
        if (name, formats) not in built:
            folder = tmp_path_factory.mktemp(name)
            results = reporter.manuscript(shared("plans", f"{name}.toml"), out=folder, formats=formats)
            built[name, formats] = Report(results, folder)
            assert_sound(built[name, formats].page)
        return built[name, formats]

    return report
