"""The folders of issued reports. Each appears whole, by one rename, and none of its files is ever replaced."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from reporter.base.errors import ReporterError
from reporter.base.output import STATE

Session = Literal["open", "closed"]
Stored = TypeVar("Stored", bound=BaseModel)
KEY = "closed-key.json"


@dataclass(frozen=True)
class IssuedReport:
    cutoff: date
    revision: int
    folder: Path

    def read(self, name: str, kind: type[Stored]) -> Stored:
        try:
            return kind.model_validate_json((self.folder / name).read_bytes())
        except (FileNotFoundError, ValidationError):  # whose own message would quote the file
            raise ReporterError(f"{self.folder / name} is damaged or gone. Restore it from a copy.") from None


@dataclass(frozen=True)
class History:
    root: Path

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            (self.root / STATE).mkdir(parents=True, exist_ok=True)
            with FileLock(self.root / STATE / "lock"):
                yield
        except OSError as error:
            raise ReporterError(
                f"Cannot use {error.filename}: {error.strerror}. Earlier reports are as they were."
            ) from None

    def issues(self, session: Session) -> dict[date, IssuedReport]:
        """The latest revision for each cut-off, in order."""
        found = [
            IssuedReport(date.fromisoformat(folder.parent.name), int(match[1] or 0), folder)
            for folder in self.root.glob(f"[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]/{session}*")
            if (match := re.fullmatch(rf"{session}(?:-revision-(\d+))?", folder.name))
        ]
        return {issue.cutoff: issue for issue in sorted(found, key=lambda issue: (issue.cutoff, issue.revision))}

    def place(self, session: Session, cutoff: date, revision: int) -> IssuedReport:
        return IssuedReport(
            cutoff, revision, self.root / str(cutoff) / (f"{session}-revision-{revision}" if revision else session)
        )

    def add(self, folder: Path, files: Mapping[str, bytes], private: bool) -> None:
        """A new folder, or further formats for one that exists."""
        stage = self._stage(files, private)
        folder.parent.mkdir(parents=True, exist_ok=True)
        if not folder.exists():
            stage.rename(folder)
            return
        for entry in stage.iterdir():
            if not (folder / entry.name).exists():
                entry.rename(folder / entry.name)
        shutil.rmtree(stage)

    def _stage(self, files: Mapping[str, bytes], private: bool) -> Path:
        stage = self.root / STATE / "stage-report"
        shutil.rmtree(stage, ignore_errors=True)  # left by a run that was killed
        for name, content in files.items():
            for folder in (stage, (stage / name).parent):
                folder.mkdir(0o700 if private else 0o777, exist_ok=True)
            with open(
                stage / name, "xb", opener=lambda path, flags: os.open(path, flags, 0o600 if private else 0o666)
            ) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        return stage

    @contextmanager
    def key(self) -> Iterator[dict[str, str]]:
        """Each arm's code, kept from one report to the next."""
        path = self.root / KEY
        key = json.loads(path.read_bytes()) if path.exists() else {}
        yield key
        (self._stage({KEY: json.dumps(key, indent=1).encode()}, private=True) / KEY).replace(path)
