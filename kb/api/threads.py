from issues.api.views import threads
from kb.failures.filters import AnalysedThreadFilter


class ThreadList(threads.ThreadList):
    filterset_class = AnalysedThreadFilter
