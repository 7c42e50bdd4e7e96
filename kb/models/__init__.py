from kb.models.corrections import Correction
from kb.models.findings import Diagnosis, Failure, Link, Verdict
from kb.models.index import IndexEntry, Posting, Term

__all__ = ["Correction", "Diagnosis", "Failure", "IndexEntry", "Link", "Posting", "Term", "Verdict"]
