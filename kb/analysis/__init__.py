"""Text to causes, category and environment. Plain Python, with no Django."""

from kb.analysis.analyzer import Analyzer
from kb.analysis.results import Analysis, Category, Cause

__all__ = ["Analysis", "Analyzer", "Category", "Cause"]
