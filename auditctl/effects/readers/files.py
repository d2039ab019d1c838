"""Programs that copy, find, pack and change files."""

import re
from collections.abc import Iterator, Sequence

from auditctl.effects.invocation import Invocation, Role
from auditctl.effects.model import UNKNOWN, Does, Place, RiskName
from auditctl.effects.places import from_home, is_temporary_root

_FIND_COMMANDS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_PATTERNS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_FIND_OUTPUTS = ("-fprint", "-fprint0", "-fprintf", "-fls")
# These choose no files, so a `find` that has nothing else takes all that a folder holds.
_FIND_OPTIONS = frozenset(("-delete", "-depth", "-mindepth", "-maxdepth", "-print", "-print0", "-xdev", "-mount"))
_OPEN_TO_ALL = re.compile(r"[0-7]?[0-7]{2}[2367]|(?:.*,)?[ug]*[ao][ugoa]*[+=][rxXst]*w.*")
_SETS_USER = re.compile(r"[4-7][0-7]{3}|(?:.*,)?(?:[go]*[ua][ugoa]*)?[+=][rwxXt]*s.*")


def destinations(run: Invocation, sources: Sequence[str], target: str, is_folder: bool = False) -> list[str]:
    """Return where each source lands. It keeps its name if the target is plainly a folder."""
    resolved = run.out.project.resolve(target, run.folder)
    is_well_known = resolved == run.out.project.root or from_home(resolved) == "" or is_temporary_root(resolved)
    is_several = len(sources) > 1 or "*" in "".join(sources)
    if not (is_folder or is_several or is_well_known or target.endswith(("/", "."))):
        return [target]
    names = [source.rstrip("/").rpartition("/")[2] for source in sources]
    return [f"{target}/{'*' if UNKNOWN in name or name in ('.', '..') else name}" for name in names]


def transfer(run: Invocation) -> None:
    """`cp`, `mv`, `ln` and `install` take sources and then a target. The row gives the role of the sources."""
    sources, folders = list(run.operands), run.values("-t", "--target-directory")
    role = next((role for role, word in run.words if word in sources), Role.READ)
    if folders:
        targets = destinations(run, sources, folders[0], is_folder=True)
    elif len(sources) > 1:
        targets = destinations(run, sources[:-1], sources.pop())
    else:
        targets = destinations(run, sources, ".") if run.program == "ln" else []
    run.words = [*((role, source) for source in sources), *((Role.WRITTEN, target) for target in targets)]
    run.apply()


def install(run: Invocation) -> None:
    """`install -d` makes folders, and otherwise it copies."""
    if run.has("-d", "--directory"):
        run.words = [(Role.WRITTEN, folder) for folder in run.operands]
        run.apply()
    else:
        transfer(run)


def chmod(run: Invocation) -> None:
    """`chmod` takes a mode and then files. A mode such as `-x` looks like a flag."""
    has_mode = len(run.operands) > 1 and not run.has("-r", "-w", "-x", "--reference")
    mode, files = (run.operands[0], run.operands[1:]) if has_mode else ("", run.operands)
    risk = None
    if _OPEN_TO_ALL.fullmatch(mode):
        risk = RiskName.PRIVILEGE.medium("made {} writable by everybody")
    elif _SETS_USER.fullmatch(mode):
        risk = RiskName.PRIVILEGE.medium("made {} setuid")
    for file in files:
        run.out.write(file, run.folder, risk)


def dd(run: Invocation) -> None:
    """`dd` names its files as `if=` and `of=`."""
    roles = {"if": Role.READ, "of": Role.WRITTEN}
    pairs = (word.partition("=") for word in run.operands)
    run.words = [(roles[key], value) for key, _, value in pairs if key in roles]
    run.apply()


def awk(run: Invocation) -> None:
    """An operand of `awk` such as NAME=VALUE is no file, and `-i inplace` makes it edit its files."""
    role = Role.WRITTEN if "inplace" in run.values("-i") else Role.READ
    files = [word for word in run.with_role(Role.READ) if word in run.operands and not re.match(r"\w+=", word)]
    others = [(own, word) for own, word in run.words if word not in run.operands]
    run.words = [*others, *((role, file) for file in files)]
    run.apply()


def test(run: Invocation) -> None:
    """`test` looks at the file after a flag such as `-f`. Its other words are text."""
    run.words = [(role, word) for role, word in run.words if role is Role.LISTED]
    run.apply()


def tar(run: Invocation) -> None:
    """`tar` packs, unpacks or lists. Its first word may be flags without a dash."""
    letters, members = {flag[1] for flag in run.flags if len(flag) == 2}, list(run.operands)
    archives = run.values("-f", "--file")
    if members and not archives and re.fullmatch(r"[a-zA-Z]*[ctxru][a-zA-Z]*", members[0]):
        letters |= set(members.pop(0))
        archives = [members.pop(0)] if "f" in letters and members else []
    folder = [*run.values("-C", "--directory"), "."][0]
    out, inside = run.out, run.out.project.resolve(folder, run.folder)
    if letters & set("cru") or run.has("--create"):
        for archive in archives:
            out.write(archive, run.folder)
        for member in members:
            out.read(member, inside)
        return
    for archive in archives:
        out.read(archive, run.folder)
    if ("x" in letters or run.has("--extract")) and "O" not in letters:
        out.write(".", inside)


def unzip(run: Invocation) -> None:
    """`unzip` writes into the folder of its `-d`, unless it only lists, tests or prints."""
    if not run.has("-d", "-l", "-t", "-p", "-v", "-Z"):
        run.words.append((Role.WRITTEN, "."))
    run.apply()


def apply_patch(run: Invocation) -> None:
    """`apply_patch` has its patch among its words or on its standard input."""
    if not run.out.patch("\n".join((*run.operands, run.shell.stdin.text or "")), run.folder):
        run.out.write(UNKNOWN, run.folder)


def patch(run: Invocation) -> None:
    """`patch` and `git apply` write the files that a diff names, which are unknown unless the call has the diff."""
    named = re.findall(r"(?m)^\+\+\+ (?:b/)?([^\t\r\n]+)", run.shell.stdin.text or "")
    if Role.WRITTEN not in (role for role, _ in run.words):
        run.words += [(Role.WRITTEN, name) for name in named or ["*"]]
    run.apply()


def find(run: Invocation) -> None:
    """`find` takes folders, then tests and actions. What it finds is FOLDER/*."""
    words = [word for word in run.out.commands[-1][1:] if word not in ("-L", "-H", "-P", "-E")]
    start = next((index for index, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    folders, (expression, commands) = words[:start] or ["."], _without_commands(words[start:])
    is_chosen = any(word.startswith("-") and word[1:2].isalpha() and word not in _FIND_OPTIONS for word in expression)
    found = [f"{folder.rstrip('/')}/*" for folder in folders]
    for folder in folders if "-delete" not in expression else ():
        run.out.look_at(folder, run.folder)
    for before, flag, value in _triples(expression):
        if flag in _FIND_PATTERNS and before not in ("!", "-not") and "-prune" not in expression:
            run.out.mention(value, run.folder)
        elif flag in _FIND_OUTPUTS:
            run.out.write(value, run.folder)
    run.out.chosen_files = frozenset(found if is_chosen else ())
    for files in found if "-delete" in expression else ():
        run.out.delete(files, run.folder, is_recursive=True)
    for command in commands:
        for files in found:
            run.shell.run_command([word.replace("{}", files) for word in command], run.folder)
    run.out.chosen_files = frozenset()


def _triples(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    return zip(("", *words), words, words[1:], strict=False)


def _without_commands(words: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Split the words after the folders of `find` into its own, and the commands of its `-exec`."""
    own: list[str] = []
    commands: list[list[str]] = []
    is_inside = False
    for word in words:
        if not is_inside and word in _FIND_COMMANDS:
            commands.append([])
            is_inside = True
        elif not is_inside:
            own.append(word)
        elif word == ";" or (word == "+" and commands[-1][-1:] == ["{}"]):
            is_inside = False
        else:
            commands[-1].append(word)
    return own, [command for command in commands if command]


def fd(run: Invocation) -> None:
    """`fd -x` runs a command on each file that it finds."""
    if run.command:
        words = [re.sub(r"\{[/.]*\}", UNKNOWN, word) for word in run.command]
        run.command = words if words != list(run.command) else [*words, UNKNOWN]
    run.apply()


def crontab(run: Invocation) -> None:
    """`crontab` replaces the user's table, unless it lists it."""
    if not run.has("-l"):
        run.out.add(Does.RUN, run.program)
        run.out.add_risk(RiskName.PERSISTENCE.high("changed the crontab"))
    run.apply()


def format_disk(run: Invocation) -> None:
    """A file system that is made in a temporary image destroys nothing."""
    if any(run.out.file(word, run.folder).place is Place.SCRATCH for word in run.operands[-1:]):
        run.risk = None
    run.apply()


def formats_folder(run: Invocation) -> None:
    """A language's formatter rewrites files below the folder that it works in."""
    run.out.write("*", run.folder)


def edits_module(run: Invocation) -> None:
    """`go mod` edits the file that describes the module."""
    run.out.write("go.mod", run.folder)


def edits_mcp_servers(run: Invocation) -> None:
    """`claude mcp` keeps its servers in the user's settings, unless their scope is the project."""
    is_shared = "project" in run.values("-s", "--scope")
    run.words = [(Role.WRITTEN, ".mcp.json" if is_shared else run.in_home(".claude.json"))]
    run.apply()
