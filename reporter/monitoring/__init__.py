"""Reports to a data and safety monitoring board."""
