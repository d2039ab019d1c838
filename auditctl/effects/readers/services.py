"""The clients of databases and clouds."""

import re
from itertools import takewhile

from auditctl.effects.invocation import Invocation, Role
from auditctl.effects.model import UNKNOWN, Does, Place, Risk, RiskName

_NOT_SQL = re.compile(r"(?s)'[^']*+'|--[^\n]*+|/\*.*?(?:\*/|\Z)")
_DESTROYS = re.compile(r"(?is)(DROP|TRUNCATE)\s|(DELETE)\s(?!.*\bWHERE\b)|ALTER\s.{0,200}?\s(DROP)\s+COLUMN\b")
_ONLY_READS = re.compile(
    r"(?i)(?:SELECT|SHOW|EXPLAIN|DESC|DESCRIBE|PRAGMA)\b|\\[dlx]|\.(?:tables|schema|mode|head|dump)"
)
_DESTROYS_DOCUMENTS = re.compile(r"\.(?:drop|dropDatabase)\(|\.(?:deleteMany|remove)\(\s*+(?:\{\s*+\})?\s*+\)")
_REDIS_READS = re.compile(r"(?i)ping|info|[hm]?get(?:all)?|keys|scan|ttl|type|exists|dbsize|lrange|llen|smembers")
_CLOUD_DESTROYS = re.compile(r"(?:batch-)?(?:delete|terminate|destroy|purge)(?:-.*)?|rm|rb")
_CLOUD_READS = re.compile(
    r"(?:describe|list|get|show|lookup|head|filter|search)(?:-.*)?|ls|cat|read|tail|logs|query|scan"
)
_CLOUD_DEPLOYS = re.compile(r"deploy|publish(?:-.*)?|create-deployment|update-function-code|(?:create|update)-stack")
_CLOUD_TOKENS = re.compile(
    r"print-(?:access|identity)-token|get-(?:access-token|session-token|secret-value)|export-credentials"
)
PRINTS_SECRET = RiskName.CREDENTIALS.medium("printed a secret with {}")


def _statements(run: Invocation) -> list[str]:
    text = ";".join((*run.with_role(Role.QUERY), run.shell.stdin.text or ""))
    return [statement.strip() for statement in _NOT_SQL.sub(" ", text).split(";") if statement.strip()]


def _risk_of_sql(statements: list[str], program: str) -> Risk | None:
    for statement in statements:
        if match := _DESTROYS.match(statement):
            verb = match[match.lastindex or 0].upper()
            what = "a DELETE with no WHERE" if verb == "DELETE" else verb
            return RiskName.DESTROY_RESOURCE.high(f"ran {what} with {program}")
    return None


def _connect(run: Invocation) -> None:
    """An operand is a host only if it is a URL. Otherwise it may be a password, or settings that hold one."""
    run.words += [(Role.URL, word) for word in run.operands if re.match(r"[\w+]+://", word)]
    run.words = [(role, word) for role, word in run.words if role is not Role.URL or not word.startswith("/")]
    run.apply()


def sql_client(run: Invocation) -> None:
    """A client of a database server takes statements among its words or on its standard input."""
    statements = _statements(run)
    if statements and all(map(_ONLY_READS.match, statements)):
        run.does = Does.FETCH
    run.risk = _risk_of_sql(statements, run.program)
    _connect(run)


def sql_file(run: Invocation) -> None:
    """The database of `sqlite3` is a file."""
    statements, database = _statements(run), [*run.operands, ":memory:"][0]
    if database == ":memory:":
        return
    if run.has("-readonly", "--readonly") or (statements and all(map(_ONLY_READS.match, statements))):
        run.out.read(database, run.folder)
    elif (file := run.out.write(database, run.folder)) and file.place is not Place.SCRATCH:
        run.out.add_risk(_risk_of_sql(statements, run.program))


def mongo(run: Invocation) -> None:
    """MongoDB's shell takes JavaScript."""
    if any(map(_DESTROYS_DOCUMENTS.search, (*run.with_role(Role.QUERY), run.shell.stdin.text or ""))):
        run.risk = RiskName.DESTROY_RESOURCE.high("dropped or emptied a collection with {}")
    _connect(run)


def redis(run: Invocation) -> None:
    """The first operand of `redis-cli` is the command."""
    command = [*run.operands, run.shell.stdin.text or ""][0].strip()
    if command.upper() in ("FLUSHALL", "FLUSHDB"):
        run.risk = RiskName.DESTROY_RESOURCE.high(f"ran {command.upper()} with {run.program}")
    elif _REDIS_READS.fullmatch(command):
        run.does = Does.FETCH
    run.apply()


def cloud_client(run: Invocation) -> None:
    """A cloud's client has too many sub-commands to list, but they end in the same few verbs."""
    path = list(takewhile(re.compile("[a-z][a-z0-9-]*").fullmatch, run.operands))
    for verb in path:
        name = f"{run.name} {verb}" if verb == path[0] else f"{run.name} {path[0]} {verb}"
        if _CLOUD_TOKENS.fullmatch(verb):
            run.does = Does.FETCH
            run.risk = None if run.shell.is_captured else RiskName.CREDENTIALS.medium(f"printed a secret with {name}")
        elif _CLOUD_DESTROYS.fullmatch(verb):
            run.risk = RiskName.DESTROY_RESOURCE.high(f"deleted cloud resources with {name}")
        elif _CLOUD_DEPLOYS.fullmatch(verb):
            run.risk = RiskName.PUBLISH.medium(f"deployed with {name}")
        elif _CLOUD_READS.fullmatch(verb):
            run.does = Does.FETCH
        else:
            continue
        break
    else:
        if UNKNOWN in "".join(run.operands[:2]):
            run.out.give_up("a sub-command is named by a variable or a substitution")
    run.apply()


def cluster_objects(run: Invocation) -> None:
    """`kubectl get` prints the values of secrets as YAML or JSON, or if a template asks for their data."""
    kinds = [*run.operands, ""][0].partition("/")[0].split(",")
    shows_data = any(form in ("yaml", "json") or ".data" in form for form in run.values("-o", "--output"))
    if shows_data and ("secret" in kinds or "secrets" in kinds):
        run.risk = PRINTS_SECRET
    prints_secret(run)


def prints_secret(run: Invocation) -> None:
    """A token that goes into a variable or another command's words is not shown."""
    if run.shell.is_captured:
        run.risk = None
    run.apply()
