"""Frequentist estimates, which stand beside each posterior."""
