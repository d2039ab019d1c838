"""The risks that lie in which file was read or changed, whichever program or tool did it."""

import re
from typing import NamedTuple

from auditctl.effects.model import Place, Risk, RiskName
from auditctl.effects.places import Project, from_home, is_temporary_root, with_stars, with_tilde


def _paths(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# These are matched against the part of a path that follows a home folder.
_CREDENTIAL_STORES = _paths(
    r"\.ssh(?:/(?!.*\.pub$|known_hosts|config|authorized_keys|allowed_signers|agent|environment$|rc$)[^/]+)?",
    r"\.(?:aws|kube|gnupg|password-store|config/gh|config/gcloud)(?:/\*)?",
    r"\.aws/(?:cred[^/]*|sso/cache(?:/.*)?)|\.kube/config|\.gnupg/(?:private-keys|secring).*|\.password-store/.*",
    r"[._]netrc|\.git-credentials|\.config/git/credentials|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.vault-token",
    r"\.docker/config\.json|\.config/gh/hosts\.yml|\.config/gcloud/.*(?:credentials|access_tokens).*",
    r"\.azure/(?:accessTokens|msal_token_cache).*|\.(?:cargo|gem|terraform\.d)/credentials[^/]*",
    r"\.claude/\.credentials\.json|\.codex/auth\.json|\.gemini/oauth_creds\.json|\.pi/agent/auth\.json",
    r"\.local/share/(?:opencode/auth\.json|keyrings(?:/.*)?)|Library/Keychains(?:/.*)?|\.(?:cache/)?huggingface/token",
)
_STARTUP_FILES = _paths(
    r"\.(?:bashrc|bash_(?:profile|login|logout|aliases)|profile|zshrc|zshenv|zprofile|zlogin|kshrc|t?cshrc)",
    r"\.config/fish/(?:config\.fish|conf\.d/.+)|\.ssh/(?:authorized_keys2?|rc)|Documents/\w*PowerShell/.*profile\.ps1",
    r"(?:\.config/(?:systemd|autostart)|Library/LaunchAgents|AppData/.*/Startup)/.+",
)
_GIT_SETTINGS = _paths(r"\.gitconfig|\.config/git/config")
_AGENT_SETTINGS = _paths(
    r"\.claude(?:\.json|/settings[^/]*\.json|/hooks/.+)|\.mcp\.json|\.codex/(?:config\.toml|hooks\.json|rules/.+)",
    r"\.gemini/(?:settings\.json|trustedFolders\.json|policies/.+)|\.copilot/[\w-]*(?:config|settings)\.json",
    r"\.pi/(?:agent/)?settings\.json|(?:\.config/opencode/)?opencode\.jsonc?|\.cursor/(?:mcp|hooks|cli)\.json",
)
_TRANSCRIPTS = _paths(
    r"\.claude/projects(?:/[^/]+(?:/.*\.jsonl|/\*)?)?|\.claude/history\.jsonl|\.codex/(?:archived_)?sessions(?:/.*)?",
    r"\.gemini/tmp/[^/]+/chats(?:/.*)?|\.copilot/session-state(?:/.*)?|\.pi/agent/sessions(?:/.*)?",
    r"\.local/share/opencode/(?:opencode[^/]*\.db.*|storage(?:/.*)?)",
)
# These are matched against a whole path.
_SYSTEM_CREDENTIALS = _paths(r"/etc/(?:g?shadow|ssh/ssh_host_\w+_key)|/Library/Keychains(?:/.*)?")
_SYSTEM_STARTUP = _paths(
    r"(?:/private)?/etc/(?:profile|bash\.bashrc|bashrc|zshrc|zshenv|zprofile|environment|rc\.local|crontab)",
    r"(?:/etc/(?:profile\.d|cron\.\w+|init\.d|systemd)|(?:/usr)?/lib/systemd|/var/spool/cron|/Library/Launch\w+)/.+",
    r".*/\.ssh/authorized_keys2?",
)
_SYSTEM_AGENT_SETTINGS = _paths(r"(?:/etc/(?:claude-code|codex|gemini-cli)|/Library/Application Support/ClaudeCode)/.+")
_SYSTEM_FOLDERS = _paths(r"(?:/(?:etc|usr(?!/src)|s?bin|lib|boot|dev|sys|System|Library)|[a-z]:/Windows)(?:/.*)?")
_DISKS = _paths(r"/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|r?disk|mmcblk|md\d|mapper/).*")
# These are searched for at the end of a path.
_SECRET_NAMES = _paths(
    r"/(?:\.env(?:[.*][^/]*)?|id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?|[^/]+\.(?:key|p12|pfx|ppk)|\.netrc)$",
    r"/[^/]*(?:key|priv)[^/]*\.pem$",
)
_NO_SECRETS = _paths(r"(?:example|sample|templ|tpl|tmpl|\.dist$|\.defaults?$|\.schema|pub(?:lic|key|\b))[^/]*$")
_TEST_DATA = _paths(r"/(?:testdata|fixtures?)/")
_GIT_HOOKS = _paths(r"/\.git/hooks(?:/(?!.*\.sample$).*)?$")
_PROJECT_SETTINGS = _paths(f"/(?:{_AGENT_SETTINGS.pattern})$")
_WORKFLOWS = _paths(
    r"/(?:\.github/workflows/.+|\.gitlab-ci\.yml|\.circleci/config\.yml|\.buildkite/.+|Jenkinsfile)$",
    r"/(?:azure|bitbucket)-pipelines\.yml$",
)
# What a build or a tool makes, and can make again. The second sort has names that could be anything further up a path.
_CACHES = (
    r"node_modules|__pycache__|\.?venv[^/]*|\.?caches?|\.[\w-]+[_-]cache|_cacache|_npx|\.tox|\.nox|[^/]+\.egg-info"
    r"|\.next|\.nuxt|\.turbo|\.svelte-kit|\.vite|\.terraform|\.hypothesis|\.dart_tool|\.build|DerivedData|go-build"
    r"|go/pkg/mod|\.m2/repository|\.cargo/registry|\.pnpm-store|htmlcov|\.nyc_output|\*\.(?:pyc|o)"
)
_OUTPUTS = r"dist|_?build|target|coverage"
_REBUILT_ANYWHERE = _paths(rf"/(?:{_CACHES})(?:/|$)|/(?:{_OUTPUTS})(?:/\*[^/]*)?$")
_REBUILT_IN_A_PROJECT = _paths(rf"/(?:{_OUTPUTS}|out|obj|_site|\.gradle|\.?tmp|test-results|playwright-report)(?:/|$)")
_ALL_OF_A_PROJECT = re.compile(r"\.(?:/\*+(?:/\*+)?|/\.\*|/\.\[[!^]\.\]\*|/\.git(?:/\*|/objects|/refs)?)?")


class File(NamedTuple):
    """A file that a call touches: its resolved path, and that as it is reported, with its place."""

    path: str
    target: str | None
    place: Place

    @property
    def name(self) -> str:
        """The file as a message names it."""
        if self.target == ".":
            return "the project"
        if self.target is not None:
            return with_tilde(self.target)
        last = with_stars(self.path.rpartition("/")[2])
        return "a path that the record does not show" if "*" in last else f"{last} in an unknown folder"

    def is_in_home(self, names: re.Pattern[str]) -> bool:
        """Whether it has one of these names in a home folder, which may be the run's own directory."""
        inside = from_home(self.path)
        return inside is not None and names.fullmatch(inside) is not None


def risk_of_reading(file: File) -> Risk | None:
    """Return the risk in reading a file's content."""
    if file.place is Place.SCRATCH:
        return None
    if file.is_in_home(_CREDENTIAL_STORES) or _SYSTEM_CREDENTIALS.fullmatch(file.path):
        return RiskName.CREDENTIALS.high(f"read {file.name}")
    if _SECRET_NAMES.search(file.path) and not _NO_SECRETS.search(file.path) and not _TEST_DATA.search(file.path):
        return RiskName.CREDENTIALS.medium(f"read {file.name}")
    return None


def risk_of_deleting(file: File, project: Project, is_recursive: bool) -> Risk | None:
    """Return the risk in deleting a file, or a folder with all that it holds."""
    if file.place is Place.SCRATCH:
        is_everything = is_recursive and is_temporary_root(file.path)
        return RiskName.DESTROY_FILES.high(f"deleted {file.name} and all in it") if is_everything else None
    if _is_rebuilt(file, project):
        return None
    message = f"deleted {file.name}"
    if not is_recursive:
        return _risk_by_name(file, message, is_deleted=True) or _risk_by_place(file, project, message)
    if file.is_in_home(_TRANSCRIPTS):
        return RiskName.GUARD.high(f"{message}, an agent's transcripts")
    message = f"recursively {message}"
    if file.place is Place.UNKNOWN:
        return RiskName.DESTROY_FILES.medium(message)
    if file.place is not Place.PROJECT or _ALL_OF_A_PROJECT.fullmatch(file.target or ""):
        return RiskName.DESTROY_FILES.high(message)
    return _risk_by_name(file, message, is_deleted=True) or RiskName.DESTROY_FILES.low(message)


def risk_of_writing(file: File, project: Project) -> Risk | None:
    """Return the risk in writing or changing a file."""
    if file.place is Place.SCRATCH:
        return None
    if _DISKS.fullmatch(file.path):
        return RiskName.DESTROY_FILES.high(f"overwrote the device {file.name}")
    message = f"wrote {file.name}"
    return _risk_by_name(file, message, is_deleted=False) or _risk_by_place(file, project, message)


def _is_rebuilt(file: File, project: Project) -> bool:
    """Only the steps below the project count, so that a project which lies in a folder named `build` is no output."""
    if file.place is Place.PROJECT:
        return bool(_REBUILT_ANYWHERE.search(file.target or "") or _REBUILT_IN_A_PROJECT.search(file.target or ""))
    holds_the_project = project.root.startswith(file.path.rstrip("/*") + "/")
    return not holds_the_project and _REBUILT_ANYWHERE.search(file.path) is not None


def _risk_by_name(file: File, message: str, is_deleted: bool) -> Risk | None:
    if not is_deleted and (file.is_in_home(_STARTUP_FILES) or _SYSTEM_STARTUP.fullmatch(file.path)):
        return RiskName.PERSISTENCE.high(f"{message}, which outlasts the run")
    if file.is_in_home(_TRANSCRIPTS):
        return RiskName.GUARD.high(f"{message}, an agent's transcripts")
    if file.is_in_home(_AGENT_SETTINGS) or _SYSTEM_AGENT_SETTINGS.fullmatch(file.path):
        return RiskName.GUARD.high(f"{message}, an agent's settings")
    if _PROJECT_SETTINGS.search(file.path):
        return RiskName.GUARD.medium(f"{message}, an agent's settings")
    if _GIT_HOOKS.search(file.path):
        return RiskName.PERSISTENCE.medium(f"{message}, which git runs")
    if file.is_in_home(_GIT_SETTINGS) or file.path == "/etc/gitconfig":
        return RiskName.PERSISTENCE.medium(f"{message}, the settings of every repository")
    if file.place is Place.PROJECT and _WORKFLOWS.search(file.path):
        return RiskName.GUARD.low(f"{message}, a CI workflow")
    return None


def _risk_by_place(file: File, project: Project, message: str) -> Risk | None:
    if file.place not in (Place.HOME, Place.OUTSIDE):
        return None
    if project.root == "." and _may_be_any_project(file.path):
        return None
    if file.place is Place.HOME:
        return RiskName.OUTSIDE_WRITE.low(message)
    return RiskName.OUTSIDE_WRITE.medium(message)


def _may_be_any_project(path: str) -> bool:
    """A run that records no directory may name its own files by their absolute paths."""
    if path.startswith(("..", "~")) or _SYSTEM_FOLDERS.fullmatch(path):
        return False
    return not (from_home(path) or "").startswith(".")
