"""Names projects after their folders."""

from collections import Counter
from collections.abc import Iterable
from posixpath import normpath


def project_names(folders: Iterable[str]) -> dict[str, str]:
    """Name each folder by its last step, or by as many steps as tell it from the other folders."""
    plain = {folder: normpath(folder) for folder in folders}
    unnamed = {path: path.split("/") for path in plain.values()}
    every_path = list(unnamed.values())
    names: dict[str, str] = {}
    depth = 0
    while unnamed:
        depth += 1
        endings = Counter(tuple(steps[-depth:]) for steps in every_path)
        for path, steps in list(unnamed.items()):
            if endings[tuple(steps[-depth:])] == 1 or depth >= len(steps):
                names[path] = "/".join(steps[-depth:]) or path
                del unnamed[path]
    return {folder: names[path] for folder, path in plain.items()}
