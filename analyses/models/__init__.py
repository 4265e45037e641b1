"""One likelihood a file. `engine.model.Model` is what the engine asks of each."""
