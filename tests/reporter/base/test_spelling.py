"""When two spellings are one value."""

import pytest

from reporter.base.spelling import folded, identity, tidy


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (3.0, "3"),
        (0.1 + 0.2, "0.3"),
        (" Low \t dose\u00a0", "Low dose"),
        ("\ufeffid\u200b", "id"),
        ("e\u0301", "\u00e9"),
    ],
)
def test_padding_and_invisible_characters_are_dropped(cell, text):
    assert tidy(cell) == text


def test_case_and_typographic_forms_are_folded():
    assert [folded(each) for each in ("Crohn’s", "−5", "\uff39\uff25\uff33", "STRAßE")] == [
        "crohn's",
        "-5",
        "yes",
        "strasse",
    ]


@pytest.mark.parametrize(
    ("spellings", "value"),
    [([" Yes", "YES", "yes."], "yes"), ([1.0, "1", "1.0", "1,0", "+1", "01"], "1"), (["-0", "0.0", "−0"], "0")],
)
def test_spellings_of_one_level(spellings, value):
    assert {identity(each) for each in spellings} == {value}


@pytest.mark.parametrize(
    ("first", "second"),
    [("1,000", "1"), ("1e1", "10"), ("A+", "A"), (".", ""), ("12345678901234567", "12345678901234568")],
)
def test_levels_that_only_look_alike(first, second):
    assert identity(first) != identity(second)
