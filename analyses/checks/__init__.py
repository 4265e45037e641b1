"""Checks of a model and its priors."""
