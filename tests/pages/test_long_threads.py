"""A long thread folds its middle."""

import pytest

from tests.support.pages import select, texts, url_of


@pytest.fixture
def thread(asker):
    return asker.ask("The export stops.")


@pytest.fixture
def replies(asker, thread):
    return [asker.reply(thread, f"Reply {number}") for number in range(1, 101)]


def numbers(page):
    return [int(text.split()[1]) for text in texts(page, ".post .body") if "Reply" in text]


def test_both_ends_are_shown_and_the_middle_is_counted(visitor, thread, replies):
    page = visitor.page(url_of(thread))
    assert numbers(page) == [*range(1, 10), *range(81, 101)]
    assert texts(page, ".gap") == ["Show 71 more replies"]


def test_opening_the_gaps_shows_every_reply_once(visitor, thread, replies):
    page = visitor.page(url_of(thread))
    shown = numbers(page)
    while gaps := select(page, ".gap a"):
        page = visitor.page(gaps[0]["hx-get"])
        shown += numbers(page)
    assert sorted(shown) == list(range(1, 101))


def test_a_gap_opens_without_javascript(visitor, thread, replies):
    (gap,) = select(visitor.page(url_of(thread)), ".gap a")
    assert set(numbers(visitor.page(url_of(thread) + gap["href"]))) >= set(range(1, 60))


def test_the_accepted_answer_is_never_folded(asker, thread, replies):
    asker.post(f"threads/{thread['id']}/accept/", post=replies[49]["id"])
    assert 50 in numbers(asker.page(url_of(thread)))


def test_a_gap_neither_counts_nor_shows_internal_notes(visitor, asker, maintainer, thread):
    for number in range(1, 51):
        asker.reply(thread, f"Reply {number}")
        if number == 20:
            maintainer.reply(thread, "Between us", internal=True)
    (gap,) = select(visitor.page(url_of(thread)), ".gap a")
    assert "Show 21 more" in gap.text
    assert "Between us" not in visitor.page(gap["hx-get"])
