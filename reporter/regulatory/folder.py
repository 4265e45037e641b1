"""An appendix folder as it was written, and the inputs that it names."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from reporter.base import limits
from reporter.base.atomic import STATE
from reporter.base.errors import InputError
from reporter.base.files import read_bytes
from reporter.base.output import checksum
from reporter.plan.reading import read_plan
from reporter.results.appendix import MANIFEST, PLAN, AppendixManifest
from reporter.trial.dataset import Replacement

if TYPE_CHECKING:
    import pandas as pd

ORIGIN = f"{STATE}/origin.json"  # where the inputs were, kept out of what is submitted
FRAME = "(a DataFrame)"


def frame_checksum(frame: "pd.DataFrame") -> str:
    return checksum(frame.to_csv(index=False, lineterminator="\n").encode())


@dataclass(frozen=True)
class AppendixFolder:
    path: Path
    manifest: AppendixManifest
    given: Replacement  # the participants' data, or a folder with every input
    origin: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def open(cls, path: Path, given: Replacement) -> Self:
        if not (path / MANIFEST).is_file():
            raise InputError.at(str(path), f"has no {MANIFEST}. Name a folder that `reporter appendix` wrote.")
        try:
            manifest = AppendixManifest.model_validate_json(read_bytes(path / MANIFEST, limits.FILE_BYTES))
        except ValidationError:
            raise InputError.at(MANIFEST, "is damaged, or of a later version. Restore it, or upgrade.") from None
        with suppress(OSError, ValueError):
            return cls(path, manifest, given, dict(json.loads((path / ORIGIN).read_bytes())))
        return cls(path, manifest, given)

    def _candidates(self, name: str) -> list[Path]:
        known, bare = [self.path / each for each in self.origin.get(name, [])], PureWindowsPath(name).name
        if not isinstance(self.given, Path):
            return [*known, self.path / name]
        if self.given.is_dir():
            return [self.given / name, self.given / bare, *known]
        return [self.given] if name == self.manifest.data else [*known, self.given.parent / bare]

    def locate(self, name: str) -> Path:
        """Where an input that the plan names is now."""
        if found := next((each for each in self._candidates(name) if each.exists()), None):
            return found
        raise InputError.at(name, "was not found. Give the data file, or a folder with every input, with --data.")

    @cached_property
    def data(self) -> Replacement:
        """The data that take the place of the plan's own file, if the appendix was made with any."""
        if self.given is not None and not isinstance(self.given, Path):
            return self.given
        name = self.manifest.data
        return None if name is None or name == read_plan(self.path / PLAN).data.file else self.locate(name)

    def content(self, name: str) -> bytes | None:
        """A file's bytes, or None if it is absent or lies outside the folder."""
        path = (self.path / name).resolve()
        return path.read_bytes() if path.is_relative_to(self.path.resolve()) and path.is_file() else None

    def _input_checksum(self, name: str) -> str:
        if name == self.manifest.data and self.given is not None and not isinstance(self.given, Path):
            return frame_checksum(self.given)
        return checksum(read_bytes(self.locate(name), limits.FILE_BYTES))

    def changed_inputs(self) -> Iterator[str]:
        for name, recorded in self.manifest.inputs.items():
            if self._input_checksum(name) != recorded:
                what = "The DataFrame" if name == FRAME else name
                yield f"{what} has another checksum than the one that was analyzed."

    def tampering(self) -> Iterator[str]:
        """A sentence for each file that is missing or has another checksum than the manifest's."""
        for name, recorded in self.manifest.files.items():
            if (content := self.content(name)) is None:
                yield f"{name} is missing."
            elif checksum(content) != recorded:
                yield f"{name} was changed after it was written."
