"""Text to causes, category and environment. Plain Python, with no Django."""

from kb.analysis.analyzer import VERSION, analyze
from kb.analysis.results import Analysis, Category, Cause

__all__ = ["VERSION", "Analysis", "Category", "Cause", "analyze"]
