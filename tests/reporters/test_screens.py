"""The terminal text of each kind's fixture is what was last reviewed."""

import pytest

from auditctl.kinds.registry import KINDS
from tests.tools import screens


@pytest.mark.parametrize("name", sorted({*KINDS, *screens.SCREENS}))
def test_the_screen_is_unchanged(name):
    expected = (screens.FOLDER / f"{name}.txt").read_text("utf-8")
    assert screens.screen(name) == expected, "if the change is intended, run python -m tests.tools.screens"
