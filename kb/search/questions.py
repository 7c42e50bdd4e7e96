"""Reword a typed question, so that it is matched by its subject and in the site's own words."""

from collections.abc import Mapping
from dataclasses import replace

from kb.analysis.results import CONFIDENT
from kb.matching.profile import Report
from kb.search.concepts import Concept, concepts_in
from kb.search.index import SiteCorpus
from kb.search.spelling import corrections

_MAX_QUESTION_LENGTH = 400
_MAX_QUESTION_LINES = 2


def reworded(report: Report, corpus: SiteCorpus) -> Report:
    """Return a short question as its subject words, and a longer one with its title translated.

    A report with a clear cause stays as it is.
    """
    if any(cause.confidence > CONFIDENT for cause in report.causes):
        return report
    question = short_question(report)
    concepts = concepts_in(question or report.title)
    counts = corpus.counts({term for one in concepts for term in one.terms})
    # A line that may be a cause is compared as it was written.
    if report.causes or not question:
        translations = [text for one in concepts for text in _held(one, counts) if text != str(one)]
        return replace(report, title=" ".join([report.title, *translations]).strip())
    respelt = corrections([str(one) for one in concepts if not one.translations], corpus)
    subject = " ".join(
        respelt.get(str(one)) or " ".join(_held(one, counts)) or str(one) for one in concepts
    )
    return replace(report, title=subject, text=subject)


def short_question(report: Report) -> str:
    """Return the question, if the report is no more than a sentence or two."""
    text = report.text.strip() or report.title
    is_short = len(text) <= _MAX_QUESTION_LENGTH and text.count("\n") < _MAX_QUESTION_LINES
    return text if is_short and report.title in text else ""


def _held(concept: Concept, counts: Mapping[int, int]) -> list[str]:
    """Return those of a concept's wordings that some thread holds."""
    wordings = zip([str(concept), *concept.translations], concept.alternatives, strict=True)
    return [text for text, terms in wordings if all(map(counts.get, terms))]
