"""Reports as people write them. Each line of report_forms.jsonl is one, with its right values."""

import json
from pathlib import Path

import pytest

from kb.analysis.results import CONFIDENT
from tests.support.people import ids

FORMS = [
    json.loads(line)
    for line in Path(__file__).with_name("report_forms.jsonl").read_text("utf-8").splitlines()
]


def forms_with(key):
    forms = [pytest.param(form, id=form["id"]) for form in FORMS if key in form]
    assert forms
    return pytest.mark.parametrize("form", forms)


@pytest.fixture
def analysis(visitor, form):
    return visitor.post("analyze/", text=form["text"])


@forms_with("cause")
def test_the_first_cause_is_the_right_one(form, analysis):
    first = analysis["causes"][0]["text"]
    assert any(phrase in first for phrase in form["cause"]), first


@forms_with("no_cause")
def test_a_report_without_an_error_has_no_confident_cause(analysis):
    assert [cause for cause in analysis["causes"] if cause["confidence"] > CONFIDENT] == []


@forms_with("toolchain")
def test_an_empty_field_names_no_toolchain(form, analysis):
    assert analysis["toolchain"] == form["toolchain"]


@forms_with("environment")
def test_the_environment_is_what_the_person_filled_in(form, analysis):
    assert form["environment"].items() <= analysis["environment"].items()


@forms_with("category")
def test_the_category_is_the_right_one(form, analysis):
    assert analysis["category"] == form["category"]


@forms_with("title_not")
def test_a_templates_heading_is_no_title(form, analysis):
    assert form["title_not"] not in analysis["title"]


def test_two_reports_are_the_same_only_if_their_causes_are(asker, worker):
    # On one site, since a word counts by how rare it is there.
    pairs = [form for form in FORMS if "other" in form]
    threads = [asker.resolve(form["other"]) for form in pairs]
    worker.run()
    called_same = {
        form["id"]: thread["id"]
        in ids(one for one in asker.matches(form["text"]) if one["verdict"] == "same")
        for form, thread in zip(pairs, threads, strict=True)
    }
    assert called_same == {form["id"]: form["same"] for form in pairs}


@pytest.mark.parametrize(
    "text",
    ["It failed again today", "The build failed, please help", "I get an error when I start it"],
)
def test_a_person_saying_that_it_failed_is_no_cause(visitor, text):
    assert visitor.post("analyze/", text=text)["causes"] == []


@pytest.mark.parametrize("stamp", ["(Worker_TP{} pid=88{}) ", "<<node{}|step 1{}>> ", "w{}.{} | "])
def test_a_logs_own_prefix_is_learned_from_the_log(visitor, stamp):
    lines = [
        "loading the shards",
        "Traceback (most recent call last):",
        '  File "/srv/load.py", line 9, in load',
        "    raise KeyError(name)",
        '  File "/srv/shards.py", line 4, in find',
        "    return table[name]",
        "KeyError: 'decoder.norm'",
    ]
    text = "\n".join(stamp.format(1, 2) + line for line in lines)
    assert visitor.post("analyze/", text=text)["causes"][0]["text"] == lines[-1]


@pytest.mark.parametrize(
    "record",
    [
        '{"ts": "2026-02-01T03:04:47Z", "level": "%s", "msg": "%s"}',
        'time=2026-02-01T03:04:47Z level=%s msg="%s"',
    ],
)
def test_a_structured_record_gives_its_message(visitor, record):
    message = "cannot open the queue folder: permission denied"
    text = "\n".join([record % ("info", "starting the relay"), record % ("error", message)])
    assert visitor.post("analyze/", text=text)["causes"][0]["text"] == message


@pytest.mark.parametrize("key", ["err", "error", "exception"])
def test_an_error_object_in_a_record_gives_its_message(visitor, key):
    message = "cannot open the queue folder: permission denied"
    record = {"level": "error", "msg": "relay stopped", key: {"code": 13, "message": message}}
    assert message in visitor.post("analyze/", text=json.dumps(record))["causes"][0]["text"]


def test_an_error_object_in_a_record_gives_its_trace(visitor):
    error = "TypeError: Cannot read properties of undefined (reading 'port')"
    stack = f"{error}\n    at connect (/srv/relay.js:12:9)\n    at main (/srv/index.js:4:1)"
    record = {"level": "error", "msg": "relay stopped", "err": {"stack": stack}}
    assert visitor.post("analyze/", text=json.dumps(record))["causes"][0]["text"] == error


@pytest.mark.parametrize(
    "error",
    [
        {"message": "The model `llama` does not exist.", "type": "NotFoundError", "code": 404},
        {"message": "The caller does not have permission", "status": "PERMISSION_DENIED"},
        {"message": "Overloaded", "type": "overloaded_error"},
    ],
)
def test_an_apis_error_body_is_the_cause(visitor, error):
    body = json.dumps({"error": error})
    text = f"The server answers:\n```\n$ curl localhost:8000/v1/completions\n{body}\n```"
    assert error["message"] in visitor.post("analyze/", text=text)["causes"][0]["text"]


def test_every_output_of_an_error_object_is_read(visitor):
    cause = "fatal: repository 'relay' not found"
    error = {"message": "exit status 1", "stderr": cause, "stdout": "Cloning into relay..."}
    record = {"level": "error", "msg": "job failed", "error": error}
    assert visitor.post("analyze/", text=json.dumps(record))["causes"][0]["text"] == cause
