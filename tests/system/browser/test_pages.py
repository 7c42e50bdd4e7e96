"""What the pages' scripts do, and how every page holds up on a phone and in the dark."""

import pytest
from playwright.sync_api import expect

from tests.system.browser.steps import create_account, follow, inspect, press

pytestmark = pytest.mark.needs("Chromium")

PAGES = (
    "/ /ask/ /threads/ /threads/?q=error /threads/1/ /threads/18/ /threads/1/edit/ /failures/ "
    "/failures/1/ /known-issues/ /triage/ /insights/ /spaces/ /people/ /webhooks/ /accounts/me/"
)


@pytest.fixture
def page(site, new_page):
    page = new_page(viewport={"width": 1366, "height": 768})
    page.goto(site.setup_path())
    create_account(page, "mei")
    return page


def open_thread(page, title):
    page.goto("/threads/")
    follow(page, title)
    expect(page.locator("#links")).to_have_attribute("data-state", "done")


def test_every_page_fits_a_phone_in_the_dark(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    for number, path in enumerate(PAGES.split()):
        page.goto(path)
        inspect(page, f"phone-{number}")
    page.locator(".me").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)


def test_a_fix_is_on_the_first_screen_and_its_command_copies(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Try a sample log")
    copy = page.locator(".finding").get_by_role("button", name="Copy")
    expect(copy).to_be_in_viewport()
    copy.click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("torch.onnx.export(")


def test_a_field_changes_in_place_and_a_reply_arrives_by_itself(site, page):
    open_thread(page, "Labelling tool crashes")
    page.get_by_label("Reply").fill("**half** a thought")
    page.locator("#field-priority a").click()
    page.locator("#edit_priority").select_option("high")
    press(page, "Save")
    expect(page.locator("#field-priority")).to_contain_text("High")

    site.api(site.token("bo"), f"threads/{page.url.split('/')[-2]}/posts/", {"text": "Same here."})
    expect(page.locator(".post").last).to_contain_text("Same here.")
    press(page, "Preview")
    expect(page.locator("#reply-preview strong")).to_have_text("half")


def test_a_wrong_number_is_answered_beside_its_field(page):
    open_thread(page, "Labelling tool crashes")
    page.get_by_text("Link a thread by hand").click()
    page.get_by_label("Thread to link").fill("#999")
    press(page, "Link")
    expect(page.locator("#link-by-hand .errorlist")).to_be_visible()
    expect(page.get_by_label("Thread to link")).to_have_value("#999")


def test_a_destructive_action_asks_first(page):
    page.goto("/accounts/me/")
    page.get_by_label("What is it for?").fill("nightly")
    press(page, "Create a token")
    press(page, "Revoke")
    press(page, "Cancel")
    press(page, "Revoke")
    press(page.locator("dialog"), "Revoke")
    expect(page.locator("main")).not_to_contain_text("nightly")


def test_enter_in_a_rule_previews_it(page):
    page.goto("/known-issues/new/")
    page.get_by_label("Title").fill("No OpenGL")
    page.get_by_label("Fix", exact=True).fill("Install it.")
    page.locator("#id_rule").fill("job timed out on core 2, elapsed 6000 ms")
    page.locator("#id_rule").press("Enter")
    expect(page.locator("aside")).to_contain_text("The rule hits 1 thread")
    assert page.url.endswith("/new/")


def test_triage_keeps_its_place_after_an_answer(page):
    page.goto("/triage/")
    next_thread = page.locator(".case").nth(2).get_attribute("data-thread")
    for key in "jjr":
        page.keyboard.press(key)
    expect(page.get_by_label("Reply")).to_be_focused()
    inspect(page, "triage-preview")
    page.keyboard.type("Which image is it?")
    press(page, "Reply")
    expect(page.locator(f".case[data-thread='{next_thread}'] .title")).to_be_focused()
    page.keyboard.press("e")
    page.keyboard.press("Escape")
    expect(page.locator(f".case[data-thread='{next_thread}'] .title")).to_be_focused()
