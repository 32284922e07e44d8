"""A real scheduler and workers, each a process on loopback, in a folder that holds no input."""

import os
import subprocess
import sys

from tests.service.server import eventually, free_port


class DaskCluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "Scheduler at", "--port", port)

    def add_worker(self, threads=1, **environment):
        arguments = self.address, "--no-nanny", "--nthreads", threads
        return self._start("worker", "Registered to", *arguments, **environment)

    def _start(self, role, ready, *arguments, **environment):
        log = self.folder / f"{len(self.processes)}.log"
        # Without a dashboard there is still a health server, which has to stay on loopback too.
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", role, *local, *arguments]
        environment |= {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        with log.open("w") as file:
            process = subprocess.Popen(
                list(map(str, command)), stderr=file, cwd=self.folder, env=os.environ | environment
            )
        self.processes.append(process)
        eventually(lambda: ready in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            process.kill()
            process.wait()
