import threading

import pytest

from pestolab.runtime.parallel import in_parallel


def test_results_keep_their_order_when_calls_nest():
    table = in_parallel(lambda row: in_parallel(lambda k: row * k, range(9)), range(20))
    assert table == [[row * k for k in range(9)] for row in range(20)]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda k: 1 / (k - 17), range(40))


def test_a_caller_does_not_queue_behind_another():
    begun, released = threading.Event(), threading.Event()
    work = lambda _: begun.set() or released.wait(30)  # noqa: E731
    blocker = threading.Thread(target=in_parallel, args=[work, range(300)])
    blocker.start()
    begun.wait()
    assert in_parallel(abs, [-1, -2, -3]) == [1, 2, 3]
    assert blocker.is_alive()
    released.set()
    blocker.join()
