"""Make studio.png from the store of examples/team_notes.py, with `python -m docs.screenshot`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from examples.team_notes import load
from memory import MemoryManager
from memory.interfaces.http import running
from memory.interfaces.keys import Keys
from memory.interfaces.studio import create_studio


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, MemoryManager(folder, namespace="shop-team") as mem:
        load(mem)
        keys = Keys(mem.settings.store)
        token, _ = keys.create("screenshot", role="admin", namespaces=[mem.namespace])
        with running(create_studio(mem, keys)) as url, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1360, "height": 820}, reduced_motion="reduce")
            page.goto(f"{url}/#key={token}")
            page.get_by_role("link", name="Graph").click()
            page.get_by_role("list", name="Declared relations").wait_for()
            page.locator(".link .head").first.wait_for()
            page.mouse.move(0, 0)
            page.screenshot(path=Path(__file__).with_name("studio.png"), animations="disabled")


if __name__ == "__main__":
    main()
