import math

import pytest
from hypothesis import given

from auditctl.validators import shapes as s
from tests.harness import any_edit

SERDE = s.Variant("an enum", {"Move": s.record(to=s.STRING)}, bare=["Stop"])
HEX = "0" * 64


@pytest.mark.parametrize(
    ("shape", "good", "bad"),
    [
        (s.integer(1), [1, 10**30], [0, True, 1.0, "1", None]),
        (s.integer(1, 3), [1, 3], [0, 4, True, 2.0]),
        (s.number(0, 1), [0, 0.5, 1], [-0.1, 1.1, True, math.nan]),
        (s.number(0, whole=True), [0, 2.0], [-1, 0.5, math.inf]),
        (s.NUMBER, [-1.5, 0.5, 2**1023, s.LARGEST_DOUBLE], [math.inf, -math.inf, 2**1024 - 2**970, False]),
        (s.NOT_EMPTY, ["a", " "], ["", 1, None]),
        (s.NOT_BLANK, ["a"], ["", " \u3000"]),
        (s.STRING, [""], [None, 1]),
        (s.BOOLEAN, [True, False], [0, 1, None]),
        (s.TRUE, [True], [1, False]),
        (s.NULL, [None], [0, False, s.ABSENT]),
        (s.ANY, [None, 0], [s.ABSENT]),
        (s.OBJECT, [{}], [[], None]),
        (s.ARRAY, [[]], [{}, ""]),
        (s.OneOf("a", "b"), ["a", "b"], ["A", ["a"], None]),
        (s.HEX_256, [HEX], [HEX + "\n", HEX[1:], "A" * 64, "\u0660" * 64, 0]),
        (s.DIGEST, ["sha256:" + HEX], [HEX, "sha256:" + HEX + "0"]),
        (s.COMMIT, [HEX, HEX[:40]], [HEX[:41], HEX[:39]]),
        (s.Pattern("digits", r"\d+"), ["7"], ["\u0667"]),
        (s.text_that("upper", str.isupper), ["A"], ["a", 1]),
        (s.Nullable(s.NOT_EMPTY), [None, "a"], [s.ABSENT, ""]),
        (s.Omissible(s.NOT_EMPTY), [s.ABSENT, "a"], [None, ""]),
        (s.Maybe(s.NOT_EMPTY), [s.ABSENT, None, "a"], [""]),
        (s.Either("either", s.NOT_EMPTY, s.NULL), ["a", None], [1]),
        (s.Chosen("chosen", lambda value: s.NOT_EMPTY if type(value) is str else s.NULL), ["a", None], ["", 1]),
        (s.Array(s.NOT_EMPTY), [[], ["a"]], ["a", ["a", ""], {}]),
        (s.Array(s.ANY, 1, 2), [[0], [0, 0]], [[], [0, 0, 0]]),
        (s.MapOf(s.NULL, s.NOT_EMPTY), [{}, {"a": None}], [{"": None}, {"a": 0}, []]),
        (s.record(a=s.ANY), [{"a": None, "b": 1}], [{}, ["a"]]),
        (s.record(a=s.record(b=s.NULL), c=s.NULL), [{"a": {"b": None}, "c": None}], [{"a": {"b": None, "c": None}}]),
        (s.record(a=s.Omissible(s.NULL)), [{"b": 1}], [{"a": 1}]),
        (s.closed(a=s.ANY), [{"a": 1}], [{"a": 1, "b": 1}, {"b": 1}]),
        (s.closed(a=s.Omissible(s.ANY)), [{}, {"a": 1}], [{"b": 1}]),
        (
            SERDE,
            ["Stop", "Newer", {"Move": {"to": ""}}, {"Newer": 1}],
            ["Move", {"Stop": {}}, {"Move": {}}, {}, {"a": 1, "b": 1}, 1],
        ),
        (s.Variant("an event", {}), [{"Newer": {}}], ["Newer", {"Newer": 1}]),
    ],
)
def test_a_shape_has_faults_exactly_where_it_does_not_hold(shape, good, bad):
    for value in good:
        assert (shape.holds(value), list(shape.faults(value))) == (True, []), value
    for value in bad:
        assert not shape.holds(value), value
        assert [fault.message for fault in shape.faults(value)], value


def test_text_is_shown_only_where_a_name_was_expected_and_is_there():
    found = [
        next(shape.faults(text)).message.rpartition("found ")[2]
        for shape, text in ((s.NULL, "word"), (s.OneOf("a"), "word"), (s.OneOf("a"), "two words"))
    ]
    assert found == ["a string", "'word'", "another string"]


def test_a_variant_knows_its_names():
    assert [SERDE.knows(name) for name in ("Move", "Stop", "Newer")] == [True, True, False]
    assert not s.Variant("an event", {}).knows("Newer")


NESTED = s.closed(items=s.Array(s.closed(id=s.UUID, tags=s.Maybe(s.MapOf(s.integer(0))))), kind=SERDE)


def test_every_fault_is_told_at_its_path_without_free_text():
    value = {"items": [{"id": "a prompt", "tags": {"a": -1}}, {"more": 1}], "kind": {"Move": {"to": 7}}}
    assert [(fault.path, fault.message) for fault in NESTED.faults(value)] == [
        (("items", 0, "id"), "'id': expected a UUID in lower case, found another string"),
        (("items", 0, "tags", "a"), "'a': expected an integer of 0 or more, found -1"),
        (("items", 1, "id"), "'id' is missing; expected a UUID in lower case"),
        (("items", 1, "more"), "'more' is not a member that the format has here"),
        (("kind", "Move", "to"), "'to': expected a string, found 7"),
    ]


@given(any_edit({"items": [{"id": "00000000-0000-0000-0000-000000000000", "tags": {"a": 1}}], "kind": "Stop"}))
def test_the_compiled_test_and_the_faults_agree(value):
    assert NESTED.holds(value) == (not list(NESTED.inner_faults(value, ())))
