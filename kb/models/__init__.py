from kb.models.analysis import AttachmentAnalysis, Cause, Diagnosis, PostAnalysis
from kb.models.corrections import Correction
from kb.models.feedback import Feedback
from kb.models.fixes import FoundFix
from kb.models.index import IndexEntry, Posting, Term, TermChange
from kb.models.known_issues import KnownIssue, KnownIssueRevision
from kb.models.links import Link, LinkGeneration
from kb.models.occurrences import Occurrence
from kb.models.refits import Refit

__all__ = [
    "AttachmentAnalysis",
    "Cause",
    "Correction",
    "Diagnosis",
    "Feedback",
    "FoundFix",
    "IndexEntry",
    "KnownIssue",
    "KnownIssueRevision",
    "Link",
    "LinkGeneration",
    "Occurrence",
    "PostAnalysis",
    "Posting",
    "Refit",
    "Term",
    "TermChange",
]
