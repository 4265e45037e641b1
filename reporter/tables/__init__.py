"""From files to columns. Nothing here knows a plan."""
