"""`reporter verify`: repeat the analysis of an appendix folder, and name whatever differs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import lxml.html
from pydantic import ValidationError

from reporter.base.errors import InputError, ReporterError, listed
from reporter.base.output import checksum
from reporter.base.progress import Progress, silent
from reporter.base.version import VERSION
from reporter.commands.appendix import Appendix
from reporter.commands.common import DataSource, PathLike, replacement
from reporter.regulatory.comparison import Comparison, Difference, compare, compare_across_versions
from reporter.regulatory.folder import AppendixFolder
from reporter.results.analysis import StudyResults
from reporter.results.appendix import MANIFEST, PLAN, RESULTS, AppendixManifest
from reporter.simulation.workers import Resources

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


def verify(
    folder: PathLike,
    *,
    data: DataSource = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Verification:
    """Repeat the analysis of an appendix folder. A real difference raises a `ReporterError` that names it.

    `data` is the participants' data, or a folder with every input, if they are not where the plan had them.
    """
    appendix = AppendixFolder.open(Path(folder), replacement(data))
    found = verify_folder(appendix, Resources(None, workers, scheduler), progress)
    if found.differences:
        raise VerificationError(found)
    return found


def verify_folder(folder: AppendixFolder, resources: Resources, progress: Progress) -> Verification:
    if folder.manifest.software.get("bayes-reporter", VERSION) != VERSION:
        return _verify_other_version(folder, resources, progress)
    manifest, differences = folder.manifest, [*folder.tampering(), *folder.changed_inputs()]
    again = Appendix.of(folder.path / PLAN, folder.locate, folder.data, resources, progress)
    notes = list(_other_libraries(manifest, again.manifest))
    with suppress(InputError):
        if checksum(folder.locate(PLAN).read_bytes()) != manifest.plan_sha256 and not differences:
            notes.append(f"{manifest.plan} itself has changed since. The folder's own copy was used.")
    recorded = {}
    with suppress(ValueError):
        recorded = json.loads(folder.content(RESULTS) or b"{}")
    compared = compare(recorded, json.loads(again.results.to_json()))
    differences += _named(compared.differences)
    if compared.slight:
        notes.append(f"{compared.slight:,} numbers differ in their last digits only, as they do between machines.")
    if not differences:
        # The stored results are worded again, so that last digits and versions alone change no word.
        again = replace(again, results=StudyResults.model_validate(recorded), manifest=manifest)
        written = again.write(manifest.formats, progress)
        unlike = [name for name in manifest.files if written.files.get(name) != folder.content(name)]
        drawn = [name for name in unlike if name.startswith(("appendix.", "figures/"))]
        differences += [f"{name} is not what these results give." for name in unlike if name not in drawn]
        differences += [f"{name} is missing." for name in written.files if folder.content(name) is None]
        page = "appendix.html"
        if page in drawn and _words(written.files[page]) != _words(folder.content(page)):
            differences.append(f"{page} does not say what these results give.")
        elif checksum(written.text.encode()) != manifest.text_sha256:
            differences.append("The appendix is worded differently from what these results give.")
        elif drawn:
            notes.append(f"The same words are drawn or typeset in other bytes here: {listed(drawn)}.")
    return Verification(compared.numbers, len(manifest.files), differences, notes)


def _verify_other_version(folder: AppendixFolder, resources: Resources, progress: Progress) -> Verification:
    """The checksums and the stored results. The documents are not made again, since each version has its own words."""
    manifest, differences = folder.manifest, [*folder.tampering(), *folder.changed_inputs()]
    notes = [] if differences else [f"Every file and input has the checksum that {MANIFEST} records."]
    numbers, content = 0, folder.content(RESULTS) or b""
    try:
        results = StudyResults.model_validate_json(content)
        again = Appendix.of(folder.path / PLAN, folder.locate, folder.data, resources, progress)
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
    writer = manifest.software["bayes-reporter"]
    notes += [
        f"bayes-reporter {writer} wrote this folder, and this is {VERSION}, whose methods and wording may differ. "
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
        which = f"The posterior estimates differ for: {', '.join(moved)}."
        agreeing = f"{compared.agreeing:,} of {compared.numbers:,} stored numbers agree with the repeat."
        yield f"{agreeing} {which if moved else 'Every posterior estimate agrees.'}"


def _other_libraries(recorded: AppendixManifest, here: AppendixManifest) -> Iterator[str]:
    others = {name: each for name, each in here.software.items() if recorded.software.get(name) != each}
    if versions := [f"{name} {each}" for name, each in others.items() if name != "bayes-reporter"]:
        yield f"This machine has other versions: {listed(versions)}."


def _named(differences: list[Difference]) -> list[str]:
    more = len(differences) - MOST_NAMED
    return [*map(str, differences[:MOST_NAMED]), *[f"{more:,} more results differ."] * (more > 0)]


def _words(page: bytes | None) -> list[str]:
    return list(lxml.html.fromstring(page or b"<p>").xpath("//body//text()"))
