"""The engine's refusal."""


class EngineError(Exception):
    """The engine doubts its own result, and so gives none."""
