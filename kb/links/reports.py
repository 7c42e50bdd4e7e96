from django.utils.translation import gettext as _

from issues.errors import RefusalError
from kb.analysis import Analysis
from kb.analysis.test_runs.junit import has_doctype
from kb.analyzer import analyzer
from kb.links.taught_categories import as_taught, corrected_examples


def analyse_report(text: str, title: str = "") -> Analysis:
    """Analyse a text that is not stored, with the result that a thread made of it would have."""
    if has_doctype(text):
        raise RefusalError(_("A JUnit report may not have a DOCTYPE. Remove it."), "text")
    analysis = analyzer().with_title(analyzer().analyze(text, mask=True), title)
    return as_taught(analysis, corrected_examples())
