"""In real Chromium: Studio opens the right place, keeps it, and keeps what was typed or reported."""

import json

import pytest
from playwright.sync_api import expect

from tests.memory.interfaces.studio.controls import button, come_back, go_to, region


def test_a_namespace_is_made_anothers_appears_and_a_links_wins(page, url, keys, mem):
    picker, link = page.locator(".namespaces select"), f"{url}/#key={keys.owner_token()}"
    page.goto(link)
    button(page, "New").click()
    page.get_by_role("dialog").get_by_label("Name").fill("équipe & co")
    button(page, "Open").click()
    expect(picker).to_have_value("équipe & co")
    go_to(page, "Goals")
    button(page, "New goal").click()
    page.keyboard.type("Buy cups\n")
    expect(button(page, "Buy cups")).to_be_visible()
    assert len(mem.scope("équipe & co").goals.list()) == 1
    mem.remember("Only here.", memory_type="episode")
    come_back(page)
    expect(picker).to_contain_text(mem.namespace)
    page.goto(f"{link}&namespace={mem.namespace}")
    expect(button(page, "Only here.")).to_be_visible()
    page.goto(link)
    expect(picker).to_have_value("default")


def test_typed_text_outlives_a_click_outside_and_escape_but_not_cancel(page, visit):
    visit("Search")
    text = page.get_by_role("textbox", name="Text")
    button(page, "New memory").click()
    text.fill("Half a thought")
    page.mouse.click(5, 5)
    expect(text).to_have_value("Half a thought")
    page.keyboard.press("Escape")
    button(page, "New memory").click()
    expect(text).to_have_value("Half a thought")
    button(page, "Cancel").click()
    button(page, "New memory").click()
    expect(text).to_have_value("")


def test_tags_match_as_typed_and_back_and_reload_keep_the_place(page, visit, mem):
    for text, tag in [("A run.", "health"), ("A meeting.", "work")]:
        mem.remember(text, memory_type="episode", tags=[tag])
    visit("Search")
    listed = page.locator("main .text")
    for typed, found in [("#health", "A run."), ("Work", "A meeting.")]:
        page.get_by_role("textbox", name="Tags").fill(typed)
        expect(listed).to_have_text([found])
    go_to(page, "Goals")
    page.go_back()
    expect(listed).to_have_text(["A meeting."])
    listed.click()
    page.reload()
    expect(page.get_by_role("textbox", name="Tags")).to_have_value("Work")
    expect(page.locator(".full-text")).to_have_text("A meeting.")


def chat(id, title, time):
    said = {"author": {"role": "assistant"}, "content": {"content_type": "text", "parts": [f"On {title}."]}}
    mapping = {"1": {"id": "1", "parent": None, "children": [], "message": said | {"create_time": time}}}
    return {"id": id, "title": title, "create_time": time, "current_node": "1", "mapping": mapping}


def test_imported_chats_have_titles_in_date_order_and_the_report_is_kept(page, visit, mem):
    chats = [chat("c1", "Bergen", 1.6e9), chat("c2", "Taxes", 1.7e9), chat("c3", "Bread", 1.5e9)]
    file = {"name": "conversations.json", "mimeType": "application/json"}
    visit("Store")
    page.locator("input[type=file]").set_input_files(file | {"buffer": json.dumps(chats).encode()})
    go_to(page, "Timeline")
    expect(page.locator(".sessions strong")).to_have_text(["Taxes", "Bergen", "Bread"])
    expect(page.locator(".sessions")).to_contain_text("Nov 14, 2023")
    page.reload()
    go_to(page, "Store")
    expect(page.locator(".reports")).to_contain_text(f"{len(mem.list())} stored")


def test_show_in_session_finds_a_turn_past_the_first_page(page, visit, mem):
    turn = {"memory_type": "episode", "session": "long"}
    mem.remember_many([turn | {"text": "Yes."}] * 201 + [turn | {"text": "The last word."}])
    visit("Search")
    button(page, "The last word.").click()
    button(page, "Show in session").click()
    sought = button(region(page, "Turns"), "The last word.")
    expect(sought).to_be_focused()
    expect(sought).to_be_in_viewport()
    button(page, "Show earlier").click()
    expect(page.locator(".turn")).to_have_count(202)


@pytest.mark.parametrize("zone", ["America/Los_Angeles"])
def test_a_date_with_no_time_is_the_same_day_west_of_utc(page, visit, mem):
    for text, at in [("First.", "2024-03-01"), ("Evening.", "2024-03-01T03:00Z"), ("Second.", "2024-03-02")]:
        mem.remember(text, memory_type="episode", at=at)
    visit("Search")
    expect(page.locator("main time")).to_have_text(["Mar 2, 2024", "Feb 29, 2024", "Mar 1, 2024"])
    page.get_by_label("As of").fill("2024-03-01")
    expect(page.locator("main .text")).to_have_text(["Evening.", "First."])
    mem.goals.add("Buy cups", due="2090-03-01")
    go_to(page, "Goals")
    expect(page.locator("div.goal")).to_contain_text("due Mar 1, 2090")
