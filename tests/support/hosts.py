"""Stand-ins for GitHub, GitLab and Gitee that page, throttle and take comments."""

import json
import re
from datetime import UTC, datetime, timedelta
from itertools import count

TOKEN = "a-source-token"
_PAGE = 2


class Host:
    """Issues are kept in GitHub's shape. A subclass gives its service's routes and words."""

    kind = "github"
    root = "/api/v3/repos/team/app"
    since = "since"
    edit_method = "PATCH"
    throttled = (403, {"message": "API rate limit exceeded"}, {"Retry-After": 3})

    def __init__(self):
        self.issues = {}
        self.comments = {}
        self.is_private = False
        self.ids = count(100)
        self.intercept = lambda call: None  # What it returns is the answer.
        self.after_comment = lambda: None

    @property
    def address(self):
        return f"{self.server.url}/team/app"

    def add(self, text, *replies, state="open", age=timedelta(), **fields):
        number = len(self.issues) + 1
        time = _time(-age)
        self.issues[number] = {
            "id": next(self.ids),
            "number": number,
            "title": f"Issue {number}",
            "body": text,
            "state": state,
            "user": {"login": "ana"},
            "html_url": f"https://example.org/team/app/issues/{number}",
            "created_at": time,
            "updated_at": time,
            **fields,
        }
        self.comments[number] = []
        for index, reply in enumerate(replies):
            self.comment(number, reply, ("bo", "ana")[index % 2], time)
        return number

    def comment(self, number, text, login, time=None, **fields):
        time = time or _time(timedelta(seconds=len(self.comments[number]) + 2))
        new = {"id": next(self.ids), "body": text, "user": {"login": login}, "created_at": time}
        self.comments[number].append(new | fields)
        self.issues[number]["updated_at"] = time
        return new

    def replies_to(self, number):
        return [one["body"] for one in self.comments[number] if one["user"]["login"] == "bot"]

    def answer(self, call):
        if intercepted := self.intercept(call):
            return intercepted
        if not self.has_token(call):
            return 401, {}
        route = call.path.removeprefix(self.root).replace("/notes", "/comments")
        if call.method == self.edit_method:
            return self._edit(int(route.rpartition("/")[2]), json.loads(call.body)["body"])
        if found := re.fullmatch(r"/issues/(\d+)/comments", route):
            return self._comments(int(found[1]), call)
        if route == "/issues":
            since = call.one(self.since, "")
            listed = [one for one in self.issues.values() if one["updated_at"] >= since]
            listed.sort(key=lambda one: one["updated_at"])
            return self._page(call, [self.worded(one) for one in listed])
        return self.details() if route == "" else (404, {})

    def has_token(self, call):
        return call.headers["Authorization"] == f"Bearer {TOKEN}"

    def details(self):
        return {"private": self.is_private}

    def worded(self, post):
        return post

    def paging(self, call, number, last):
        link = f'<{self.server.url}{call.path}?page={number + 1}>; rel="next"'
        return {"Link": link if number < last else None}

    def _comments(self, number, call):
        if call.method == "GET":
            return self._page(call, [self.worded(one) for one in self.comments[number]])
        new = self.comment(number, json.loads(call.body)["body"], "bot")
        self.after_comment()
        return 201, self.worded(new)

    def _edit(self, comment_id, text):
        for comments in self.comments.values():
            for comment in comments:
                if comment["id"] == comment_id:
                    comment["body"] = text
                    return self.worded(comment)
        return 404, {}

    def _page(self, call, items):
        number = int(call.one("page", 1))
        headers = self.paging(call, number, last=-(-len(items) // _PAGE))
        return 200, items[(number - 1) * _PAGE : number * _PAGE], headers


class Gitee(Host):
    kind = "gitee"
    root = "/api/v5/repos/team/app"

    def has_token(self, call):
        return call.one("access_token") == TOKEN

    def worded(self, post):
        return post | {"repository": {"private": self.is_private}}

    def paging(self, call, number, last):
        return {"total_page": last}


class GitLab(Host):
    kind = "gitlab"
    root = "/api/v4/projects/team%2Fapp"
    since = "updated_after"
    edit_method = "PUT"
    throttled = (429, "Retry later", {"Retry-After": 3})

    def details(self):
        return {"visibility": "private" if self.is_private else "public"}

    def worded(self, post):
        own = dict(post)
        own["author"] = {"username": own.pop("user")["login"]}
        if "number" in own:
            own["iid"] = own.pop("number")
            own["description"] = own.pop("body")
            own["web_url"] = own.pop("html_url")
            own["state"] = own["state"].replace("open", "opened")
        return own

    def paging(self, call, number, last):
        return {"X-Next-Page": number + 1 if number < last else ""}


HOSTS = (Host, GitLab, Gitee)


def add_fixed_case(host, log, fix="You need to run `pip install pyyaml`."):
    thanks = "Thanks, that fixed it!"
    return host.add(log, fix, thanks, state="closed", age=timedelta(days=30))


def _time(offset):
    # A second ahead, since these times are cut to whole seconds.
    return f"{datetime.now(UTC) + offset + timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"
