"""From analysis sets to the frozen results."""
