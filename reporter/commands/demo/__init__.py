"""The demo command, with its simulated trial."""
