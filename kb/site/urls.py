from django.urls import URLPattern, URLResolver, include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from issues.api.errors import no_such_route
from kb.agents.views import AgentEndpoint
from kb.api import urls as api
from kb.failures import urls as failures
from kb.fixes import urls as fixes
from kb.integrations import urls as integrations
from kb.known_issues import urls as known_issues
from kb.links import urls as links
from kb.logs import urls as logs
from kb.pages import urls as pages

api_routes: list[URLPattern | URLResolver] = [
    path("", include("issues.api.urls")),
    *api.api_routes,
    *failures.api_routes,
    *fixes.api_routes,
    *known_issues.api_routes,
    *links.api_routes,
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    re_path("", no_such_route),
]

urlpatterns: list[URLPattern | URLResolver] = [
    *pages.page_routes,
    *api.page_routes,
    *failures.page_routes,
    *fixes.page_routes,
    *integrations.page_routes,
    *known_issues.page_routes,
    *links.page_routes,
    *logs.page_routes,
    path("mcp", AgentEndpoint.as_view(), name="mcp"),
    path("api/v1/", include(api_routes)),
    path("", include("issues.urls")),
]

handler400 = "issues.views.errors.bad_request"
handler403 = "issues.views.errors.forbidden"
handler404 = "issues.views.errors.not_found"
handler500 = "issues.views.errors.server_error"
