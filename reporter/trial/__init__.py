"""From data files to analysis sets, with every row accounted for."""
