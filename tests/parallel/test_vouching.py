import os
import signal

from auditctl.parallel.vouching import vouching
from tests.harness import linux_only

pytestmark = linux_only


def wait_for_the_helper():
    os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)


def test_only_sound_batches_are_vouched_for():
    with vouching(range(30), lambda number: number != 7, 2) as is_vouched_for:
        wait_for_the_helper()
        assert [number for number in range(30) if not is_vouched_for(number)] == [7]


def test_a_helper_that_dies_vouches_for_nothing_more():
    with vouching(range(30)[::-1], lambda number: number > 27 or os.kill(os.getpid(), signal.SIGKILL), 2) as vouched:
        wait_for_the_helper()
        assert list(filter(vouched, range(30))) == [28, 29]
