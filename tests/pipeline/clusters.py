"""A real Dask scheduler and workers on this machine, each in a directory of its own."""

import json
import os
import socket
import socketserver
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.faults.support import wait_until

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Node:
    def __init__(self, directory, program, arguments, environment, python_options=()):
        directory.mkdir()
        self.cache, self.log = directory / "cache", directory / "log.txt"
        command = [sys.executable, *python_options, "-m", f"distributed.cli.dask_{program}"]
        with self.log.open("w") as log:
            self.process = psutil.Popen(
                [*command, *LOOPBACK, *arguments],
                cwd=directory,
                env={**os.environ, "REPORTGEN_CACHE": str(self.cache), **environment},
                stdout=log,
                stderr=log,
            )

    def wait_until(self, condition):
        def check_condition():
            assert self.process.poll() is None, self.log.read_text()
            return condition()

        return wait_until(check_condition)

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()


class Cluster(ExitStack):
    def __init__(self, directory, *arguments, environment=None, python_options=()):
        super().__init__()
        self.directory, self.environment, self.workers = directory, environment or {}, []
        self.scheduler = Node(
            directory / "scheduler",
            "scheduler",
            ("--port", "0", "--scheduler-file", "address.json", *arguments),
            self.environment,
            python_options,
        )
        self.callback(self.scheduler.kill)

    @property
    def address(self):
        def read_address():
            with suppress(OSError, ValueError):
                return json.loads((self.directory / "scheduler/address.json").read_text())[
                    "address"
                ]

        return self.scheduler.wait_until(read_address)

    def add_workers(self, count=1, threads=1, environment=None, python_options=()):
        arguments = (self.address, "--no-nanny", "--nthreads", str(threads))
        arguments += ("--local-directory", ".")
        environment = {**self.environment, **(environment or {})}
        for _ in range(count):
            directory = self.directory / f"worker-{len(self.workers)}"
            self.workers.append(Node(directory, "worker", arguments, environment, python_options))
            self.callback(self.workers[-1].kill)
        for worker in self.workers[-count:]:
            worker.wait_until(lambda worker=worker: "Registered to" in worker.log.read_text())
        return self.workers[-count:]


@contextmanager
def record_traffic(address):
    """Another address for the scheduler, and all the bytes that pass to and from it there."""
    traffic = {"sent": bytearray(), "received": bytearray()}

    def forward_bytes(source, target, direction):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                traffic[direction] += data
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", address.rpartition(":")[2])) as scheduler:
                back = (scheduler, self.request, "received")
                threading.Thread(target=forward_bytes, args=back, daemon=True).start()
                forward_bytes(self.request, scheduler, "sent")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"tcp://127.0.0.1:{server.server_address[1]}", traffic
        finally:
            server.shutdown()
