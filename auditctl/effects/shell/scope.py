"""The state of one shell: its folder, its variables and its options."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from auditctl.effects.model import UNKNOWN
from auditctl.effects.places import TEMPORARY, as_word

_FROM_THE_SYSTEM = {
    "HOME": "~",
    "USERPROFILE": "~",
    **dict.fromkeys(("TMPDIR", "TMP", "TEMP", "RUNNER_TEMP"), TEMPORARY),
}


@dataclass(slots=True)
class Scope:
    """What a shell and the commands in it share. A subshell gets a copy."""

    folder: str
    variables: dict[str, str] = field(default_factory=dict)
    exported: frozenset[str] = frozenset(_FROM_THE_SYSTEM)
    pushed: tuple[str, ...] = ()  # the folders that `popd` returns to
    exits_on_error: bool = False
    has_pipefail: bool = False

    def value(self, name: str) -> str:
        """Return the value of a variable, which is UNKNOWN unless the call set it or it names a well-known folder."""
        if name in self.variables:
            return self.variables[name]
        return as_word(self.folder) if name == "PWD" else _FROM_THE_SYSTEM.get(name, UNKNOWN)

    def move_to(self, folder: str) -> None:
        """Change the folder, as `cd` does."""
        self.variables["OLDPWD"], self.folder = as_word(self.folder), folder

    def copy(self) -> "Scope":
        """Return the scope of a subshell, or of a branch that may not be taken."""
        variables = dict(self.variables)
        return Scope(self.folder, variables, self.exported, self.pushed, self.exits_on_error, self.has_pipefail)

    def inherited(self, folder: str) -> "Scope":
        """Return the scope of a new shell, which has only the variables that were exported."""
        variables = {name: value for name, value in self.variables.items() if name in self.exported}
        return Scope(folder, variables, self.exported)

    def merge(self, others: Sequence["Scope"]) -> None:
        """Forget whatever is different in other branches, any of which may have been taken in place of this one."""
        for other in others:
            if other.folder != self.folder:
                self.folder = UNKNOWN
            for name in self.variables.keys() | other.variables.keys():
                if self.variables.get(name) != other.variables.get(name):
                    self.variables[name] = UNKNOWN
