"""Discourse topics. Accepting an answer does not move a topic up the list, so every run reads the whole list."""

import hashlib
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import nh3

from issues.models import Status
from issues.transfer.client import Client, MissingError
from issues.transfer.posts import post_entry
from issues.transfer.records import BadRecord, Entry
from issues.transfer.remote import Stamps, fetched, names

_REGULAR_POST = 1  # The others are moderators' actions and staff whispers.
_POSTS_AT_ONCE = 20
_SIGNS_OF_CHANGE = ("title", "bumped_at", "last_posted_at", "posts_count", "has_accepted_answer", "closed", "tags")
_BLOCK_END = re.compile(r"</(?:p|h\d|li|tr|div|blockquote)>|<br ?/?>\n?")


def client_for(site: str, key: str, user: str) -> Client:
    return Client(site, {"Api-Key": key, "Api-Username": user} if key else {})


def read(client: Client, source: str, known: Stamps, closed_as: str) -> Iterator[Entry | BadRecord]:
    restricted = _restricted_categories(client)
    address = "latest.json"
    while address:
        page = client.json(address)["topic_list"]
        for topic in page["topics"]:
            signs = [topic.get(name) for name in _SIGNS_OF_CHANGE], topic.get("category_id") in restricted
            stamp = hashlib.sha256(json.dumps(signs).encode()).hexdigest()[:20]
            if known.get(str(topic["id"])) != stamp:
                content = partial(_thread, client, topic["id"], source, restricted, closed_as)
                yield fetched(f"Topic {topic['id']}", stamp, content)
        address = page["topics"] and page.get("more_topics_url")


def _restricted_categories(client: Client) -> set[int]:
    with suppress(MissingError):
        return {found["id"] for found in client.json("site.json")["categories"] if found.get("read_restricted")}
    return set()


def _thread(client: Client, number: int, source: str, restricted: set[int], closed_as: str) -> dict[str, Any]:
    topic = client.json(f"t/{number}.json", include_raw="true")
    posts = {post["id"]: post for post in topic["post_stream"]["posts"]}
    missing = [pk for pk in topic["post_stream"].get("stream", []) if pk not in posts]
    for start in range(0, len(missing), _POSTS_AT_ONCE):
        query = {"post_ids[]": missing[start : start + _POSTS_AT_ONCE], "include_raw": "true"}
        posts |= {post["id"]: post for post in client.json(f"t/{number}/posts.json", **query)["post_stream"]["posts"]}
    shown = [
        post
        for post in sorted(posts.values(), key=lambda post: post["post_number"])
        if post.get("post_type", _REGULAR_POST) == _REGULAR_POST and not (post.get("hidden") or post.get("deleted_at"))
    ]
    marked = {
        found["post_number"] for found in topic.get("accepted_answers") or [topic.get("accepted_answer")] if found
    }
    answer = next((post for post in shown[1:] if post["post_number"] in marked or post.get("accepted_answer")), None)
    return {
        "source": source,
        "external_id": str(number),
        "url": f"{client.base}t/{number}",
        "title": topic["title"],
        "status": Status.RESOLVED if answer else closed_as if topic.get("closed") else Status.OPEN,
        "private": topic.get("category_id") in restricted,
        "labels": names(topic.get("tags")),
        "posts": [
            post_entry(
                post.get("raw") or _as_text(post["cooked"]),
                external_id=post["id"],
                author=post.get("username"),
                created_at=post["created_at"],
                accepted=post is answer,
            )
            for post in shown
        ],
    }


def _as_text(cooked: str) -> str:
    marked = _BLOCK_END.sub("\n", re.sub(r"\n?(?:</code>)?</?pre\b[^>]*>", "\n```\n", cooked))
    return html.unescape(nh3.clean(marked, tags=set())).strip()
