from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from issues.actions.accounts import create_token


class Person:
    """Someone with a browser and an API token, or with neither if nameless."""

    def __init__(self, name=None, role=None, space=""):
        self.browser = Client()
        self.api = Client()
        if name:
            self.user, self.token = create_token(name, role, space)
            self.browser.force_login(self.user)
            self.api = Client(headers={"Authorization": f"Bearer {self.token}"})

    def get(self, path, status=200, /, **query):
        return _body(self.api.get(f"/api/v1/{path}", query or None), status)

    def post(self, path, status=200, /, **body):
        return _body(
            self.api.post(f"/api/v1/{path}", body, content_type="application/json"), status
        )

    def patch(self, path, status=200, /, **body):
        return _body(
            self.api.patch(f"/api/v1/{path}", body, content_type="application/json"), status
        )

    def put(self, path, status=200, /, **body):
        return _body(self.api.put(f"/api/v1/{path}", body, content_type="application/json"), status)

    def delete(self, path, status=204):
        return _body(self.api.delete(f"/api/v1/{path}"), status)

    def upload(self, content, name="build.log", status=201):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return _body(self.api.post("/api/v1/attachments/", {"file": file}), status)

    def download(self, attachment):
        return self.api.get(attachment["url"]).getvalue()

    def edit(self, thread, status=200, /, **changes):
        return self.patch(f"threads/{thread['id']}/", status, **changes)

    def notifications(self):
        return [
            (notice["kind"], notice["thread"])
            for notice in self.get("notices/", read="false")["results"]
        ][::-1]

    def post_raw(self, path, data, status=200, content_type="text/plain"):
        return _body(self.api.generic("POST", f"/api/v1/{path}", data, content_type), status)

    def page(self, path, status=200):
        response = self.browser.get(path)
        assert response.status_code == status
        return response.text

    def ask(self, text, **fields):
        return self.post("threads/", 201, text=text, **fields)

    def reply(self, thread, text, **fields):
        return self.post(f"threads/{thread['id']}/posts/", 201, text=text, **fields)

    def resolve(self, text, answer="Install the missing package.", **fields):
        thread = self.ask(text, **fields)
        return self.post(f"threads/{thread['id']}/accept/", post=self.reply(thread, answer)["id"])

    def links(self, thread):
        return self.get(f"threads/{thread['id']}/links/")

    def fix(self, thread):
        return self.get(f"threads/{thread['id']}/fix/")["fix"]

    def name_fix(self, thread, post, status=200):
        return self.post(f"threads/{thread['id']}/fix/", status, post=post and post["id"])

    def posts(self, thread):
        return self.get(f"threads/{thread['id']}/posts/")["results"]

    def matches(self, text, **options):
        return self.post("match/", text=text, **options)["matches"]

    def search(self, query):
        return ids(self.get("search/", q=query)["results"])


def ids(results):
    return [result["id"] if "id" in result else result["thread"]["id"] for result in results]


def _body(response, status):
    assert response.status_code == status, response.text
    return response.json() if response.content else None
