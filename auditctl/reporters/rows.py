"""Names each of many results in a few words, for a row of a table or for a list of those that share a cause."""

import os
import re

from auditctl.model.rules import cause_words
from auditctl.validators.digests import sha256_hex
from auditctl.views.page import CauseView, Page, Section

_UUID = r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_EMPTY_SHA256 = sha256_hex(b"")


class Rows:
    """The names of a page's results. Paths are given from `folder`, which they all share."""

    def __init__(self, page: Page) -> None:
        self._page = page
        paths = [result.path for result in page.report.results if not result.about_all]
        shared = os.path.commonprefix(paths)  # noqa: RUF071 (the paths are as reported, not normalised)
        self.folder = shared[: shared.rfind("/") + 1]
        self._originals: dict[str, Section] = {}
        headings: list[dict[str, None]] = []
        signers = set()
        for section in page.sections:
            if section.result.sha256 not in (None, _EMPTY_SHA256):
                self._originals.setdefault(section.result.sha256 or "", section)
            signers.add(self._signer(section))
            for index, (heading, _) in enumerate(section.view.identity or [("File", "")]):
                headings += [{}] * (index == len(headings))
                headings[index][heading] = None
        self._has_signers = len(signers - {""}) > 1
        self.headings = [next(iter(names)) if len(names) == 1 else "Where" for names in headings]
        self.headings += ["Signer"] * self._has_signers

    @staticmethod
    def _signer(section: Section) -> str:
        return section.result.signer or section.view.signer or ""

    def _file(self, section: Section) -> str:
        # A name made of UUIDs would fill a line, so each UUID is cut to a pattern that a shell expands.
        return re.sub(_UUID, r"\1*", section.result.path.removeprefix(self.folder))

    def cells(self, section: Section) -> list[str]:
        """Return a result's values under `headings`."""
        values = [value or self._file(section) * (not index) for index, (_, value) in enumerate(section.view.identity)]
        values = values or [self._file(section)]
        values += [""] * (len(self.headings) - len(values) - self._has_signers)
        return values + [self._signer(section)] * self._has_signers

    def short_name(self, section: Section) -> str:
        """Return the shortest name that a reader can find a result's row by."""
        identity = section.view.identity
        return identity[-1][1] if identity and identity[-1][1] else self._file(section)

    def original_of(self, section: Section) -> Section | None:
        """Return the earlier result that has the very same bytes, if there is one."""
        original = self._originals.get(section.result.sha256 or "")
        return None if original is section else original

    def which(self, view: CauseView, most: int) -> str:
        """Name the first results that have a cause."""
        names = []
        for section in view.sections[:most]:
            name = self.short_name(section)
            if section.result.about_all:
                times = sum(finding.code == view.cause.code for finding in section.result.findings)
                times += section.result.omitted.get(view.cause.code, 0)
                name += f" ({times:,} times)" if times > 1 and view.cause.subject is None else ""
            elif self.original_of(section):
                name += " (a copy)"
            names.append(name)
        rest = len(view.sections) - len(names)
        return ", ".join(names) + (f" +{rest:,}" if rest else "")

    def first_file(self, view: CauseView) -> str | None:
        """Name the first file that has a cause, if `which` names runs. A shell expands this to the file's path."""
        first = view.sections[0]
        if self.short_name(first) == self._file(first):
            return None
        rest = len(view.sections) - 1
        return self.folder + self._file(first) + (f" and {rest:,} more" if rest else "")

    def summary(self, section: Section, brief: bool = False) -> str:
        """Say what a result's row is about: its headline, or if `brief` only its worst cause."""
        text = section.view.headline
        causes = [story for story in section.view.stories if story.lead.is_cause]
        if brief and not causes:
            text = text.removeprefix("authentic; ")
        elif brief:
            lead = causes[0].lead
            text = causes[0].words or cause_words(self._page.rules[lead.code], lead.subject)
            if others := len({(story.lead.code, story.lead.subject) for story in causes}) - 1:
                text += f" +{others}"
        if original := self.original_of(section):
            name = self.short_name(original)
            return f"a copy; {text}" if name == self.short_name(section) else f"a copy of {name}; {text}"
        return text
