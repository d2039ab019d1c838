"""Programs that run other programs or scripts."""

from auditctl.effects.addresses import web_url_in
from auditctl.effects.invocation import Invocation
from auditctl.effects.model import FETCHED, UNKNOWN, Does

_STREAMS = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")
_READS_A_STREAM = "a shell reads its commands from a pipe or a here-document"
_INLINE_CODE = ("-c", "-e", "-E", "-p", "-r", "--eval", "--print")
_INSTALLED_PROGRAMS = ("jest", "vitest", "mocha", "ava", "playwright", "cypress", "prisma")


def _stand_aside(run: Invocation) -> None:
    """Take the program off the call's commands, because only what it runs is judged."""
    run.out.commands.pop()


def _note_fetched_script(run: Invocation, script: str | None) -> None:
    """Add the risk if a program's script, or its standard input in place of one, came from the network."""
    is_input = script is None or script in ("-", "/dev/stdin")
    if run.shell.stdin.is_fetched if is_input else run.runs_download(script or ""):
        run.ran_fetched_code()


def shell(run: Invocation) -> None:
    """A shell runs the string of its `-c`, or a file, or what it reads."""
    operands = [word for word in run.operands if not word.startswith("+")]
    script = None if run.has("-s") or not operands else operands[0]
    if run.has("-c") and operands:
        _stand_aside(run)
        run.run_script(operands[0], operands[2:])
        return
    _note_fetched_script(run, script)
    if script is None or script == "-" or script.startswith(_STREAMS):
        _stand_aside(run)
        run.out.give_up(_READS_A_STREAM)
    else:
        run.apply()


def source(run: Invocation) -> None:
    """`source` reads a file, unless that is the output of another command."""
    script = run.operands[0] if run.operands else ""
    _note_fetched_script(run, script)
    if script.startswith(_STREAMS):
        _stand_aside(run)
        run.out.give_up(_READS_A_STREAM)
    else:
        run.apply()


def evaluate(run: Invocation) -> None:
    """`eval` can run anything."""
    _stand_aside(run)
    if any(word.startswith(FETCHED) for word in run.operands):
        run.ran_fetched_code()
    run.out.give_up("it uses eval")


def other_shell(run: Invocation) -> None:
    """PowerShell and its like have languages that are not read."""
    _stand_aside(run)
    _note_fetched_script(run, None)
    run.out.give_up("it is in the language of another shell")


def interpreter(run: Invocation) -> None:
    """An interpreter runs a module, code among its words, a file, or what it reads."""
    if run.command:
        run.does = None
    elif run.has(*_INLINE_CODE):
        if any(code.lstrip().startswith(FETCHED) for code in run.values(*_INLINE_CODE)):
            run.ran_fetched_code()
    elif run.operands and run.operands[0].endswith(("manage.py", "artisan")):
        run.does, run.words, run.command = None, [], run.operands
    else:
        _note_fetched_script(run, run.operands[0] if run.operands else None)
    run.apply()


def script_or_url(run: Invocation) -> None:
    """`deno run` fetches its script if it is given a URL."""
    script = run.operands[0] if run.operands else None
    if script and (address := web_url_in(script)):
        run.out.contact(Does.FETCH, address)
        run.ran_fetched_code()
    else:
        _note_fetched_script(run, script)
    run.apply()


def env(run: Invocation) -> None:
    """`env -S` splits one string into a command."""
    if split := run.values("-S", "--split-string"):
        run.run_script(" ".join((*split, *run.command)))
    else:
        run.apply()


def joined_script(run: Invocation) -> None:
    """`watch` joins its words, and gives them to a shell."""
    run.run_script(" ".join(run.command))


def xargs(run: Invocation) -> None:
    """`xargs` gives its command words that the record does not show."""
    placeholders = [mark or "{}" for mark in run.values("-I", "-J", "-i", "--replace")]
    if not placeholders and run.has("-i", "--replace"):
        placeholders = ["{}"]
    if placeholders:
        run.command = [word.replace(placeholders[0], UNKNOWN) for word in run.command]
    elif run.command:
        run.command = [*run.command, UNKNOWN]
    run.apply()


def package_runner(run: Invocation) -> None:
    """`npx` and `uvx` name a program by its package, which may have a version."""
    if run.command:
        name, at, _ = run.command[0].replace("==", "@").rpartition("@")
        run.command = [name if name and at else run.command[0], *run.command[1:]]
    else:
        run.does = Does.RUN
    run.apply()


def task_or_program(run: Invocation) -> None:
    """`yarn` and `pnpm` take the name of a task, or of an installed program."""
    if run.operands and run.operands[0] in _INSTALLED_PROGRAMS:
        run.does, run.words, run.command = None, [], run.operands
    elif run.operands:
        run.does = Does.RUN
    run.apply()
