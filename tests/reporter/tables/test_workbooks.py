"""A sheet as people lay it out and format it gives the values that they see."""

import io
import re
import zipfile
from datetime import datetime, time, timedelta

import pandas as pd
import pytest
import xlwt

import reporter
from tests.reporter.reading import grid, mended, workbook
from tests.support import continuous, measurements, plan

ROWS = measurements(12).assign(id=[f"P{n:02}" for n in range(1, 13)])
HEADER, *BODY = grid(ROWS)
Y = ROWS.y.tolist()
PLAN = continuous(data='id = "id"')
ONE_GROUP = 'study.title = "T"\ndata.file = "data.csv"\noutcomes.y = { type = "mean", column = "y" }'


def in_unit(unit):
    return plan('type = "continuous"' + (f'\nunit = "{unit}"' if unit else ""))


def as_text(rows):
    return "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def old_workbook(rows, formats=(), merged=()):
    """`formats` is by column, and each of `merged` is a first row, a last row and a column."""
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for at, row in enumerate(rows):
        for column, value in enumerate(row):
            if value is not None:
                sheet.write(at, column, value, xlwt.easyxf(num_format_str=dict(formats).get(column, "General")))
    for first, last, column in merged:
        sheet.merge(first, last, column, column)
    book.save(buffer)
    return buffer.getvalue()


@pytest.fixture(params=["data.xlsx", "data.csv"])
def sheet(request, folder):
    return lambda rows: folder.save((as_text if "csv" in request.param else workbook)(rows), request.param)


@pytest.mark.parametrize(
    "units", [["", "", "(years)", "", "(points)"], ["", "", "yrs", "M/F", "mmHg"], ["", "", "-", "", "-"]]
)
def test_a_row_of_units(sheet, units):
    folder = sheet([HEADER, units, *BODY])
    assert folder.y(PLAN).tolist() == Y
    assert "row 2: skipped as a row of units" in folder.check(PLAN)


@pytest.mark.parametrize("cell", ["(ND)", "n/a", "high"])
def test_a_first_record_is_not_taken_for_units(sheet, cell):
    assert "row 2, column y" in sheet([HEADER, ["P00", "drug", cell, "F", "(ND)"], *BODY]).refusal(PLAN)


@pytest.mark.parametrize(
    "remark",
    [
        ["* measured late"],
        ["Checked against the paper forms"],
        ["Note:", "P07 moved away"],
        [None, None, None, None, None, "Ask the site"],
        [None, None, None, None, "all in points"],
        [None, None, None, None, None, None, 61.5],
        HEADER,
    ],
)
def test_a_remark_is_no_participant(sheet, remark):
    folder = sheet([["Trial export"], HEADER, *BODY, [], remark])
    assert folder.y(ONE_GROUP).tolist() == Y
    assert re.search("row 1: skipped, above the header.*row 16: skipped as a", folder.check(ONE_GROUP))


@pytest.mark.parametrize("last", [["P13", *[None] * 4], ["P 13", *[None] * 4], [None, "care as usual", *[None] * 3]])
def test_a_participant_with_no_values_is_no_remark(sheet, last):
    assert sheet([HEADER, *BODY, last]).trial(ONE_GROUP).sizes == [13]


def test_a_mean_under_the_table_is_no_participant(sheet):
    assert "row 14, column id" in sheet([HEADER, *BODY, [None, None, 60.1, None, 58.2]]).refusal(ONE_GROUP)


@pytest.mark.parametrize("lower", [["id", "arm"], [None, None]])
def test_a_column_under_two_headings(sheet, lower):
    upper = [None, None] if lower[0] else ["id", "arm"]
    head = [[*upper, "Baseline", None, "Week 12", None], [*lower, "pulse", "score", "pulse", "score"]]
    folder = sheet([*head, *([row[0], row[1], 70, row[2], 71, row[4]] for row in BODY)])
    text = PLAN.replace('column = "y"', 'column = "week 12 score"\nadjust = ["Baseline score"]')
    assert folder.y(text).tolist() == Y
    assert folder.covariate(text).values.tolist() == ROWS.age.tolist()
    assert "rows 1, 2: read together as the header" in folder.check(text)
    assert '"Week 12 score"' in folder.refusal(PLAN.replace('column = "y"', 'column = "score"'))


def test_init_names_a_column_by_both_headings(sheet):
    head = [[None, None, "Baseline", "Week 12"], ["id", "arm", "score", "score"]]
    folder = sheet([*head, *([row[0], row[1], row[2], row[4]] for row in BODY)])
    assert 'column = "Week 12 score"' in reporter.init(folder.path / folder.name)


def test_merged_cells_give_each_row_their_value(folder):
    ordered = grid(ROWS.sort_values("arm"))
    for at, row in enumerate(ordered):
        row[1] = row[1] if at in (0, 1, 7) else None
    for name, content in {
        "data.xlsx": workbook(ordered, merged=["B2:B7", "B8:B12"]),
        "data.xls": old_workbook(ordered, merged=[(1, 6, 1), (7, 11, 1)]),
    }.items():
        trial = folder.save(content, name).trial(PLAN)
        assert (trial.sizes, trial.rows.no_arm) == ([5, 6], 1)
        assert "given the value of a merged cell above" in folder.check(PLAN)


def test_rows_of_double_height_count_once(folder):
    rows = [HEADER[1:], *(each for row in BODY for each in (row[1:], []))]
    blocks = [f"{column}{row}:{column}{row + 1}" for row in range(2, 26, 2) for column in "ABCD"]
    assert folder.save(workbook(rows, merged=blocks), "data.xlsx").y(continuous()).tolist() == Y


def percentages(shown):
    rows = [HEADER, *([*row[:4], row[4] / 100 if at < shown else row[4]] for at, row in enumerate(BODY))]
    return workbook(rows, {f"E{at + 2}": "0.0%" for at in range(shown)})


@pytest.mark.parametrize("shown", [5, 12])
def test_percent_cells_in_percent(folder, shown):
    assert folder.save(percentages(shown), "data.xlsx").y(in_unit("%")) == pytest.approx(Y)


def test_percent_cells_with_no_unit(folder):
    assert 'set unit = "%"' in folder.save(percentages(5), "data.xlsx").refusal(in_unit(None))
    assert folder.save(percentages(12), "data.xlsx").y(in_unit(None)) == pytest.approx(ROWS.y / 100)
    assert "read as fractions" in folder.check(in_unit(None))


def test_percentages_in_other_files(folder):
    fractions = grid(ROWS.assign(y=ROWS.y / 100))
    assert folder.save(old_workbook(fractions, {4: "0%"}), "data.xls").y(in_unit("%")) == pytest.approx(Y)
    assert folder.save(ROWS.assign(y=[f"{y} %" for y in Y])).y(in_unit("percent")) == pytest.approx(Y)
    assert folder.save(workbook(grid(ROWS), {"E2": '0"%"', "E3": r"0\%"}), "data.xlsx").y(in_unit("%")).tolist() == Y
    unformatted = workbook(fractions, {f"E{row}": "0%" for row in range(2, 13)})
    assert re.search(
        "row 13, column y: .* may be a fraction", folder.save(unformatted, "data.xlsx").refusal(in_unit("%"))
    )


MINUTES = [88, 107, 5, 1500, 60, 61, 720, 0, 45, 2900, 30, 99]


@pytest.mark.parametrize(("unit", "size"), [("minutes", 1), ("h", 60), ("days", 1440)])
@pytest.mark.parametrize("number_format", ["[h]:mm", "h:mm", "hh:mm:ss"])
def test_durations_in_the_unit(folder, unit, size, number_format):
    rows = grid(ROWS.assign(y=[each / 1440 for each in MINUTES]))
    expected = pytest.approx([each / size for each in MINUTES])
    formats = {f"E{row}": number_format for row in range(2, 14)}
    assert folder.save(workbook(rows, formats), "data.xlsx").y(in_unit(unit)) == expected
    assert folder.save(old_workbook(rows, {4: number_format}), "data.xls").y(in_unit(unit)) == expected


def test_a_sheet_may_have_taken_minutes_and_seconds_for_hours_and_minutes(folder):
    rows = grid(ROWS.assign(y=[each / 1440 for each in MINUTES]))
    message = folder.save(workbook(rows, {f"E{row}": "h:mm" for row in range(2, 14)}), "data.xlsx").refusal(
        in_unit("s")
    )
    assert folder.y(mended(in_unit("s"), message, "duration", '"m:ss"')) == pytest.approx(MINUTES)
    assert folder.y(mended(in_unit("s"), message, "duration", '"h:mm"')) / 60 == pytest.approx(MINUTES)


@pytest.mark.parametrize("label", ["Mean", "SD", "Total drug", "Placebo mean", "Mean (SD)"])
@pytest.mark.parametrize("place", [6, 12])
def test_a_row_of_summaries_is_no_participant(folder, label, place):
    rows = [HEADER, *BODY[:place], [label, "drug", 60, None, 55.5], *BODY[place:]]
    assert f"row {place + 2}: looks like a total" in folder.save(workbook(rows), "data.xlsx").refusal(continuous())


def test_so_is_a_bare_row_of_numbers_under_the_table(folder):
    rows = [HEADER, *BODY, [], [None, None, 41, None, 40.5], [None, None, 77, None, 71.5]]
    assert "rows 15, 16: looks like a total" in folder.save(workbook(rows), "data.xlsx").refusal(ONE_GROUP)


def test_identifiers_and_tests_that_only_sound_like_summaries(folder):
    rows = ROWS.assign(id=["SD 01", "SD-02", *ROWS.id[2:]])
    rows.insert(0, "test", ["Total bilirubin", "Vitamin B12"] * 6)
    assert folder.save(rows).y(PLAN).tolist() == Y


@pytest.mark.parametrize("remark", ["https://example.org/2020/trial", "1=Male"])
def test_an_address_or_a_legend_is_a_remark(folder, remark):
    assert folder.save(workbook([HEADER, *BODY, [remark]]), "data.xlsx").y(ONE_GROUP).tolist() == Y


@pytest.mark.parametrize(("separator", "spelt"), [(",", "2,{}"), (",", "2.{}"), (";", "2.{}"), (";", "2,{}")])
def test_a_column_of_choices_does_not_settle_the_decimal_mark(folder, separator, spelt):
    rows = ROWS.assign(age=["1,3", "2"] * 6, y=[spelt.format(500 + n) for n in range(12)])
    assert "unclear decimal mark" in folder.save(rows.to_csv(sep=separator, index=False)).refusal(PLAN)


def test_an_event_that_is_ticked_or_left_blank(folder):
    text = plan('type = "binary"\nevent = "Yes"')
    message = folder.save(ROWS.assign(y=["Yes", "Yes", ""] * 4)).refusal(text)
    assert folder.y(mended(text, message, "real", '[""]')).tolist() == [1, 1, 0] * 4
    assert folder.trial(mended(text, message, "missing", '[""]')).endpoints[0].unadjusted_set.y.tolist() == [1] * 8


def test_participants_who_lack_the_chosen_visit_do_not_vanish(folder):
    visits = pd.concat([ROWS.assign(week=0, y=None), ROWS[3:].assign(week=12)]).assign(site=lambda d: d.index % 6)
    chosen = 'id = "id"\nwhere = { week = 12, site = [0, 1, 3, 4, 5] }'
    assert "leave out 2 of the participants" in folder.save(visits).refusal(continuous(data=chosen))
    assert folder.trial(continuous(data=f'{chosen}\npopulation = "completers"')).sizes == [3, 5]
    everyone = chosen.replace("12", "0")
    assert "Name the data file again" in folder.refusal(continuous("where = { week = 12 }", data=everyone))
    trial = folder.trial(continuous('file = "data.csv"\nwhere = { week = 12 }', data=everyone))
    assert (sum(trial.sizes), trial.endpoints[0].unadjusted_set.no_outcome.sum()) == (10, 2)


@pytest.mark.parametrize("absent", ["", "NA", "."])
def test_a_blank_under_where_is_any_missing_value(folder, absent):
    folder.save(ROWS.assign(reason=[absent, absent, "Moved", "Died"] * 3))
    assert folder.trial(continuous(data='where = { reason = ["", "Died"] }')).sizes == [3, 6]


@pytest.mark.parametrize("name", ["Deidentified Subject Number", "Imputation_", ".imp"])
def test_copies_of_participants_under_other_names(folder, name):
    rows = pd.concat([ROWS.assign(id=ROWS.id if "Subject" in name else copy) for copy in range(3)])
    assert "data.where" in folder.save(rows.rename(columns={"id": name})).refusal(continuous())


def test_a_layout_that_cannot_be_read_is_named(folder):
    assert "one heading too few" in folder.save(as_text([HEADER[1:], *BODY])).refusal(continuous())
    assert "a single column" in folder.save(ROWS.to_csv(sep=" ", index=False)).refusal(PLAN)
    assert "Write the arm in every row" in folder.save(ROWS.assign(arm=ROWS.arm[:2])).refusal(PLAN)


def test_durations_as_text(folder):
    folder.save(ROWS.assign(y=[f"{each // 60}:{each % 60:02}" for each in MINUTES]))
    assert "Set its unit" in folder.refusal(in_unit(None))
    assert folder.y(in_unit("hours")) * 60 == pytest.approx(MINUTES)
    assert folder.y(in_unit("seconds")) == pytest.approx(MINUTES)
    message = folder.refusal(in_unit("minutes"))
    assert folder.y(mended(in_unit("minutes"), message, "duration", '"h:mm"')) == pytest.approx(MINUTES)
    assert folder.y(mended(in_unit("minutes"), message, "duration", '"m:ss"')) * 60 == pytest.approx(MINUTES)


def test_a_number_among_durations(folder):
    rows = grid(ROWS.assign(y=[1.5, time(1, 28), *[timedelta(hours=2)] * 10]))
    assert 'row 2, column y: "1.5" stands among' in folder.save(workbook(rows), "data.xlsx").refusal(in_unit("min"))


def test_dates_that_a_spreadsheet_swapped(folder):
    text = continuous('[monitoring]\nenrolled = "day"', data='dates = "dmy"')
    truth = [datetime(2024, 1, 3) + timedelta(5 * at) for at in range(12)]

    def saved(days):
        return folder.save(
            workbook([[*HEADER, "day"], *([*row, day] for row, day in zip(BODY, days, strict=True))]), "data.xlsx"
        )

    swapped = [datetime(2024, day.day, day.month) if day.day <= 12 else f"{day:%d/%m/%Y}" for day in truth]
    assert "may have swapped their day and month" in saved(swapped).refusal(text)
    for days in (truth, [f"{day:%d/%m/%Y}" if at in (2, 3) else day for at, day in enumerate(truth)]):
        assert saved(days).trial(text).rows.enrolled == (truth[0].date(), truth[-1].date())


def with_cell(xml, column):
    """A workbook whose fifth row has this XML as a cell."""
    source, buffer = zipfile.ZipFile(io.BytesIO(workbook(grid(ROWS)))), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, re.sub(f'<c r="{column}5".*?</c>', f'<c r="{column}5"{xml}</c>', source.read(name).decode())
            )
    return buffer.getvalue()


@pytest.mark.parametrize("column", "BE")
@pytest.mark.parametrize(
    "xml", ["><f>1/3</f>", ' t="str"><f>1/3</f>', '><f t="shared" si="0"/>', "><f>1/3</f><v>0</v>"]
)
def test_a_formula_with_no_result(folder, xml, column):
    assert re.search("row 5, .* no stored result", folder.save(with_cell(xml, column), "data.xlsx").refusal(PLAN))


def test_a_formula_with_a_result(folder):
    assert folder.save(with_cell("><f>3*4</f><v>12</v>", "E"), "data.xlsx").y(PLAN)[3] == 12
    blank = folder.save(with_cell(' t="str"><f>""</f><v></v>', "E"), "data.xlsx").trial(PLAN)
    assert len(blank.endpoints[0].primary_set.y) == 11


def test_an_error_cell_is_no_level(folder):
    text = continuous('adjust = ["sex"]')
    message = folder.save(ROWS.assign(sex=["#N/A", *ROWS.sex[1:]])).refusal(text)
    assert folder.covariate(mended(text, message, "missing", '"#N/A"')).levels == ["F", "M"]


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("note", ["tired, sore, dizzy\nthen better, at home, resting", "a\r\n\r\nb", "one,\ntwo"])
def test_a_quoted_cell_with_a_line_break(folder, place, note):
    rows = ROWS[["arm", "y"]].copy()
    rows.insert(place, "note\n(free text)", note)
    assert folder.save(rows).y(continuous()).tolist() == Y
