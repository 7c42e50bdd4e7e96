from kb.models.findings import Diagnosis, Failure, Link, Verdict
from kb.models.index import IndexEntry, Posting, Term

__all__ = ["Diagnosis", "Failure", "IndexEntry", "Link", "Posting", "Term", "Verdict"]
