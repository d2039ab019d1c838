"""The clients of databases."""

from auditctl.effects.invocation import Role
from auditctl.effects.model import Does, RiskName
from auditctl.effects.programs.row import Change, Program
from auditctl.effects.readers import services

_DROPS = RiskName.DESTROY_RESOURCE.high("dropped a database with {}")
_POSTGRES = {Role.TEXT: "-d -p -U -v -F -P -t --dbname --port --username --set", Role.URL: "-h --host"}
_MYSQL = {Role.TEXT: "-u -P -D -S --user --port --database", Role.JOINED: "-p --password", Role.URL: "-h --host"}

ROWS = (
    Program(
        "psql|pgcli",
        Does.SEND,
        operands=Role.TEXT,
        flags={
            Role.TEXT: "-d -p -U -v -F -P --dbname --port --username --set",
            Role.URL: "-h --host",
            Role.QUERY: "-c --command",
            Role.READ: "-f --file",
            Role.WRITTEN: "-o --output",
        },
        reader=services.sql_client,
    ),
    Program("createdb|pg_restore", Does.SEND, flags=_POSTGRES),
    Program("dropdb", Does.SEND, operands=Role.TEXT, flags=_POSTGRES, risk=_DROPS),
    Program(
        "pg_dump|pg_dumpall|pg_isready", Does.FETCH, operands=Role.TEXT, flags={**_POSTGRES, Role.WRITTEN: "-f --file"}
    ),
    Program(
        "mysql|mariadb",
        Does.SEND,
        operands=Role.TEXT,
        flags={**_MYSQL, Role.QUERY: "-e --execute"},
        reader=services.sql_client,
    ),
    Program("mysqldump", Does.FETCH, operands=Role.TEXT, flags=_MYSQL),
    Program("mysqladmin", Does.SEND, operands=Role.TEXT, flags=_MYSQL, when={"drop": Change(risk=_DROPS)}),
    Program(
        "clickhouse-client|sqlcmd|cqlsh",
        Does.SEND,
        operands=Role.TEXT,
        flags={
            Role.QUERY: "-q -Q -e --query --execute",
            Role.TEXT: "-u -p -U -P --user --password",
            Role.URL: "-h -S --host",
        },
        reader=services.sql_client,
    ),
    Program(
        "sqlite3|duckdb",
        operands=Role.QUERY,
        first=Role.WRITTEN,
        flags={Role.QUERY: "-cmd -c", Role.TEXT: "-separator -nullvalue -newline"},
        single_dash=True,
        reader=services.sql_file,
    ),
    Program(
        "mongosh|mongo",
        Does.SEND,
        operands=Role.TEXT,
        flags={Role.QUERY: "--eval", Role.TEXT: "-u -p --username --password --port", Role.URL: "--host"},
        reader=services.mongo,
    ),
    Program(
        "redis-cli|valkey-cli",
        Does.SEND,
        operands=Role.TEXT,
        flags={Role.TEXT: "-a -n -p -r -i -s --pass --user --pattern", Role.URL: "-h -u"},
        reader=services.redis,
    ),
)
