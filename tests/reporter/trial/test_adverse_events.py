"""Which rows are adverse events, and who is in their denominators, in every document."""

import json

import pandas as pd
import pytest

import reporter
from tests.reporter.reading import mended
from tests.support import continuous, measurements, read_page, text_of

ROWS = measurements(24).assign(day="2024-01-01")
EVENTS = pd.DataFrame({"id": [1, 10, 10, 12], "term": "Headache", "onset": "2024-01-05", "serious": "N"})


def with_events(file="events.csv", more="", arms="", data=""):
    source = f'file = "{file}"\nterm = "term"\nonset = "onset"\nserious = {{ column = "serious", event = "Y" }}\n{more}'
    tables = f'due = 7\n[monitoring]\nenrolled = "day"\n[adverse_events]\n{source}'
    return continuous(tables, data=f'id = "id"\n{data}', arms=f'control = "placebo"\n{arms}')


def board(folder, plan, session="closed"):
    reporter.dsmb(folder.plan(plan), "2024-06-01", out=folder.path / "board", formats=())
    return json.loads((folder.path / "board/2024-06-01" / session / "results.json").read_text())


def harms(folder, plan):
    """Those affected and the denominators, on which the manuscript and the closed report must agree."""
    paper, closed = reporter.analyze(folder.plan(plan), out=folder.path / "paper").harms, board(folder, plan)["harms"]
    assert (closed["any"]["participants"], closed["n"]) == (paper.any.participants, paper.n)
    return paper.any.participants, paper.n


@pytest.mark.parametrize("serious", ["", "N"])
def test_rows_of_participants_in_the_same_file_are_no_events(folder, serious):
    folder.save(pd.concat([ROWS.assign(serious=serious), EVENTS.assign(form="ae")]))
    plan = with_events("data.csv", data='where = { form = "" }')
    assert harms(folder, plan) == ([1, 2], [12, 12])
    assert board(folder, plan, "open")["monitoring"]["adverse_events"] == 4
    assert "no adverse event is described" in folder.check(plan)


@pytest.mark.parametrize(
    ("row", "events"),
    [
        ({}, 4),
        ({"term": "NA", "onset": "NA"}, 4),
        ({"term": "None", "serious": "N"}, 4),
        ({"term": "No adverse events reported"}, 4),
        ({"term": "No side effects"}, 4),
        ({"term": "0"}, 4),
        ({"AESEQ": 1, "AEYN": "N", "serious": "N"}, 4),
        ({"AESEQ": 1, "AEYN": "Y"}, 5),
        ({"onset": "2024-01-09"}, 5),
        ({"AETERM": "felt faint"}, 5),
        ({"serious": "No"}, 5),
        ({"term": "None", "Description": "felt faint"}, 5),
        ({"term": "No adverse event", "onset": "2024-01-09"}, 4),
        ({"term": "None", "serious": "Y"}, 5),
    ],
)
def test_an_empty_row_is_no_event_but_an_uncoded_one_is(folder, row, events):
    folder.save(ROWS).save(pd.concat([EVENTS, pd.DataFrame([{"id": 3, **row}])]), "events.csv")
    assert len(folder.trial(with_events()).safety[0]) == events


RECEIVED = 'received = "got"'


def undosed(folder, word, ids=(2, 4, 6, 8)):
    return folder.save(ROWS.assign(got=ROWS.arm.mask(ROWS.id.isin(ids), word))).save(EVENTS, "events.csv")


@pytest.mark.parametrize("word", ["", "Not Treated", "NA"])
def test_the_never_dosed_are_in_no_denominator_of_harm(folder, word):
    plan = with_events(arms=RECEIVED)
    assert harms(undosed(folder, word), plan) == ([1, 2], [12, 8])
    assert folder.trial(plan).sizes == [12, 12]
    assert "rows 3, 5, 7, 9: never treated" in folder.check(plan)
    pooled = board(folder, plan, "open")
    assert (pooled["harms"]["n"], pooled["arms"]) == ([24], [])


@pytest.mark.parametrize(("untreated", "denominators"), [('[""]', [12, 10]), ("[]", [12, 12])])
def test_a_blank_beside_an_event_must_be_settled(folder, untreated, denominators):
    plan = with_events(arms=RECEIVED)
    message = undosed(folder, "", (2, 4, 10)).refusal(plan)
    assert "row 11, column got" in message and f"arms.untreated = {untreated}" in message
    with pytest.raises(reporter.InputError, match=r"^arms.received: is blank for someone with an adverse event. Set"):
        board(folder, plan)
    plan = with_events(arms=f"{RECEIVED}\nuntreated = {untreated}")
    assert harms(folder, plan) == ([1, 2], denominators)
    listed = [board(folder, plan, session)["monitoring"]["quality"] for session in ("open", "closed")]
    assert [["event_untreated", "", 1] in each for each in listed] == [False, untreated != "[]"]


def test_a_column_that_is_mostly_blank_must_be_settled(folder):
    assert "so is most of the arm" in undosed(folder, "", range(3, 24, 2)).refusal(with_events(arms=RECEIVED))


def test_the_appendix_has_the_same_denominators(folder):
    undosed(folder, "").save(pd.concat([EVENTS, pd.DataFrame({"id": [2, 3]})]), "events.csv")
    reporter.appendix(folder.plan(with_events(arms=RECEIVED)), out=folder.path / "appendix", formats="html")
    text = text_of(read_page(folder.path / "appendix/appendix.html").body)
    assert "(2 of 8 with drug and 1 of 12 with placebo)" in text
    assert "Anyone who was never treated is left out" in text


def test_another_word_for_no_treatment(folder):
    message = undosed(folder, "Withdrew first").refusal(with_events(arms=RECEIVED))
    assert "arms.untreated" in message and "missing" not in message
    assert harms(folder, with_events(arms=f'{RECEIVED}\nuntreated = "Withdrew first"'))[1] == [12, 8]


def test_a_further_grade_is_to_be_added_not_discarded(folder):
    folder.save(ROWS).save(EVENTS.assign(grade=["Mild", "Life-threatening", "Mild", "Not done"]), "events.csv")
    plan = with_events(more='severity = { column = "grade", levels = ["Mild"] }')
    grave, ungraded = folder.refusal(plan).splitlines()
    assert "add it there" in grave and "missing" not in grave
    plan = mended(plan.replace('["Mild"]', '["Mild", "Life-threatening"]'), ungraded, "missing", '"Not done"')
    assert [event.severity for event in folder.trial(plan).safety[0]] == ["Mild", "Life-threatening", "Mild", ""]


@pytest.mark.parametrize("terms", [["ALT increased", "AIDS"], ["ALT INCREASED", "AIDS"]])
def test_abbreviations_keep_their_capitals_in_every_document(folder, terms):
    folder.save(ROWS.assign(cause=["AIDS", "AIDS", "TUBERCULOSIS"] * 8))
    folder.save(EVENTS.assign(term=terms * 2, serious="Y", grade="CTCAE III"), "events.csv")
    path = folder.plan(
        with_events(more='severity = { column = "grade", levels = ["CTCAE III"] }', data='baseline = ["cause"]')
    )
    reporter.manuscript(path, out=folder.path / "paper", formats="html")
    reporter.dsmb(path, "2024-06-01", out=folder.path / "board", formats="html")
    pages = [text_of(read_page(page).body) for page in folder.path.glob("*/**/*.html")]
    assert len(pages) == 3
    for text in pages:
        assert all(words in text for words in ("ALT increased", "AIDS", "CTCAE III", "Tuberculosis"))
        assert "Aids" not in text


@pytest.mark.parametrize(("column", "more"), [("DCSREAS", ""), ("why", ', except = [""]')])
def test_an_end_with_no_reason_may_be_a_completion(folder, column, more):
    def leaving(keys):
        tables = f'due = 7\n[monitoring]\nenrolled = "day"\ndiscontinued = {{ date = "end", {keys} }}'
        return continuous(tables, data='id = "id"')

    reasons = ["Moved"] * 3 + [""] * 21
    folder.save(ROWS.assign(end=["2024-02-01"] * 15 + [""] * 9, DCSREAS=reasons, why=reasons))
    with pytest.raises(reporter.InputError, match="12 who left have no reason"):
        board(folder, leaving('reason = "why"'))
    seen = board(folder, leaving(f'reason = "{column}"{more}'), "open")["monitoring"]
    assert (seen["status"]["discontinued"], seen["quality"]) == ([3], [])
