"""The page's files, import and export, and the command."""

import json
import os
import queue
import re
import signal
import subprocess
import sys

import httpx2
import pytest

from memory.interfaces.cli.app import run
from memory.interfaces.cli.commands import studio as command
from memory.interfaces.http import Options, running
from memory.interfaces.keys import Keys
from memory.interfaces.studio import create_studio, pages


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_the_page_needs_no_key_and_comes_with_a_strict_policy(client):
    del client.headers["Authorization"]
    response = client.get("/")
    policy = response.headers["Content-Security-Policy"]
    assert "Memory Studio" in response.text
    assert "default-src 'none'" in policy and "trusted-types 'none'" in policy and "unsafe" not in policy
    assert client.get("/studio/main.js").headers["Content-Type"].startswith("text/javascript")


@pytest.mark.parametrize("name", ["missing.js", "views", "%2e%2e/pages.py", "..%2f__init__.py", "%00"])
def test_only_the_pages_own_files_are_served(client, name):
    assert client.get(f"/studio/{name}").status_code == 404


def test_the_files_name_no_other_site():
    text = "".join(path.read_text(encoding="utf-8") for path in pages.FILES.values())
    assert set(re.findall(r"https?://[^/\"]+", text)) == {"http://www.w3.org"}  # SVG's namespace


def test_import_and_export_need_a_key_that_reaches_the_namespace(client):
    assert client.get("/v1/export", params={"namespace": "other"}).status_code == 403
    assert client.post("/v1/import", params={"namespace": "other", "name": "a.txt"}).status_code == 403
    del client.headers["Authorization"]
    assert client.get("/v1/export").status_code == 401
    assert client.post("/v1/import?name=a.txt", content="Hello.").status_code == 401


def test_importing_needs_an_admin_key(client, key_for, mem):
    response = client.post("/v1/import?name=a.txt", content="Hello.", headers=bearer(key_for("write")))
    assert response.status_code == 403 and mem.list() == []


def test_an_export_imports_again_with_its_ids(client, mem, manager):
    source = manager.scope("source")
    receipt = source.remember("Ana lives in Lisbon.")
    body = "".join(source.export())

    assert client.post("/v1/import?name=a.jsonl&dry_run=true", content=body).json()["stored"] == 1
    assert mem.list() == []
    assert client.post("/v1/import?name=a.jsonl", content=body).json()["stored"] == 1
    assert receipt.id in client.get("/v1/export").text
    assert "Ana lives in Lisbon." in client.get("/v1/export?format=markdown").text


def test_an_uploaded_chat_is_told_who_the_user_is(client):
    chat = "speaker,message\nZoë,Hi\nRené,Hello\n"
    report = client.post("/v1/import?name=a.csv&dry_run=true&me=René", content=chat).json()
    assert [each["authority"] for each in report["preview"]] == ["tool", "user"]


def test_an_imports_name_is_never_read_as_a_path(client, mem, tmp_path):
    (tmp_path / "private.txt").write_text("The vault is in Bern.")
    report = client.post("/v1/import", params={"name": str(tmp_path / "private.txt")}).json()
    assert report["stored"] == 0 and mem.list() == []


def test_an_upload_over_the_limit_is_refused(manager, keys, client, mem):
    with running(create_studio(manager, keys, Options(max_body_bytes=100, mcp=False))) as url:
        response = client.post(f"{url}/v1/import?name=a.txt", content=iter([b"Too long. " * 20]))
    assert response.status_code == 413 and mem.list() == []


@pytest.mark.skipif(os.name == "nt", reason="sends SIGTERM")
def test_the_command_prints_a_link_whose_key_ends_with_the_run(store):
    arguments = [sys.executable, "-m", "memory", "studio", "--store", store, "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, token = process.stdout.readline().split()[-1].split("#key=")
            key = httpx2.get(f"{url}v1/key", headers=bearer(token), timeout=120, trust_env=False).json()
        finally:
            process.send_signal(signal.SIGTERM)
    assert url.startswith("http://127.0.0.1:") and key["role"] == "admin"
    assert process.returncode == 0 and Keys(store).find(token) is None


def test_the_command_opens_its_link_in_the_browser(store, monkeypatch, capsys):
    asked, opened = queue.Queue(), []
    monkeypatch.setattr(command, "_open", asked.put)
    monkeypatch.setattr("memory.interfaces.http.serve", lambda *_: opened.append(asked.get(timeout=120)))
    assert run(["studio", "--store", str(store), "--json"]) == 0
    assert opened == [json.loads(capsys.readouterr().out)["url"]]


def test_the_command_refuses_a_port_that_cannot_be(capsys):
    assert run(["studio", "--port", "70000"]) == 2
    assert "--port" in capsys.readouterr().err
