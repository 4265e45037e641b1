import threading

import numpy as np
import pytest

from analyses.core.threads import in_threads


def test_results_come_in_order_though_the_first_ends_last():
    second_ran = threading.Event()
    assert list(in_threads([lambda: second_ran.wait(10), second_ran.set], 2)) == [True, None]


def test_tasks_keep_the_callers_error_settings_and_raise_in_the_caller():
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        list(in_threads([lambda: np.log(np.zeros(1))], 2))
