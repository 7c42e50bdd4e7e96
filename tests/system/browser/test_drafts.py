"""What was typed into a form survives signing in, reloading and going back."""

import pytest
from playwright.sync_api import expect

from tests.support import logs
from tests.system.browser.steps import SIGN_UP, create_account, follow, press

pytestmark = pytest.mark.needs("Chromium")


def begin_private_question(page):
    page.goto("/ask/")
    page.get_by_label("Question and log").fill("old password: rotated\nIt stops in /home/linxiao")
    page.get_by_label("Title").fill("A customer's board")
    page.get_by_label("Labels").fill("board, urgent")
    page.get_by_label("Private").check()
    page.get_by_label("Home folder").check()
    page.get_by_label("password: rot…").uncheck()


def expect_private_question(page):
    expect(page.locator("h1")).to_contain_text("A customer's board")
    expect(page.locator("#heading .private")).to_have_text("Private")
    expect(page.locator("#heading").get_by_role("link", name="urgent")).to_be_visible()
    expect(page.locator(".post")).to_contain_text("password: rotated")
    expect(page.locator(".post")).to_contain_text("/home/<hidden-user>")


def test_the_whole_form_survives_signing_in(site, new_page):
    page = new_page()
    begin_private_question(page)
    follow(page, "Sign in to post")
    follow(page, "Create an account")
    create_account(page, "ana")
    press(page, "Post question")
    expect_private_question(page)
    page.goto("/ask/")
    expect(page.get_by_label("Title")).to_be_empty()
    expect(page.get_by_label("Private")).not_to_be_checked()


def test_the_whole_form_survives_a_reload_the_switches_and_a_look_up(site, new_page):
    page = new_page()
    page.goto(SIGN_UP)
    create_account(page, "ana")
    begin_private_question(page)
    page.locator("[type=file]").set_input_files(
        {"name": "run.log", "mimeType": "text/plain", "buffer": b"stopped\n"}
    )
    expect(page.get_by_role("checkbox", name="run.log")).to_be_checked()
    page.reload()
    for switch in ("Dark", "简体中文", "English"):
        with page.expect_navigation():
            press(page, switch)
    expect(page.get_by_role("checkbox", name="run.log")).to_be_checked()
    expect(page.get_by_label("Home folder")).to_be_checked()

    page.goto("/")
    page.get_by_label("Log or words").fill(logs.DISK_FULL)
    press(page, "Find the fix")
    press(page, "Ask with this paste")
    press(page, "Post question")
    expect_private_question(page)
    expect(page.locator(".post")).to_contain_text("No space left on device")
    expect(page.locator(".attachments")).to_contain_text("run.log")


def test_a_reload_keeps_what_was_changed_in_a_form_that_came_back(site, new_page):
    page = new_page()
    page.goto("/")
    page.get_by_label("Log or words").fill("RuntimeError: the customer's name")
    press(page, "Find the fix")
    press(page, "Ask with this paste")
    page.get_by_label("Question and log").fill("RuntimeError: somebody")
    page.get_by_label("Private").check()
    page.reload()
    expect(page.get_by_label("Question and log")).to_have_value("RuntimeError: somebody")
    expect(page.get_by_label("Private")).to_be_checked()


def test_going_back_after_posting_leaves_no_text_without_its_choices(site, new_page):
    page = new_page()
    page.goto(SIGN_UP)
    create_account(page, "ana")
    begin_private_question(page)
    press(page, "Post question")
    expect_private_question(page)
    page.go_back()
    expect(page.get_by_label("Question and log")).to_be_empty()
