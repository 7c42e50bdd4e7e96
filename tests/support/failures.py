"""Reading failures through the API, and making ones that were fixed in a version."""

from pathlib import Path

from tests.support import logs
from tests.support.people import ids

REPORTS = Path(__file__).parents[1] / "failures/reports"


def report(name):
    return (REPORTS / name).read_text("utf-8")


def failures(person, **query):
    return person.get("failures/", **query)["results"]


def only_failure(person):
    (failure,) = failures(person)
    return failure


def threads_of(person, failure):
    return sorted(ids(person.get("threads/", failure=failure["id"])["results"]))


def failure_of(person, thread):
    return next(one for one in failures(person) if thread["id"] in threads_of(person, one))


def on(toolkit, log=None):
    """Return a report of one failure from someone who runs this toolkit."""
    return f"{toolkit}\n{log or logs.missing_module()}"


def fixed_in(version, maintainer, asker, text=None, **fields):
    thread = asker.ask(text or on("CANN 8.0.RC1"), **fields)
    answer = maintainer.reply(thread, "The package is bundled now.")
    maintainer.post(f"threads/{thread['id']}/accept/", post=answer["id"])
    return maintainer.edit(thread, fixed_in=version)
