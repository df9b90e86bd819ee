"""A process that has imported PyTorch, which takes ten seconds, and forks for each `circle` that needs it.

It imports nothing of Circle. A test starts a stand-in, which hands over its streams, arguments and
environment, passes signals on, and exits as the fork does.
"""

import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
from contextlib import suppress

ADDRESS = "CIRCLE_TEST_NURSERY"
LIBRARIES = ("sentence_transformers", "transformers.models.mpnet.modeling_mpnet", "matplotlib.figure")


def stand_in():
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(os.environ[ADDRESS])
        socket.send_fds(line, [b"."], [0, 1, 2])
        line.sendall(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
        replies = line.makefile()
        fork = int(replies.readline())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: os.kill(fork, number))
        sys.exit(int(replies.readline()))


def serve(address):
    """Until its standard input closes. Only a fork returns a request."""
    with socket.create_server(address, family=socket.AF_UNIX) as server:
        print("listening", flush=True)
        for name in LIBRARIES:
            importlib.import_module(name)
        while server in select.select([server, sys.stdin], [], [])[0]:
            line = server.accept()[0]
            if not os.fork():
                return _attend(line)
            line.close()
    os._exit(0)


def _attend(line):
    streams = socket.recv_fds(line, 1, 3)[1]
    request = json.loads(line.makefile().readline())
    if not (fork := os.fork()):
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        return request
    with suppress(OSError):
        line.sendall(f"{fork}\n".encode())
        while not (ended := os.waitpid(fork, os.WNOHANG))[0]:
            if select.select([line], [], [], 0.02)[0]:  # The stand-in was killed.
                os.kill(fork, signal.SIGKILL)
        line.sendall(f"{os.waitstatus_to_exitcode(ended[1])}\n".encode())
    os._exit(0)


if __name__ == "__main__":
    if sys.argv[1] != "--serve":
        stand_in()
    arguments, folder, environment = serve(sys.argv[2])
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv[1:] = arguments
    runpy.run_module("tests.support.launcher", run_name="__main__")
