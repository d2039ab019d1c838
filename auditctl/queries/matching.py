"""Says whether a call fits a filter: certainly, possibly because the record cannot rule it out, or not at all."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from auditctl.config.globs import host_matches, matches_any
from auditctl.effects.model import ON_FILES, Place
from auditctl.effects.path_globs import path_globs
from auditctl.effects.places import project_at
from auditctl.runs.effect_names import is_certainly, may_be
from auditctl.runs.model import Aspect, Call, Run
from auditctl.runs.rows import Match


def match_if(is_certain: object, is_possible: object = False) -> Match | None:
    """Return the better of two answers, or None if neither holds."""
    if is_certain:
        return "certain"
    return "possible" if is_possible else None


def any_of(matches: Iterable[Match | None]) -> Match | None:
    """Return the best of some matches."""
    found = set(matches)
    return match_if("certain" in found, "possible" in found)


def all_of(matches: Collection[Match | None]) -> Match | None:
    """Return the worst of some matches."""
    if None in matches:
        return None
    return "possible" if "possible" in matches else "certain"


def fits(globs: Sequence[str], names: Iterable[str | None]) -> bool:
    """Whether a filter is not given, or one of the names matches it."""
    return not globs or any(matches_any(name, globs) for name in names if name)


def match_recorded(globs: Sequence[str], names: Iterable[str | None], aspect: Aspect, run: Run) -> Match | None:
    """Match names that only some formats record. Where there are none for that reason, any could be the one."""
    known = list(filter(None, names))
    return match_if(fits(globs, known), not known and aspect not in run.recorded)


class Deeds(NamedTuple):
    """The filters on what a call did, or asked to do. A call whose command is hidden may have done anything."""

    does: Sequence[str] = ()
    files: Sequence[str] = ()
    hosts: Sequence[str] = ()
    commands: Sequence[str] = ()
    risks: Sequence[str] = ()

    def match(self, call: Call, run: Run) -> Match | None:
        """Say how a call fits all of these filters."""
        matches = []
        if self.does:
            matches.append(_match_effects(self.does, call))
        if self.files:
            matches.append(_match_files(self.files, call, run))
        if self.hosts:
            matches.append(_match_hosts(self.hosts, call))
        if self.commands:
            matches.append(_match_commands(self.commands, call))
        if self.risks:
            matches.append(match_if(call.took_effect and any(risk.name in self.risks for risk in call.action.risks)))
        return all_of(matches)

    def each_alone(self) -> list["Deeds"]:
        """Return each filter that is given, by itself."""
        return [Deeds(**{name: values}) for name, values in self._asdict().items() if values]


def _match_effects(entries: Sequence[str], call: Call) -> Match | None:
    pairs = [(effect, entry) for effect in call.action.effects for entry in entries]
    is_possible = call.action.is_hidden or any(may_be(*pair) for pair in pairs)
    return match_if(any(is_certainly(*pair) for pair in pairs), is_possible)


def _match_files(globs: Sequence[str], call: Call, run: Run) -> Match | None:
    project = project_at(run.directory)
    wanted = path_globs(globs, project)
    effects = [effect for effect in call.action.effects if effect.does in ON_FILES]
    is_named = any(wanted.named_by(effect.target, project) for effect in effects if effect.target)
    return match_if(is_named, call.action.is_hidden or any(effect.place is Place.UNKNOWN for effect in effects))


def _match_hosts(globs: Sequence[str], call: Call) -> Match | None:
    hosts = [request.host for request in call.requests]
    return match_if(any(host_matches(host, globs) for host in hosts if host), call.action.is_hidden or None in hosts)


def _match_commands(entries: Sequence[str], call: Call) -> Match | None:
    from auditctl.effects.command_globs import is_denied_by

    commands = (*call.action.commands, *call.action.remote_commands)
    return match_if(any(is_denied_by(words, entry) for words in commands for entry in entries), call.action.is_hidden)
