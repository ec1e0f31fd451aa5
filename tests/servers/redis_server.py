"""A real Redis on a free local port, which a test can stop, start again and freeze."""

import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.01)


class RedisServer:
    def __init__(self, folder, *options):
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self.port, self._options = free_port(), options
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = Redis.from_url(self.url, socket_timeout=10, retry=Retry(NoBackoff(), 0))
        self._folder, self._process = folder, None

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--dir", str(self._folder)]
        self._process = subprocess.Popen(
            ["redis-server", *self._options, *options], stdout=subprocess.DEVNULL
        )
        wait_until(lambda: self._process.poll() is not None or self._answers(), "Redis")
        assert self._process.poll() is None, "Redis did not start"

    def stop(self):
        self.client.close()
        self._process.kill()
        self._process.wait()

    @contextmanager
    def paused(self):
        """It takes connections and answers nothing."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def holds(self, word):
        keys = self.client.keys()
        values = [self.client.mget([key])[0] for key in keys]  # one by one, as a cluster's node demands
        return any(word.encode() in each for each in keys + values if each)

    def _answers(self):
        from redis import RedisError

        try:
            return self.client.ping()
        except RedisError:
            return False


@pytest.fixture
def start_redis(tmp_path_factory):
    """Starts a server with these arguments."""
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")

    def start(*options):
        server = RedisServer(tmp_path_factory.mktemp("redis"), *options)
        stack.callback(server.stop)
        server.start()
        return server

    with ExitStack() as stack:
        yield start


@pytest.fixture
def redis_server(start_redis):
    return start_redis()
