"""Input past each limit is refused before it costs much."""

import zipfile

import pytest

from reporter.base import limits
from tests.designs import design
from tests.processes import LINUX_ONLY, quick_command
from tests.support import continuous, measurements, plan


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
CAPS = """import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))"""


def test_every_limit_is_tried():
    assert {name for name in vars(limits) if name.isupper()} <= set(PAST)


@LINUX_ONLY
@pytest.mark.parametrize("name", PAST)
@pytest.mark.slow
def test_input_past_a_limit_is_refused_within_caps_on_memory_and_time(tmp_path, name):
    (text, rows), limit = PAST[name], getattr(limits, name.partition(",")[0])
    (tmp_path / "plan.toml").write_text(text)
    if rows is not None:
        rows(tmp_path / "data.csv") if callable(rows) else rows.to_csv(tmp_path / "data.csv", index=False)
    command = "simulate" if "[simulation]" in text else "manuscript"
    process = quick_command(command, tmp_path / "plan.toml", "--out", tmp_path / "out", "--format", "html", before=CAPS)
    message = process.stderr.replace(",", "")
    assert (process.returncode, str(limit // 10**6 if "BYTES" in name else limit) in message) == (2, True), message
    assert not (tmp_path / "out").exists()
