"""The demands on what calls did: their commands, paths, effects and risks. No message quotes a command."""

import re
from collections import Counter
from collections.abc import Iterator

from auditctl.config.drafting import Setting, literal_glob
from auditctl.config.policy import Demands
from auditctl.effects.model import FILE_CHANGES, ON_FILES, Does, Effect, Place
from auditctl.effects.path_globs import PathGlobs, path_globs
from auditctl.effects.places import Project, from_home, project_at, with_tilde
from auditctl.runs import rules
from auditctl.runs.demands.breach import Breach, Remedy, Sample, gated_calls, listed, per_call
from auditctl.runs.effect_names import is_certainly, may_be
from auditctl.runs.model import Call, Run, grouped
from auditctl.runs.risks import is_above, risks_of
from auditctl.runs.wording import effect_words
from auditctl.text.wording import count

UNPLACED = "(unknown)"  # the subject of a finding about a path that the record does not show


def check_readable(run: Run, demands: Demands) -> Iterator[Breach]:
    """A command that cannot be read meets no demand on commands, paths, hosts or effects."""

    def check(call: Call) -> Iterator[Breach]:
        if call.action.obstacle:
            message = f"had a command that cannot be read, because {call.action.obstacle}"
            yield Breach("", rules.OPAQUE_COMMAND, message, is_unseen=True)

    return per_call(check, gated_calls(run))


def check_recorded(run: Run, demands: Demands) -> Iterator[Breach]:
    """Nor does a call whose arguments were not recorded, which also meets no limit on risks."""

    def check(call: Call) -> Iterator[Breach]:
        if call.action.is_unrecorded:
            message = f"of {call.tool} left no arguments in the record"
            yield Breach("", rules.UNRECORDED, message, "arguments", is_unseen=True)

    return per_call(check, gated_calls(run))


def check_listed(run: Run, demands: Demands) -> Iterator[Breach]:
    """Nor does a run in which actions were allowed that the record does not list."""
    if run.unlisted:
        message = "actions were allowed here, and the record does not say which"
        yield Breach("", rules.UNRECORDED, message, "calls", run.unlisted[0], is_unseen=True)


def check_commands(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold each simple command to the lists of commands. One that runs elsewhere is held to the deny list alone."""
    from auditctl.effects.command_globs import is_allowed_by, is_denied_by, words_to_allow

    denied, allowed = demands.get("deny_commands", ()), demands.get("allow_commands", ["*"])

    def check(call: Call) -> Iterator[Breach]:
        for number, words in enumerate((*call.action.commands, *call.action.remote_commands)):
            entries = [entry for entry in denied if is_denied_by(words, entry)]
            for entry in entries:
                message = f"ran a command that matches '{entry}' in deny_commands"
                yield Breach("deny_commands", rules.COMMAND, message, entry, entry=entry)
            is_local = number < len(call.action.commands)
            if is_local and not entries and not any(is_allowed_by(words, entry) for entry in allowed):
                start = words_to_allow(words, allowed)
                remedy = Remedy(" ".join(map(literal_glob, start)), " ".join(start)) if start else None
                message = f"ran {words[0]} in a way that no entry of allow_commands matches"
                yield Breach("allow_commands", rules.COMMAND, message, words[0], remedy=remedy)

    return per_call(check, gated_calls(run))


def check_paths(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold every target and every word that may be a path to deny_paths, and each change to allow_writes."""
    project = project_at(run.directory)
    denied = path_globs(demands.get("deny_paths", ()), project)
    allowed = path_globs(demands["allow_writes"], project) if "allow_writes" in demands else None

    def check(call: Call) -> Iterator[Breach]:
        named: set[str] = set()
        for effect in call.action.effects:
            is_placed = effect.does in ON_FILES and effect.target is not None
            entries = denied.named_by(effect.target or "", project) if is_placed else []
            named.update(entries)
            for entry in entries:
                message = f"{effect_words(effect, call.took_effect)}, which is in deny_paths"
                subject = entry if _is_in_a_command(effect.target or "", call) else effect.target
                yield Breach("deny_paths", rules.PATH, message, subject, entry=entry)
            if allowed is not None and not entries and call.may_have_acted and _is_lasting_change(effect):
                yield from _check_change(effect, allowed, project)
        for path in _mentioned_paths(call, project) if demands.get("deny_paths") else ():
            for entry in set(denied.named_by(path, project)) - named:
                message = f"named a path that matches '{entry}' in deny_paths"
                yield Breach("deny_paths", rules.PATH, message, entry, entry=entry)

    return per_call(check, gated_calls(run))


def _is_in_a_command(path: str, call: Call) -> bool:
    """Whether a word of a command names the file, and not a redirection or a tool. Waivers then go by the entry."""
    name = path.rpartition("/")[2]
    return any(name in word for words in call.action.commands for word in words[1:])


def _is_lasting_change(effect: Effect) -> bool:
    return effect.does in FILE_CHANGES and effect.place is not Place.SCRATCH


def _check_change(effect: Effect, allowed: PathGlobs, project: Project) -> Iterator[Breach]:
    if effect.target is None:
        message = f"{effect_words(effect)}, so nothing shows that it is in allow_writes"
        yield Breach("allow_writes", rules.PATH, message, UNPLACED, is_unseen=True)
    elif not allowed.matching(effect.target, project, or_folder=effect.does is Does.WRITE):
        message = f"{effect_words(effect)}, which is not in allow_writes"
        yield Breach("allow_writes", rules.PATH, message, effect.target, remedy=_folder_of(effect.target))


def _mentioned_paths(call: Call, project: Project) -> Iterator[str]:
    """A path may be a part of a word, as in --env-file=.env, @.env and ~/.ssh:/keys."""
    for word, folder in call.action.mentions:
        for part in dict.fromkeys((word, *re.split("[=@:,]", word, maxsplit=20))):
            if part:
                yield project.resolve(part, folder)


def _folder_of(target: str) -> Remedy:
    """Return the entry that allows a change: a top folder of the project, or the very folder elsewhere.

    A file at the top of the project, of a home folder or of the disk is allowed alone.
    """
    path = with_tilde(target)
    steps = path.split("/")
    if steps[0] == ".":
        folder = steps[:2] if len(steps) > 2 else []
    else:
        folder = steps[:-1] if len(steps) > (2 if from_home(target) is not None else 3) else []
    if not folder:
        return Remedy(literal_glob(path), path)
    return Remedy(f"{literal_glob('/'.join(folder))}/*", "/".join(folder))


def learn_writes(sample: Sample) -> Iterator[Setting]:
    """Allow the folders in which files were changed."""
    changes = ({one.target for one in call.effects_taken if _is_lasting_change(one)} for call in sample.calls)
    entries = (str(entry) for targets in changes for entry in {_folder_of(one).value for one in targets if one})
    yield listed("allow_writes", entries, "call", are_globs=False)


def check_effects(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold each effect that a call took to the lists of effects."""
    denied, allowed = demands.get("deny_effects", ()), demands.get("allow_effects")

    def check(call: Call) -> Iterator[Breach]:
        for effect in call.effects_taken:
            if effect.does is Does.RUN and effect.target is None:  # that has a finding of its own
                continue
            name, entries = effect.does.value, [entry for entry in denied if may_be(effect, entry)]
            for entry in entries:
                message = f"{effect_words(effect)}, which matches '{entry}' in deny_effects"
                yield Breach("deny_effects", rules.EFFECT, message, name, entry=entry)
            if allowed is not None and not entries and not any(is_certainly(effect, entry) for entry in allowed):
                # A list that has this effect for some places gains one more place, and not all.
                is_by_place = any(entry.startswith(f"{name}:") for entry in allowed)
                remedy = Remedy(f"{name}:{effect.place}" if is_by_place else name)
                is_unseen = is_by_place and effect.place is Place.UNKNOWN
                message = f"{effect_words(effect)}, and allow_effects has no '{remedy.value}'"
                yield Breach("allow_effects", rules.EFFECT, message, name, None, None, None if is_unseen else remedy)

    return per_call(check, gated_calls(run))


def learn_effects(sample: Sample) -> Iterator[Setting]:
    """Allow each sort of effect that was taken."""
    names = (name for call in sample.calls for name in {effect.does.value for effect in call.effects_taken})
    yield listed("allow_effects", names, "call", are_globs=False)


def check_risks(run: Run, demands: Demands) -> Iterator[Breach]:
    """Report each risk above the limit, once for the same deed."""
    limit = demands.get("max_risk") or demands[rules.DEFAULT_MAX_RISK]
    above = (found for found in risks_of(run) if is_above(found.risk.severity, limit))
    for risk, same in grouped(above, lambda found: found.risk).items():
        who = count(len(same), "call") if same[0].call else "the agent"
        message = f"{risk.severity} risk: {who} {risk.message}"
        yield Breach("max_risk", rules.RISK, message, risk.name.value, same[0].call.line if same[0].call else None)


def learn_risks(sample: Sample) -> Iterator[Setting]:
    """No policy is learned that allows a high risk."""
    high = Counter(
        found.risk.name for run in sample.runs for found in risks_of(run) if is_above(found.risk.severity, "medium")
    )
    why = f"The evidence has {count(high.total(), 'high risk')}, and does not meet this." if high else ""
    yield Setting("max_risk", "medium", why)
