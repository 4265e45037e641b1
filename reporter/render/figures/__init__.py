"""Figures. Their words come from the templates."""
