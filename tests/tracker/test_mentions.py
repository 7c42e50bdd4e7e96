import pytest

from tests.support.people import Person


@pytest.mark.parametrize(
    ("name", "text", "is_told"),
    [
        ("li", "@li.wei please look", False),
        ("wang", "@wang-fang please look", False),
        ("张三", "@张三丰 请看", False),
        ("li", "Ask @li.", True),
        ("li", "＠li 请看", True),
        ("li", "@li请看一下", True),
        ("张三", "@张三请看一下", True),
    ],
)
def test_a_mention_is_of_a_whole_name(asker, name, text, is_told):
    person = Person(name)
    asker.ask(text)
    assert bool(person.notifications()) == is_told


def test_a_deactivated_name_does_not_fall_to_a_shorter_one(asker, admin):
    li, gone = Person("li"), Person("li.wei")
    admin.patch(f"people/{gone.user.pk}/", active=False)
    asker.ask("@li.wei please look")
    assert li.notifications() == []


def test_names_are_offered_from_those_whom_the_writer_knows(asker, helper, maintainer):
    Person("boris")
    thread = asker.ask("words")
    helper.reply(thread, "words")
    offered = asker.browser.get("/names/", {"thread": thread["id"], "q": "B"})
    assert offered.json() == {"names": ["bo"]}
