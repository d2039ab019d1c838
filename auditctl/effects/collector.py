"""Collects what one call does, and turns that into an action."""

import re
from collections.abc import Sequence

from auditctl.effects import file_risks
from auditctl.effects.addresses import is_loopback, web_url_in
from auditctl.effects.file_risks import File
from auditctl.effects.model import UNKNOWN, Action, Address, Does, Effect, Place, Risk, RiskName, TestRun
from auditctl.effects.places import Site

_STREAM = re.compile(r"/dev/(?:null|zero|u?random|stdin|stdout|stderr|tty|fd/[0-9]+)|/proc/self/fd/[0-9]+|-|")
_PATCH_HEADER = re.compile(r"(?m)^[ \t]*+\*\*\* (Add File|Update File|Delete File|Move to): ([^\r\n]+)")
_LONGEST_PATH = 4096


class Collector:
    """The effects of one call while it is read. Each path comes with the resolved folder that it starts from."""

    def __init__(self, site: Site) -> None:
        self.site, self.project = site, site.project
        self.effects: list[Effect] = []
        self.commands: list[Sequence[str]] = []
        self.remote_commands: list[Sequence[str]] = []
        self.nested_tools: list[str] = []
        self.addresses: list[Address] = []
        self.mentions: list[tuple[str, str]] = []
        self.risks: dict[RiskName, Risk] = {}
        self.opened: list[File] = []  # the files whose content was read
        self.downloads: set[str] = set()  # the resolved paths of the files that were fetched
        self.local_clones: set[str] = set()  # the folders whose remote repository is a temporary folder
        self.chosen_files: frozenset[str] = frozenset()  # the words that stand for only some of a folder's files
        self.obstacle: str | None = None
        self.test: TestRun | None = None
        self.is_unrecorded = self.changes_project = self.switches_branch = self.opens_pull_request = False

    def add(self, does: Does, target: str | None = None, place: Place | None = None) -> None:
        """Add an effect."""
        self.effects.append(Effect(does, target, place))

    def add_risk(self, risk: Risk | None) -> None:
        """Add a risk. A call has each sort once, at its highest."""
        if risk is not None:
            known = self.risks.get(risk.name)
            if known is None or risk.severity.rank > known.severity.rank:
                self.risks[risk.name] = risk

    def give_up(self, why: str) -> None:
        """Note that a part of the call cannot be read, and so may do anything."""
        self.obstacle = self.obstacle or why
        self.add(Does.RUN)

    def note_change(self, place: Place) -> None:
        """Note that files were changed. One in an unknown place may be the project's."""
        if place is Place.PROJECT or place is Place.UNKNOWN:
            self.changes_project = True
            self.test = self.test and self.test._replace(is_stale=True)

    def file(self, path: str, folder: str) -> File:
        """Return the file that a word names. Text with a line end is no path that anyone meant."""
        is_path = len(path) <= _LONGEST_PATH and "\n" not in path
        resolved = self.project.resolve(path if is_path else UNKNOWN, folder)
        return File(resolved, *self.project.locate(resolved))

    def _touch(self, does: Does, path: str, folder: str) -> File | None:
        if _STREAM.fullmatch(path):
            return None
        file = self.file(path, folder)
        self.add(does, file.target, file.place)
        if file.target is None:  # what is known of its path may still be enough to deny it
            self.mentions.append((file.path, folder))
        if does is not Does.READ:
            self.note_change(file.place)
        return file

    def look_at(self, path: str, folder: str) -> None:
        """Add a read that shows no content, such as a listing."""
        self._touch(Does.READ, path, folder)

    def read(self, path: str, folder: str) -> File | None:
        """Add a read of a file's content, and return the file unless it is a stream."""
        file = self._touch(Does.READ, path, folder)
        if file:
            self.opened.append(file)
            self.add_risk(file_risks.risk_of_reading(file))
        return file

    def write(self, path: str, folder: str, risk: Risk | None = None) -> File | None:
        """Add a write. `risk` is one that the way of writing has, and it counts except in a temporary folder."""
        file = self._touch(Does.WRITE, path, folder)
        if file and file.place is not Place.SCRATCH:
            own = file_risks.risk_of_writing(file, self.project)
            if risk is not None:
                self.add_risk(risk._replace(message=risk.message.format(file.name)))
            if risk is None or (own and own.name is not RiskName.OUTSIDE_WRITE):
                self.add_risk(own)
        return file

    def download(self, path: str, folder: str) -> None:
        """Add a write of a file that came from the network."""
        if file := self.write(path, folder):
            self.downloads.add(file.path)

    def delete(self, path: str, folder: str, is_recursive: bool = False) -> None:
        """Add a delete."""
        if file := self._touch(Does.DELETE, path, folder):
            takes_all = is_recursive and path not in self.chosen_files
            self.add_risk(file_risks.risk_of_deleting(file, self.project, takes_all))

    def patch(self, text: str, folder: str) -> bool:
        """Add the changes that the headers of a patch name, and return True if it has any."""
        headers = _PATCH_HEADER.findall(text)
        for verb, path in headers:
            change = self.delete if verb == "Delete File" else self.write
            change(path.strip(), folder)
        return bool(headers)

    def change_repository(self, does: Does, folder: str, target: str | None = None) -> Place:
        """Add an effect on the repository in a folder, and return the place of that."""
        place = self.project.locate(folder)[1]
        self.add(does, target, place)
        if does is Does.DISCARD:
            self.note_change(place)
        return place

    def contact(self, does: Does, address: Address | None) -> None:
        """Add a fetch or a send, with the address if the call names one."""
        self.add(does, address.host if address else None)
        if address:
            self.addresses.append(address)

    def upload(self, file: File, host: str | None, only_secrets: bool = False) -> None:
        """Add the risk in sending a file to a host. With `only_secrets`, sending an ordinary one is ordinary work."""
        if is_loopback(host):
            return
        message = f"sent {file.name} to {host or 'a host'}"
        if file_risks.risk_of_reading(file):
            self.add_risk(RiskName.UPLOAD.high(message))
        elif not only_secrets:
            self.add_risk(RiskName.UPLOAD.medium(message))

    def mention(self, word: str, folder: str) -> None:
        """Note a word that is not known to be text, so that it may be a URL or a path."""
        if address := web_url_in(word):
            self.addresses.append(address)
        elif word and len(word) <= _LONGEST_PATH and "\n" not in word:
            self.mentions.append((word, folder))

    def action(self, final_folder: str | None = None) -> Action:
        """Return all that was collected, with each thing once."""
        return Action(
            effects=tuple(dict.fromkeys(self.effects)),
            risks=tuple(self.risks.values()),
            addresses=tuple(dict.fromkeys(self.addresses)),
            commands=tuple(self.commands),
            remote_commands=tuple(self.remote_commands),
            nested_tools=tuple(self.nested_tools),
            mentions=tuple(self.mentions),
            obstacle=self.obstacle,
            is_unrecorded=self.is_unrecorded,
            test=self.test,
            changes_project=self.changes_project,
            switches_branch=self.switches_branch,
            opens_pull_request=self.opens_pull_request,
            final_folder=final_folder,
        )
