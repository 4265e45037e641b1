"""A full disk, a read-only folder, Ctrl-C, and input past each limit: a clear message, and nothing lost."""

import os
import signal
import subprocess
import sys
import zipfile
import zlib

import pytest

import reporter
from reporter.base import limits
from tests.simulation.designs import design
from tests.support import ROOT, continuous, measurements, plan

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits on a process")
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override"] if sys.platform == "linux" and os.geteuid() == 0 else []


def start(*arguments, before="", through=(), scratch=None):
    program = f"import resource\n{before}\nfrom reporter.cli import main; main()"
    environment = os.environ | ({"TMPDIR": str(scratch)} if scratch else {})
    command = [*through, sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def contents(folder):
    return {path: zlib.crc32(path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def earlier(tmp_path):
    """A finished run, and the arguments of another that would replace it."""
    measurements().to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "plan.toml").write_text(continuous())
    reporter.manuscript(tmp_path / "plan.toml", out=tmp_path / "out", formats="html,tables")
    measurements(seed=1).to_csv(tmp_path / "data.csv", index=False)
    before = contents(tmp_path / "out")
    yield "manuscript", tmp_path / "plan.toml", "--out", tmp_path / "out"
    assert contents(tmp_path / "out") == before


def assert_clear(process, words):
    message = process.communicate()[1]
    assert (process.returncode, words in message, "Traceback" in message) == (1, True, False), message


@pytest.mark.parametrize(("room", "formats"), [(1000, "html"), (300_000, "html"), (300_000, "pdf,figures")])
def test_a_full_disk(earlier, tmp_path, room, formats):
    full = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    assert_clear(start(*earlier, "--format", formats, before=full, scratch=tmp_path), "File too large")


@pytest.mark.parametrize("locked", [".", "tables", ".reporter"])
def test_a_folder_or_a_file_that_cannot_be_replaced(earlier, tmp_path, locked):
    (tmp_path / "out" / locked).chmod(0o555)
    process = start(*earlier, "--format", "html,tables", through=WITHOUT_PRIVILEGE)
    assert_clear(process, "Permission denied. Nothing was changed")
    (tmp_path / "out" / locked).chmod(0o755)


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


def _many(template, count):
    return "\n".join(template.format(at) for at in range(count + 1))


def _rows(count, **columns):
    return measurements(count).assign(**columns)


def _sparse_file(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


def _bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/a.xml", "w") as part,
    ):
        for _ in range(limits.FILE_BYTES // 10**7 + 1):
            part.write(bytes(10**7))


def _wide(path):
    names = [f"x{at}" for at in range(98)]
    path.write_text(",".join(["arm", "y", *names]) + f"\n{'1,' * 99}1" * (limits.CELLS // 100 + 1))


OUTCOME = '[outcomes.z{}]\ntype = "continuous"\ncolumn = "y"\nbetter = "lower"'
REPEATED = 'type = "repeated"\nfile = "data.csv"\nvisit = "week"\nprimary_visit = 1'
# For each limit: a plan, and the rows or what writes them
PAST = {
    "PLAN_BYTES": (continuous("#" * limits.PLAN_BYTES), None),
    "FILE_BYTES": (continuous(), _sparse_file),
    "FILE_BYTES, unpacked": (continuous().replace(".csv", ".xlsx"), lambda path: _bomb(path.with_suffix(".xlsx"))),
    "ROWS": (continuous(), lambda path: path.write_text("arm,y\n" + "placebo,1\ndrug,2\n" * limits.ROWS)),
    "CELLS": (continuous(f"adjust = {[f'x{at}' for at in range(98)]}"), _wide),
    "ARMS": (continuous(), _rows(130, arm=["placebo", *"abcdefghijkl"] * 10)),
    "OUTCOMES": (continuous(_many(OUTCOME, limits.OUTCOMES)), None),
    "COVARIATES": (continuous('adjust = ["site"]'), _rows(1020, site=[f"s{at // 10}" for at in range(1020)])),
    "LEVELS": (continuous('cluster = "id"'), _rows(limits.LEVELS + 1)),
    "PRIORS": (continuous(_many("priors.p{} = {{}}", limits.PRIORS)), None),
    "CANDIDATES": (continuous(f'adjust = {list("abcdefg")}\ncandidates = "all"'), None),
    "SUBGROUPS": (continuous('subgroups = ["id"]'), _rows(limits.SUBGROUPS + 1)),
    "VISITS": (plan(REPEATED, data='id = "id"'), _rows(limits.VISITS + 1, week=range(limits.VISITS + 1))),
    "ORDINAL_LEVELS": (plan(f'type = "ordinal"\nlevels = {[*range(limits.ORDINAL_LEVELS + 1)]}'), None),
    "IMPUTATIONS": (continuous(f'missing = {{ method = "impute", imputations = {limits.IMPUTATIONS + 1} }}'), None),
    "LOOKS": (continuous(f"[monitoring]\nlooks = {[*range(1, limits.LOOKS + 2)]}"), None),
    "CHAINS": (continuous(f"[mcmc]\nchains = {limits.CHAINS + 1}"), None),
    "DRAWS": (continuous(f"[mcmc]\niterations = {limits.DRAWS // 4 + 1}"), None),
    "SCENARIOS": (design("mean", more=_many("scenarios.s{} = {{ treatment = 1, sd = 1 }}", limits.SCENARIOS)), None),
    "REPLICATES": (design("mean", limits.REPLICATES + 1), None),
    "SIMULATED": (design("mean").replace("participants = 80", f"participants = {limits.SIMULATED + 1}"), None),
}
CAPS = "resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)); resource.setrlimit(resource.RLIMIT_CPU, (60, 60))"


def test_every_limit_is_tried():
    assert {name for name in vars(limits) if name.isupper()} <= set(PAST)


@pytest.mark.parametrize("name", PAST)
def test_input_past_a_limit_is_refused_within_caps_on_memory_and_time(tmp_path, name):
    (text, rows), limit = PAST[name], getattr(limits, name.partition(",")[0])
    (tmp_path / "plan.toml").write_text(text)
    if rows is not None:
        rows(tmp_path / "data.csv") if callable(rows) else rows.to_csv(tmp_path / "data.csv", index=False)
    command = "simulate" if "[simulation]" in text else "manuscript"
    process = start(command, tmp_path / "plan.toml", "--out", tmp_path / "out", "--format", "html", before=CAPS)
    message = process.communicate()[1].replace(",", "")
    assert (process.returncode, str(limit // 10**6 if "BYTES" in name else limit) in message) == (2, True), message
    assert not (tmp_path / "out").exists()
