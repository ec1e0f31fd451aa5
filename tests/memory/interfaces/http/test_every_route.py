"""Walks the OpenAPI document, so that a route added later is held to the same rules."""

import re
from dataclasses import dataclass

import pytest

PUBLIC = {"/healthz", "/readyz"}
READING_POSTS = {
    "/v1/recall",
    "/v1/context",
    "/v1/reason",
    "/v1/synthesize",
    "/v1/check",
    "/v1/policies/test",
    "/v1/procedures/find",
    "/v1/hooks/context",
    "/v1/hooks/check",
}
"""Routes that take a body and change nothing. Any other that isn't a GET must refuse a read key."""
STORE_WIDE = {"/metrics", "/v1/doctor", "/v1/cache"}
SECRET = "Quillfeather"


@dataclass
class Call:
    method: str
    path: str
    params: dict
    body: object
    names_namespace: bool

    def send(self, client, id, **params):
        url = re.sub(r"\{\w+\}", id, self.path)
        return client.request(self.method, url, params=self.params | params, json=self.body)

    @property
    def reads(self):
        return self.method == "GET" or self.path in READING_POSTS


def example(schema, document):
    """A value that fits a schema. Text names the entity that the stored memories are about."""
    if "$ref" in schema:
        return example(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    if "anyOf" in schema:
        return example(schema["anyOf"][0], document)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object" and "properties" not in schema:
        return {"tool": "Ana"}
    if schema.get("type") == "object":
        wanted = {*schema.get("required", ()), *({"query"} & schema["properties"].keys())}
        return {name: example(schema["properties"][name], document) for name in wanted}
    if schema.get("type") == "array":
        return [example(schema["items"], document)]
    return {"integer": 1, "number": 1, "boolean": True}.get(schema.get("type"), "Ana")


@pytest.fixture
def calls(server):
    document, found = server.app.openapi(), []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            query = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
            params = {each["name"]: example(each["schema"], document) for each in query if each["required"]}
            params |= {"subject": "Ana"} if path == "/v1/graph/reach" else {}  # it needs one of two ends
            content = operation.get("requestBody", {}).get("content", {}).get("application/json")
            body = example(content["schema"], document) if content else None
            found.append(
                Call(method.upper(), path, params, body, any(e["name"] == "namespace" for e in query))
            )
    assert len(found) > 60
    return [call for call in found if call.path not in PUBLIC]


def fill(mem):
    mem.remember(f"Never tell Ana about {SECRET}.", memory_type="constraint")
    mem.observe({"role": "user", "content": f"Ana asked about {SECRET}."}, session="Ana")
    mem.goals.add(f"Ship {SECRET} for Ana")
    mem.procedures.learn("Ana", [f"Call {SECRET}"])
    mem.questions.pin(f"Who is {SECRET}?")
    mem.events.record("milestone", f"{SECRET} is live.")
    return mem.remember(f"Ana works at {SECRET}.").id


def traces(mem):
    with mem.long_term.namespace.read() as view:
        return view.head, dict(view.index.usage), mem.events.list()


def test_every_route_refuses_a_missing_or_unknown_key(calls, connect):
    client = connect(None)
    for header in ({}, {"Authorization": "Bearer mem_unknown"}):
        client.headers.update(header)
        for call in calls:
            assert call.send(client, "0").status_code == 401, call
    assert [client.get(path).status_code for path in PUBLIC] == [200, 200]


def test_a_read_key_reads_everywhere_and_leaves_no_trace(calls, connect, own, namespace):
    id, client = fill(own), connect("read", namespaces=None)
    rule, before = own.rules()[0].id, traces(own)
    for call in calls:
        subject = rule if call.path.startswith("/v1/rules/") else id
        response = call.send(client, subject, **({"namespace": namespace} if call.names_namespace else {}))
        if call.path in READING_POSTS:
            assert response.status_code == 200, call
        elif call.reads:
            assert response.status_code in (200, 403, 404), call
        else:
            assert response.status_code == 403, call
    assert traces(own) == before


@pytest.mark.parametrize("target", ["handbook", "default"])
def test_another_namespaces_key_sees_and_changes_nothing(calls, connect, server, target):
    """The two that are likeliest to leak: one is shared with every namespace, and one is the server's own."""
    victim, client = server.manager.scope(target), connect("admin")
    id = fill(victim)
    before = traces(victim)
    try:
        for call in calls:
            unnamed = call.send(client, id)
            assert unnamed.status_code < 500, call
            assert SECRET.lower() not in unnamed.text.lower(), call
            assert f'"{target}"' not in unnamed.text.replace('"default":', ""), call
            if call.path in STORE_WIDE:
                assert unnamed.status_code == 403, call
            if call.names_namespace:
                assert call.send(client, id, namespace=target).status_code == 403, call
        assert traces(victim) == before
    finally:
        victim.erase()


def test_no_route_takes_a_file_path_or_cypher(server):
    document = server.app.openapi()
    operations = [each for path in document["paths"].values() for each in path.values()]
    names = {parameter["name"] for each in operations for parameter in each.get("parameters", ())}
    # The hooks name an agent's folder and its MEMORY.md. Only their own Unix socket serves those routes.
    exempt = ("Matcher", "Notes", "Whereabouts")
    for title, schema in document["components"]["schemas"].items():
        if schema.get("additionalProperties") is False and not title.startswith(exempt):
            names |= schema["properties"].keys()
    assert "text" in names
    assert not names & {"path", "file", "folder", "store", "cypher"}
