"""Says whose a journal is."""

from typing import NamedTuple


class Identity(NamedTuple):
    """Whose journal it is. A journal of version 1 has no run id."""

    agent_id: str
    run_id: str | None

    @property
    def file_name(self) -> str:
        """The name under which the runtime writes this journal."""
        return ".".join(filter(None, (self.agent_id, self.run_id, "jsonl")))
