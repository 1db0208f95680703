"""The fork server: started by exec, it preloads libraries and forks one child at a time.

It never reads a suite, the reference or a submission, so no child inherits one.
"""

import contextlib
import gc
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from regretlab.limits import Limits
from regretlab.sandbox import child
from regretlab.sandbox.confine import confinement
from regretlab.sandbox.faults import reap
from regretlab.sandbox.scratch import empty
from regretlab.sandbox.wire import Channel, pack


def main(control_fd: int) -> None:
    control = socket.socket(fileno=control_fd)
    replies = Channel(control_fd, control_fd)
    kind, limit_values, readable, listable = replies.receive()
    limits = Limits(*limit_values)
    # Made and removed here, because this process outlives a grader that is killed.
    home = Path(tempfile.mkdtemp(prefix="regretlab-"))
    pid = 0
    try:
        scratch = home / "scratch"
        scratch.mkdir()
        confine = confinement(kind, limits, scratch, readable, listable)
        replies.send(pack(str(scratch)))
        _preload(replies.receive(), scratch)
        replies.send(pack(None))
        gc.freeze()  # or each child's first collection would copy every page
        while pipes := socket.recv_fds(control, 1, 2)[1]:
            if (pid := os.fork()) == 0:
                control.close()
                _be_child(Channel(*pipes), confine, limits, scratch)
            Channel(*pipes).close()
            replies.send(pack(pid))
            control.recv(1)
            exit_code, pid = reap(pid), 0
            replies.send(pack(exit_code))
    except (ConnectionError, EOFError):
        pass  # the grader has gone
    finally:
        if pid:
            reap(pid)
        empty(home)
        home.rmdir()


def _preload(imports: list[str], scratch: Path) -> None:
    """Import what the set-up cells do, from where each child will find the same public files."""
    os.chdir(scratch)
    sys.path.append(str(scratch))
    for statement in imports:
        with contextlib.suppress(Exception):  # the set-up cell will report it
            exec(statement, {})
    sys.path.pop()
    sys.path_importer_cache.clear()


def _be_child(
    channel: Channel, confine: Callable[[], None], limits: Limits, scratch: Path
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.chdir(scratch)
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
        tempfile.tempdir = str(scratch)
        os.dup2(1, 2)  # the fork server's errors go to the grader; the child's go nowhere
        confine()
        child.serve(channel, limits, [str(scratch)])
    finally:
        os._exit(1)
