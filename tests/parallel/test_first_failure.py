import os
import signal

from auditctl.parallel.first_failure import find_first_failure


def test_a_helper_that_dies_cannot_hide_a_failure():
    parent = os.getpid()

    def failure_in(items):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return 5 if 5 in items else None

    with find_first_failure(range(5000), failure_in, 2) as first_failure:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
        assert [first_failure(stop) for stop in (5, 6, 5000)] == [None, 5, 5]
