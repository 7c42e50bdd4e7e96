"""Fill a site with what the worker would have stored. Analysing it all would take an hour."""

import random
from datetime import datetime, timedelta
from itertools import accumulate

from django.db import connection, transaction
from django.utils import timezone

from issues.models import Post, Status, Thread, User
from issues.models.spaces import GENERAL_ID
from kb import database
from kb.matching.versions import searchable_versions
from kb.models import Cause, Diagnosis, FailureGroup, Member, Occurrence

_FAILURES = 30_000
_PEOPLE = 2_000
_BATCH_SIZE = 5_000


@transaction.atomic
def fill(size: int) -> None:
    """Store a thread for every half hour up to now. The commonest failure has one in eleven."""
    chance = random.Random(1)  # noqa: S311
    people = User.objects.bulk_create(User(username=f"user{n}") for n in range(_PEOPLE))
    failures = FailureGroup.objects.bulk_create(FailureGroup() for _failure in range(_FAILURES))
    totals = list(accumulate(1 / rank for rank in range(1, _FAILURES + 1)))
    now = timezone.now()
    threads = Thread.objects.bulk_create(
        (_thread(chance, people, now - timedelta(minutes=30 * age)) for age in range(size, 0, -1)),
        _BATCH_SIZE,
    )
    posts = [Post(thread=one, number=0, author=one.author, text="word " * 150) for one in threads]
    Post.objects.bulk_create(posts, _BATCH_SIZE)
    drawn = chance.choices(failures, cum_weights=totals, k=size)
    members = [
        Member(thread=thread, failure=failure, signature=f"{failure.pk:016x}")
        for thread, failure in zip(threads, drawn, strict=True)
    ]
    Member.objects.bulk_create(members, _BATCH_SIZE)
    Cause.objects.bulk_create(map(_cause, members, posts), _BATCH_SIZE)
    Diagnosis.objects.bulk_create((_diagnosis(chance, one) for one in threads), _BATCH_SIZE)
    runs = (
        Occurrence(thread=one, reporter=people[0], version="8.1.0", created_at=one.created_at)
        for one in chance.choices(threads, k=size // 5)
    )
    Occurrence.objects.bulk_create(runs, _BATCH_SIZE)
    with connection.cursor() as cursor:
        for statement in database.statistics_sql():
            cursor.execute(statement)


def _thread(chance: random.Random, people: list[User], created_at: datetime) -> Thread:
    is_resolved = chance.random() < 0.8
    has_version = is_resolved and chance.random() < 0.1
    return Thread(
        title="A made-up title of an ordinary length",
        author=chance.choice(people),
        space_id=GENERAL_ID,
        status=Status.RESOLVED if is_resolved else Status.OPEN,
        answered_in_question=is_resolved,
        fix_basis="confirmed" if is_resolved else "",
        fixed_in=f"8.{chance.randrange(12)}.0" if has_version else "",
        private=chance.random() < 0.02,
        created_at=created_at,
    )


def _cause(member: Member, post: Post) -> Cause:
    return Cause(
        thread=post.thread,
        post=post,
        rank=0,
        is_asked_about=True,
        line=1,
        column=1,
        text=f"ValueError: the part {member.failure_id} is missing",
        category="input",
        confidence=0.9,
        repeats=1,
        signature=member.signature or "",
        is_vague=False,
        is_marked=False,
    )


def _diagnosis(chance: random.Random, thread: Thread) -> Diagnosis:
    environment = {
        "toolkit": f"CANN 8.{chance.randrange(12)}.0",
        "chip": f"NPU {chance.randrange(9)}",
    }
    return Diagnosis(
        thread=thread,
        category="input",
        environment=environment,
        versions=searchable_versions(environment),
        seconds_to_reply=chance.randrange(100_000),
        seconds_to_fix=chance.randrange(900_000) if thread.answered_in_question else None,
    )
