"""Git."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import DRY_RUN, Change, Program
from auditctl.effects.readers import files, git, services, wrappers

_SKIPS_HOOKS = Change(risk=RiskName.GUARD.medium("skipped the hooks with {}"))
_DISCARDS = Change(does=Does.DISCARD)
_STOPS = {"--abort --quit": Change(does=Does.REPOSITORY), "--no-verify": _SKIPS_HOOKS}
_MESSAGE = {Role.TEXT: "-m -s -X --message --strategy --strategy-option --onto --mainline", Role.READ: "-F --file"}
_HISTORY = {
    Role.TEXT: "-n -S -G -L -I --grep --author --committer --since --until --after --before --max-count --skip --date "
    "--diff-filter --format",
    Role.JOINED: "--pretty",
    Role.WRITTEN: "--output",
}
_TRANSFER = "-j -o -b -c --depth --deepen --jobs --branch --origin --config --filter --shallow-since --upload-pack"

ROWS = (
    Program(
        "git",
        Does.RUN,
        flags={Role.FOLDER: "-C --work-tree", Role.TEXT: "-c --namespace --config-env", Role.WORD: "--git-dir"},
        flags_first=True,
    ),
    Program("git status|rev-parse|merge-base|describe|name-rev|ls-files|ls-tree|for-each-ref|show-ref|show-branch"),
    Program(
        "git count-objects|fsck|verify-pack|verify-commit|verify-tag|cherry|range-diff|merge-tree|var|version|help"
    ),
    Program("git check-ignore|check-attr|check-ref-format|patch-id|interpret-trailers", operands=Role.TEXT),
    Program(
        "git log|show|diff|shortlog|rev-list|whatchanged|diff-tree|diff-index|diff-files|cat-file",
        after_dashes=Role.READ,
        flags=_HISTORY,
        when={"--no-index": Change(operands=Role.READ)},
        reader=git.history,
    ),
    Program("git blame|annotate", last=Role.READ, first=Role.READ, flags={Role.TEXT: "-L --date"}),
    Program(
        "git grep",
        first=Role.TEXT,
        after_dashes=Role.READ,
        flags={Role.TEXT: "-e -A -B -C -m"},
        when={"-e": Change(first=None)},
        reader=git.history,
    ),
    Program("git add|stage|update-index", Does.REPOSITORY, when={"-n": DRY_RUN}),
    Program(
        "git gc|prune|repack|pack-refs|maintenance|update-ref|sparse-checkout|bisect|notes|rerere", Does.REPOSITORY
    ),
    Program("git bisect run", operands=Role.COMMAND),
    Program("git init", Does.REPOSITORY, flags={Role.TEXT: "-b --initial-branch --object-format"}, reader=git.init),
    Program(
        "git commit",
        Does.COMMIT,
        flags={
            Role.TEXT: "-m -c -C --message --author --date --trailer --fixup --squash --reuse-message --cleanup",
            Role.JOINED: "-S -u",
            Role.READ: "-F -t --file --template",
        },
        when={"-n --no-verify": _SKIPS_HOOKS},
        reader=git.commit,
    ),
    Program("git merge|cherry-pick|revert|am", Does.COMMIT, flags=_MESSAGE, when=_STOPS, reader=git.integrate),
    Program(
        "git rebase",
        Does.COMMIT,
        flags={**_MESSAGE, Role.TEXT: "-s -X --onto", Role.SCRIPT: "-x --exec"},
        when=_STOPS,
        reader=git.integrate,
    ),
    Program("git filter-branch|filter-repo", Does.COMMIT, operands=Role.TEXT, reader=git.integrate),
    Program(
        "git checkout",
        Does.REPOSITORY,
        flags={Role.TEXT: "-b -B --orphan --conflict"},
        when={"-f --force": _DISCARDS},
        reader=git.checkout,
    ),
    Program(
        "git switch",
        Does.REPOSITORY,
        operands=Role.TEXT,
        when={"-f --force --discard-changes": _DISCARDS},
        reader=git.switch,
    ),
    Program("git restore", Does.DISCARD, flags={Role.TEXT: "-s --source"}, reader=git.restore),
    Program("git reset", Does.REPOSITORY, when={"--hard": _DISCARDS}),
    Program("git clean", flags={Role.TEXT: "-e --exclude"}, when={"-f --force": _DISCARDS, "-n": DRY_RUN}),
    Program("git stash", Does.REPOSITORY, flags={Role.TEXT: "-m --message"}),
    Program("git stash push|save|pop|apply|branch", Does.REPOSITORY),
    Program("git stash list|show"),
    Program("git stash drop|clear", Does.DISCARD),
    Program(
        "git branch",
        Does.REPOSITORY,
        operands=Role.TEXT,
        flags={Role.TEXT: "-u --sort --format --set-upstream-to"},
        when={"-D": _DISCARDS},
        reader=git.references,
    ),
    Program(
        "git tag",
        Does.REPOSITORY,
        operands=Role.TEXT,
        flags={Role.TEXT: "-m -u --message --sort --format", Role.READ: "-F --file"},
        when={"-v --verify": DRY_RUN},
        reader=git.references,
    ),
    Program("git symbolic-ref|reflog|remote|worktree|submodule|lfs"),
    Program("git reflog expire|delete", Does.DISCARD),
    Program("git remote add|set-url", Does.REPOSITORY, reader=git.add_remote),
    Program("git remote remove|rm|rename|prune|set-head|set-branches", Does.REPOSITORY),
    Program("git remote|submodule update", Does.FETCH),
    Program("git worktree add|move|prune|lock|unlock|repair", Does.REPOSITORY),
    Program("git worktree remove", Does.REPOSITORY, first=Role.FOLDER, when={"-f --force": _DISCARDS}),
    Program("git submodule add", Does.FETCH, first=Role.REMOTE, flags={Role.TEXT: "-b --name"}),
    Program("git submodule init|sync", Does.REPOSITORY),
    Program("git submodule deinit", Does.REPOSITORY, when={"-f --force": _DISCARDS}),
    Program("git submodule foreach", operands=Role.COMMAND, reader=wrappers.joined_script),
    Program("git lfs pull|fetch", Does.FETCH),
    Program("git lfs install|track|untrack|migrate|prune|checkout", Does.REPOSITORY),
    Program("git lfs push", Does.SEND),
    Program("git config", operands=Role.TEXT, flags={Role.TEXT: "-f --file --type --default"}, reader=git.config),
    Program("git mv", operands=Role.WRITTEN, when={"-n": DRY_RUN}, reader=files.transfer),
    Program(
        "git rm",
        operands=Role.DELETED,
        when={
            "-r": Change(is_recursive=True),
            "--cached": Change(does=Does.REPOSITORY, operands=Role.WORD),
            "-n": DRY_RUN,
        },
    ),
    Program(
        "git apply",
        operands=Role.READ,
        flags={Role.TEXT: "-p -C --include --exclude --directory --whitespace"},
        when={"--check --stat --numstat --summary": DRY_RUN},
        reader=files.patch,
    ),
    Program("git archive|format-patch", flags={Role.WRITTEN: "-o --output --output-directory"}),
    Program("git fetch|ls-remote", Does.FETCH, operands=Role.TEXT, first=Role.REMOTE, flags={Role.TEXT: _TRANSFER}),
    Program(
        "git pull",
        Does.FETCH,
        operands=Role.TEXT,
        first=Role.REMOTE,
        flags={Role.TEXT: "-s -X --depth"},
        reader=git.integrate,
    ),
    Program(
        "git clone",
        Does.FETCH,
        first=Role.REMOTE,
        flags={Role.TEXT: _TRANSFER, Role.WORD: "--reference"},
        reader=git.clone,
    ),
    Program(
        "git push",
        flags={Role.TEXT: "-o --push-option --repo --receive-pack --exec"},
        when={
            "--no-verify": Change(risk=RiskName.GUARD.medium("skipped the hooks with git push --no-verify")),
            "-n": DRY_RUN,
        },
        reader=git.push,
    ),
    Program("git credential", Does.RUN),
    Program(
        "git credential fill",
        Does.RUN,
        risk=RiskName.CREDENTIALS.medium("printed a password with {}"),
        reader=services.prints_secret,
    ),
)
