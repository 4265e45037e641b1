"""Methods that work on any model."""
