"""Many HTTP clients reading and writing at once, against a `memory serve` that this starts.

python -m benchmarks.http_load DATA --clients 32 --seconds 300

Each client sends its next request as soon as it has an answer: a new turn one time in five, else a recall.
They share four namespaces. It exits with 1 if a request fails, or a turn is lost or doubled.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import httpx
import psutil

from benchmarks import datasets

NAMESPACES = [f"team:{number}" for number in range(4)]
WRITE_SHARE = 0.2
REPORTS = 10


@contextmanager
def server(store: Path) -> Iterator[tuple[psutil.Process, str, str]]:
    """Its process, address and token. The cache and the rate limit are off."""
    command = [sys.executable, "-m", "memory", "serve", "--store", str(store), "--port", "0", "--rate", "0"]
    with subprocess.Popen(command, env=os.environ | {"MEMORY_CACHE": "false"}) as process:
        try:
            while not (address := store / "run" / "server.json").exists():
                if process.poll() is not None:
                    raise SystemExit("The server did not start.")
                time.sleep(0.1)
            token = (store / "run" / "token").read_text().strip()
            yield psutil.Process(process.pid), json.loads(address.read_text())["url"], token
        finally:
            process.terminate()


class Load:
    def __init__(self, http: httpx.AsyncClient, data: Path) -> None:
        talks = list(datasets.locomo(data))
        self._turns = [turn | {"at": turn["at"].isoformat()} for talk in talks for turn in talk.turns]
        self._questions = [{"query": question.text} for talk in talks for question in talk.questions]
        self._http = http
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []

    async def send(self, path: str, namespace: str, body: dict[str, Any]) -> None:
        started = time.perf_counter()
        try:
            (await self._http.post(path, params={"namespace": namespace}, json=body)).raise_for_status()
            self.milliseconds[path].append(1000 * (time.perf_counter() - started))
        except httpx.HTTPError as error:
            self.errors.append(repr(error))

    async def client(self, rng: random.Random, until: float) -> None:
        while time.perf_counter() < until:
            if rng.random() < WRITE_SHARE:
                await self.send("/v1/memories", rng.choice(NAMESPACES), rng.choice(self._turns))
            else:
                await self.send("/v1/recall", rng.choice(NAMESPACES), rng.choice(self._questions))

    async def stored(self) -> int:
        answers = [await self._http.get("/v1/stats", params={"namespace": name}) for name in NAMESPACES]
        return sum(answer.raise_for_status().json()["memories"] for answer in answers)


async def watch(process: psutil.Process, load: Load, seconds: float) -> None:
    for report in range(1, REPORTS + 1):
        await asyncio.sleep(seconds / REPORTS)
        print(
            f"{report * seconds / REPORTS:4.0f} s: {process.memory_info().rss / 1e6:.0f} MB, "
            f"{process.num_fds()} open files, {len(load.milliseconds['/v1/memories']):,} turns stored",
            flush=True,
        )


async def run(arguments: argparse.Namespace, process: psutil.Process, url: str, token: str) -> bool:
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
        load = Load(http, arguments.data)
        await load.send("/v1/memories", "warm-up", {"text": "Load the models.", "memory_type": "episode"})
        load.milliseconds.clear()
        started = time.perf_counter()
        clients = [
            load.client(random.Random(n), started + arguments.seconds) for n in range(arguments.clients)
        ]
        await asyncio.gather(watch(process, load, arguments.seconds), *clients)
        seconds, stored = time.perf_counter() - started, await load.stored()
    for path, taken in load.milliseconds.items():
        print(
            f"{path}: {len(taken) / seconds:.1f} a second, "
            f"p50 {median(taken):.0f} ms, p99 {quantiles(taken, n=100)[-1]:.0f} ms"
        )
    acknowledged = len(load.milliseconds["/v1/memories"])
    print(f"{len(load.errors)} errors; {acknowledged} turns acknowledged, {stored} stored", *load.errors[:5])
    return not load.errors and stored == acknowledged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds LoCoMo")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=300)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as running:
        return 0 if asyncio.run(run(arguments, *running)) else 1


if __name__ == "__main__":
    sys.exit(main())
