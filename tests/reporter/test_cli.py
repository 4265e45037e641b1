import os
import re
import subprocess
import sys

import pytest

import reporter
from tests.support import ROOT, assert_inside_margins, assert_sound, continuous, measurements, read_page


def command(*arguments, before="", **options):
    program = f"{before}\nfrom reporter.cli import main; main()"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)],
        env=environment,
        text=True,
        **({"capture_output": True} | options),
    )


@pytest.fixture
def plan(tmp_path):
    measurements().to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "trial.toml").write_text(continuous())
    return tmp_path / "trial.toml"


def test_the_demo_gives_the_same_bytes_on_one_core_and_on_all(tmp_path, pango):
    one_core = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])" * (sys.platform == "linux")
    for name, before in (("a", ""), ("b", one_core)):
        done = command("demo", "--out", tmp_path / name, before=before)
        assert (done.returncode, done.stdout) == (0, ""), done.stderr
    files = [path.relative_to(tmp_path / "a") for path in (tmp_path / "a").rglob("*.*") if path.is_file()]
    assert {"results.json", "manuscript.html", "manuscript.pdf", "demo.toml"} <= set(map(str, files))
    assert [
        name for name in files if (tmp_path / "a" / name).read_bytes() != (tmp_path / "b" / name).read_bytes()
    ] == []
    page = read_page(tmp_path / "a/manuscript.html")
    assert_sound(page)
    assert "All data in this report are simulated" in page.text_content()
    assert_inside_margins(tmp_path / "a/manuscript.pdf")


def test_the_demo_has_an_appendix_with_operating_characteristics(tmp_path):
    reporter.demo(out=tmp_path, formats="html")
    page = read_page(tmp_path / "appendix.html")
    assert_sound(page)
    assert "the type I error rate was" in page.text_content()
    assert list(page.iter("mark")) == []
    assert reporter.verify(tmp_path).differences == []


def test_bad_input_exits_2_and_leaves_earlier_output(plan):
    assert command("analyze", plan, cwd=plan.parent).returncode == 0
    results = plan.parent / "output/trial/results.json"
    before = results.read_bytes()
    plan.write_text(continuous("colour = 1"))
    done = command("analyze", plan, cwd=plan.parent)
    assert (done.returncode, results.read_bytes()) == (2, before)
    assert done.stderr.startswith("1 problem to mend:\n  outcomes.y.colour: is not a known key.")


def test_without_pango_the_other_formats_are_written(plan):
    no_pango = "import cffi\ndef refuse(*a): raise OSError('no such library')\ncffi.FFI.dlopen = refuse"
    done = command("manuscript", plan, "--format", "html,pdf", before=no_pango, cwd=plan.parent)
    assert (done.returncode, done.stdout) == (0, "")
    assert re.search("apt-get install.*brew install.*pacman", done.stderr, re.DOTALL)
    assert {path.name for path in (plan.parent / "output/trial").glob("manuscript.*")} == {"manuscript.html"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_is_shown_on_a_terminal(plan, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    command("analyze", plan, cwd=plan.parent, capture_output=False, stderr=terminal)
    assert b"Fitting the unadjusted model" in os.read(screen, 1 << 16)


def test_help_loads_no_numerical_library():
    report = (
        "import atexit, sys; atexit.register(lambda: print(sorted({'numpy', 'scipy', 'pandas'} & set(sys.modules))))"
    )
    assert command("--help", before=report).stdout.endswith("[]\n")


def test_the_statistics_import_nothing_from_the_application():
    sources = {path: path.read_text() for path in (ROOT / "analyses").rglob("*.py")}
    assert len(sources) > 10
    assert [
        path for path, text in sources.items() if re.search(r"(from|import) (reporter|matplotlib|pandas|jinja2)", text)
    ] == []
