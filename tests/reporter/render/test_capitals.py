"""Labels in capitals are lowered, and abbreviations are not."""

import pytest

from reporter.render.capitals import sentence_case


@pytest.mark.parametrize(
    ("label", "others", "expected"),
    [
        ("ALT INCREASED", [], "ALT increased"),
        ("AIDS", [], "AIDS"),
        ("PAIN IN JAW", [], "pain in jaw"),
        ("ELECTROCARDIOGRAM T WAVE INVERSION", [], "electrocardiogram T wave inversion"),
        ("CROHN'S DISEASE", [], "crohn's disease"),
        ("COVID-19 PNEUMONIA", [], "COVID-19 pneumonia"),
        ("MODS", ["Headache"], "MODS"),
    ],
)
def test_sentence_case(label, others, expected):
    assert sentence_case(label, others) == expected
