"""Faulty data are refused with the place and the mend."""

import pytest

from tests.support import binary, continuous, measurements, two_by_two

ROWS = measurements(20)


def changed(column, values):
    rows = ROWS.astype(object)
    for row, value in values.items():
        rows.loc[row - 2, column] = value
    return rows


def test_all_faults_of_the_data_are_listed_at_once(refusal):
    rows = changed("y", {4: "high"}).assign(id=[1, 1, *range(3, 21)])
    message = refusal(continuous('adjust = ["weight"]', data='id = "id"'), rows)
    assert 'data.csv, rows 2, 3, column id: "1" is repeated' in message
    assert 'data.csv, row 4, column y: "high" is not a number' in message
    assert 'no column "weight"' in message


@pytest.mark.parametrize("column", ["y", "age"])
@pytest.mark.parametrize("value", ["<5", "12 mg", "#DIV/0!", "inf", "1_0", "5%"])
def test_text_in_a_numeric_column(refusal, column, value):
    message = refusal(continuous('adjust = ["age"]'), changed(column, {7: value}))
    assert f'data.csv, row 7, column {column}: "{value}" is not a number' in message


def test_a_misspelt_level(refusal):
    rows = two_by_two((5, 20), (8, 20), "No", "Yes")
    rows.loc[3, "y"] = "Yse"
    assert 'data.csv, row 5, column y: "Yse" is a third value' in refusal(binary(event='"yes"'), rows)
    assert 'row 6, column arm: "placbo" looks like a misspelling' in refusal(
        continuous(), changed("arm", {6: "placbo"})
    )


@pytest.mark.parametrize("events", [0, 5])
def test_an_event_that_does_not_occur(refusal, events):
    message = refusal(binary(event='"dead"'), two_by_two((events, 20), (events, 20), "alive", "died"))
    assert 'outcomes.y.event: "dead" does not occur in column y' in message


@pytest.mark.parametrize(
    ("content", "words"), [("", "is empty"), ("arm,y\n", "no rows"), ("arm,y\ndrug,1,2\n", "row 2")]
)
def test_a_file_without_a_table(refusal, content, words):
    assert words in refusal(continuous(), content)


@pytest.mark.parametrize(
    ("rows", "adjust", "words"),
    [
        (ROWS.assign(y=3), [], "column y has the same value for everyone"),
        (ROWS.assign(age=61.3), ["age"], "column age is the same for everyone"),
        (ROWS.assign(sex="F"), ["sex"], "column sex is the same for everyone"),
        (ROWS.assign(months=ROWS.age * 12), ["age", "months"], "column months follows from"),
        (ROWS.assign(dose=(ROWS.arm == "drug") * 10), ["dose"], "column dose follows from"),
        (ROWS.assign(twin=ROWS.y + 1), ["twin"], "column y is fitted exactly"),
        (ROWS.assign(y=ROWS.y.where(ROWS.arm == "drug")), [], 'nobody in the arm "placebo"'),
        (ROWS.assign(arm="placebo"), [], "arms.column"),
    ],
)
def test_degenerate_data(refusal, rows, adjust, words):
    assert words in refusal(continuous(f"adjust = {adjust}"), rows)


@pytest.mark.parametrize(
    "rows",
    [ROWS.assign(site=ROWS.id % 5, y=ROWS.id % 5 * 1.5), ROWS.assign(site=ROWS.id.clip(2))],
    ids=["an outcome of the cluster", "one pair, whose difference the arm explains"],
)
def test_clusters_with_no_spread_inside(refusal, rows):
    assert "column y has no spread within clusters" in refusal(continuous('cluster = "site"'), rows)
