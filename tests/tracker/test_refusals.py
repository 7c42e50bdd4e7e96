import base64
import json
import re

import pytest
from django.core.management import call_command
from jsonschema import Draft4Validator

from issues.models import Label, Post, Thread

MB = 1024**2


@pytest.mark.parametrize(
    ("body", "status", "field", "named"),
    [
        ({}, 400, "text", "paste a log"),
        ({"text": " \n"}, 400, "text", "paste a log"),
        ({"text": 5}, 400, "text", "string"),
        ({"text": "x", "title": "长" * 301}, 400, "title", "300"),
        ({"text": "x" * (2 * MB + 1), "labels": ["new"]}, 413, "text", "2 MB"),
        ({"text": "长" * MB}, 413, "text", "2 MB"),
        ({"text": "x" * (13 * MB)}, 413, "text", "2 MB"),
        ({"text": "x", "labels": "atc"}, 400, "labels", "list"),
        ({"text": "x", "labels": [7]}, 400, "labels.0", "string"),
        ({"text": "x", "labels": ["l" * 51]}, 400, "labels", "50"),
        ({"text": "x", "labels": [str(number) for number in range(21)]}, 400, "labels", "20"),
        ({"text": "x", "private": "perhaps"}, 400, "private", "boolean"),
    ],
)
def test_a_bad_thread_names_its_fault_and_stores_nothing(asker, body, status, field, named):
    error = asker.post("threads/", status, **body)
    assert set(error) == {"code", "detail", "fields"}
    assert named in error["detail"]
    assert named in error["fields"][field][0]
    assert Thread.objects.count() == 0
    assert Post.objects.count() == 0
    assert Label.objects.count() == 0


def test_a_post_at_the_limits_is_taken(asker):
    thread = asker.ask("\x1b" * (2 * MB), title="长" * 300)
    assert asker.get(f"threads/{thread['id']}/posts/")["results"][0]["text"] == "\x1b" * (2 * MB)


def test_replies_have_the_same_limits(asker, settings):
    path = f"threads/{asker.ask('question')['id']}/posts/"
    settings.MAX_POST_BYTES = 2048
    assert "2 KB" in asker.post(path, 413, text="x" * 2049)["detail"]
    assert "text" in asker.post(path, 400, text="  ")["fields"]
    assert Post.objects.count() == 1


@pytest.mark.parametrize("path", ["analyze/", "match/"])
def test_signing_in_raises_the_limit_for_analysis(visitor, asker, path):
    assert "1 MB" in visitor.post_raw(path, b"x" * (MB + 1), 413)["detail"]
    assert asker.post_raw(path, b"x" * (MB + 1))
    assert "20 MB" in asker.post_raw(path, b"x" * (20 * MB + 1), 413)["detail"]


@pytest.mark.parametrize(
    ("data", "content_type", "status", "code"),
    [
        (b"{", "application/json", 400, "parse_error"),
        (b"\xff\xfe", "application/json", 400, "parse_error"),
        (b"[" * 100_000, "application/json", 400, "parse_error"),
        (b"[]", "application/json", 400, "invalid"),
        (b"null", "application/json", 400, "invalid"),
        (b"text=x", "application/x-www-form-urlencoded", 415, "unsupported_media_type"),
    ],
    ids=["cut off", "not utf-8", "deep", "list", "null", "form"],
)
def test_an_unreadable_body(asker, data, content_type, status, code):
    error = asker.post_raw("threads/", data, status, content_type)
    assert error["code"] == code
    assert error["fields"] == {}


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("nothing/", 404),
        ("threads/999/", 404),
        (f"threads/{10**30}/posts/", 404),
        (f"threads/?cursor={base64.b64encode(b'p=abc').decode()}", 404),
        (f"threads/?cursor={base64.b64encode(b'p=' + b'9' * 5000).decode()}", 404),
        ("threads/?label=%00", 400),
        ("search/", 400),
        ("search/?q=x&page=0", 400),
        ("match/", 405),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_error_has_one_form(visitor, path, status):
    assert set(visitor.get(path, status)) == {"code", "detail", "fields"}


def test_a_missing_slash_does_not_turn_a_post_into_a_get(asker):
    assert "/api/v1/threads/" in asker.post("threads", 404, text="question")["detail"]


def test_rate_limits_count_each_caller_apart(visitor, asker, helper, settings):
    settings.RATE_LIMITS = {"anonymous": 1, "user": 2}
    visitor.get("threads/")
    asker.get("threads/")
    asker.get("threads/")
    assert "2/min" in asker.get("threads/", 429)["detail"]
    refused = visitor.api.get("/api/v1/threads/", headers={"X-Forwarded-For": "192.0.2.7"})
    assert refused.status_code == 429
    assert int(refused["Retry-After"]) > 0
    assert visitor.browser.post("/", {"text": "words"}).status_code == 429
    assert int(visitor.browser.get("/search/?q=words")["Retry-After"]) > 0
    assert helper.get("threads/")


def test_the_schema_is_valid_and_covers_the_routes(visitor, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    paths = visitor.get("schema/")["paths"]
    assert {"/api/v1/threads/", "/api/v1/match/", "/api/v1/threads/{thread_id}/links/"} <= set(
        paths
    )
    content_types = set(paths["/api/v1/analyze/"]["post"]["requestBody"]["content"])
    assert content_types >= {"application/json", "text/plain", "application/octet-stream"}


def test_every_request_body_has_a_valid_example(visitor):
    schema = visitor.get("schema/")
    components = schema["components"]["schemas"]
    bodies = set(
        re.findall(
            r'"requestBody": \{"content": \{"application/json": '
            r'\{"schema": \{"\$ref": "[^"]*/(\w+)"',
            json.dumps(schema),
        )
    )
    assert len(bodies) > 20
    assert [name for name in bodies if "example" not in components[name]] == []
    for name, component in components.items():
        if "example" in component:
            validator = Draft4Validator(
                {"$ref": f"#/components/schemas/{name}", "components": schema["components"]}
            )
            # OpenAPI 3.0 says "nullable" where JSON Schema would list the type.
            assert [
                error.message
                for error in validator.iter_errors(component["example"])
                if error.instance is not None
            ] == []
