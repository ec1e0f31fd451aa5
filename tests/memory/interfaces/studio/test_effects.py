"""In real Chromium: Studio says what else an action changes, does it once, and can undo it."""

from playwright.sync_api import expect

from meta.conflicts.timeline import open_conflict
from tests.memory.interfaces.studio.controls import button, go_to, region
from tests.talk import say

CAP = "Never issue a refund over $200."
SECRET = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789"


def dispute(mem, *texts):
    """Two memories in conflict, whatever the judge would say."""
    ids = [mem.remember(text, memory_type="insight").id for text in texts]
    mem.long_term.namespace.write(lambda draft: open_conflict(draft, *ids))
    return ids


def double_click(page, control, until_gone):
    """The second press comes once the list has moved up, as it does for a hand."""
    box = control.bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(until_gone).to_have_count(0)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator("button[aria-busy=true]")).to_have_count(0)


def edit(page, text):
    button(page, "Edit").click()
    page.get_by_role("textbox", name="Text").fill(text)
    button(page, "Save").click()
    return page.get_by_role("dialog", name="Saved")


def test_forgetting_a_turn_lists_what_goes_with_it_and_asks_again_if_that_changes(page, visit, mem):
    say(mem, f"I live in Leeds. {CAP}")
    visit("Timeline")
    page.locator(".turn .text").click()
    button(page, "Forget").click()
    asking = page.get_by_role("dialog", name="Forget this memory?")
    going = region(asking, "Also forgotten").locator("li > p")
    expect(going).to_have_text(["I live in Leeds.", CAP])
    mem.forget(mem.list(memory_types=["fact"])[0].id)
    button(asking, "Forget").click()
    expect(asking.get_by_role("alert")).to_contain_text("nothing was done")
    expect(going).to_have_text([CAP])
    assert len(mem.rules()) == 1
    button(asking, "Forget").click()
    expect(page.get_by_role("main")).to_contain_text("No sessions yet")
    assert mem.list() == []


def test_completing_a_goal_lists_its_subgoals_and_reopening_restores_them(page, visit, mem):
    top = mem.goals.add("Open a cafe").id
    mem.goals.add("Buy cups", parent=top, progress=0.4)
    mem.goals.add("Hold a party", depends_on=top)
    before, row = mem.goals.tree(), page.locator(f'.goal[data-key="{top}"]')
    visit("Goals")
    page.get_by_label("Show closed").check()
    for verb, subgoals, waiting, progress in [
        ("Complete", "Also completed", "These can start", "100%"),
        ("Reopen", "Also reopened", "These wait for it again", "40%"),
    ]:
        button(row, verb).click()
        expect(region(page, subgoals)).to_contain_text("Buy cups")
        expect(region(page, waiting)).to_contain_text("Hold a party")
        button(page.get_by_role("dialog"), verb).click()
        expect(row.locator(".score")).to_have_text(progress)
    assert mem.goals.tree() == before


def test_a_double_click_acts_once_and_is_undone(page, visit, mem):
    dispute(mem, "Tea sells.", "Coffee sells.")
    dispute(mem, "Cake sells.", "Bread sells.")
    for text in ("Buy cups", "Buy plates"):
        mem.goals.add(text)
    visit("Search")
    for view, label, items, still_open in [
        ("Conflicts", "Both are true", page.locator(".conflict"), mem.conflicts),
        ("Goals", "Complete", page.locator("div.goal"), mem.goals.list),
    ]:
        go_to(page, view)
        expect(items).to_have_count(2)
        double_click(page, button(items.first, label), until_gone=items.nth(1))
        assert len(still_open()) == 1
        button(page, "Undo").click()
        expect(items).to_have_count(2)
        assert len(still_open()) == 2


def test_an_earlier_dismissal_is_listed_and_reopened(page, visit, mem):
    mem.dismiss_conflict(*dispute(mem, "Tea sells.", "Coffee sells."))
    visit("Conflicts")
    button(region(page, "Dismissed lately"), "Reopen").click()
    expect(page.locator(".conflict")).to_contain_text("Tea sells.")
    expect(region(page, "Dismissed lately")).to_have_count(0)


def test_the_second_tab_to_settle_a_pair_is_told_and_changes_nothing(page, url, keys, mem, complaints):
    older, newer = dispute(mem, "Tea sells.", "Coffee sells.")
    late = page.context.new_page()
    late.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")  # so it doesn't poll
    for tab in (page, late):
        tab.goto(f"{url}/#conflicts?key={keys.owner_token()}&namespace={mem.namespace}")
        expect(tab.locator(".conflict")).to_have_count(1)
    button(page.get_by_role("group", name="Newer"), "Keep this").click()
    expect(page.get_by_role("main")).to_contain_text("No open conflicts")
    button(late.get_by_role("group", name="Older"), "Keep this").click()
    expect(late.get_by_role("alert")).to_contain_text("already settled, and the older was retired")
    expect(late.get_by_role("main")).to_contain_text("No open conflicts")
    assert (mem.get(older).superseded_by, mem.get(newer).superseded_by) == (newer, None)
    complaints[:] = [line for line in complaints if "422" not in line]


def test_an_edit_shows_what_it_redacted_retired_or_partly_ended_and_is_undone(page, visit, mem):
    texts = ["Ana lives in Lisbon.", "The app needs Redis and Kafka.", "Bo plays chess."]
    ids = [mem.remember(text, at="2024-01-01").id for text in texts]
    visit("Search")
    button(page, texts[2]).click()
    for text, told in [
        (f"Ana moved to Berlin. The key is {SECRET}", ["Removed 1 secret", f"It retired{texts[0]}"]),
        ("The app no longer uses Kafka.", [f"It ended a part of{texts[1]}", "partly outdated"]),
    ]:
        saved = edit(page, text)
        for words in told:
            expect(saved).to_contain_text(words)
        button(saved, "Undo").click()
        expect(saved).to_have_count(0)
        expect(page.locator(".full-text")).to_have_text(texts[2])
        assert {each.id: each.text for each in mem.list()} == dict(zip(ids, texts, strict=True))
    expect(page.get_by_role("main")).not_to_contain_text("partly outdated")


def test_a_tools_rule_is_marked_in_lists_and_binds_once_trusted(page, visit, mem):
    mem.remember(CAP, memory_type="constraint", authority="tool")
    visit("Search")
    expect(page.get_by_role("list", name="Memories")).to_contain_text("untrusted")
    go_to(page, "Rules")
    button(region(page, "Not enforced until trusted"), "Trust").click()
    button(page.get_by_role("dialog"), "Trust").click()
    expect(region(page, "Rules in force").locator(".text")).to_have_text([CAP])
    assert mem.check_coherence({"tool": "issue_refund", "args": {"amount": 450}}).decision == "block"
    button(page, "Undo").click()
    expect(region(page, "Rules in force")).to_contain_text("No rule is in force")
