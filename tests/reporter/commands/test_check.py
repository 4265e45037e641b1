"""What `reporter check` says of a sound plan."""

import reporter
from tests.support import continuous, measurements


def test_check_says_the_priors_and_nothing_by_arm(tmp_path):
    (tmp_path / "plan.toml").write_text(continuous())
    rows = measurements()
    words = reporter.check(tmp_path / "plan.toml", data=rows)
    assert "is 80% sure of a mean difference between" in " ".join(words.split())
    assert reporter.check(tmp_path / "plan.toml", data=rows.assign(arm=["drug"] * 10 + ["placebo"] * 50)) == words
    assert list(tmp_path.iterdir()) == [tmp_path / "plan.toml"]
