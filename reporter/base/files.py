"""Bytes and text from a user's file."""

import math
from collections.abc import Callable
from pathlib import Path

from reporter.base.errors import InputError, suggest

Locate = Callable[[str], Path]  # from a file's name in the plan to where it is


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's content, or an error that says why it cannot be used."""
    try:
        if path.stat().st_size > limit:
            mend = "Keep only what is needed."
            raise InputError.at(str(path), f"is larger than the limit of {limit // 10**6:,} MB. {mend}")
        if path.is_dir() or path.is_char_device():
            raise InputError.at(str(path), "is not a file. Name the file itself.")
        content = path.read_bytes()
    except FileNotFoundError:
        neighbors = [each.name for each in path.parent.glob("*") if each.is_file()]
        hint = suggest(path.name, neighbors)
        mend = hint if hint.startswith("Did") else "Check the path. In a plan, it starts from the plan's folder."
        raise InputError.at(str(path), f"does not exist. {mend}") from None
    except (OSError, ValueError) as error:
        raise InputError.at(str(path), f"cannot be read ({error}). Check the path and its permissions.") from None
    if not content.strip():
        raise InputError.at(str(path), "is empty. Save it again with its contents.")
    return content


def decode(content: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252. Bytes that are valid UTF-8 are always read as that."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise InputError.at(name, "is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
    return str(match).removeprefix("\ufeff")
