"""Play the parent of a student process in a fresh interpreter, on files made for the purpose.

The plan arrives as JSON on standard input. Each attempt is Python source, run in a confined child
of its own. The report gives "ok", an error number's name, an exception's name or a signal's name.
"""

import ctypes
import errno
import fcntl
import json
import os
import resource
import signal
import site
import socket
import sys
import time
from pathlib import Path

from autograder.execution.sandbox import identity, landlock, libc, linux, prepare  # noqa: F401

ORDINARY_USER = 54321


def become_ordinary(world):
    for path in [world, *world.rglob("*")]:
        os.chown(path, ORDINARY_USER, ORDINARY_USER, follow_symlinks=False)
    os.setgroups([])
    os.setresgid(*[ORDINARY_USER] * 3)
    os.setresuid(*[ORDINARY_USER] * 3)
    libc.prctl(libc.PR_SET_DUMPABLE, 1)


def listener(family, kind, address):
    server = socket.socket(family, kind)
    server.bind(address)
    if kind == socket.SOCK_STREAM:
        server.listen()
    return server


def start_bystander():
    """A process of the same user, which ends when this one does."""
    reader, _writer = os.pipe()
    if (pid := os.fork()) == 0:
        os.close(_writer)
        os.read(reader, 1)
        os._exit(0)
    return pid


def run(sandbox, source, names):
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            sandbox.enter()
            os.chdir("scratch")
            try:
                exec(source, names)
                verdict = "ok"
            except OSError as error:
                verdict = errno.errorcode.get(error.errno, repr(error))
            except BaseException as error:
                verdict = type(error).__name__
            os.write(writer, verdict.encode())
        finally:
            os._exit(0)
    os.close(writer)
    status = os.waitpid(pid, 0)[1]
    with open(reader) as answer:
        return signal.Signals(os.WTERMSIG(status)).name if status else answer.read()


def main():
    plan = json.load(sys.stdin)
    world = Path.cwd()
    if plan["user"] == "ordinary" and os.geteuid() == 0:
        become_ordinary(world)
    packages = [*site.getsitepackages(), str(world / "packages")]
    site.getsitepackages = lambda: packages
    sys.path[:0] = [str(world / "packages"), str(world / "checkout")]
    names = {"world": world, "call": libc.call, "bystander": start_bystander()}
    names |= {m.__name__: m for m in (ctypes, fcntl, os, resource, signal, socket, sys, time)}
    servers = {
        "tcp": listener(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": listener(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "unix": listener(socket.AF_UNIX, socket.SOCK_STREAM, str(world / "stream")),
        "datagram": listener(socket.AF_UNIX, socket.SOCK_DGRAM, str(world / "datagram")),
        "abstract": listener(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{world}"),
    }
    names |= {name: server.getsockname() for name, server in servers.items()}
    exec(plan["setup"], globals())
    sandbox = prepare(world / "scratch", [world / name for name in plan["private"]])
    results = {name: run(sandbox, source, names) for name, source in plan["attempts"].items()}
    json.dump({"off": sandbox.off, "results": results}, sys.stdout)


if __name__ == "__main__":
    main()
