"""`reporter verify` accepts what is untouched, wherever it is, and names whatever was changed."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import reporter
from reporter.base.output import checksum
from reporter.cli import main
from tests.support import ROOT, continuous, measurements

PLAN = continuous('adjust = ["age"]\npriors.p.effect = { mean = 0, sd = 4 }\n[text]\nethics = "ethics.md"')


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    (folder / "plan.toml").write_text(PLAN)
    (folder / "ethics.md").write_text("Approved.")
    measurements().to_csv(folder / "data.csv", index=False)
    reporter.appendix(folder / "plan.toml", out=folder / "out", formats="html")
    return folder


@pytest.fixture
def trial(original, tmp_path):
    return shutil.copytree(original, tmp_path / "trial")


def verify(*arguments):
    outcome = CliRunner().invoke(main, ["verify", *map(str, arguments)])
    return outcome.exit_code, outcome.stderr


def edit(path, old, new, cover=False):
    """To `cover` an edit is to bring the manifest into line with it."""
    before = path.read_bytes().decode()
    assert old in before
    was = checksum(path.read_bytes())
    path.write_bytes(before.replace(old, new, 1).encode())
    if cover:
        edit(
            path.parent / "appendix-manifest.json",
            f'"{path.name}": "{was}',
            f'"{path.name}": "{checksum(path.read_bytes())}',
        )


def test_an_untouched_folder_is_accepted_and_left_as_it_is(trial):
    before = {path: path.read_bytes() for path in trial.rglob("*") if path.is_file()}
    status, words = verify(trial / "out")
    assert (status, words.count("\n")) == (0, 1)
    assert words.startswith("Verified: ")
    assert {path: path.read_bytes() for path in trial.rglob("*") if path.is_file()} == before


def test_a_changed_cell_is_named_with_what_it_moves(trial):
    edit(trial / "data.csv", f",{measurements().y[3]}", ",99")
    status, words = verify(trial / "out")
    assert status == 1
    assert "data.csv has another checksum" in words
    assert "outcomes/0/sets/0/observed/1/values/mean (" in words


def test_a_changed_cell_that_no_model_reads_is_rejected_too(trial):
    edit(trial / "data.csv", ",F,", ",M,")
    assert verify(trial / "out") == (
        1,
        "Not verified:\n  data.csv has another checksum than the one that was analyzed.\n",
    )


@pytest.mark.parametrize("cover", [False, True])
def test_a_changed_prior_is_rejected(trial, cover):
    edit(trial / "out/appendix-plan.toml", "sd = 4", "sd = 4.1", cover)
    status, words = verify(trial / "out")
    assert (status, "appendix-plan.toml was changed" in words) == (1, not cover)
    assert "stored 4.0, repeated 4.1" in words


@pytest.mark.parametrize("cover", [False, True])
def test_a_changed_result_is_rejected(trial, cover):
    p = json.loads((trial / "out/results.json").read_text())["estimates"][0]["p_benefit"]
    edit(trial / "out/results.json", str(p), str(p - 1e-4), cover)
    status, words = verify(trial / "out")
    assert status == 1
    assert "estimates/0/p_benefit (y, unadjusted, p, drug, mean_difference): stored" in words


@pytest.mark.parametrize(("name", "old"), [("appendix.html", "We analyzed"), ("results.csv", "estimates")])
@pytest.mark.parametrize("cover", [False, True])
def test_a_changed_file_is_rejected(trial, name, old, cover):
    edit(trial / "out" / name, old, "Changed", cover)
    status, words = verify(trial / "out")
    assert (status, name in words) == (1, True)


def test_changed_data_are_not_extracted(trial):
    edit(trial / "data.csv", ",F,", ",M,")
    with pytest.raises(reporter.ReporterError, match="another checksum"):
        reporter.extract(trial / "out", trial / "sets")
    assert not (trial / "sets").exists()


def test_a_missing_program_is_named(trial):
    (trial / "out/programs/sas/y-adjusted-p.sas").unlink()
    assert verify(trial / "out") == (1, "Not verified:\n  programs/sas/y-adjusted-p.sas is missing.\n")


def test_a_reviewer_names_where_the_inputs_are(trial, tmp_path):
    sent = shutil.copytree(trial / "out", tmp_path / "sent", ignore=shutil.ignore_patterns(".*"))
    status, words = verify(sent)
    assert (status, "--data" in words) == (2, True)
    assert verify(sent, "--data", trial)[0] == 0
    assert verify(sent, "--data", (trial / "data.csv").rename(trial / "renamed.csv"))[0] == 0
    assert verify(trial)[0] == 2


def test_data_given_in_place_of_the_plans_are_found_again(trial):
    rows = measurements(seed=5)
    rows.to_csv(trial / "later.csv", index=False)
    reporter.appendix(trial / "plan.toml", data=trial / "later.csv", out=trial / "file", formats=())
    reporter.appendix(trial / "plan.toml", data=rows, out=trial / "frame", formats=())
    assert reporter.verify(trial / "file").differences == reporter.verify(trial / "frame", data=rows).differences == []
    with pytest.raises(reporter.ReporterError, match="The DataFrame has another checksum"):
        reporter.verify(trial / "frame", data=rows.assign(sex="F"))


def test_another_processors_last_digits_are_told_from_real_differences(trial):
    """The libraries are made to take the routines of an old processor."""
    old = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"}
    command = [sys.executable, "-m", "reporter", "verify", trial / "out"]
    elsewhere = subprocess.run(command, env=os.environ | old, cwd=ROOT, capture_output=True, text=True, check=False)
    assert elsewhere.returncode == 0, elsewhere.stderr
    p = json.loads((trial / "out/results.json").read_text())["estimates"][0]["sd"]
    edit(trial / "out/results.json", str(p), str(p * (1 + 1e-12)), cover=True)
    edit(trial / "out/results.csv", str(p), str(p * (1 + 1e-12)), cover=True)
    status, words = verify(trial / "out")
    assert (status, "in their last digits only" in words) == (0, True)


def from_another_version(trial, change=lambda record: None):
    """Make the folder one that version 0.0.9 wrote, in its own words and with the `change` to its results."""
    out = trial / "out"
    record = json.loads(text := (out / "results.json").read_text())
    change(record)
    edit(out / "results.json", text, json.dumps(record), cover=True)
    edit(out / "appendix.html", "We analyzed", "We studied", cover=True)
    edit(out / "appendix-manifest.json", f'"bayes-reporter": "{reporter.__version__}"', '"bayes-reporter": "0.0.9"')
    return out


def test_another_versions_wording_fields_and_order_are_no_difference(trial):
    def change(record):
        del record["checks"], record["estimates"][0]["p_conflict"], record["rules"][next(iter(record["rules"]))]
        record["estimates"].reverse()

    status, words = verify(from_another_version(trial, change))
    assert (status, words.startswith("Verified in part: ")) == (0, True)
    assert "by their checksums alone" in words
    assert "install bayes-reporter 0.0.9 " in words


def test_another_versions_numbers_are_not_verified_nor_called_changed(trial):
    status, words = verify(from_another_version(trial, lambda record: record["estimates"][1].update(median=7.5)))
    verdict, difference, intact, agreement, *_ = words.splitlines()
    assert (status, verdict) == (1, "Not verified by this version:")
    assert difference.startswith("  estimates/1/median (y, adjusted, p, drug, mean_difference): stored 7.5, repeated -")
    assert intact.startswith("Every file and input has the checksum")
    agreeing, _, numbers, *_ = agreement.split()
    assert (int(numbers) - int(agreeing), agreement.endswith("estimates differ for: y.")) == (1, True)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda record: record["estimates"].pop(0), "(y, unadjusted, p, drug, mean_difference): stored nothing"),
        (lambda record: record["findings"].append({"kind": "gone", "outcome": "y"}), '"gone", repeated nothing'),
        (lambda record: record["fits"][0].update(burn_in=3), "Every posterior estimate agrees."),
        (lambda record: record.update(format=99), "This version cannot read results.json"),
    ],
)
def test_what_else_differs_in_another_versions_results_is_named(trial, change, said):
    status, words = verify(from_another_version(trial, change))
    assert (status, said in words) == (1, True)


@pytest.mark.parametrize(("name", "old"), [("out/results.csv", "estimates"), ("data.csv", "F")])
def test_a_changed_file_or_input_of_another_version_is_rejected(trial, name, old):
    edit(trial / name, old, "M")
    status, words = verify(from_another_version(trial))
    assert (status, name.removeprefix("out/") in words, "Every file" in words) == (1, True, False)


def test_another_versions_plan_that_this_one_refuses_is_not_called_damaged(trial):
    edit(trial / "out/appendix-plan.toml", "adjust =", "adjust_for =", cover=True)
    status, words = verify(from_another_version(trial))
    assert (status, "cannot repeat the analysis" in words, "Every file and input" in words) == (1, True, True)
