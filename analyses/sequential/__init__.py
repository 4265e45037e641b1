"""Trials that are still running, and simulated ones."""
