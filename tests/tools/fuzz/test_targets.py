"""Keeps the fuzzers' targets working, without atheris."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tools.fuzz.targets import TARGETS, fuzz


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=25)
@given(st.binary(max_size=40))
def test_every_input_gets_a_verdict(name, data):
    assert fuzz(name, data).exit_code in range(5)
