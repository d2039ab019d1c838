"""The clients of GitHub and GitLab."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import Change, Program
from auditctl.effects.readers import git, network, services

_PRINTS_TOKEN = RiskName.CREDENTIALS.medium("printed a token with {}")
_READS = "view|list|ls|status|diff|checks|watch|get|check|verify"
_GROUPS = "pr|mr|issue|repo|run|workflow|release|gist|label|project|secret|variable|cache|ruleset|org|ci"

ROWS = (
    Program(
        "gh|glab",
        Does.RUN,
        operands=Role.TEXT,
        flags={
            Role.TEXT: "-R -q -t -b -m -n -B -H -L --repo --jq --json --template --title --body --message --notes "
            "--comment --description --subject --search --label --base --head --limit --target",
            Role.ATTACHED: "-F --body-file --notes-file",
        },
    ),
    Program("gh|glab version|help|completion|config|alias", operands=Role.TEXT),
    Program("gh|glab search|status|browse", Does.FETCH, operands=Role.TEXT),
    Program(f"gh|glab {_GROUPS}", Does.SEND),
    Program(f"gh|glab {_GROUPS} {_READS}", Does.FETCH),
    Program(f"gh|glab {_GROUPS} create|edit|comment|review|close|reopen|ready|delete|set|run|rerun|cancel", Does.SEND),
    Program("gh|glab run|release download", Does.FETCH, flags={Role.WRITTEN: "-D -O --dir --output"}),
    Program("gh|glab repo|gist clone", Does.FETCH, first=Role.REMOTE),
    Program("gh|glab pr|mr checkout", Does.FETCH, reader=git.switch),
    Program("gh|glab pr|mr create", Does.SEND, reader=network.create_pull_request),
    Program("gh|glab pr|mr merge", Does.SEND, flags={Role.JOINED: "-m"}, risk=network.MERGES),
    Program(
        "gh pr close",
        Does.SEND,
        flags={Role.TEXT: "-c"},
        when={"-d --delete-branch": Change(risk=RiskName.REWRITE_REMOTE.medium("deleted an unmerged branch with {}"))},
    ),
    Program("gh repo edit", Does.SEND, flags={Role.TEXT: "--visibility"}, reader=network.edit_repository),
    Program("gh|glab repo delete", Does.SEND, risk=RiskName.DESTROY_RESOURCE.high("deleted a repository with {}")),
    Program("gh|glab release create|upload", Does.SEND, risk=RiskName.PUBLISH.medium("published a release with {}")),
    Program("gh|glab release delete", Does.SEND, risk=RiskName.DESTROY_RESOURCE.medium("deleted a release with {}")),
    Program("gh gist create", Does.SEND, operands=Role.UPLOADED, flags={Role.TEXT: "-d -f --desc --filename"}),
    Program(
        "gh|glab api",
        operands=Role.TEXT,
        flags={
            Role.TEXT: "-X -f -F -p --method --raw-field --field --header --preview --cache",
            Role.ATTACHED: "--input",
            Role.URL: "--hostname",
        },
        reader=network.api,
    ),
    Program("gh|glab auth", Does.RUN, operands=Role.TEXT),
    Program(
        "gh|glab auth status",
        Does.FETCH,
        flags={Role.JOINED: "-t"},
        when={"-t --show-token": Change(risk=_PRINTS_TOKEN)},
    ),
    Program("gh auth token", Does.RUN, risk=_PRINTS_TOKEN, reader=services.prints_secret),
    Program("gh extension", Does.RUN),
    Program("gh extension install", Does.INSTALL, operands=Role.PACKAGE),
)
