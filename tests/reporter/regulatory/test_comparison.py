"""Stored results beside repeated ones."""

from reporter.regulatory.comparison import compare_across_versions


def test_what_a_migration_states_is_compared_and_what_it_leaves_null_is_not():
    written, migrated = {"format": 1, "old": 1.0}, {"format": 2, "renamed": 1.0, "unknown": None}
    assert compare_across_versions(written, migrated, {"renamed": 1.0, "unknown": 5, "new": 6}).differences == []
    (difference,) = compare_across_versions(written, migrated, {"renamed": 2.0}).differences
    assert str(difference) == "renamed: stored 1.0, repeated 2.0."
