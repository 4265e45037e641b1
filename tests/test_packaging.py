"""The installation as a whole: the demo from a wheel on every core, and from the checkout on one."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.processes import command
from tests.support import ROOT, assert_inside_margins, assert_sound, read_page


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An unpacked wheel, with the demo that it wrote."""
    folder = tmp_path_factory.mktemp("wheel")
    source, site = folder / "source", folder / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "output", "build", "*.egg-info", "__pycache__"))
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, source],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    done = command("demo", cwd=site, env=os.environ | {"PYTHONPATH": str(site)})
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    return site


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
def test_the_demo_runs_from_a_wheel_outside_the_checkout(site):
    modules = {path.relative_to(ROOT) for top in ("analyses", "reporter") for path in (ROOT / top).rglob("*.py")}
    assert [module for module in modules if not (site / module).is_file()] == []
    assert (site / "output/demo/manuscript.html").stat().st_size > 100_000


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
def test_the_demo_gives_the_same_bytes_on_one_core_and_on_all(site, tmp_path, pango):
    one_core = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])" * (sys.platform == "linux")
    done, on_all = command("demo", "--out", tmp_path, before=one_core), site / "output/demo"
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    files = [path.relative_to(on_all) for path in on_all.rglob("*.*") if path.is_file()]
    assert {"results.json", "manuscript.html", "manuscript.pdf", "demo.toml"} <= set(map(str, files))
    assert [name for name in files if (on_all / name).read_bytes() != (tmp_path / name).read_bytes()] == []
    page = read_page(on_all / "manuscript.html")
    assert_sound(page)
    assert "All data in this report are simulated" in page.text_content()
    assert_inside_margins(on_all / "manuscript.pdf")


def test_the_statistics_import_nothing_from_the_application():
    sources = {path: path.read_text() for path in (ROOT / "analyses").rglob("*.py")}
    assert len(sources) > 10
    assert [
        path for path, text in sources.items() if re.search(r"(from|import) (reporter|matplotlib|pandas|jinja2)", text)
    ] == []
