"""What goes wrong, in words that name the place and the mend."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

MOST_LISTED = 8


@dataclass(frozen=True)
class Problem:
    """One thing to mend: where it is, and what is wrong with the mend."""

    place: str
    text: str

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


class ReporterError(Exception):
    """A job that could not be done."""

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it passes between processes whole, whatever its class takes as arguments."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class InputError(ReporterError):
    """The plan or the data must be mended."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def at(cls, place: str, text: str) -> "InputError":
        """The error with one problem: `text` at this `place`."""
        return cls([Problem(place, text)])


class NoRowsError(InputError):
    """A file, or the part of it that the plan asks for, is empty. In a running trial that is no fault."""


class NotEstimableError(InputError):
    """A model cannot be fitted to these data. In a running trial that is no fault, and the `reason` is reported."""

    def __init__(self, place: str, reason: str, mend: str) -> None:
        super().__init__([Problem(place, f"{reason}. {mend}.")])
        self.reason = reason


class Problems:
    """A collector of problems, so that the user sees them all at once. `with problems:` catches an `InputError`."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, InputError):
            self.found += error.problems
        return isinstance(error, InputError)

    def add(self, place: str, text: str) -> None:
        self.found.append(Problem(place, text))

    def stop_if_any(self) -> None:
        if self.found:
            raise InputError(self.found)


def quoted(value: object) -> str:
    """A value in quotation marks for a message, shortened and with nothing unprintable."""
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    printable = "".join(letter if letter.isprintable() else " " for letter in text[:80])
    return f'"{printable}{"..." if len(text) > 80 else ""}"'


def listed(items: Sequence[object]) -> str:
    """The first few items for a message, and how many more there are."""
    more = f" and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else ""
    return ", ".join(map(str, items[:MOST_LISTED])) + more


def rows_of_file(file: str, rows: Sequence[int]) -> str:
    """The place of a problem that some rows have."""
    return f"{file}, row{'s' * (len(rows) > 1)} {listed(rows)}"


def suggest(name: object, known: Iterable[object]) -> str:
    """A sentence for a message that offers the nearest known name, or else lists the choices."""
    choices = {str(choice).casefold(): choice for choice in known}
    if nearest := difflib.get_close_matches(str(name).casefold(), choices, n=1):
        return f"Did you mean {quoted(choices[nearest[0]])}?"
    return f"Use one of {listed([quoted(choice) for choice in choices.values()])}." if choices else "Remove it."
