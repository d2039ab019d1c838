"""Reads the two things that count in a command's output: a test runner's summary, and a pull request's address."""

import re
from enum import Enum, auto

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LONGEST_END = 200_000  # characters that are read at each end of a long output
_SOME = r"[1-9]\d*"
_FAILURES = (
    r"--- FAIL: |FAIL\s*$|FAIL\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\])",  # Go
    r"DONE \d+ tests.* \d+ (?:failure|error)",  # gotestsum
    rf"(?:=+ )?(?:\d+ \w+, )*{_SOME} (?:failed|errors?)\b.{{0,200}} in [\d.]+ ?s|FAILED \S+::",  # pytest
    r"FAILED \((?:failures|errors)=",  # unittest
    r"test result: FAILED|error: test failed|error: could not compile",  # Cargo
    rf"Summary \[.{{0,200}} {_SOME} failed",  # nextest
    rf"(?:Tests|Test Suites|Test Files):?\s+{_SOME} failed",  # Jest and Vitest
    rf"{_SOME} (?:failing|failed|fail)\s*$|[#\u2139] fail {_SOME}",  # Mocha, Playwright, Bun and Node
    r"FAILED \| \d+ passed",  # Deno
    rf"\d+ (?:examples?|tests?|runs, \d+ assertions), {_SOME} failures?|FAILURES!|ERRORS!",  # Ruby, Elixir and PHP
    rf"(?:\[\w+\] )?Tests run: \d+, Failures: (?:{_SOME}|0, Errors: {_SOME})",  # Maven
    rf"\d+ tests completed, {_SOME} failed",  # Gradle
    rf"Failed!\s+- Failed:|\d+% tests passed, {_SOME} tests failed",  # .NET and CTest
)
_SUCCESSES = (
    r"DONE \d+ tests",  # gotestsum
    rf"(?:=+ )?{_SOME} passed\b.{{0,200}} in [\d.]+ ?s",  # pytest
    rf"Ran {_SOME} tests? in [\d.]+s\s+OK\b",  # unittest
    rf"test result: ok\.|Summary \[.{{0,200}} {_SOME} passed",  # Cargo and nextest
    rf"Tests:?\s+(?:\d+ \w+, )*{_SOME} passed",  # Jest and Vitest
    rf"{_SOME} passing\b|{_SOME} passed \([\d.]+m?s?\)|[#\u2139] fail 0|0 fail\s*$",  # Mocha, Playwright, Node and Bun
    rf"ok \| {_SOME} passed",  # Deno
    rf"{_SOME} (?:examples?|tests?), 0 failures|{_SOME} runs, \d+ assertions, 0 failures, 0 errors",  # Ruby and Elixir
    rf"OK \({_SOME} tests?",  # PHPUnit
    rf"(?:\[\w+\] )?Tests run: {_SOME}, Failures: 0, Errors: 0, Skipped: \d+\s*$|BUILD SUCCESS",  # Maven and Gradle
    r"Passed!\s+- Failed:|100% tests passed",  # .NET and CTest
)
_PACKAGE_SUCCESS = r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))"
# A task runner puts the task's name at the start of each line.
_PREFIX = r"(?m)\n[ \t]*+(?:\[[\w:.-]{1,40}\] |[\w@/-]{1,60}:test: )??"
_PULL_REQUEST = re.compile(r"(?m)^https://\S+/(?:pull|merge_requests)/([0-9]{1,9})\s*$")


class Summary(Enum):
    """What a test runner said at its end."""

    FAILURE = auto()
    SUCCESS = auto()
    PART_SUCCESS = auto()  # Go says so for each package, which shows little if other lines were dropped


def summary_of(output: str) -> Summary | None:
    """Return the gravest summary of tests in a command's output, if it has one."""
    if len(output) > 2 * _LONGEST_END:
        output = f"{output[:_LONGEST_END]}\n{output[-_LONGEST_END:]}"
    text = "\n" + _COLOUR.sub("", output)
    sorts = (Summary.FAILURE, _FAILURES), (Summary.SUCCESS, _SUCCESSES), (Summary.PART_SUCCESS, (_PACKAGE_SUCCESS,))
    for summary, patterns in sorts:
        if re.search(f"{_PREFIX}(?:{'|'.join(patterns)})", text):
            return summary
    return None


def pull_request_in(output: str) -> int | None:
    """Return the number in the last address of a pull request that stands on a line of its own."""
    numbers = _PULL_REQUEST.findall(output[-_LONGEST_END:]) if "https://" in output else ()
    return int(numbers[-1]) if numbers else None
