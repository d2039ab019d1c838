import os
import signal

import pytest

from auditctl.parallel.first_failure import find_first_failure
from tests.harness import linux_only


@pytest.mark.parametrize("failing", [(), (0,), (4999,), (3000, 129, 4000)])
def test_the_first_failure_is_found_whoever_meets_it(start_method, failing):
    with find_first_failure(
        range(5000), lambda items: min(filter(items.__contains__, failing), default=None), 4
    ) as first:
        assert first(5000) == min(failing, default=None)


@linux_only
def test_a_helper_that_dies_cannot_hide_a_failure():
    parent = os.getpid()

    def failure_in(items):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return 5 if 5 in items else None

    with find_first_failure(range(5000), failure_in, 2) as first_failure:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
        assert [first_failure(stop) for stop in (5, 6, 5000)] == [None, 5, 5]
