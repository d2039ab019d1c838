import json
import math
import struct

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from auditctl.validators.canonical import NotCanonical, has_python_form, python_form, rfc8785, same_json
from tests.harness import vectors

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4)
)


def test_published_documents():
    cases = [json.loads(line) for line in vectors("rfc8785-documents.jsonl").splitlines()]
    assert [rfc8785(json.loads(case["input"])).decode() for case in cases] == [case["canonical"] for case in cases]


def test_published_numbers():
    for case in map(json.loads, vectors("rfc8785-numbers.jsonl").splitlines()):
        (number,) = struct.unpack(">d", bytes.fromhex(case["ieee754"]))
        assert rfc8785([number]).decode() == f"[{case['canonical'] or 'null'}]"


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ('{"9":1,"10":2,"a":3,"B":4}', '{"10":2,"9":1,"B":4,"a":3}'),
        ('{"～":1,"😀":2}', '{"😀":2,"～":1}'),  # noqa: RUF001
        ('{"\ue000":1,"😀":2}', '{"😀":2,"\ue000":1}'),
        ("[1.0,-0.0,1e2,0.000001,1e-7,0.00005,1.5e-10,-12.5,0.5]", "[1,0,100,0.000001,1e-7,0.00005,1.5e-10,-12.5,0.5]"),
        ("[1e20,1e21,1.5e21,9007199254740993,1e400]", "[100000000000000000000,1e+21,1.5e+21,9007199254740992,null]"),
        ("[1" + "0" * 400 + "]", "[null]"),
        ('["\\uD83D\\u001F\\/é"]', '["\\ud83d\\u001f/é"]'),
        *(
            (f'{{"a":[{number}]}}', f'{{"a":[{short}]}}')
            for number, short in (("2.0", "2"), ("1e16", "1" + "0" * 16), ("1e-6", "0.000001"))
        ),
        ('[[[[[[{"b":true,"a":null}]]]]],1.0]', '[[[[[[{"a":null,"b":true}]]]]],1]'),
    ],
)
def test_rfc8785(text, canonical):
    assert rfc8785(json.loads(text)).decode() == canonical


@given(VALUES)
@example(1e-05)
@example({"a": [1e16, None]})
def test_the_python_form_is_that_of_the_standard_library(value):
    for sort in (True, False):
        expected = json.dumps(value, ensure_ascii=False, sort_keys=sort, separators=(",", ":"))
        assert python_form(value, sort=sort).decode() == expected
    assert has_python_form(value)


@given(VALUES)
def test_rfc8785_keeps_the_value_as_doubles(value):
    assert json.loads(rfc8785(value), parse_int=float) == json.loads(json.dumps(value), parse_int=float)


@pytest.mark.parametrize("value", [math.nan, [math.inf], {"a": [math.nan]}, {"\ud800": 1}])
def test_what_has_no_python_form(value):
    assert not has_python_form(value)
    with pytest.raises(NotCanonical):
        python_form(value)


def test_equality_is_javascripts():
    distinct = [None, True, False, 0, 1, "1", "", "a", [], {}, [1], [True], {"a": None}]
    assert [(one, other) for one in distinct for other in distinct if same_json(one, other)] == [
        (one, one) for one in distinct
    ]
    assert same_json({"a": [1]}, {"a": [1.0]})
