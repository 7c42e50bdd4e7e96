"""Set TEST_SCREENSHOTS to a folder to keep a picture of each step."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import logs, services
from tests.support.site import Site

pytestmark = pytest.mark.needs("Chromium")
PASSWORD = "tensor-board-41"


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    with site.serving("--demo"):
        yield site


@pytest.fixture
def new_page(site):
    """Opens pages that fail the test on a script error or a request to another host."""
    faults = []

    def new_page():
        page = browser.new_context(base_url=site.url).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        return page

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=services.PROGRAMS["Chromium"])
        yield new_page
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def create_account(page, name):
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create account")


def photograph(page, name):
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def test_from_paste_to_link_to_accepted_answer(site, new_page):
    ana, bo = new_page(), new_page()
    ana.goto(site.setup_links()[0])
    create_account(ana, "ana")
    press(ana, "Try a sample log")
    expect(ana.locator("#results .match").first).to_contain_text("opset 13")
    photograph(ana, "home")

    ana.goto("/ask/")
    ana.get_by_label("Question and log").fill("新机器上编译失败\n" + logs.missing_header())
    expect(ana.locator("aside .cause").first).to_contain_text("file not found")
    photograph(ana, "ask")
    press(ana, "Post question")
    expect(ana.locator("#links")).to_contain_text("No similar case")
    expect(ana.locator(".log .key")).to_contain_text("'openssl/ssl.h' file not found")
    expect(ana.locator(".post .log")).to_contain_text("#include <openssl/ssl.h>")
    ana.get_by_label("Reply").fill("装上 `libssl-dev` 就好了。")
    press(ana, "Reply")
    expect(ana.get_by_label("Reply")).to_be_empty()
    press(ana, "Accept as the answer")
    expect(ana.locator(".status")).to_have_text("Resolved")
    photograph(ana, "resolved")

    # A visitor's paste survives signing up.
    paste = logs.missing_header(home="/data/ci", pid=77)
    bo.goto("/")
    bo.get_by_label("Log or words").fill(paste)
    press(bo, "Find the fix")
    press(bo, "Ask with this paste")
    bo.get_by_role("link", name="Sign in to post").click()
    bo.get_by_role("link", name="Create an account").click()
    create_account(bo, "bo")
    expect(bo.get_by_label("Question and log")).to_have_value(paste)
    press(bo, "Post question")
    expect(bo.locator("#links .match").first).to_contain_text("装上 libssl-dev 就好了。")
    expect(bo.locator("#links .match").first).to_contain_text("Same cause line")
    photograph(bo, "linked")


def test_links_arrive_without_a_reload_or_losing_a_reply_in_progress(site, new_page):
    page = new_page()
    page.goto("/accounts/signup/")
    create_account(page, "ana")
    unlinked = site.api(site.token("ana"), "threads/?external_id=opencv-libgl-again")["results"][0]
    held = []
    page.route("**/wait/", lambda poll: held.append(poll))
    page.goto(unlinked["url"])
    expect(page.locator("#links")).to_contain_text("Reading the log")
    photograph(page, "pending")
    page.evaluate("window.notReloaded = true")
    page.get_by_label("Reply").fill("half a thought")
    page.unroute("**/wait/")

    expect(page.locator("#links .match").first).to_contain_text("opencv-python-headless")
    expect(page.get_by_label("Reply")).to_have_value("half a thought")
    assert page.evaluate("window.notReloaded")
    page.reload()
    expect(page.get_by_label("Reply")).to_have_value("half a thought")


def test_choosing_masks_and_marking_the_cause(site, new_page):
    page = new_page()
    page.goto("/accounts/signup/?next=/ask/")
    create_account(page, "ana")
    log = "$ deploy --password hunter22x\n[INFO] old password: rotated\n" + logs.missing_module(home="/home/ana")
    page.get_by_label("Question and log").fill(log)
    expect(page.get_by_label("--password hun…")).to_be_checked()
    page.get_by_label("password: rot…").uncheck()
    page.get_by_label("Home folder").check()
    expect(page.locator("aside")).to_contain_text("Proposed title: ModuleNotFoundError")
    photograph(page, "masks")
    press(page, "Post question")
    expect(page.locator("#links")).to_have_attribute("data-state", "done")
    for shown in ("--password <redacted-password>", "password: rotated", "/home/<hidden-user>/jobs"):
        expect(page.locator(".post .log")).to_contain_text(shown)

    page.locator('.post [data-line="2"]').click(position={"x": 36, "y": 8})
    photograph(page, "marking")
    press(page, "Mark this line as the cause")
    expect(page.locator(".cause").first).to_contain_text("Marked by a person")
    expect(page.locator(".log .key")).to_contain_text("password: rotated")
    page.get_by_role("link", name="Correct the analysis").click()
    page.get_by_label("Chip").fill("RK3588")
    photograph(page, "correct")
    press(page, "Save and relink")
    expect(page.locator(".facts")).to_contain_text("RK3588")


def test_feedback_a_log_in_the_search_box_and_a_known_issue(site, new_page):
    page = new_page()
    page.goto(site.setup_links()[0])
    create_account(page, "ana")
    page.get_by_role("link", name="Labelling tool crashes").click()
    page.locator("#links .match").first.get_by_role("button", name="Solved it").click()
    expect(page.locator("#links .match").first).to_contain_text("Worked for 1, not for 0")
    page.locator("#links .match .title").first.click()
    page.get_by_role("link", name="Make a known issue").click()
    press(page, "Preview the rule")
    expect(page.locator("aside")).to_contain_text("The rule hits 2 threads")
    photograph(page, "article-form")
    press(page, "Save")
    photograph(page, "article")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    log = "import cv2\nImportError: libGL.so.1: cannot open shared object file: No such file or directory"
    page.evaluate("log => navigator.clipboard.writeText(log)", log)
    page.get_by_label("Search", exact=True).press("ControlOrMeta+V")
    expect(page.locator("#results .known").first).to_contain_text("opencv-python-headless")
    page.locator("#results .also-open .title").click()
    expect(page.locator("#links")).to_have_attribute("data-state", "done")
    photograph(page, "feedback")
