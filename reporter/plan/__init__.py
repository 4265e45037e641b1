"""The analysis plan: its keys, and reading it from TOML."""
