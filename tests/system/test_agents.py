"""The official MCP client, against a running site."""

import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support import logs
from tests.support.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    owner, site.key = site.token("ana"), site.token("agent")
    with site.serving():
        site.resolve(owner, logs.missing_header(), "Install libssl-dev.")
        text = "Classified\n" + logs.missing_header()
        site.private = site.api(owner, "threads/", {"text": text, "private": True})
        site.links(owner, site.private)
        yield site


async def converse(site, mode):
    headers = {"Authorization": f"Bearer {site.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{site.url}/mcp", http_client=http), mode=mode) as client,
    ):
        return [
            await client.list_tools(),
            await client.call_tool("match_failure", {"text": logs.missing_header(home="/ci")}),
            await client.call_tool("search", {"query": "classified"}),
            await client.call_tool("get_thread", {"id": site.private["id"]}),
        ]


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28", "auto"])
def test_an_agent_gets_the_fix_and_nothing_private(site, mode):
    listed, matched, searched, read = asyncio.run(converse(site, mode))
    assert len(listed.tools) == 5
    (match,) = json.loads(matched.content[0].text)["matches"]
    assert match["fix"]["quoted_text"] == "Install libssl-dev."
    assert read.is_error
    assert "Classified" not in str([matched, searched, read])
