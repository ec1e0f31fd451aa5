"""Redis as operators run it: evicting keys, behind sentinels, and as a cluster."""

import pytest

from memory import InvalidInput, MemoryManager
from memory.tiers.cache import redis_backend
from tests.servers.redis_server import free_port, wait_until

NOTE, USER = "The quokka sleeps in shed 4.", "user:x@example.com"
QUERIES = [f"Where does animal {number} sleep?" for number in range(20)]


@pytest.fixture
def opened(store, monkeypatch):
    monkeypatch.setattr(redis_backend, "REST_SECONDS", 0)
    return lambda url, **settings: MemoryManager(store, redis_url=url, redis_timeout=10, **settings)


def fill(mem, text=NOTE):
    id = mem.remember(text, memory_type="reference").id
    for query in QUERIES:
        assert mem.recall(query)[0].text == text
    return id


def assert_caches_locks_and_purges(mem, servers):
    id, hits = fill(mem), mem.cached.status().hits
    mem.recall(QUERIES[0])
    assert mem.cached.status().hits == hits + 1
    mem.feedback(id, useful=True)
    assert not any(server.holds("quokka") for server in servers)
    with mem.cached.session_lock("default", "s"):
        assert any(server.client.keys("*:lock:*") for server in servers)
    assert not any(server.client.keys("*:lock:*") for server in servers)
    fill(mem)
    assert all(server.holds("quokka") for server in servers)
    mem.forget(id, purge=True)
    assert not any(server.holds("quokka") for server in servers)
    assert mem.cached.status().ok


@pytest.mark.parametrize("how", ["purge", "erase"])
def test_text_and_name_go_even_when_redis_has_evicted_the_listings(opened, redis_server, how):
    with opened(redis_server.url, shared_namespaces=[USER]) as reader:
        fill(reader.scope("other", shared=()), "The wombat sleeps outside.")
        user = reader.scope(USER)
        id = fill(user)
        assert "quokka" in reader.context("Where does the quokka sleep?")
        assert redis_server.holds(USER)
        assert redis_server.client.unlink(*redis_server.client.keys("*:entries:*"))
        user.erase() if how == "erase" else user.forget(id, purge=True)
        assert [word for word in ("quokka", USER, "wombat") if redis_server.holds(word)] == ["wombat"]


def test_sentinels_name_the_master_before_and_after_a_failover(opened, start_redis, tmp_path, caplog):
    master = start_redis("--repl-diskless-sync-delay", "0")
    replica = start_redis("--replicaof", "127.0.0.1", str(master.port))
    for server in (master, replica):
        server.client.acl_setuser("app", True, passwords=["+p@ss"], keys=["*"], commands=["+@all"])
    wait_until(lambda: replica.client.info()["master_link_status"] == "up", "the replica")
    config = tmp_path / "sentinel.conf"
    config.write_text(f"sentinel monitor main 127.0.0.1 {master.port} 1\nuser watcher on >hunter2 +@all\n")
    sentinel = start_redis(str(config), "--sentinel")
    hosts = f"127.0.0.1:{free_port()},127.0.0.1:{sentinel.port}"
    url = f"redis+sentinel://app:p%40ss@{hosts}/main/0?sentinel_username=watcher&sentinel_password=hunter2"
    with opened(url) as mem:
        assert_caches_locks_and_purges(mem, [master])
        wait_until(
            lambda: (
                [each["master-link-status"] for each in sentinel.client.sentinel_slaves("main")] == ["ok"]
            ),
            "the sentinel",
        )
        sentinel.client.execute_command("SENTINEL", "FAILOVER", "main")
        master.stop()
        wait_until(lambda: mem.cached.status().ok, "the failover")
        assert_caches_locks_and_purges(mem, [replica])
    with opened(url.replace("/main/", "/other/")) as mem:
        assert "No master found for 'other'" in mem.cached.status().detail
    assert "hunter2" not in caplog.text


def test_a_cluster_works_by_either_address_and_its_outage_stops_no_call(opened, start_redis):
    buses = [free_port(), free_port()]
    nodes = [start_redis("--cluster-enabled", "yes", "--cluster-port", str(bus)) for bus in buses]
    for node, first in zip(nodes, (0, 8192), strict=True):
        node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, first + 8191)
    nodes[0].client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[1].port, buses[1])
    wait_until(
        lambda: all(b"cluster_state:ok" in each.client.execute_command("CLUSTER", "INFO") for each in nodes),
        "the cluster",
    )
    seeds = f"redis+cluster://127.0.0.1:{free_port()},127.0.0.1:{nodes[1].port}"
    with opened(nodes[0].url) as plain, opened(seeds) as seeded:
        for mem in (plain, seeded):
            assert_caches_locks_and_purges(mem, nodes)
        for node in nodes:
            node.stop()
        with opened(seeds) as late:
            for mem in (seeded, late):
                id = mem.remember(NOTE, memory_type="reference").id
                assert mem.recall(QUERIES[0])[0].text == NOTE
                assert mem.forget(id, purge=True) == 1
                assert not mem.cached.status().ok


@pytest.mark.parametrize(
    "url",
    [
        "redis+sentinel://:hunter2@127.0.0.1:26379",
        "redis+sentinel://:hunter2@127.0.0.1:port/main",
        "redis+sentinel://:hunter2@127.0.0.1,/main",
        "redis+cluster://:hunter2@127.0.0.1:7000/3",
        "sentinel://:hunter2@127.0.0.1",
    ],
)
def test_a_malformed_address_is_refused_with_the_right_forms(opened, url):
    with pytest.raises(InvalidInput, match="/SERVICE") as refusal:
        opened(url)
    assert "hunter2" not in str(refusal.value)
