from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from issues.actions.threads import retry_work
from issues.api.base import Endpoint
from issues.models import Thread
from kb.links import serializers
from kb.links.corrections import correct
from kb.links.feedback import give_feedback
from kb.links.freshness import state_of
from kb.links.panel import panel_for
from kb.models import Diagnosis


class ThreadAnalysis(Endpoint):
    serializer_class = serializers.ThreadAnalysisSerializer

    def get(self, request: Request, thread_id: int) -> Response:
        """Read what the worker found in a thread, with people's corrections applied."""
        return self.describe(self.thread())

    @extend_schema(request=serializers.CorrectionSerializer, responses={202: serializer_class})
    def patch(self, request: Request, thread_id: int) -> Response:
        """Mark the cause, or correct the category or environment. The thread is relinked.

        Null undoes a correction.
        """
        thread = self.thread()
        correct(self.user, thread, **self.validated(serializers.CorrectionSerializer))
        return self.describe(thread, 202)

    def describe(self, thread: Thread, status: int = 200) -> Response:
        state = state_of(thread, self.request.user)
        return self.respond(
            {"state": state, "analysis": Diagnosis.objects.filter(thread=thread).first()}, status
        )


class LinkList(Endpoint):
    serializer_class = serializers.LinksSerializer

    def get(self, request: Request, thread_id: int) -> Response:
        """List the resolved threads that the worker linked to this one."""
        return self.respond(panel_for(request.user, self.thread()))

    @extend_schema(request=serializers.FeedbackSerializer)
    def post(self, request: Request, thread_id: int) -> Response:
        """Add a link by hand, or say how one turned out. A null `kind` withdraws that."""
        thread = self.thread()
        feedback = self.validated(serializers.FeedbackSerializer)
        give_feedback(self.user, thread, feedback["thread"], feedback["kind"])
        return self.respond(panel_for(request.user, thread))


class Retry(Endpoint):
    serializer_class = serializers.LinksSerializer

    @extend_schema(request=None, responses={202: serializer_class})
    def post(self, request: Request, thread_id: int) -> Response:
        """Have the worker analyse and link this thread again."""
        thread = self.thread()
        retry_work(self.user, thread)
        return self.respond(panel_for(request.user, thread), 202)
