import shutil
import subprocess
import sys
import zipfile

from tests.support import ROOT


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "output", "build", "*.egg-info", "__pycache__"))
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    modules = {path.relative_to(source) for top in ("analyses", "reporter") for path in (source / top).rglob("*.py")}
    assert [module for module in modules if not (site / module).is_file()] == []
    subprocess.run([sys.executable, "-m", "reporter", "demo", "--format", "html"], cwd=site, check=True)
    assert (site / "output/demo/manuscript.html").stat().st_size > 100_000
