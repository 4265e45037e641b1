"""The product in a process of its own, for tests of exit statuses, limits and signals."""

import multiprocessing
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

LINUX_ONLY = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits on a process")
LOADED = [__name__, "reporter.cli", *(f"reporter.commands.{each}" for each in ("manuscript", "dsmb", "simulate"))]


def command(*arguments, before="", **options):
    """Run `reporter` in a new interpreter, after the code `before`."""
    program = f"{before}\nfrom reporter.cli import main; main()"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)],
        **({"env": environment, "text": True, "capture_output": True} | options),
    )


def quick_command(*arguments, before="", cwd=ROOT):
    """Like `command`, for a test to which it does not matter that the libraries are already loaded."""
    return in_new_process(f"{before}\nfrom reporter.cli import main; main({list(map(str, arguments))})", cwd)


def in_new_process(program, cwd=ROOT):
    """The exit status and the messages of some code, run in a copy of a process that has only imported the product."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.run([sys.executable, "-c", program], cwd=cwd, env=environment, capture_output=True, text=True)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LOADED)
    ours, theirs = context.Pipe(duplex=False)
    with ours:
        with theirs:
            (process := context.Process(target=_execute, args=(program, cwd, theirs))).start()
        messages = b"".join(iter(lambda: os.read(ours.fileno(), 1 << 16), b""))
    process.join()
    return subprocess.CompletedProcess(program, process.exitcode, stderr=messages.decode())


def _execute(program, cwd, pipe):
    os.dup2(pipe.fileno(), 2)
    os.chdir(cwd)
    exec(program, {})
