from kb.models.analysis import AttachmentAnalysis, Cause, Diagnosis, PostAnalysis
from kb.models.connections import Connection, SourceReply
from kb.models.corrections import Correction
from kb.models.embeddings import Embedding
from kb.models.failures import FailureGroup, FailureKey, Member
from kb.models.feedback import Feedback
from kb.models.fixes import FoundFix
from kb.models.index import IndexEntry, Posting, Term, TermChange
from kb.models.known_issues import KnownIssue, KnownIssueHit, KnownIssueRevision
from kb.models.links import Link, LinkGeneration, ShownFix
from kb.models.occurrences import Occurrence
from kb.models.refits import Refit

__all__ = [
    "AttachmentAnalysis",
    "Cause",
    "Connection",
    "Correction",
    "Diagnosis",
    "Embedding",
    "FailureGroup",
    "FailureKey",
    "Feedback",
    "FoundFix",
    "IndexEntry",
    "KnownIssue",
    "KnownIssueHit",
    "KnownIssueRevision",
    "Link",
    "LinkGeneration",
    "Member",
    "Occurrence",
    "PostAnalysis",
    "Posting",
    "Refit",
    "ShownFix",
    "SourceReply",
    "Term",
    "TermChange",
]
