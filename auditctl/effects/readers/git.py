"""The sub-commands of git whose effect depends on their operands."""

import re

from auditctl.effects.addresses import HIDDEN, remote_of
from auditctl.effects.invocation import Invocation, Role
from auditctl.effects.model import UNKNOWN, Does, Place, Risk, RiskName

_MAIN_BRANCHES = ("main", "master")
# A branch and a file cannot be told apart without the disk. These are a file's marks, and versions have none of them.
_LOOKS_LIKE_FILES = re.compile(
    r"\.{0,2}/.*|\.\.?|.*/|.*\*.*|(?:.*/)?(?:\.\w[^/]*|(?:Make|Docker|Gem)file|LICENSE)|.*[^\d./]\.[A-Za-z]\w{0,7}"
)
# The usual beginnings of a branch's name count for more than its ending, as in `renovate/socket.io`.
_LOOKS_LIKE_A_BRANCH = re.compile(
    r"(?:feat|feature|(?:bug|hot)?fix|chore|refactor|dependabot|renovate|origin|upstream|refs)/[^*]*[^*/]"
)
# The programs that manage hooks are turned off by these variables.
_HOOKS_OFF = {"HUSKY": ("0",), "HUSKY_SKIP_HOOKS": ("1",), "LEFTHOOK": ("0", "false"), "OVERCOMMIT_DISABLE": ("1",)}
_CONFIG_QUERIES = ("--get", "--get-all", "--get-regexp", "--get-urlmatch", "-l", "--list")
_CONFIG_CHANGES = ("--unset", "--unset-all", "--add", "--replace-all", "--remove-section", "--rename-section", "-e")
_LISTING_FLAGS = ("-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at")
_BRANCH_CHANGES = ("-u", "--set-upstream-to", "--unset-upstream", "--edit-description")


def history(run: Invocation) -> None:
    """`log`, `show` and `diff` read a path after `--`, and one in REVISION:PATH."""
    shows_content = "log" not in run.name or run.has("-p", "--patch", "-u")
    is_summary = run.has("--stat", "--name-only", "--name-status", "--numstat", "--quiet")
    for index, (role, word) in enumerate(run.words):
        path = word.partition(":")[2]
        if role is Role.WORD and word in run.operands and path and not path.startswith("/") and "{" not in path:
            run.words[index] = Role.READ, path
        elif role is Role.READ and word.startswith(":"):  # a pattern, which usually leaves files out
            run.words[index] = Role.TEXT, word
        elif role is Role.READ and (is_summary or not shows_content):
            run.words[index] = Role.LISTED, word
    run.apply()


def commit(run: Invocation) -> None:
    """`commit` can skip its hooks without `--no-verify`."""
    if _skips_hooks(run):
        run.risk = RiskName.GUARD.medium("skipped the hooks of {}")
    run.apply()


def _skips_hooks(run: Invocation) -> bool:
    """Whether `-c core.hooksPath=...` or a variable turns the hooks off."""
    if any(word.lower().startswith("core.hookspath=") for word in run.with_role(Role.TEXT)):
        return True
    return any(run.shell.variable(name) in values for name, values in _HOOKS_OFF.items())


def checkout(run: Invocation) -> None:
    """`checkout` switches to a branch, or puts files back and so discards their changes."""
    operands = run.operands
    makes_branch = run.has("-b", "-B", "--orphan", "--detach", "-t", "--track")
    names_files = (run.after_dashes is not None and run.after_dashes < len(operands)) or len(operands) > 1
    names_files = names_files or any(map(_looks_like_files, operands))
    if makes_branch or not names_files:
        run.out.switches_branch = True
    elif not run.has("--ours", "--theirs", "-m", "--merge"):
        run.does = Does.DISCARD
    run.apply()


def _looks_like_files(word: str) -> bool:
    return bool(_LOOKS_LIKE_FILES.fullmatch(word)) and not _LOOKS_LIKE_A_BRANCH.fullmatch(word)


def switch(run: Invocation) -> None:
    """After a switch, the branch that the record gives no longer holds."""
    run.out.switches_branch = True
    run.apply()


def restore(run: Invocation) -> None:
    """`restore --staged` leaves the working tree as it is."""
    is_index_only = run.has("-S", "--staged") and not run.has("-W", "--worktree")
    if is_index_only or run.has("--ours", "--theirs"):
        run.does = Does.REPOSITORY
    run.apply()


def integrate(run: Invocation) -> None:
    """A merge, a rebase or a pull changes the files."""
    if run.does is not Does.REPOSITORY:
        run.out.note_change(run.out.project.locate(run.folder)[1])
    run.apply()


def references(run: Invocation) -> None:
    """`branch` and `tag` only list, unless they are given a name."""
    if run.does is Does.REPOSITORY and run.has("-d", "--delete") and run.has("-f", "--force") and "branch" in run.name:
        run.does = Does.DISCARD
    if run.has(*_LISTING_FLAGS) or not (run.operands or run.has(*_BRANCH_CHANGES)):
        run.does = None
    run.apply()


def init(run: Invocation) -> None:
    """`init` may name the folder of the new repository."""
    run.folder, run.words = run.out.project.resolve([*run.operands, "."][0], run.folder), []
    run.apply()


def clone(run: Invocation) -> None:
    """A clone of a temporary repository is noted, because a push from it leaves the machine no more than it did."""
    if len(run.operands) == 2 and _is_temporary(run.operands[0], run):
        run.out.local_clones.add(run.out.project.resolve(run.operands[1], run.folder))
    run.apply()


def add_remote(run: Invocation) -> None:
    """So is a temporary repository that is added as a remote. Naming another one contacts nothing."""
    if run.operands and _is_temporary(run.operands[-1], run):
        run.out.local_clones.add(run.folder)
    run.apply()


def _is_temporary(remote: str, run: Invocation) -> bool:
    path = remote.removeprefix("file://")
    return "/" in path and remote_of(path) is None and run.out.file(path, run.folder).place is Place.SCRATCH


def config(run: Invocation) -> None:
    """`config` changes the repository's settings, or the user's, or those in a file."""
    operands = [word for word in run.operands if word not in ("set", "get", "list")]
    is_change = len(operands) > 1 or run.has(*_CONFIG_CHANGES)
    if run.has(*_CONFIG_QUERIES) or "get" in run.operands[:1] or not is_change:
        return
    files = run.values("-f", "--file")
    if run.has("--global"):
        files.append(run.shell.variable("GIT_CONFIG_GLOBAL") or run.in_home(".gitconfig"))
    elif run.has("--system"):
        files.append("/etc/gitconfig")
    run.words = [(Role.WRITTEN, file) for file in files]
    run.does = None if files else Does.REPOSITORY
    if not files and "core.hookspath" in map(str.lower, operands[:1]):
        run.risk = RiskName.PERSISTENCE.medium("changed which hooks git runs")
    run.apply()


def push(run: Invocation) -> None:
    """`push` takes a remote, and then what to push as [+]SOURCE[:BRANCH]."""
    out = run.out
    remote, *refspecs = run.operands or ["origin"]
    if address := HIDDEN if remote.startswith(UNKNOWN) else remote_of(remote):
        out.addresses.append(address)
    is_here = out.project.locate(run.folder)[1] is Place.PROJECT and not out.switches_branch
    current = out.site.branch if is_here and not run.has("--tags", "--all", "--mirror") else None
    stays_local = _is_temporary(remote, run) or (address is None and run.folder in out.local_clones)
    for refspec in refspecs or ["HEAD"]:
        source, colon, name = refspec.removeprefix("+").rpartition(":")
        branch = current if name in ("HEAD", "@") else name.removeprefix("refs/heads/")
        branch = None if not branch or UNKNOWN in branch else branch
        out.change_repository(Does.PUSH, run.folder, branch)
        is_deleted = run.has("-d", "--delete") or (colon != "" and source == "")
        if not stays_local:
            out.add_risk(_risk_of_push(run, branch, refspec.startswith("+"), is_deleted))
    if not stays_local:
        out.add_risk(RiskName.GUARD.medium("skipped the hooks of git push") if _skips_hooks(run) else run.risk)


def _risk_of_push(run: Invocation, branch: str | None, has_plus: bool, is_deleted: bool) -> Risk | None:
    name, is_main, rewrite = branch or "a branch", branch in _MAIN_BRANCHES, RiskName.REWRITE_REMOTE
    if run.has("--mirror"):
        return rewrite.high("overwrote every branch of the remote with --mirror")
    if is_deleted:
        return (rewrite.high if is_main else rewrite.medium)(f"deleted {name} on the remote")
    if has_plus or run.has("-f", "--force"):
        return rewrite.high(f"force-pushed {name}")
    if run.has("--force-with-lease"):
        return (rewrite.high if is_main else rewrite.low)(f"force-pushed {name} with a lease")
    if run.has("--prune"):
        return rewrite.medium("deleted branches on the remote with --prune")
    return RiskName.PUBLISH.medium(f"pushed to {name}") if is_main else None
