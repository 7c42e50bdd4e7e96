"""Whole journeys through the site, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support import logs
from tests.system.browser.steps import (
    SEND_FILE,
    SIGN_UP,
    accept_last_reply,
    click,
    create_account,
    follow,
    inspect,
    on_both_stacks,
    press,
)

pytestmark = pytest.mark.needs("Chromium")


@on_both_stacks
def test_from_paste_to_link_to_accepted_answer(site, new_page):
    ana = new_page()
    bo = new_page()
    ana.goto(site.setup_path())
    create_account(ana, "ana")
    press(ana, "Try a sample log")
    expect(ana.locator("#results .match").first).to_contain_text("opset 13")
    inspect(ana, "home")

    ana.goto("/ask/")
    ana.get_by_label("Question and log").fill("新机器上编译失败\n" + logs.missing_header())
    expect(ana.locator("aside .cause").first).to_contain_text("file not found")
    inspect(ana, "ask")
    press(ana, "Post question")
    expect(ana.locator("#links")).to_contain_text("Closest, but maybe different")
    expect(ana.locator(".log .key")).to_contain_text("'openssl/ssl.h' file not found")
    expect(ana.locator(".post .log")).to_contain_text("#include <openssl/ssl.h>")
    ana.get_by_label("Reply").fill("装上 `libssl-dev` 就好了。")
    press(ana, "Reply")
    expect(ana.get_by_label("Reply")).to_be_empty()
    accept_last_reply(ana)
    expect(ana.locator("#heading .status")).to_have_text("Resolved")
    inspect(ana, "resolved")

    # A visitor's paste survives signing up.
    paste = logs.missing_header(home="/data/ci", pid=77)
    bo.goto("/")
    bo.get_by_label("Log or words").fill(paste)
    press(bo, "Find the fix")
    press(bo, "Ask with this paste")
    follow(bo, "Sign in to post")
    follow(bo, "Create an account")
    create_account(bo, "bo")
    expect(bo.get_by_label("Question and log")).to_have_value(paste)
    press(bo, "Post question")
    expect(bo.locator("#links .match").first).to_contain_text("装上 libssl-dev 就好了。")
    expect(bo.locator("#links .match").first).to_contain_text("Same cause line")
    inspect(bo, "linked")


def test_links_arrive_without_a_reload_or_losing_a_reply_in_progress(site, new_page):
    page = new_page()
    page.goto("/accounts/signup/")
    create_account(page, "ana")
    unlinked = site.api(site.token("ana"), "threads/?external_id=opencv-libgl-again")["results"][0]
    held = []
    page.route("**/wait/*", lambda poll: held.append(poll))
    page.goto(unlinked["url"])
    expect(page.locator("#links")).to_contain_text("Reading the log")
    inspect(page, "pending")
    page.evaluate("window.notReloaded = true")
    page.get_by_label("Reply").fill("half a thought")
    page.unroute("**/wait/*")

    expect(page.locator("#links .match").first).to_contain_text("opencv-python-headless")
    expect(page.get_by_label("Reply")).to_have_value("half a thought")
    assert page.evaluate("window.notReloaded")
    page.reload()
    expect(page.get_by_label("Reply")).to_have_value("half a thought")


def test_choosing_masks_and_marking_the_cause(site, new_page):
    page = new_page()
    page.goto("/accounts/signup/?next=/ask/")
    create_account(page, "ana")
    log = "$ deploy --password hunter22x\n[INFO] old password: rotated\n" + logs.missing_module(
        home="/home/ana"
    )
    page.get_by_label("Question and log").fill(log)
    expect(page.get_by_label("--password hun…")).to_be_checked()
    page.get_by_label("password: rot…").uncheck()
    page.get_by_label("Home folder").check()
    expect(page.locator("aside")).to_contain_text("Proposed title: ModuleNotFoundError")
    inspect(page, "masks")
    press(page, "Post question")
    expect(page.locator("#links")).to_have_attribute("data-state", "done")
    for shown in (
        "--password <redacted-password>",
        "password: rotated",
        "/home/<hidden-user>/jobs",
    ):
        expect(page.locator(".post .log")).to_contain_text(shown)

    page.locator('.post [data-line="2"]').click(position={"x": 36, "y": 8})
    inspect(page, "marking")
    press(page, "Mark this line as the cause")
    expect(page.locator(".cause").first).to_contain_text("Marked by a person")
    expect(page.locator(".log .key")).to_contain_text("password: rotated")
    follow(page, "Correct the analysis")
    page.get_by_label("Chip").fill("RK3588")
    inspect(page, "correct")
    press(page, "Save and relink")
    expect(page.locator("#fields")).to_contain_text("RK3588")


def test_feedback_a_log_in_the_search_box_and_a_known_issue(site, new_page):
    page = new_page()
    page.goto(site.setup_path())
    create_account(page, "ana")
    follow(page, "Labelling tool crashes")
    press(page.locator(".finding"), "Solved it")
    expect(page.locator(".finding")).to_contain_text("Worked for 1, not for 0")
    click(page.locator("#links .match .title").first)
    follow(page, "Make a known issue")
    press(page, "Preview the rule")
    expect(page.locator("aside")).to_contain_text("The rule hits 2 threads")
    inspect(page, "article-form")
    press(page, "Save")
    inspect(page, "article")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    log = (
        "import cv2\n"
        "ImportError: libGL.so.1: cannot open shared object file: No such file or directory"
    )
    page.evaluate("log => navigator.clipboard.writeText(log)", log)
    page.get_by_label("Search", exact=True).press("ControlOrMeta+V")
    expect(page.locator("#results .finding")).to_contain_text("opencv-python-headless")
    click(page.locator("#results .also-open .title"))
    expect(page.locator("#links")).to_have_attribute("data-state", "done")
    inspect(page, "feedback")


@on_both_stacks
def test_asker_helper_and_maintainer_take_a_failure_to_its_release(site, new_page):
    mei = new_page(color_scheme="dark")
    ana = new_page()
    bo = new_page(viewport={"width": 390, "height": 800})
    for page, name, start in (
        (mei, "mei", site.setup_path()),
        (ana, "ana", SIGN_UP),
        (bo, "bo", SIGN_UP),
    ):
        page.goto(start)
        create_account(page, name)

    ana.goto("/ask/")
    ana.get_by_label("Question and log").fill("The nightly job fails. @mei, any idea?")
    log = (
        "".join(f"[INFO] {'loaded' if n % 2 else 'saved'} shard {n}\n" for n in range(900))
        + logs.missing_module()
    )
    ana.get_by_label("Attach logs").set_input_files(
        {"name": "run.log", "mimeType": "", "buffer": log.encode()}
    )
    ana.evaluate(
        SEND_FILE,
        [
            "paste",
            "shot.png",
            list(ana.screenshot(clip={"x": 0, "y": 0, "width": 90, "height": 40})),
        ],
    )
    ana.evaluate(SEND_FILE, ["drop", "notes.txt", list(b"It worked yesterday.")])
    expect(ana.locator(".upload :checked")).to_have_count(3)
    press(ana, "Post question")
    expect(ana.locator(".cause")).to_contain_text("No module named 'yaml'")
    expect(ana.get_by_alt_text("shot.png")).to_have_js_property("naturalWidth", 90)
    thread = ana.url

    bo.goto(thread)
    press(bo, "I have this too")
    bo.get_by_label("Reply").fill("Mine stops here:")
    follow(bo, "Line 904")
    expect(bo.locator(".line.key")).to_be_in_viewport()
    bo.get_by_role("link", name="902", exact=True).click(modifiers=["Shift"])
    expect(bo.locator(".chosen")).to_have_count(3)
    inspect(bo, "log")
    follow(bo, "Quote")
    expect(bo.get_by_label("Reply")).to_have_value(
        re.compile("Mine stops here:.*Lines 902 to 904.*import yaml", re.S)
    )
    press(bo, "Reply")
    inspect(bo, "phone")

    mei.goto("/inbox/")
    follow(mei, "nightly")
    expect(mei.locator("#inbox")).to_have_text("Inbox")
    mei.get_by_label("Reply").fill("The next image has it.")
    mei.get_by_label("Then set the status").select_option("fix-pending")
    mei.get_by_label("Fixed in").fill("2.0")
    press(mei, "Reply")
    mei.goto("/triage/?queue=fix-pending")
    for key in "ja":
        mei.keyboard.press(key)
    expect(mei.locator(".case")).to_contain_text("Assignee: mei")
    mei.wait_for_load_state()
    for key in "jx":
        mei.keyboard.press(key)
    mei.get_by_label("Fixed in").fill("2.1")
    inspect(mei, "triage")
    press(mei, "Apply to selected")
    press(mei, "General · 2.1 1")
    for path in ("/insights/", "/people/", "/accounts/me/", thread + "edit/"):
        mei.goto(path)
        inspect(mei, path.strip("/").split("/")[-1])

    bo.goto("/inbox/")
    expect(bo.locator(".rows")).to_contain_text("2.1 is released")
    ana.reload()
    accept_last_reply(ana)
    press(ana, "简体中文")
    expect(ana.locator("#summary")).to_contain_text("由 ana 采纳")
    inspect(ana, "chinese")


@on_both_stacks
def test_reading_posting_and_replying_without_javascript(site, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(SIGN_UP + "?next=/ask/")
    create_account(page, "ana")
    page.get_by_label("Attach logs").set_input_files(
        {"name": "a.log", "mimeType": "", "buffer": logs.DISK_FULL.encode()}
    )
    press(page, "Post question")
    page.get_by_label("Reply").fill("Pruning helped.")
    press(page, "Reply")
    accept_last_reply(page)
    follow(page, "a.log")
    expect(page.locator(".line.error").first).to_contain_text("No space left")


def test_the_api_reference_works_with_no_other_host(site, new_page):
    page = new_page()
    page.goto("/api/docs/")
    page.get_by_text("/api/v1/match/", exact=True).click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"causes"')


def test_reviewing_fixes_by_keyboard(site, new_page):
    replies = ["Which image is it?", "You need to install the package.", "Or rebuild the image."]
    posts = [
        {"author": f"user{n}", "text": text}
        for n, text in enumerate([logs.missing_module("tomli"), *replies])
    ]
    threads = [
        {"external_id": name, "title": name, "status": "resolved", "posts": posts}
        for name in ("one", "two")
    ]
    (site.folder / "old.jsonl").write_text("\n".join(map(json.dumps, threads)))
    site.run("remove_demo")
    site.run("import_threads", "old.jsonl")
    page = new_page()
    page.goto(site.setup_path())
    create_account(page, "ana")
    follow(page, "Triage")
    follow(page, "Review fixes")
    expect(page.locator(".choice:has(:checked)")).to_contain_text(replies[1])
    inspect(page, "review")

    page.keyboard.press("j")
    page.keyboard.press("c")
    expect(page.get_by_role("status")).to_contain_text("The fix is confirmed.")
    page.wait_for_load_state()
    page.keyboard.press("n")
    expect(page.get_by_role("status")).to_contain_text("Marked as holding no fix.")

    page.goto("/threads/?external_id=one")
    expect(page.locator(".row")).to_contain_text("Closed without a fix")
    page.goto("/threads/?external_id=two")
    click(page.locator(".row .title"))
    expect(page.locator("#summary .answer")).to_contain_text(replies[2])
