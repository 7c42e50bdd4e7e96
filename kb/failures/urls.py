from django.urls import path

from kb.failures.api import failures as failures_api
from kb.failures.api.insights import Insights
from kb.failures.api.occurrences import OccurrenceList, Report
from kb.failures.api.runs import RecordRun
from kb.failures.views import failures, insights, preview, triage

page_routes = [
    path("failures/", failures.failure_list, name="failures"),
    path("failures/<int:pk>/", failures.failure_page, name="failure"),
    path("failures/<int:pk>/known-issue/", failures.draft_article, name="draft-known-issue"),
    path("triage/", triage.triage_page, name="triage"),
    path("triage/<int:thread_id>/", preview.preview, name="triage-preview"),
    path("triage/release/", triage.release, name="release"),
    path("insights/", insights.insights_page, name="insights"),
]

api_routes = [
    path("failures/", failures_api.FailureList.as_view()),
    path("failures/<int:pk>/", failures_api.FailureDetail.as_view()),
    path("failures/<int:pk>/merge/", failures_api.Merge.as_view()),
    path("failures/<int:pk>/split/", failures_api.Split.as_view()),
    path("runs/", RecordRun.as_view()),
    path("threads/<int:thread_id>/occurrences/", OccurrenceList.as_view()),
    path("occurrences/", Report.as_view()),
    path("insights/", Insights.as_view()),
]
