"""The encoding of a text file."""

from reporter.base.files import decode


def test_utf_8_with_a_few_symbols_is_not_taken_for_windows_text():
    title = "Adults aged ≥18 years with a score ≥4, who gave consent and could be followed for twelve weeks at one site"
    assert decode(title.encode(), "text.md") == title
