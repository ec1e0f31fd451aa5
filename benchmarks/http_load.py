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
from statistics import linear_regression, median, quantiles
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


async def watch(process: psutil.Process, store: Path, load: Load, seconds: float) -> None:
    """A namespace's engine takes a fixed amount when it starts, so the trend is the second half's."""
    stored, resident = [], []
    for report in range(1, REPORTS + 1):
        await asyncio.sleep(seconds / REPORTS)
        stored.append(len(load.milliseconds["/v1/memories"]))
        resident.append(process.memory_info().rss / 1e6)
        print(
            f"{report * seconds / REPORTS:4.0f} s: {resident[-1]:.0f} MB resident, {process.num_fds()} open "
            f"files, {sum(map(len, load.milliseconds.values())):,} requests, {stored[-1]:,} turns stored in "
            f"{sum(file.stat().st_size for file in store.glob('journal.*')) / 1e6:.0f} MB of journal",
            flush=True,
        )
    late = slice(REPORTS // 2 - 1, None)
    if len(set(stored[late])) > 1:
        growth = 1000 * linear_regression(stored[late], resident[late]).slope
        print(f"In the second half, memory grew by {growth:.1f} kB for each turn stored.")


async def run(
    arguments: argparse.Namespace, store: Path, process: psutil.Process, url: str, token: str
) -> bool:
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
        load = Load(http, arguments.data)
        await load.send("/v1/memories", "warm-up", {"text": "Load the models.", "memory_type": "episode"})
        load.milliseconds.clear()
        started = time.perf_counter()
        clients = [
            load.client(random.Random(n), started + arguments.seconds) for n in range(arguments.clients)
        ]
        await asyncio.gather(watch(process, store, load, arguments.seconds), *clients)
        seconds, stored = time.perf_counter() - started, await load.stored()
    p99 = {path: quantiles(taken, n=100)[-1] for path, taken in load.milliseconds.items()}
    for path, taken in load.milliseconds.items():
        print(
            f"{path}: {len(taken) / seconds:.1f} a second, p50 {median(taken):.0f} ms, p99 {p99[path]:.0f} ms"
        )
    print(f"A write's p99 over a recall's: {p99['/v1/memories'] / p99['/v1/recall']:.2f}")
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
        return 0 if asyncio.run(run(arguments, Path(folder), *running)) else 1


if __name__ == "__main__":
    sys.exit(main())
