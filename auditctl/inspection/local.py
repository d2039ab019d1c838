"""Finds where the runtimes keep this user's own records, for --local. Nothing else looks into a home folder."""

import glob
import os
from collections.abc import Iterator

from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.registry import KINDS
from auditctl.model.errors import UsageError


def local_paths() -> dict[str, list[str]]:
    """Return each place that exists, with the folders or files that it stands for. Raise UsageError if none does."""
    folders = [folder for detector in KINDS.values() for folder in detector.files.local_folders()]
    places = {}
    for root, inside in dict.fromkeys(place for folder in folders for place in _places(folder)):
        pattern = os.path.join(glob.escape(root), inside) if inside else glob.escape(root)
        places[os.path.join(root, inside) if inside else root] = sorted(glob.glob(pattern, include_hidden=True))
    if not any(places.values()):
        raise UsageError(f"--local found no transcripts. It looked for {', '.join(places)}")
    return {place: paths for place, paths in places.items() if paths}


def _places(folder: LocalFolder) -> Iterator[tuple[str, str]]:
    named = os.environ.get(folder.variable)
    roots = [named] if named else [os.path.join("~", default) for default in folder.defaults]
    return ((os.path.normpath(os.path.expanduser(root)), folder.inside) for root in roots)
