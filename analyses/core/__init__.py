"""Distributions, densities, likelihood curves and the design matrix."""
