import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import pytest

from memory.interfaces.http import Options, api_router, create_app, line, running

NEVER_IDLE = ("IDLE_SHARE", -1)
ALWAYS_IDLE = ("IDLE_SHARE", float("inf"))
ENDLESS_TURNS = ("TURN_SECONDS", 3600)
SHARED_THREADS = 40


def test_requests_start_in_order_and_a_few_at_a_time_though_some_fail_or_leave(monkeypatch):
    monkeypatch.setattr(line, *NEVER_IDLE)
    monkeypatch.setattr(line, *ENDLESS_TURNS)
    waiting, started, inside, crowds = line.Line(cores=3), [], set(), []

    async def request(number):
        async with waiting.turn():
            started.append(number)
            inside.add(number)
            crowds.append(len(inside))
            for _ in range(5 + number % 4):
                await asyncio.sleep(0)
            inside.remove(number)
            if number % 2:
                raise ValueError(number)

    async def all_at_once():
        tasks = [asyncio.create_task(request(number)) for number in range(20)]
        await asyncio.sleep(0)
        tasks[3].cancel()
        await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 60)

    asyncio.run(all_at_once())
    assert started == [number for number in range(20) if number != 3]
    assert max(crowds) == 3


@contextmanager
def crowded(server, count, name):
    """A client of a server in which so many requests are under way until the block ends."""
    router, arrived, may_end = api_router("slow"), threading.Barrier(count + 1), threading.Event()

    @router.get("/slow")
    def slow() -> bool:
        arrived.wait(60)
        return may_end.wait(60)

    app = create_app(server.manager, server.keys, Options(rate=0, mcp=False), routers=[router])
    headers = {"Authorization": f"Bearer {server.keys.create(name, role='read')[0]}"}
    with (
        running(app) as url,
        httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http,
        ThreadPoolExecutor(count) as pool,
    ):
        answers = [pool.submit(http.get, "/v1/slow") for _ in range(count)]
        arrived.wait(60)
        yield http
        may_end.set()
        assert [answer.result().json() for answer in answers] == [True] * count


@pytest.mark.parametrize("changes", [[NEVER_IDLE], [ALWAYS_IDLE, ENDLESS_TURNS]], ids=["busy", "waiting"])
def test_slow_requests_do_not_hold_up_a_quick_one(server, monkeypatch, changes):
    for change in changes:
        monkeypatch.setattr(line, *change)
    count = max(server.manager.settings.models.thread_count, line.FEWEST_AT_ONCE) + 1
    with crowded(server, count, f"line {len(changes)}") as http:
        assert http.get("/v1/events").status_code == 200


def test_a_check_is_answered_while_others_hold_every_turn_and_thread(server, monkeypatch):
    monkeypatch.setattr(line, *ALWAYS_IDLE)
    monkeypatch.setattr(line, *ENDLESS_TURNS)
    with crowded(server, SHARED_THREADS, "line full") as http:
        monkeypatch.setattr(line, *NEVER_IDLE)
        assert http.post("/v1/check", json={"action": "git status"}).json()["decision"] == "allow"
