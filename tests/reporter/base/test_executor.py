"""Tasks give the same results and the same errors, wherever they run."""

import json
import sys
import threading

import pytest

from reporter.base import executor
from reporter.base.executor import array_workers, in_processes
from tests.processes import in_new_process

# Each runs in a process of its own, since a test's may have other threads. With two cores, there are three processes.
HEAD = """import json, os, sys, time
from reporter import InputError
from reporter.base.errors import Problem
from reporter.base.executor import in_processes, is_forked_copy
os.sched_getaffinity = lambda pid: {0, 1}
home = os.getpid()
def tell(*values):
    print(json.dumps(values), file=sys.stderr)
def refuse(*places):
    raise InputError([Problem(place, "is wrong.") for place in places])
def failure(tasks):
    try:
        in_processes(tasks)
    except Exception as error:
        return error
"""
FORKS = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every task runs in the one process")


def told(program):
    done = in_new_process(HEAD + program)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stderr)


@FORKS
@pytest.mark.parametrize(("cores", "processes"), [(1, 1), (2, 3), (64, 8)])
def test_tasks_are_shared_out_and_answer_in_order(cores, processes):
    home, answers = told(f"""os.sched_getaffinity = lambda pid: set(range({cores}))
tell(home, in_processes([lambda at=at: (at, os.getpid(), is_forked_copy()) for at in range(10)]))""")
    places, pids, forked = zip(*answers, strict=True)
    assert (places, pids[0], len(set(pids))) == (tuple(range(10)), home, processes)
    assert list(forked) == [pid != home for pid in pids]


@FORKS
def test_a_copys_refusal_arrives_whole_and_nothing_is_run_again(tmp_path):
    kind, places, note = told(f"""def task():
    with open({str(tmp_path / "runs")!r}, "a") as file:
        file.write("here" if os.getpid() == home else "in a copy")
    refuse("a", "b")
error = failure([int, task])
tell(type(error).__name__, [each.place for each in error.problems], *error.__notes__)""")
    assert (kind, places, (tmp_path / "runs").read_text()) == ("InputError", ["a", "b"], "in a copy")
    assert note.startswith("In another process:") and "in refuse" in note


@FORKS
def test_the_error_is_that_of_the_first_task_that_fails_however_late():
    tasks = '[int, lambda: time.sleep(0.1) or refuse("second"), lambda: refuse("third"), lambda: refuse("fourth")]'
    assert told(f"tell(str(failure({tasks})))") == ["second: is wrong."]


@FORKS
def test_a_copys_bug_gives_one_traceback():
    done = in_new_process(HEAD + "in_processes([int, lambda: 1 / 0])")
    assert done.stderr.count("Traceback") == 1
    assert "ZeroDivisionError: division by zero\nIn another process:" in done.stderr


@FORKS
def test_a_killed_copy_is_an_error_with_a_message():
    kind, message = told("""error = failure([int, lambda: 1 if os.getpid() == home else os.kill(os.getpid(), 9)])
tell(type(error).__name__, str(error))""")
    assert (kind, message.partition(",")[0]) == ("ReporterError", "A process ended before its work did")


def test_beside_another_thread_every_task_runs_in_this_process(monkeypatch):
    monkeypatch.setattr(executor, "MOST_PROCESSES", 8)
    ran, done = [], threading.Event()
    threading.Thread(target=done.wait).start()
    try:
        in_processes([lambda at=at: ran.append(at) for at in range(4)])
    finally:
        done.set()
    assert (ran, in_processes([])) == ([0, 1, 2, 3], [])


def test_array_workers_run_at_once_and_answer_in_order():
    meeting = threading.Barrier(3, timeout=30)
    with array_workers(3, None) as workers:
        assert list(workers([lambda at=at: (meeting.wait(), at)[1] for at in range(6)])) == [0, 1, 2, 3, 4, 5]
