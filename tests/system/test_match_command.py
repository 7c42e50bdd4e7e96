import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from kb.client.secrets import secret_values
from tests.support import logs
from tests.support.archives import COMPRESSORS, tarred, zipped
from tests.support.failures import REPORTS
from tests.support.services import PROGRAMS, free_port
from tests.support.site import CHECKOUT, Site

OLDEST_PYTHON = next(Path.home().glob(".pyenv/versions/3.9*/bin/python"), sys.executable)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"), NO_PROXY="127.0.0.1")
    with site.serving():
        site.ci = site.token("ci")
        site.resolve(
            site.ci, logs.missing_header(), "Install \x1b[2Jlibssl-dev.\n::error::no\n##[error]no"
        )
        (site.folder / "build.log").write_bytes(logs.missing_header(home="/ci").encode("utf-16"))
        yield site


def run(site, command, log=""):
    environment = site.environment | {
        "DEJALOG_URL": site.url,
        "DEJALOG_TOKEN": site.ci,
        "DEJALOG_DATA_DIR": "/dev/null/none",
    }
    return subprocess.run(
        command, input=log, env=environment, cwd=site.folder, capture_output=True, text=True
    )


def test_a_log_gets_its_cause_and_fix_as_plain_text(site):
    done = run(site, ["dejalog", "match", "build.log"])
    assert done.returncode == 0
    assert all(part in done.stdout for part in ("Cause (line 3", "Same cause: #1", "libssl-dev."))
    assert not re.search(r"\x1b|^\s*::|##\[", done.stdout, re.MULTILINE)


def test_a_job_that_keeps_failing_makes_one_thread(site):
    runs = [
        run(
            site,
            ["dejalog", "match", "-", "--json", "--post", "--label", "nightly"],
            logs.DISK_FULL,
        )
        for _ in "123"
    ]
    posted = [json.loads(done.stdout)["posted"] for done in runs]
    assert {done.returncode for done in runs} == {1}
    assert [(found["thread"]["id"], found["occurrences"]) for found in posted] == [
        (posted[0]["thread"]["id"], n) for n in (1, 2, 3)
    ]


def test_several_files_give_each_failure_its_tests_and_fix(site):
    done = run(site, ["dejalog", "match", "build.log", REPORTS / "gotestsum.xml"])
    assert done.returncode == 0
    assert all(
        part in done.stdout for part in ("build.log, line 3", "libssl-dev.", "Tests: TestMain")
    )


def test_recording_opens_each_failures_thread_once(site):
    command = ["dejalog", "match", REPORTS / "jest.xml", "--record", "--version", "2.0"]
    first = run(site, command).stdout
    second = json.loads(run(site, [*command, "--json"]).stdout)["recorded"]["results"]
    assert first.count("A new failure. Opened") == 3
    assert [(one["opened"], one["failure"]["environments"]) for one in second] == [
        (False, {"version": {"2.0": 2}})
    ] * 3


@pytest.mark.parametrize(("header", "is_doubted"), [("openssl/ssl.h", False), ("zlib.h", True)])
def test_the_summary_says_when_a_fix_is_only_a_related_cases(site, tmp_path, header, is_doubted):
    summary = tmp_path / "summary.md"
    run(site, ["dejalog", "match", "-", "--summary", summary], logs.missing_header(header))
    assert "libssl-dev." in summary.read_text()
    assert ("may have another cause" in summary.read_text()) == is_doubted


def test_the_summary_is_added_to_a_file_and_sets_peoples_words_as_code(site):
    summary = site.folder / "summary.md"
    summary.write_text("Earlier words\n\n")
    log = "OSError: cannot read `a` ![x](https://example.org/x.png) <b>@all</b>: Permission denied"
    run(site, ["dejalog", "match", "build.log", "-", "--summary", summary], log)
    page = BeautifulSoup(MarkdownIt().render(summary.read_text()), "html.parser")
    assert page.p.text == "Earlier words"
    assert log in [heading.code.text for heading in page.select("h3")]
    assert "libssl-dev." in page.pre.text
    assert not page.select("img, b")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["absent.log"], 2, "No such file"),
        (["-"], 2, "empty"),
        (["build.log", "absent.xml"], 2, "absent.xml"),
        (["build.log", "--post", "--record"], 2, "not allowed with"),
        (["build.log", "--url", "kb.example.org"], 2, "https://"),
        (["build.log", "--token", "wrong"], 3, "not valid"),
        (["build.log", "--url", "http://127.0.0.1:{port}"], 3, "Cannot reach"),
    ],
)
def test_exit_codes(site, arguments, code, message):
    done = run(
        site, ["dejalog", "match", *(argument.format(port=free_port()) for argument in arguments)]
    )
    assert done.returncode == code
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_it_loads_neither_django_nor_numpy(site):
    imported = run(
        site, [sys.executable, "-X", "importtime", CHECKOUT / "manage.py", "match", "build.log"]
    ).stderr
    assert "kb.client" in imported
    assert "django" not in imported
    assert "numpy" not in imported


def test_the_documented_recipes_work(site):
    page = (CHECKOUT / "docs/recipes.md").read_text()
    (shell,), (python,) = (
        re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL) for language in ("bash", "python")
    )
    for command in (["bash", "-ec", shell], [sys.executable, "-c", python]):
        done = run(site, command)
        assert (done.returncode, "libssl-dev" in done.stdout) == (0, True), done.stderr


def ci_steps():
    page = (CHECKOUT / "docs/recipes.md").read_text()
    steps = re.findall(r"curl -fsS .*\n.*dejalog.pyz match .*", page)
    assert len(steps) == 3
    addresses = "GITHUB_SERVER_URL=https://ci CI_JOB_URL=https://ci BUILD_URL=https://ci"
    # With -I and -S, Python sees no installed package.
    bare = f'python3() {{ {OLDEST_PYTHON} -I -S "$@"; }}'
    return [f"{bare}; {addresses}; {step}" for step in steps]


def test_the_ci_recipes_work_with_no_package_installed(site):
    for step in ci_steps():
        done = run(site, ["bash", "-ec", step])
        assert (done.returncode, "Counted on" in done.stdout) == (0, True), done.stderr


def test_a_recipe_without_a_token_still_prints_the_matches(site):
    done = run(site, ["bash", "-ec", f"DEJALOG_TOKEN=; {ci_steps()[0]}"])
    assert (done.returncode, "libssl-dev" in done.stdout) == (0, True)
    assert "Nothing is reported" in done.stderr


def test_a_recipe_does_not_hide_a_refused_token(site):
    assert run(site, ["bash", "-ec", f"DEJALOG_TOKEN=wrong; {ci_steps()[0]}"]).returncode != 0


@pytest.mark.needs("actionlint")
def test_the_workflow_passes_actionlint():
    page = (CHECKOUT / "docs/recipes.md").read_text()
    workflow = re.search(r"```yaml\n(on:.*?)```", page, re.DOTALL)[1]
    command = [PROGRAMS["actionlint"], "-"]
    done = subprocess.run(command, input=workflow, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_weak_match_is_shown_as_closest_and_is_not_found(site):
    done = run(site, ["dejalog", "match", "-"], "The relay is slow over tls, and nobody knows why.")
    assert done.returncode == 1
    assert "Closest, but maybe different: #1" in done.stdout
    assert "Accepted answer" in done.stdout


@pytest.mark.parametrize(
    ("module", "reply", "lines"),
    [
        (
            "yaml",
            "This is fixed in 2.4.",
            ["Likely fix, unconfirmed", "| This is fixed in 2.4.", "Fixed in 2.4"],
        ),
        ("toml", "Closing due to inactivity.", ["Closed without a fix."]),
    ],
)
def test_a_thread_with_no_accepted_answer_shows_what_it_has(site, module, reply, lines):
    posts = [
        {"author": "ana", "text": logs.missing_module(module)},
        {"author": "bo", "text": reply},
    ]
    (site.folder / "old.jsonl").write_text(
        json.dumps({"title": module, "status": "resolved", "posts": posts})
    )
    site.run("import_threads", "old.jsonl")
    first_match = run(site, ["dejalog", "match", "-"], logs.missing_module(module)).stdout.split(
        "\n\n"
    )[1]
    assert [line for line in lines if line not in first_match] == []


def posted_text(site, name, content, *options, **variables):
    """The question of the thread that a file opens. No other test may post its failure."""
    (site.folder / name).write_bytes(content)
    settings = [f"{variable}={value}" for variable, value in variables.items()]
    done = run(site, ["env", *settings, "dejalog", "match", name, "--post", "--json", *options])
    posted = json.loads(done.stdout)["posted"]
    assert posted["opened"]
    return site.api(site.ci, f"threads/{posted['thread']['id']}/posts/")["results"][0]["text"]


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_an_archive_is_matched_and_its_member_named(site, suffix):
    bundle = tarred(
        {"plog/a.log": "started\n", "plog/b.log.gz": gzip.compress(logs.missing_header().encode())}
    )
    (site.folder / "plog").write_bytes(COMPRESSORS[suffix].compress(bundle))
    done = run(site, ["dejalog", "match", "plog"])
    assert "Cause (plog/b.log.gz, line 3" in done.stdout
    assert ("not masked" in done.stderr) is (suffix == "zst")


def test_an_archive_is_posted_as_masked_text(site):
    inner = gzip.compress(
        tarred({"plum-tree-orchard.log": logs.missing_module("packed") + "as plum-tree-orchard\n"})
    )
    text = posted_text(site, "all.zip", zipped({"node.tgz": inner}), DEPLOY_KEY="plum-tree-orchard")
    assert text.startswith("==> node.tgz/<redacted-secret>.log <==\n")
    assert text.rstrip().endswith("as <redacted-secret>")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "gbk"])
def test_secret_variables_are_masked_in_any_encoding(site, encoding):
    failure = logs.missing_module("in_" + encoding.translate(str.maketrans("-12368", "_abcde")))
    log = f"用户登录 plum-tree-orchard 以及 芝麻开门芝麻开门 以及 {site.ci}\n{failure}"
    text = posted_text(
        site,
        "job.log",
        log.encode(encoding),
        NPM_TOKEN="plum-tree-orchard",
        DB_PASS="芝麻开门芝麻开门",
    )
    assert (
        text.splitlines()[0]
        == "用户登录 <redacted-secret> 以及 <redacted-secret> 以及 <redacted-secret>"
    )


def test_short_commonplace_and_other_values_are_left(site):
    variables = {
        "USE_TOKEN": "true",
        "AUTH": "disabled",
        "SSH_KEY": "/srv/deploy/identity",
        "TOKENIZERS_BACKEND": "sentencepiece",
        "GIT_AUTHOR": "nightly-robot",
    }
    line = " ".join(variables.values())
    assert line in posted_text(
        site, "job.log", f"{line}\n{logs.missing_module('plain')}".encode(), **variables
    )


def test_a_password_in_an_address_and_each_line_of_a_secret_are_masked(site):
    log = (
        f"saw pear@garden\n1 first-half-of-it\n2 second-half-of-it\n{logs.missing_module('lines')}"
    )
    variables = {
        "CACHE": "redis://ci:pear%40garden@cache/0",
        "SIGNING_KEY": "first-half-of-it\nsecond-half-of-it",
    }
    text = posted_text(site, "job.log", log.encode(), **variables)
    assert text.startswith("saw <redacted-secret>\n1 <redacted-secret>\n2 <redacted-secret>\n")


def test_the_declared_encoding_is_obeyed(site):
    assert "λ" in posted_text(
        site, "job.log", "KeyError: λ".encode("cp1253"), "--encoding", "cp1253"
    )


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("SSHPASS", "plum-tree-orchard", True),
        ("OBS_SK", "plum-tree-orchard", True),
        ("DB_PASSWORD", "/plum&tree", True),
        ("SIGNING_KEY", "/etc/keys/signing.pem", False),
        ("MAX_NEW_TOKENS", "10000000", False),
        ("PAD_TOKEN", "<|endoftext|>", False),
    ],
)
def test_which_variables_are_secret(name, value, is_secret):
    assert (value in secret_values({name: value})) == is_secret
