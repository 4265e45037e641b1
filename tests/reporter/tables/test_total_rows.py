"""Which rows of a table are totals."""

import pytest

from reporter import InputError
from reporter.tables.delimited import read_delimited
from reporter.tables.total_rows import TotalRows, refuse_total_without_identifier

NUMBERED = [[f"P{at}", "drug", str(50 + at)] for at in range(8)]
NAMED = [[name, "drug", "50"] for name in ("Ann", "Bob", "Cy", "Di", "Ed", "Flo")]
BARE, GAP = ["", "", "53.5"], None


def totals(rows):
    """The places of those that look like totals. `GAP` is an empty row."""
    filled = {at: row for at, row in enumerate(rows) if row}
    watcher = TotalRows(list(filled.values()), width=3)
    for at, row in filled.items():
        watcher.see(at, row, next(filter(None, row)), set_apart=at > 0 and rows[at - 1] is GAP)
    return watcher.among(list(filled))


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        (NUMBERED, []),
        ([*NUMBERED[:4], ["Mean (SD)", "drug", "51"], *NUMBERED[4:]], [4]),
        ([*NUMBERED, ["SD 01", "drug", "51"]], []),
        ([*NAMED, ["Total", "", "300"]], [6]),
        ([*NAMED[:3], ["Sum", "drug", "50"], *NAMED[3:]], []),  # among names, a word counts only at the end
        ([*NUMBERED, GAP, BARE, BARE], [9, 10]),
        ([*NUMBERED, BARE], []),
        ([*NUMBERED, GAP, BARE, NUMBERED[0]], []),
        ([*NUMBERED, GAP, *[BARE] * 6], []),
    ],
)
def test_the_rows_that_look_like_totals(rows, found):
    assert totals(rows) == found


def test_a_last_row_of_numbers_needs_an_identifier():
    def check(last):
        table = read_delimited("y,id\n" + "".join(f"5{at},{at}\n" for at in range(6)) + last, "a.csv", ["id", "y"])
        refuse_total_without_identifier(table, table.column("id", ""))

    check("52.5,7\n")
    with pytest.raises(InputError, match=r"a\.csv, row 8, column id: .*is blank, as under a total"):
        check("52.5,\n")
