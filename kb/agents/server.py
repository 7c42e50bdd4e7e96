"""Answer one MCP message with the official SDK. It speaks only ASGI, so a client calls it."""

import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from functools import wraps
from importlib.metadata import version
from typing import Any

import httpx2
from asgiref.sync import sync_to_async
from django.conf import settings
from django.http import Http404
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations

from issues.errors import RefusalError
from kb.agents.results import NOTICE, Result
from kb.agents.tools import Tools

logger = logging.getLogger(__name__)

_INSTRUCTIONS = (
    "Dejalog holds this team's earlier failures and their fixes. When a build, a test or a program "
    f"fails, call match_failure with its output before you debug it. {NOTICE}"
)


async def answer(tools: Tools, body: bytes, headers: Mapping[str, str]) -> httpx2.Response:
    server = _server_with(tools)
    app = server.streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=settings.MAX_REQUEST_BYTES,
        # Django has checked the host, and the view the origin.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    client = httpx2.AsyncClient(transport=httpx2.ASGITransport(app), trust_env=False)
    async with server.session_manager.run(), client:
        return await client.post("http://dejalog/mcp", content=body, headers=headers)


def _server_with(tools: Tools) -> MCPServer:
    """A server's session manager runs only once, so each request has its own."""
    server = MCPServer(
        "dejalog",
        version=version("dejalog"),
        instructions=_INSTRUCTIONS,
        subscriptions=False,  # A listener would hold a web thread.
        log_level=None,
    )
    for tool in (*tools.reading, *tools.writing):
        hints = ToolAnnotations(read_only_hint=tool in tools.reading, destructive_hint=False)
        server.add_tool(_in_request_thread(tool), annotations=hints, structured_output=False)
    return server


def _in_request_thread(tool: Callable[..., Result]) -> Callable[..., Awaitable[str]]:
    """Run a tool where Django looks after its database connection."""

    @wraps(tool)
    async def run(**arguments: Any) -> str:
        try:
            result = await sync_to_async(tool)(**arguments)
        except (RefusalError, Http404) as refusal:
            raise ToolError(str(refusal)) from None
        except Exception:
            logger.exception("The tool %s failed", tool.__name__)
            raise ToolError("Something broke on the server. Its log has the details.") from None
        return json.dumps({"notice": NOTICE, **result}, ensure_ascii=False, separators=(",", ":"))

    return run
