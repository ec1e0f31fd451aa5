"""Studio in real Chromium. Every test also fails on a console error, or on a request to another site."""

import pytest
from playwright.sync_api import expect

from tests.memory.interfaces.studio.controls import button, entity

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b>'
VIEWS = ["Search", "Graph", "Timeline", "Conflicts", "Rules", "Goals", "Store"]


def test_the_key_leaves_the_address_and_outlives_a_reload(page, url, visit, mem):
    page.goto(f"{url}/#key=")
    expect(page.get_by_label("Key")).to_be_visible()
    visit("Goals")
    page.reload()
    expect(page.get_by_label("Namespace")).to_have_value(mem.namespace)
    page.go_back()
    assert page.url == f"{url}/"


def test_a_wrong_key_is_explained_and_another_can_be_pasted(page, url, key_for, complaints):
    page.goto(f"{url}/#key=mem_wrong")
    expect(page.get_by_role("alert")).to_contain_text("doesn't know that key")
    page.get_by_label("Key").fill(key_for("read"))
    page.keyboard.press("Enter")
    expect(button(page, "New memory")).to_be_disabled()
    complaints[:] = [line for line in complaints if "401" not in line]


def test_every_view_of_an_empty_namespace_says_what_to_do(page, visit):
    visit("Search")
    hints = ["Nothing is remembered", "No entities", "No sessions", "No open conflicts", "No rules"]
    for number, hint in enumerate([*hints, "No active goals", "Nothing yet"], start=1):
        page.keyboard.press(str(number))
        expect(page.get_by_role("main")).to_contain_text(hint)


def test_search_draws_signals_filters_and_takes_feedback(page, visit, mem):
    cello = mem.remember("Ana plays the cello.", tags=["music"])
    mem.remember("The office is in Ghent.", tags=["work"])
    visit("Search")
    page.keyboard.press("/")
    page.keyboard.type("Who plays the cello?")
    best = page.locator(".hit").first
    expect(best).to_contain_text("Ana plays the cello.")
    best.locator("summary").click()
    expect(best.locator(".signals")).to_contain_text("keywords")
    button(best, "Useful").click()
    expect(button(best, "Useful")).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Tags").fill("work")
    expect(page.locator(".hit .text")).to_have_text(["The office is in Ghent."])
    usage = mem.explain(cello.id).usage
    assert (usage.useful, usage.recalls) == (1, 0)


def test_a_memory_is_added_edited_and_forgotten(page, visit, mem):
    visit("Search")
    page.keyboard.press("n")
    page.keyboard.type("The boiler is in the attic.")
    button(page, "Remember").click()
    button(page, "The boiler is in the attic.").click()
    button(page, "Edit").click()
    page.get_by_role("textbox", name="Text").fill("The boiler is in the cellar.")
    button(page, "Save").click()
    expect(page.locator(".history")).to_contain_text("The boiler is in the attic.")
    assert [memory.text for memory in mem.list()] == ["The boiler is in the cellar."]
    button(page, "Forget").click()
    button(page.get_by_role("dialog", name="Forget this memory?"), "Forget").click()
    expect(page.get_by_role("main")).to_contain_text("Nothing is remembered")
    assert mem.list(include_history=True) == []


def test_a_refused_write_says_why_and_keeps_the_dialog(page, visit, complaints):
    visit("Search")
    page.keyboard.press("n")
    page.keyboard.type("   ")
    button(page, "Remember").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("text")
    complaints[:] = [line for line in complaints if "422" not in line]


@pytest.fixture
def chain(mem):
    mem.graph.relate("Ana", "works at", "Fernwood", at="2024-01-01")
    mem.graph.relate("Fernwood", "is based in", "Ghent", at="2024-06-01")
    mem.graph.relate("Ghent", "lies in", "Belgium", at="2025-01-01")


def start_from_ana(page):
    expect(page.locator(".node")).to_have_count(4)
    page.get_by_label("Find an entity").fill("Ana")
    page.keyboard.press("Enter")
    expect(page.locator(".node")).to_have_count(2)


def test_the_graph_expands_on_a_click_and_shows_the_memories_behind_an_edge(page, visit, chain):
    visit("Graph")
    start_from_ana(page)
    entity(page, "fernwood").locator(".dot").click()
    expect(entity(page, "ghent")).to_be_visible()
    expect(entity(page, "belgium")).to_have_count(0)
    line = page.locator('[data-link*="ghent"] .reach').bounding_box()
    page.mouse.click(line["x"] + line["width"] / 2, line["y"] + line["height"] / 2)
    behind = page.get_by_role("region", name="Memories behind this link")
    expect(behind).to_contain_text("Fernwood is based in Ghent")


def test_the_graph_works_from_the_keyboard(page, visit, chain):
    visit("Graph")
    start_from_ana(page)
    entity(page, "ana").focus()
    here, there = (entity(page, key).bounding_box() for key in ("ana", "fernwood"))
    page.keyboard.press("ArrowRight" if there["x"] > here["x"] else "ArrowLeft")
    page.keyboard.press("Enter")
    expect(entity(page, "ghent")).to_be_visible()
    expect(entity(page, "fernwood")).to_be_focused()


def test_the_graph_pans_and_zooms(page, visit, chain):
    visit("Graph")
    expect(page.locator(".node")).to_have_count(4)
    ana, corner = entity(page, "ana"), page.locator(".canvas").bounding_box()
    fitted = ana.get_attribute("transform")
    page.mouse.move(corner["x"] + 5, corner["y"] + 5)
    page.mouse.down()
    page.mouse.move(corner["x"] + 45, corner["y"] + 25)
    page.mouse.up()
    expect(ana).not_to_have_attribute("transform", fitted)
    panned = ana.get_attribute("transform")
    page.mouse.wheel(0, -100)
    expect(ana).not_to_have_attribute("transform", panned)
    button(page, "Fit to view").click()
    expect(ana).to_have_attribute("transform", fitted)


def test_the_timeline_shows_a_session_turn_by_turn(page, visit, mem):
    for session, text in [("monday", "Hello."), ("monday", "Goodbye."), ("tuesday", "Back again.")]:
        mem.remember(text, memory_type="episode", session=session, speaker="Ana")
    visit("Timeline")
    expect(page.locator(".turn .text")).to_have_text(["Back again."])
    page.get_by_role("button", name="monday").click()
    expect(page.locator(".turn .text")).to_have_text(["Hello.", "Goodbye."])


def test_a_conflict_is_resolved_and_the_loser_reinstated(page, visit, mem):
    older = mem.remember("Jonas lives in Hamburg.", at="2024-01-01")
    newer = mem.remember("Jonas lives in Munich.", at="2024-02-01", authority="agent")
    visit("Conflicts")
    button(page.get_by_role("group", name="Newer"), "Keep this").click()
    expect(page.get_by_role("main")).to_contain_text("No open conflicts")
    assert mem.get(older.id).superseded_by == newer.id
    button(page, "Reinstate").click()
    expect(page.get_by_role("main")).to_contain_text("Nothing was retired")
    assert mem.get(older.id).superseded_by is None


def test_a_false_conflict_is_dismissed_and_both_memories_stay(page, visit, mem):
    older = mem.remember("Jonas lives in Hamburg.", at="2024-01-01")
    newer = mem.remember("Jonas lives in Munich.", at="2024-02-01", authority="agent")
    visit("Conflicts")
    button(page, "Both are true").click()
    expect(page.get_by_role("main")).to_contain_text("No open conflicts")
    assert {memory.id for memory in mem.list()} == {older.id, newer.id}


def test_an_action_is_tried_against_the_rules(page, visit, mem):
    mem.remember("Never issue a refund over $200.", memory_type="constraint")
    visit("Rules")
    expect(page.locator(".understood")).to_have_text(mem.rules()[0].understood)
    for amount, told in [("450", "Blocked"), ("20", "Allowed"), ("oops", "not valid JSON")]:
        action = page.get_by_role("textbox", name="Action")
        action.fill(f'{{"tool": "issue_refund", "args": {{"amount": {amount}}}}}')
        action.press("Enter")
        expect(page.locator(".trial")).to_contain_text(told)
    expect(page.get_by_role("region", name="Recent warnings and blocks")).to_contain_text("450")


def test_the_goal_tree_nests_and_a_goal_is_completed(page, visit, mem):
    top = mem.goals.add("Ship the app")
    step = mem.goals.add("Write the manual", parent=top.id)
    visit("Goals")
    button(page.locator(".goals ul"), "Complete").click()
    expect(button(page, "Write the manual")).to_have_count(0)
    assert mem.goals.get(step.id).status == "completed"


def test_a_file_is_imported_and_exported(page, visit, mem):
    visit("Store")
    notes = {"name": "notes.md", "mimeType": "text/markdown", "buffer": b"- The ferry leaves at nine.\n"}
    page.locator("input[type=file]").set_input_files(notes)
    expect(page.locator(".reports")).to_contain_text("1 stored")
    with page.expect_download() as download:
        button(page, "Download JSON Lines").click()
    assert mem.list()[0].id in download.value.path().read_text(encoding="utf-8")


def test_anothers_write_appears_and_keeps_the_keyboards_place(page, visit, mem):
    mem.remember("The first note.", memory_type="episode")
    visit("Search")
    expect(button(page, "The first note.")).to_be_visible()
    page.keyboard.press("j")
    mem.remember("The second note.", memory_type="episode")
    expect(button(page, "The second note.")).to_be_visible()
    expect(button(page, "The first note.")).to_be_focused()


def test_the_picker_changes_namespace_and_the_theme_is_kept(page, url, keys, mem):
    mem.remember("Only here.", memory_type="episode")
    page.goto(f"{url}/#key={keys.owner_token()}")
    page.get_by_label("Namespace").select_option(mem.namespace)
    button(page, "Light or dark").click()
    page.reload()
    expect(button(page, "Only here.")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_markup_is_shown_as_text_in_every_view(page, visit, mem):
    mem.remember(MARKUP, memory_type="episode", session=MARKUP, speaker=MARKUP, tags=[MARKUP])
    mem.remember(f"Never say {MARKUP}", memory_type="constraint")
    mem.goals.add(MARKUP)
    mem.graph.relate("<b>bold</b> Ltd", "employs", "Ana")
    kept, retired = (mem.remember(f"{start} {MARKUP}").id for start in ("The sign reads", "Bo typed"))
    mem.resolve(keep=kept, retire=retired)
    visit("Search")
    for view in VIEWS[:-1]:
        page.get_by_role("link", name=view).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(view)
        expect(page.get_by_role("main")).to_contain_text("<b>bold</b>")
        expect(page.locator("main :is(img, script, b)")).to_have_count(0)
    button(page, MARKUP).click()
    expect(page.locator(".full-text")).to_have_text(MARKUP)
    expect(page).to_have_title("Goals · Memory Studio")
