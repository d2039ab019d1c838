"""Mutation testing: `python -m tests.tools.mutation [--sample N] [FILE...]` lists the mutants that no test kills.

Each mutant changes one operator, constant, condition or statement, in a copy of the project. Unlike the usual tools it
also reaches code at a module's top level and the conditions that shapes keep as text, where much of the checking is.
Without files, it takes the validators, the verdict and the kinds' own rules. With --sample it takes only N mutants of
each file, chosen by --seed.
"""

import argparse
import ast
import compileall
import copy
import importlib.util
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
from functools import cache
from pathlib import Path

import hypothesis.strategies  # noqa: F401 (loaded once, before the forks)
import pytest

ROOT = Path(__file__).parents[2]
NOT_RULES = ("__init__.py", "rules.py", "schema.py", "view.py", "summaries.py", "timeline.py")
FILES = [
    *sorted(ROOT.glob("auditctl/validators/*.py")),
    *sorted(ROOT.glob("auditctl/text/*.py")),
    *sorted(ROOT.glob("auditctl/effects/**/*.py")),
    *(ROOT / "auditctl" / name for name in ("model/report.py", "model/findings.py", "inspection/examine.py")),
    *sorted(path for path in ROOT.glob("auditctl/kinds/*/**/*.py") if path.name not in NOT_RULES),
]
# The tests mirror the package, except for these files.
TESTED_BY = {
    "validators/signatures.py": "validators/test_digests.py",
    "validators/times.py": "validators/test_digests.py",
}
# These packages are tested through the commands that use them.
TESTS_OF_PACKAGE = {
    "text": ["text", "test_masking.py"],
    "effects": ["effects", "queries/test_risks.py", "queries/test_effect_gate.py"],
    "seals": ["seals/test_seals.py", "seals/test_envelope.py", "inspection/test_round_trips.py"],
    "trust": ["cli/commands/test_trust.py", "cli/commands/test_trust_edits.py"],
    "config": [
        "config",
        "inspection/test_round_trips.py",
        "inspection/test_shares_equal_one_run.py",
        "cli/commands/test_policy.py",
    ],
    "runs": [
        "config",
        "kinds/test_transcript.py",
        "queries",
        "kinds/test_journal_fleet.py",
        "inspection/test_demands.py",
    ],
    "inspection": ["inspection", "evidence", "cli/test_commands.py"],
}
SWAPS = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.FloorDiv,
}
IN_TEXT = {" and ": " or ", " <= ": " < ", " >= ": " > ", "return False": "pass", "all(": "any(", " is not ": " is "}


def changed(node, **fields):
    mutant = copy.copy(node)
    vars(mutant).update(fields)
    return mutant


def mutants_of(node):
    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            yield changed(node, ops=[*node.ops[:index], SWAPS[type(operator)](), *node.ops[index + 1 :]])
    if isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in SWAPS:
        yield changed(node, op=SWAPS[type(node.op)]())
    if isinstance(node, ast.BoolOp):
        yield from (changed(node, values=[v for v in node.values if v is not one]) for one in node.values)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield node.operand
    if isinstance(node, ast.If | ast.IfExp):
        yield changed(node, test=ast.Constant(False))
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        yield ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
    if (
        isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and any(map(node.value.__contains__, ("x)", "x ", "False")))
    ):
        yield from (ast.Constant(node.value.replace(*swap, 1)) for swap in IN_TEXT.items() if swap[0] in node.value)


class Replace(ast.NodeTransformer):
    def __init__(self, position, mutant):
        self._position, self._mutant = position, mutant

    def visit(self, node):
        return self._mutant if getattr(node, "position", None) == self._position else self.generic_visit(node)


def mutated(source, sample, seed):
    """The line, the changed code and the whole source of each mutant."""
    tree = ast.parse(source)
    for position, node in enumerate(ast.walk(tree)):
        node.position = position
    pairs = [(node, mutant) for node in ast.walk(tree) for mutant in mutants_of(node)]
    if sample is not None and sample < len(pairs):
        pairs = random.Random(seed).sample(pairs, sample)
    for node, mutant in pairs:
        whole = Replace(node.position, mutant).visit(copy.deepcopy(tree))
        yield node.lineno, ast.unparse(mutant).partition("\n")[0], ast.unparse(whole)


def passes(project, tests):
    """In a forked process, which has pytest loaded already and auditctl not yet."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        signal.alarm(120)
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        os.chdir(project)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(1, 2)
        sys.path.insert(0, str(project))
        sys.dont_write_bytecode = True
        del sys.modules["tests"]
        os._exit(pytest.main(["-xq", "--assert=plain", "--tb=no", "-p", "no:cacheprovider", *tests]))
    finally:
        os._exit(1)


def tests_of(path):
    name = path.relative_to(ROOT / "auditctl")
    if tests := TESTS_OF_PACKAGE.get(name.parent.name) or TESTS_OF_PACKAGE.get(name.parts[0]):
        return [f"tests/{test}" for test in tests]
    if name.parts[0] != "kinds":
        return ["tests/" + TESTED_BY.get(name.as_posix(), f"{name.parent}/test_{name.name}")]
    pattern = "test_*.py" if name.parts[1] == "shared" else f"test_{name.parts[1]}*.py"
    found = sorted((ROOT / "tests/kinds").glob(pattern))
    # A module that has a test file of its own is held to that file alone, which keeps each mutant quick.
    own = [test for test in found if name.stem in test.stem.split("_")]
    return [test.relative_to(ROOT).as_posix() for test in own or found]


pass_unchanged = cache(passes)


def survivors(project, path, sample, seed):
    copied = project / path.relative_to(ROOT)
    source, tests = path.read_text(), tests_of(path)
    Path(importlib.util.cache_from_source(copied)).unlink()
    mutants = list(mutated(source, sample, seed))
    if mutants and not pass_unchanged(project, tuple(tests)):
        sys.exit(f"{tests} fails without any mutant")
    for line, change, mutant in mutants:
        copied.write_text(mutant)
        yield f"{path.relative_to(ROOT)}:{line}: {change}" if passes(project, tests) else None
    copied.write_text(source)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="List the mutants that no test kills.")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--sample", type=int, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(
            shutil.copytree(ROOT, Path(scratch, "project"), ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
        )
        Path(scratch, "shared").symlink_to(ROOT.parent / "shared")  # for the published vectors
        compileall.compile_dir(project, quiet=1, force=True)
        for path in [file.resolve() for file in arguments.files] or FILES:
            for survivor in survivors(project, path, arguments.sample, arguments.seed):
                outcomes.append(bool(survivor))
                if survivor:
                    print(survivor, flush=True)
    print(f"{sum(outcomes)} of {len(outcomes)} mutants survived")
