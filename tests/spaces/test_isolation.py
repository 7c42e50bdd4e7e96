"""No write in a private space, a private thread or an internal note shows to an outsider."""

import random
import re

import pytest

from issues.models import Thread
from kb.links.freshness import expire_links
from tests.support import logs
from tests.support.people import Person
from tests.support.spaces import add_space

LOGS = [logs.missing_module(), logs.missing_header(), logs.DISK_FULL]
WORDS = ["archive", "export", "yaml", "relay", "nightly", "install", "torch", "@bo", "@eli"]
LISTS = [
    "threads/",
    "threads/?sort=affected",
    "failures/",
    "failures/?sort=people",
    "failures/?sort=last_seen",
    "insights/",
    "known-issues/",
    "spaces/",
    "search/?q=archive",
    "search/?q=install+yaml",
]
OF_A_THREAD = ["", "posts/", "events/", "links/", "analysis/", "fix/", "occurrences/"]
_CHANGES_BY_ITSELF = re.compile(r'name="(csrfmiddlewaretoken|submission)" value="[^"]*"')


class Insiders:
    """Makes random writes that only they may see."""

    def __init__(self, seed, member, lead, maintainer, public):
        self.chance = random.Random(seed)
        self.member = member
        self.lead = lead
        self.maintainer = maintainer
        self.public = public
        self.secret = []

    def words(self):
        reference = f"#{self.chance.choice(self.public)['id']}"
        return " ".join([*self.chance.sample(WORDS, 3), reference])

    def log(self):
        return f"{self.words()}\n\n{self.chance.choice(LOGS)}"

    def place(self):
        return self.chance.choice([{"space": "acme"}, {"private": True}])

    def one(self):
        return self.chance.choice(self.secret)

    def ask(self):
        self.secret.append(self.member.ask(self.log(), labels=["secret"], **self.place()))

    def resolve(self):
        self.secret.append(self.member.resolve(self.log(), self.words(), **self.place()))

    def reply(self):
        self.member.reply(self.one(), self.log())

    def note(self):
        thread = self.chance.choice([one for one in self.public if one["space"] == "general"])
        file = self.maintainer.upload(self.log())
        note = self.maintainer.reply(thread, self.log(), internal=True, attachments=[file["id"]])
        self.maintainer.patch(f"threads/{thread['id']}/posts/{note['id']}/", text=self.log())

    def close_as_duplicate(self):
        thread = self.member.ask(self.log(), **self.place())
        self.maintainer.edit(thread, duplicate_of=self.chance.choice(self.public)["id"])

    def give_feedback(self):
        kind = self.chance.choice(["solved", "tried", "different"])
        self.member.post(
            f"threads/{self.one()['id']}/links/", thread=self.public[0]["id"], kind=kind
        )

    def have_it_too(self):
        self.maintainer.patch(f"threads/{self.one()['id']}/subscription/", affected=True)

    def correct(self):
        self.member.patch(f"threads/{self.one()['id']}/analysis/", 202, category="input")

    def record_a_run(self):
        self.member.post("runs/", 201, text=self.chance.choice(LOGS), version="9.0", space="acme")

    def write_an_article(self):
        rule = {"rule_kind": "pattern", "rule": "No module|No space"}
        self.lead.post("known-issues/", 201, title="yaml archive", fix=self.words(), **rule)

    def define_a_label(self):
        self.lead.put("spaces/acme/labels/open/", colour="red")

    def write_at_random(self):
        """Make every kind of write once."""
        writes = [
            *[self.ask, self.resolve] * 2,
            self.reply,
            self.note,
            self.close_as_duplicate,
            self.give_feedback,
            self.have_it_too,
            self.correct,
            self.record_a_run,
            self.write_an_article,
            self.define_a_label,
        ]
        self.ask()
        for write in self.chance.sample(writes, len(writes)):
            write()
            yield


def everything_shown_to(person, threads, worker):
    for thread in threads:
        person.api.get(f"/api/v1/threads/{thread['id']}/links/")
    worker.run()
    paths = [f"threads/{thread['id']}/{part}" for thread in threads for part in OF_A_THREAD]
    shown = {path: person.api.get(f"/api/v1/{path}").text for path in [*LISTS, *paths, "notices/"]}
    failures = [f"failures/{one['id']}/" for one in person.get("failures/")["results"]]
    pages = [f"threads/{thread['id']}/" for thread in threads]
    for path in ["", "triage/", "triage/fixes/", "inbox/", *LISTS, *pages, *failures]:
        shown["page", path] = _CHANGES_BY_ITSELF.sub("", person.browser.get(f"/{path}").text)
    for log in LOGS:
        shown[log] = person.post("match/", text=log, status="any")
    return shown


@pytest.mark.parametrize(("seed", "relink"), [(1, False), (2, True)])
def test_no_private_write_changes_a_reply_to_an_outsider(
    visitor, helper, asker, lead, maintainer, admin, acme, worker, seed, relink
):
    rival = Person("eli")
    add_space(admin, "tools", maintainers=[rival])
    public = [helper.resolve(LOGS[0]), helper.resolve(LOGS[1], space="tools")]
    own = [helper.resolve(LOGS[2], private=True, space="tools")]
    for log, space in zip(LOGS, ["general", "tools", "tools"], strict=True):
        public.append(helper.ask(log, labels=["open"], space=space))
        worker.run()  # So the earlier links rest on fewer threads than fresh ones would.

    def shown():
        if relink:
            expire_links(Thread.objects.all())
        return [everything_shown_to(one, public + own, worker) for one in (visitor, helper, rival)]

    before = shown()
    for _write in Insiders(seed, asker, lead, maintainer, public).write_at_random():
        worker.run()
    for was, now in zip(before, shown(), strict=True):
        for path, reply in was.items():
            assert now[path] == reply, path
