"""A full disk, a read-only folder and Ctrl-C: a clear message, and nothing lost."""

import os
import shutil
import signal
import subprocess
import sys
import zlib

import pytest

import reporter
from tests.processes import LINUX_ONLY, quick_command
from tests.support import ROOT, WEAK, continuous, measurements

pytestmark = pytest.mark.slow

WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override"] if sys.platform == "linux" and os.geteuid() == 0 else []


def start(*arguments, before="", through=()):
    program = f"{before}\nfrom reporter.cli import main; main()"
    command = [*through, sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, start_new_session=True)


def contents(folder):
    return {path: zlib.crc32(path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    measurements().to_csv(folder / "data.csv", index=False)
    (folder / "plan.toml").write_text(continuous(WEAK))
    reporter.manuscript(folder / "plan.toml", out=folder / "out", formats="html,tables")
    return folder


@pytest.fixture
def earlier(finished, tmp_path):
    """A finished run, and the arguments of another that would replace it."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    measurements(seed=1).to_csv(tmp_path / "data.csv", index=False)
    before = contents(tmp_path / "out")
    yield "manuscript", tmp_path / "plan.toml", "--out", tmp_path / "out"
    assert contents(tmp_path / "out") == before


def assert_clear(process, words):
    message = process.communicate()[1] if isinstance(process, subprocess.Popen) else process.stderr
    assert (process.returncode, words in message, "Traceback" in message) == (1, True, False), message


@LINUX_ONLY
@pytest.mark.parametrize(("room", "formats"), [(1000, "html"), (300_000, "html"), (300_000, "pdf,figures")])
def test_a_full_disk(earlier, tmp_path, room, formats):
    full = f"import resource, tempfile\ntempfile.tempdir = {str(tmp_path)!r}\n"
    full += f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    assert_clear(quick_command(*earlier, "--format", formats, before=full), "File too large")


@LINUX_ONLY
@pytest.mark.parametrize("locked", [".", "tables", ".reporter"])
def test_a_folder_or_a_file_that_cannot_be_replaced(earlier, tmp_path, locked):
    (tmp_path / "out" / locked).chmod(0o555)
    process = start(*earlier, "--format", "tables", through=WITHOUT_PRIVILEGE)
    assert_clear(process, "Permission denied. Earlier output is as it was")
    (tmp_path / "out" / locked).chmod(0o755)


@LINUX_ONLY
@pytest.mark.parametrize("module", ["scipy", "matplotlib", "weasyprint"])
def test_ctrl_c(earlier, module):
    """It reaches every process of the job, at the moment when the main one turns to this library."""
    hook = f"""import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
def press(event, details, home=os.getpid()):
    if event == "import" and details[0] == "{module}" and os.getpid() == home:
        os.killpg(0, {signal.SIGINT:d})
sys.addaudithook(press)"""
    process = start(*earlier, before=hook)
    assert_clear(process, "Interrupted")
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
