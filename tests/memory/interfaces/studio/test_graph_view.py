"""In real Chromium: every time and entity of the graph can be reached, and its picture can be read."""

from itertools import combinations, cycle, product
from math import dist

from playwright.sync_api import expect

from graph.relations import DETAILS_KEY, StatedRelation
from memory.requests import NewMemory
from tests.memory.interfaces.studio.controls import button, entity

BOXES = "some => some.map((each) => each.getBoundingClientRect().toJSON())"
FIRST_NAMES = "Ana Ben Chloe Dmitri Elena Farid Grace Hiro Ines Jonas Kavya Luis"
LAST_NAMES = "Osei Karim Baker Lind Novak Silva Chen Moreau Patel Weber Rossi Okafor"


def relate_all(mem, relations):
    """As `graph.relate`, in one write and as references, which no judge has to compare."""
    writer = mem.long_term.writer
    requests = ((NewMemory.of(text=each.sentence, memory_type="reference"), each) for each in relations)
    writer.write([writer.prepare(new, details={DETAILS_KEY: each._asdict()}) for new, each in requests])


def overlap(a, b):
    return all(
        min(a[end], b[end]) - max(a[start], b[start]) > 1 for start, end in [("x", "right"), ("y", "bottom")]
    )


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_slider_stops_at_each_change_and_takes_a_date(page, visit, mem):
    mem.graph.relate("Bo", "owns", "Fernwood", at="2010-01-01")
    mem.graph.relate("Ana", "visits", "Oslo", at="2024-03-01T09:00Z", valid_until="2024-03-01T09:05Z")
    visit("Graph")
    slider = page.get_by_role("slider")
    expect(slider).to_have_attribute("max", "3")
    for _ in range(2):
        slider.press("ArrowLeft")
    expect(entity(page, "oslo")).to_be_visible()
    page.reload()
    expect(entity(page, "oslo")).to_be_visible()
    page.get_by_label("As of a day").fill("2009-12-31")
    expect(page.locator(".cover")).to_contain_text("No entity was current then")
    button(page, "Next change").click()
    expect(page.locator(".node")).to_have_count(2)
    expect(slider).to_have_attribute("aria-valuetext", "Jan 1, 2010")


def test_finding_lists_the_matches_and_a_past_entity_is_shown_as_it_was(page, visit, mem):
    mem.graph.relate("Bo", "lives in", "Canada")
    mem.graph.relate("Ana", "visits", "Oslo", at="2024-03-01", valid_until="2024-03-02")
    visit("Graph")
    page.get_by_label("Find an entity").fill("Ana")
    matches = page.get_by_role("list", name="Matches").get_by_role("button")
    expect(matches).to_have_text(["Anain the past", "Canada1 mention"])
    page.keyboard.press("Enter")
    expect(page.locator(".cover")).to_contain_text("Nothing current mentions Ana")
    button(page, "Show it as it was").click()
    expect(entity(page, "oslo")).to_be_visible()
    arrow = middle(page.locator(".link .head"))
    to_oslo, to_ana = (dist(arrow, middle(entity(page, key).locator(".dot"))) for key in ("oslo", "ana"))
    assert to_oslo < to_ana


def test_no_name_is_covered_among_150_entities(page, visit, mem):
    teams = ["Payments", "Search", "Platform", "Growth", "Security", "Mobile"]
    people = map(" ".join, product(FIRST_NAMES.split(), LAST_NAMES.split()))
    relate_all(mem, [StatedRelation(name, "works in", team) for name, team in zip(people, cycle(teams))])
    page.set_viewport_size({"width": 1440, "height": 900})
    visit("Graph")
    expect(page.locator(".node")).to_have_count(24)
    # All expansions but the last come from the kept place, which saves drawing each.
    expanded = [[team.lower(), 25] for team in teams[1:]] + [["payments", 13]]
    page.evaluate("expanded => history.replaceState({ expanded }, '')", expanded)
    page.reload()
    entity(page, "payments").press("Enter")
    expect(page.locator(".node")).to_have_count(150)
    page.keyboard.press("Escape")
    expect(page.locator(".tally")).to_have_text("150 entities, 144 links")
    expect(page.locator(".link .head")).to_have_count(144)

    def names_shown():
        names = page.locator(".node text:not(.crowded)").evaluate_all(BOXES)
        covers = page.locator(".dot, .zoom, .stage .legend").evaluate_all(BOXES)
        assert [pair for pair in (*combinations(names, 2), *product(names, covers)) if overlap(*pair)] == []
        return len(names)

    assert names_shown() == 150
    page.set_viewport_size({"width": 1000, "height": 600})
    expect(page.locator(".crowding")).to_be_visible()
    expect(page.locator(".crowding")).to_have_text(f"Zoom in for {150 - names_shown()} of 150 names")


def test_own_kinds_declared_relations_and_properties_are_shown_as_text(page, visit, mem):
    mem.graph.define("owns", subject="person", object="service", one=True, description="<b>On call</b>")
    mem.graph.relate("Ana", "owns", "cart", properties={"since": "<i>2021</i>"})
    visit("Graph")
    declared = page.get_by_role("list", name="Declared relations")
    expect(declared.locator("p")).to_have_text(["one person owns service", "<b>On call</b>"])
    expect(page.locator(".stage .legend > :not(.tally, .crowding)")).to_have_text(["service", "person"])
    colours = page.locator(".dot").evaluate_all("dots => dots.map((dot) => getComputedStyle(dot).fill)")
    assert len(set(colours)) == 2
    entity(page, "ana").press("Enter")
    page.get_by_role("button", name="cart → owns").click()
    expect(page.locator(".properties")).to_have_text("since: <i>2021</i>")
