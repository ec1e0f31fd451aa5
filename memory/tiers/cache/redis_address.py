"""From a `redis_url` to a client: of one server, of the master that sentinels name, or of a cluster."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from redis import Redis, ResponseError
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode, RedisCluster
from redis.connection import parse_url
from redis.retry import Retry
from redis.sentinel import Sentinel

from graph.errors import InvalidInput

Options = dict[str, Any]
Address = tuple[str, int]

PORT, SENTINEL_PORT = 6379, 26379
# redis-py has no URL for these. This is the form that LangChain, RedisVL and Prefect take for sentinels.
_MANY_HOSTS = re.compile(
    r"(?P<scheme>rediss?)\+(?P<kind>sentinel|cluster)://(?P<user>[^/?]*@)?(?P<hosts>[^/?]+)"
    r"(?:/(?P<path>[^?]*))?(?P<query>\?.*)?",
    re.IGNORECASE,
)
_FORMS = (
    "redis://HOST:6379/0, redis+sentinel://HOST:26379,HOST:26379/SERVICE/0 "
    "or redis+cluster://HOST:6379,HOST:6379"
)


def connector(url: str, timeout: float) -> Callable[[], Any]:
    """Checks the URL now. The function that it gives makes a client, and may need the network for that."""
    patience = {"socket_timeout": timeout, "socket_connect_timeout": timeout, "retry": Retry(NoBackoff(), 0)}
    try:
        if parts := _MANY_HOSTS.fullmatch(url):
            return _of_many_hosts(parts, patience)
        server = Redis.from_url(url, **patience)
        server.connection_pool.connection_kwargs["decode_responses"] = False
        return partial(_server_or_its_cluster, server, patience | _options(url))
    except (ValueError, TypeError):  # their messages may quote the password
        raise InvalidInput(f"redis_url: must be a URL such as {_FORMS}") from None


def _of_many_hosts(parts: re.Match[str], patience: Options) -> Callable[[], Any]:
    is_cluster, path = parts["kind"].lower() == "cluster", (parts["path"] or "").strip("/")
    service, _, database = ("", "", path) if is_cluster else path.partition("/")
    if (is_cluster and int(database or 0)) or not (is_cluster or service):
        raise ValueError("A cluster has only database 0, and sentinels need a service's name.")
    start, end = (
        f"{parts['scheme'].lower()}://{parts['user'] or ''}",
        f"/{int(database or 0)}{parts['query'] or ''}",
    )
    nodes = [_options(start + host + end) for host in parts["hosts"].split(",")]
    addresses = [_take_address(node, PORT if is_cluster else SENTINEL_PORT) for node in nodes]
    if is_cluster:
        return partial(_cluster, addresses, patience | nodes[0])
    return partial(_master, addresses, service, patience | nodes[0])


def _options(url: str) -> Options:
    options: Options = parse_url(url)  # type: ignore[no-untyped-call]
    options.pop("decode_responses", None)
    options.pop("connection_class", None)
    return options | ({"ssl": True} if url.lower().startswith("rediss") else {})


def _take_address(options: Options, port: int) -> Address:
    if "host" not in options:
        raise ValueError("A host is missing.")
    return options.pop("host"), options.pop("port", port)


def _server_or_its_cluster(server: Any, options: Options) -> Any:
    """A hosted cluster is given as one plain address. Taken for one server, most of it would go unpurged."""
    try:
        server.execute_command("CLUSTER", "KEYSLOT", "")
    except ResponseError:
        return server
    server.close()
    options = {"host": "localhost"} | options
    return _cluster([_take_address(options, PORT)], options)


def _cluster(addresses: list[Address], options: Options) -> Any:
    nodes = [ClusterNode(*address) for address in addresses]  # type: ignore[no-untyped-call]
    kept = {name: value for name, value in options.items() if name != "db"}
    return RedisCluster(startup_nodes=nodes, dynamic_startup_nodes=False, **kept)


def _master(addresses: list[Address], service: str, options: Options) -> Any:
    """Options that start with `sentinel_` are the sentinels', who also share those of sockets and TLS."""
    common = {name: value for name, value in options.items() if name.startswith(("socket_", "ssl", "retry"))}
    theirs = {
        name.removeprefix("sentinel_"): options[name] for name in options if name.startswith("sentinel_")
    }
    masters = {name: value for name, value in options.items() if not name.startswith("sentinel_")}
    return Sentinel(addresses, sentinel_kwargs=common | theirs, **masters).master_for(service)
