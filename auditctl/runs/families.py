"""Links runs to the sub-agents that they started, across files."""

from collections import defaultdict
from collections.abc import Iterable

from auditctl.runs.model import Child, Run


class Families:
    """The parents and children among some runs, by their keys."""

    def __init__(self, runs: Iterable[Run]) -> None:
        runs = list(runs)
        self._keys = {run.key for run in runs}
        self._by_alias: defaultdict[str | None, list[str]] = defaultdict(list)
        self._below: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.parents: dict[str, str] = {}  # only of the runs whose parent is among these
        self._claimed: set[str] = set()  # the runs that a call of their parent names
        for run in runs:
            for alias in run.aliases:
                self._by_alias[alias].append(run.key)
        for run in runs:
            if run.parent in self._keys:
                self._link(run.parent or "", run.key)
            for key in (key for child in run.children for key in self._keys_of(child)):
                self._link(run.key, key)
                self._claimed.add(key)

    def _link(self, parent: str, child: str) -> None:
        if parent != child:
            self._below[parent][child] = None
            self.parents.setdefault(child, parent)

    def _keys_of(self, child: Child) -> list[str]:
        return [child.id] if child.id and child.id in self._keys else self._by_alias.get(child.alias, [])

    def with_descendants(self, key: str) -> list[str]:
        """Return the key of a run, and then those of all the runs below it."""
        family, pending = {key: None}, [key]
        while pending:
            found = [child for child in self._below.get(pending.pop(), ()) if child not in family]
            family.update(dict.fromkeys(found))
            pending += found
        return list(family)

    def roots(self, keys: Iterable[str]) -> list[str]:
        """Return those of some runs that have no parent among them. Of runs that name each other, the first is one."""
        wanted = dict.fromkeys(keys)
        roots = [key for key in wanted if self.parents.get(key) not in wanted]
        covered = {key for root in roots for key in self.with_descendants(root)}
        for key in wanted:
            if key not in covered:
                roots.append(key)
                covered.update(self.with_descendants(key))
        return roots

    def unread_children(self, run: Run) -> list[Child]:
        """Return the sub-agents of a run whose records are not among these.

        One whose id was never recorded is taken to be a run that names this parent, and that no other call started.
        """
        spare = sum(key not in self._claimed for key in self._below.get(run.key, ()))
        unread = []
        for child in (child for child in run.children if not self._keys_of(child)):
            if child.id is None and spare:
                spare -= 1
            else:
                unread.append(child)
        return unread
