"""The command's exit status, messages and progress."""

import os
import re
import sys

import pytest

from tests.processes import command, quick_command
from tests.support import WEAK, continuous, measurements


@pytest.fixture
def plan(tmp_path):
    measurements().to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "trial.toml").write_text(continuous(WEAK))
    return tmp_path / "trial.toml"


def test_bad_input_exits_2_and_leaves_earlier_output(plan):
    assert quick_command("analyze", plan, cwd=plan.parent).returncode == 0
    results = plan.parent / "output/trial/results.json"
    before = results.read_bytes()
    plan.write_text(continuous("colour = 1"))
    done = quick_command("analyze", plan, cwd=plan.parent)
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
