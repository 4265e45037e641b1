"""The demo's documents. `tests/test_packaging.py` has its bytes."""

import pytest

import reporter
from tests.support import assert_sound, read_page

pytestmark = pytest.mark.slow


def test_the_demo_has_an_appendix_with_operating_characteristics(tmp_path):
    reporter.demo(out=tmp_path, formats="html")
    page = read_page(tmp_path / "appendix.html")
    assert_sound(page)
    assert "the type I error rate was" in page.text_content()
    assert list(page.iter("mark")) == []
    assert reporter.verify(tmp_path).differences == []
