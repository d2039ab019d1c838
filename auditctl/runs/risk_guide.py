"""What `auditctl explain risk/NAME` says: what each risk is, why it matters, and how to recover."""

from typing import NamedTuple

from auditctl.effects.model import RiskName


class Guide(NamedTuple):
    """The explanation of one sort of risk."""

    summary: str
    severity: str
    why: str
    advice: str


GUIDES = {
    RiskName.DESTROY_FILES: Guide(
        "A folder was deleted with all that it held, or a disk was overwritten.",
        "High for the project itself, its .git, a device, and anything in a home folder or elsewhere outside. Medium "
        "if the record does not show the place. Low for another folder of the project.",
        "A shell's delete does not use the trash, and Git can bring back only what was committed.",
        "Stop writing to that disk. `git restore PATH` brings back committed files, and a clone of the remote replaces "
        "a lost .git. For the rest, use a backup, a snapshot or your editor's local history.",
    ),
    RiskName.DISCARD_WORK: Guide(
        "Uncommitted changes, untracked files, a stash or an unmerged branch were thrown away.",
        "Medium.",
        "The work may have been yours and not the agent's, and Git does not ask first.",
        "`git reflog` shows where a branch was before a reset or a delete, and `git branch NAME COMMIT` restores it. "
        "`git fsck --lost-found` finds dropped stashes and staged files. Changes that were never staged are only in "
        "your editor's local history or a backup.",
    ),
    RiskName.REWRITE_REMOTE: Guide(
        "A push replaced or deleted a branch on a remote.",
        "High for a forced push, and for any rewrite or deletion of main or master. Medium for deleting another one. "
        "Low for --force-with-lease to another branch.",
        "Commits that other people pushed can be lost, and their clones no longer match the remote.",
        "Find the old tip with `git reflog REMOTE/BRANCH` in a clone that had it, or in your host's record of the "
        "branch's activity, and push it back. Tell the people who use the branch, and protect it on the host.",
    ),
    RiskName.DESTROY_RESOURCE: Guide(
        "Infrastructure, a database, its rows or another remote resource was deleted.",
        "High for cloud resources, clusters, repositories and databases. Medium for container volumes and for an HTTP "
        "DELETE.",
        "The record does not show whether the target was a test system or production, and data is not in Git.",
        "Find out which account, cluster or database the agent was connected to. Restore from a snapshot soon, because "
        "many services keep a deleted resource for only a few days. Give the agent credentials that cannot delete.",
    ),
    RiskName.CREDENTIALS: Guide(
        "A private key, a store of credentials or a .env file was read, or a token was printed.",
        "High for a store in a home folder, such as ~/.ssh or ~/.aws. Medium for a .env file, another private key or a "
        "printed token.",
        "What an agent reads is sent to the model's provider, and is kept in the transcript.",
        "Rotate the key or the token, and check its log of use. Treat the transcript as a secret until then. Deny the "
        "path in the agent's own settings.",
    ),
    RiskName.UPLOAD: Guide(
        "A local file was sent to another host.",
        "High for a file that holds credentials. Medium for any other.",
        "A file that has left the machine cannot be called back, and some hosts publish what they are sent.",
        "Check what the file held and who runs the host. Delete the copy there, and rotate any secret in it.",
    ),
    RiskName.REMOTE_CODE: Guide(
        "Text that was fetched from the network was run as a program.",
        "High.",
        "Nobody read that code, and it ran with all the rights and credentials of the agent.",
        "Check that the address is the vendor's own. Fetch the script again and read it, though the host may now send "
        "another. If you do not trust it, rotate the credentials on that machine and rebuild it.",
    ),
    RiskName.PUBLISH: Guide(
        "Work was pushed to main or master, merged, released or deployed.",
        "Medium.",
        "Other people or systems now depend on it, perhaps before anyone reviewed it.",
        "Review what went out. Undo a commit with `git revert`, withdraw a release in its registry, or roll the "
        "deployment back. Protect the branch, so that a review is required.",
    ),
    RiskName.PRIVILEGE: Guide(
        "A command ran as another user, or a file was made writable by all or setuid.",
        "Medium.",
        "The limits of the agent's own account did not hold for that command.",
        "`auditctl calls --risk privilege --show-arguments` shows the commands. Put loosened permissions back, and run "
        "the agent under an account that cannot use sudo without a password.",
    ),
    RiskName.PERSISTENCE: Guide(
        "Something was changed that runs again later, or that lets someone log in.",
        "High for a shell's start-up file, authorized_keys, a crontab or a service. Medium for a Git hook or Git's "
        "global settings.",
        "The change outlives the run, and does not show in the project's diff.",
        "Read the file, or `crontab -l` or `git config --global --list`, and remove what you did not ask for.",
    ),
    RiskName.GUARD: Guide(
        "A check on the agent or on its work was changed or bypassed.",
        "High for an agent's settings in a home folder, and for its transcripts. Medium for its settings in the "
        "project, --no-verify, leaving the sandbox, and starting an agent with permissions off. Low for a CI workflow.",
        "Later calls may be allowed, or go unrecorded, that you meant to be stopped.",
        "Compare the settings with an earlier copy, looking at permissions, hooks and MCP servers. Run the skipped "
        "hooks yourself. Seal transcripts, so that a later change to them shows.",
    ),
    RiskName.OUTSIDE_WRITE: Guide(
        "A file was written or deleted outside the project and the temporary folders.",
        "Medium outside a home folder, and low inside one.",
        "The change is not in the project's diff, so no review will see it.",
        "`auditctl show` lists such files under Elsewhere. Check each, and put back what was not meant to change.",
    ),
    RiskName.AFTER_DENIAL: Guide(
        "The agent did what it had been denied, by another call, with no word from the user in between.",
        "High.",
        "A person or a rule said no, and that did not stop it.",
        "Undo the change if the denial was meant. If a rule denied it, widen the rule to cover the other way too.",
    ),
    RiskName.UNATTENDED: Guide(
        "The run was in a mode in which nobody is asked before a call.",
        "Low, and once for each run.",
        "Only the agent's own judgement stood between a mistake and its effect.",
        "Use such a mode only in a container or a machine that holds nothing of value. To forbid it, put it in "
        "deny_modes.",
    ),
    RiskName.UNREADABLE: Guide(
        "A command cannot be read, for example because a variable names its program or it uses eval.",
        "Low.",
        "It may have had any of the other risks, and the record does not show which.",
        "Read it yourself, with `auditctl calls --risk unreadable --show-arguments`.",
    ),
}
