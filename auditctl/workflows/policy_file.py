"""The policy as a file that `waive` and `policy update` edit."""

import os

from auditctl.config.files import write_atomically
from auditctl.config.options import Options
from auditctl.config.tomledit import NEW_FILE
from auditctl.evidence.limits import SETTINGS_BYTES
from auditctl.evidence.settings import read_setting
from auditctl.inspection.settings import checked_policy, policy_path
from auditctl.model.errors import UsageError
from auditctl.text.wording import size


def path_to_edit(options: Options) -> str:
    """Return the path of the policy, or raise UsageError if it names no file that could be replaced."""
    path = policy_path(options)
    if not path:
        raise UsageError("give the policy to edit with --policy FILE, or set AUDITCTL_POLICY")
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise UsageError(f"the policy {path} is not a regular file, so it cannot be edited")
    return path


def content_or_new(path: str) -> bytes:
    """Return the content of the policy, or that of one which demands nothing if there is no such file."""
    return read_setting(path, "the policy") if os.path.exists(path) else NEW_FILE


def save(data: bytes, path: str) -> None:
    """Replace the policy, unless the new one could not be loaded. The caller holds its lock."""
    if len(data) > SETTINGS_BYTES:
        raise UsageError(f"the policy {path} would be larger than {size(SETTINGS_BYTES)}; take out unused waivers")
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise UsageError(f"the policy {path} is read-only, so it was not changed")
    checked_policy(data, path)
    write_atomically([data], path)
