"""What every layer uses: errors, limits, measures, the executor and the writing of files."""
