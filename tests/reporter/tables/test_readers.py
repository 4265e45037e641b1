"""A file as people save it gives the numbers of the clean one, or a message that names the cause."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

import reporter
from reporter.base import limits
from tests.support import ROOT, binary, continuous, measurements, shared, two_by_two

ROWS = measurements(24).replace({"placebo": "placébo"})
ROWS.loc[5, "y"] = np.nan
PLAN = continuous('adjust = ["age", "sex"]', data='id = "id"', arms='control = "placébo"')
CSV = ROWS.to_csv(index=False)
CODED = ROWS.assign(arm=(ROWS.arm == "drug") + 1.0, sex=(ROWS.sex == "M") + 1.0)


@pytest.fixture
def same(read):
    """Reads a file, and requires that each model would be fitted to the very numbers that the clean file gives."""

    def numbers(report):
        return [
            (name, rows.y.tolist(), rows.design.arm.tolist(), rows.design.covariates.tolist())
            for name, rows in report.trial.endpoints[0].sets.items()
        ]

    def same(content, name="data.csv", plan=PLAN):
        report = read(plan.replace("data.csv", name) if isinstance(plan, str) else plan, content, name=name)
        assert numbers(report) == numbers(read(PLAN, CSV))
        return report

    return same


@pytest.mark.parametrize(
    "content",
    [
        *(CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(ROWS.to_csv(index=False, sep=sep, decimal=mark) for sep in ",;\t|" for mark in ".,"),
        *(ROWS.to_csv(index=False, na_rep=blank) for blank in ("NA", "N/A", "NaN", ".", "  ")),
        *(CSV.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", ",,\n", "\n,,,,\n")),
        ROWS.to_csv(quoting=1),
        "Trial export\nPrinted: 3 May, by y\n\n" + CSV,
        "sep=;\n" + ROWS.to_csv(index=False, sep=";", decimal=","),
        CSV.replace(",", " , ").replace("id , arm", "ID , Arm").replace("drug", "Drug\u00a0", 2),
        ROWS.assign(note='said "fine",\nthen left').to_csv(index=False),
    ],
    ids=lambda content: repr(content[:18]),
)
def test_text_files(same, content):
    same(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_saved_by_notepad(same, encoding):
    same(CSV, plan=PLAN.replace("\n", "\r\n").encode(encoding))


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, rows in sheets.items():
            rows.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
            writer.sheets[name]["A1"] = "Trial export"
    return buffer.getvalue()


def test_excel_finds_the_sheet_or_asks(same, refusal):
    same(workbook(Notes=pd.DataFrame({"a": [1]}), Data=ROWS), "data.xlsx")
    two = workbook(Old=ROWS.assign(y=0), Final=ROWS)
    assert '"Old", "Final". Name one beside `file`' in refusal(PLAN.replace(".csv", ".xlsx"), two, name="data.xlsx")
    same(two, "data.xlsx", PLAN.replace('id = "id"', 'id = "id"\nsheet = "final"'))


@pytest.mark.parametrize("cell", ["#DIV/0!", "=1/3"])
def test_an_excel_error_or_an_uncomputed_formula_is_not_a_blank(refusal, cell):
    book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(Data=ROWS))), io.BytesIO()
    book.active["F8"] = cell
    book.save(buffer)
    message = refusal(PLAN.replace(".csv", ".xlsx"), buffer.getvalue(), name="data.xlsx")
    assert f'data.xlsx, row 8, column y: "{cell}" is not a number' in message


def test_old_excel(same):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for row, values in enumerate([list(ROWS), *ROWS.astype(object).fillna("").to_numpy()]):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    book.save(buffer)
    same(buffer.getvalue(), "data.xls")


def labelled(write, path, rows=CODED, **options):
    values = {"arm": {1: "placébo", 2: "drug"}, "sex": {1: "F", 2: "M"}}
    coded = {"variable_value_labels": values} if rows is CODED else {}
    write(rows, str(path), column_labels={"age": "Âge at entry"}, **coded, **options)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "write", "options"),
    [
        ("data.dta", pyreadstat.write_dta, {}),
        ("data.sav", pyreadstat.write_sav, {}),
        ("data.xpt", pyreadstat.write_xport, {"rows": ROWS, "file_format_version": 5}),
        ("data.xpt", pyreadstat.write_xport, {"rows": ROWS, "file_format_version": 8}),
    ],
)
def test_statistical_packages_with_their_labels(same, refusal, tmp_path, name, write, options):
    content = labelled(write, tmp_path / name, **options)
    results = same(content, name).results
    assert [arm.label for arm in results.arms] == ["placébo", "drug"]
    assert results.outcomes[0].covariates == ["Âge at entry", "sex"]
    for cut in (-100, -160):
        assert name in refusal(PLAN.replace("data.csv", name), content[:cut], name=name)


def test_a_plan_may_name_a_code_or_its_label(same, tmp_path):
    same(labelled(pyreadstat.write_dta, tmp_path / "a.dta"), "data.dta", PLAN.replace('"placébo"', "1"))


def test_a_sas_data_set_alone_and_with_its_catalog(same):
    content = (ROOT / "tests/fixtures/trial.sas7bdat").read_bytes()
    assert (
        same(content, "data.sas7bdat", PLAN.replace('"placébo"', "1")).results.outcomes[0].covariates[0]
        == "Âge at entry"
    )
    plan = PLAN.replace("data.csv", (ROOT / "tests/fixtures/trial.sas7bdat").as_posix()).replace("placébo", "placebo")
    assert [arm.label for arm in same(None, plan=plan).results.arms] == ["placebo", "drug"]


def test_parquet_and_a_dataframe(same, run, tmp_path):
    typed = ROWS.astype({"arm": "category", "y": "Float64"}).set_index("id")
    same(content := typed.to_parquet(), "data.parquet")
    expected = run(PLAN.replace(".csv", ".parquet"), content, name="data.parquet").results
    (tmp_path / "plan.toml").write_text(PLAN, encoding="utf-8")
    assert reporter.analyze(tmp_path / "plan.toml", data=typed, out=tmp_path) == expected


def test_indomethacin_from_stata(word):
    plan = shared("plans/indomethacin.toml").read_text().replace("..", shared().as_posix())
    text = word(plan[: plan.index("subgroups")]).text
    assert "9.2% (27 of 295 participants) with indomethacin and 16.9% (52 of 307) with placebo" in text


@pytest.mark.parametrize("name", ["None", "NA"])
def test_an_arm_or_a_level_that_the_plan_calls_none(read, name):
    rows = ROWS.replace({"placébo": name, "F": name})
    results = read(PLAN.replace("placébo", name) + '[variables]\nsex.real = "NA"', rows).results
    assert [(arm.label, arm.n) for arm in results.arms] == [(name, 12), ("drug", 12)]
    assert {category.label for category in results.baseline[1].categories} == {name, "M"}


def test_007_and_7_are_two_participants(same):
    same(ROWS.assign(id=["007", *range(2, 25)]))


def test_an_unclear_decimal_mark_is_never_guessed(read, refusal):
    rows = pd.DataFrame({"arm": ["placebo", "drug"] * 3, "y": ["1,234", "2,345", "987", "1,500", "3,100", "2,200"]})
    assert 'Set decimal = "." or ","' in refusal(continuous(), rows.to_csv(sep=";"))
    means = [
        read(continuous(data=f'decimal = "{mark}"'), rows).results.outcomes[0].sets[0].observed[1].values["mean"]
        for mark in ".,"
    ]
    assert means == pytest.approx([2015, 2.015])


def test_a_stray_quotation_mark_loses_no_rows(refusal):
    lines = ROWS.assign(note="ok").to_csv(index=False).splitlines()
    for closing in (None, 5, 24):
        marked = [
            line.replace("ok", '"5 in' if row == 4 else '6"' if row == closing else "ok")
            for row, line in enumerate(lines)
        ]
        assert "row 5: a quotation mark opens here" in refusal(PLAN, "\n".join(marked))


ENROLLED = continuous('[monitoring]\nenrolled = "day"')


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%d%b%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%d %B %Y",
        "%Y%m%d",
        "%Y-%m-%dT08:30:00",
        "%d%b%Y:08:30:00",
        "%m/%d/%Y 8:30 AM",
    ],
)
def test_date_spellings(read, spelling):
    rows = ROWS.replace({"placébo": "placebo"}).assign(day=pd.date_range("2013-04-03", periods=24).strftime(spelling))
    assert [str(day) for day in read(ENROLLED, rows).results.flow.enrolled] == ["2013-04-03", "2013-04-26"]


def test_day_and_month_are_never_guessed(word, refusal):
    rows = measurements(8).assign(day="03/04/2013")
    assert '"03/04/2013" may have the day or the month first. Set dates = "dmy" or "mdy"' in refusal(ENROLLED, rows)
    report = word(ENROLLED.replace("[data]", '[data]\ndates = "dmy"'), rows)
    assert "They were enrolled on April 3, 2013." in report.text


@pytest.fixture
def joined(tmp_path):
    def joined(visits):
        visits.to_csv(tmp_path / "visits.csv", index=False)
        source = f'file = "{(tmp_path / "visits.csv").as_posix()}"\nwhere = {{ week = 8, kind = "" }}\nadjust'
        return PLAN.replace("adjust", source)

    return joined


FINAL = ROWS[["id", "y"]].dropna().assign(week=8, kind=" ")
VISITS = pd.concat([FINAL.assign(week=4, y=0), FINAL[::-1], FINAL.assign(kind="LOCF", y=1)])


def test_an_outcome_in_a_file_of_its_own(same, joined):
    same(ROWS.drop(columns="y"), plan=joined(VISITS))


def test_faults_of_a_join_name_the_rows(refusal, joined):
    assert 'visits.csv, row 25, column id: "99" is not a participant' in refusal(
        joined(VISITS.replace({"id": {24: 99}})), ROWS
    )
    assert 'visits.csv, rows 2, 3, column id: "1" is repeated' in refusal(joined(FINAL.replace({"id": {2: 1}})), ROWS)
    assert "data.id: is missing" in refusal(joined(FINAL).replace('id = "id"', ""), ROWS)


@pytest.mark.parametrize(
    ("limit", "words"),
    [("FILE_BYTES", "larger than the limit"), ("ROWS", "limit of 10 rows"), ("CELLS", "limit of 10 cells")],
)
def test_files_past_a_limit(refusal, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 10)
    assert words in refusal(PLAN, CSV)


def test_plans_past_a_limit(refusal):
    rows = two_by_two((100, 400), (90, 400)).assign(site=lambda rows: [f"s{row % 150}" for row in rows.index])
    assert "149 coefficients, over the limit of 100" in refusal(binary('adjust = ["site"]'), rows)
    assert "over the limit of 100" in refusal(
        binary('adjust = ["site"]'), rows.assign(site=[f"s{row}" for row in rows.index])
    )
    assert "at most 30" in refusal(binary("".join(f"priors.p{n} = {{}}\n" for n in range(31))), rows)
    assert "must not exceed 2,000,000" in refusal(binary("[mcmc]\niterations = 1000000000"), rows)


def test_a_total_row_is_not_a_participant(refusal):
    assert "row 26: looks like a total" in refusal(PLAN, f"{CSV}Total,,1440,,1500\n")


def test_other_data_replace_every_sheet_of_the_workbook(tmp_path):
    text = PLAN.replace('"data.csv"', '"old.xlsx"\nsheet = "people"').replace(
        "[outcomes.y]", '[outcomes.y]\nsheet = "y"'
    )
    (tmp_path / "plan.toml").write_text(text, encoding="utf-8")
    for name, sign in (("old.xlsx", 1), ("new.xlsx", -1)):
        (tmp_path / name).write_bytes(workbook(people=ROWS.drop(columns="y"), y=ROWS[["id"]].assign(y=sign * ROWS.y)))
    old, new = (
        reporter.analyze(tmp_path / "plan.toml", data=data, out=tmp_path) for data in (None, tmp_path / "new.xlsx")
    )
    assert new.estimates[0].mean == pytest.approx(-old.estimates[0].mean, rel=1e-3)
    with pytest.raises(reporter.InputError, match="its replacement has no such rows"):
        reporter.check(tmp_path / "plan.toml", data=ROWS)
