"""Repeat the analysis of an appendix folder, and name whatever differs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Self

import lxml.html
from pydantic import ValidationError

from reporter import __version__
from reporter.base import limits
from reporter.base.errors import InputError, ReporterError, listed
from reporter.base.files import read_bytes
from reporter.base.output import checksum
from reporter.base.progress import Progress
from reporter.plan.reading import read_plan
from reporter.regulatory.comparison import Comparison, Difference, compare, compare_across_versions
from reporter.regulatory.folder import FRAME, ORIGIN, Appendix, frame_checksum
from reporter.results.appendix import MANIFEST, PLAN, RESULTS, AppendixManifest, AppendixResults
from reporter.simulation.workers import Resources
from reporter.trial.dataset import Replacement

MOST_NAMED = 12


@dataclass(frozen=True)
class Verification:
    numbers: int
    files: int
    differences: list[str]  # real ones
    notes: list[str]
    other_version: str | None = None  # of bayes-reporter, if this one did not write the folder

    def __str__(self) -> str:
        if self.differences:
            verdict = "Not verified by this version:" if self.other_version else "Not verified:"
        elif self.other_version:
            verdict = f"Verified in part: all {self.numbers:,} stored numbers agree with a repeat of the analysis."
        else:
            verdict = f"Verified: {self.numbers:,} numbers and {self.files} files agree with a repeat of the analysis."
        return "\n".join([verdict, *(f"  {each}" for each in self.differences), *self.notes])


class VerificationError(ReporterError):
    def __init__(self, verification: Verification) -> None:
        super().__init__(str(verification))
        self.verification = verification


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
        if found := next((each for each in self._candidates(name) if each.exists()), None):
            return found
        raise InputError.at(name, "was not found. Give the data file, or a folder with every input, with --data.")

    @cached_property
    def data(self) -> Replacement:
        """In place of the plan's own data file, if the appendix was made so."""
        if self.given is not None and not isinstance(self.given, Path):
            return self.given
        name = self.manifest.data
        return None if name is None or name == read_plan(self.path / PLAN).data.file else self.locate(name)

    def content(self, name: str) -> bytes | None:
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
        for name, recorded in self.manifest.files.items():
            if (content := self.content(name)) is None:
                yield f"{name} is missing."
            elif checksum(content) != recorded:
                yield f"{name} was changed after it was written."

    def repeat(self, resources: Resources, progress: Progress) -> Appendix:
        return Appendix.of(self.path / PLAN, self.locate, self.data, resources, progress)


def verify_folder(folder: AppendixFolder, resources: Resources, progress: Progress) -> Verification:
    writer = folder.manifest.software.get("bayes-reporter", __version__)
    if writer != __version__:
        return _verify_other_version(folder, writer, resources, progress)
    manifest, differences = folder.manifest, [*folder.tampering(), *folder.changed_inputs()]
    again = folder.repeat(resources, progress)
    notes = list(_other_libraries(manifest, again.manifest))
    with suppress(InputError):
        if checksum(folder.locate(PLAN).read_bytes()) != manifest.plan_sha256 and not differences:
            notes.append(f"{manifest.plan} itself has changed since. The folder's own copy was used.")
    try:
        recorded = json.loads(folder.content(RESULTS) or b"{}")
    except ValueError:
        recorded = {}
    compared = compare(recorded, json.loads(again.results.to_json()))
    differences += _named(compared.differences)
    if compared.slight:
        notes.append(f"{compared.slight:,} numbers differ in their last digits only, as they do between machines.")
    if not differences:
        # The stored results are worded again, so that last digits and versions alone change no word.
        again = replace(again, results=type(again.results).model_validate(recorded), manifest=manifest)
        written = again.write(manifest.formats, progress)
        unlike = [name for name in manifest.files if written.files.get(name) != folder.content(name)]
        drawn = [name for name in unlike if name.startswith(("appendix.", "figures/"))]
        differences += [f"{name} is not what these results give." for name in unlike if name not in drawn]
        differences += [f"{name} is missing." for name in written.files if folder.content(name) is None]
        if "appendix.html" in drawn and _words(written.files["appendix.html"]) != _words(
            folder.content("appendix.html")
        ):
            differences.append("appendix.html does not say what these results give.")
        elif checksum(written.text.encode()) != manifest.text_sha256:
            differences.append("The appendix is worded differently from what these results give.")
        elif drawn:
            notes.append(f"The same words are drawn or typeset in other bytes here: {listed(drawn)}.")
    return Verification(compared.numbers, len(manifest.files), differences, notes)


def _verify_other_version(
    folder: AppendixFolder, writer: str, resources: Resources, progress: Progress
) -> Verification:
    """The checksums and the stored results. The documents are not made again, since each version has its own words."""
    manifest, differences = folder.manifest, [*folder.tampering(), *folder.changed_inputs()]
    notes = [] if differences else [f"Every file and input has the checksum that {MANIFEST} records."]
    numbers, content = 0, folder.content(RESULTS) or b""
    try:
        results = AppendixResults.model_validate_json(content)
        again = folder.repeat(resources, progress)
    except ValidationError:  # whose own message would quote the file
        differences.append(f"This version cannot read {RESULTS}, so no result was compared.")
    except ReporterError as error:
        differences.append(f"This version cannot repeat the analysis, so no result was compared. {error}")
    else:
        migrated = results.model_dump(mode="json", exclude_unset=True)
        compared = compare_across_versions(json.loads(content), migrated, json.loads(again.results.to_json()))
        numbers = compared.numbers
        differences += _named(sorted(compared.differences, key=lambda each: not _is_estimate(each)))
        notes += [*_agreement(compared), *_other_libraries(manifest, again.manifest)]
    notes += [
        f"bayes-reporter {writer} wrote this folder, and this is {__version__}, whose methods and wording may differ. "
        "So the documents, tables and programs were checked by their checksums alone.",
        f"To repeat the folder exactly, install bayes-reporter {writer} with the other versions in {MANIFEST}.",
    ]
    return Verification(numbers, len(manifest.files), differences, notes, writer)


def _is_estimate(difference: Difference) -> bool:
    return difference.place.path.startswith("estimates/")


def _agreement(compared: Comparison) -> Iterator[str]:
    """How far the differences reach, if there are any."""
    if compared.differences:
        moved = {each.place.keys["outcome"]: None for each in filter(_is_estimate, compared.differences)}
        yield f"{compared.agreeing:,} of {compared.numbers:,} stored numbers agree with the repeat. " + (
            f"The posterior estimates differ for: {', '.join(moved)}." if moved else "Every posterior estimate agrees."
        )


def _other_libraries(recorded: AppendixManifest, here: AppendixManifest) -> Iterator[str]:
    others = {name: each for name, each in here.software.items() if recorded.software.get(name) != each}
    if versions := [f"{name} {each}" for name, each in others.items() if name != "bayes-reporter"]:
        yield f"This machine has other versions: {listed(versions)}."


def _named(differences: list[Difference]) -> list[str]:
    more = len(differences) - MOST_NAMED
    return [*map(str, differences[:MOST_NAMED]), *[f"{more:,} more results differ."] * (more > 0)]


def _words(page: bytes | None) -> list[str]:
    return list(lxml.html.fromstring(page or b"<p>").xpath("//body//text()"))
