from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpResponse
from django.utils.translation import gettext as _
from rest_framework.request import Request

from issues import access
from issues.api.base import Endpoint
from issues.errors import ForbiddenError
from kb.agents.tools import Tools


class AgentEndpoint(Endpoint):
    """MCP over Streamable HTTP, under the API's tokens and limits."""

    schema = None
    stores_nothing = True  # The tools that write check the token themselves.

    def text_limit(self) -> int:
        return access.analysis_limit(self.request.user)

    def post(self, request: Request) -> HttpResponse:
        from kb.agents.server import answer  # The SDK takes a second to import.

        own = (settings.SITE_URL, request.build_absolute_uri("/").rstrip("/"))
        if "Origin" in request.headers and request.headers["Origin"] not in own:
            raise ForbiddenError(_("A page of another site may not call this."))
        headers = {
            name: value
            for name, value in request.headers.items()
            if name.lower().startswith(("accept", "content-type", "mcp-")) and value.isascii()
        }
        reply = async_to_sync(answer)(Tools(request), request.body, headers)
        content_type = reply.headers.get("Content-Type", "application/json")
        return HttpResponse(reply.content, content_type, reply.status_code)
