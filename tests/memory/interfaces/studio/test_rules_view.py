"""In real Chromium: the rules that are listed, and the verdict that is shown, are those in force now."""

import pytest
from playwright.sync_api import expect

from memory import MemoryManager
from tests.memory.interfaces.studio.controls import button, come_back, region

RULE = {"text": "Never force a push.", "policy": {"breach": 'runs("git push --force")'}}
SCRIPT = "echo done\ngit push --force"


@pytest.fixture(scope="module")
def manager(tmp_path_factory):
    store = tmp_path_factory.mktemp("studio") / "store"
    with MemoryManager(store, shared_namespaces=["handbook"]) as manager:
        manager.scope("handbook").remember("Never shred a file.", policy={"breach": 'runs("shred")'})
        yield manager


def test_a_tried_script_keeps_its_lines_and_is_checked_again_when_a_rule_is_added(page, visit, mem):
    visit("Rules")
    action, verdict = page.get_by_role("textbox", name="Action"), page.locator(".verdict")
    action.focus()
    page.keyboard.insert_text(SCRIPT)
    action.press("Enter")
    expect(verdict).to_contain_text("Allowed")
    mem.remember(**RULE)
    come_back(page)
    expect(verdict).to_contain_text("Blocked")
    expect(action).to_have_value(SCRIPT)
    assert mem.events.list(kinds=["block"]) == []
    action.fill("ls")
    expect(verdict).to_have_count(0)


def test_a_shared_rule_is_listed_and_opens_in_its_own_namespace(page, url, keys, mem):
    page.goto(f"{url}/#rules?key={keys.owner_token()}&namespace={mem.namespace}")
    expect(region(page, "Rules in force")).to_contain_text("shared from handbook")
    button(page, "Never shred a file.").click()
    button(page, "Open in handbook").click()
    expect(button(page, "Edit")).to_be_visible()
    expect(page.get_by_label("Namespace")).to_have_value("handbook")


def test_a_limited_key_is_told_of_shared_rules_that_it_cannot_read_or_correct(page, visit):
    visit("Rules")
    expect(page.get_by_role("main")).to_contain_text("Any rules in it bind too")
    page.get_by_role("textbox", name="Action").fill("shred notes.txt")
    button(page, "Check").click()
    expect(page.locator(".verdict")).to_contain_text("which this key can't read")
    expect(region(page, "Recent warnings and blocks")).to_contain_text("shred notes.txt")
    expect(page.locator(".verdict button").or_(button(page, "This was fine"))).to_have_count(0)
