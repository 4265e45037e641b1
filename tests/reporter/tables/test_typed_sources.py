"""SAS, Stata, SPSS and Parquet files give the values that their own programs show."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from reporter.commands.project import Project
from tests.reporter.reading import mended
from tests.support import ROOT, continuous, measurements, plan

ROWS = measurements(12)
PLAN = continuous()
WRITERS = {"dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport, "sav": pyreadstat.write_sav}
DAY = (date(2013, 4, 3) - date(1960, 1, 1)).days


def saved(folder, rows, kind="dta", **options):
    folder.name = f"data.{kind}"
    WRITERS[kind](rows, str(folder.path / folder.name), **options)
    return folder


@pytest.mark.parametrize(
    ("kind", "display", "first", "step"),
    [
        *(("dta", each, DAY, 1) for each in ("%td", "%tdDD/NN/CCYY", "%tdMon_dd,_CCYY", "%-td", "%dD_m_Y")),
        *(("dta", each, DAY * 864e5 + 3e6, 864e5) for each in ("%tc", "%tcCCYY-NN-DD_HH:MM", "%tC", "%tcHH:MM")),
        *(("xpt", each, DAY, 1) for each in ("DATE9.", "WORDDATE18.", "MONYY7.", "YYMMDDC10.", "NLDATE20.", "YYQ6.")),
        *(("xpt", each, DAY * 86400 + 60, 86400) for each in ("DATETIME20.", "DTDATE9.", "E8601DZ25.", "E8601DN10.")),
        *(("sav", each, (DAY + 137_775) * 86400, 86400) for each in ("ADATE10", "MOYR8", "DATETIME20")),
    ],
)
def test_dates_under_any_display_format(folder, kind, display, first, step):
    saved(folder, ROWS.assign(day=first + step * np.arange(12.0)), kind, variable_format={"day": display})
    assert folder.trial(continuous('[monitoring]\nenrolled = "day"')).rows.enrolled == (
        date(2013, 4, 3),
        date(2013, 4, 14),
    )
    assert "holds dates" in folder.refusal(PLAN.replace('column = "y"', 'column = "day"'))


@pytest.mark.parametrize(
    ("kind", "display", "hour"),
    [("xpt", "TIME8.", 3600), ("xpt", "MMSS.", 3600), ("sav", "TIME8", 3600), ("dta", "%tcHH:MM", 36e5)],
)
def test_durations_past_a_day(folder, kind, display, hour):
    saved(folder, ROWS.assign(y=ROWS.y * hour), kind, variable_format={"y": display})
    assert folder.y(plan('type = "continuous"\nunit = "hours"')) == pytest.approx(ROWS.y)


@pytest.mark.parametrize("name", ["data.dta", "data.parquet", "data.csv"])
def test_four_byte_floats(folder, name):
    rows = ROWS.assign(arm=[0, 0.1] * 6, y=[99.9, *ROWS.y[1:]]).astype({"arm": "float32", "y": "float32"})
    folder.name, text = name, "variables.y.missing = 99.9\n" + continuous(arms="control = 0")
    if name == "data.csv":  # as a program that has widened them writes it
        folder.save(rows.astype({"y": float}))
    else:
        (rows.to_stata if name == "data.dta" else rows.to_parquet)(folder.path / name)
    trial = folder.trial(text)
    assert trial.arms[1] == "0.1"
    assert trial.endpoints[0].y == pytest.approx(
        [np.nan, *ROWS.y[1:]], nan_ok=True, rel=1e-7 if "csv" in name else 1e-15
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_bytes_are_text(folder, encoding):
    rows = ROWS.assign(arm=[each.encode(encoding) for each in ["placebo", "médicament"] * 6])
    path = folder.save(rows.to_parquet(), "data.parquet").plan(PLAN)
    assert Project.read(path, None).trial.arms == Project.read(path, rows).trial.arms == ["placebo", "médicament"]


def test_a_difference_of_dates_in_a_dataframe(folder):
    path = folder.save("").plan(plan('type = "continuous"\nunit = "days"'))
    rows = ROWS.assign(y=pd.to_timedelta(ROWS.y, unit="D"))
    assert Project.read(path, rows).trial.endpoints[0].y == pytest.approx(ROWS.y)


def test_a_sas_file_that_is_read_out_of_step_is_refused(folder):
    path = ROOT / "tests/fixtures/trial.sas7bdat"
    value = np.float64(pyreadstat.read_sas7bdat(path)[0].y[0]).tobytes()
    folder.save(path.read_bytes().replace(value, value[4:] + bytes(4)), "data.sas7bdat")
    assert "Export it from SAS again" in folder.refusal(continuous(arms="control = 1"))


def test_an_unreadable_catalog_leaves_the_codes(folder, caplog):
    shutil.copy(ROOT / "tests/fixtures/trial.sas7bdat", folder.path / "data.sas7bdat")
    folder.name, text = "data.sas7bdat", continuous(arms="control = 1")
    assert folder.save(b"not a catalog" * 100, "formats.sas7bcat").trial(text).sizes == [12, 12]
    assert "formats.sas7bcat cannot be read" in caplog.text
    assert "its value labels are not used" in folder.check(text)


PAIN = [0, 2, 3, 5, 6, 7, 10, 4, 3, 5]


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_labelled_codes_are_missing_and_anchors_are_values(folder, kind):
    labels = {0: "No pain", 2: "Mild", 10: "Worst pain", 98: "Not done", 99: "Refused"}
    saved(folder, ROWS.assign(y=[*PAIN, 98.0, 99.0]), kind, variable_value_labels={"y": labels})
    assert folder.y(PLAN) == pytest.approx([*PAIN, np.nan, np.nan], nan_ok=True)
    assert 'row 11, column y: "98" (Not done) is read as missing' in folder.check(PLAN)


@pytest.mark.parametrize("code", [-1, 13, 97])
def test_a_labelled_value_apart_from_the_scale(folder, code):
    saved(folder, ROWS.assign(y=[*PAIN, 1.0, code]), variable_value_labels={"y": {0: "No pain", code: "Too ill"}})
    message = folder.refusal(PLAN)
    assert f'"{code}" (Too ill)' in message and "No pain" not in message
    assert np.isnan(folder.y(mended(PLAN, message, "missing", code))[-1])
    assert folder.y(mended(PLAN, message, "real", code))[-1] == code


@pytest.mark.parametrize(
    ("code", "label"), [(0, "Too ill"), (100, "Withdrew"), (70, "Not weighed"), (76, "Died"), (64, "N/A")]
)
def test_a_labelled_code_that_could_pass_for_a_measurement(folder, code, label):
    saved(folder, ROWS.assign(y=[*np.arange(65.0, 76), code]), variable_value_labels={"y": {code: label}})
    assert f'"{code}" ({label})' in folder.refusal(PLAN)


def test_a_covariate_with_some_labels(folder):
    text = continuous('adjust = ["age"]')
    saved(folder, ROWS.assign(age=[99.0, *ROWS.age[1:]]), variable_value_labels={"age": {99: "Unknown"}})
    assert folder.covariate(text).values == pytest.approx([np.nan, *ROWS.age[1:]], nan_ok=True)
    message = saved(folder, ROWS.assign(age=[*PAIN, 1.0, 2]), variable_value_labels={"age": {2: "Mild"}}).refusal(text)
    assert "missing" not in message
    assert folder.covariate(mended(text, message, "type", '"numeric"')).values.tolist() == [*PAIN, 1, 2]
