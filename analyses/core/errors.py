"""The errors by which a computation declines to give a result."""


class EngineError(Exception):
    """The engine doubts its own result, and so gives none."""


class ConvergenceError(Exception):
    """A classical estimate was sought and not found."""
