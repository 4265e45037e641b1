"""Codes, levels and identifiers are read as they were meant, and each mend that a message gives works."""

import numpy as np
import pandas as pd
import pytest

from tests.reporter.reading import mended
from tests.support import binary, continuous, measurements, plan, shared

ROWS = measurements(24)
PLAN, ADJUSTED = continuous(), continuous('adjust = ["x"]')


def with_x(values, name="x"):
    return ROWS.assign(**{name: np.repeat(np.resize(np.array(values, dtype=object), 12), 2)})


@pytest.mark.parametrize("code", [999, -99, 9999, -9, 888, 999.9, -1])
def test_a_usual_code_far_from_the_rest(folder, code):
    text = continuous().replace('column = "y"', 'column = "pain score"')
    message = folder.save(ROWS.assign(**{"pain score": [code, *ROWS.y[1:]]})).refusal(text)
    assert "row 2, column pain score" in message
    assert folder.y(mended(text, message, "missing", code)) == pytest.approx([np.nan, *ROWS.y[1:]], nan_ok=True)
    assert "is read as missing" in folder.check(mended(text, message, "missing", code))
    assert folder.y(mended(text, message, "real", code)).tolist() == [code, *ROWS.y[1:]]


@pytest.mark.parametrize(
    "values",
    [[99, 45, 60, 72], [999, 587, 3, 20], [-9, -2, 4, 7], [1234, 1, 2, 3], [9, 0, 1, 2], [-1, 0, 1, 2], [88, 1, 30, 2]],
)
def test_a_value_that_only_resembles_a_code(folder, values):
    assert set(folder.save(with_x(values)).covariate(ADJUSTED).values) == set(values)


def test_two_codes_do_not_hide_each_other(folder):
    message = folder.save(with_x([998, 999, 1, 5, 7])).refusal(ADJUSTED)
    assert '"998"' in message and '"999"' in message


def test_the_real_999_of_the_veteran_trial(folder):
    text = shared("plans", "veteran.toml").read_text().replace("..", shared().as_posix())
    assert folder.save("").y(text)[:, 0].max() == 999


def survival(status='column = "x", event = 1', unit="days"):
    return plan(f'type = "time_to_event"\nunit = "{unit}"\nstatus = {{ {status} }}')


@pytest.mark.parametrize("codes", [[1, 0, -99], [1, -99, -99, 0], [1, -99], [1, 0, 9]])
def test_a_status_code_is_not_censoring(folder, codes):
    rows = with_x(codes)
    message, code = folder.save(rows).refusal(survival()), max(codes, key=abs)
    assert f'"{code}"' in message and '"0"' not in message
    status = folder.y(mended(survival(), message, "missing", code))[:, 1]
    assert status == pytest.approx(rows.x.where(rows.x != code).astype(float), nan_ok=True)


def test_several_censoring_codes(folder):
    rows = with_x([1, 0, 2])
    message = folder.save(rows).refusal(survival())
    assert "outcomes.y.status.censored" in message and "missing" not in message
    assert folder.y(survival('column = "x", event = 1, censored = [0, 2]'))[:, 1].tolist() == (rows.x == 1).tolist()
    adam = survival('column = "CNSR", event = 0')
    assert folder.save(with_x([1, 0, 2], "CNSR")).y(adam)[:, 1].tolist() == (rows.x == 0).tolist()
    assert '"-99"' in folder.save(with_x([1, 0, -99], "CNSR")).refusal(adam)


DAYS = pd.date_range("2024-03-01", periods=24, freq="9D")


@pytest.mark.parametrize(
    "dates",
    [
        DAYS.strftime("%Y%m%d"),
        DAYS,
        DAYS.strftime("%d%b%Y"),
        *((DAYS - pd.Timestamp(day)).days for day in ("1899-12-30", "1960")),
    ],
)
def test_dates_are_no_durations(folder, dates):
    message = folder.save(with_x([0, 1]).assign(y=dates)).refusal(survival())
    assert "holds dates, where a duration" in message and "missing" not in message


def test_long_times_that_are_no_dates(folder):
    times = list(range(20_000, 20_024))
    message = folder.save(with_x([0, 1]).assign(y=times)).refusal(survival())
    assert folder.y(mended(survival(), message, "type", '"numeric"'))[:, 0].tolist() == times
    assert folder.y(survival(unit="minutes"))[:, 0].tolist() == times


@pytest.mark.parametrize("name", ["site", "SITEID", "Study centre", "race"])
def test_numbered_sites_are_categories(folder, name):
    text = continuous(f'adjust = ["{name}"]')
    assert folder.save(with_x([10, 2, 1], name)).covariate(text).levels == ["1", "2", "10"]
    assert "its numbers are read as categories" in folder.check(text)
    assert folder.covariate(f'variables."{name}".type = "numeric"\n{text}').levels is None


@pytest.mark.parametrize("name", ["sites", "hospital_days"])
def test_other_small_numbers_are_a_slope_and_check_says_so(folder, name):
    text = continuous(f'adjust = ["{name}"]')
    assert folder.save(with_x([3, 2, 1], name)).covariate(text).levels is None
    assert folder.covariate(mended(text, folder.check(text), "type", '"categorical"')).levels == ["1", "2", "3"]


def test_na_among_text_is_missing(folder):
    covariate = folder.save(with_x(["NA", "no", "yes", "no", "yes", "no"])).covariate(ADJUSTED)
    assert (covariate.levels, np.isnan(covariate.values).sum()) == (["no", "yes"], 4)
    assert 'rows 2, 3, 14, 15, column x: "NA" is read as missing' in folder.check(ADJUSTED)


@pytest.mark.parametrize("levels", [["NA", "Asia", "Europe"], ["NA", "DE", "FR"], ["N/A", "no", "yes"]])
def test_na_that_could_be_a_level(folder, levels):
    message = folder.save(with_x(levels)).refusal(ADJUSTED)
    assert folder.covariate(mended(ADJUSTED, message, "missing", f'"{levels[0]}"')).levels == levels[1:]
    assert set(folder.covariate(mended(ADJUSTED, message, "real", f'"{levels[0]}"')).levels) == set(levels)


@pytest.mark.parametrize(
    "levels",
    [
        ["<10", "10-20", ">20"],
        ["<65", "65-80", ">80"],
        ["≤5", ">5"],
        ["Under 18", "18 to 64", "65+", "Unknown"],
        ["age <50", "age >=50"],
        ["Site 2", "Site 10"],
        ["< -5", "-5 to 0", "1 to 5"],
        ["<0.5", "0.5-1.25", "1.25-10"],
        ["[5,10)", "[10,20)"],
        ["(0,5]", "(5,10]", "(10,100]"],
    ],
)
def test_bands_in_their_natural_order(folder, levels):
    assert folder.save(with_x(levels[::-1])).covariate(ADJUSTED).levels == levels


def test_check_lists_merged_spellings(folder):
    assert '"Yes" and "YES" are read as one level' in folder.save(with_x(["Yes", "Yes", "YES", "No"])).check(ADJUSTED)


@pytest.mark.parametrize("spelling", ["yes.", "\uff59\uff45\uff53"])
def test_other_spellings_of_a_level(folder, spelling):
    assert folder.save(with_x(["yes", "no", "yes", spelling])).covariate(ADJUSTED).levels == ["no", "yes"]


def test_a_usual_code_among_numbered_categories(folder):
    text = continuous('adjust = ["site"]')
    message = folder.save(with_x(["1.0", "2.0", "3.0", "-99.0"], "site")).refusal(text)
    assert folder.covariate(mended(text, message, "missing", -99)).levels == ["1", "2", "3"]


def test_not_done_is_the_opposite_of_done(folder):
    assert folder.save(with_x(["Done", "Not done"], "y")).y(binary(event='"done"')).tolist() == [1, 1, 0, 0] * 6


def test_day_numbers_are_not_guessed_at(folder):
    text = continuous('[monitoring]\nenrolled = "x"')
    assert "Give the column a date format" in folder.save(with_x([45_300, 45_310])).refusal(text)


def test_no_mend_discards_a_real_value(folder):
    message = folder.save(with_x([0, 1, "2+"])).refusal(ADJUSTED)
    assert "missing" not in message
    assert folder.covariate(mended(ADJUSTED, message, "type", '"categorical"')).levels == ["0", "1", "2+"]
    assert "missing" not in folder.save(with_x([0, 1, 2], "y")).refusal(binary())
    assert "missing" not in folder.save(with_x([7, 9, "<5"], "y")).refusal(PLAN)


def test_a_word_for_no_value_may_be_listed(folder):
    message = folder.save(with_x(["Yes", "Unknown", "Unknown", "No"], "y")).refusal(binary(event='"Yes"'))
    assert '"No"' not in message
    y = folder.y(mended(binary(event='"Yes"'), message, "missing", '"Unknown"'))
    assert (np.nansum(y), np.isnan(y).sum()) == (6, 12)


def test_screen_failures_are_no_arm(folder):
    message = folder.save(ROWS.assign(arm=ROWS.arm.mask(ROWS.id > 18, "Screen Failure"))).refusal(PLAN)
    assert folder.trial(mended(PLAN, message, "missing", '"Screen Failure"')).sizes == [9, 9]


@pytest.mark.parametrize("name", ["id", "Patient ID", "USUBJID"])
def test_rows_that_repeat_under_an_unnamed_identifier(folder, name):
    rows = ROWS.rename(columns={"id": name}).assign(spell=1)
    assert "30 rows have 24 identifiers" in folder.save(pd.concat([rows, rows[:6].assign(spell=2)])).refusal(PLAN)
    assert folder.trial(continuous(data="where = { spell = 1 }")).sizes == [12, 12]
    assert f'rows 2, 26, column {name}: "1" is repeated' in folder.save(pd.concat([rows, rows[:1]])).check(PLAN)


def test_an_identifier_may_repeat_for_a_reason(folder):
    rows = ROWS.assign(id=np.arange(24) // 4 + np.arange(24) % 2 * 6)
    assert folder.save(rows).trial(continuous('cluster = "id"')).sizes == [12, 12]
    assert folder.save(rows.assign(key=range(24))).trial(continuous(data='id = "key"')).sizes == [12, 12]
