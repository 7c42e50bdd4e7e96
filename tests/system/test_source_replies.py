"""A new issue gets exactly one comment, through a rate limit and a kill -9."""

import re
import signal

import pytest
import requests

from tests.support import logs
from tests.support.forms import form_fields
from tests.support.hosts import HOSTS, TOKEN, add_fixed_case
from tests.support.services import eventually
from tests.support.site import Site
from tests.support.stand_in import stand_in

PASSWORD = "tensor-board-41"


def submit(session, url, **fields):
    response = session.get(url)
    response = session.post(response.url, form_fields(response.text) | fields)
    assert response.ok
    return response.url


@pytest.mark.slow
@pytest.mark.parametrize("host_class", HOSTS)
def test_one_comment_holds_the_right_fix(tmp_path, host_class):
    def throttle_the_first_comment(call):
        if call.method == "POST" and re.search("comments|notes", call.path):
            host.intercept = lambda call: None
            return host.throttled
        return None

    site = Site(tmp_path, DEJALOG_WEBHOOK_ALLOW="127.0.0.1")
    host = host_class()
    add_fixed_case(host, logs.missing_module("tomli"), "You need to run `pip install tomli`.")
    add_fixed_case(host, logs.missing_module())
    host.intercept = throttle_the_first_comment
    admin = requests.Session()
    admin.trust_env = False
    with stand_in(host.answer) as host.server:
        with site.serving() as server:
            host.after_comment = server.kill  # Before it hears that the comment was stored.
            submit(
                admin, site.setup_links()[0], username="mei", password1=PASSWORD, password2=PASSWORD
            )
            source = {"kind": host.kind, "address": host.address, "token": TOKEN}
            page = submit(admin, f"{site.url}/sources/", replies="automatic", **source)
            issue = host.add(logs.missing_module(home="/ci"))
            submit(admin, page, active="on")
            assert server.wait(120) == -signal.SIGKILL
        assert (
            sum(call.method == "POST" and "/issues/" in call.path for call in host.server.calls)
            == 2
        )
        with site.serving():
            eventually(lambda: ">Sent<" in admin.get(page).text)
    (comment,) = host.replies_to(issue)
    assert "pip install pyyaml" in comment
