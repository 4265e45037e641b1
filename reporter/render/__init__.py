"""From results to finished files."""
