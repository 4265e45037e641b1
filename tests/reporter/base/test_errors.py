"""Errors name the place and the mend, and pass between processes whole."""

import pickle

import pytest

from reporter.base.errors import InputError, NotEstimableError, Problem, Problems, listed, quoted, rows_of_file, suggest


def test_the_problems_of_several_steps_are_listed_once_each():
    problems = Problems()
    problems.stop_if_any()
    for _ in range(2):
        with problems:
            raise InputError.at("arms.control", "is missing.")
    problems.add("data.file", "is empty.")
    with pytest.raises(InputError) as refused:
        problems.stop_if_any()
    assert str(refused.value) == "arms.control: is missing.\ndata.file: is empty."


def test_a_bug_is_not_gathered_as_a_problem():
    with pytest.raises(KeyError), Problems():
        raise KeyError


def test_an_error_is_pickled_with_its_class_problems_and_reason():
    copy = pickle.loads(pickle.dumps(NotEstimableError("outcomes.y", "nobody has it", "Check it")))
    assert (type(copy), str(copy)) == (NotEstimableError, "outcomes.y: nobody has it. Check it.")
    assert (copy.problems, copy.reason) == ([Problem("outcomes.y", "nobody has it. Check it.")], "nobody has it")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (2.0, '"2"'),
        (0.1 + 0.2, '"0.3"'),
        ("a\nb\x1b", '"a b "'),
        ("x" * 80, f'"{"x" * 80}"'),
        ("x" * 81, f'"{"x" * 80}..."'),
    ],
)
def test_a_quoted_value_is_short_and_printable(value, text):
    assert quoted(value) == text


def test_long_lists_are_cut():
    assert listed(range(8)) == "0, 1, 2, 3, 4, 5, 6, 7"
    assert listed(range(1208)) == "0, 1, 2, 3, 4, 5, 6, 7 and 1,200 more"
    assert [rows_of_file("a.csv", rows) for rows in ([2], [2, 5])] == ["a.csv, row 2", "a.csv, rows 2, 5"]


@pytest.mark.parametrize(
    ("name", "known", "text"),
    [
        ("PLASEBO", ["Drug", "Placebo"], 'Did you mean "Placebo"?'),
        ("saline", ["Drug", "Placebo"], 'Use one of "Drug", "Placebo".'),
        ("saline", [], "Remove it."),
    ],
)
def test_the_nearest_name_or_else_the_choices(name, known, text):
    assert suggest(name, known) == text
