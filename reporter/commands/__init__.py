"""The commands, as functions. Each raises `InputError` for input to mend, and logs to the `reporter` logger."""
