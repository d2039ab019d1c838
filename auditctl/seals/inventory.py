"""Works out which files lie under a path, which of them the results rest on, and what bytes each had."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.disk import Reading
from auditctl.evidence.names import is_sidecar
from auditctl.evidence.paths import portable
from auditctl.evidence.source import Form, Source
from auditctl.inspection.plans import Plan
from auditctl.inspection.recognise import is_seal
from auditctl.inspection.search import Target, locate
from auditctl.inspection.targets import Inspected
from auditctl.kinds.detector import Detector
from auditctl.kinds.registry import companion_of, is_never_sealed
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.report import Result
from auditctl.seals.statement import composed


class Basis(NamedTuple):
    """The files that the results of one target rest on, by name. A companion by itself has no result."""

    target: Target
    results: Sequence[Result]
    own: str  # the name of the target itself, which may be a directory
    readings: dict[str, Reading | None]  # None if the file could not be read


class Inventory:
    """Everything under the one PATH of an inspection, after it has been inspected."""

    def __init__(
        self, path: str, work: Plan, parts: Sequence[Inspected], context: Context, kept_out: Iterable[str | None]
    ) -> None:
        self.is_directory = os.path.isdir(path)
        self._root, self._context = os.path.normpath(path), context
        self._readings: dict[str, Reading] = {}
        # The files and links that are there and are not excluded, without those that no seal is about.
        self.files: dict[str, Source] = {}
        self._list(path, work)
        self._forget(kept_out)
        # The archives of which `--exclude` leaves out a member.
        self.partly_excluded = {
            self.name_of(one.source.path) for one, part in zip(work.targets, parts, strict=True) if part.used_globs
        }
        self.bases: list[Basis] = []
        for target, part in zip(work.targets, parts, strict=True):
            self._add(target, part)

    def name_of(self, path: str) -> str:
        """Return the name under which a path is compared with a seal's. That of a path outside starts with two dots."""
        return composed(self._relative(path))

    def spelling_of(self, name: str) -> str:
        """Return a file's name as it is stored, which is the only form under which other programs can open it."""
        return self._relative(self.files[name].path)

    def _relative(self, path: str) -> str:
        path = os.path.normpath(path)
        if not self.is_directory:
            return os.path.basename(path) if path == self._root else ".."
        if path.startswith(self._root + os.sep):
            return path.removeprefix(self._root + os.sep).replace(os.sep, "/")
        return os.path.relpath(path, self._root).replace(os.sep, "/")

    def _list(self, path: str, work: Plan) -> None:
        excluded = set(work.exclusions.paths)
        root = locate(path, self._context).source
        pending = [] if portable(path) in excluded else [root]
        while pending:
            source = pending.pop()
            if source.form is Form.DIRECTORY:
                with suppress(Unreadable):  # the search has reported it
                    pending += [child for child in source.children().values() if child.path not in excluded]
            elif source.form is not Form.ABSENT and not is_sidecar(source.path) and not is_never_sealed(source.path):
                name = self.name_of(source.path)
                if name in self.files:
                    raise UsageError(f"two files are named {name} but for the form of an accent; rename one of them")
                self.files[name] = source

    def _forget(self, paths: Iterable[str | None]) -> None:
        """Leave out the seal itself and any secret of this inspection, if they lie among the evidence."""
        for path in filter(None, paths):
            with suppress(ValueError):  # on Windows, a path on another drive has no relative form
                name = os.path.relpath(os.path.realpath(path), os.path.realpath(self._root))
                self.files.pop(composed(name.replace(os.sep, "/")), None)

    def _add(self, target: Target, part: Inspected) -> None:
        own = self.name_of(target.source.path)
        readings = {self.name_of(reading.path): reading for reading in part.readings}
        for name, reading in readings.items():
            self._readings.setdefault(name, reading)
        if part.is_seal:
            self.files.pop(own, None)
        if not part.results and (target.unopened or not companion_of(target.source)):
            return
        names = [own, *readings]
        if target.detector and target.source.form is Form.DIRECTORY:
            # A check that stops early does not read every member, and the seal must still cover them.
            names += [name for name in self.files if is_member(name, own, target.detector)]
        regular = (name for name in names if name in self.files and self.files[name].form is Form.FILE)
        self.bases.append(
            Basis(target, part.results, own, {name: readings.get(name) or self.reading_of(name) for name in regular})
        )

    def holds_a_seal(self, name: str) -> bool:
        """Whether a file that the search did not open is a seal, whatever it is called."""
        source = self.files[name].unwitnessed()
        if source.form is not Form.FILE or b"{" not in source.survey(8, 8)[1]:
            return False
        try:
            return is_seal(source.json().value)
        except Unreadable:
            return False
        finally:
            source.release()

    def reading_of(self, name: str) -> Reading | None:
        """Return the bytes that a file had when it was inspected. One that no check needed is read now."""
        disk, source = self._context.disk, self.files[name]
        if name not in self._readings and disk:
            with suppress(Unreadable), source.stream(inflate=False):
                pass
            source.release()
            self._readings.update((name, reading) for reading in disk.take_readings())
        return self._readings.get(name)

    def unread(self) -> list[str]:
        """Return the names of the files that a result rests on, and that could not be read."""
        return [name for basis in self.bases for name, reading in basis.readings.items() if reading is None]

    def others(self) -> list[str]:
        """Return the names of the files and links that no result rests on."""
        return sorted(self.files.keys() - {name for basis in self.bases for name in basis.readings})


def is_member(name: str, folder: str, detector: Detector) -> bool:
    """Whether the check of a directory that is one piece of evidence reads the file of this name."""
    prefix = "" if folder == "." else folder + "/"
    return name.startswith(prefix) and detector.files.reads_member(name.removeprefix(prefix))
