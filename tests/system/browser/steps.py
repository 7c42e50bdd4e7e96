"""Steps that browser tests share. Set TEST_SCREENSHOTS to a folder to keep pictures."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

PASSWORD = "tensor-board-41"
SIGN_UP = "/accounts/signup/"
SEND_FILE = """([way, name, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], name));
  const options = { bubbles: true, clipboardData: data, dataTransfer: data };
  const EventType = way === "paste" ? ClipboardEvent : DragEvent;
  id_text.dispatchEvent(new EventType(way, options));
}"""

_NEEDS_SERVICES = [pytest.mark.slow, pytest.mark.needs("PostgreSQL", "Redis")]
on_both_stacks = pytest.mark.parametrize(
    "site", ["embedded_site", pytest.param("production_site", marks=_NEEDS_SERVICES)], indirect=True
)


def click(control):
    """Clicks, and waits for the scripts of any page that opens. Its text shows before they run."""
    control.click()
    control.page.wait_for_load_state()


def press(within, name):
    click(within.get_by_role("button", name=name, exact=True))


def follow(page, name):
    click(page.get_by_role("link", name=name))


def accept_last_reply(page):
    # The summary gains the same button once the worker takes a reply for the fix.
    press(page.locator(".post").last, "Accept as the answer")


def create_account(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password (again)").fill(PASSWORD)
    press(page, "Create account")


def inspect(page, name):
    """Fails on a serious accessibility fault, or on a page wider than its window."""
    violations = Axe().run(page).response["violations"]
    assert [
        (v["id"], v["nodes"][0]["html"])
        for v in violations
        if v["impact"] in ("serious", "critical")
    ] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
