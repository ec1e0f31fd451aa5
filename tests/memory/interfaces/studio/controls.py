"""Finding things on Studio's page."""

from playwright.sync_api import expect


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def entity(page, key):
    return page.locator(f'[data-entity="{key}"]')


def region(within, name):
    return within.get_by_role("region", name=name, exact=True)


def go_to(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(view)


def come_back(page):
    """As on returning to the tab, which catches up without waiting for the next poll."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
