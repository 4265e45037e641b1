"""Thousands of simulated trials at once, with fast routes to their posteriors."""
