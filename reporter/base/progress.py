"""How a job tells what it is doing."""

import logging
from collections.abc import Callable

Progress = Callable[[str], None]


def silent(step: str) -> None:
    """A `Progress` that shows nothing."""


log = logging.getLogger("reporter")
