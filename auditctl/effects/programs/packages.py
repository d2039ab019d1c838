"""Package managers, and the tools of languages that have one built in."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import DRY_RUN, Change, Program
from auditctl.effects.readers import files, wrappers

_PUBLISHES = RiskName.PUBLISH.medium("published a package with {}")
_WITHDRAWS = RiskName.DESTROY_RESOURCE.high("withdrew a published package with {}")
_PIP = {
    Role.TEXT: "--python-version --platform --only-binary --no-binary --upgrade-strategy --timeout --retries --proxy "
    "--progress-bar --root-user-action --config-settings -C --group --extra --optional --package -G -E --source "
    "--project",
    Role.WORD: "-r -c -t -f -p --requirement --constraint --target --prefix --root --find-links --python --cache-dir",
    Role.URL: "-i --index-url --extra-index-url --index --trusted-host",
}
_UV = {**_PIP, Role.FOLDER: "--directory", Role.PATTERN: "--env-file"}
_RUNNER = {
    Role.TEXT: "-p -w --with --from --python --group --extra --package --project --spec",
    Role.WORD: "--env-file --with-requirements",
}
_NODE = {
    Role.TEXT: "-F --filter --workspace --tag --otp --access --loglevel --reporter --omit --include",
    Role.FOLDER: "-C --prefix --dir --cwd",
    Role.URL: "--registry",
}
_CARGO = {
    Role.TEXT: "-p -F -j -Z --package --features --jobs --target --profile --bin --version --vers --branch --tag --rev "
    "--rename --registry --token --color",
    Role.WORD: "--manifest-path --path --root --git --target-dir",
}

ROWS = (
    Program("pip|pipx|pipenv|poetry|pdm|hatch|rye|pixi", Does.RUN, flags=_PIP),
    Program("pip|pipx|pipenv|poetry|pdm|rye|pixi install|add|sync|update|upgrade", Does.INSTALL, operands=Role.PACKAGE),
    Program("pip|pipx|poetry|pdm list|show|freeze|check|inspect|debug|env"),
    Program("pip index|download|search", Does.FETCH),
    Program("pipenv|poetry|pdm|hatch|rye|pixi run", operands=Role.COMMAND, flags={Role.TEXT: "-e"}),
    Program("pipx run", operands=Role.COMMAND, flags=_RUNNER, reader=wrappers.package_runner),
    Program(
        "poetry|pdm|hatch|rye publish", Does.SEND, operands=Role.TEXT, flags={Role.TEXT: "-u -p -P"}, risk=_PUBLISHES
    ),
    Program("hatch|rye test", Does.TEST),
    Program("uv", Does.RUN, flags=_UV),
    Program("uv add|sync", Does.INSTALL, operands=Role.PACKAGE),
    Program("uv pip|tool|python install", Does.INSTALL, operands=Role.PACKAGE),
    Program("uv pip sync", Does.INSTALL),
    Program("uv pip|tool|python list|show|freeze|tree|check"),
    Program("uv tree|version|help"),
    Program("uv run", operands=Role.COMMAND, flags={**_RUNNER, Role.COMMAND: "-m --module"}),
    Program("uv tool run", operands=Role.COMMAND, flags=_RUNNER, reader=wrappers.package_runner),
    Program("uv publish", Does.SEND, flags={Role.TEXT: "-u -p -t --token --password"}, risk=_PUBLISHES),
    Program(
        "uvx|npx|pnpx|bunx",
        operands=Role.COMMAND,
        flags={**_RUNNER, Role.SCRIPT: "-c --call"},
        reader=wrappers.package_runner,
    ),
    Program("twine|flit", Does.RUN, flags={Role.TEXT: "-u -p -r --username --password --repository"}),
    Program("twine|flit upload|publish", Does.SEND, risk=_PUBLISHES),
    Program(
        "conda|mamba|micromamba",
        Does.RUN,
        flags={Role.TEXT: "-n -c --name --channel", Role.WORD: "-p -f --prefix --file"},
    ),
    Program("conda|mamba|micromamba install|create|update", Does.INSTALL, operands=Role.PACKAGE),
    Program("conda|mamba|micromamba list|info|activate|deactivate"),
    Program("conda|mamba|micromamba run", operands=Role.COMMAND),
    Program("npm", Does.RUN, flags={**_NODE, Role.WORD: "-w"}, when={"-v": DRY_RUN}),
    Program("pnpm|bun", Does.RUN, first=Role.TASK, flags=_NODE, when={"-v": DRY_RUN}, reader=wrappers.task_or_program),
    Program("yarn", Does.INSTALL, first=Role.TASK, flags=_NODE, when={"-v": DRY_RUN}, reader=wrappers.task_or_program),
    Program("npm|pnpm|yarn|bun install|i|add|ci|update|up|upgrade", Does.INSTALL, operands=Role.PACKAGE),
    Program("yarn global add", Does.INSTALL, operands=Role.PACKAGE),
    Program("yarn workspace", Does.RUN, first=Role.TEXT, operands=Role.TASK),
    Program("npm|pnpm|yarn|bun test|t", Does.TEST),
    Program("npm|pnpm|yarn|bun run|run-script", Does.RUN, first=Role.TASK),
    Program("npm|pnpm|yarn|bun exec|x|dlx", operands=Role.COMMAND, flags=_RUNNER, reader=wrappers.package_runner),
    Program("npm|pnpm|yarn ls|list|why|explain|root|bin|prefix|help"),
    Program("npm|pnpm|yarn view|info|show|search|outdated|whoami|ping", Does.FETCH, operands=Role.TEXT),
    Program("npm|pnpm|yarn|bun publish", Does.SEND, risk=_PUBLISHES),
    Program("yarn npm publish", Does.SEND, risk=_PUBLISHES),
    Program("npm|pnpm unpublish", Does.SEND, risk=_WITHDRAWS),
    Program("deno", Does.RUN),
    Program("deno run", Does.RUN, flags_first=True, reader=wrappers.script_or_url),
    Program("deno test", Does.TEST),
    Program("deno task", Does.RUN, first=Role.TASK),
    Program("deno add|install", Does.INSTALL, operands=Role.PACKAGE),
    Program("deno publish", Does.SEND, risk=_PUBLISHES),
    Program(
        "go",
        Does.RUN,
        flags={Role.FOLDER: "-C", Role.TEXT: "-run -skip -bench -tags -ldflags -gcflags -count -timeout -p -f -mod"},
        single_dash=True,
    ),
    Program("go version|doc|list|help", operands=Role.TEXT, single_dash=True),
    Program("go env", operands=Role.TEXT, single_dash=True, when={"-w -u": Change(does=Does.RUN)}),
    Program("go build", Does.RUN, flags={Role.WRITTEN: "-o"}, single_dash=True),
    Program("go test", Does.TEST, single_dash=True, when={"-c -list": Change(does=Does.RUN)}),
    Program("go get|install", Does.INSTALL, operands=Role.PACKAGE, single_dash=True),
    Program("go fmt", single_dash=True, reader=files.formats_folder),
    Program("go mod download", Does.FETCH, single_dash=True),
    Program("go mod graph|why|verify", single_dash=True),
    Program(
        "go mod tidy|edit|init",
        operands=Role.TEXT,
        single_dash=True,
        when={"-diff -json -print": DRY_RUN},
        reader=files.edits_module,
    ),
    Program("cargo", Does.RUN, flags=_CARGO, when={"test nextest": Change(does=Does.TEST)}),
    Program("cargo test|t|nextest", Does.TEST, operands=Role.TEXT, when={"--no-run": Change(does=Does.RUN)}),
    Program("cargo add|install|binstall", Does.INSTALL, operands=Role.PACKAGE),
    Program("cargo tree|metadata|version|help"),
    Program("cargo fetch|search|info", Does.FETCH, operands=Role.TEXT),
    Program("cargo fmt", when={"--check": DRY_RUN}, reader=files.formats_folder),
    Program("cargo publish", Does.SEND, risk=_PUBLISHES),
    Program("cargo yank", Does.SEND, risk=_WITHDRAWS),
    Program(
        "gem|bundle|composer",
        Does.RUN,
        flags={Role.TEXT: "-v -j -g --version --jobs --group --key", Role.WORD: "--path --source"},
    ),
    Program("gem|bundle|composer install|add|require|update", Does.INSTALL, operands=Role.PACKAGE),
    Program("gem|bundle|composer list|show|info|which"),
    Program("bundle|composer exec", operands=Role.COMMAND),
    Program("composer test", Does.TEST),
    Program("gem push", Does.SEND, risk=_PUBLISHES),
    Program("dotnet", Does.RUN, flags={Role.TEXT: "-v -k -c --version --api-key --configuration"}),
    Program("dotnet test", Does.TEST),
    Program("dotnet restore", Does.INSTALL),
    Program("dotnet add package", Does.INSTALL, operands=Role.PACKAGE),
    Program("dotnet tool install", Does.INSTALL, operands=Role.PACKAGE),
    Program("dotnet nuget push", Does.SEND, risk=_PUBLISHES),
    Program("dotnet ef database drop", Does.RUN, risk=RiskName.DESTROY_RESOURCE.high("dropped a database with {}")),
    Program(
        "brew|apt|apt-get|dnf|yum|zypper|apk|snap|port|choco|winget|scoop",
        Does.RUN,
        flags={Role.TEXT: "-o -t -c --repository"},
    ),
    Program(
        "brew|apt|apt-get|dnf|yum|zypper|apk|snap|port|choco|winget|scoop install|reinstall|add|upgrade",
        Does.INSTALL,
        operands=Role.PACKAGE,
    ),
    Program("brew|apt|apt-get|apk update|search", Does.FETCH, operands=Role.TEXT),
    Program("brew|apt|dnf|yum|apk|snap list|info|show|policy|deps|outdated", operands=Role.TEXT),
    Program("pacman", Does.RUN, when={"-S": Change(does=Does.INSTALL, operands=Role.PACKAGE)}),
    Program("goreleaser", Does.RUN),
    Program("goreleaser release", Does.SEND, risk=_PUBLISHES, when={"--snapshot": Change(does=Does.RUN, risk=None)}),
)
