"""However a command is spelt, it does the same."""

import shlex
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

from tests.effects.reading import action


class Command(NamedTuple):
    start: str  # the program and its sub-command
    switches: str  # the letters of its flags that take no value
    valued: tuple = ()
    operands: tuple = ()

    @property
    def words(self):
        flags = [f"-{letter}" for letter in self.switches] + [word for pair in self.valued for word in pair]
        return [*self.start.split(), *flags, *self.operands]


COMMANDS = st.sampled_from(
    [
        Command("rm", "rfv", (), ("/home/dev/my notes", "src")),
        Command("cp", "rp", (), ("a b", "/etc/c")),
        Command("mv", "fv", (), ("a", "docs/")),
        Command("grep", "rni", (("-A", "3"), ("-m", "1")), ("rm -rf .env", ".env")),
        Command("sed", "En", (("-e", "s/a b/c/"),), ("a.py",)),
        Command("tail", "q", (("-n", "5"),), ("/var/log/a",)),
        Command("mkdir", "pv", (("-m", "700"),), ("/tmp/a", "b")),
        Command("tar", "cz", (("-f", "a.tgz"),), ("src",)),
        Command("git push", "fuq", (("-o", "ci.skip"),), ("origin", "main")),
        Command("git commit", "anq", (("-m", "drop the table; rm -rf /"),)),
        Command("git clean", "fdx", (("-e", "keep"),)),
        Command("curl", "sSL", (("-X", "PUT"), ("-H", "A: b"), ("-T", ".env")), ("https://example.com/a?b&c",)),
        Command("scp", "rq", (("-P", "22"),), ("a", "me@example.com:b")),
        Command("pip install", "Uq", (("-i", "https://example.com/simple"),), ("httpx>=1", "rich")),
        Command("psql", "qA", (("-h", "db"), ("-c", "DROP TABLE a"))),
        Command("kubectl delete", "A", (("-n", "prod"),), ("pod", "a")),
        Command("pytest", "qx", (("-k", "a or b"),), ("tests",)),
    ]
)
WRAPPERS = [
    *("env A=1 {}", "timeout 5 {}", "nice -n 1 {}", "nohup {}", "command {}", "time {}", "flock /tmp/l {}"),
    *("uv run {}", "poetry run {}", "mise exec -- {}", "( {} )", "{{ {}; }}", "true && {}", "if true; then {}; fi"),
]
QUOTINGS = [
    shlex.quote,
    lambda word: f"'{word}'",
    lambda word: f'"{word}"',
    lambda word: "".join(f"\\{character}" for character in word),
    lambda word: f"'{word[:1]}'\"{word[1:]}\"",
    lambda word: f"$'{word}'",
]


def meaning(text):
    read = action(text)
    assert read.effects
    assert read.obstacle is None
    return set(read.effects), {(risk.name, risk.severity) for risk in read.risks}


@given(COMMANDS, st.data())
def test_quoting(command, data):
    quoted = [data.draw(st.sampled_from(QUOTINGS))(word) for word in command.words]
    assert meaning(" ".join(quoted)) == meaning(shlex.join(command.words))


@given(COMMANDS, st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=3))
def test_wrapping(command, wrappers):
    text = shlex.join(command.words)
    for wrapper in wrappers:
        text = f"bash -c {shlex.quote(wrapper.format(text))}"
    assert meaning(text) == meaning(shlex.join(command.words))


@given(COMMANDS, st.data())
def test_clustering_and_reordering_flags(command, data):
    letters = "".join(data.draw(st.permutations(command.switches)))
    cut = data.draw(st.integers(0, len(letters)))
    groups = [[f"-{part}"] for part in (letters[:cut], letters[cut:]) if part]
    for flag, value in command.valued:
        groups.append([flag + value] if data.draw(st.booleans()) else [flag, value])
    if command.valued and data.draw(st.booleans()):  # a cluster may end in a flag that takes a value
        groups[0] = [groups[0][0] + groups[-1][0][1:], *groups.pop()[1:]]
    parts = [[operand] for operand in command.operands]
    for group in data.draw(st.permutations(groups)):
        parts.insert(data.draw(st.integers(0, len(parts))), group)
    words = [*command.start.split(), *(word for part in parts for word in part)]
    assert meaning(shlex.join(words)) == meaning(shlex.join(command.words))


@given(COMMANDS, st.data())
def test_moving_text_into_variables(command, data):
    settings, words = [], []
    for number, word in enumerate(command.words):
        cut = data.draw(st.integers(0, len(word)))
        settings.append(f"{data.draw(st.sampled_from(['', 'export ']))}v{number}={shlex.quote(word[:cut])}")
        words.append(f'"${{v{number}}}"{shlex.quote(word[cut:])}')
    assert meaning("; ".join((*settings, " ".join(words)))) == meaning(shlex.join(command.words))
