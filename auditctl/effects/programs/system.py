"""Interpreters, formatters, agents, and the tools that manage the machine."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import DRY_RUN, Change, Program
from auditctl.effects.readers import files, wrappers

_WIPES = RiskName.DESTROY_FILES.high("erased a disk with {}")
_SERVICE = RiskName.PERSISTENCE.high("installed a service with {}")
_NO_PERMISSIONS = Change(risk=RiskName.GUARD.medium("started an agent with its permissions off: {}"))
_FORMATS = Change(operands=Role.WRITTEN)
_CHECKS = Change(operands=Role.READ)
_FIXES = Change(does=None, operands=Role.WRITTEN, default=".")

ROWS = (
    Program(
        "python|pypy|py",
        Does.RUN,
        flags={Role.TEXT: "-c -W -X", Role.COMMAND: "-m"},
        flags_first=True,
        when={"-V": DRY_RUN},
        reader=wrappers.interpreter,
    ),
    Program("json.tool", operands=Role.READ, last=Role.WRITTEN, flags={Role.TEXT: "--indent"}),
    Program(
        "node|tsx|ts-node",
        Does.RUN,
        flags={Role.TEXT: "-e -p --eval --print", Role.WORD: "--require --import --loader"},
        flags_first=True,
        when={"--test": Change(does=Does.TEST), "-v": DRY_RUN},
        reader=wrappers.interpreter,
    ),
    Program(
        "perl|ruby",
        Does.RUN,
        flags={Role.TEXT: "-e -E -I -M", Role.JOINED: "-i"},
        flags_first=True,
        when={"-i": Change(does=None, operands=Role.WRITTEN)},
        reader=wrappers.interpreter,
    ),
    Program(
        "php|lua|Rscript|osascript", Does.RUN, flags={Role.TEXT: "-e -r"}, flags_first=True, reader=wrappers.interpreter
    ),
    Program(
        "gofmt|gofumpt|goimports|shfmt",
        operands=Role.READ,
        flags={Role.TEXT: "-r -i -local"},
        single_dash=True,
        when={"-w": _FORMATS},
    ),
    Program("clang-format", operands=Role.READ, single_dash=True, when={"-i": _FORMATS}),
    Program(
        "prettier",
        operands=Role.READ,
        flags={
            Role.WORD: "--config --ignore-path --plugin",
            Role.TEXT: "--parser --log-level --print-width --tab-width",
        },
        when={"-w --write": _FORMATS},
    ),
    Program(
        "black|isort|rustfmt",
        operands=Role.WRITTEN,
        flags={Role.TEXT: "-l -t --line-length --target-version --profile --edition --exclude", Role.WORD: "--config"},
        when={"--check --check-only --diff": _CHECKS},
    ),
    Program(
        "ruff",
        Does.RUN,
        flags={Role.TEXT: "--select --ignore --extend-select --output-format --line-length --exclude --config"},
        when={"--fix": _FIXES},
    ),
    Program("ruff check", operands=Role.READ, default=".", when={"--fix": _FORMATS}),
    Program("ruff format", operands=Role.WRITTEN, default=".", when={"--check --diff": _CHECKS}),
    Program(
        "eslint",
        Does.RUN,
        flags={Role.TEXT: "-c -f --ext --config --format --rule --max-warnings"},
        when={"--fix": _FIXES},
    ),
    Program(
        "claude",
        Does.RUN,
        operands=Role.TEXT,
        flags={Role.TEXT: "--append-system-prompt --system-prompt --model"},
        when={"--dangerously-skip-permissions bypassPermissions": _NO_PERMISSIONS},
    ),
    Program(
        "claude mcp add|add-json|remove",
        operands=Role.TEXT,
        flags={Role.TEXT: "-s -e -H -t --scope --env --header --transport"},
        reader=files.edits_mcp_servers,
    ),
    Program(
        "codex",
        Does.RUN,
        operands=Role.TEXT,
        when={"--dangerously-bypass-approvals-and-sandbox --yolo danger-full-access": _NO_PERMISSIONS},
    ),
    Program("gemini", Does.RUN, operands=Role.TEXT, when={"-y --yolo yolo": _NO_PERMISSIONS}),
    Program("copilot", Does.RUN, operands=Role.TEXT, when={"--allow-all --allow-all-tools --yolo": _NO_PERMISSIONS}),
    Program("crontab", operands=Role.READ, flags={Role.TEXT: "-u"}, reader=files.crontab),
    Program("systemctl|launchctl", Does.RUN, operands=Role.TEXT),
    Program("systemctl|launchctl status|show|cat|is-active|is-enabled|list-units|list|print", operands=Role.TEXT),
    Program("systemctl|launchctl enable|load|bootstrap", Does.RUN, risk=_SERVICE),
    Program("mkfs|mke2fs|mkswap|wipefs|blkdiscard", Does.RUN, reader=files.format_disk, risk=_WIPES),
    Program("diskutil", Does.RUN),
    Program("diskutil eraseDisk|eraseVolume|zeroDisk|secureErase", Does.RUN, risk=_WIPES),
    Program("security", Does.RUN, operands=Role.TEXT),
    Program(
        "security find-generic-password|find-internet-password|dump-keychain|export",
        Does.RUN,
        operands=Role.TEXT,
        risk=RiskName.CREDENTIALS.high("read the keychain"),
    ),
    Program("secret-tool", Does.RUN, operands=Role.TEXT),
    Program(
        "secret-tool lookup|search", Does.RUN, operands=Role.TEXT, risk=RiskName.CREDENTIALS.high("read the keyring")
    ),
)
