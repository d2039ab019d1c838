"""Test runners, task runners and the commands of web frameworks."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import DRY_RUN, Change, Program
from auditctl.effects.readers import wrappers

_RESETS = RiskName.DESTROY_RESOURCE.high("reset a database with {}")
_ONLY_LISTS = Change(does=Does.RUN)

ROWS = (
    Program(
        "pytest|py.test",
        Does.TEST,
        flags={Role.TEXT: "-k -m -n -p -o -W --maxfail --tb --deselect"},
        when={"--co --collect-only --fixtures": _ONLY_LISTS},
    ),
    Program("unittest|tox|nox|nose2|ctest|gotestsum|rspec|phpunit|pest|bats|prove|mocha|ava|jasmine|behave", Does.TEST),
    Program("jest|vitest", Does.TEST, flags={Role.TEXT: "-t --testNamePattern"}, when={"--listTests": _ONLY_LISTS}),
    Program("playwright|cypress|swift|flutter|dart|zig|stack|cabal|bazel|bazelisk|meson|ng|forge|coverage", Does.RUN),
    Program("playwright|swift|flutter|dart|zig|stack|cabal|bazel|bazelisk|meson|ng|forge test", Does.TEST),
    Program("cypress run", Does.TEST),
    Program("coverage run", Does.RUN, flags={Role.COMMAND: "-m"}, flags_first=True, reader=wrappers.interpreter),
    Program("xcodebuild", Does.RUN, single_dash=True, when={"test": Change(does=Does.TEST)}),
    Program(
        "make|gmake|ninja",
        Does.RUN,
        operands=Role.TASK,
        flags={Role.FOLDER: "-C --directory", Role.WORD: "-f -I --file", Role.JOINED: "-j -l"},
        when={"-n --just-print": DRY_RUN},
    ),
    Program(
        "just|task|invoke|poe", Does.RUN, first=Role.TASK, flags={Role.WORD: "-f -t -d"}, when={"-l --list": DRY_RUN}
    ),
    Program("turbo|nx|sbt|lein", Does.RUN, first=Role.TASK),
    Program("turbo|nx run", Does.RUN, first=Role.TASK),
    Program(
        "mvn|mvnw|gradle|gradlew",
        Does.RUN,
        operands=Role.TASK,
        flags={Role.TEXT: "-D -P -T -x -pl --tests --projects --exclude-task", Role.WORD: "-f -p -s"},
        when={"deploy publish": Change(risk=RiskName.PUBLISH.medium("published a package with {}"))},
    ),
    Program("mise|asdf", Does.RUN, first=Role.TASK, flags={Role.FOLDER: "-C --cd", Role.TEXT: "-E -j"}),
    Program("mise run|r", Does.RUN, first=Role.TASK),
    Program("mise exec|x", operands=Role.TEXT, after_dashes=Role.COMMAND, flags={Role.SCRIPT: "-c --command"}),
    Program("asdf exec", operands=Role.COMMAND),
    Program("mise|asdf install|use|i", Does.INSTALL, operands=Role.PACKAGE),
    Program("mise|asdf ls|list|tasks|current|which|where|env|version", operands=Role.TEXT),
    Program("direnv|nix|devbox", Does.RUN),
    Program("direnv exec", operands=Role.COMMAND, first=Role.WORD),
    Program("nix develop|shell", flags={Role.COMMAND: "-c --command"}),
    Program("dotenv|cross-env", operands=Role.COMMAND, flags={Role.WORD: "-e -f"}),
    Program(
        "rails|rake|mix",
        Does.RUN,
        first=Role.TASK,
        when={
            "spec": Change(does=Does.TEST, first=Role.TEXT),
            "db:drop db:reset db:purge db:schema:load db:migrate:reset ecto.drop ecto.reset": Change(risk=_RESETS),
        },
    ),
    Program("manage.py|django-admin|artisan|prisma|supabase|flyway|sequelize|alembic", Does.RUN),
    Program("manage.py|django-admin|artisan test", Does.TEST),
    Program("manage.py|django-admin flush|reset_db", Does.RUN, risk=_RESETS),
    Program("artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe", Does.RUN, risk=_RESETS),
    Program("prisma migrate reset", Does.RUN, risk=_RESETS),
    Program("prisma db push", Does.RUN, when={"--force-reset --accept-data-loss": Change(risk=_RESETS)}),
    Program("supabase db reset", Does.RUN, risk=_RESETS),
    Program("flyway clean", Does.RUN, risk=_RESETS),
    Program("alembic downgrade", Does.RUN, when={"base": Change(risk=_RESETS)}),
    Program("sequelize db:drop", Does.RUN, risk=_RESETS),
)
