"""Declared shapes of JSON values.

A shape answers twice. `holds` is compiled on first use to one plain function, as `dataclasses` does, because it runs
on every record of a large file. `faults` says where and why, and descends only into parts for which `holds` is false.
Only the declarations in this package reach the compiler; evidence never does.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Final, Literal, NamedTuple

from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.pointers import Path

ABSENT: Final[Any] = object()
Names = dict[str, Any]
LARGEST_DOUBLE = 2**1024 - 2**970 - 1  # the largest integer that does not round to infinity


class Fault(NamedTuple):
    """One place where a value does not have its shape."""

    path: Path
    problem: Literal["missing", "unknown", "value"]
    shape: Shape
    found: Any

    @property
    def message(self) -> str:
        """What was expected and what was found, without any free text from the evidence."""
        name = _describe_place(self.path)
        if self.problem == "missing":
            return f"{name} is missing; expected {self.shape.expected}"
        if self.problem == "unknown":
            return f"{name} is not a member that the format has here"
        return f"{name}: expected {self.shape.expected}, found {self._describe_found()}"

    @property
    def is_novelty(self) -> bool:
        """Whether it is a member or a named value that a later release of the format could have added."""
        shape = self.shape._shape if isinstance(self.shape, _Widened) else self.shape
        is_new_name = isinstance(shape, OneOf) and len(shape.values) > 1 and type(self.found) is str
        return self.problem == "unknown" or is_new_name

    def _describe_found(self) -> str:
        # Free text may be a prompt or a claim, so a string is shown only where a name was expected and one is there.
        if type(self.found) is str and not (self.shape.shows_text and re.fullmatch(r"[\w.:+/-]{0,80}", self.found)):
            if self.shape.shows_text:
                return "another string"
            return "a string" if self.found else "an empty string"
        if type(self.found) is list:
            return f"an array of {len(self.found):,}"
        return quote(self.found)


def _describe_place(path: Path) -> str:
    names = [index for index, step in enumerate(path) if isinstance(step, str)]
    if not names:
        return f"item {path[-1]}" if path else "the value"
    return quote(path[names[-1]]) + "".join(f"[{step}]" for step in path[names[-1] + 1 :])


def _bind(names: Names, value: Any) -> str:
    name = f"_{len(names)}"
    names[name] = value
    return name


class Shape:
    """What a JSON value must look like.

    `expected` says so in words, and `tag` lets a kind give some faults their own code.
    """

    expected: str
    tag: str = ""
    shows_text = False

    def condition(self, names: Names) -> str:
        """A Python expression that is true if `x` has this shape."""
        return f"{_bind(names, self.holds)}(x)"

    def body(self, names: Names) -> list[str]:
        """Return the lines of the function that `holds` is compiled to."""
        return [f"return bool({self.condition(names)})"]

    @cached_property
    def holds(self) -> Callable[[Any], bool]:
        """A function that says whether a value has this shape."""
        names: Names = {"ABSENT": ABSENT}
        exec("def holds(x):\n " + "\n ".join(self.body(names)), names)
        function: Callable[[Any], bool] = names["holds"]
        return function

    def faults(self, value: Any, path: Path = ()) -> Iterator[Fault]:
        """Yield the faults of a value. There is at least one exactly when the shape does not hold."""
        if self.holds(value):
            return
        explained = False
        for fault in self.inner_faults(value, path):
            explained = True
            yield fault
        if not explained:
            yield Fault(path, "missing" if value is ABSENT else "value", self, value)

    def inner_faults(self, value: Any, path: Path) -> Iterable[Fault]:
        """Yield the faults of the value's parts, for a shape that has parts."""
        return ()


class Scalar(Shape):
    """A shape given by a Python expression over `x`, in which each `{}` stands for one of `constants`."""

    def __init__(self, expected: str, test: str, *constants: Any, tag: str = "", shows_text: bool = False) -> None:
        self.expected, self.tag, self.shows_text = expected, tag, shows_text
        self._test, self._constants = test, constants

    def condition(self, names: Names) -> str:
        return "(" + self._test.format(*(_bind(names, constant) for constant in self._constants)) + ")"


class OneOf(Scalar):
    """A string that is one of a few values."""

    def __init__(self, *values: str, tag: str = "") -> None:
        expected = f"'{values[0]}'" if len(values) == 1 else f"one of {listing(values, 14)}"
        super().__init__(expected, "type(x) is str and x in {}", frozenset(values), tag=tag, shows_text=True)
        self.values = values


class Pattern(Shape):
    """A string that an ASCII pattern matches whole."""

    shows_text = True

    def __init__(self, expected: str, pattern: str, tag: str = "") -> None:
        self.expected, self._pattern, self.tag = expected, pattern, tag

    def condition(self, names: Names) -> str:
        return f"(type(x) is str and {_bind(names, re.compile(self._pattern, re.ASCII).fullmatch)}(x))"


class _Widened(Shape):
    _also: str

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self.expected, self.tag, self.shows_text = shape.expected, shape.tag, shape.shows_text

    def condition(self, names: Names) -> str:
        return f"({self._also} or {self._shape.condition(names)})"

    def inner_faults(self, value: Any, path: Path) -> Iterable[Fault]:
        return self._shape.inner_faults(value, path)


class Nullable(_Widened):
    """A member that must be present, but may be null."""

    _also = "x is None"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.expected += " or null"


class Omissible(_Widened):
    """A member that may be absent, but not null."""

    _also = "x is ABSENT"


class Maybe(_Widened):
    """A member that may be absent or null."""

    _also = "x is ABSENT or x is None"


class Either(Shape):
    """A value that has at least one of several shapes."""

    def __init__(self, expected: str, *shapes: Shape) -> None:
        self.expected, self._shapes = expected, shapes

    def condition(self, names: Names) -> str:
        return "(" + " or ".join(shape.condition(names) for shape in self._shapes) + ")"


class Chosen(Shape):
    """One of several shapes, picked by a look at the value, so that its faults can be told in full."""

    def __init__(self, expected: str, choose: Callable[[Any], Shape]) -> None:
        self.expected, self._choose = expected, choose

    def condition(self, names: Names) -> str:
        return f"{_bind(names, self._choose)}(x).holds(x)"

    def inner_faults(self, value: Any, path: Path) -> Iterable[Fault]:
        return self._choose(value).faults(value, path)


class Array(Shape):
    """An array whose items all have one shape, with optional bounds on its length."""

    def __init__(self, item: Shape, least: int = 0, most: int | None = None) -> None:
        self._item, self._least, self._most = item, least, most
        if least == most:
            self.expected = f"an array of {least}"
        elif most:
            self.expected = f"an array of {least} to {most:,}"
        else:
            self.expected = "a non-empty array" if least else "an array"

    def condition(self, names: Names) -> str:
        length = f" and len(x) >= {self._least}" if self._least else ""
        length += f" and len(x) <= {self._most}" if self._most else ""
        return f"(type(x) is list{length} and all(map({_bind(names, self._item.holds)}, x)))"

    def inner_faults(self, value: Any, path: Path) -> Iterable[Fault]:
        holds = self._item.holds
        for index, item in enumerate(value if type(value) is list else ()):
            if not holds(item):
                yield from self._item.faults(item, (*path, index))


class MapOf(Shape):
    """An object whose names are data."""

    expected = "an object"

    def __init__(self, member: Shape, name: Shape | None = None) -> None:
        self._member, self._name = member, name

    def condition(self, names: Names) -> str:
        named = f" and all(map({_bind(names, self._name.holds)}, x))" if self._name else ""
        return f"(type(x) is dict{named} and all(map({_bind(names, self._member.holds)}, x.values())))"

    def inner_faults(self, value: Any, path: Path) -> Iterable[Fault]:
        for name, member in value.items() if type(value) is dict else ():
            if self._name:
                yield from self._name.faults(name, (*path, name))
            yield from self._member.faults(member, (*path, name))


class Record(Shape):
    """An object with these members. A closed one has no others."""

    expected = "an object"

    def __init__(self, members: Mapping[str, Shape], *, closed: bool = False) -> None:
        self.members, self._closed = members, closed

    def body(self, names: Names) -> list[str]:
        tests = (" " + line for line in self._tests(names, 0))
        return ["try:", *tests, "except KeyError: return False", "return True"]

    def _tests(self, names: Names, depth: int) -> Iterator[str]:
        """Records inside this one are written out in place, since a call costs as much as several tests."""
        optional = {name for name, shape in self.members.items() if isinstance(shape, Omissible | Maybe)}
        yield "if type(x) is not dict: return False"
        if self._closed and optional:
            yield f"if not {_bind(names, frozenset(self.members).issuperset)}(x): return False"
        elif self._closed:
            yield f"if len(x) != {len(self.members)}: return False"
        yield f"r{depth} = x"
        for name, shape in self.members.items():
            yield f"x = r{depth}.get({name!r}, ABSENT)" if name in optional else f"x = r{depth}[{name!r}]"
            if isinstance(shape, Record):
                yield from shape._tests(names, depth + 1)
            else:
                yield f"if not {shape.condition(names)}: return False"

    def inner_faults(self, value: Any, path: Path) -> Iterable[Fault]:
        if type(value) is not dict:
            return
        for name, shape in self.members.items():
            member = value.get(name, ABSENT)
            if not shape.holds(member):
                yield from shape.faults(member, (*path, name))
        if self._closed:
            yield from (Fault((*path, name), "unknown", self, None) for name in value if name not in self.members)


class Variant(Shape):
    """An object of one member whose name picks its shape, or a bare name: how Rust's serde writes an enum.

    A name that is not listed holds, because a newer producer may have written it. The caller asks `knows`.
    """

    def __init__(self, expected: str, shapes: Mapping[str, Shape], bare: Iterable[str] | None = None) -> None:
        self.expected, self.shapes = expected, shapes
        self._bare = None if bare is None else frozenset(bare)

    @cached_property
    def holds(self) -> Callable[[Any], bool]:
        shapes, bare = self.shapes, self._bare

        def holds(value: Any) -> bool:
            if type(value) is dict and len(value) == 1:
                ((name, body),) = value.items()
                if name in shapes:
                    return shapes[name].holds(body)
                return type(body) is dict if bare is None else name not in bare
            return type(value) is str and bare is not None and value not in shapes

        return holds

    def inner_faults(self, value: Any, path: Path) -> Iterable[Fault]:
        if type(value) is dict and len(value) == 1:
            ((name, body),) = value.items()
            yield from self.shapes.get(name, OBJECT).faults(body, (*path, name))

    def knows(self, name: str) -> bool:
        """Whether a name is one of those that were declared."""
        return name in self.shapes or name in (self._bare or ())


def closed(**members: Shape) -> Record:
    """Return the shape of an object with exactly these members."""
    return Record(members, closed=True)


def record(**members: Shape) -> Record:
    """Return the shape of an object with these members, and possibly others."""
    return Record(members)


def each(shape: Shape, names: str) -> dict[str, Shape]:
    """Several members of one shape, their names separated by spaces."""
    return dict.fromkeys(names.split(), shape)


def integer(least: int, most: int | None = None) -> Shape:
    """Return the shape of an integer in a range.

    It is written without a fraction or exponent, and is never a boolean.
    """
    if most is None:
        return Scalar(f"an integer of {least} or more", f"type(x) is int and x >= {least}")
    return Scalar(f"an integer from {least} to {most:,}", f"type(x) is int and {least} <= x <= {most}")


def number(least: int | None = None, most: int | None = None, *, whole: bool = False) -> Shape:
    """A finite number. `whole` is for producers in JavaScript, where 2.0 is an integer."""
    span = ""
    if least is not None:
        span = f" of {least} or more" if most is None else f" from {least} to {most}"
    test = "(type(x) is int or type(x) is float) and {} <= x <= {}" + (" and x % 1 == 0" if whole else "")
    limits = -LARGEST_DOUBLE if least is None else least, LARGEST_DOUBLE if most is None else most
    return Scalar(("an integer" if whole else "a number") + span, test, *limits)


def text_that(expected: str, test: Callable[[str], object], tag: str = "") -> Shape:
    """Return the shape of a string that passes a test."""
    return Scalar(expected, "type(x) is str and {}(x)", test, tag=tag, shows_text=True)


ANY = Scalar("any value", "x is not ABSENT")
NULL = Scalar("null", "x is None")
TRUE = Scalar("true", "x is True")
BOOLEAN = Scalar("true or false", "type(x) is bool")
STRING = Scalar("a string", "type(x) is str")
NOT_EMPTY = Scalar("a non-empty string", "type(x) is str and x")
NOT_BLANK = Scalar("a string that is not blank", "type(x) is str and x.strip()")
NUMBER = number()
OBJECT = Scalar("an object", "type(x) is dict")
ARRAY = Scalar("an array", "type(x) is list")
HEX_256 = Pattern("64 lower-case hex digits", "[0-9a-f]{64}")
DIGEST = Pattern("'sha256:' and 64 lower-case hex digits", "sha256:[0-9a-f]{64}")
COMMIT = Pattern("a commit: 40 or 64 lower-case hex digits", "[0-9a-f]{40}(?:[0-9a-f]{24})?")
UUID = Pattern("a UUID in lower case", "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")
