"""One server and one browser for all of Studio's tests. Each test has a namespace of its own."""

import shutil

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from memory import MemoryManager
from memory.interfaces.http import running
from memory.interfaces.keys import Keys
from memory.interfaces.studio import create_studio
from tests.memory.interfaces.studio.controls import go_to

PATIENCE_MS = 120_000
"""A first request may have to load a model on a busy machine."""


@pytest.fixture(scope="module")
def manager(tmp_path_factory):
    with MemoryManager(tmp_path_factory.mktemp("studio") / "store") as manager:
        yield manager


@pytest.fixture(scope="module")
def keys(manager):
    return Keys(manager.settings.store)


@pytest.fixture(scope="module")
def url(manager, keys):
    with running(create_studio(manager, keys)) as url:
        yield url


@pytest.fixture
def mem(manager, request):
    return manager.scope(request.node.name)


@pytest.fixture
def key_for(keys, mem):
    """A token of some role, for this test's namespace alone."""
    return lambda role: keys.create(f"{role} {mem.namespace}", role=role, namespaces=[mem.namespace])[0]


@pytest.fixture
def client(url, key_for):
    headers = {"Authorization": f"Bearer {key_for('admin')}"}
    with httpx2.Client(base_url=url, headers=headers, timeout=PATIENCE_MS / 1000, trust_env=False) as client:
        yield client


# Playwright keeps an event loop running, which would break later modules' asyncio tests if it lived longer.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def complaints():
    """What the browser logged. A test that expects some clears them; any that are left fail it."""
    logged = []
    yield logged
    assert logged == []


@pytest.fixture
def zone():
    return "UTC"


@pytest.fixture
def page(browser, url, complaints, zone):
    with browser.new_context(locale="en-US", timezone_id=zone, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda line: line.type in ("error", "warning") and complaints.append(line.text))
        context.on("weberror", lambda thrown: complaints.append(str(thrown.error)))
        context.on("request", lambda sent: url in sent.url or complaints.append(f"left for {sent.url}"))
        yield context.new_page()


@pytest.fixture
def visit(page, url, key_for):
    """Open Studio by its link, and go to a view."""

    def open_view(view, role="admin"):
        page.goto(f"{url}/#key={key_for(role)}")
        go_to(page, view)

    return open_view
