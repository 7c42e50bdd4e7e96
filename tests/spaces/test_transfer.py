import json

import pytest
from django.core.management import CommandError, call_command

from issues.models import Label, Space, Thread
from tests.support import logs
from tests.support.people import ids


def write_history(path, **fields):
    posts = [{"author": "Gus", "text": logs.DISK_FULL}]
    path.write_text(json.dumps({"external_id": "1", "title": "Full", "posts": posts, **fields}))
    return path


def test_an_import_goes_to_the_space_that_it_is_given(asker, helper, acme, tmp_path):
    call_command("import_threads", write_history(tmp_path / "a.jsonl"), space="acme")
    assert [one["space"] for one in asker.get("threads/")["results"]] == ["acme"]
    assert helper.get("threads/")["results"] == []


def test_an_import_into_an_unknown_space_stores_nothing(visitor, tmp_path):
    with pytest.raises(CommandError):
        call_command("import_threads", write_history(tmp_path / "a.jsonl", space="acne"))
    assert not Thread.objects.exists()


def test_importing_again_leaves_a_moved_thread_where_it_is(maintainer, acme, tools, tmp_path):
    call_command("import_threads", write_history(tmp_path / "a.jsonl"), space="tools")
    (thread,) = maintainer.get("threads/")["results"]
    maintainer.edit(thread, space="acme")
    call_command("import_threads", write_history(tmp_path / "a.jsonl", title="New"), space="tools")
    assert maintainer.get(f"threads/{thread['id']}/")["space"] == "acme"


def test_a_space_and_its_notes_survive_export_and_import(
    visitor, asker, lead, admin, acme, tmp_path
):
    lead.put("spaces/acme/labels/driver/", colour="red")
    thread = asker.ask(logs.DISK_FULL, space="acme", labels=["driver"])
    lead.reply(thread, "They skipped the upgrade", internal=True)
    call_command("export_threads", tmp_path / "all.jsonl")
    admin.delete(f"threads/{thread['id']}/")
    Space.objects.filter(slug="acme").delete()

    call_command("import_threads", tmp_path / "all.jsonl")
    (thread,) = admin.get("threads/", space="acme")["results"]
    assert admin.get("spaces/acme/") == acme
    assert admin.get("spaces/acme/labels/")["results"][0]["colour"] == "red"
    assert [post["internal"] for post in admin.posts(thread)] == [False, True]
    assert visitor.get("threads/")["results"] == []


@pytest.fixture
def general_exported(admin, asker, tmp_path):
    """Export a general space that has settings and a label, then make it as new."""
    general = admin.patch("spaces/general/", name="Support", template="Which chip?")
    admin.put("spaces/general/labels/driver/", colour="red")
    thread = asker.ask(logs.DISK_FULL)
    call_command("export_threads", tmp_path / "all.jsonl")
    admin.delete(f"threads/{thread['id']}/")
    admin.patch("spaces/general/", name="General", template="")
    Label.objects.all().delete()
    return general


def test_the_general_spaces_settings_survive_export_and_import(admin, general_exported, tmp_path):
    call_command("import_threads", tmp_path / "all.jsonl")
    assert admin.get("spaces/general/") == general_exported
    assert admin.get("spaces/general/labels/")["results"][0]["colour"] == "red"


def test_an_import_changes_no_general_space_that_is_in_use(admin, general_exported, tmp_path):
    admin.ask("words")
    call_command("import_threads", tmp_path / "all.jsonl")
    assert admin.get("spaces/general/")["name"] == "General"


def test_an_imported_author_is_linked_to_an_account(admin, helper, tmp_path):
    call_command("import_threads", write_history(tmp_path / "a.jsonl"))
    (person,) = admin.get("imported-people/")["results"]
    admin.post(f"imported-people/{person['id']}/link/", account="bo")
    admin.post(f"imported-people/{person['id']}/link/", 409, account="root")
    call_command("import_threads", write_history(tmp_path / "a.jsonl", external_id="2"))
    assert len(ids(helper.get("threads/", author="bo")["results"])) == 2
