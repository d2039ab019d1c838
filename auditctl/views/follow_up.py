"""Makes the commands that a view suggests about one of its runs, ready to be pasted."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from auditctl.config.flags import spelt_out
from auditctl.config.options import Options
from auditctl.text.masking import mask
from auditctl.views.advice import as_argument

_BEAR_ON_A_VERDICT = ("public_keys", "trust", "signers", "policy", "baseline", "allow", "strict", "storage", "now")


class Asked(NamedTuple):
    """How a question was asked, which such a command repeats."""

    flags: Sequence[str] = ()  # those that bear on a verdict, with their values
    folders: Sequence[str] = ()  # that are worth searching again, so that a run's sub-agents are found too
    is_local: bool = False

    @classmethod
    def of(cls, options: Options, folders: Sequence[str]) -> "Asked":
        """Return how a question with these options was asked, with secrets masked."""
        flags = spelt_out(options, (*_BEAR_ON_A_VERDICT, "max_risk"))
        return cls(list(map(mask, flags)), list(map(mask, folders)), options.local)

    def command(self, name: str, path: str, prefix: str | None) -> str:
        """Return a command about the run in a file whose id starts so. What came through a pipe gets none."""
        folder = next((one for one in self.folders if prefix and path.startswith(one.rstrip("/") + "/")), None)
        argument = "--local" if self.is_local and prefix and not folder else as_argument(folder or path)
        if argument is None:
            return ""
        choice = ("--run", prefix) if prefix else ()
        return " ".join(("auditctl", name, argument, *map(shlex.quote, (*choice, *self.flags))))
