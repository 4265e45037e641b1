"""One likelihood a file. `base.Model` is what the engine asks of each."""
